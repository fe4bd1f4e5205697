"""Runs our parsers under libFuzzer with ASan and UBSan, or replays mutated seeds without those."""

import argparse
import math
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from seeds import ROOT, NoSeeds, Seeds

BUILT = ROOT / "build/fuzzers"
INTERRUPTED = 72  # libFuzzer's exit status after SIGINT.

stopping = threading.Event()


@dataclass
class Target:
    replays: int
    longest_input: int


TARGETS = {
    "class_files": Target(30_000, 8192),
    "verifier": Target(20_000, 8192),
    "options": Target(3000, 512),
    "caches": Target(2000, 16384),
    "attach_requests": Target(10_000, 8192),
    "heap_dumps": Target(3000, 8192),
    "recordings": Target(10_000, 8192),
    "cores": Target(30, 2048),
}


def cpu_seconds_of(pid: int) -> float:
    """With the children that it has waited for."""
    fields = Path(f"/proc/{pid}/stat").read_text("latin-1").rpartition(") ")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


@dataclass
class Run:
    name: str
    folder: Path
    arguments: argparse.Namespace
    inputs: int = 0
    edges: int = 0
    cpu_seconds: float = 0

    def execute(self, *command: str | Path, cpu_limit: float = math.inf) -> bool:
        """A failure prints the end of its log."""
        log = self.folder / "log"
        environment = {"UBSAN_OPTIONS": "print_stacktrace=1", "PATH": "/usr/lib/llvm-19/bin"}
        with log.open("wb") as file:
            process = subprocess.Popen(
                command, cwd=self.folder, env=environment, stdout=subprocess.DEVNULL, stderr=file
            )
        # libFuzzer's own limit goes by the clock, which says little on a busy machine.
        while os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is None:
            if stopping.is_set() or cpu_seconds_of(process.pid) >= cpu_limit:
                os.kill(process.pid, signal.SIGINT)
            time.sleep(0.2)
        self.cpu_seconds = cpu_seconds_of(process.pid)
        text = log.read_text("utf-8", "replace")
        self.inputs += max(map(int, re.findall(r"executed_units: (\d+)", text)), default=0)
        self.edges = max(map(int, re.findall(r" cov: (\d+)", text)), default=0)
        if process.wait() in (0, INTERRUPTED):
            return True
        print(*text.splitlines()[-90:], sep="\n")
        return False

    def replay(self) -> bool:
        seeds, replays = sorted((self.folder / "seeds").iterdir()), TARGETS[self.name].replays
        self.inputs = len(seeds) + replays
        return self.execute(ROOT / f"build/checked/{self.name}_replay", str(replays), *seeds)

    def fuzz(self) -> bool:
        program, corpus = BUILT / f"{self.name}_fuzzer", BUILT / "corpus" / self.name
        if self.arguments.input:
            self.inputs = 1
            return self.execute(program, self.arguments.input.resolve())
        corpus.mkdir(parents=True, exist_ok=True)
        options = {
            "max_len": TARGETS[self.name].longest_input,
            "timeout": 0,  # libfuzzer_entry.cpp limits the processor's time instead.
            "report_slow_units": 10**6,
            "entropic_scale_per_exec_time": 1,
            "artifact_prefix": BUILT / f"{self.name}-",
            "close_fd_mask": 1,
            "print_final_stats": 1,
        }
        words = (f"-{key}={value}" for key, value in options.items())
        limit = 60 * self.arguments.minutes
        return self.execute(program, *words, corpus, self.folder / "seeds", cpu_limit=limit)

    def is_clean(self) -> bool:
        if stopping.is_set():
            print(f"{self.name}: NOT RUN")
            return False
        is_clean = self.replay() if self.arguments.replay else self.fuzz()
        verdict = "no finding"
        if not is_clean:
            kept = BUILT / f"{self.name}-failed"
            shutil.rmtree(kept, ignore_errors=True)
            verdict = f"FAILED, with its files in {self.folder.rename(kept)}"
        edges = f", {self.edges:,} edges covered" if self.edges else ""
        totals = f"{self.inputs:,} inputs in {self.cpu_seconds:.0f} CPU seconds"
        print(f"{self.name}: {totals}{edges}, {verdict}", flush=True)
        return is_clean


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev fuzz-parsers", description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"of {', '.join(TARGETS)}; all by default")
    parser.add_argument("--minutes", type=float, default=20, help="of CPU time for each target")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--input", type=Path, help="only try this file, such as a finding")
    parser.add_argument("--replay", action="store_true", help="the quick slice, as CI runs it")
    parser.add_argument("--jdk", type=Path, default=ROOT / "build/jdk", help="makes the seeds")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.targets if name not in TARGETS]:
        parser.error(f"no target is called {unknown[0]}; choose from {', '.join(TARGETS)}")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    BUILT.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="run-", dir=BUILT) as scratch:
        seeds = Seeds(arguments.jdk.resolve(), Path(scratch, "classes"))
        runs = []
        for name in arguments.targets or TARGETS:
            folder = Path(scratch, name)
            (folder / "seeds").mkdir(parents=True)
            try:
                for number, seed in enumerate(getattr(seeds, name)(folder)):
                    (folder / f"seeds/{number:04}").write_bytes(seed)
                runs.append(Run(name, folder, arguments))
            except NoSeeds as reason:
                print(f"{name}: NOT RUN, because {reason}")
                if not arguments.replay:
                    return 1
        for ending in signal.SIGINT, signal.SIGTERM:
            signal.signal(ending, lambda *_: stopping.set())
        with ThreadPoolExecutor(arguments.jobs) as pool:
            return int(not all(list(pool.map(Run.is_clean, runs))))


if __name__ == "__main__":
    sys.exit(main())
