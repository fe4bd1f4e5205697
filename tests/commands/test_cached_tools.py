"""Tools work on cached classes and code, in a program that is still running."""

import json
import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from caching import CacheTest
from workspace import BASE_JDK, JDK


class CachedToolsTest(CacheTest):
    def start_waiting(self) -> subprocess.Popen[str]:
        """The program has optimized `receive`, and calls it once more to read its input."""
        process = subprocess.Popen(
            self.command("wait", "-Xlog:disable", "-Xlog:cache:file=log"),
            cwd=self.folder,
            env={**os.environ, **self.environment},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        assert process.stdout is not None
        self.assertEqual(process.stdout.readline(), "ready\n")
        return process

    def wait_until(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)

    def test_a_server_that_is_killed_has_written_its_cache(self) -> None:
        process = self.start_waiting()
        self.wait_until(lambda: any(self.cache.glob("*.appcache")))
        process.kill()
        self.assertEqual(self.results("wait"), "ready 2")
        self.assertIn("Installed Cached.receive(", self.log)

    def test_the_inspector_walks_cached_code(self) -> None:
        self.assertEqual(self.results("wait"), "ready 2")
        process = self.start_waiting()
        self.assertIn("Installed Cached.receive(", (self.folder / "log").read_text())

        def newest_methods() -> list[str]:
            command: list[str | Path] = [JDK / "bin/bromo", "threads", str(process.pid), "--json"]
            threads = json.loads(self.start(command).stdout)["threads"]
            (main,) = (thread for thread in threads if thread["name"] == "main")
            return [frame["place"].split("(")[0].split(".")[-1] for frame in main["frames"][:4]]

        self.wait_until(lambda: newest_methods() == ["read0", "read", "receive", "run"])
        self.assertEqual(process.communicate("A")[0], "68\n")

    def test_a_debugger_breaks_in_cached_code_and_in_the_snapshot(self) -> None:
        source = Path(__file__).with_name("CachedDebugger.java")
        quick = "-XX:TieredStopAtLevel=1"
        self.start([BASE_JDK / "bin/javac", f"-J{quick}", "-d", "debugger", source])
        options = "-Xbatch -Xmx64m -Xlog:cache:file=log -cp classes"
        stops = ["pause[] from run", "step[1] from step", "toString[30097] from toString"]
        for is_warm in (False, True):
            debugger = [quick, "-cp", "debugger", "CachedDebugger", str(JDK), options]
            self.assertEqual(
                self.start([BASE_JDK / "bin/java", *debugger]).stdout.splitlines(),
                [*stops, "30000", "paused", "30097"],
            )
            log = (self.folder / "log").read_text()
            self.assertIn("Loaded the snapshot", log)
            self.assertEqual("Installed Cached.step(" in log, is_warm)
