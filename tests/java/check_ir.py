#!/usr/bin/env python3
"""Run the Java cases that have `// ir:` lines, and check what the optimizer made of them."""

import argparse
import os
import platform
import re
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cases import SUITE, Case, build, find_cases, find_jars, find_reference, install, run
from ir_dump import read_compilations
from ir_lines import BadLineError, CallClause, Expectation, read_expectations

ROOT = SUITE.parents[1]
INTRINSICS = ROOT / "src/linker/classes/intrinsic_table.cpp"
INTRINSIC_ROW = re.compile(r'\{"([\w/$]+)",\s+"([\w*]+)",\s+"(\S*)",\s+k\w+\}')
END_OF_TESTED_ROWS = "// --- Rows that no `// ir:` line can name"
PATIENCE = 3
EMULATED_AARCH64_FEATURES = {"aes", "asimd", "crc32", "pmull", "sha2"}


def processor_features(jdk: Path) -> set[str]:
    if 'OS_ARCH="aarch64"' in (jdk / "release").read_text() and platform.machine() != "aarch64":
        return EMULATED_AARCH64_FEATURES
    listed = re.search(r"^(?:flags|Features)\s*:(.*)", Path("/proc/cpuinfo").read_text(), re.M)
    return set(listed[1].split()) if listed else set()


def check_case(
    case: Case, expectations: list[Expectation], jdk: Path, reference: Path
) -> list[str]:
    """Only the methods in question are optimized, each while the program waits for it. So the
    compiler sees the same profiles in every run, however busy the machine is."""
    methods = {each.method if "(" in each.method else f"{each.method}(" for each in expectations}
    pattern = ",".join(sorted(methods))
    flags = ["-Xbatch", "-XX:-AppCache", "-Xlog:jit+inlining"]
    flags += [f"-XX:OptimizeOnly={pattern}", f"-XX:PrintIR={pattern}"]
    jars = find_jars(case)
    outcome = run(case, jdk, flags, build(case, jars, reference), jars, reference, PATIENCE)
    if outcome.status != 0:
        return [f"{case.source}: exit {outcome.status}\n{outcome.stderr[-1500:]}"]
    compilations = read_compilations(outcome.stdout)
    return [
        f"{case.source}:{each.line}: {each.text}\n    {violation}"
        for each in expectations
        if (violation := each.violation(compilations))
    ]


def untested_intrinsics(expectations: list[Expectation]) -> Iterator[str]:
    clauses = (each.clause for each in expectations)
    tested = [c.callee for c in clauses if isinstance(c, CallClause) and c.verb == "intrinsic"]
    table, _ = INTRINSICS.read_text("utf-8").split(END_OF_TESTED_ROWS)
    rows = INTRINSIC_ROW.findall(table)
    if not rows:
        yield f"{INTRINSICS}: found no rows"
    for holder, name, descriptor in rows:
        method = f"{holder.rpartition('/')[2]}.{name}"
        # Where overloads have rows of their own, the clause has to choose one.
        has_overloads = sum(row[:2] == (holder, name) for row in rows) > 1
        wanted = re.escape(method).replace(r"\*", r"\w*")
        wanted += re.escape(descriptor) if has_overloads else r"(\(.*)?"
        if not any(re.fullmatch(wanted, callee) for callee in tested):
            yield f"{INTRINSICS}: no `// ir: intrinsic` line names {method}{descriptor}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help="groups or cases; all of them by default")
    parser.add_argument("--jdk", type=lambda path: Path(path).resolve(), default=ROOT / "build/jdk")
    options = parser.parse_args()

    groups = sorted({source.parent.name for source in SUITE.glob("*/*.java")})
    cases = find_cases(options.targets or groups)
    try:
        written = [(case, read_expectations(case.source)) for case in cases]
    except BadLineError as error:
        sys.exit(str(error))
    everything = [each for _, expectations in written for each in expectations]
    if not everything:
        sys.exit("check_ir: no case has an `// ir:` line")
    features = processor_features(options.jdk)
    checks = [
        (case, [each for each in lines if not each.features or each.features & features])
        for case, lines in written
    ]
    checks = [(case, expectations) for case, expectations in checks if expectations]

    reference = find_reference()
    install(["time", *(package for case, _ in checks for package in case.get("packages"))])
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        runs = [pool.submit(check_case, *check, options.jdk, reference) for check in checks]
        problems = [problem for each in runs for problem in each.result()]
    if not options.targets:
        problems += untested_intrinsics(everything)
    for problem in problems:
        print(problem)
    checked = sum(len(expectations) for _, expectations in checks)
    skipped = len(everything) - checked
    print(f"ir: {checked} checked, {len(problems)} failed, {skipped} need another processor")
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())
