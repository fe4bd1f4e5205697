"""The VM runs at any address, and on hosts that lock, enlarge or limit its memory."""

import re
import subprocess

from workspace import BASE_JDK, JAVA, ProgramTest

NATIVE = "--enable-native-access=ALL-UNNAMED"
HIGH = "-XX:HeapBaseMinAddress=1t"


def number_after(word: str, text: str) -> int:
    [number] = re.findall(rf"{word} (\w+)", text)
    return int(number, 0)


class WindowTest(ProgramTest):
    source = "Addresses.java"
    expected: str

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.compile_c("occupier.c", "occupier.so", "-shared", "-fPIC")
        stock = [str(BASE_JDK / "bin/java"), NATIVE, "-cp", str(cls.built), "Addresses", "work"]
        cls.expected = subprocess.check_output(stock, text=True)

    def window(self, *options: str, **environment: str) -> int:
        """Checks the program's results, and gives the base at which it ran."""
        log = "-Xlog:startup:file=log"
        self.assertEqual(
            self.java(NATIVE, log, *options, "work", status=0, **environment), self.expected
        )
        base = number_after("addresses starts at", (self.folder / "log").read_text("utf-8"))
        (self.folder / "log").unlink()
        return base

    def test_the_base_is_usually_zero(self) -> None:
        self.assertEqual(self.window(), 0)

    def test_each_tier_runs_at_a_high_base(self) -> None:
        for options in (
            ["-Xint"],
            ["-XX:TieredStopAtLevel=1"],
            ["-Xbatch", "-XX:CompileThresholdScaling=0.1"],
            ["-Xbatch", "-XX:ObjectAlignmentInBytes=16", "-XX:+StressConcurrentCycles"],
        ):
            with self.subTest(options):
                self.assertGreaterEqual(self.window(HIGH, *options), (1 << 40) - (2 << 30))

    def test_taken_addresses_are_passed_over(self) -> None:
        pages = [(start, start + 4096) for start in (150 << 20, 1 << 30, 2 << 30, 2100 << 20)]
        for start, end in *pages, (1 << 20, 64 << 30):
            with self.subTest(hex(start)):
                taken = {"OCCUPY_FROM": str(start), "OCCUPY_TO": str(end)}
                base = self.window("-Xmx128m", LD_PRELOAD=f"{self.built}/occupier.so", **taken)
                self.assertGreaterEqual(base, end)

    def test_under_address_sanitizer(self) -> None:
        library = subprocess.check_output(["cc", "-print-file-name=libasan.so"], text=True).strip()
        base = self.window(LD_PRELOAD=library, ASAN_OPTIONS="handle_segv=0:detect_leaks=0")
        self.assertGreater(base, 0)


class HostTest(ProgramTest):
    source = "Addresses.java"

    def odd_kernel(self, *options: str) -> str:
        self.compile_c("odd_kernel.c", "odd_kernel.so", "-shared", "-fPIC", *options)
        return f"{self.built}/odd_kernel.so"

    def test_memory_has_no_access_until_it_is_used(self) -> None:
        self.assertLess(number_after("writable", self.java("-Xmx8g", "start")), 150)

    def test_locked_memory(self) -> None:
        output = self.java(NATIVE, "-Xmx256m", "lock")
        if "locked false" in output:
            self.skipTest("this user may not lock so much memory")
        self.assertEqual(number_after("dirty", output), 0)
        self.assertLess(number_after("resident", output), 400)

    def test_memory_that_cannot_be_discarded_is_zeroed(self) -> None:
        output = self.java("-Xmx256m", "reuse", LD_PRELOAD=self.odd_kernel())
        self.assertEqual(number_after("dirty", output), 0)

    def test_idle_threads_take_no_huge_pages(self) -> None:
        output = self.java("threads", LD_PRELOAD=self.odd_kernel("-DHUGE_PAGES_ALWAYS"))
        self.assertLess(number_after("resident", output), 100)

    def limited(self, megabytes: int, work: str = "start") -> subprocess.CompletedProcess[str]:
        java = [str(JAVA), "-Xmx64m", "-cp", str(self.built), "Addresses", work]
        command = ["prlimit", f"--as={megabytes << 20}", "env", "MALLOC_ARENA_MAX=1", *java]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True)

    def test_few_addresses_are_enough(self) -> None:
        result = self.limited(340)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_a_limit_on_addresses_is_none_on_the_tables_of_roots(self) -> None:
        result = self.limited(400, "intern")
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_the_last_thread_that_fits_leaves_room_to_go_on(self) -> None:
        result = self.limited(350, "exhaust")
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        self.assertRegex(result.stdout, r"(?s)started [1-9].*started [1-9]")

    def test_too_few_addresses_give_a_plain_error(self) -> None:
        outcomes = set()
        for megabytes in range(40, 345, 5):
            result = self.limited(megabytes)
            outcomes.add(result.returncode)
            self.assertEqual(list(self.folder.iterdir()), [], f"{megabytes} MB: {result.stderr}")
        self.assertEqual(outcomes, {0, 1})
