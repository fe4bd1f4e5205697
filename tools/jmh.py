"""Runs the benchmarks of benchmarks/jmh on Bromo and on the stock JDK."""

import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests/ecosystem"))

from downloads import fetch  # noqa: E402
from workloads import read_workloads  # noqa: E402

# HotSpot needs the longer part, the warm-up, to finish compiling the larger benchmarks.
SCHEDULE = ["-wi", "3", "-w", "400ms", "-i", "3", "-r", "100ms"]


def measure(report: Path, forks: int, pattern: str) -> bool:
    """Writes the median times in the form of `tests/java/compare --json`."""
    workload = read_workloads()["jmh"]
    fetch(workload)
    stock, classes = Path(os.environ["BROMO_BASE_JDK"]), report.with_name("jmh-classes")
    path = ["-cp", f"{classes}:{workload.downloads}/jars/*"]
    sources = sorted((ROOT / "benchmarks/jmh").rglob("*.java"))
    subprocess.run([stock / "bin/javac", "-proc:full", *path, "-d", classes, *sources], check=True)

    cases: dict[str, dict[str, dict[str, float]]] = {}
    for side, jdk, flags in (
        ("reference", stock, "-Xmx512m"),
        ("tested", ROOT / "build/jdk", "-Xmx512m -XX:-AppCache"),
    ):
        scores = report.with_name(f"jmh-{side}.json")
        options = [*SCHEDULE, "-f", str(forks), "-bm", "avgt", "-tu", "ms", "-foe", "true"]
        options += ["-jvmArgs", flags, "-rf", "json", "-rff", str(scores), pattern]
        command = [str(jdk / "bin/java"), *path, "org.openjdk.jmh.Main", *options]
        if subprocess.run(command, stdout=sys.stderr).returncode != 0:
            return False
        for result in json.loads(scores.read_text("utf-8")):
            median = result["primaryMetric"]["scorePercentiles"]["50.0"]
            name = result["benchmark"].removeprefix("bench.")
            cases.setdefault(name, {})[side] = {"peak_ms": median}
    report.write_text(json.dumps(cases, indent=1), "utf-8")
    return True
