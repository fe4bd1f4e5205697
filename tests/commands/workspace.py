"""The base of the tests that run commands as a user would."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
JDK = ROOT / "build/jdk"
JAVA = JDK / "bin/java"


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
