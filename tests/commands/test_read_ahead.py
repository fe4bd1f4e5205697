"""Class files are read ahead of their loaders, which still get what the jar holds now."""

import os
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

    def pack(self, last_value: bytes) -> None:
        with zipfile.ZipFile(self.jar, "w") as archive:
            for file in sorted(self.built.glob("*.class")):
                value = last_value if file.stem == "Part99" else b"1000"
                content = file.read_bytes().replace(b"1000", value)
                archive.writestr(zipfile.ZipInfo(file.name), content, zipfile.ZIP_DEFLATED)
        os.utime(self.jar, (1, 1))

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
        self.assertEqual(self.start_behind_forerunner().stdout, "100000\n")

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
