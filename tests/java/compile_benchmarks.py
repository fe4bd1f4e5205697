"""Compiles the benchmark cases, which take too long to run in CI, so that none breaks unnoticed."""

from cases import SUITE, Case, build, find_jars, find_reference, install


def main() -> None:
    cases = [Case.read(source) for source in sorted(SUITE.parents[1].glob("benchmarks/*/*.java"))]
    cases = [case for case in cases if not case.get("workload")]  # Their downloads are too large.
    install([package for case in cases for package in case.get("packages")])
    reference = find_reference()
    for case in cases:
        build(case, find_jars(case), reference)
    print(f"{len(cases)} benchmarks compile")


if __name__ == "__main__":
    main()
