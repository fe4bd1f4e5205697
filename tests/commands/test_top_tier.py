"""With no option, measured time takes a method to the top tier. ir/TopTier has what that does."""

import re
import subprocess
import threading

from workspace import JAVA, ProgramTest

PATIENCE_SECONDS = 120


class TopTierTest(ProgramTest):
    source = "Promoted.java"

    def test_a_hot_method_is_profiled_and_then_compiled_for_good(self) -> None:
        options = ["-Xlog:jit", "-XX:CompileCommand=dontinline,Promoted::round"]
        command = [str(JAVA), *options, "-cp", str(self.built), "Promoted"]
        tiers = []
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as process:
            deadline = threading.Timer(PATIENCE_SECONDS, process.kill)
            deadline.start()
            self.addCleanup(deadline.cancel)
            assert process.stdout is not None
            for line in process.stdout:
                tiers += re.findall(r"Promoted\.round\S+ \[optimized, (.+?)\]", line)
                if "top tier" in tiers:
                    break
            process.communicate()
        self.assertEqual(process.returncode, 0)
        self.assertEqual((tiers[:1], tiers[-1:]), (["profiling"], ["top tier"]))
