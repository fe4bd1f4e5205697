"""Work on long arrays holds nobody up, and is right whatever happens meanwhile."""

from workspace import BASE_JDK, ProgramTest


class LongArraysTest(ProgramTest):
    source = "LongArrays.java"

    def test_results_are_those_of_hotspot_while_objects_move(self) -> None:
        reference = [BASE_JDK / "bin/java", "-cp", self.built, "LongArrays", "results"]
        expected = self.run_command(*map(str, reference)).stdout
        self.assertEqual(len(expected.splitlines()), 4)
        for mode in "-XX:-UseOptimizer", "-Xbatch":
            self.assertEqual(self.java("-Xmx128m", mode, "results"), expected)

    def test_a_thread_stops_inside_a_copy(self) -> None:
        self.assertEqual(self.java("stops"), "stopped inside a copy: true\n")

    def test_closing_an_arena_waits_for_its_users_and_no_others(self) -> None:
        self.assertEqual(self.java("arenas"), "20\n")
