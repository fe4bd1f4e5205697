"""Runs other people's software on Bromo and on the stock JDK, and prints a table of differences.

docs/compatibility.md describes the workloads, which workloads.toml defines.
"""

import argparse
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from downloads import fetch
from workloads import CACHE, ROOT, Workload, read_workloads

# A network of its own, with only the loopback device: nothing leaves it, and no port is taken.
ISOLATED = [
    *("unshare", "--map-root-user", "--net", "--uts", "sh", "-c"),
    *('ip link set lo up && hostname localhost && exec "$@"', "isolated"),
]
SHOWN_DIFFERENCES = 20


Checks = dict[str, str]  # The outcome of each, by name.


def read_checks(folder: Path) -> Checks:
    file = folder / "checks.txt"
    lines = file.read_text("utf-8", "replace").splitlines() if file.exists() else []
    return {name: outcome for name, _, outcome in (line.partition("\t") for line in lines)}


def run(workload: Workload, jdk: Path, folder: Path, options: str = "") -> None:
    """Leaves in `folder` the workload's files, its checks and its log."""
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(workload.sources, folder)
    environment = {
        "PATH": f"{jdk}/bin:{os.environ['PATH']}",
        "HOME": str(Path.home()),
        "XDG_CACHE_HOME": str(folder / ".caches"),
        "LC_ALL": "C.UTF-8",
        "TZ": "UTC",
        "JAVA_HOME": str(jdk),
        "DOWNLOADS": str(workload.downloads),
        "CLASSPATH": f"{workload.downloads}/jars/*:classes",
        **({"JAVA_TOOL_OPTIONS": options} if options else {}),
    }
    script = ["bash", "-euo", "pipefail", "-c", workload.script]
    with open(folder / "checks.txt", "a") as checks, open(folder / "log.txt", "a") as log:
        child = subprocess.Popen(
            [*ISOLATED, "timeout", "--kill-after=10", str(workload.timeout), *script],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=checks,
            stderr=log,
            process_group=0,
        )
        try:
            child.wait()
        finally:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
        print(f"exit status\t{child.returncode}", file=checks)


def expected_checks(workload: Workload, reference: Path) -> Checks:
    """The stock JDK's, which are computed once for each state of the workload."""
    folder = CACHE / "stock" / f"{workload.name}-{workload.digest(reference)}"
    if read_checks(folder).get("exit status") != "0":
        run(workload, reference, folder)
    checks = read_checks(folder)
    if checks["exit status"] != "0" or len(checks) == 1:
        sys.exit(f"ecosystem: {workload.name} fails on the stock JDK; see {folder}/log.txt")
    return checks


def differences(expected: Checks, actual: Checks) -> list[str]:
    return [
        f"  {name}: {actual.get(name, 'absent')}, against {expected.get(name, 'absent')}"
        for name in expected | actual
        if expected.get(name) != actual.get(name)
    ]


def compare(workload: Workload, jdk: Path, reference: Path, options: str) -> tuple[str, bool]:
    """A row of the table, and whether all checks agree."""
    fetch(workload)
    expected = expected_checks(workload, reference)
    folder = ROOT / "build/ecosystem" / workload.name
    run(workload, jdk, folder, options)
    different = differences(expected, read_checks(folder))
    if different:
        shown = different[:SHOWN_DIFFERENCES]
        print(f"{workload.name} differs; see {folder}", *shown, sep="\n", file=sys.stderr)
    return f"| {workload.title} | {len(expected) - 1} | {len(different)} |", not different


def main() -> int:
    workloads = read_workloads()
    parser = argparse.ArgumentParser(prog="./dev ecosystem", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(workloads)}; all by default")
    parser.add_argument("--jdk", type=Path, default=ROOT / "build/jdk", help="the JDK under test")
    parser.add_argument("--options", default="", help="its JAVA_TOOL_OPTIONS")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in workloads]:
        parser.error(f"no workload is called {unknown[0]}")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    reference = Path(os.environ["BROMO_BASE_JDK"])

    print("| software | checks | differences |")
    print("|---|--:|--:|", flush=True)
    names = arguments.names or list(workloads)
    failed = 0
    for name in names:
        row, passed = compare(
            workloads[name], arguments.jdk.resolve(), reference, arguments.options
        )
        print(row, flush=True)
        failed += not passed
    print(f"\necosystem: {len(names) - failed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
