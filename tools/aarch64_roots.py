"""Unpacks Debian's packages for AArch64 into $BROMO_AARCH64_ROOTS, unless they are there already.

`sysroot` is what Bromo is compiled against: Debian 12's, so that the result runs there too.
`runtime` is what it runs over under emulation: Debian 13's, the first to have a JDK 25.
"""

import os
import shutil
import sys
from pathlib import Path

from debian13 import archive, filling

LIBRARIES = """libcapstone-dev libcli11-dev libdeflate-dev libdw-dev libfmt-dev libgmock-dev
    librapidcheck-dev libstdc++-12-dev libxxhash-dev nlohmann-json3-dev robin-map-dev zlib1g-dev"""
RUNTIME = "libdw1t64 openjdk-25-jdk-headless"


def fetch(root: Path, suite: str, packages: str) -> None:
    listing = root / "packages.txt"
    if listing.exists() and listing.read_text() == packages:
        return
    print(f"dev: fetching Debian's {suite} for AArch64 into {root}", file=sys.stderr)
    with archive(suite, "arm64") as debian, filling(root, has_own_glibc=True) as staging:
        debian.unpack_with_dependencies(packages.split(), staging)
        if not (staging / "lib").exists():
            (staging / "lib").symlink_to("usr/lib")
        (staging / listing.name).write_text(packages)
        shutil.rmtree(root, ignore_errors=True)


if __name__ == "__main__":
    roots = Path(os.environ["BROMO_AARCH64_ROOTS"])
    fetch(roots / "sysroot", "bookworm", LIBRARIES)
    fetch(roots / "runtime", "trixie", RUNTIME)
    # The VM loads the disassembler whose header it was compiled with.
    capstone = "usr/lib/aarch64-linux-gnu/libcapstone.so.4"
    if not (roots / "runtime" / capstone).exists():
        shutil.copy(roots / "sysroot" / capstone, roots / "runtime" / capstone)
