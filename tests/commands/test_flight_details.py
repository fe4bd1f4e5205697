"""Flight Recorder's phases, references and container events, and its guard on the writer."""

import os

from workspace import JAVA, ProgramTest

# A mock of cgroup version 2, and of the files by which a process finds its group. Only the JVM sees
# them: it keeps the shell's process id.
IN_CONTAINER = """
    mount --bind mountinfo /proc/$$/mountinfo && mount --bind cgroup /proc/$$/cgroup &&
    mount --bind cgroups /proc/cgroups && mount --bind group /sys/fs/cgroup && exec "$@"
"""
CONTROLLERS = ["cpuset", "cpu", "cpuacct", "blkio", "memory", "pids"]
MOCK_FILES = {
    "mountinfo": "30 20 0:26 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n",
    "cgroup": "0::/\n",
    "cgroups": "".join(f"{name}\t0\t1\t1\n" for name in CONTROLLERS),
    "group/cgroup.controllers": "cpuset cpu io memory pids\n",
    "group/cpu.max": "50000 100000\n",
    "group/cpu.stat": "usage_usec 900\nuser_usec 700\nsystem_usec 200\n"
    "nr_periods 40\nnr_throttled 3\nthrottled_usec 60\n",
    "group/memory.max": f"{400 << 20}\n",
    "group/memory.current": "12345678\n",
    "group/memory.events": "max 5\n",
    "group/io.stat": "8:0 rbytes=1000 wbytes=24 rios=6 wios=1\n",
}


class FlightDetailsTest(ProgramTest):
    source = "FlightDetails.java"
    javac_options = ("--add-exports=jdk.jfr/jdk.jfr.internal.event=ALL-UNNAMED",)

    def test_a_collection_counts_the_references_that_it_discovers(self) -> None:
        counts = dict(line.split("=") for line in self.java("references").splitlines())
        for kind, made in {"Soft": 0, "Weak": 3000, "Final": 1000, "Phantom": 2000}.items():
            # The class library has references of its own.
            self.assertTrue(made - 1 <= int(counts[f"{kind} reference"]) < made + 900, counts)

    def test_phases_divide_their_collections(self) -> None:
        expected = [
            "[Copy Live Objects, Process References, Free Regions] true true",
            "[Mark Live Objects, Process References, Unload Classes and Compact] true true",
            "true",
        ]
        self.assertEqual(self.java("-Xmx64m", "phases").splitlines(), expected)
        self.assertEqual(
            self.java("-XX:+ExplicitGCInvokesConcurrent", "oldPhases"),
            "[Mark Live Objects, Process References, Unload Classes and Free Regions] true true\n",
        )

    def test_phases_lie_within_their_compilation(self) -> None:
        output = self.java("-XX:-BackgroundCompilation", "compilerPhases")
        self.assertEqual(output, "build_graph true generate_code true\n")

    def test_a_program_cannot_get_an_event_writer(self) -> None:
        refusal = "IllegalAccessError: Only an event's own commit method may use an EventWriter\n"
        self.assertEqual(self.java("writer"), f"java.lang.{refusal}" * 7 + "2\n")

    def test_events_from_alternating_stacks_keep_their_own_traces(self) -> None:
        expected = "{0=[left@5], 1=[either@6], 2=[either@15]}"
        self.assertEqual(self.java("alternatingStacks").strip(), expected)

    def test_allocation_samples_that_wait_outlive_their_classes(self) -> None:
        self.assertEqual(self.java("unloadedSamples"), "[run, run, run, run, run]\n")

    def test_container_events_have_the_control_groups_figures(self) -> None:
        for name, text in MOCK_FILES.items():
            self.write(name, text)
        private_mounts = ["unshare", "--map-root-user", "--mount", "sh", "-c", IN_CONTAINER, "sh"]
        java = [str(JAVA), "-cp", str(self.built), "FlightDetails", "container"]
        output = self.run_command(*private_mounts, *java).stdout
        expected = {
            "containerType": "cgroupv2",
            "cpuQuota": 50000,
            "cpuSlicePeriod": 100000,
            "effectiveCpuCount": 1,
            "memoryLimit": 400 << 20,
            "hostTotalMemory": os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"),
            "cpuTime": 900_000,
            "cpuUserTime": 700_000,
            "cpuSystemTime": 200_000,
            "cpuElapsedSlices": 40,
            "cpuThrottledSlices": 3,
            "cpuThrottledTime": 60_000,
            "memoryUsage": 12345678,
            "memoryFailCount": 5,
            "serviceRequests": 7,
            "dataTransferred": 1024,
        }
        missing = {f"{name}={value}" for name, value in expected.items()} - set(output.splitlines())
        self.assertEqual(missing, set(), output)
