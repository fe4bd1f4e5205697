"""`bromo suspects`, `why` and `compare`: the same answers from a process and both VMs' dumps."""

from collections.abc import Iterator
from typing import Any

from running import RunningTest
from workspace import BASE_JDK, JAVA


class LeakTest(RunningTest):
    source = "Leaking.java"

    def command(self, line: str) -> None:
        self.send(line + "\n")
        self.assertEqual(self.read_line(), "done\n")

    def targets(self, leak: str) -> Iterator[str]:
        for java, dump in (JAVA, "bromo.hprof"), (BASE_JDK / "bin/java", "hotspot.hprof"):
            self.java_command = java
            self.start(argument=leak)
            if java == JAVA:
                yield self.pid
            self.command(dump)
            yield dump

    def suspects(self, target: str, kind: str) -> list[Any]:
        found = self.bromo_json("suspects", target)["suspects"]
        return [suspect for suspect in found if suspect["kind"] == kind]

    def test_a_thread_local_is_added_up_across_threads(self) -> None:
        for target in self.targets("thread local"):
            [suspect] = self.suspects(target, "thread local")
            summary = r"^The ThreadLocal Leaking.SCRATCH retains .* in 20 threads$"
            self.assertRegex(suspect["summary"], summary)
            self.assertAlmostEqual(suspect["bytes"], 20 * 500 * 1000, delta=400_000)
            self.assertIn("10,000 x Leaking$Scratch", suspect["contents"])
            vias = [step["via"] for step in suspect["path"]]
            self.assertEqual(
                vias[:3] + vias[4:], ["a live thread", "threadLocals", "table", "value"]
            )
            self.assertIn(suspect["summary"] + "\n", self.bromo("suspects", target))

    def test_the_threads_of_such_a_leak_are_not_suspects_too(self) -> None:
        self.start(argument="few threads")
        [suspect] = self.bromo_json("suspects", self.pid)["suspects"]
        self.assertRegex(suspect["summary"], "SCRATCH retains 11.4 MB, .* in 3 threads")

    def test_thread_locals_of_one_use_each_are_put_together_by_their_values(self) -> None:
        for target in self.targets("many thread locals"):
            [suspect] = self.suspects(target, "thread local")
            summary = r"^10,000 ThreadLocals with a Leaking\$Scratch retain .* in 20 threads$"
            self.assertRegex(suspect["summary"], summary)

    def test_the_native_memory_of_direct_buffers_counts_once(self) -> None:
        for target in self.targets("direct"):
            [suspect] = self.suspects(target, "direct buffers")
            self.assertEqual(suspect["summary"], "30 direct buffers hold 30.0 MB of native memory")
            self.assertEqual(suspect["bytes"], 30 << 20)
            self.assertEqual(suspect["path"][1]["via"], "static BUFFERS")

    def test_why_prefers_a_static_field_to_a_frame(self) -> None:
        for target in self.targets("frames"):
            [path] = self.bromo_json("why", target, "Leaking$Quote")["paths"]
            vias = [step["via"] for step in path["steps"]]
            expected = ["never unloaded", "static FAVOURITES", "e0", "elementData", "[0]"]
            self.assertEqual(vias, expected)
            only_in_frame = r'in Leaking\.\S+\(Leaking.java:\d+\) of thread "passer"'
            self.assertRegex(self.bromo("why", target, "Leaking$Passing"), only_in_frame)

            for typed in "Quote", "Leaking.Quote", "quote", "Quotes":
                self.assertEqual(
                    self.complaint("why", target, typed),
                    f"bromo: no class called {typed} is loaded. Did you mean Leaking$Quote?\n",
                )
            self.assertNotIn("Did you mean", self.complaint("why", target, "Xylophone"))

    def check_growth(self, before: str, after: str, bytes_of_quote: int) -> None:
        def gain(change: Any) -> tuple[str, int, int]:
            objects, size = (change["after"][k] - change["before"][k] for k in ("objects", "bytes"))
            return change["name"], objects, size

        comparison = self.bromo_json("compare", before, after)
        holders = [gain(change) for change in comparison["holders"]]
        self.assertEqual(holders[0], ("static Leaking.QUOTES", 6000, 3000 * bytes_of_quote))
        self.assertEqual(holders[-1][:2], ("static Leaking.ballast", -1))
        classes = {name: objects for name, objects, _ in map(gain, comparison["classes"])}
        self.assertEqual(classes["Leaking$Quote"], 3000)
        self.assertRegex(
            self.bromo("compare", before, after, "--rows", "2"),
            r"retained by\n +\+\d\.\d MB .* \+6,000  static Leaking.QUOTES\n"
            r" *-488.3 KB .* -1  static Leaking.ballast\n\n",
        )

    def test_two_dumps_of_hotspot_are_compared(self) -> None:
        self.java_command = BASE_JDK / "bin/java"
        self.start()
        for line in "before.hprof", "grow", "after.hprof":
            self.command(line)
        self.check_growth("before.hprof", "after.hprof", bytes_of_quote=24 + 1016)
        self.assertEqual(self.bromo_json("compare", "after.hprof", "after.hprof")["classes"], [])
        for targets in ("missing", "after.hprof"), ("after.hprof", "missing"):
            self.assertIn("cannot open missing", self.complaint("compare", *targets))

    def test_a_process_is_compared_with_a_dump_or_another_process(self) -> None:
        self.start()
        first = self.pid
        self.bromo("dump", first, "before.hprof.gz")
        self.start()
        self.command("grow")
        for before in first, "before.hprof.gz":
            self.check_growth(before, self.pid, bytes_of_quote=16 + 1008)
