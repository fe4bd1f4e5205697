"""Shows what ten times as many classes, members, threads, monitors and references cost."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from cases import SUITE, Case, build, find_reference, run

ROOT = SUITE.parents[1]
# Caches, the collector and the kernel add to the ten.
HIGHEST_RATIO = 15
PATIENCE = 5


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev scale", description=__doc__)
    parser.add_argument("words", nargs="*", help="only the dimensions that have one of these")
    parser.add_argument("--jdk", type=Path, default=ROOT / "build/jdk")
    options = parser.parse_args()
    case, reference = Case.read(ROOT / "benchmarks/scale/Scale.java"), find_reference()
    built = build(case, [], reference)

    def output_of(*arguments: str) -> str:
        chosen = replace(case, directives={**case.directives, "args": list(arguments)})
        outcome = run(chosen, options.jdk.resolve(), [], built, [], reference, PATIENCE)
        return outcome.stdout if outcome.status == 0 else sys.exit(f"scale: {outcome}")

    print(f"{'':24}{'count':>8}{'CPU ms':>10}{'for 10 times':>14}{'ratio':>8}")
    failures = 0
    for name in output_of().splitlines():
        if options.words and not any(word in name for word in options.words):
            continue
        count, few, many = map(float, output_of(name).split())
        print(f"{name:24}{count:8,.0f}{few:10.1f}{many:14.1f}{many / few:8.1f}", flush=True)
        failures += many / few > HIGHEST_RATIO
    print(f"scale: {failures} above {HIGHEST_RATIO}")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
