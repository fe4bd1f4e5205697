"""The base of the tests that run Cached.java with an application cache of their own."""

import shutil
import subprocess
from pathlib import Path

from workspace import BASE_JDK, JAVA, ProgramTest


class CacheTest(ProgramTest):
    source = "Cached.java"
    changes: Path

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.changes = cls.built / "changes"
        source = Path(__file__).with_name("CachedChanges.java")
        subprocess.run([BASE_JDK / "bin/javac", "-d", cls.changes, source], check=True)

    def setUp(self) -> None:
        super().setUp()
        self.cache = self.folder / "caches/bromo"
        self.class_path = "classes"
        self.environment = {"XDG_CACHE_HOME": str(self.cache.parent)}
        self.log = ""
        shutil.copytree(self.built, self.folder / "classes")

    def command(self, work: str, *options: str) -> list[str | Path]:
        # Waiting for the optimizer makes what is compiled the same each time.
        common = ["-Xbatch", "-Xmx64m", "-Xlog:cache:stderr", f"-Dchanges={self.changes}"]
        return [JAVA, *common, *options, "-cp", self.class_path, "Cached", work]

    def start(self, command: list[str | Path], status: int = 0) -> subprocess.CompletedProcess[str]:
        return self.run_command(*command, status=status, stdin="", **self.environment)

    def results(self, work: str, *options: str) -> str:
        result = self.start(self.command(work, *options))
        self.log = result.stderr
        return " ".join(result.stdout.splitlines())

    def warm_up(self, work: str, expected: str, method: str, *options: str) -> None:
        """Afterwards the method's code is known to come from the cache."""
        self.assertEqual(self.results(work, *options), expected)
        self.assertNotIn(f"Installed Cached.{method}(", self.log)
        self.assertEqual(self.results(work, *options), expected)
        self.assertIn(f"Installed Cached.{method}(", self.log)

    def change(self, name: str) -> None:
        shutil.copy(self.changes / f"{name}.class", self.folder / "classes")

    def cache_file(self) -> Path:
        (file,) = self.cache.glob("*.appcache")
        return file
