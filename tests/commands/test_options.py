"""The options whose effect HotSpot cannot be the oracle for, because the wording is Bromo's."""

import re
import socket
from pathlib import Path
from signal import SIGABRT

from workspace import JAVA, ProgramTest


class OptionsTest(ProgramTest):
    source = "Probe.java"

    def test_files_of_options_as_windows_saves_them(self) -> None:
        self.write("my args", '# comment\r\n-Dkey="à b"\r\n-Xss2m\r\n')
        self.assertEqual(self.java("@my args", "key"), "à b\n")
        self.write("vm options", '-Dkey="à c"\r\n-XX:+UseG1GC\r\n')
        self.assertEqual(self.java("-XX:VMOptionsFile=vm options", "key"), "à c\n")

    def test_the_commands_for_a_full_heap_run_before_the_exit(self) -> None:
        commands = "-XX:OnOutOfMemoryError=echo %p >first; echo $PPID >second"
        output = self.java(
            "-Xmx16m", commands, "-XX:+ExitOnOutOfMemoryError", "fill heap", status=3
        )
        self.assertIn("Terminating due to java.lang.OutOfMemoryError: Java heap space", output)
        self.assertEqual((self.folder / "first").read_text(), (self.folder / "second").read_text())

    def test_the_commands_for_a_crash_find_its_report(self) -> None:
        crash = ["-Xmx16m", "-XX:+CrashOnOutOfMemoryError", "-XX:ErrorFile=%p.log"]
        self.java(*crash, "-XX:OnError=mv %p.log found", "fill heap", status=-SIGABRT)
        self.assertIn("OutOfMemoryError: Java heap space", (self.folder / "found").read_text())
        self.java(*crash, "-XX:-CreateCoredumpOnCrash", "fill heap", status=1)

    def test_metadata_has_a_limit_and_unloading_a_switch(self) -> None:
        output = self.java("-XX:MaxMetaspaceSize=16m", "fill metadata")
        self.assertEqual(output, "java.lang.OutOfMemoryError: Metaspace\n")
        self.assertEqual(self.java("unload"), "true\n")
        self.assertEqual(self.java("-Xnoclassgc", "unload"), "false\n")

    def test_compile_commands_choose_what_is_optimized(self) -> None:
        def optimized(*options: str) -> set[str]:
            log = self.java("-Xbatch", "-Xlog:jit", *options, "hot")
            return set(re.findall(r"Probe\.(first|second)\S* \[optimized", log))

        self.write("commands", "quiet\r\n# a comment\r\nexclude Pro*.second(I)I\r\n")
        self.assertEqual(optimized(), {"first", "second"})
        self.assertEqual(optimized("-XX:CompileCommand=exclude,Probe::first"), {"second"})
        self.assertEqual(optimized("-XX:CompileCommandFile=commands"), {"first"})
        self.assertEqual(optimized("-XX:CompileOnly=*::sec*"), {"second"})
        self.assertIn("needs a method", self.java("-XX:CompileCommand=exclude", "hot", status=1))

    def test_compile_commands_are_echoed_unless_quiet(self) -> None:
        command = "-XX:CompileCommand=blackhole,a.B::c"
        self.assertEqual(self.java(command, "key"), "CompileCommand: blackhole a/B.c\nnull\n")
        self.assertEqual(self.java("-XX:CompileCommand=quiet", command, "key"), "null\n")

    def test_a_full_code_space_evicts_cold_code(self) -> None:
        output = self.java("-XX:ReservedCodeCacheSize=2500k", "churn code")
        self.assertEqual(output, "shrank twice, and stayed under 3 MB: true\n")

    def test_flags_are_printed_as_launch_scripts_parse_them(self) -> None:
        table = self.run_command(JAVA, "-Xmx64m", "-XX:+PrintFlagsFinal", "-version").stdout
        self.assertRegex(table, r"\n *\S+ MaxHeapSize += 67108864 +\{product\} \{command line\}\n")
        self.assertRegex(table, r"\n *bool UseCompressedOops += true +\{product\} \{default\}\n")

    def test_the_flags_of_vectors_tell_what_is_in_use(self) -> None:
        table = self.run_command(JAVA, "-XX:UseAVX=0", "-XX:+PrintFlagsFinal", "-version").stdout
        self.assertRegex(table, r"MaxVectorSize += 16 ")
        self.assertRegex(table, r"UseFMA += false ")
        if " avx2 " in Path("/proc/cpuinfo").read_text():
            table = self.run_command(
                JAVA, "-XX:UseAVX=2", "-XX:+PrintFlagsFinal", "-version"
            ).stdout
            self.assertRegex(table, r"MaxVectorSize += 32 ")
            self.assertRegex(table, r"UseFMA += true ")

    def test_the_diagnostic_bean_reads_and_writes_flags(self) -> None:
        output = self.java("-Xmx64m", "-XX:+UseG1GC", "flags")
        self.assertEqual(output, "[67108864 VM_CREATION, é.hprof MANAGEMENT, true VM_CREATION]\n")

    def test_hotspots_compiler_interface_and_archives_are_absent(self) -> None:
        output = self.java("-XX:+EnableJVMCI", "-XX:AOTCache=a", "key")
        self.assertRegex(output, "^null\n.* VM warning: .*there is no JVMCI")
        self.assertIn("no HotSpot archive", self.run_command(JAVA, "-Xshare:dump").stderr)

    def test_remote_management(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port = listener.getsockname()[1]
        settings = [f"port={port}", "host=127.0.0.1", "authenticate=false", "ssl=false"]
        options = [f"-Dcom.sun.management.jmxremote.{setting}" for setting in settings]
        output = self.java(*options, "-Djava.rmi.server.hostname=127.0.0.1", "remote")
        self.assertEqual(output, "Bromo\n")
