"""Runs clang-tidy on all C++, skipping each file that was clean with the same contents."""

import hashlib
import os
import platform
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

from layers import SOURCES, includes_of

ROOT = SOURCES.parent
TESTS = ROOT / "tests"
CLEAN = ROOT / "build/tidy"
SETTINGS = [ROOT / ".clang-tidy", ROOT / "cmake/compiler.cmake"]


@cache
def digest_with_includes(file: Path) -> bytes:
    paths = (folder / name for name in includes_of(file) for folder in (SOURCES, TESTS))
    included = (digest_with_includes(path) for path in paths if path.exists())
    return hashlib.sha256(file.read_bytes() + b"".join(included)).digest()


def is_clean(preset: str, file: Path) -> bool:
    settings = b"".join(path.read_bytes() for path in SETTINGS)
    marker = CLEAN / hashlib.sha256(settings + digest_with_includes(file)).hexdigest()
    if marker.exists():
        return True
    command = ["clang-tidy-19", "--quiet", "-p", str(ROOT / "build" / preset), str(file)]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode == 0:
        marker.touch()
    else:
        print(result.stdout or result.stderr, end="", flush=True)
    return result.returncode == 0


def are_clean(preset: str, files: list[Path]) -> bool:
    CLEAN.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return all(list(pool.map(partial(is_clean, preset), files)))


def all_files() -> list[Path]:
    return sorted([*SOURCES.rglob("*.cpp"), *TESTS.rglob("*.cpp")])


def all_clean() -> bool:
    """All but the other instruction set's files, which the checked build does not compile."""
    other = "x64" if platform.machine() == "aarch64" else "arm64"
    return are_clean("checked", [file for file in all_files() if file.parent.name != other])
