"""Runs OpenJDK's regression tests on Bromo, and each that fails on the stock JDK too.

It exits with 1 if a test passes only on the stock JDK and is not in known_failures.txt. A run
resumes the last one of the same build, and tries that one's unlisted failures again.
"""

import argparse
import fcntl
import hashlib
import json
import os
import resource
import signal
import socket
import struct
import subprocess
import sys
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

from catalogue import FETCHED, HERE, Test, find, read_table
from debian13 import fetch_tests
from execution import Compiler, Run, Setting

ROOT = HERE.parents[1]
WORK = ROOT / "build/conformance"
AREAS = [folder for folder, _ in read_table(HERE / "areas.txt")]
KNOWN_FAILURES = dict(read_table(HERE / "known_failures.txt"))
ISOLATED = "BROMO_CONFORMANCE_IS_ISOLATED"


@dataclass
class Result:
    test: str
    outcome: str
    reason: str
    seconds: float
    reference: str = ""  # The stock JDK's outcome, if it was asked.

    @property
    def verdict(self) -> str:
        """A void test was skipped, could not be built, or does not pass on the stock JDK."""
        if self.outcome == "pass":
            return "passed"
        if self.reference != "pass":
            return "void"
        # No reason excuses a crash or a hang.
        return "known" if self.test in KNOWN_FAILURES and self.outcome == "fail" else "failed"


def isolate(jdks: list[Path]) -> None:
    """Starts this program again in namespaces of its own, where a test reaches only a private
    loopback device, sees no other JVM and cannot change the JDKs."""
    if ISOLATED not in os.environ:
        unshare = ["unshare", "--net", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
        os.execvpe("unshare", [*unshare, sys.executable, *sys.argv], {**os.environ, ISOLATED: "1"})
    set_interface_flags, is_up = 0x8914, 1
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_interface_flags, struct.pack("16sH22x", b"lo", is_up))
    counters = Path("/tmp/hsperfdata_root")
    counters.mkdir(exist_ok=True)
    subprocess.run(["mount", "-t", "tmpfs", "-o", "mode=755", "tmpfs", counters], check=True)
    for jdk in jdks:
        subprocess.run(["mount", "--bind", "-o", "ro", jdk, jdk], check=True)
    # A shell's background job ignores these, and the tests would inherit that.
    for number in (signal.SIGHUP, signal.SIGQUIT):
        signal.signal(number, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def select(targets: list[str]) -> list[Test]:
    names = [
        name
        for target in targets or AREAS
        for name in (dict(read_table(Path(target[1:]))) if target[0] == "@" else [target])
    ]
    return list({test.name: test for name in names for test in find(name)}.values())


def results_file(jdk: Path, flags: str) -> Path:
    parts = [(jdk / name).read_bytes() for name in ("lib/server/libjvm.so", "release")]
    return WORK / f"{hashlib.sha256(b''.join(parts) + flags.encode()).hexdigest()[:16]}.jsonl"


def read_results(file: Path) -> dict[str, Result]:
    lines = file.read_text("utf-8").splitlines(keepends=True) if file.exists() else []
    results = (Result(**json.loads(line)) for line in lines if line.endswith("}\n"))
    return {result.test: result for result in results}


def summarize(results: list[Result]) -> int:
    """Prints the table of docs/compatibility.md, and returns the number of unlisted failures."""
    by_area: dict[str, Counter[str]] = defaultdict(Counter)
    for result in results:
        area = next((each for each in AREAS if result.test.startswith(each + "/")), "other")
        by_area[area][result.verdict] += 1
        if result.verdict == "failed":
            print(f"FAILED {result.test}  {result.outcome}: {result.reason}")
        elif result.verdict == "passed" and result.test in KNOWN_FAILURES:
            print(f"{result.test} passes, though known_failures.txt lists it")
    total: Counter[str] = sum(by_area.values(), Counter())
    print("\n| area | pass | fail | void |\n|---|--:|--:|--:|")
    for area, counts in [*sorted(by_area.items()), ("all", total)]:
        failures = counts["known"] + counts["failed"]
        print(f"| `{area}` | {counts['passed']} | {failures} | {counts['void']} |")
    skipped = total["known"] + total["void"]
    print(f"\nconformance: {total['passed']} passed, {total['failed']} failed, {skipped} skipped")
    return total["failed"]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev conformance", description=__doc__)
    add = parser.add_argument
    add("targets", nargs="*", help="tests, folders, or @FILE that lists them; all by default")
    add("--jdk", type=Path, default=ROOT / "build/jdk")
    add("--options", default="", help="VM options for Bromo, which tests pass on to their own JVMs")
    add("--jobs", type=int, default=2 * len(os.sched_getaffinity(0)), help="many tests sleep")
    add("--timeout", type=float, default=300, help="seconds for each step of a test")
    add("--results", type=Path, help="the file to resume, if not that of this build")
    add("--afresh", action="store_true", help="run the tests that have a result too")
    add("--excluded", action="store_true", help="run what excluded.txt leaves out too")
    add("--list", action="store_true", help="only print the tests, and why any is left out")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    fetch_tests(FETCHED)
    if options.list:
        for test in select(options.targets):
            print(f"{test.name}  {test.why_excluded()}".rstrip())
        return 0
    jdk, reference = options.jdk.resolve(), Path(os.environ["BROMO_BASE_JDK"])
    isolate([jdk, reference])
    tests = [t for t in select(options.targets) if options.excluded or not t.why_excluded()]
    WORK.mkdir(parents=True, exist_ok=True)
    journal = options.results or results_file(jdk, options.options)
    results = {} if options.afresh else read_results(journal)

    javac = Compiler(reference)
    javac.compile_shared_libraries()
    tested = Setting(jdk, options.options.split(), WORK / "bromo", options.timeout, javac)
    stock = Setting(reference, [], WORK / "stock", options.timeout, javac)

    def run(test: Test) -> None:
        start = time.monotonic()
        result = Result(test.name, *Run(test, tested).outcome(), round(time.monotonic() - start, 1))
        if result.outcome in ("fail", "crash", "timeout"):
            result.reference = Run(test, stock).outcome()[0]
        results[test.name] = result
        with journal.open("a", encoding="utf-8") as file:
            file.write(json.dumps(asdict(result)) + "\n")
        if result.verdict == "failed" or sys.stderr.isatty():
            sys.stderr.write(f"{result.verdict:8}{test.name}\n")

    pending = [t for t in tests if t.name not in results or results[t.name].verdict == "failed"]
    with ThreadPoolExecutor(options.jobs) as pool:
        list(pool.map(run, pending))
    javac.server.communicate()
    failures = summarize([results[test.name] for test in tests])
    if failures:
        print(f"Their logs are in {tested.work}")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
