"""What CI checks of AArch64, under emulation: unit tests, Java cases and clang-tidy."""

import os
import subprocess
import sys
from pathlib import Path

import tidy

ROOT = Path(__file__).resolve().parents[1]
PRESET = "aarch64-checked"
BUILD = ROOT / "build" / PRESET
# The first has only ARMv8.0, and the second has LSE and the cryptographic instructions too.
OLDEST, NEWER = "cortex-a53", "neoverse-n1"
# Each is a processor, a page size, a mode of run_modes.py and its cases.
JAVA_RUNS = [
    (OLDEST, 65536, "tiered", ["language/Monitors", "jni/JniTable"]),
    (NEWER, 4096, "tiered", ["foreign/ForeignShapes", "optimizer/WrongGuesses"]),
    (NEWER, 4096, "tiered", ["ir/Arm64Patterns"]),
    (NEWER, 16384, "concurrent", ["threads/Continuations", "language/LoaderCycles"]),
    (OLDEST, 4096, "deoptimize", ["bytecodes/Operands", "language/ClassInit"]),
]


def succeeds(*command: str | Path, **environment: str) -> bool:
    return subprocess.run(command, cwd=ROOT, env={**os.environ, **environment}).returncode == 0


def unit_tests_pass(processor: str) -> bool:
    chosen = ["--test-dir", str(BUILD), "-R", "^(target|codegen)$"]
    # The emulator takes long over the reference's long doubles, so those run only once.
    tests = "*" if processor == NEWER else "-MathTest.*"
    command = ["ctest", *chosen, "-j2", "--output-on-failure"]
    return succeeds(*command, QEMU_CPU=processor, GTEST_FILTER=tests)


def check() -> bool:
    """It leaves out the snapshots, which take minutes to write under emulation."""
    if not succeeds("./dev", "build", PRESET, "image", "target_test", "codegen_test"):
        return False
    results = [unit_tests_pass(processor) for processor in (OLDEST, NEWER)]
    for processor, page_bytes, mode, cases in JAVA_RUNS:
        runner = [sys.executable, "tests/java/run_modes.py", "--jdk", str(BUILD / "emulated")]
        machine = {"QEMU_CPU": processor, "QEMU_PAGESIZE": str(page_bytes)}
        results.append(succeeds(*runner, "--mode", mode, *cases, **machine))
    own_files = [file for file in tidy.all_files() if file.parent.name == "arm64"]
    return tidy.are_clean(PRESET, own_files) and all(results)
