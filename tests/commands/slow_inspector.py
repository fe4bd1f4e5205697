"""The inspector's checks that are too slow, or need too much, for every run: `./dev inspector`."""

import os
import random
import re
import struct
import subprocess
from pathlib import Path

import test_inspector
from running import BROMO, RunningTest, instances
from test_recording_page import RecordingTest
from workspace import BASE_JDK

NETBEANS_READER = "org.netbeans.modules:org-netbeans-lib-profiler:RELEASE220"
BROWSER = [
    "chromium",
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--user-data-dir=browser",
    "--window-size=1200,900",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]


class ManyInstantsTest(test_inspector.BusyTest):
    stops = 200


class ConcurrentCyclesTest(test_inspector.BusyTest):
    stops = 100
    options = ("-XX:+StressConcurrentCycles",)


class CompactionTest(test_inspector.BusyTest):
    stops = 60
    argument = "compacting"

    def test_a_running_process_is_read_too(self) -> None:
        self.start(argument=self.argument)
        for _ in range(20):
            self.check_counts(self.bromo_json("histogram", self.pid))


class CoarseCompactionTest(test_inspector.CompactingTest):
    options = ("-XX:ObjectAlignmentInBytes=32",)


class TerminalTest(RunningTest):
    source = "Crowd.java"

    def test_progress_shows_on_a_terminal_and_is_wiped(self) -> None:
        self.start("-Xmx256m", argument="3000000")
        ours, theirs = os.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        command = [str(BROMO), "retained", self.pid]
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=theirs, check=True)
        os.set_blocking(ours, False)
        self.assertRegex(os.read(ours, 1 << 16), rb"^(\r\033\[K[A-Z][\w ]+: [\d,]+%?)+\r\033\[K$")
        self.assertEqual(self.run_command(*command).stderr, "")


class PageTest(RunningTest):
    def evaluate(self, page: str, *expressions: str) -> list[str]:
        """Opens the page, and gives the value of each expression in turn."""
        values = ", ".join(f"(await settled(), ({expression}))" for expression in expressions)
        script = f"""<script type="module">
            const all = selector => [...document.querySelectorAll(selector)];
            const box = (selector, text) => all(selector).find(e => e.textContent.includes(text));
            const settled = () => new Promise(resolve => setTimeout(resolve));
            document.body.append(Object.assign(document.createElement("output"),
                {{textContent: [{values}].join("|")}}));
        </script>"""
        self.write("driven.html", (self.folder / page).read_text("utf-8") + script)
        dom = self.run_command(
            *BROWSER,
            "--virtual-time-budget=5000",
            "--dump-dom",
            (self.folder / "driven.html").as_uri(),
        ).stdout
        return str(re.findall("<output>(.*)</output>", dom, re.DOTALL)[0]).split("|")


class OtherProgramsTest(PageTest, test_inspector.InspectedTest):
    def test_the_report_in_a_browser(self) -> None:
        self.start()
        self.bromo("report", self.pid, "report.html")
        title, images, suspect, deadlocks, fibers, hostile, _, trail = self.evaluate(
            "report.html",
            "document.title",
            "all('img').length",
            "all('.suspect')[0].textContent",
            "all('.deadlock').length",
            "box('summary', 'fiber').textContent",
            "box('summary', 'onerror') !== undefined",
            "box('#treemap div', 'SESSIONS').click()",
            "all('#trail button').map(e => e.textContent)",
        )
        self.assertEqual(
            (title, images, hostile), (f"Bromo report on process {self.pid}", "0", "true")
        )
        self.assertRegex(suspect, r"^class Inspected retains .*HashMap")
        self.assertEqual(deadlocks, "2")
        self.assertRegex(fibers, "^3 threads")
        self.assertEqual(trail, "all reachable objects,class Inspected,HashMap")

    def test_fields_are_browsed_from_a_suspect(self) -> None:
        self.start()
        self.bromo("report", self.pid, "report.html")
        *_, images, fields = self.evaluate(
            "report.html",
            "box('.suspect a', 'class Inspected').click()",
            "box('#objects summary', 'static SAMPLE').click()",
            "all('img').length",
            "box('#objects summary', 'static SAMPLE').nextSibling.textContent",
        )
        self.assertEqual(images, "0")
        self.assertRegex(fields, r'big = -1099511627776real = 2\.5text = "&lt;/script.*\\u001b')

    def test_another_reader_finds_the_same_objects(self) -> None:
        self.start()
        self.suspend()
        self.bromo("dump", self.pid, "heap.hprof")
        copy = ["dependency:copy", f"-Dartifact={NETBEANS_READER}", "-DoutputDirectory=reader"]
        self.run_command("mvn", "-q", "-B", *copy)
        source = Path(__file__).with_name("ReadDump.java")
        found = self.run_command(
            BASE_JDK / "bin/java", "-cp", "reader/*", source, "heap.hprof"
        ).stdout

        objects, classes = map(int, re.findall(r"objects (\d+) classes (\d+)", found)[0])
        histogram = self.bromo_json("histogram", self.pid)
        primitive_types = 9  # Their mirrors are objects in a dump; the others are its classes.
        self.assertEqual(classes, instances(histogram)["java.lang.Class"] - primitive_types)
        self.assertEqual(objects + classes, histogram["instances"])
        self.assertIn(f"ids {sum(range(5000))} rooted 5000\nsample {-(1 << 40)} 2.5\n", found)
        self.assertIn("at Inspected.cross(Inspected.java:36)", found)

    def test_a_core_file_from_gdb(self) -> None:
        self.start()
        self.run_command("gcore", "-o", "core", self.pid)
        core = self.folder / f"core.{self.pid}"
        self.assert_known_counts(core)
        self.assertIn("readBytes", str(self.threads(core, "--native")["main"]["native_frames"]))


class DamageTest(test_inspector.InspectedTest):
    def test_no_damage_makes_it_crash_or_hang(self) -> None:
        self.start()
        core = self.crash()
        headers = self.run_command("readelf", "-lW", core).stdout
        with core.open("r+b", buffering=0) as file:
            pages = []
            for offset, size in re.findall(r"LOAD +(\w+) \w+ \w+ (\w+)", headers):
                start = int(offset, 16)
                for page in range(start, start + min(int(size, 16), 2 << 20), 4096):
                    if any(os.pread(file.fileno(), 4096, page)):
                        pages.append(page)
            chance = random.Random(1)
            for _ in range(25):
                for page in chance.sample(pages, 20):
                    word = struct.pack("I", chance.getrandbits(chance.choice([8, 29, 32])))
                    os.pwrite(file.fileno(), word * 4, page + 16 * chance.randrange(256))
                for words in (
                    ["threads", "--locals", "--virtual"],
                    ["report", "-f", "out"],
                    ["dump", "-f", "out"],
                ):
                    command = [str(BROMO), words[0], str(core), *words[1:]]
                    result = subprocess.run(
                        command, cwd=self.folder, capture_output=True, timeout=60
                    )
                    self.assertIn(result.returncode, (0, 1), result.stderr)


class FlameGraphTest(PageTest):
    source = "Profiled.java"

    def test_the_flame_graph_in_a_browser(self) -> None:
        self.java("-XX:Profile=wall.html", "-XX:ProfileEvent=wall", "cpu")
        bold, napper, _, width, _, matched = self.evaluate(
            "wall.html",
            "all('b').length",
            "box('#graph div', 'napper').textContent",
            "box('#graph div', 'seventy').click()",
            "box('#graph div', 'seventy').style.width",
            "byId('search').value = 'SEVENTY', byId('search').oninput()",
            "all('.match').length",
        )
        self.assertEqual((bold, napper, width, matched), ("0", "[&lt;b&gt;napper]", "100%", "1"))


class RecordingPageTest(PageTest, RecordingTest):
    def test_a_time_range_decides_what_the_page_shows(self) -> None:
        self.record("run.jfr")
        self.bromo("recording", "run.jfr")
        phases = "['early', 'late'].filter(name => box('#graph div', 'Recorded.' + name))"
        wait = "pageData().locks.reduce((a, b) => b.nanos > a.nanos ? b : a)"
        images, locks, whole, _, before, no_locks, _, after, _, _, allocated = self.evaluate(
            "run.html",
            "all('img').length",
            "byId('locks').textContent",
            phases,
            f"byId('to').value = ({wait}.first - 1) / 100, byId('to').onchange()",
            phases,
            "byId('locks').textContent.includes('Ledger')",
            f"byId('from').value = {wait}.last / 100, byId('to').value = 99, byId('to').onchange()",
            phases,
            "byId('whole').click()",
            "box('#profiles button', 'Allocations').click()",
            "box('#graph div', 'new long[]').title",
        )
        self.assertEqual((images, no_locks), ("0", "false"))
        self.assertRegex(
            locks, r"Recorded\$Ledger in Recorded.post Waiting: &lt;/script.*Holding: main"
        )
        self.assertEqual((whole, before, after), ("early,late", "early", "late"))
        self.assertRegex(allocated, r"MB: new long\[\]$")
