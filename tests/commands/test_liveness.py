"""Threads go on, can be stopped, and keep what they hold."""

from workspace import ProgramTest


class LivenessTest(ProgramTest):
    source = "Liveness.java"

    def test_a_binding_ends_with_an_overflow(self) -> None:
        self.assertEqual(self.java("-Xbatch", "bindings"), "[guest]\n")

    def test_code_that_runs_once_keeps_its_locals(self) -> None:
        for mode in "-Xint", "-Xbatch":
            self.assertEqual(self.java(mode, "short"), "true\n")

    def test_a_long_loop_drops_the_locals_that_it_will_not_read(self) -> None:
        self.assertEqual(self.java("-Xbatch", "long"), "false\n")

    def test_every_kind_of_loop_can_be_stopped(self) -> None:
        expected = "Rethrow RUNNABLE\nDivide RUNNABLE\nSwitch RUNNABLE\nSubroutine RUNNABLE\n"
        for mode in "-Xint", "-XX:-UseOptimizer", "-Xbatch":
            self.assertEqual(self.java(mode, "loops"), expected)

    def test_a_virtual_thread_gets_past_a_monitor_in_a_full_heap(self) -> None:
        self.assertEqual(self.java("-Xmx16m", "heap"), "through\nthrough\n")

    def test_empty_loops_are_removed(self) -> None:
        """Otherwise it counts for decades."""
        self.assertEqual(self.java("-Xbatch", "empty"), f"{6 * 10**18}\n")
