"""Frames that are frozen, or that a collection has not yet reached, are whole when needed."""

from workspace import ProgramTest


class StaleFramesTest(ProgramTest):
    source = "Churn.java"

    def test_under_collections_that_never_end(self) -> None:
        for mode in "-Xint", "-XX:+StressDeoptimize":
            self.assertEqual(self.java("-XX:+StressConcurrentCycles", mode, "600"), "intact\n")
