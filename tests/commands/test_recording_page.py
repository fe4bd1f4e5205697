"""`bromo recording`, judged by what the JDK's own `jfr` reads in the same file."""

import gzip
import json
import re
import struct
from collections import Counter
from typing import Any

from running import RunningTest, page_data
from workspace import BASE_JDK, JAVA

HOSTILE = "</script><img src=x onerror=document.title=1> é😀"


def frames_of(page: Any, node: int) -> tuple[str, ...]:
    """Newest first."""
    parent, name = page["stacks"]["nodes"][node]
    return (page["stacks"]["names"][name], *frames_of(page, parent)) if node else ()


def weights_by_stack(page: Any, profile: str) -> Counter[tuple[str, ...]]:
    weights: Counter[tuple[str, ...]] = Counter()
    for samples in (each["samples"] for each in page["profiles"] if each["name"] == profile):
        for _, stack, _, weight in samples:
            weights[frames_of(page, stack)] += weight
    return weights


def seconds_in(duration: str) -> float:
    return float(duration.removeprefix("PT").removesuffix("S"))


class RecordingTest(RunningTest):
    source = "Recorded.java"
    java_command = BASE_JDK / "bin/java"

    def record(self, name: str) -> bytes:
        option = f"-XX:StartFlightRecording=filename={name},settings=profile"
        self.run_command(
            self.java_command, "-Xmx32m", option, "-cp", self.built, "Recorded", "phases"
        )
        return (self.folder / name).read_bytes()

    def events(self, recording: str, *types: str) -> dict[str, list[Any]]:
        options = ["--json", "--stack-depth", "100", "--events", ",".join(types)]
        found: dict[str, list[Any]] = {name: [] for name in types}
        for event in json.loads(self.tool("jfr", "print", *options, recording))["recording"][
            "events"
        ]:
            found[event["type"]].append(event["values"])
        return found


class PageDataTest(RecordingTest):
    def page_of(self, contents: bytes) -> Any:
        (self.folder / "input").write_bytes(contents)
        result = self.run_command(self.bromo_command, "recording", "input", "page", "--force")
        page = page_data(self.folder / "page")
        self.assertEqual(result.stderr, "".join(f"bromo: {each}\n" for each in page["caveats"]))
        return page

    def test_the_page_has_what_the_jdk_reads(self) -> None:
        self.record("a run.jfr")
        self.bromo("recording", "a run.jfr")
        self.assertIn("File exists", self.complaint("recording", "a run.jfr"))
        self.assertNotIn("<img", (self.folder / "a run.html").read_text("utf-8"))
        page = page_data(self.folder / "a run.html")
        self.assertEqual((page["command"], page["caveats"]), ("Recorded phases", []))
        samples, allocations, pauses, summaries, enters = self.events(
            "a run.jfr",
            *("jdk.ExecutionSample", "jdk.ObjectAllocationSample", "jdk.GCPhasePause"),
            *("jdk.GCHeapSummary", "jdk.JavaMonitorEnter"),
        ).values()

        def names_in(event: Any) -> tuple[str, ...]:
            methods = (frame["method"] for frame in event["stackTrace"]["frames"])
            shown = (f"{m['type']['name']}.{m['name']}" for m in methods if not m["hidden"])
            cut = ["[older frames missing]"] * event["stackTrace"]["truncated"]
            return *(name.replace("/", ".") for name in shown), *cut

        running = weights_by_stack(page, "Running Java code")
        self.assertEqual(running, Counter(map(names_in, samples)))
        allocated = weights_by_stack(page, "Allocations")
        self.assertEqual(allocated.total(), sum(event["weight"] for event in allocations))
        self.assertIn(("new long[]", "Recorded.allocate", "Recorded.main"), allocated)

        self.assertEqual(sum(each["count"] for each in page["pauses"]), len(pauses))
        paused = sum(seconds_in(event["duration"]) for event in pauses)
        self.assertAlmostEqual(sum(each["nanos"] for each in page["pauses"]) / 1e9, paused, 5)
        self.assertIn("System.gc()", str(page["pauses"]))
        used = {each[end] for each in page["heap"] for end in ("least_used", "most_used")}
        self.assertLessEqual(max(event["heapUsed"] for event in summaries), max(used))
        self.assertLess(max(used), 32 << 20)

        # The main thread only waits for a queue, which is no contention.
        names = page["stacks"]["names"]
        waits = {names[wait["thread"]]: wait for wait in page["locks"]}
        self.assertNotIn(
            "ConditionObject", str([frames_of(page, w["stack"])[0] for w in page["locks"]])
        )
        self.assertRegex(frames_of(page, waits["auditor"]["stack"])[0], "^lock .*ReentrantLock")
        wait = waits[HOSTILE]
        self.assertEqual(
            frames_of(page, wait["stack"])[:2], ("lock Recorded$Ledger", "Recorded.post")
        )
        [enter] = (each for each in enters if each["monitorClass"]["name"] == "Recorded$Ledger")
        self.assertAlmostEqual(wait["nanos"] / 1e9, seconds_in(enter["duration"]), 5)
        self.assertEqual(names[wait["owner"]], "main")

        def slices_of(method: str) -> list[int]:
            rows = page["profiles"][0]["samples"]
            return [row[0] for row in rows if method in frames_of(page, row[1])]

        self.assertLessEqual(max(slices_of("Recorded.early")), wait["first"])
        self.assertLessEqual(wait["last"], min(slices_of("Recorded.late")))

    def test_damage_is_named_and_loses_no_other_chunk(self) -> None:
        def running(contents: bytes, complaint: str) -> Counter[tuple[str, ...]]:
            page = self.page_of(contents)
            self.assertRegex("\n".join(page["caveats"]), f"(?s)^{complaint}$")
            return weights_by_stack(page, "Running Java code")

        whole = self.record("run.jfr")
        [size] = struct.unpack_from(">Q", whole, 8)
        first, rest = whole[:size], whole[size:]
        of_first, of_rest = running(first, ""), running(rest, "")
        self.assertIn("Recorded.early", str(of_first))
        self.assertIn("Recorded.late", str(of_rest))
        self.assertEqual(running(gzip.compress(whole), ""), of_first + of_rest)

        cut = re.escape(f"Chunk 2 of 2 in input, at byte {size:,}, is cut short") + ".*"
        self.assertEqual(running(whole[: size + 100], cut), of_first)
        unreadable = f"input has no readable chunk from byte {size:,} to .*"
        self.assertEqual(running(whole[: size + 20], unreadable), of_first)
        self.assertEqual(running(first + b"noise" + rest, unreadable), of_first + of_rest)
        self.assertEqual(
            running(b"X" + whole[1:], "input has no readable chunk from byte 0 .*"), of_rest
        )
        self.assertEqual(running(first[:100] + rest, "Chunk 1 of .* is cut short.*"), of_rest)
        zeroed = first[:68] + bytes(size - 68) + rest
        self.assertEqual(running(zeroed, "Chunk 1 of .* is damaged.*"), of_rest)
        # What comes before a cut is kept.
        almost = running(first[:-1], "Chunk 1 of 1 .* is cut short after .*")
        self.assertEqual(almost.total(), of_first.total())

        for contents, cause in (
            (first[:100], "no readable metadata.*\n.*no chunk of input can be read"),
            (b"some text", "input is not a flight recording"),
            (b"", "input is empty"),
        ):
            (self.folder / "input").write_bytes(contents)
            self.assertRegex(self.complaint("recording", "input", "lost"), cause)
        self.assertIn("cannot open missing", self.complaint("recording", "missing"))
        self.assertIn("not a regular file", self.complaint("recording", self.folder))
        self.assertEqual(
            {each.name for each in self.folder.iterdir()}, {"run.jfr", "input", "page"}
        )


class OwnRecordingTest(PageDataTest):
    java_command = JAVA
