"""No trace is made that nothing can read. HotSpot makes them, so it is no oracle here."""

from workspace import ProgramTest


class ExceptionsTest(ProgramTest):
    source = "Throwing.java"

    def test_only_an_exception_that_is_kept_gets_a_trace(self) -> None:
        expected = "dropped: none\nrethrown: none\nreturned: none\nnull: none\nkept: trace\n"
        for options in (["-XX:-UseOptimizer"], ["-Xbatch"]):
            with self.subTest(options):
                self.assertEqual(self.java(*options, "run"), expected)
