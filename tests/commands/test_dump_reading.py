"""The `bromo` command on HPROF files, its own and HotSpot's."""

import gzip
import re
import struct
from typing import Any

from running import HOSTILE, instances, page_data
from test_inspector import KNOWN_COUNTS, InspectedTest
from workspace import BASE_JDK


def rows_of_program(histogram: Any) -> dict[str, tuple[int, int]]:
    rows = (row for row in histogram["classes"] if row["name"].startswith("Inspected$"))
    return {row["name"]: (row["instances"], row["bytes"]) for row in rows}


class DumpTest(InspectedTest):
    def check_commands(self, dump: str, link_bytes: int) -> None:
        self.assert_known_counts(dump)
        top = self.bromo_json("retained", dump)["children"][0]
        self.assertEqual(
            (top["description"], top["held_by"]), ("class Inspected", "never unloaded")
        )
        [chain] = (child for child in top["children"] if child["held_by"] == "static chain")
        self.assertEqual(
            (chain["objects"], chain["retained_bytes"]), (100_000, 100_000 * link_bytes)
        )

        [path] = self.bromo_json("why", dump, "Inspected$Session")["paths"]
        vias = [step["via"] for step in path["steps"]]
        self.assertEqual(vias, ["never unloaded", "static SESSIONS", "table", "[0]", "value"])
        self.assertIn("long[200000]", self.bromo("why", dump, "[J", "--paths", "100"))

        [path] = self.bromo_json("why", dump, "Inspected$Sample")["paths"]
        address = path["steps"][-1]["address"]
        fields = self.bromo_json("object", dump, address)["fields"]
        values = {field["name"]: field["value"].partition(" @")[0] for field in fields}
        expected = {"flag": "true", "letter": "'é'", "big": str(-(1 << 40)), "real": "2.5"}
        self.assertEqual(values, {**expected, "text": f'"{HOSTILE}"'})
        self.assertIn("no object starts", self.complaint("object", dump, hex(int(address, 16) + 8)))

        threads = self.threads(dump, "--locals")
        self.assertEqual(threads["east"]["state"], "BLOCKED (on object monitor)")
        self.assertEqual(
            threads["east"]["frames"][0]["place"], "Inspected.cross(Inspected.java:36)"
        )
        self.assertIn("Inspected$OnStack @", str(threads[HOSTILE]["frames"]))

        self.bromo("report", dump, "report.html")
        report = page_data(self.folder / "report.html")
        self.assertRegex(report["suspects"][0]["summary"], "^class Inspected retains")
        [sample] = (each for each in report["objects"] if each["address"] == address)
        self.assertIn(("big", str(-(1 << 40))), [(f["name"], f["value"]) for f in sample["fields"]])


class OwnDumpTest(DumpTest):
    def test_a_dump_gives_the_answers_of_its_process(self) -> None:
        self.start()
        self.suspend()
        self.bromo("dump", self.pid, "heap é.hprof.gz", "--all")
        self.check_commands("heap é.hprof.gz", link_bytes=8)
        for options in [], ["--all"]:
            live, dumped = (
                self.bromo_json("histogram", target, *options)
                for target in (self.pid, "heap é.hprof.gz")
            )
            self.assertEqual(rows_of_program(dumped), rows_of_program(live))
            self.assertAlmostEqual(dumped["bytes"], live["bytes"], delta=live["bytes"] / 200)

    def test_sizes_follow_a_coarse_alignment(self) -> None:
        self.start("-XX:ObjectAlignmentInBytes=32")
        self.bromo("dump", self.pid, "heap.hprof")
        rows = rows_of_program(self.bromo_json("histogram", "heap.hprof"))
        self.assertEqual(rows["Inspected$Link"], (100_000, 3_200_000))

    def test_what_a_dump_lacks_is_refused(self) -> None:
        self.start()
        self.bromo("dump", self.pid, "heap.hprof")
        for command, *rest in ["regions"], ["code", "HashMap.get"], ["dump", "again.hprof"]:
            self.assertIn("needs a process or a core", self.complaint(command, "heap.hprof", *rest))
        self.assertIn("no native frames", self.complaint("threads", "heap.hprof", "--native"))

    def test_a_damaged_dump_is_read_as_far_as_it_goes(self) -> None:
        def histogram_of(contents: bytes) -> tuple[str, dict[str, int]]:
            (self.folder / "bad").write_bytes(contents)
            histogram = self.bromo_json("histogram", "bad", "--all")
            return " ".join(histogram["caveats"]), instances(histogram)

        self.start()
        self.bromo("dump", self.pid, "heap.hprof")
        whole = (self.folder / "heap.hprof").read_bytes()
        total = sum(histogram_of(whole)[1].values())

        caveats, counts = histogram_of(whole[: len(whole) // 2])
        self.assertIn(f"bad is cut short after {len(whole) // 2:,} bytes", caveats)
        self.assertIn(sum(counts.values()), range(5000, total))
        caveats, counts = histogram_of(gzip.compress(whole, 1)[:-50_000])
        self.assertRegex(caveats, "cannot be unpacked to its end: unexpected end.*cut short")
        self.assertIn(sum(counts.values()), range(5000, total))

        # The segments after a damaged one are not lost.
        segments, start = [], 31
        while start < len(whole):
            tag, _, length = struct.unpack_from(">BII", whole, start)
            segments += [start + 9] * (tag == 0x1C)
            start += 9 + length
        place = segments[len(segments) // 2]
        caveats, counts = histogram_of(whole[:place] + b"\x77" + whole[place + 1 :])
        self.assertIn(f"bad is damaged at byte {place:,}. 1 of its records", caveats)
        self.assertIn(sum(counts.values()), range(total - 40_000, total))

        for contents, cause in (whole[:25], "cut short in its header"), (whole[:900], "no object"):
            (self.folder / "bad").write_bytes(contents)
            self.assertIn(cause, self.complaint("histogram", "bad"))


class HotSpotDumpTest(DumpTest):
    java_command = BASE_JDK / "bin/java"

    def dump(self, name: str, *options: str) -> None:
        """Checks each size against HotSpot's own histogram."""
        self.start(*options)
        self.write("commands", f"GC.heap_dump -gz=1 {name}\nGC.class_histogram\n")
        text = self.tool("jcmd", self.pid, "-f", "commands")
        theirs = {n: (int(c), int(b)) for c, b, n in re.findall(r"(\d+) +(\d+)  (\S+)", text)}
        histogram = self.bromo_json("histogram", name, "--all")
        ours = {row["name"]: (row["instances"], row["bytes"]) for row in histogram["classes"]}
        for type in *KNOWN_COUNTS, "Inspected$Sample", "[J":
            self.assertEqual(ours[type], theirs[type], type)

    def test_each_command(self) -> None:
        self.dump("heap.hprof.gz")
        self.check_commands("heap.hprof.gz", link_bytes=16)
        self.assertNotIn("fiber", self.threads("heap.hprof.gz"))
        self.assertEqual(
            self.threads("heap.hprof.gz", "--virtual")["fiber"]["state"], "WAITING (parking)"
        )

    def test_sizes_follow_the_layout(self) -> None:
        self.dump("wide.gz", "-XX:-UseCompressedOops")
        self.dump("compact.gz", "-XX:+UseCompactObjectHeaders", "-XX:ObjectAlignmentInBytes=16")
