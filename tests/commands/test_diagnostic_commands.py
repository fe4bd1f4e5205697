"""The diagnostic commands, checked by their figures."""

import re
import time
from pathlib import Path

import test_monitoring


class DiagnosticCommandTest(test_monitoring.MonitoredTest):
    def listen(self, *options: str) -> None:
        self.start("-XX:+StartAttachListener", *options)
        self.wait_until(self.socket_path().exists)

    def answer(self, line: str) -> str:
        status, _, text = self.jcmd(line).partition("\n")
        self.assertEqual(status, "0", text)
        return text

    def number(self, line: str, pattern: str) -> float:
        [found] = re.findall(pattern, self.answer(line))
        return float(found)

    def test_native_memory_shows_what_has_grown_since_the_baseline(self) -> None:
        self.listen("-XX:NativeMemoryTracking=summary")
        self.assertEqual(
            self.answer("VM.native_memory summary.diff"), "No baseline for comparison\n"
        )
        self.assertEqual(self.answer("VM.native_memory baseline"), "Baseline taken\n")
        self.ask("buffer")
        self.ask("threads")
        changes = self.answer("VM.native_memory summary.diff scale=MB")
        self.assertIn("Other (reserved=20MB +20MB, committed=20MB +20MB)", changes)
        self.assertRegex(changes, r"Malloc \(reserved=.*, committed=\dMB( [+-]1MB)?\)")
        self.assert_between(3, test_monitoring.total(r"threads #\d+ \+(\d+)", changes), 4)

    def test_native_memory_adds_up_and_counts_only_touched_stack(self) -> None:
        self.listen("-Xss64m")
        self.ask("threads")
        summary = self.answer("VM.native_memory detail scale=1")
        parts = re.findall(r"(?m)^- +(.+) \(reserved=(\d+), committed=(\d+)\)", summary)
        reserved, committed = (sum(int(part[column]) for part in parts) for column in (1, 2))
        self.assertIn(f"Total: reserved={reserved}, committed={committed}\n", summary)
        [stacks] = [part for part in parts if part[0] == "Thread"]
        self.assertTrue(0 < int(stacks[2]) < int(stacks[1]) / 10, stacks)
        self.assertRegex(summary, r"\[0x\w+ - 0x\w+\] reserved \d+ for Java Heap")

    def test_the_log_can_be_turned_on_rotated_and_turned_off(self) -> None:
        self.listen()
        self.answer("VM.log output='é gc.log' what=gc decorators=level output_options=filecount=2")
        self.assertIn(
            "#2: file=é gc.log all=off,gc=info level filecount=2", self.answer("VM.log list")
        )
        self.assertRegex(self.jcmd("VM.log output=#2 what=gc=off,jit=loud"), "^-1\n.*'loud'")
        self.assertRegex(self.jcmd("VM.log output=#9 what=gc"), "^-1\n.*no output #9")
        for step in ("rotate", "disable"):
            self.ask("collect")
            self.answer(f"VM.log {step}")
        self.ask("collect")
        for name in ("é gc.log.0", "é gc.log"):
            text = (self.folder / name).read_text("utf-8")
            self.assertEqual(len(re.findall(r"(?m)^\[info\] GC\(\d+\) Pause Full", text)), 1, name)
        self.assertRegex(
            self.answer("VM.events log=gc max=2"), r"\(2 events\):\n(.*Pause Full.*\n){2}"
        )

    def test_loaders_and_their_metadata_are_listed(self) -> None:
        self.listen("-XX:MaxMetaspaceSize=50m")
        self.ask("plugins")
        self.assertIn(
            '+-- "plugin", java.net.URLClassLoader (+ 2 more)\n', self.answer("VM.classloaders")
        )
        self.assertEqual(self.answer("VM.classloaders show-classes").count("Monitored$Tile"), 4)
        rows = re.findall(
            r" (\d+) +(\d+) +(\d+)  java.net.URLClassLoader", self.answer("VM.classloader_stats")
        )
        self.assertEqual([classes for classes, _, _ in rows], ["3"] * 3)
        _, taken, used = rows[0]
        self.assertTrue(500 < int(used) <= int(taken) < 20_000, rows)
        report = self.answer("VM.metaspace show-loaders scale=1")
        self.assertIn(f'"plugin" java.net.URLClassLoader, 3 classes, {used} bytes used', report)
        self.assertIn(f"MaxMetaspaceSize: {50 << 20} bytes", report)
        self.assertIn("System Dictionary for 'plugin'", self.answer("VM.systemdictionary"))

    def test_classes_are_listed(self) -> None:
        self.listen()
        tree = re.sub(r"/0x\w+", "", self.answer("VM.class_hierarchy -i -s Monitored$Square"))
        self.assertEqual(
            tree.splitlines(),
            [
                "java.lang.Object/null",
                "|--Monitored$Square",
                "|  implements Monitored$Shape (declared intf)",
                "|  |--Monitored$Tile",
                "|  |  implements Monitored$Shape (inherited intf)",
            ],
        )
        self.assertNotIn("Tile", self.answer("VM.class_hierarchy Monitored$Square"))
        self.assertRegex(self.jcmd("VM.class_hierarchy Circle"), "^-1\n.*'Circle'")
        self.assertRegex(self.answer("VM.classes"), r"fully_initialized +Monitored\$Tile\n")
        self.assertIn("static field kept Ljava/util/List;", self.answer("VM.classes -verbose"))

    def test_the_tables_count_what_is_added(self) -> None:
        self.listen()
        entries = r"Number of entries +: +(\d+)"
        before = self.number("VM.stringtable", entries)
        self.ask("intern")
        self.assert_between(4900, self.number("VM.stringtable", entries) - before, 5200)
        before = self.number("VM.symboltable", entries)
        self.answer("Thread.vthread_pollers")  # It loads classes.
        self.assertGreater(self.number("VM.symboltable", entries), before)

    def test_generated_code_is_measured_and_named(self) -> None:
        self.listen("-Xcomp", "-XX:ReservedCodeCacheSize=100m")
        self.assertIn("CodeCache: size=102400Kb", self.answer("Compiler.codecache"))
        self.answer("Compiler.perfmap map-%p")
        names = (self.folder / f"map-{self.pid}").read_text("utf-8")
        self.assertRegex(names, r"(?ms)^\w+ \w+ interpreter$.*^\w+ \w+ Monitored.main")
        mapped = sum(int(line.split()[1], 16) for line in names.splitlines()) / 1024
        self.assert_between(mapped, self.number("Compiler.codecache", r" used=(\d+)Kb"), 8 * mapped)
        self.assertRegex(self.jcmd("Compiler.perfmap absent/map"), "^-1\n.*No such file")
        self.assertIn("compile queue:\n", self.answer("Compiler.queue"))

    def test_the_memory_map_names_the_vms_areas(self) -> None:
        self.listen()
        self.answer("System.dump_map -F=map")
        for text in (self.answer("System.map"), (self.folder / "map").read_text("utf-8")):
            for use in ("Java Heap", "Class", "Metaspace", "Code", "GC", r"Thread \d+"):
                self.assertRegex(text, rf"rw.p +[1-9]\d* +\d+ {use} ")
        pages = int(Path(f"/proc/{self.pid}/statm").read_text("ascii").split()[1])
        self.assert_between(0.5, self.number("System.map", r"\nrss: (\d+)") / (pages * 4096), 2)

    def test_a_thread_dump_has_each_threads_times(self) -> None:
        before_start = time.monotonic()
        self.listen()
        self.ask("spin")
        self.ask("threads")
        heading = r'(?m)^"({}).* os_prio=-?\d+ cpu=([\d.]+)ms elapsed=([\d.]+)s tid='
        dump = self.answer("Thread.print")
        [(_, cpu, elapsed)] = re.findall(heading.format("main"), dump)
        self.assert_between(300, cpu, float(elapsed) * 1000 + 10)
        self.assertLess(float(elapsed), time.monotonic() - before_start + 0.02)
        idle = re.findall(heading.format("Thread-"), dump)
        self.assertEqual(len(idle), 3)
        for _, idle_cpu, idle_elapsed in idle:
            self.assertTrue(float(idle_cpu) < 100 and float(idle_elapsed) < float(elapsed), dump)

    def test_the_other_commands_answer(self) -> None:
        self.listen()
        for line, pattern in {
            "VM.info": r"(?s)command: Monitored.*reserved 65536K.*Handlers:.*SIGSEGV: .*libjvm",
            "VM.uptime -date": r"^\d{4}-.*: [\d.]+ s",
            "VM.metaspace --help basic": "Syntax: VM.metaspace",
            "VM.set_flag MinHeapFreeRatio 3\nVM.flags": "-XX:MinHeapFreeRatio=3",
            "System.native_heap_info": "^<malloc version=",
            "System.trim_native_heap": r"RSS\+Swap: [1-9]\d*M->[1-9]\d*M",
            "Thread.vthread_scheduler": "ForkJoinPool.*parallelism",
            "Thread.vthread_pollers": "Read I/O pollers:",
        }.items():
            self.assertRegex(self.answer(line), pattern)
