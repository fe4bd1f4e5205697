"""What the collector does unasked, and how it reports it. HotSpot does neither in the same way."""

import re

from workspace import ProgramTest


class CollectorTest(ProgramTest):
    source = "Collecting.java"

    def test_an_idle_program_gives_memory_back_without_a_full_collection(self) -> None:
        output = self.java("-Xmx1g", "-Xlog:gc+work", "-XX:+ExplicitGCInvokesConcurrent", "idle")
        for expected in ("grew true", "Old (Idle)", "shrank true", "G1 Old Generation=0"):
            self.assertIn(expected, output)

    def test_the_log_and_the_beans_count_the_same_events(self) -> None:
        output = self.java("-Xmx1g", "-Xlog:gc", "explicit")
        self.assertIn("cleared true", output)
        self.assertIn("G1 Old Generation=1", output)
        for bean, line in {
            "G1 Young Generation": r"GC\(\d+\) Pause Young \(.+\) \d+M->\d+M\(\d+M\) [\d.]+ms",
            "G1 Concurrent GC": r"GC\(\d+\) Pause (Remark|Cleanup) ",
            "G1 Old Generation": r"GC\(\d+\) Pause Full \(System.gc\(\)\)",
        }.items():
            self.assertIn(f"{bean}={len(re.findall(line, output))}\n", output)

    def test_system_gc_can_be_concurrent(self) -> None:
        output = self.java("-Xmx1g", "-XX:+ExplicitGCInvokesConcurrent", "explicit")
        self.assertIn("cleared true", output)
        self.assertIn("G1 Old Generation=0", output)

    def test_objects_move_at_the_top_of_the_largest_heap_of_each_alignment(self) -> None:
        for gigabytes in (30, 62, 126, 128):
            with self.subTest(gigabytes):
                output = self.java(f"-Xmx{gigabytes}g", "-XX:+StressConcurrentCycles", "high")
                self.assertIn("damaged 0", output)
                self.assertNotIn("G1 Concurrent GC=0", output)

    def test_without_concurrency_no_trace_outlasts_its_pause(self) -> None:
        options = ["-Xmx1g", "-XX:-ConcurrentCollection", "-XX:+VerifyHeap", "-Xlog:gc+pause"]
        output = self.java(*options, "idle")
        self.assertIn("shrank true", output)
        self.assertIn("Pause Young", output)
        self.assertNotRegex(output, "Pause .+ End")
