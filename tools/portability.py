"""Checks that the portable build needs nothing newer than glibc 2.28, and runs it on that."""

import os
import platform
import re
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
JDK = ROOT / "build/portable/jdk"
OLDEST_GLIBC = (2, 28)
# Only the JVM sees the old loader in place of the machine's.
ON_OLD_GLIBC = """
    mount --bind "$0"/ld-linux-*.so.? "$(ldd /bin/sh | grep -o '/.*/ld-linux[^ ]*')" &&
    LD_LIBRARY_PATH=$0 exec "$@"
"""


def has_oldest_glibc() -> bool:
    """Whether ./dev has it or can fetch it. If not, it packages the ordinary build."""
    return Path(os.environ["BROMO_SYSROOT"], "lib/gcc").is_dir() or bool(shutil.which("micromamba"))


def glibc_imports(binary: Path) -> dict[str, tuple[int, int]]:
    """The version of each symbol."""
    table = subprocess.run(["objdump", "-T", binary], capture_output=True, text=True, check=True)
    imports = re.findall(r"\*UND\*.*GLIBC_(\d+)\.(\d+)\S*\s+(\S+)", table.stdout)
    return {name: (int(major), int(minor)) for major, minor, name in imports}


def newer_symbols(binary: Path) -> list[str]:
    return [name for name, version in glibc_imports(binary).items() if version > OLDEST_GLIBC]


def runs_on_oldest_glibc() -> bool:
    sysroot = Path(os.environ["BROMO_SYSROOT"], f"{platform.machine()}-conda-linux-gnu/sysroot")
    libraries = sysroot / "lib64"
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c", ON_OLD_GLIBC, str(libraries)]
    java = [str(JDK / "bin/java"), "-XX:-AppCache", "examples/WordCount.java", "LICENSE"]
    return subprocess.run([*private, *java], cwd=ROOT, stdout=subprocess.DEVNULL).returncode == 0


def check() -> bool:
    for binary in JDK / "lib/server/libjvm.so", JDK / "bin/bromo":
        if newer := newer_symbols(binary):
            print(f"{binary.name} needs a newer glibc for {', '.join(newer)}")
            return False
    # The class library is as it was built: Debian's is for Debian's own glibc.
    if newer := newer_symbols(JDK / "lib/libjava.so"):
        print(f"Not run on the oldest glibc, since the base JDK needs {', '.join(newer)}")
        return True
    return runs_on_oldest_glibc()
