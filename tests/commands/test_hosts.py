"""Hosts, embedders and native threads that are not set up as the `java` launcher's."""

import os
import shutil
import unittest
from pathlib import Path
from signal import SIGABRT

from workspace import JAVA, JDK, ProgramTest

ACCESS = "--enable-native-access=ALL-UNNAMED"
LIBJVM = JDK / "lib/server/libjvm.so"
# Only the JVM sees these two files in place of its own.
IN_MOCK_GROUP = (
    'mount --bind mounts /proc/$$/mountinfo && mount --bind groups /proc/$$/cgroup && exec "$@"'
)


class HostsTest(ProgramTest):
    source = "Hosted.java"

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.compile_c("hosted.c", "libhosted.so", "-shared", "-fPIC")
        cls.compile_c("host.c", "host")

    def embed(self, method: str, library: Path = LIBJVM, limits: str = "true") -> str:
        host: list[str | Path] = [self.built / "host", library, f"-Djava.class.path={self.built}"]
        result = self.run_command("sh", "-c", f'{limits} && exec "$@"', "sh", *host, method)
        return result.stdout + result.stderr

    def test_a_thread_may_attach_with_its_signals_blocked(self) -> None:
        self.assertEqual(self.java(ACCESS, "-Xbatch", "meetNull"), "caught\n")

    def test_java_keeps_its_rounding_under_a_native_caller(self) -> None:
        self.assertEqual(self.java(ACCESS, "reportRounding"), "true\ntrue\n")
        self.assertEqual(self.java(ACCESS, "upcall"), "true\ntrue\n")
        self.assertEqual(self.embed("reportRounding"), "true\ntrue\n")

    def test_an_upcall_from_a_critical_function_is_named(self) -> None:
        output = self.java(ACCESS, "critical", status=-SIGABRT)
        self.assertIn("wrong thread state for upcall", output)

    def test_the_rounding_may_be_restored_after_each_native_method(self) -> None:
        self.assertEqual(self.java(ACCESS, "flush"), "false\n")
        self.assertEqual(self.java(ACCESS, "-XX:+RestoreMXCSROnJNICalls", "flush"), "true\n")

    def test_five_million_local_references_last_until_the_return(self) -> None:
        self.assertEqual(self.java(ACCESS, "locals"), "last\nnull\n")

    def test_exit_handlers_find_the_vm_gone(self) -> None:
        refusals = "env -2, attach -1, detach -1, destroy -1, "
        self.assertEqual(self.java(ACCESS, "return"), refusals + "count 0, create -1\n")
        self.assertEqual(self.java(ACCESS, "exit"), refusals + "count 1, create -5\n")

    def test_the_library_may_be_loaded_through_a_link(self) -> None:
        (self.folder / "libjvm.so").symlink_to(LIBJVM)
        self.assertEqual(
            self.embed("printHome", Path(self.folder, "libjvm.so")), f"{JDK.resolve()}\n"
        )

    def test_the_first_thread_overflows_without_a_stack_limit(self) -> None:
        self.assertEqual(self.embed("overflow", limits="ulimit -s unlimited"), "overflowed\n")

    def test_thread_local_storage_is_not_taken_from_a_small_stack(self) -> None:
        self.assertEqual(self.embed("startThread"), "overflowed\n")

    def test_the_smallest_stack_is_enough_to_start_and_to_overflow(self) -> None:
        for sharing in "-Xshare:auto", "-Xshare:off":
            self.assertEqual(self.java(ACCESS, "-Xss144k", sharing, "overflow"), "overflowed\n")

    def test_only_an_absolute_park_follows_the_wall_clock(self) -> None:
        self.assertEqual(self.java(ACCESS, "park"), "true false\n")

    @unittest.skipIf(len(os.sched_getaffinity(0)) == 1, "there is only one processor")
    def test_the_processor_count_follows_the_affinity(self) -> None:
        self.assertEqual(self.java(ACCESS, "affinity"), "1\n")

    def test_limits_follow_a_control_group_wherever_it_is_mounted(self) -> None:
        mount = str(self.folder / "my groups").replace(" ", r"\040")
        self.write("mounts", f"9 8 0:7 /pod {mount} rw - cgroup2 none rw\n")
        self.write("groups", "0::/pod\n")
        self.write("my groups/memory.max", f"{512 << 20}\n")
        private = ["unshare", "--map-root-user", "--mount", "sh", "-c", IN_MOCK_GROUP, "sh"]
        paths = ["-cp", str(self.built), f"-Djava.library.path={self.built}"]
        output = self.run_command(*private, JAVA, ACCESS, *paths, "Hosted", "limits").stdout
        processors, mebibytes = map(int, output.split())
        self.assertEqual(processors, 1)
        self.assertTrue(50 < mebibytes < 128, mebibytes)

    @unittest.skipUnless(shutil.which("qemu-x86_64"), "it needs qemu-user")
    def test_an_old_processor_is_told_so(self) -> None:
        host = [self.built / "host", LIBJVM, "-Xint", "printHome"]
        result = self.run_command("qemu-x86_64", "-cpu", "core2duo", *map(str, host), status=1)
        self.assertIn("needs a processor with x86-64-v2", result.stderr)
