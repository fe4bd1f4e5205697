"""Finding, building and running the Java programs that two JDKs are compared on.

docs/testing.md describes the format of a case.
"""

import hashlib
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from difflib import unified_diff
from pathlib import Path

SUITE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "bromo-suite"
DIRECTIVE = re.compile(
    r"^// (packages|jars|workload|flags|args|sources|native|timeout): *(.*)$", re.M
)
METRIC = re.compile(r"^metric (\S+) (\S+)$", re.M)
EMULATED_PATIENCE = 10


@dataclass
class Case:
    source: Path
    directives: dict[str, list[str]]

    @staticmethod
    def read(source: Path) -> "Case":
        directives: dict[str, list[str]] = {}
        for key, value in DIRECTIVE.findall(source.read_text("utf-8")):
            directives.setdefault(key, []).extend(shlex.split(value))
        return Case(source, directives)

    @property
    def name(self) -> str:
        return f"{self.source.parent.name}/{self.source.stem}"

    def get(self, key: str) -> list[str]:
        return self.directives.get(key, [])


@dataclass
class Outcome:
    status: int | str
    stdout: str
    stderr: str
    metrics: dict[str, float]


def vm_name(jdk: Path) -> str:
    banner = subprocess.run([jdk / "bin/java", "-version"], capture_output=True, text=True).stderr
    return banner.strip().rpartition("\n")[2]


def find_reference() -> Path:
    """$REFERENCE_JDK, else the stock JDK that Bromo is built over."""
    finder = ["cmake", "-P", str(SUITE.parents[1] / "cmake/base_jdk.cmake")]
    home = os.environ.get("REFERENCE_JDK") or subprocess.check_output(finder, text=True).strip()
    if not home:
        sys.exit("compare: no stock JDK 25 found; set REFERENCE_JDK")
    return Path(home).absolute()  # Cases run in folders of their own.


def find_cases(targets: list[str]) -> list[Case]:
    sources: list[Path] = []
    for target in targets:
        choices = (SUITE / target, SUITE / f"{target}.java", Path(target).resolve())
        path = next((p for p in choices if p.exists()), None)
        found = [] if path is None else sorted(path.glob("*.java")) if path.is_dir() else [path]
        if not found:
            sys.exit(f"compare: no case matches {target}")
        sources += found
    return [Case.read(source) for source in sources]


def install(packages: list[str]) -> None:
    def missing(package: str) -> bool:
        query = ["dpkg-query", "-Wf", "${db:Status-Status}", package]
        return subprocess.run(query, capture_output=True, text=True).stdout != "installed"

    if wanted := sorted(filter(missing, set(packages))):
        apt = ["sudo"] * (os.geteuid() != 0) + ["apt-get", "-qq", "-o", "DPkg::Lock::Timeout=600"]
        subprocess.run([*apt, "update"], stdout=subprocess.DEVNULL)
        subprocess.run(
            [*apt, "install", "-y", "--no-install-recommends", *wanted],
            check=True,
            stdout=subprocess.DEVNULL,
        )


def find_jars(case: Case) -> list[str]:
    if workload := case.get("workload"):
        downloads = [sys.executable, str(SUITE.parent / "ecosystem/downloads.py"), *workload]
        return subprocess.check_output(downloads, text=True).splitlines()
    if not case.get("jars"):
        return []
    files = subprocess.check_output(["dpkg", "-L", *case.get("packages")], text=True).splitlines()
    jars = [next((f for f in files if f.endswith(f"/{jar}")), None) for jar in case.get("jars")]
    if None in jars:
        absent = case.get("jars")[jars.index(None)]
        sys.exit(f"compare: {case.name}: no listed package has {absent}")
    return [jar for jar in jars if jar]


def build(case: Case, jars: list[str], reference: Path) -> Path:
    """Compile the case with the reference JDK, once per content."""
    sources = [case.source, *(case.source.parent / name for name in case.get("sources"))]
    natives = [case.source.parent / name for name in case.get("native")]
    headers = sorted(case.source.parent.glob("*.h"))
    digest = hashlib.sha256(b"".join(p.read_bytes() for p in [*sources, *natives, *headers]))
    out = CACHE / f"{case.source.stem}-{digest.hexdigest()[:16]}"
    if out.exists():
        return out
    CACHE.mkdir(parents=True, exist_ok=True)
    staging = Path(tempfile.mkdtemp(dir=CACHE))
    classes = staging / "classes"
    javac: list[str | Path] = [
        reference / "bin/javac",
        "-g",
        "-nowarn",
        "-proc:none",
        "-Xlint:none",
        "-XDignore.symbol.file",
        "-J-XX:TieredStopAtLevel=1",
        *(
            flag
            for flag in case.get("flags")
            if flag.startswith(("--add-exports=", "--add-modules="))
        ),
        "-d",
        classes,
    ]
    subprocess.run([*javac, "-cp", ":".join(jars) or classes, *sources], check=True)
    subprocess.run(
        [reference / "bin/jar", "cf", staging / "case.jar", "-C", classes, "."], check=True
    )
    compile_natives(case, "cc", reference, staging)
    return publish(staging, out)


def compile_natives(case: Case, compiler: str | Path, jdk: Path, folder: Path) -> None:
    options = ["-O1", "-shared", "-fPIC", "-pthread", f"-I{jdk}/include", f"-I{jdk}/include/linux"]
    for native in (case.source.parent / name for name in case.get("native")):
        library = folder / f"lib{native.stem}.so"
        subprocess.run([compiler, *options, native, "-o", library], check=True)


def publish(staging: Path, out: Path) -> Path:
    try:
        staging.rename(out)
    except OSError:  # Another run has just built the same case.
        shutil.rmtree(staging)
    return out


def is_emulated(jdk: Path) -> bool:
    """Whether it is one of cmake/emulated.cmake's folders."""
    return (jdk / "bin/cc").exists()


def build_for_emulator(case: Case, built: Path, jdk: Path) -> Path:
    """A copy of a built case, with native libraries for the emulated processor."""
    out = built.with_name(f"{built.name}-emulated")
    if out.exists():
        return out
    staging = Path(tempfile.mkdtemp(dir=CACHE))
    shutil.copytree(built, staging, dirs_exist_ok=True)
    compile_natives(case, jdk / "bin/cc", jdk, staging)
    return publish(staging, out)


def run(
    case: Case,
    jdk: Path,
    flags: list[str],
    built: Path,
    jars: list[str],
    reference: Path,
    patience: float,
    caches: str = "",
) -> Outcome:
    """`caches` is a folder for what the JVM keeps between runs; without one it starts cold."""
    if is_emulated(jdk):
        patience *= EMULATED_PATIENCE
        built = build_for_emulator(case, built, jdk) if case.get("native") else built
    words = [
        *case.get("flags"),
        *flags,
        f"-Djava.library.path={built}",
        "-cp",
        ":".join([f"{built}/case.jar", *jars]),
        case.source.stem,
        *case.get("args"),
    ]
    # GNU time measures the peak: a direct child would inherit this interpreter's as its floor.
    command = [
        "time",
        "-q",
        "-f",
        "\nmetric rss_kb %M",
        str(jdk / "bin/java"),
        *(word.replace("{built}", str(built)) for word in words),
    ]
    env = {**os.environ, "REFERENCE_JDK": str(reference), "LC_ALL": "C.UTF-8"}
    limit = float((case.get("timeout") or ["120"])[0]) * patience
    with (
        tempfile.TemporaryDirectory() as cwd,
        tempfile.TemporaryDirectory() as empty_caches,
        tempfile.TemporaryFile("w+", errors="replace") as out,
        tempfile.TemporaryFile("w+", errors="replace") as err,
    ):
        start = time.perf_counter()
        child = subprocess.Popen(
            command,
            cwd=cwd,
            env={**env, "XDG_CACHE_HOME": caches or empty_caches},
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
            start_new_session=True,
        )
        watchdog = threading.Timer(limit, os.killpg, (child.pid, signal.SIGKILL))
        watchdog.start()
        try:
            _, raw_status, usage = os.wait4(child.pid, 0)
            wall = time.perf_counter() - start
        finally:
            watchdog.cancel()
            with suppress(ProcessLookupError):
                # The case if we were interrupted, and its children.
                os.killpg(child.pid, signal.SIGKILL)
        child.returncode = os.waitstatus_to_exitcode(raw_status)
        out.seek(0)
        err.seek(0)
        stdout, stderr = out.read(), err.read()
    metrics = {"wall_s": wall, "cpu_s": usage.ru_utime + usage.ru_stime}
    metrics |= {name: float(value) for name, value in METRIC.findall(stderr)}
    metrics["rss_mb"] = metrics.pop("rss_kb", 0) / 1024
    return Outcome("timeout" if wall >= limit else child.returncode, stdout, stderr, metrics)


def difference(expected: Outcome, actual: Outcome) -> str | None:
    if expected.status != 0 or not expected.stdout:
        return f"the reference gave no result (exit {expected.status})\n{expected.stderr[-1500:]}"
    if (expected.status, expected.stdout) == (actual.status, actual.stdout):
        absent = expected.metrics.keys() - actual.metrics.keys()
        return f"metrics not reported: {sorted(absent)}" if absent else None
    diff = unified_diff(
        expected.stdout.splitlines(),
        actual.stdout.splitlines(),
        "reference",
        "tested",
        lineterm="",
        n=0,
    )
    return "\n".join(
        [
            f"exit {actual.status}, reference {expected.status}",
            *list(diff)[:30],
            actual.stderr[-1500:],
        ]
    )
