"""Packs a build's JDK, with everything that it links to, as a tarball and as a Debian package."""

import argparse
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from portability import OLDEST_GLIBC, glibc_imports

ROOT = Path(__file__).resolve().parents[1]
DEBIAN_HOME = Path("/usr/lib/jvm/bromo-25")
CERTIFICATES = "lib/security/cacerts"
# The Debian packages whose code is compiled into Bromo, and whose notices therefore go with it.
EMBEDDED = ["libcli11-dev", "libfmt-dev", "libxxhash-dev", "nlohmann-json3-dev", "robin-map-dev"]
# By a JDK's OS_ARCH: the names in a tarball's and in a Debian package's.
ARCHITECTURES = {"x86_64": ("x64", "amd64"), "aarch64": ("aarch64", "arm64")}


def processor_of(jdk: Path) -> str:
    found = re.findall(r'OS_ARCH="(.*)"', (jdk / "release").read_text())[0]
    return "x86_64" if found == "amd64" else str(found)


def bromo_version() -> str:
    return str(re.findall(r'kVmVersion = "(.*)"', (ROOT / "src/base/version.h").read_text())[0])


def copy_jdk(jdk: Path, home: Path) -> None:
    # A distribution's JDK has links to parts that it ships separately, such as the sources.
    def broken_links(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if not Path(folder, name).exists()]

    shutil.copytree(jdk, home, ignore=broken_links)
    (home / "man/man1/jhsdb.1").unlink(missing_ok=True)
    # Debian's JDK makes its certificates when it is installed, so one that was unpacked has none.
    if not (certificates := home / CERTIFICATES).exists():
        shutil.copy(Path(os.environ["BROMO_BASE_JDK"], CERTIFICATES), certificates)
    notices = home / "legal/bromo"
    notices.mkdir()
    shutil.copy(ROOT / "LICENSE", notices)
    for package in EMBEDDED:
        if (notice := Path("/usr/share/doc", package, "copyright")).exists():
            shutil.copy(notice, notices / package.removesuffix("-dev"))


def write_tarball(home: Path, name: str, output: Path) -> Path:
    tarball = output / f"{name}-linux-{ARCHITECTURES[processor_of(home)][0]}.tar.gz"
    renaming = f"--transform=s|^{home.name}|{name}|"
    tar = ["tar", "-I", "gzip -3", "--owner=0", "--group=0", "--sort=name", renaming]
    subprocess.run([*tar, "-cf", tarball, "-C", home.parent, home.name], check=True)
    return tarball


def installed_dependencies(home: Path, binaries: list[Path]) -> str:
    """dpkg-shlibdeps insists on a source tree, and knows only this machine's libraries."""
    with tempfile.TemporaryDirectory() as tree:
        Path(tree, "debian").mkdir()
        Path(tree, "debian/control").touch()
        command = ["dpkg-shlibdeps", "-O", "--ignore-missing-info"]
        libraries = [f"-l{home}/lib", f"-l{home}/lib/server"]
        found = subprocess.run(
            [*command, *libraries, *binaries], cwd=tree, capture_output=True, text=True
        )
    if found.returncode != 0:  # Otherwise it only warns that the JDK's libraries have no version.
        sys.exit(found.stderr)
    return found.stdout.strip().removeprefix("shlibs:Depends=")


def library_dependencies(home: Path) -> str:
    """Of what runs without a display."""
    binaries = [home / "lib/server/libjvm.so", home / "lib/libzip.so", *home.glob("bin/bromo")]
    if processor_of(home) == platform.machine():
        depends = installed_dependencies(home, binaries)
    else:
        depends = "libc6 (any), libdw1, libelf1, libstdc++6, zlib1g"
        binaries += home.glob("lib/*.so")
    # dpkg-shlibdeps would ask for glibc 2.34 for any thread function, which moved into libc then.
    versions = [version for binary in binaries for version in glibc_imports(binary).values()]
    major, minor = max(OLDEST_GLIBC, *versions)
    return re.sub(r"libc6 \(.*?\)", f"libc6 (>= {major}.{minor})", depends)


def write_debian_package(tree: Path, home: Path, output: Path) -> Path:
    values = {
        "ARCHITECTURE": ARCHITECTURES[processor_of(home)][1],
        "DISASSEMBLER": "libzydis4.0" if processor_of(home) == "x86_64" else "libcapstone4",
        "HOME": str(DEBIAN_HOME),
        "VERSION": bromo_version(),
        "DEPENDS": library_dependencies(home),
        "KIBIBYTES": str(sum(file.stat().st_size for file in home.rglob("*")) // 1024),
    }
    (tree / "DEBIAN").mkdir(mode=0o755)
    for name in "control", "postinst", "prerm":
        file = Path(shutil.copy(ROOT / "packaging" / name, tree / "DEBIAN"))
        file.write_text(re.sub(r"@(\w+)@", lambda match: values[match[1]], file.read_text()))
    package = output / f"bromo-25-jdk_{values['VERSION']}_{values['ARCHITECTURE']}.deb"
    build = ["dpkg-deb", "--root-owner-group", "-Zzstd", "-z3", "--build"]
    subprocess.run([*build, tree, package], check=True, stdout=subprocess.DEVNULL)
    return package


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev package", description=__doc__)
    parser.add_argument("--jdk", type=Path, default=ROOT / "build/jdk")
    parser.add_argument("--output", type=Path, default=ROOT / "build/packages", metavar="FOLDER")
    arguments = parser.parse_args()
    output: Path = arguments.output.resolve()
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as staging, ThreadPoolExecutor() as pool:
        tree = Path(staging, "tree")
        home = tree / DEBIAN_HOME.relative_to("/")
        copy_jdk(arguments.jdk, home)
        subprocess.run(["chmod", "-R", "u+w,a+rX,go-w", tree], check=True)
        tarball = pool.submit(write_tarball, home, f"bromo-{bromo_version()}", output)
        print(write_debian_package(tree, home, output), tarball.result(), sep="\n")


if __name__ == "__main__":
    main()
