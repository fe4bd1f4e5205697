"""The figures that monitoring tools read: beans, notifications, logs, flags and counters."""

import re

from attaching import AttachedTest

EXPORTS = (
    "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED",
    "--add-exports=java.management/sun.management=ALL-UNNAMED",
)
COLLECTORS = ("G1 Young Generation", "G1 Concurrent GC", "G1 Old Generation")


def total(pattern: str, text: str) -> float:
    return sum(map(float, re.findall(pattern, text)))


class MonitoredTest(AttachedTest):
    source = "Monitored.java"
    javac_options = EXPORTS

    def read(self, *words: str, **environment: str) -> dict[str, str]:
        output = self.java(*EXPORTS, *words, status=0, **environment)
        return dict(re.findall(r"(?m)^([\w ]+)=(.*)$", output))

    def ask(self, step: str) -> None:
        self.send(step + "\n")
        self.assertEqual(self.read_line(), step + "\n")

    def assert_between(self, low: float, value: str | float, high: float) -> None:
        self.assertTrue(low <= float(value) <= high, f"{value} is not in [{low}, {high}]")


class CollectorFiguresTest(MonitoredTest):
    def test_notifications_add_up_to_what_was_allocated_and_promoted(self) -> None:
        figures = self.read("-Xmx256m", "collections")
        self.assert_between(319, figures["allocated"], 330)
        self.assert_between(39, figures["promoted"], 50)
        self.assertEqual(figures["explicit"], "1")

    def test_beans_notifications_and_log_report_the_same_time(self) -> None:
        figures = self.read("-Xmx256m", "-Xlog:gc:file=log", "collections")
        for collector in COLLECTORS:
            self.assertEqual(figures[f"{collector} notified"], figures[f"{collector} time"])
        reported = sum(int(figures[f"{collector} time"]) for collector in COLLECTORS)
        logged = total(r"Pause .* ([\d.]+)ms", (self.folder / "log").read_text("utf-8"))
        self.assert_between(reported - 0.1, logged, reported + len(COLLECTORS) + 0.1)

    def test_pause_time_is_each_pause_and_stall_once_and_no_concurrent_work(self) -> None:
        log = self.java("-Xmx64m", "-XX:+StressConcurrentCycles", "-Xlog:gc,gc+pause", "pools")
        log = log[: log.index("Pause Full (System.gc())") + 60]
        reported = total(r"GC\(\d+\) Pause .* ([\d.]+)ms", log)
        pauses = total(r"Pause [\w ]+ ([\d.]+)ms, ", log)
        stalls = total(r"Stall ([\d.]+)ms", log)
        rounding = 0.001 * log.count("\n")
        # A thread may be stalled during a pause.
        self.assert_between(max(pauses, stalls) - rounding, reported, pauses + stalls + rounding)
        self.assertIn("Concurrent Mark Cycle", log)

    def test_only_the_old_pool_has_a_limit(self) -> None:
        figures = self.read("-Xmx256m", "pools")
        for pool in ("G1 Eden Space", "G1 Survivor Space"):
            self.assertEqual((figures[f"{pool} max"], figures[f"{pool} left"]), ("-1", "0"))
        self.assertEqual(int(figures["G1 Old Gen max"]), 256 << 20)
        self.assert_between(40, figures["G1 Old Gen left"], 45)

    def test_each_collection_has_the_lines_that_analysers_need(self) -> None:
        log = self.java("-Xmx256m", "-Xlog:gc*:stdout:tags", "pools")
        self.assertRegex(log, r"^\[gc\] Using G1\n")
        self.assertIn("Heap Max Capacity: 256M", log)
        self.assertRegex(
            log,
            r"\[gc,start\] (GC\(\d+\)) Pause Full \(System.gc\(\)\)\n"
            r"\[gc,heap\] \1 Eden regions: \d+->0\(\d+\)\n"
            r"\[gc,heap\] \1 Survivor regions: \d+->0\(0\)\n"
            r"\[gc,heap\] \1 Old regions: \d+->4\d\n"
            r".*Humongous.*\n\[gc,metaspace\] \1 Metaspace: .*\n"
            r"\[gc\] \1 Pause Full \(System.gc\(\)\) \d+M->4\dM\(\d+M\) [\d.]+ms\n"
            r"\[gc,cpu\] \1 User=[\d.]+s Sys=[\d.]+s Real=[\d.]+s\n",
        )
        self.assertRegex(log, r"\[gc,heap,exit\] +garbage-first heap +total reserved 262144K")

    def test_jstat_shows_how_full_the_old_generation_is(self) -> None:
        self.start()
        self.ask("collect")

        def columns() -> dict[str, str]:
            names, values = self.tool("jstat", "-gccause", self.pid).splitlines()
            return dict(zip(names.split(), values.split(), strict=False))

        self.wait_until(lambda: columns()["FGC"] == "1")
        shown = columns()
        self.assert_between(0.1, shown["O"], 10)
        self.assertEqual(shown["LGCC"], "System.gc()")


class CounterTest(MonitoredTest):
    def test_the_internal_beans_count(self) -> None:
        figures = self.read("-Xms256m", "-Xbatch", "counters")
        self.assert_between(5, figures["safepoints"], 7)
        self.assert_between(1, figures["initialized"], 3)
        self.assertGreaterEqual(int(figures["initializing"]), 29)
        self.assertGreater(min(int(figures["method bytes"]), int(figures["loaded bytes"])), 100_000)
        self.assertTrue(0 < int(figures["compiled"]) < int(figures["instruction bytes"]))
        self.assertLess(int(figures["instruction bytes"]), int(figures["code bytes"]))
        self.assertGreater(int(figures["compiler threads"]), 0)

    def test_a_safepoints_line_adds_up(self) -> None:
        lines = re.findall(
            r'Safepoint "thread dump", .* Reaching safepoint: (\d+) ns, At safepoint: (\d+) ns, '
            r"Total: (\d+) ns",
            self.java(*EXPORTS, "-Xlog:safepoint", "counters"),
        )
        self.assertEqual([int(a) + int(b) == int(whole) for a, b, whole in lines], [True] * 5)


class VisibilityTest(MonitoredTest):
    def test_the_cache_keeps_lambdas_and_no_program_sees_it(self) -> None:
        for snapshot in ("-Xshare:auto", "-Xshare:off"):
            with self.subTest(snapshot):
                words = [snapshot, "-XX:AppCacheDir=cache", "-Xlog:cache", "archive"]
                outputs = [self.java(*EXPORTS, *words) for _ in range(2)]
                for output in outputs:
                    self.assertIn("answer=42\n", output)
                    self.assertIn("seen=false\n", output)
                self.assertIn("Already generated: Monitored$$Lambda", outputs[1])

    def test_one_pthread_key_holds_each_threads_record(self) -> None:
        keys = self.read("--add-opens=java.base/java.lang=ALL-UNNAMED", "key")
        self.assertEqual(keys["main"], keys["other"])
        self.assertLess(int(keys["main"]), 1024)


class FlagTest(MonitoredTest):
    def test_each_flag_reads_back_with_its_origin(self) -> None:
        self.write("flags", "NewRatio=7\n")
        expected = {
            "MaxGCPauseMillis": "20 VM_CREATION",
            "G1PeriodicGCSystemLoadThreshold": "1.5 VM_CREATION",
            "TieredCompilation": "false VM_CREATION",
            "CompilationMode": "quick-only VM_CREATION",
            "NewSize": "8388608 VM_CREATION",
            "MinHeapSize": "16777216 VM_CREATION",
            "BackgroundCompilation": "false VM_CREATION",
            "PrintGCDetails": "false VM_CREATION",
            "MaxInlineLevel": "9 ENVIRON_VAR",
            "MaxDirectMemorySize": "1024 ENVIRON_VAR",
            "NewRatio": "7 CONFIG_FILE",
            "SoftMaxHeapSize": "67108864 ERGONOMIC",
            "G1ReservePercent": "10 DEFAULT",
            "UseG1GC": "true DEFAULT",
        }
        options = (
            "-XX:MaxGCPauseMillis=20 -XX:G1PeriodicGCSystemLoadThreshold=1.5 -Xmn8m -Xms16m -Xmx64m"
            " -XX:-TieredCompilation -XX:CompilationMode=quick-only -Xbatch -XX:-PrintGCDetails"
            " -XX:Flags=flags"
        )
        variable = "-XX:MaxInlineLevel=9 -XX:MaxDirectMemorySize=1k -XX:MaxGCPauseMillis=5"
        figures = self.read(*options.split(), ",".join(expected), JAVA_TOOL_OPTIONS=variable)
        self.assertEqual(figures, expected)

    def test_only_one_collector_reads_as_chosen(self) -> None:
        figures = self.read("-XX:+UseZGC", "UseZGC,UseG1GC")
        self.assertEqual(figures, {"UseZGC": "true VM_CREATION", "UseG1GC": "false DEFAULT"})

    def test_the_class_spaces_flag_is_its_size(self) -> None:
        size = self.read("pools")["Compressed Class Space max"]
        self.assertEqual(self.read("CompressedClassSpaceSize").popitem()[1], f"{size} DEFAULT")

    def test_reports_may_be_asked_for_at_exit(self) -> None:
        output = self.java("-XX:+PrintNMTStatistics", "-XX:+PrintCodeCache", "UseG1GC")
        self.assertRegex(output, r"(?s)^UseG1GC=.*\nCodeCache: size=.*\nTotal: reserved=\d+, ")
        self.assertNotIn("warning", output)
