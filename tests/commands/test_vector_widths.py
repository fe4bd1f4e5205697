"""The Java tests compare the widest intrinsics with HotSpot, and this the others with those."""

from workspace import ProgramTest


class VectorWidthTest(ProgramTest):
    source = "../java/optimizer/WideIntrinsics.java"

    def test_every_width_gives_the_same_results(self) -> None:
        widest, *others = (
            self.java("-XX:CompileThresholdScaling=0.05", f"-XX:UseAVX={level}", "")
            for level in (3, 2, 0)
        )
        self.assertIn("public keys: ", widest)
        self.assertEqual(others, [widest, widest])
