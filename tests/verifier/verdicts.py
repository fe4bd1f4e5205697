"""Holds the parser and the verifier against HotSpot's, on damaged and on real classes."""

import argparse
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

from downloads import fetch
from workloads import ROOT, read_workloads

OUTPUT = ROOT / "build/verdicts"
BASE_JDK = Path(os.environ["BROMO_BASE_JDK"])
SOURCES = [ROOT / "tests/java/bytecodes/Mutants.java", ROOT / "tests/verifier/Verdicts.java"]
PARTS = ["mutants", "jdk", "ecosystem"]
SHOWN_DIFFERENCES = 20
# A mutant is called too seldom to be compiled unless it has to be.
TIERS = {
    "interpreter": [],
    "baseline": ["-Xcomp", "-XX:-UseOptimizer"],
    "optimizer": ["-Xcomp", "-XX:OptimizeOnly=Mutants$"],
}


@dataclass
class Comparison:
    """Of a program that prints a line for each class."""

    name: str
    program: list[str]
    variants: dict[str, list[str]] = field(default_factory=lambda: {"bromo": []})


def comparisons(parts: list[str], mutants: list[str]) -> Iterator[Comparison]:
    if "mutants" in parts:
        yield Comparison("mutants", ["Mutants", *mutants, "2"], TIERS)
    if "jdk" in parts:
        everything = ["-Xverify:all", "-Xshare:off", "--add-modules=ALL-SYSTEM"]
        yield Comparison("jdk", [*everything, "Verdicts", "modules"])
    if "ecosystem" in parts:
        for workload in read_workloads().values():
            fetch(workload)
            if any(workload.downloads.rglob("*.jar")):
                yield Comparison(workload.name, ["Verdicts", "jars", str(workload.downloads)])


def lines_of(jdk: Path, name: str, words: list[str]) -> list[str]:
    command = [str(jdk / "bin/java"), "-Xmx1g", "-cp", str(OUTPUT / "classes"), *words]
    file = OUTPUT / f"{name}.txt"
    with file.open("w") as output:
        environment = {**os.environ, "XDG_CACHE_HOME": os.devnull}
        status = subprocess.run(command, cwd=OUTPUT, env=environment, stdout=output).returncode
    lines = file.read_text("utf-8", "replace").splitlines()
    return lines if status == 0 and lines else sys.exit(f"verdicts: {name} ended with {status}")


def count_differences(comparison: Comparison, jdk: Path) -> int:
    quick = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
    expected = lines_of(BASE_JDK, f"{comparison.name}-hotspot", [*quick, *comparison.program])
    verdicts = Counter("ran" if line.endswith("]") else line.split()[-1] for line in expected)
    summary = ", ".join(f"{count:,} {verdict}" for verdict, count in verdicts.most_common())
    print(f"{comparison.name}: {summary}", flush=True)
    total = 0
    for variant, options in comparison.variants.items():
        actual = lines_of(jdk, f"{comparison.name}-{variant}", [*options, *comparison.program])
        different = [pair for pair in zip_longest(actual, expected) if pair[0] != pair[1]]
        for ours, theirs in different[:SHOWN_DIFFERENCES]:
            print(f"  {variant}: {ours}, against {theirs}", flush=True)
        total += len(different)
    return total


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev verdicts", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; all by default")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--mutants", type=int, default=100_000)
    parser.add_argument("--jdk", type=Path, default=ROOT / "build/jdk")
    options = parser.parse_args()
    if unknown := [part for part in options.parts if part not in PARTS]:
        parser.error(f"no part is called {unknown[0]}")

    javac = [str(BASE_JDK / "bin/javac"), "-J-XX:TieredStopAtLevel=1", "-g", "-nowarn"]
    subprocess.run([*javac, "-d", OUTPUT / "classes", *SOURCES], check=True)
    chosen = comparisons(options.parts or PARTS, [str(options.first_seed), str(options.mutants)])
    total = sum(count_differences(each, options.jdk.resolve()) for each in chosen)
    print(f"verdicts: {total} differences; every verdict is in {OUTPUT}")
    return int(total > 0)


if __name__ == "__main__":
    sys.exit(main())
