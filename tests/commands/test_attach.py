"""The stock JDK's tools on a running Bromo, and the files that they find it by."""

import gzip
import signal
import stat
from pathlib import Path

from attaching import AttachedTest
from workspace import JDK


class AttachTest(AttachedTest):
    source = "Inspected.java"

    def counter_files(self) -> list[Path]:
        return list(Path("/tmp").glob(f"hsperfdata_*/{self.pid}"))

    def test_jmap_names_a_level_that_is_no_number(self) -> None:
        self.start()
        result = self.run_command(JDK / "bin/jmap", "-dump:gz=x,file=dump", self.pid, status=1)
        self.assertIn("Invalid compress level: 'x'", result.stdout + result.stderr)

    def test_the_stock_tools_work(self) -> None:
        self.start("-Dmarker=yes")
        self.assertFalse(self.socket_path().exists())
        stacks = self.tool("jstack", "-l", self.pid)
        self.assertIn("Found 2 deadlocks.", stacks)
        self.assertRegex(stacks, r'(?s)"north".*?synchronizers:\n\t- <0x\w+> \(a \S+NonfairSync\)')
        self.assertRegex(
            self.tool("jmap", "-histo:live", self.pid), r" 5000 +80000  Inspected\$Session\n"
        )
        self.tool("jmap", "-dump:live,gz=1,file=heap é.gz", self.pid)
        self.assertEqual(
            gzip.decompress((self.folder / "heap é.gz").read_bytes())[:12], b"JAVA PROFILE"
        )
        self.assertRegex(self.tool("jinfo", self.pid), r"(?s)marker=yes.*-XX:MaxHeapSize=67108864")
        self.assertIn(f"{self.pid} Inspected -Xmx64m -Dmarker=yes", self.tool("jps", "-v"))

        def jstat(*view: str) -> list[str]:
            table = self.run_command(JDK / "bin/jstat", *view, self.pid).stdout
            return table.splitlines()[1].split()

        self.assertEqual(
            self.tool("jcmd", self.pid, "GC.run"), f"{self.pid}:\nCommand executed successfully\n"
        )
        full_collections = 14
        self.wait_until(lambda: jstat("-gc")[full_collections] == "2")
        uptime, classes, kilobytes, unloaded, _, seconds = map(float, jstat("-class", "-t"))
        self.assertTrue(0 < uptime < 300 and 0 <= seconds < uptime, (uptime, seconds))
        self.assertTrue(unloaded < classes < kilobytes, (unloaded, classes, kilobytes))
        self.assertRegex(" ".join(jstat("-compiler")), r"^\d+ 0 \d+ \d+\.\d+ 0$")
        snapshot = self.run_command(JDK / "bin/jstat", "-snap", self.pid).stdout
        self.assertIn("java.cls.loadedClasses=", snapshot)

        self.assertEqual(stat.S_IMODE(self.socket_path().stat().st_mode), 0o600)
        self.process.terminate()
        self.process.wait()
        self.assertFalse(self.socket_path().exists() or self.counter_files())

    def test_the_commands(self) -> None:
        self.start("-XX:+StartAttachListener")
        self.wait_until(self.socket_path().exists)
        replies = {
            "help": r"GC.heap_dump\n(.*\n)*VM.version\n",
            "GC.heap_info": r"heap +total reserved 65536K, committed \d+K, used \d+K",
            "GC.class_histogram -all": r" 100000 +800000  Inspected\$Link",
            "GC.finalizer_info": "No instances waiting",
            "VM.native_memory summary scale=MB": r"Java Heap \(reserved=64MB",
            "VM.classloader_stats": r"\d+  jdk.internal.loader.ClassLoaders.AppClassLoader",
            "VM.command_line": "java_command: Inspected",
            "VM.set_flag HeapDumpPath 'a b'\nVM.flags": "-XX:HeapDumpPath=a b",
            "Compiler.codelist": r"0x\w+ +\d+ Inspected.main",
            "Thread.dump_to_file threads.txt": "Created",
            "ManagementAgent.status": "Agent: disabled",
        }
        for line, pattern in replies.items():
            self.assertRegex(self.jcmd(line), rf"(?s)^0\n.*{pattern}")
        self.assertIn('"fiber" virtual', (self.folder / "threads.txt").read_text("utf-8"))

        complaints = {
            "GC.sweep": "Unknown diagnostic command 'GC.sweep'",
            "GC.heap_dump": "'filename' is mandatory",
            "GC.heap_dump -gz=fast out": "must be of type INT",
            "GC.heap_dump -everything out": "Unknown argument '-everything'",
            "GC.heap_dump threads.txt": "File exists",
            "VM.set_flag MaxHeapSize 1g": "cannot be changed",
        }
        for line, complaint in complaints.items():
            self.assertRegex(self.jcmd(line), rf"^-1\n.*{complaint}")
        self.assertEqual(self.request("7", "jcmd", "help", "", ""), "101\n")

        self.socket_path().unlink()
        self.assertIn("Bromo", self.tool("jcmd", self.pid, "VM.version"))
        self.process.terminate()
        self.process.wait()

    def test_it_can_be_turned_off(self) -> None:
        self.start("-XX:+DisableAttachMechanism", "-XX:-UsePerfData")
        self.write(f".attach_pid{self.pid}", "")
        self.process.send_signal(signal.SIGQUIT)
        self.assertRegex(self.read_line(), r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d")
        self.assertRegex(self.read_line(), "^Full thread dump")
        self.assertFalse(self.socket_path().exists() or self.counter_files())

    def test_running_out_of_memory_leaves_a_dump(self) -> None:
        options = ["-Xmx4m", "-XX:+HeapDumpOnOutOfMemoryError", "-XX:+ExitOnOutOfMemoryError"]
        self.assertIn("Heap dump file created", self.java(*options, "", status=3))
        [dump] = self.folder.glob("java_pid*.hprof")
        self.assertIn(b"Inspected$Session", dump.read_bytes())
