"""Runs jcstress in each tier and under back-to-back collections. It wants two idle cores."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
OUTPUT = ROOT / "build/jcstress"
BASE_JDK = Path(os.environ["BROMO_BASE_JDK"])
COPY_DEPENDENCIES = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies"
# A fork is short, so the optimizer comes early.
OPTIMIZED = "-Xbatch -XX:CompileThresholdScaling=0.2"
MODES = {
    "interpreter": "-Xint",
    "baseline": "-XX:-UseOptimizer",
    "optimizer": OPTIMIZED,
    "collections": f"{OPTIMIZED} -XX:+StressConcurrentCycles -XX:+StressEvacuationFailure",
}
# Two plain increments, which lose an update in any tier if they really race.
CONTROL = "org.openjdk.jcstress.samples.APISample_01_Simple"


def unpack_samples(jar: Path, folder: Path) -> None:
    """Without the runners of their own release, and with the newer harness's name for one field."""
    folder.mkdir()
    for file in zipfile.Path(jar, "org/openjdk/jcstress/samples/").iterdir():
        if not file.name.endswith("_jcstress.java"):
            text = file.read_text("utf-8").replace("UnsafeHolder.U.", "UnsafeHolder.UNSAFE.")
            (folder / file.name).write_text(text, "utf-8")


def build() -> str:
    """Gives the class path."""
    jars, samples, classes = OUTPUT / "jars", OUTPUT / "samples", OUTPUT / "classes"
    for folder in (jars, samples, classes):
        shutil.rmtree(folder, ignore_errors=True)
    maven = ["mvn", "-B", "-q", "-f", str(HERE / "pom.xml"), COPY_DEPENDENCIES]
    subprocess.run([*maven, f"-DoutputDirectory={jars}"], check=True, stdout=sys.stderr)
    unpack_samples(next(jars.glob("*-sources.jar")), samples)
    sources = [*HERE.rglob("*.java"), *samples.iterdir()]
    javac = [str(BASE_JDK / "bin/javac"), "-J-XX:TieredStopAtLevel=1", "-proc:full", "-nowarn"]
    libraries = ":".join(str(jar) for jar in jars.iterdir() if "-sources" not in jar.name)
    subprocess.run(
        [*javac, "-Xlint:-removal", "-cp", libraries, "-d", classes, *sources], check=True
    )
    return f"{classes}:{libraries}"


def passes(mode: str, class_path: str, options: argparse.Namespace) -> bool:
    folder = OUTPUT / mode
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    command = [
        *(str(options.jdk.resolve() / "bin/java"), "-cp", class_path, "org.openjdk.jcstress.Main"),
        *("-v", "-t", options.tests, "-f", "1", "-fsm", "1", "-iters", "1"),
        *("-time", str(options.milliseconds), "-jvmArgs", MODES[mode]),
        # Split compilation needs HotSpot's compiler directives.
        *("-sc", "false"),
    ]
    with (folder / "log.txt").open("w") as log:
        environment = {**os.environ, "XDG_CACHE_HOME": os.devnull}
        run = subprocess.run(command, cwd=folder, env=environment, stdout=log, stderr=log)
    output = (folder / "log.txt").read_text()
    totals = re.findall(r"\(Results: ((\d+) planned; (\d+) passed.*)\)", output)
    summary, planned, passed = totals[-1] if totals else ("no results", "", "0")
    has_passed = run.returncode == 0 and planned == passed != "0"
    print(f"{'ok  ' if has_passed else 'FAIL'} {mode}: {summary}; see {folder}", flush=True)
    interesting = output.partition("Interesting tests")[2].partition("Failed tests")[0]
    if re.search(options.tests, CONTROL) and CONTROL not in interesting:
        print("     the control lost no update, so the actors hardly ran side by side")
    return has_passed


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev jcstress", description=__doc__)
    parser.add_argument("--mode", action="append", choices=MODES, help="all of them by default")
    parser.add_argument("--tests", default=".", help="a pattern for the names of the tests")
    parser.add_argument("--milliseconds", type=int, default=1500, help="for each test and mode")
    parser.add_argument("--jdk", type=Path, default=ROOT / "build/jdk")
    options = parser.parse_args()
    class_path = build()
    results = [passes(mode, class_path, options) for mode in options.mode or MODES]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
