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
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from seeds import ROOT, NoSeeds, Seeds

BUILT = ROOT / "build/fuzzers"
INTERRUPTED = 72  # libFuzzer's exit status after Ctrl-C.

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
    "cores": Target(30, 2048),
}


@dataclass
class Run:
    name: str
    folder: Path
    arguments: argparse.Namespace
    inputs: int = 0
    cpu_seconds: float = 0

    def execute(self, *command: str | Path) -> int:
        """Adds to the totals, and gives the exit status. A failure prints the end of its log."""
        log = self.folder / "log"
        environment = {"UBSAN_OPTIONS": "print_stacktrace=1", "PATH": "/usr/lib/llvm-19/bin"}
        with log.open("wb") as file:
            process = subprocess.Popen(
                command, cwd=self.folder, env=environment, stdout=subprocess.DEVNULL, stderr=file
            )
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        text = log.read_text("utf-8", "replace")
        self.inputs += sum(map(int, re.findall(r"number_of_executed_units: (\d+)", text)))
        self.cpu_seconds += usage.ru_utime + usage.ru_stime
        if process.returncode not in (0, INTERRUPTED):
            print(*text.splitlines()[-90:], sep="\n")
        return process.returncode

    def replay(self) -> bool:
        seeds, replays = sorted((self.folder / "seeds").iterdir()), TARGETS[self.name].replays
        self.inputs = len(seeds) + replays
        if self.execute(ROOT / f"build/checked/{self.name}_replay", str(replays), *seeds) == 0:
            return True
        BUILT.mkdir(parents=True, exist_ok=True)
        print("The input is", shutil.copy(self.folder / "last-input", BUILT / f"{self.name}-replay"))
        return False

    def fuzz(self) -> bool:
        """libFuzzer goes by the clock, so on a busy machine it has to run more than once."""
        program, corpus = BUILT / f"{self.name}_fuzzer", BUILT / "corpus" / self.name
        if self.arguments.input:
            return self.execute(program, "-print_final_stats=1", self.arguments.input.resolve()) == 0
        corpus.mkdir(parents=True, exist_ok=True)
        status = 0
        while status == 0 and not stopping.is_set():
            if (seconds_left := 60 * self.arguments.minutes - self.cpu_seconds) <= 0:
                break
            options = {
                "max_total_time": math.ceil(seconds_left) + 1,
                "max_len": TARGETS[self.name].longest_input,
                "timeout": 0,  # libfuzzer_entry.cpp limits the processor's time instead.
                "artifact_prefix": BUILT / f"{self.name}-",
                "close_fd_mask": 1,
                "print_final_stats": 1,
            }
            words = (f"-{key}={value}" for key, value in options.items())
            status = self.execute(program, *words, corpus, self.folder / "seeds")
        return status in (0, INTERRUPTED)

    def is_clean(self) -> bool:
        is_clean = self.replay() if self.arguments.replay else self.fuzz()
        totals = f"{self.inputs:,} inputs in {self.cpu_seconds:.0f} CPU seconds"
        print(f"{self.name}: {totals}, {'no finding' if is_clean else 'FAILED'}", flush=True)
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
    with tempfile.TemporaryDirectory(prefix="bromo-fuzz-") as scratch:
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
        # The targets get the signal too, and end with their totals.
        for ending in signal.SIGINT, signal.SIGTERM:
            signal.signal(ending, lambda *_: stopping.set())
        with ThreadPoolExecutor(arguments.jobs) as pool:
            return int(not all(list(pool.map(Run.is_clean, runs))))


if __name__ == "__main__":
    sys.exit(main())
