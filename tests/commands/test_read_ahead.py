"""Class files are read ahead of their loaders, which still get what the jar holds now."""

import os
import shutil
import subprocess
import zipfile
from pathlib import Path

from workspace import BASE_JDK, JAVA, ProgramTest

PART = """public class Part{} implements java.util.function.IntSupplier {{
    public int getAsInt() {{ return Integer.parseInt("1000"); }}
}}"""


class ReadAheadTest(ProgramTest):
    source = "ReadAhead.java"

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        sources = [cls.built / f"Part{number}.java" for number in range(100)]
        for number, source in enumerate(sources):
            source.write_text(PART.format(number))
        subprocess.run([BASE_JDK / "bin/javac", *sources], check=True)

    def setUp(self) -> None:
        if len(os.sched_getaffinity(0)) < 2:
            self.skipTest("reading ahead takes a second processor")
        super().setUp()
        self.jar = self.folder / "app.jar"
        self.pack(b"1000")
        self.assertEqual(self.start(JAVA).stdout, "100000\n")

    def pack(self, last_value: bytes, prefix: bytes = b"", extra: bytes = b"") -> None:
        with zipfile.ZipFile(self.jar, "w") as archive:
            for file in sorted(self.built.glob("*.class")):
                value = last_value if file.stem == "Part99" else b"1000"
                content = file.read_bytes().replace(b"1000", value)
                entry = zipfile.ZipInfo(file.name)
                entry.extra = extra
                archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
        self.jar.write_bytes(prefix + self.jar.read_bytes())
        os.utime(self.jar, (1, 1))

    def nest(self, name: str = "inner.jar") -> str:
        """The program then has a loader of its own. Returns what it prints on HotSpot."""
        with zipfile.ZipFile(self.folder / "outer.jar", "w") as archive:
            archive.writestr(name, self.jar.read_bytes())
        os.utime(self.folder / "outer.jar", (1, 1))
        return self.start(BASE_JDK / "bin/java").stdout

    def learn_nested(self) -> str:
        expected = self.nest()
        shutil.rmtree(self.folder / "bromo")
        self.assertEqual(self.start(JAVA).stdout, expected)
        return expected

    def start(self, java: Path, pause: int = 0) -> subprocess.CompletedProcess[str]:
        log = ["-Xlog:cache:stderr"] if java == JAVA else []
        words = [*log, "-cp", self.jar.name, "ReadAhead", str(pause)]
        return self.run_command(java, *words, XDG_CACHE_HOME=str(self.folder))

    def start_behind_forerunner(self) -> subprocess.CompletedProcess[str]:
        for pause in 50, 200, 1000, 1500:
            result = self.start(JAVA, pause)
            if "Already parsed: Part98" in result.stderr:
                return result
        self.fail(f"nothing was read ahead:\n{result.stderr}")

    def test_the_second_run_finds_classes_parsed(self) -> None:
        result = self.start_behind_forerunner()
        self.assertEqual(result.stdout, "100000\n")
        self.assertRegex(result.stderr, r"Copied [1-9]\d* runs of the snapshot's pages ahead")
        self.assertNotIn("Already inflated", result.stderr)  # The loader needs no Inflater.

    def test_a_jar_behind_a_script_and_with_long_headers(self) -> None:
        self.pack(b"1000", b"#!/bin/sh\n", b"\x34\x12\xc8\x00" + bytes(200))
        self.assertNotIn("left to the library", self.start(JAVA).stderr)
        self.assertEqual(self.start_behind_forerunner().stdout, "100000\n")

    def test_a_nested_jar_is_inflated_ahead_and_zlib_seems_the_same(self) -> None:
        expected = self.learn_nested()
        result = self.start_behind_forerunner()
        self.assertEqual(result.stdout, expected)
        self.assertGreater(result.stderr.count("Already inflated"), 50)

    def test_a_nested_jar_rebuilt_with_the_same_size_and_time(self) -> None:
        self.learn_nested()
        self.pack(b"2000")
        expected = self.nest()
        self.assertTrue(expected.endswith("101000\n"))
        self.assertEqual(self.start_behind_forerunner().stdout, expected)

    def test_a_nested_jar_that_has_moved_is_found_again(self) -> None:
        self.learn_nested()
        expected = self.nest("a longer name.jar")
        self.assertEqual(self.start(JAVA, 200).stdout, expected)
        self.assertEqual(self.start_behind_forerunner().stdout, expected)

    def test_a_jar_rebuilt_with_the_same_size_and_time(self) -> None:
        size = self.jar.stat().st_size
        self.pack(b"2000")
        self.assertEqual(self.jar.stat().st_size, size)
        result = self.start_behind_forerunner()
        self.assertEqual(result.stdout, "101000\n")
        self.assertNotIn("Already parsed: Part99", result.stderr)

    def test_a_damaged_entry_fails_as_on_hotspot(self) -> None:
        content = bytearray(self.jar.read_bytes())
        content[content.index(b"Part99.class") + len("Part99.class")] = 0xFF
        self.jar.write_bytes(content)
        expected = self.start(BASE_JDK / "bin/java").stdout
        self.assertIn("ClassNotFoundException", expected)
        self.assertEqual(self.start_behind_forerunner().stdout, expected)
