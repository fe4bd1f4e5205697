"""Tools see the frames that a running virtual thread has left in the heap."""

import re

from running import RunningTest


class FrozenFramesTest(RunningTest):
    source = "HalfThawed.java"

    def test_the_profiler_sees_the_whole_stack(self) -> None:
        self.start()
        self.bromo("profile", self.pid, "--seconds", "1", "cpu.txt")
        lines = (self.folder / "cpu.txt").read_text("utf-8").splitlines()
        depths = {line.count("HalfThawed.descend") for line in lines if "HalfThawed.spin" in line}
        self.assertEqual(depths, {100})

    def test_the_inspector_sees_frames_and_locals(self) -> None:
        self.start("-Xint")
        text = self.bromo("threads", self.pid, "--locals")
        self.assertEqual(text.count("at HalfThawed.descend"), 100)
        self.assertEqual(len(set(re.findall(r'"level \d+"', text))), 100)

    def test_the_inspector_sees_the_locks_of_frozen_frames(self) -> None:
        self.start()
        # The main thread may hold the lock of a stream.
        locks = re.findall(r"- locked .*java\.lang\.String", self.bromo("threads", self.pid))
        self.assertEqual(len(locks), 100)
