"""Classes and methods as large as the format allows run in every tier."""

from workspace import ProgramTest


class SizeLimitsTest(ProgramTest):
    source = "SizeLimits.java"

    def test_each_goes_through_the_tiers(self) -> None:
        eagerly = ["-Xbatch", "-XX:CompileThresholdScaling=0.01", "-XX:OptimizeOnly=Subject."]
        output = self.java("-Xmx256m", "-Xss8m", *eagerly, "")
        self.assertEqual(output.splitlines()[-1], "most methods")
