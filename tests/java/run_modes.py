#!/usr/bin/env python3
"""Run Java cases under every execution mode and stress option, and compare them with HotSpot."""

import argparse
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cases import (
    SUITE,
    Case,
    build,
    difference,
    find_cases,
    find_jars,
    find_reference,
    install,
    run,
)

RELEASE = SUITE.parents[1] / "build/jdk"
CHECKED = SUITE.parents[1] / "build/checked/jdk"
UNSCALED = "-XX:MaxRAM=4g"  # The default heap is then small enough for unscaled references.
MODES = {
    "release": (RELEASE, []),
    "tiered": (CHECKED, []),
    "cached": (CHECKED, []),
    "interpret": (CHECKED, ["-Xint"]),
    "compile": (CHECKED, ["-Xcomp", UNSCALED]),
    "collect": (CHECKED, ["-XX:+StressCollect", "-XX:+VerifyHeap"]),
    "concurrent": (
        CHECKED,
        [
            "-XX:+StressConcurrentCycles",
            "-XX:+StressEvacuationFailure",
            "-XX:+VerifyHeap",
            UNSCALED,
        ],
    ),
    "coarse": (
        CHECKED,
        [
            "-XX:ObjectAlignmentInBytes=32",
            "-XX:HeapBaseMinAddress=1t",
            "-XX:+StressConcurrentCycles",
        ],
    ),
    "deoptimize": (CHECKED, ["-XX:+StressDeoptimize", "-XX:HeapBaseMinAddress=1t", UNSCALED]),
    "top": (CHECKED, ["-XX:+StressTopTier", UNSCALED]),
}
PATIENCE = 3


def count_failures(case: Case, modes: list[str], reference: Path, other_jdk: Path | None) -> int:
    jars = find_jars(case)
    common = (build(case, jars, reference), jars, reference, PATIENCE)
    expected = run(case, reference, [], *common)
    cells, problems = [], []
    for mode in modes:
        jdk, flags = MODES[mode]
        jdk = other_jdk or jdk
        with tempfile.TemporaryDirectory() as caches:
            if mode == "cached":
                run(case, jdk, flags, *common, caches)
            actual = run(case, jdk, flags, *common, caches)
        cells.append(f"{mode} {actual.metrics['wall_s']:.1f}s")
        if problem := difference(expected, actual):
            problems.append(f"\n--- {case.name}, {mode}: {problem}")
    verdict = "FAIL" if problems else "ok  "
    print(f"{verdict} {case.name:36} {'  '.join(cells)}{''.join(problems)}", flush=True)
    return len(problems)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help="groups or cases; all of them by default")
    parser.add_argument("--mode", action="append", choices=MODES, help="all of them by default")
    parser.add_argument("--repeat", type=int, default=1, help="runs in each mode")
    parser.add_argument("--jdk", type=lambda path: Path(path).resolve(), help="for every mode")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()

    groups = sorted({source.parent.name for source in SUITE.glob("*/*.java")})
    cases = find_cases(options.targets or groups)
    modes = (options.mode or list(MODES)) * options.repeat
    reference = find_reference()
    install(["time", *(package for case in cases for package in case.get("packages"))])
    with ThreadPoolExecutor(options.jobs) as pool:
        counts = pool.map(lambda case: count_failures(case, modes, reference, options.jdk), cases)
        failed = sum(counts)
    print(f"java: {len(cases) * len(modes) - failed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
