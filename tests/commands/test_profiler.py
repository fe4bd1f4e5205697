"""The sampling profiler, on a program whose shares are known."""

from running import RunningTest


class ProfilerTest(RunningTest):
    source = "Profiled.java"

    def weight(self, file: str, frames: str) -> int:
        lines = (self.folder / file).read_text("utf-8").splitlines()
        return sum(int(line.rpartition(" ")[2]) for line in lines if frames in line)

    def assert_split(self, file: str, larger: str, smaller: str) -> None:
        first, second = self.weight(file, larger), self.weight(file, smaller)
        self.assertAlmostEqual(first / (first + second), 0.7, delta=0.12)
        self.assertGreater(first + second, self.weight(file, "") / 2)

    def test_cpu_time_goes_to_inlined_methods_in_a_loop_without_safepoints(self) -> None:
        self.java(
            "-XX:Profile=cpu é.txt", "-XX:ProfileHertz=500", "-XX:-BackgroundCompilation", "cpu"
        )
        caller = "Profiled.main;Profiled.compute;Profiled."
        self.assert_split("cpu é.txt", caller + "seventy", caller + "thirty")
        self.assertEqual(self.weight("cpu é.txt", "Profiled.nap"), 0)
        self.assertIn("File exists", self.java("-XX:Profile=cpu é.txt", "cpu", status=1))

    def test_cpu_time_in_a_window_at_a_high_base(self) -> None:
        options = ["-XX:Profile=cpu.txt", "-XX:ProfileHertz=500", "-XX:-BackgroundCompilation"]
        self.java("-XX:HeapBaseMinAddress=1t", *options, "cpu")
        caller = "Profiled.main;Profiled.compute;Profiled."
        self.assert_split("cpu.txt", caller + "seventy", caller + "thirty")

    def test_allocations_go_by_bytes(self) -> None:
        self.java("-Xmx64m", "-XX:Profile=alloc.txt", "-XX:ProfileEvent=alloc", "alloc")
        caller = "Profiled.allocate;new Profiled$"
        self.assert_split("alloc.txt", caller + "Large", caller + "Small")

    def test_wall_time_of_a_running_program_counts_threads_that_wait(self) -> None:
        self.start(argument="endless")
        self.bromo("profile", self.pid, "--seconds", "1", "--event", "wall", "wall.txt")
        self.assertGreater(
            self.weight("wall.txt", "[<b>napper];java.lang.Thread.run;Profiled.nap;"), 0
        )
        self.assertGreater(self.weight("wall.txt", "[main];Profiled.main"), 0)
        self.assertIn("from 1 to 1000", self.complaint("profile", self.pid, "--hertz", "0", "none"))
        self.process.terminate()
        self.process.wait()

    def test_other_profilers_can_get_a_trace(self) -> None:
        self.compile_c("call_trace.c", "libcall_trace.so", "-shared", "-fPIC")
        output = self.java("--enable-native-access=ALL-UNNAMED", "trace")
        self.assertEqual(output, "2 frames: own 1 at -3, main 1 at 19\n")
