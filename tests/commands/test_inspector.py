"""The `bromo` command, on processes and on core files."""

import gzip
import os
import random
import re
import shutil
import signal
import stat
import subprocess
import time
import unittest
from pathlib import Path
from typing import Any

from running import BROMO, HOSTILE, RunningTest, instances, thread_states
from workspace import BASE_JDK, JDK

KNOWN_COUNTS = {"Inspected$Session": 5000, "Inspected$Link": 100_000, "Inspected$OnStack": 4}


class InspectedTest(RunningTest):
    source = "Inspected.java"

    def assert_known_counts(self, target: str | Path) -> None:
        histogram = self.bromo_json("histogram", target)
        self.assertEqual(histogram["caveats"], [])
        counts = instances(histogram)
        self.assertEqual({name: counts[name] for name in KNOWN_COUNTS}, KNOWN_COUNTS)
        self.assertNotIn("Inspected$Garbage", counts)
        self.assertNotIn("Inspected$WeaklyHeld", counts)

    def crash(self) -> Path:
        self.send("!")
        return self.core_file(signal.SIGABRT)

    def threads(self, target: str | Path, *options: str) -> dict[str, Any]:
        dump = self.bromo_json("threads", target, *options)
        return {thread["name"]: thread for thread in dump["threads"]}


class ProcessTest(InspectedTest):
    def setUp(self) -> None:
        super().setUp()
        self.start()

    def test_the_histogram_counts_what_is_reachable_or_all(self) -> None:
        self.assert_known_counts(self.pid)
        self.assertRegex(
            self.bromo("histogram", self.pid), r"\d: +100000 +800000  Inspected\$Link\n"
        )
        counts = instances(self.bromo_json("histogram", self.pid, "--all"))
        self.assertEqual((counts["Inspected$Garbage"], counts["Inspected$Link"]), (300, 100_000))

    def test_threads_show_locks_deadlocks_locals_and_native_frames(self) -> None:
        dump = self.bromo_json("threads", self.pid)
        cycles = [sorted(link["thread"] for link in cycle) for cycle in dump["deadlocks"]]
        self.assertEqual(cycles, [["east", "west"], ["north", "south"]])

        threads = self.threads(self.pid, "--locals", "--native")
        newest = threads["east"]["frames"][0]
        self.assertEqual(newest["place"], "Inspected.cross(Inspected.java:36)")
        locks = [(lock["relation"], lock["type"]) for lock in newest["locks"]]
        self.assertEqual(
            locks, [("waiting to lock", "Inspected$Right"), ("locked", "Inspected$Left")]
        )
        [holding] = (
            f for f in threads[HOSTILE]["frames"] if f["place"].startswith("Inspected.hold")
        )
        values = [local["value"].partition(" @")[0] for local in holding["locals"]]
        self.assertEqual(values, ["42", '"answer"', "Inspected$OnStack"])
        self.assertRegex(" ".join(threads["main"]["native_frames"]), r"readBytes\+\w+ \(libjava.so")

        self.assertNotIn("fiber", threads)
        text = self.bromo("threads", self.pid, "--virtual")
        fiber = r'"fiber" #\d+ virtual\n.*WAITING \(parking\)\n(\t.*\n)*?\tat Inspected.hold'
        self.assertEqual(len(re.findall(fiber, text)), 3)
        self.assertIn(HOSTILE.replace("\033", "\\u001b"), text)

    def test_retained_sizes_and_paths_lead_to_the_leak(self) -> None:
        top = self.bromo_json("retained", self.pid)["children"][0]
        self.assertEqual(top["description"], "class Inspected")
        fields = {child["held_by"]: child for child in top["children"]}
        chain = fields["static chain"]
        self.assertEqual((chain["objects"], chain["retained_bytes"]), (100_000, 800_000))
        sessions = fields["static SESSIONS"]["children"][0]["children"][0]["children"][0]
        self.assertEqual(
            (sessions["objects"], sessions["retained_bytes"]), (5000, 5000 * (16 + 1008))
        )

        [path] = self.bromo_json("why", self.pid, "Inspected$Session")["paths"]
        vias = [step["via"] for step in path["steps"]]
        self.assertEqual(vias, ["never unloaded", "static SESSIONS", "table", "[0]", "value"])
        by_address = self.bromo_json("why", self.pid, path["steps"][-1]["address"])
        self.assertEqual(by_address["paths"][0]["steps"], path["steps"])
        self.assertIn("slot 2 in Inspected.hold(", self.bromo("why", self.pid, "Inspected$OnStack"))
        self.assertEqual(self.bromo("why", self.pid, "Inspected$Garbage"), "Not reachable.\n")
        self.assertIn("no class called Missing", self.complaint("why", self.pid, "Missing"))

    def test_an_object_shows_its_fields(self) -> None:
        [path] = self.bromo_json("why", self.pid, "Inspected$Sample")["paths"]
        address = path["steps"][-1]["address"]
        fields = self.bromo_json("object", self.pid, address)["fields"]
        values = {field["name"]: field["value"].partition(" @")[0] for field in fields}
        expected = {"flag": "true", "letter": "'é'", "big": str(-(1 << 40)), "real": "2.5"}
        self.assertEqual(values, {**expected, "text": f'"{HOSTILE}"'})
        for wrong in hex(int(address, 16) + 8), "0x10", "0xffffffffffffffffffff":
            self.assertIn("no object starts", self.complaint("object", self.pid, wrong))

    def test_regions_add_up_to_the_histogram(self) -> None:
        self.wait_until(lambda: self.bromo_json("regions", self.pid)["phase"] == "idle")
        self.suspend()
        regions = self.bromo_json("regions", self.pid)
        live = sum(region["live_bytes"] for region in regions["regions"])
        self.assertEqual(live, self.bromo_json("histogram", self.pid)["bytes"])
        self.assertIn({"name": "direct buffers", "bytes": 3 << 20}, regions["outside_heap"])

    def test_a_dump_is_private_and_replaces_nothing_unasked(self) -> None:
        self.suspend()
        plain, packed = self.folder / "heap é.hprof", self.folder / "heap.hprof.gz"
        self.bromo("dump", self.pid, plain)
        self.bromo("dump", self.pid, packed)
        self.assertEqual(stat.S_IMODE(plain.stat().st_mode), 0o600)
        after_time = 31
        contents = plain.read_bytes()
        self.assertEqual(gzip.decompress(packed.read_bytes())[after_time:], contents[after_time:])

        self.assertIn("File exists", self.complaint("report", self.pid, plain))
        self.assertEqual(plain.read_bytes(), contents)
        self.bromo("report", self.pid, plain, "--force")
        self.assertNotIn("<img", plain.read_text("utf-8"))
        self.assertIn("no process", self.complaint("dump", "999999999", "lost.hprof"))
        self.assertEqual(sorted(self.folder.iterdir()), [plain, packed])

    def test_a_process_is_left_as_it_was_even_if_the_inspector_is_killed(self) -> None:
        def kill_while_it_holds() -> bool:
            command = [str(BROMO), "threads", "--native", self.pid]
            with subprocess.Popen(command, stdout=subprocess.DEVNULL) as inspector:
                while inspector.poll() is None and "t" not in thread_states(self.process.pid):
                    pass
                inspector.kill()
            return inspector.returncode == -signal.SIGKILL

        self.wait_until(kill_while_it_holds)
        self.assert_answers()
        self.suspend()
        self.assert_known_counts(self.pid)
        self.wait_until(kill_while_it_holds)
        self.wait_until(lambda: thread_states(self.process.pid) == {"T"})
        self.process.send_signal(signal.SIGCONT)
        self.assert_answers()


class SurvivorTest(InspectedTest):
    def test_garbage_is_counted_where_it_has_survived_a_collection(self) -> None:
        self.start(argument="survivors")
        self.suspend()
        self.assertIn("survivor", self.bromo("regions", self.pid))
        self.assertEqual(instances(self.bromo_json("histogram", self.pid))["Inspected$Aged"], 10)
        everything = instances(self.bromo_json("histogram", self.pid, "--all"))
        self.assertEqual(everything["Inspected$Aged"], 10_000)


class OtherAddressesTest(InspectedTest):
    def check(self, target: str | Path, link_bytes: int) -> None:
        self.assert_known_counts(target)
        self.assertEqual(len(self.bromo_json("threads", target)["deadlocks"]), 2)
        top = self.bromo_json("retained", target)["children"][0]
        [chain] = (child for child in top["children"] if child["held_by"] == "static chain")
        self.assertEqual(chain["retained_bytes"], 100_000 * link_bytes)
        [path] = self.bromo_json("why", target, "Inspected$Sample")["paths"]
        self.assertIn("real = 2.5", self.bromo("object", target, path["steps"][-1]["address"]))
        self.assertEqual(
            instances(self.bromo_json("histogram", target, "--all"))["Inspected$Garbage"], 300
        )

    def test_a_heap_with_coarse_alignment(self) -> None:
        self.start("-XX:ObjectAlignmentInBytes=32")
        self.check(self.pid, link_bytes=32)
        self.check(self.crash(), link_bytes=32)

    def test_a_window_at_a_high_base(self) -> None:
        self.start("-XX:HeapBaseMinAddress=1t")
        self.check(self.pid, link_bytes=8)
        self.check(self.crash(), link_bytes=8)


class WrongTargetTest(InspectedTest):
    def test_each_gets_its_cause(self) -> None:
        self.assertIn("not a Bromo VM", self.complaint("threads", str(os.getpid())))
        self.assertIn("not a Bromo VM", self.complaint("profile", str(os.getpid()), "out"))
        self.assertIn("No such file", self.complaint("threads", "missing"))
        self.write("notes", "text")
        for wrong in "notes", BROMO, self.folder:
            self.assertIn("not a core file", self.complaint("threads", wrong))

    @unittest.skipUnless(os.geteuid() == 0, "only root can become another user")
    def test_another_user_is_told_what_it_lacks(self) -> None:
        self.start()
        nobody = 65534
        self.folder.chmod(0o755)
        command = [shutil.copy(BROMO, self.folder), "threads", self.pid]
        result = subprocess.run(command, user=nobody, capture_output=True, encoding="utf-8")
        self.assertRegex(result.stderr, "Operation not permitted. Run as its user")


class CoreFileTest(InspectedTest):
    def test_a_core_file_is_read_as_far_as_it_goes(self) -> None:
        self.start()
        core = self.crash()
        self.assert_known_counts(core)
        main = self.threads(core)["main"]
        self.assertRegex(str(main["notes"]), "crashed")
        self.assertIn("Inspected.crash(", str(main["frames"]))

        headers = self.run_command("readelf", "-lW", core).stdout
        segments = re.findall(r"LOAD +(\w+) (\w+)", headers)
        offsets = {int(address, 16): int(offset, 16) for offset, address in segments}

        def place_of(address: int) -> int:
            start = max(each for each in offsets if each <= address)
            return offsets[start] + address - start

        def read(address: int, count: int) -> bytes:
            with core.open("rb") as file:
                return os.pread(file.fileno(), count, place_of(address))

        def overwrite(address: int, data: bytes) -> bytes:
            old = read(address, len(data))
            with core.open("r+b") as file:
                os.pwrite(file.fileno(), data, place_of(address))
            return old

        heap, descriptor = 2 << 30, (2 << 30) - (1520 << 20)
        layout = overwrite(descriptor + 8, b"another!")
        self.assertRegex(self.complaint("threads", core), "another build.*/jdk/bin/bromo")
        overwrite(descriptor + 8, layout)

        [path] = self.bromo_json("why", core, "Inspected$Link")["paths"]
        first_link = int(path["steps"][-1]["address"], 16)
        old = overwrite(first_link, b"\xfc" * 8)
        damaged = self.bromo_json("histogram", core)
        self.assertIn("1 references lead to no readable object.", damaged["caveats"])
        self.assertEqual(instances(damaged)["Inspected$Session"], 5000)
        overwrite(first_link, old)

        class_file = (self.built / "Inspected.class").read_bytes()
        [start_of_hold] = re.findall(rb"\xbb..\x59\x1a\xb7..\x4d", class_file, re.S)
        metadata = read(descriptor, 64 << 20)
        from_new_on = class_file[class_file.index(start_of_hold) :]
        new_instruction = descriptor + metadata.index(from_new_on)
        old = overwrite(new_instruction, b"\xe9")
        self.assertIn("cannot be read", str(self.bromo_json("histogram", core)["caveats"]))
        self.assertIn("(unreadable)", str(self.threads(core, "--locals")[HOSTILE]))
        overwrite(new_instruction, old)

        os.truncate(core, offsets[heap] + (64 << 20))
        cut = self.bromo_json("histogram", core)
        self.assertRegex(" ".join(cut["caveats"]), "cut short.*Threads are missing")
        self.assertEqual(instances(cut)["Inspected$Session"], 5000)
        os.truncate(core, 1 << 16)
        self.assertIn("too little is left", self.complaint("histogram", core))


class MovedCoreTest(InspectedTest):
    def test_a_core_needs_no_other_file_of_its_process(self) -> None:
        home = self.folder / "home"
        shutil.copytree(JDK, home / "jdk", symlinks=True)
        jar = home / "inspected.jar"
        self.run_command(BASE_JDK / "bin/jar", "cf", jar, "-C", self.built, ".")
        options = [f"-XX:AppCacheDir={home}/cache", f"-Xlog:cache:file={home}/log"]
        self.java_command, self.class_path = home / "jdk/bin/java", jar
        self.run_command(self.java_command, "-Xmx64m", *options, "-cp", jar, "Inspected", "")
        self.start(*options)
        self.assertRegex((home / "log").read_text("utf-8"), "(?s)Loaded the snapshot.*Opened")
        core = self.crash()

        commands = [["threads", "--locals", "--virtual"], ["retained"], ["code", "HashMap.putVal"]]
        at_home = [self.bromo_json(name, core, *rest) for name, *rest in commands]
        elsewhere = self.folder / "elsewhere"
        elsewhere.mkdir()
        self.bromo_command = Path(shutil.copy(BROMO, elsewhere))
        core = core.rename(elsewhere / "core")
        shutil.rmtree(home)
        self.assertEqual([self.bromo_json(name, core, *rest) for name, *rest in commands], at_home)
        self.assert_known_counts(core)
        self.bromo("dump", core, "heap.hprof")
        self.bromo("report", core, "report.html")
        native = self.bromo_json("threads", core, "--native")
        self.assertIn("Inspected.crash(", str(native["threads"]))
        self.assertIn("libjvm.so+0x", str(native["threads"]))
        self.assertIn("libjvm.so is missing or of another version", str(native["caveats"]))


class BusyProgramTest(RunningTest):
    source = "Busy.java"
    options: tuple[str, ...] = ()

    def check_counts(self, histogram: Any) -> None:
        caveats = " ".join(histogram["caveats"])
        counts = instances(histogram)
        self.assertNotIn("no readable object", caveats)
        self.assertEqual(counts["Busy$Anchor"], 20_000, caveats)
        uncertain = sum(map(int, re.findall(r"(\d+) objects may be garbage", caveats)))
        self.assertIn(counts["Busy$Token"] - 20_000, range(uncertain + 3), caveats)

    def check_stacks(self, dump: Any) -> None:
        stacks = [[frame["place"] for frame in thread["frames"]] for thread in dump["threads"]]
        for method in "Busy.shuffle(", "Busy.churn(":
            [stack] = (each for each in stacks if any(place.startswith(method) for place in each))
            self.assertRegex(stack[-1], r"^java\.lang\.Thread\.run\(")


class CompactingTest(BusyProgramTest):
    """tests/unit/heap/compaction_record_test.cpp covers each instruction; this, each command."""

    def stop_while(self, activity: str) -> None:
        def is_there() -> bool:
            self.process.send_signal(signal.SIGCONT)
            time.sleep(random.uniform(0, 0.01))
            self.suspend()
            return self.activity(self.pid) == activity

        self.wait_until(is_there)

    def activity(self, target: str | Path) -> str:
        regions = self.bromo_json("regions", target)
        stages = re.findall("The collector was (.*) to compact", str(regions["caveats"]))
        return str(stages[0] if stages else regions["phase"])

    def check_commands(self, target: str | Path) -> None:
        self.check_counts(self.bromo_json("histogram", target))
        dump = self.bromo_json("threads", target, "--locals")
        self.check_stacks(dump)
        self.assertLessEqual({"shuffler", "churner"}, {each["name"] for each in dump["threads"]})
        [path] = self.bromo_json("why", target, "Busy$Anchor", "--paths", "1")["paths"]
        self.assertEqual(path["steps"][-2]["description"], "Busy$Anchor[20000]")
        self.assertRegex(self.bromo("retained", target), r"(20,000|19,99\d) x Busy\$Anchor")
        self.bromo("report", target, "report.html", "--force")
        self.assertIn("Wrote", self.bromo("dump", target, "heap.hprof", "--force"))

    def test_each_stage_of_a_stopped_process_and_a_core(self) -> None:
        self.start(*self.options, argument="compacting")
        for activity in "compacting", "updating references", "moving objects":
            with self.subTest(activity):
                self.stop_while(activity)
                self.check_commands(self.pid)
        # The first thread to run takes the signal, and the others get no further than a few steps.
        self.process.send_signal(signal.SIGSYS)
        self.process.send_signal(signal.SIGCONT)
        self.check_commands(self.core_file(signal.SIGSYS))


class BusyTest(BusyProgramTest):
    stops = 12
    argument = ""

    def test_any_instant_agrees_with_the_program(self) -> None:
        self.start(*self.options, argument=self.argument)
        for _ in range(self.stops):
            time.sleep(random.uniform(0, 0.03))
            self.suspend()
            self.check_counts(self.bromo_json("histogram", self.pid))
            self.check_stacks(self.bromo_json("threads", self.pid))
            # No anchor is garbage, but for a copy that a worker has not yet put in its place.
            anchors = instances(self.bromo_json("histogram", self.pid, "--all"))["Busy$Anchor"]
            self.assertIn(anchors - 20_000, range((os.cpu_count() or 1) + 2))
            self.process.send_signal(signal.SIGCONT)

    def test_code_shows_inlining_instructions_and_maps(self) -> None:
        self.start("-XX:-BackgroundCompilation")

        def optimized() -> list[Any]:
            [method] = self.bromo_json("code", self.pid, "Busy.shuffle")["methods"]
            return [code for code in method["code"] if "optimized" in code["name"]]

        self.wait_until(lambda: bool(optimized()))
        self.assertRegex(optimized()[0]["inlined"][0], r"^@\d+ Busy.swap\(II\)V")
        self.assertRegex(optimized()[0]["listing"], r"call .*; .*shuffle@\d+, references \{")
        self.assertIn("no loaded class has", self.complaint("code", self.pid, "Busy.rest"))
