"""Measures Bromo against the stock JDK, prints the tables and draws the chart."""

import argparse
import json
import math
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import jmh

ROOT = Path(__file__).resolve().parents[1]
RESULTS = ROOT / "build/bench"

# For each case, the medians of the tested JDK and of the reference.
Report = dict[str, dict[str, dict[str, float]]]


@dataclass(frozen=True)
class Comparison:
    group: str
    metrics: dict[str, str]  # With a label for the chart, or an empty one.
    options: tuple[str, ...] = ()


COLD = ("--flags=-XX:-AppCache",)
STEADY = (*COLD, "--tuned", "--steady=40")
COMPARISONS = {
    "apps": Comparison(
        "apps",
        {
            "peak_ms": "Applications: after some seconds",
            "first_ms": "Applications: first round",
            "cpu_s": "Applications: CPU time",
            "rss_mb": "Applications: peak memory",
        },
        COLD,
    ),
    "apps-steady": Comparison(
        "apps", {"steady_ms": "Applications: steady, HotSpot tuned", "rss_mb": ""}, STEADY
    ),
    "servers": Comparison("servers", {"steady_ms": "Servers: steady, HotSpot tuned"}, STEADY),
    "kernels": Comparison("kernels", {"peak_ms": "Kernels: time when warm"}, COLD),
    "libraries": Comparison("libraries", {"peak_ms": "", "first_ms": "", "cpu_s": ""}, COLD),
    "jmh": Comparison("jmh", {"peak_ms": "JMH benchmarks: time when warm"}),
    "memory": Comparison(
        "memory",
        {
            "p99_ms": "Server latency, 99th percentile",
            "p999_ms": "",
            "peak_ms": "",
            "cpu_s": "",
            "live_mb": "Live heap",
            "idle_rss_mb": "Memory when idle",
        },
        COLD,
    ),
    "startup": Comparison("startup", {"wall_s": "Start-up: first run", "rss_mb": ""}, COLD),
    "startup-trained": Comparison(
        "startup", {"wall_s": "Start-up: later runs, against AOT", "rss_mb": ""}, ("--trained",)
    ),
    "deployed": Comparison("deployed", {"first_run_ms": "", "second_run_ms": ""}),
    "apps-trained": Comparison("apps", {"first_ms": "", "peak_ms": ""}, ("--trained",)),
}


def measure(name: str, runs: int, only: str) -> bool:
    if name == "jmh":
        return jmh.measure(RESULTS / "jmh.json", runs, only)
    comparison = COMPARISONS[name]
    command = [ROOT / "tests/java/compare", ROOT / "benchmarks" / comparison.group]
    options = [f"--runs={runs}", f"--json={RESULTS / name}.json", *comparison.options]
    return subprocess.run([*command, *options], cwd=ROOT, stdout=sys.stderr).returncode == 0


def ratios(report: Report, metric: str) -> dict[str, float]:
    return {
        case: max(sides["tested"][metric], 1e-9) / max(sides["reference"][metric], 1e-9)
        for case, sides in report.items()
        if metric in sides["reference"]
    }


def mean(report: Report, metric: str) -> float:
    return statistics.geometric_mean(ratios(report, metric).values())


def shown(ratio: float) -> str:
    return f"{ratio:.2f}" if ratio >= 0.01 else f"{ratio:.1g}"


def table(name: str, report: Report) -> str:
    metrics = list(COMPARISONS[name].metrics)
    columns = [ratios(report, metric) for metric in metrics]
    rows = [[name, *(f"`{metric}`" for metric in metrics)], ["---", *("--:" for _ in metrics)]]
    for case in report:
        cells = (shown(column[case]) if case in column else "" for column in columns)
        rows.append([Path(case).name, *cells])
    rows.append(["geometric mean", *(f"**{shown(mean(report, metric))}**" for metric in metrics)])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def chart(bars: dict[str, float]) -> str:
    left, unit, row, top = 250, 300, 26, 34
    width, height = left + math.ceil(unit * max(1, *bars.values())) + 60, top + row * len(bars) + 8
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        ' font-family="sans-serif" font-size="13" fill="#1f2328">',
        f'<rect width="{width}" height="{height}" fill="#fff"/>',
        f'<path d="M{left + unit} {top - 6}V{height - 4}" stroke="#8c959f"/>',
        f'<text x="{left + unit}" y="20" text-anchor="end">HotSpot = 1; shorter is better</text>',
    ]
    for index, (label, ratio) in enumerate(bars.items()):
        y, colour = top + row * index, "#b4532a" if ratio <= 1 else "#8c959f"
        parts += [
            f'<text x="{left - 8}" y="{y + 14}" text-anchor="end">{label}</text>',
            f'<rect x="{left}" y="{y}" width="{unit * ratio:.0f}" height="18" fill="{colour}"/>',
            f'<text x="{left + unit * ratio + 6:.0f}" y="{y + 14}">{shown(ratio)}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(COMPARISONS)}; all by default")
    parser.add_argument("--runs", type=int, default=3, help="0 only reports the last results")
    parser.add_argument("--only", default=".", help="a pattern that picks among JMH benchmarks")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in COMPARISONS]:
        parser.error(f"no comparison is called {unknown[0]}")

    RESULTS.mkdir(parents=True, exist_ok=True)
    names = (options.names or COMPARISONS) if options.runs > 0 else []
    passed = [measure(name, options.runs, options.only) for name in names]
    bars: dict[str, float] = {}
    for name, comparison in COMPARISONS.items():
        path = RESULTS / f"{name}.json"
        if not path.exists() or not (report := json.loads(path.read_text("utf-8"))):
            continue
        print(table(name, report))
        bars |= {
            label: mean(report, metric) for metric, label in comparison.metrics.items() if label
        }
    if bars:
        (RESULTS / "chart.svg").write_text(chart(bars), "utf-8")
        print(f"The chart is {RESULTS / 'chart.svg'}", file=sys.stderr)
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
