"""A flag of HotSpot's whose effect a program can see either works or is warned of."""

import subprocess
from signal import SIGABRT

from workspace import JAVA, ProgramTest

EXPORTS = (
    "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED",
    "--add-exports=java.base/jdk.internal.vm.annotation=ALL-UNNAMED",
)
OPENS = "--add-opens=java.base/java.lang=ALL-UNNAMED"
WARNING = "OpenJDK Bromo 64-Bit Server VM warning: "


class HotSpotFlagsTest(ProgramTest):
    source = "Flagged.java"
    javac_options = EXPORTS

    def streams(self, *words: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        *options, argument = words
        command = [*EXPORTS, *options, "-cp", str(self.built), "Flagged", argument]
        return self.run_command(JAVA, *command, status=status)

    def test_the_vm_names_itself_as_tools_expect(self) -> None:
        self.assertEqual(self.java("identity"), "[OpenJDK Bromo 64-Bit Server VM, true, 2]\n")

    def test_identity_hashes_may_be_constant(self) -> None:
        self.assertEqual(self.java("-Xbatch", "hashes"), "spread\n")
        self.assertEqual(self.java("-Xbatch", "-XX:hashCode=2", "hashes"), "all 1\n")

    def test_strings_need_not_be_compact(self) -> None:
        self.assertEqual(self.java(OPENS, "strings"), "4 bytes, true\n")
        self.assertEqual(self.java(OPENS, "-XX:-CompactStrings", "strings"), "8 bytes, true\n")

    def test_contended_fields_are_padded_as_asked(self) -> None:
        padding = ["-XX:-RestrictContended", "padding"]
        self.assertEqual(self.streams(*padding).stdout, "128\n")
        self.assertEqual(self.streams("-XX:ContendedPaddingWidth=512", *padding).stdout, "512\n")
        self.assertEqual(self.streams("-XX:-EnableContended", *padding).stdout, "0\n")

    def test_a_trace_may_show_the_carrier(self) -> None:
        self.assertEqual(self.java("carrier"), "java.lang.VirtualThread\n")
        self.assertIn("ForkJoinWorkerThread", self.java("-XX:+ShowCarrierFrames", "carrier"))

    def test_the_first_heap_may_be_touched(self) -> None:
        self.assertLess(int(self.java("-Xms200m", "resident")), 100)
        self.assertGreater(int(self.java("-Xms200m", "-XX:+AlwaysPreTouch", "resident")), 190)

    def test_local_verification_leaves_the_snapshot_unused(self) -> None:
        local = ["-Xlog:cache", "-XX:+BytecodeVerificationLocal"]
        self.assertIn("-Xverify:all", self.java(*local, "-XX:+BytecodeVerificationRemote", "key"))
        self.assertNotIn("-Xverify:all", self.java(*local, "-XX:-BytecodeVerificationLocal", "key"))

    def test_only_the_flag_limits_direct_memory_and_it_may_be_zero(self) -> None:
        self.assertEqual(self.java("-XX:MaxDirectMemorySize=0", "direct"), "refused\n")
        self.assertEqual(self.java("-Dsun.nio.MaxDirectMemorySize=1", "direct"), "2000\n")

    def test_the_cause_of_loading_a_class_may_be_logged(self) -> None:
        log = self.java("-Xlog:class+load+cause", "-XX:LogClassLoadingCauseFor=Flagged", "key")
        self.assertRegex(log, "(?s)^[^\n]*Java stack when loading Flagged:\n.*LauncherHelper")

    def test_tools_see_what_a_file_of_flags_says(self) -> None:
        self.write("flags", "+DisableExplicitGC\nhashCode=5\n")
        output = self.java("-XX:Flags=flags", "counters")
        self.assertIn("+DisableExplicitGC hashCode=5", output)

    def test_an_address_leads_to_its_object(self) -> None:
        self.assertEqual(self.streams("uncompressed").stdout, "null uncompressed\n")

    def test_the_defaults_of_the_flags_are_listed_in_place_of_a_run(self) -> None:
        output = self.java("-XX:+PrintFlagsInitial", "-XX:+DisableExplicitGC", "java.vm.name")
        self.assertRegex(output, r"bool DisableExplicitGC += false")
        self.assertNotIn("Server VM", output)

    def test_the_management_agent_starts_on_request(self) -> None:
        agent = "jdk.internal.agent.Agent "
        self.assertNotIn(agent, self.java("-Xlog:class+load", "key"))
        self.assertIn(agent, self.java("-Xlog:class+load", "-XX:+ManagementServer", "key"))

    def test_the_compiler_may_be_switched_off(self) -> None:
        self.assertEqual(self.java("-XX:-UseCompiler", "java.vm.info"), "interpreted mode\n")

    def test_the_vms_messages_may_change_streams(self) -> None:
        talk = ["-XX:+PrintVMOptions", "-Xprof", "key"]
        result = self.streams("-XX:+DisplayVMOutputToStderr", *talk)
        self.assertEqual(result.stdout, "null\n")
        self.assertIn("VM option '+PrintVMOptions'\n", result.stderr)
        result = self.streams("-XX:+DisplayVMOutputToStdout", *talk)
        self.assertEqual(result.stderr, "")
        self.assertIn(WARNING + "Ignoring option -Xprof", result.stdout)
        self.assertEqual(self.java("-Xprof", "-XX:-PrintWarnings", "key"), "null\n")

    def test_the_crash_report_may_go_to_a_stream_or_nowhere(self) -> None:
        def crash(option: str) -> tuple[bool, bool]:
            result = self.streams(option, "crash", status=-SIGABRT)
            self.assertEqual(list(self.folder.iterdir()), [])
            return "Java frames" in result.stdout, "Java frames" in result.stderr

        self.assertEqual(crash("-XX:+ErrorFileToStderr"), (False, True))
        self.assertEqual(crash("-XX:+ErrorFileToStdout"), (True, False))
        self.assertEqual(crash("-XX:+SuppressFatalErrorMessage"), (False, False))

    def test_only_what_bromo_does_not_do_is_warned_of(self) -> None:
        ignored = "hashCode=3 +OmitStackTraceInFastThrow -UseCompressedOops LockingMode=1"
        ignored += " MallocLimit=1g +UseSharedSpaces -VMContinuations"
        output = self.java(*(f"-XX:{flag}" for flag in ignored.split()), "key")
        for flag in ignored.split():
            self.assertIn(f"{WARNING}Ignoring option {flag.lstrip('+-').split('=')[0]};", output)
        obeyed = "hashCode=5 -OmitStackTraceInFastThrow +UseCompressedOops LockingMode=2 +UseG1GC"
        obeyed += " NativeMemoryTracking=summary +AdjustStackSizeForTLS +PauseAtExit -PauseAtExit"
        self.assertEqual(self.java(*(f"-XX:{flag}" for flag in obeyed.split()), "key"), "null\n")

    def test_removed_and_reserved_options_are_warned_of(self) -> None:
        output = self.java("--illegal-access=deny", "-Djdk.module.addmods", "jdk.module.addmods")
        self.assertRegex(output, "^null\n.*Ignoring system property option.*\n.*--illegal-access")

    def test_bad_options_are_refused_in_the_words_that_scripts_know(self) -> None:
        patch = "--patch-module=java.base=a"
        for options, phrase in {
            "-XX:ContendedPaddingWidth=-8": "outside the allowed range",
            "-XX:ContendedPaddingWidth=12": "must be a multiple of 8",
            "-Djava.ext.dirs=a": "-Djava.ext.dirs=a is not supported",
            "-Djava.endorsed.dirs=a": "-Djava.endorsed.dirs=a is not supported",
            "--finalization=often": "Invalid finalization value 'often'",
            f"{patch} {patch}": "Cannot specify java.base more than once to --patch-module",
            "-Dsun.boot.library.path=" + "a" * 5000: "exceeds the maximum path length",
            "-Xss1k": "stack size specified is too small. Specify at least 144k",
        }.items():
            with self.subTest(phrase):
                self.assertIn(phrase, self.java(*options.split(), "key", status=1))
        self.assertEqual(self.java("-Djava.ext.dirs=", "key"), "null\n")

    def test_the_log_takes_any_case(self) -> None:
        self.assertRegex(self.java("-Xlog:StartUp=INFO:#0:Level", "key"), r"^\[info\] ")

    def test_only_a_log_on_standard_output_counts_as_verbose(self) -> None:
        self.assertIn("verbose true true", self.java("-verbose:class", "-verbose:gc", "verbose"))
        self.assertIn("verbose false false", self.java("-Xlog:all:file=log", "verbose"))
