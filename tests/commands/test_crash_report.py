"""The crash report, and the commands for gdb."""

import os
import resource
import signal
from pathlib import Path

from workspace import JAVA, ROOT, WorkspaceTest

JAVA_FRAMES = r"(?s)Crash\.readNowhere\(Crash\.java:10\).*Crash\.main\(Crash\.java:6\)"


class CrashReportTest(WorkspaceTest):
    def setUp(self) -> None:
        super().setUp()
        resource.setrlimit(resource.RLIMIT_CORE, (0, resource.getrlimit(resource.RLIMIT_CORE)[1]))
        javac = Path(os.environ["BROMO_BASE_JDK"], "bin/javac")
        self.run_command(javac, "-d", ".", Path(__file__).with_name("Crash.java"))

    def test_a_fault_is_reported_with_both_stacks(self) -> None:
        result = self.run_command(JAVA, "-Xint", "Crash", status=-signal.SIGABRT)
        [file] = self.folder.glob("bromo_crash_*.log")
        for report in result.stderr, file.read_text("utf-8"):
            self.assertRegex(report, "fatal error: SIGSEGV .* accessing 0x12340")
            self.assertRegex(report, JAVA_FRAMES)
            self.assertRegex(report, r"bromo::\S+ \(libjvm.so\+0x")
            self.assertRegex(report, r"=> 0x\w+  mov")
            self.assertNotIn("cannot be read", report)

    def test_compiled_frames_are_reported_in_the_chosen_file(self) -> None:
        self.run_command(JAVA, "-Xcomp", "-XX:ErrorFile=my report", "Crash", status=-signal.SIGABRT)
        report = (self.folder / "my report").read_text("utf-8")
        self.assertRegex(report, r"(?s)Java frames:.*Crash\.main.*Recent compilations.*\n  0x")

    def test_a_window_at_a_high_base_is_reported_alike(self) -> None:
        options = ["-Xint", "-XX:HeapBaseMinAddress=1t"]
        report = self.run_command(JAVA, *options, "Crash", status=-signal.SIGABRT).stderr
        self.assertRegex(report, JAVA_FRAMES)
        self.assertRegex(report, r"0x01\w{10}  \[interpreted\]")
        self.assertNotIn("cannot be read", report)

    def test_gdb_prints_the_java_stack(self) -> None:
        gdb = ["gdb", "-batch", "-x", str(ROOT / "tools/bromo.gdb"), "-ex", "run", "-ex", "jstack"]
        result = self.run_command(*gdb, "--args", JAVA, "-Xint", "Crash")
        self.assertRegex(result.stderr, JAVA_FRAMES)
