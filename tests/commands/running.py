"""The base of the tests that look at a running program. Each looks only at its own child."""

import json
import os
import re
import resource
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from workspace import BASE_JDK, JAVA, JDK, ProgramTest

BROMO = JDK / "bin/bromo"
HOSTILE = "</script><img src=x onerror=document.title=1>\033[31m é😀"


def allow_core_files() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (resource.getrlimit(resource.RLIMIT_CORE)[1],) * 2)


def thread_states(pid: int) -> set[str]:
    stats = (task / "stat" for task in Path(f"/proc/{pid}/task").iterdir())
    return {stat.read_text("latin-1").rpartition(") ")[2][0] for stat in stats}


def instances(histogram: Any) -> dict[str, int]:
    return {row["name"]: row["instances"] for row in histogram["classes"]}


def page_data(page: Path) -> Any:
    """What the script of a page is given."""
    return json.loads(
        re.findall('<script id="data"[^>]*>(.*?)</script>', page.read_text("utf-8"), re.S)[0]
    )


class RunningTest(ProgramTest):
    process: subprocess.Popen[str]
    pid: str
    java_command, bromo_command = JAVA, BROMO
    class_path: Path | None = None

    def start(self, *options: str, argument: str = "", **environment: str) -> None:
        """Returns once the program has said that it is ready."""
        main = Path(self.source).stem
        class_path = self.class_path or self.built
        self.process = self.enterContext(
            subprocess.Popen(
                [self.java_command, "-Xmx64m", *options, "-cp", class_path, main, argument],
                cwd=self.folder,
                env={**os.environ, **environment},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                encoding="utf-8",
                preexec_fn=allow_core_files,
            )
        )
        self.addCleanup(self.process.kill)
        self.pid = str(self.process.pid)
        self.assertEqual(self.read_line(), "ready\n")

    def read_line(self) -> str:
        assert self.process.stdout is not None
        return str(self.process.stdout.readline())

    def send(self, text: str) -> None:
        assert self.process.stdin is not None
        self.process.stdin.write(text)
        self.process.stdin.flush()

    def assert_answers(self) -> None:
        self.send("still here\n")
        self.assertEqual(self.read_line(), "still here\n")

    def wait_until(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.005)

    def suspend(self) -> None:
        self.process.send_signal(signal.SIGSTOP)
        os.waitpid(self.process.pid, os.WUNTRACED)

    def core_file(self, fatal_signal: int) -> Path:
        """Waits for the program to die."""
        if Path("/proc/sys/kernel/core_pattern").read_text("ascii") != "core\n":
            self.skipTest("this system does not put core files in the working folder")
        self.assertEqual(self.process.wait(), -fatal_signal)
        cores = list(self.folder.glob("core*"))
        if not cores:
            self.skipTest("this system writes no core files")
        return cores[0]

    def bromo(self, *words: str | Path) -> str:
        return self.run_command(self.bromo_command, *words).stdout

    def bromo_json(self, *words: str | Path) -> Any:
        return json.loads(self.bromo(*words, "--json"))

    def complaint(self, *words: str | Path) -> str:
        return self.run_command(self.bromo_command, *words, status=1).stderr

    def tool(self, name: str, *words: str, status: int = 0) -> str:
        """Runs one of the stock JDK's tools, on its own VM."""
        command: list[str | Path] = [BASE_JDK / "bin" / name, "-J-XX:TieredStopAtLevel=1", *words]
        result = self.run_command(*command, status=status)
        return result.stdout + result.stderr
