"""Runs the tests and linters. Every stage runs even if an earlier one fails, except the build."""

import argparse
import os
import platform
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import aarch64_slice
import layers
import portability
import references
import tidy

ROOT = Path(__file__).resolve().parents[1]


def succeeds(*command: str | Path) -> bool:
    return subprocess.run(command, cwd=ROOT).returncode == 0


def files(*patterns: str) -> list[Path]:
    return sorted(path for pattern in patterns for path in ROOT.glob(pattern))


def check_format() -> bool:
    sources = files("src/**/*.h", "src/**/*.cpp", "tests/**/*.h", "tests/**/*.cpp")
    return succeeds("clang-format-19", "--dry-run", "--Werror", *sources)


def finds_nothing(find_faults: Callable[[], Iterator[str]]) -> bool:
    faults = list(find_faults())
    for fault in faults:
        print(fault)
    return not faults


def python_linters() -> Path:
    """The folder of ruff and mypy, which are installed on first use."""
    wanted, venv = ROOT / "tools/requirements.txt", ROOT / "build/venv"
    installed = venv / wanted.name
    if not installed.exists() or installed.read_bytes() != wanted.read_bytes():
        subprocess.run([sys.executable, "-m", "venv", "--clear", venv], check=True)
        subprocess.run([venv / "bin/python", "-m", "pip", "install", "-qr", wanted], check=True)
        shutil.copy(wanted, installed)
    return venv / "bin"


def page_linters() -> Path:
    """The folder in which ESLint and TypeScript are installed on first use."""
    wanted, folder = ROOT / "tools/package.json", ROOT / "build/node"
    installed = folder / "installed.json"
    folder.mkdir(parents=True, exist_ok=True)
    if not installed.exists() or installed.read_bytes() != wanted.read_bytes():
        shutil.copy(wanted, folder)
        subprocess.run(["npm", "install", "--silent", "--no-audit"], cwd=folder, check=True)
        shutil.copy(wanted, installed)
    # The configuration finds its imports beside itself.
    shutil.copy(ROOT / "tools/eslint.config.mjs", folder)
    return folder


def check_scripts() -> bool:
    linters, node = python_linters(), page_linters()
    python = files("tools/*.py", "tests/**/*.py", "tests/java/compare")
    results = [
        succeeds("shellcheck", "dev", ".ci/run", *files("packaging/[jp]*", "tests/*/*/run-tests")),
        succeeds(linters / "ruff", "format", "--quiet", "--diff", *python),
        succeeds(linters / "ruff", "check", "--quiet", *python),
        succeeds(linters / "python", "-m", "mypy", "--no-error-summary", *python),
        succeeds(node / "node_modules/.bin/eslint", "-c", node / "eslint.config.mjs", "src/pages"),
        succeeds(node / "node_modules/.bin/tsc", "--project", "src/pages"),
    ]
    return all(results)


def run_unit_tests() -> bool:
    return succeeds("ctest", "--preset", "checked", "-j", str(len(os.sched_getaffinity(0))))


def run_java_tests() -> bool:
    return succeeds(sys.executable, "tests/java/run_modes.py")


def check_ir_lines() -> bool:
    return succeeds(sys.executable, "tests/java/check_ir.py")


def run_command_tests() -> bool:
    def run(module: Path) -> bool:
        command = [sys.executable, "-m", "unittest", module.stem]
        result = subprocess.run(command, cwd=module.parent, capture_output=True, text=True)
        print(f"{module.stem}: {result.stdout}{result.stderr}", flush=True)
        return result.returncode == 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return all(list(pool.map(run, files("tests/commands/test_*.py"))))


def run_random_programs() -> bool:
    return succeeds(sys.executable, "tests/fuzz/fuzz.py", "--programs", "400")


def replay_parser_inputs() -> bool:
    return succeeds(sys.executable, "tests/fuzzers/fuzz_parsers.py", "--replay")


def race_briefly() -> bool:
    brief = ["--mode", "collections", "--tests", "^races", "--milliseconds", "100"]
    return succeeds(sys.executable, "tests/jcstress/race.py", *brief)


def soak_briefly() -> bool:
    stressed = ["--jdk", "build/checked/jdk", "--options=-XX:+StressConcurrentCycles"]
    return succeeds(sys.executable, "tests/soak/soak.py", "--minutes", "0.3", *stressed)


def run_conformance_slice() -> bool:
    slice_file = "@tests/conformance/slice.txt"
    return succeeds(sys.executable, "tests/conformance/conformance.py", "--afresh", slice_file)


def compile_benchmarks() -> bool:
    return succeeds(sys.executable, "tests/java/compile_benchmarks.py")


# Each stage, with the presets that have to be built for it.
STAGES: dict[str, tuple[Callable[[], bool], list[str]]] = {
    "format": (check_format, []),
    "layers": (partial(finds_nothing, layers.violations), []),
    "references": (partial(finds_nothing, references.dangling), []),
    "scripts": (check_scripts, []),
    "unit": (run_unit_tests, ["checked"]),
    "commands": (run_command_tests, ["release"]),
    "java": (run_java_tests, ["checked", "release"]),
    "ir": (check_ir_lines, ["release"]),
    "conformance": (run_conformance_slice, ["release"]),
    "fuzz": (run_random_programs, ["checked"]),
    "parsers": (replay_parser_inputs, ["checked", "release"]),
    "races": (race_briefly, ["release"]),
    "soak": (soak_briefly, ["checked"]),
    "benchmarks": (compile_benchmarks, []),
    "portability": (portability.check, ["portable"]),
    "aarch64": (aarch64_slice.check, []),
    "tidy": (tidy.all_clean, ["checked"]),
}


def timed(name: str, action: Callable[[], bool]) -> bool:
    print(f"== {name}", flush=True)
    start = time.monotonic()
    passed = action()
    print(
        f"== {name}: {'ok' if passed else 'FAILED'} in {time.monotonic() - start:.0f} s", flush=True
    )
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev test", description=__doc__)
    parser.add_argument("stages", nargs="*", help=f"of {', '.join(STAGES)}; all by default")
    names = parser.parse_args().stages or list(STAGES)
    if unknown := [name for name in names if name not in STAGES]:
        parser.error(f"no stage is called {unknown[0]}; choose from {', '.join(STAGES)}")

    if "portability" in names and not portability.has_oldest_glibc():
        print("== portability: SKIPPED, since only micromamba can fetch glibc 2.28")
        names.remove("portability")

    if "aarch64" in names and platform.machine() == "aarch64":
        print("== aarch64: SKIPPED, since the other stages run on that processor here")
        names.remove("aarch64")

    built: set[str] = set()
    failed = []
    for name in names:
        stage, presets = STAGES[name]
        for preset in (preset for preset in presets if preset not in built):
            if not timed(f"build {preset}", partial(succeeds, "./dev", "build", preset)):
                return 1
            built.add(preset)
        if not timed(name, stage):
            failed.append(name)
    if failed:
        print(f"These stages failed: {', '.join(failed)}")
    print(f"stages: {len(names) - len(failed)} passed, {len(failed)} failed")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
