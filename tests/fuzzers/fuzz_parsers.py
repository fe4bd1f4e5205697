"""Runs our parsers under libFuzzer with ASan and UBSan, or replays mutated seeds without those."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from seeds import ROOT, NoSeeds, Seeds

BUILT = ROOT / "build/fuzzers"


@dataclass
class Target:
    replays: int
    longest_input: int
    patience: int = 10  # Seconds for one input.


TARGETS = {
    "class_files": Target(30_000, 8192),
    "verifier": Target(20_000, 8192),
    "options": Target(3000, 512),
    "caches": Target(2000, 16384),
    "attach_requests": Target(10_000, 8192),
    "cores": Target(30, 2048, patience=1200),  # It limits the processor's time by itself.
}


@dataclass
class Run:
    name: str
    folder: Path
    arguments: argparse.Namespace

    def command(self) -> list[str | Path]:
        target, seeds = TARGETS[self.name], self.folder / "seeds"
        if self.arguments.replay:
            program = ROOT / f"build/checked/{self.name}_replay"
            return [program, str(target.replays), *sorted(seeds.iterdir())]
        program = BUILT / f"{self.name}_fuzzer"
        if self.arguments.input:
            return [program, self.arguments.input.resolve()]
        corpus = BUILT / "corpus" / self.name
        corpus.mkdir(parents=True, exist_ok=True)
        options = {
            "max_total_time": round(60 * self.arguments.minutes),
            "max_len": target.longest_input,
            "timeout": target.patience,
            "artifact_prefix": BUILT / f"{self.name}-",
            "close_fd_mask": 1,
            "print_final_stats": 1,
        }
        return [program, *(f"-{key}={value}" for key, value in options.items()), corpus, seeds]

    def is_clean(self) -> bool:
        log = self.folder / "log"
        environment = {"UBSAN_OPTIONS": "print_stacktrace=1", "PATH": "/usr/lib/llvm-19/bin"}
        with log.open("wb") as file:
            process = subprocess.Popen(
                self.command(),
                cwd=self.folder,
                env=environment,
                stdout=subprocess.DEVNULL,
                stderr=file,
            )
            _, process.returncode, usage = os.wait4(process.pid, 0)
        text = log.read_text("utf-8", "replace")
        counts = re.findall(r"number_of_executed_units: (\d+)", text)
        inputs = f"{int(counts[-1]):,} inputs in " if counts else ""
        summary = f"{self.name}: {inputs}{usage.ru_utime + usage.ru_stime:.0f} CPU seconds"
        if process.returncode == 0:
            print(f"{summary}, no finding", flush=True)
            return True
        if self.arguments.replay:
            BUILT.mkdir(parents=True, exist_ok=True)
            text += f"\nThe input is {shutil.copy(self.folder / 'last-input', BUILT / self.name)}"
        print(*text.splitlines()[-90:], f"{summary}, FAILED", sep="\n", flush=True)
        return False


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"of {', '.join(TARGETS)}; all by default")
    parser.add_argument("--minutes", type=float, default=20, help="for each target")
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
        with ThreadPoolExecutor(arguments.jobs) as pool:
            return int(not all(list(pool.map(Run.is_clean, runs))))


if __name__ == "__main__":
    sys.exit(main())
