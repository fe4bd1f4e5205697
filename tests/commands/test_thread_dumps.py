"""The lines of thread dumps that scripts look for."""

from running import RunningTest
from workspace import JAVA


class ThreadDumpTest(RunningTest):
    source = "Stalled.java"

    def test_headings_say_what_each_thread_does(self) -> None:
        self.start()
        self.wait_until(lambda: "Class initialization" in self.bromo("threads", self.pid))
        dump = self.tool("jstack", self.pid)
        end = r"  \[0x0*[1-9a-f][0-9a-f]+\]\n"
        self.assertRegex(dump, rf'"main" .* nid=\d+ waiting on condition{end}')
        self.assertRegex(dump, rf'"blocked" .* nid=\d+ waiting for monitor entry{end}')
        self.assertRegex(
            dump,
            rf'"second" .* nid=\d+ in Object.wait\(\){end}.*RUNNABLE\n\tat Stalled.touch.*\n'
            r"\t- waiting on the Class initialization monitor for Stalled\$Slow\n",
        )

    def test_a_lock_that_the_optimizer_removed_is_shown(self) -> None:
        options = ["-Xbatch", "-XX:CompileCommand=dontinline,Stalled::dumpAtLast"]
        self.run_command(JAVA, *options, "-cp", self.built, "Stalled", "dump.txt")
        self.assertRegex(
            (self.folder / "dump.txt").read_text("utf-8"),
            r"at Stalled.lockNew.*\n +- lock is eliminated\n",
        )
