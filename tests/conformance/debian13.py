"""Debian 13's packages of OpenJDK 25, which follow its updates: the JDK, and its tests.

They are unpacked into the user's cache. Nothing is installed.
"""

import os
import shutil
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "bromo-openjdk"
KEY = "/usr/share/keyrings/debian-archive-keyring.gpg"
NEWER_GLIBC = b"GLIBC_2.38\0"
OLDER_GLIBC, OLDER_GLIBC_HASH = b"GLIBC_2.27\0", 0x06969187
C23_PREFIX = b"__isoc23_"


def run(*command: str | Path, cwd: Path | None = None) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


class Archive:
    """Debian on this machine's mirror, through an apt whose state is in a folder of its own."""

    def __init__(self, folder: Path, suite: str, architecture: str | None) -> None:
        self.folder = folder
        self.architecture = architecture or run("dpkg", "--print-architecture").strip()
        for part in ("archives/partial", "lists/partial", "parts"):
            (folder / part).mkdir(parents=True)
        query = ["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)"]
        mirror = next(uri for uri in run(*query).split() if uri.endswith("/debian/"))
        sources = (
            f"{kind} [signed-by={KEY}] {mirror} {suite} main\n" for kind in ("deb", "deb-src")
        )
        (folder / "sources.list").write_text("".join(sources))
        self.apt_get("update")

    def apt_get(self, *words: str) -> str:
        settings = {
            "Dir::Etc::SourceList": self.folder / "sources.list",
            "Dir::Etc::SourceParts": self.folder / "parts",
            "Dir::State::Lists": self.folder / "lists",
            "Dir::State::status": os.devnull,
            "Dir::Cache": self.folder,
            "APT::Architecture": self.architecture,
            "APT::Architectures": self.architecture,
            "APT::Sandbox::User": "root",
        }
        options = (f"-o{name}={value}" for name, value in settings.items())
        return run("apt-get", "-qq", *options, *words, cwd=self.folder)

    def version(self, package: str) -> str:
        return self.apt_get("download", "--print-uris", package).split()[1].split("_")[1]

    def unpack(self, package: str, into: Path, *tar_words: str) -> None:
        self.apt_get("download", package)
        into.mkdir(parents=True, exist_ok=True)
        listing = ["dpkg-deb", "--fsys-tarfile", str(next(self.folder.glob(f"{package}_*.deb")))]
        with subprocess.Popen(listing, stdout=subprocess.PIPE) as tar:
            subprocess.run(["tar", "-x", "-C", into, *tar_words], stdin=tar.stdout, check=True)

    def unpack_with_dependencies(self, packages: list[str], into: Path) -> None:
        self.apt_get("install", "--yes", "--download-only", "--no-install-recommends", *packages)
        for package in sorted(self.folder.glob("archives/*.deb")):
            run("dpkg-deb", "--extract", package, into)


@contextmanager
def archive(suite: str = "trixie", architecture: str | None = None) -> Iterator[Archive]:
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        yield Archive(Path(folder), suite, architecture)


def accept_older_glibc(file: Path) -> None:
    """Has a program or library ask for any version of what it takes from glibc 2.38, and for
    `strtol` and the like in place of their C23 forms. It then runs on Debian 12."""
    elf = bytearray(file.read_bytes())
    if not elf.startswith(b"\x7fELF") or NEWER_GLIBC not in elf:
        return

    def read(layout: str, offset: int) -> tuple[int, ...]:
        return struct.unpack_from("<" + layout, elf, offset)

    (table,), (count,) = read("Q", 0x28), read("H", 0x3C)
    headers = [read("IIQQQQII", table + 64 * index) for index in range(count)]
    by_type = {header[1]: header[4:] for header in headers}
    dynamic_symbols, symbol_versions, version_needs = 11, 0x6FFFFFFF, 0x6FFFFFFE
    symbols, symbols_bytes, strings_section, _ = by_type[dynamic_symbols]
    strings, versions = headers[strings_section][4], by_type[symbol_versions][0]
    need, _, _, libraries = by_type[version_needs]

    any_version, newer = 1, set()
    for _ in range(libraries):
        _, entries, _, first, next_library = read("HHIII", need)
        entry = need + first
        for _ in range(entries):
            _, _, version, name, next_entry = read("IHHII", entry)
            if elf.startswith(NEWER_GLIBC, strings + name):
                newer.add(version)
                struct.pack_into("<I", elf, entry, OLDER_GLIBC_HASH)
            entry += next_entry
        need += next_library
    for index in range(symbols_bytes // 24):
        if read("H", versions + 2 * index)[0] in newer:
            struct.pack_into("<H", elf, versions + 2 * index, any_version)
            (name,) = read("I", symbols + 24 * index)
            if elf.startswith(C23_PREFIX, strings + name):
                struct.pack_into("<I", elf, symbols + 24 * index, name + len(C23_PREFIX))
    file.write_bytes(elf.replace(NEWER_GLIBC, OLDER_GLIBC))


@contextmanager
def filling(folder: Path, has_own_glibc: bool = False) -> Iterator[Path]:
    """A folder to unpack into, which is made to run here and takes its name once it is whole."""
    staging = folder.with_name(folder.name + ".new")
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir(parents=True)
    yield staging
    for path in list(staging.rglob("*")):
        if path.is_symlink():
            if (target := path.readlink()).is_absolute():
                path.unlink()
                path.symlink_to(folder / target.relative_to("/"))
        elif has_own_glibc:
            continue
        elif path.is_file() and (path.suffix == ".so" or os.access(path, os.X_OK)):
            accept_older_glibc(path)
    staging.rename(folder)


def newest_jdk() -> Path:
    """The home of the current update of the stock JDK 25."""
    with archive() as debian:
        root = CACHE / f"jdk-{debian.version('openjdk-25-jdk-headless').split('+')[0]}"
        if not root.exists():
            with filling(root) as staging:
                for package in ("openjdk-25-jre-headless", "openjdk-25-jdk-headless"):
                    debian.unpack(package, staging)
    return next(root.glob("usr/lib/jvm/java-25-openjdk-*"))


def fetch_tests(folder: Path) -> None:
    """Leaves the tests in `test`, their native code in `native` and jtreg's jars in `jars`. Of the
    source package only the tests are unpacked."""
    if folder.exists():
        return
    print("fetching OpenJDK's tests, about 300 MB", file=sys.stderr)
    with archive() as debian, filling(folder) as staging:
        debian.apt_get("source", "--download-only", "openjdk-25")
        source = next(debian.folder.glob("openjdk-25_*.orig.tar.*"))
        parts = [f"*/test/{part}" for part in ("lib", "hotspot", "jdk")]
        matching = ["--strip-components=1", "--wildcards", "--no-wildcards-match-slash", *parts]
        run("tar", "-xf", source, "-C", staging, *matching)
        debian.unpack("jtreg8", staging / "jars", "--strip-components=5", "./usr/share/jtreg/lib")
        native = ["--strip-components=6", "--wildcards", "./usr/lib/jvm/*/testsuite/*/jtreg/native"]
        debian.unpack("openjdk-25-testsupport", staging / "native", *native)


if __name__ == "__main__":
    print(newest_jdk())
