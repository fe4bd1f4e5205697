#!/usr/bin/env python3
"""Run random Java programs on HotSpot and on each tier of Bromo, and compare the results."""

import argparse
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from generator import source_of

ROOT = Path(__file__).resolve().parents[2]
BATCH = 200
TIMEOUT_SECONDS = 600
# Low thresholds let a short program reach the optimizer with a profile that is still incomplete.
TIERS = {
    "interpreter": ["-Xint"],
    "baseline": ["-XX:-UseOptimizer"],
    "optimizer": ["-Xbatch", "-XX:CompileThresholdScaling=0.05"],
    "top": [
        "-Xbatch",
        "-XX:CompileThresholdScaling=0.02",
        "-XX:+StressTopTier",
        "-XX:+StressConcurrentCycles",
    ],
    "unprofiled": ["-Xcomp", "-XX:OptimizeOnly=.run(,.m0(,.m1(,.m2("],
    "stress": [
        "-Xbatch",
        "-XX:CompileThresholdScaling=0.05",
        "-XX:+StressCollect",
        "-XX:+StressDeoptimize",
    ],
}
AVX_LEVELS = [3, 0, 2, 1]
HEAPS = ["-Xmx64m", "-Xmx64m", "-Xmx2g"]  # The larger has scaled references.


def compile_batch(seeds: range, reference: Path) -> Path:
    """The folder of the programs' sources and classes, which is kept for another run."""
    folder = ROOT / f"build/fuzz/{seeds.start}-{seeds.stop - 1}"
    folder.mkdir(parents=True, exist_ok=True)
    sources = {f"P{seed}.java": source_of(seed) for seed in seeds}
    sources["Harness.java"] = Path(__file__).with_name("Harness.java").read_text()
    paths = {folder / name: text for name, text in sources.items()}
    expected = folder / "expected"
    if expected.exists() and all(path.read_text() == text for path, text in paths.items()):
        return folder
    expected.unlink(missing_ok=True)
    for path, text in paths.items():
        path.write_text(text)
    quick = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
    javac = [str(reference / "bin/javac"), *(f"-J{flag}" for flag in quick), "-nowarn"]
    subprocess.run([*javac, *sources], cwd=folder, check=True)
    java = java_command(reference, quick, folder, seeds)
    expected.write_text(subprocess.check_output(java, text=True))
    return folder


def java_command(jdk: Path, flags: list[str], folder: Path, seeds: range) -> list[str]:
    return [f"{jdk}/bin/java", "-Xmx64m", *flags, "-cp", str(folder), "Harness", *map(str, seeds)]


def count_failures(seeds: range, options: argparse.Namespace) -> int:
    folder = compile_batch(seeds, options.reference)
    expected = (folder / "expected").read_text().splitlines()
    failures = 0
    for number, tier in enumerate(options.tier or TIERS):
        turn = seeds.start // BATCH + number
        level = AVX_LEVELS[turn % len(AVX_LEVELS)]
        flags = [*TIERS[tier], f"-XX:UseAVX={level}", HEAPS[turn % len(HEAPS)], "-XX:-AppCache"]
        command = java_command(options.jdk, flags, folder, seeds)
        ran = subprocess.run(
            ["timeout", str(TIMEOUT_SECONDS), *command], cwd=folder, capture_output=True, text=True
        )
        actual = ran.stdout.splitlines()
        results = zip(seeds, expected, actual, strict=False)  # A crash cuts the output short.
        wrong = [seed for seed, want, got in results if want != got]
        if ran.returncode != 0:
            wrong = [*wrong, seeds[min(len(actual), len(seeds) - 1)]]
            print(f"exit {ran.returncode}\n{ran.stderr[:1000]}")
        if wrong:
            alone = java_command(options.jdk, flags, folder, range(wrong[0], wrong[0] + 1))
            print(f"FAIL {tier}: programs {wrong}\n  {' '.join(alone)}", flush=True)
        failures += len(wrong)
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=int, default=20_000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--tier", action="append", choices=TIERS, help="all of them by default")
    parser.add_argument("--jdk", type=Path, default=ROOT / "build/checked/jdk")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()
    options.jdk = options.jdk.resolve()
    finder = ["cmake", "-P", str(ROOT / "cmake/base_jdk.cmake")]
    home = os.environ.get("REFERENCE_JDK") or subprocess.check_output(finder, text=True).strip()
    options.reference = Path(home)

    seeds = range(options.first_seed, options.first_seed + options.programs)
    batches = [seeds[start : start + BATCH] for start in range(0, len(seeds), BATCH)]
    with ThreadPoolExecutor(options.jobs) as pool:
        failures = sum(pool.map(lambda batch: count_failures(batch, options), batches))
    print(f"fuzz: {len(seeds)} programs, {failures} differences")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
