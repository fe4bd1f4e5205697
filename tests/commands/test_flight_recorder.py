"""Flight Recorder. The stock JDK's `jfr`, or the class library's parser, reads what it writes."""

import json
from typing import Any

from running import RunningTest
from workspace import JAVA, JDK


class FlightRecorderTest(RunningTest):
    source = "Flights.java"
    javac_options = ("-encoding", "UTF-8", "--add-exports=jdk.jfr/jdk.jfr.events=ALL-UNNAMED")

    def events(self, file: str, name: str) -> list[Any]:
        printed = json.loads(self.tool("jfr", "print", "--json", "--events", name, file))
        return [event["values"] for event in printed["recording"]["events"]]

    def numbers(self, file: str) -> list[int]:
        return sorted(event["number"] for event in self.events(file, "Numbered"))

    def dump_named(self, pattern: str) -> str:
        (file,) = self.folder.glob(pattern)
        return str(file.relative_to(self.folder))

    def test_a_program_that_only_declares_events_loads_no_recorder(self) -> None:
        output = self.java("-Xlog:class+load", "onlyDeclare")
        self.assertIn("Flights$Numbered", output)
        self.assertNotIn("jdk.jfr.internal", output)
        self.assertNotIn("MetadataRepository", self.java("-Xlog:class+load", "onlyManage"))

    def test_a_class_used_before_the_recorder_is_recorded_later(self) -> None:
        self.assertEqual(self.java("registerLate"), "heard\n")

    def test_rotation_loses_no_event_and_none_of_its_constants(self) -> None:
        self.assertEqual(self.java("rotate"), "240000 240000\n")

    def test_a_recording_in_memory_keeps_the_newest_within_its_limit(self) -> None:
        last, is_unbroken, size = self.java(
            "-XX:FlightRecorderOptions:memorysize=1m", "inMemory"
        ).split()
        self.assertEqual((last, is_unbroken), ("399999", "true"))
        self.assertTrue(400_000 < int(size) < 2_000_000, size)

    def test_a_stack_filter_leaves_out_frames_at_any_depth(self) -> None:
        self.assertEqual(self.java("filter"), "commitFiltered lambda$filter$0\n")

    def test_a_stream_keeps_its_strings_when_a_type_is_added(self) -> None:
        self.assertEqual(self.java("stream"), "a text that is pooled, é😀, number 0\n")

    def test_constants_outlive_their_classes(self) -> None:
        self.assertEqual(self.java("unload"), "Flights$Guest inn run\n" * 3 + "3\n[boot]\n")

    def test_cpu_samples_have_no_safepoint_bias_and_run_beside_the_profiler(self) -> None:
        options = ["-XX:-BackgroundCompilation", "-XX:Profile=own.txt"]
        share, coverage, threads = self.java(*options, "sampleCpu").split()
        self.assertAlmostEqual(float(share), 0.7, delta=0.12)
        self.assertAlmostEqual(float(coverage), 1, delta=0.1)
        self.assertEqual(threads, "[wörker]")
        self.assertIn("Flights.seventy", (self.folder / "own.txt").read_text("utf-8"))

    def test_allocation_samples_add_up_to_what_was_allocated(self) -> None:
        *sizes, has_no_package = self.java("-Xmx64m", "sampleAllocations").split()
        self.assertEqual(has_no_package, "true")
        longs, ints = map(int, sizes)
        self.assertAlmostEqual(longs + ints, 560 + 240, delta=30)
        self.assertAlmostEqual(longs, 560, delta=110)

    def test_old_objects_are_the_leaked_ones_with_their_paths(self) -> None:
        self.assertEqual(self.java("leak"), "[[S 4000 [] elementData LEAK]\n")
        self.assertEqual(
            self.java("-XX:FlightRecorderOptions:old-object-queue-size=0", "leak"), "[]\n"
        )

    def test_waits_name_the_other_thread(self) -> None:
        expected = [
            "real after main true",
            "real woken by main true",
            "virtual after main true",
            "virtual woken by main true",
            "Flights$Till 50",
            "stuck LockSupport.park Native or VM frame on stack",
            "Waited for initialization of Flights$Slow by another thread",
        ]
        self.assertEqual(self.java("waits").splitlines(), expected)

    def test_collections_agree_with_the_beans(self) -> None:
        counted, recorded, millis, paused, used = map(
            int, self.java("-Xmx64m", "collections").split()
        )
        self.assertGreater(counted, 5)
        self.assertEqual(recorded, counted)
        self.assertAlmostEqual(paused, millis, delta=4 + millis / 5)
        self.assertTrue(20_000_000 < used < 35_000_000, used)

    def test_deprecated_calls_and_finalizers_are_counted(self) -> None:
        self.assertEqual(self.java("legacy"), "runFinalization true\n1 4\n")

    def test_methods_are_traced_and_timed(self) -> None:
        self.assertEqual(self.java("trace"), f"run 1\ntraced 5\n[{', '.join(['traced'] * 5)}]\n")

    def test_the_profile_settings_give_each_kind_of_event(self) -> None:
        expected = """
            ActiveRecording ActiveSetting BooleanFlag BooleanFlagChanged CPUInformation CPULoad
            ClassDefine ClassLoad ClassLoaderStatistics ClassLoadingStatistics
            CodeCacheConfiguration CodeCacheStatistics Compilation CompilerConfiguration
            CompilerQueueUtilization CompilerStatistics Deoptimization EvacuationInformation
            ExceptionStatistics ExecuteVMOperation ExecutionSample G1GarbageCollection
            G1HeapSummary GCCPUTime GCConfiguration GCHeapConfiguration GCHeapMemoryPoolUsage
            GCHeapMemoryUsage GCHeapSummary GCPhaseConcurrent GCPhasePause GarbageCollection
            HeapDump InitialEnvironmentVariable InitialSystemProperty JVMInformation
            JavaExceptionThrow JavaThreadStatistics LongFlag MetaspaceSummary ModuleExport
            ModuleRequire NativeLibrary NativeLibraryLoad NativeMethodSample OSInformation
            ObjectAllocationSample OldGarbageCollection PhysicalMemory ProcessStart
            ResidentSetSize SafepointBegin StringFlag SwapSpace SystemGC SystemProcess
            TenuringDistribution ThreadAllocationStatistics ThreadCPULoad ThreadContextSwitchRate
            ThreadEnd ThreadStart UnsignedLongFlag VirtualizationInformation YoungGarbageCollection
        """
        found = self.java("-Xmx64m", "-XX:-BackgroundCompilation", "profile").split()
        self.assertEqual(set(expected.split()) - set(found), set())

    def test_the_option_dumps_at_exit_and_our_own_tool_prints_it(self) -> None:
        output = self.java("-XX:StartFlightRecording:filename=at exit é.jfr", "onlyDeclare")
        self.assertIn("[info][jfr,startup] Started recording 1.", output)
        printed = self.run_command(JDK / "bin/jfr", "print", "at exit é.jfr").stdout
        self.assertIn('text = "unheard"', printed)
        self.assertNotIn("weight = -", printed)
        self.assertIn('reason = "No remaining non-daemon Java threads"', printed)

    def test_an_option_forbids_recordings(self) -> None:
        output = self.java("-XX:-FlightRecorder", "-XX:StartFlightRecording", "onlyDeclare")
        self.assertRegex(output, r"^\S+ Flight Recorder is disabled.\n$")
        self.assertIn("is disabled", self.java("-XX:-FlightRecorder", "registerLate", status=1))

    def test_bad_options_name_their_cause(self) -> None:
        for option, cause in [
            ("-XX:StartFlightRecording:settings=none.jfc", "none.jfc"),
            ("-XX:StartFlightRecording:filename=no/such/a.jfr", "no/such/a.jfr"),
            ("-XX:FlightRecorderOptions:stackdepth=deep", "stackdepth"),
            ("-XX:FlightRecorderOptions:memorysize=1k", "at least 1m"),
            (
                "-XX:FlightRecorderOptions:memorysize=9m,globalbuffersize=1m,numglobalbuffers=2",
                "times",
            ),
        ]:
            self.assertIn(cause, self.java(option, "onlyDeclare", status=1))

    def test_jcmd_records_a_running_program(self) -> None:
        self.start(LC_ALL="C.UTF-8")
        self.assert_answers()
        self.assertIn("Started recording 1", self.tool("jcmd", self.pid, "JFR.start", "name=live"))
        self.assert_answers()
        self.assertIn("name=live", self.tool("jcmd", self.pid, "JFR.check"))
        self.assertIn("Could not find other", self.tool("jcmd", self.pid, "JFR.dump", "name=other"))
        self.assertIn("depth: 64", self.tool("jcmd", self.pid, "JFR.configure", "stackdepth=9"))
        self.assertIn("maxage", self.tool("jcmd", self.pid, "help", "JFR.start"))
        self.tool("jcmd", self.pid, 'JFR.stop name=live filename="by jcmd é.jfr"')
        texts = [event["text"] for event in self.events("by jcmd é.jfr", "Numbered")]
        self.assertEqual(texts, ["still here"])

    def test_a_crash_dumps_what_was_not_written_yet(self) -> None:
        for disk in ("true", "false"):
            options = [f"-XX:StartFlightRecording:disk={disk}", "-XX:-CreateCoredumpOnCrash"]
            options += ["-XX:FlightRecorderOptions:repository=chunks"]
            self.assertIn("The flight recording is in", self.java(*options, "crash", status=1))
            dump = self.dump_named("hs_err_pid*.jfr")
            self.assertEqual(self.numbers(dump), list(range(100)))
            (self.folder / dump).unlink()

    def test_running_out_of_memory_dumps_with_the_leak(self) -> None:
        (self.folder / "dumps").mkdir()
        options = ["-Xmx48m", "-XX:StartFlightRecording", "-XX:+ExitOnOutOfMemoryError"]
        options += ["-XX:FlightRecorderOptions:dumppath=dumps,repository=chunks"]
        self.java(*options, "exhaust", status=3)
        dump = self.dump_named("dumps/hs_oom_pid*.jfr")
        self.assertEqual(self.numbers(dump), list(range(100)))
        self.assertIn("LEAK", self.tool("jfr", "print", "--events", "OldObjectSample", dump))

    def test_a_full_disk_is_reported_once_and_loses_no_finished_chunk(self) -> None:
        option = "-XX:FlightRecorderOptions:repository=chunks,preserve-repository=true"
        command = [option, "-cp", str(self.built), "Flights", "fillDisk"]
        output = self.run_command("prlimit", "--fsize=1000000", JAVA, *command).stdout
        self.assertEqual(output.count("Cannot write the recording to"), 1, output)
        self.assertIn("File too large", output)
        self.assertIn("still running", output)
        self.tool("jfr", "assemble", self.dump_named("chunks/*"), "all.jfr")
        self.assertEqual([n for n in self.numbers("all.jfr") if n >= 0], list(range(100)))
