"""The base of the tests that run commands as a user would."""

import os
import resource
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
JDK = Path(os.environ.get("BROMO_JDK", ROOT / "build/jdk"))
JAVA = JDK / "bin/java"
BASE_JDK = Path(os.environ["BROMO_BASE_JDK"])

USER_CACHE = os.environ.get("XDG_CACHE_HOME", "")

# No JVM that a test starts, by whatever way, finds a cache or leaves one.
os.environ["XDG_CACHE_HOME"] = os.devnull


class WorkspaceTest(unittest.TestCase):
    """Each test gets an empty folder, whose name has a space and an accent."""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="bromo é ")))

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, "utf-8")

    def run_command(
        self, *command: str | Path, status: int = 0, stdin: str = "", **environment: str
    ) -> subprocess.CompletedProcess[str]:
        result = subprocess.run(
            command,
            cwd=self.folder,
            env={**os.environ, "LC_ALL": "C.UTF-8", **environment},
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=300,
        )
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result


class ProgramTest(WorkspaceTest):
    """Its Java source, which lies beside the tests, is compiled once into `built`."""

    source: str
    javac_options: tuple[str, ...] = ()
    built: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.built = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        source = Path(__file__).parent / cls.source
        options = ["-nowarn", "-XDignore.symbol.file", *cls.javac_options]
        subprocess.run([BASE_JDK / "bin/javac", *options, "-d", cls.built, source], check=True)
        resource.setrlimit(resource.RLIMIT_CORE, (0, resource.getrlimit(resource.RLIMIT_CORE)[1]))

    @classmethod
    def compile_c(cls, name: str, output: str, *options: str) -> None:
        includes = [f"-I{JDK}/include", f"-I{JDK}/include/linux"]
        source = Path(__file__).with_name(name)
        subprocess.run(["cc", *includes, source, "-o", cls.built / output, *options], check=True)

    def java(self, *words: str, status: int = 0, **environment: str) -> str:
        """Runs the class with the last word as its argument, and gives both streams."""
        *options, argument = words
        paths = ["-cp", str(self.built), f"-Djava.library.path={self.built}"]
        command = [*options, *paths, Path(self.source).stem, argument]
        result = self.run_command(JAVA, *command, status=status, stdin="", **environment)
        return result.stdout + result.stderr
