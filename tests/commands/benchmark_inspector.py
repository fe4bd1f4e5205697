"""Times `bromo` on Bromo against `jhsdb jmap` on HotSpot, with the same program in both."""

import argparse
import os
import re
import struct
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from running import BROMO
from workspace import BASE_JDK, JDK, ROOT

OBJECTS = 7_000_000
RECORDING_BYTES = 25 << 20


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    private_mb: float  # The most that a look every few milliseconds saw.
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:6.2f} s, {self.cpu_seconds:6.2f} s of CPU"


def measure(*command: str | Path) -> Cost:
    private_kb = 0
    with tempfile.TemporaryFile("w+") as output:
        start, earlier = time.monotonic(), os.times()
        with subprocess.Popen(command, stdout=output) as process:
            while process.poll() is None:
                with suppress(OSError, IndexError):
                    status = Path(f"/proc/{process.pid}/status").read_text("utf-8")
                    private_kb = max(private_kb, int(re.findall(r"RssAnon:\s+(\d+)", status)[0]))
                time.sleep(0.005)
        seconds = time.monotonic() - start
        cpu_seconds = sum(os.times()[2:4]) - sum(earlier[2:4])  # Of the children that have ended.
        if process.returncode != 0:
            raise SystemExit(f"{command} failed")
        output.seek(0)
        return Cost(seconds, cpu_seconds, private_kb / 1024, output.read())


@contextmanager
def crowd(jdk: Path, classes: Path, objects: int) -> Iterator[str]:
    heap = f"-Xmx{objects * 48 // 1_000_000 + 64}m"
    command = [str(jdk / "bin/java"), heap, "-cp", str(classes), "Crowd", str(objects)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        if process.stdout.readline() != b"ready\n":
            raise SystemExit(f"{command} failed")
        yield str(process.pid)


def measure_bromo(folder: Path, objects: int) -> dict[str, Cost]:
    with crowd(JDK, folder, objects) as pid:
        costs = {
            "histogram": measure(BROMO, "histogram", pid),
            "dump": measure(BROMO, "dump", pid, folder / "bromo.hprof"),
            "retained": measure(BROMO, "retained", pid),
        }
    dump = folder / "bromo.hprof"
    costs["histogram of the dump"] = measure(BROMO, "histogram", dump)
    costs["retained of the dump"] = measure(BROMO, "retained", dump)
    costs["report of the dump"] = measure(BROMO, "report", dump, folder / "report.html", "--force")
    dump.unlink()
    heap_mb = int(costs["histogram"].output.split()[-1]) / 2**20
    print(f"{objects:,} objects, {heap_mb:.0f} MB:")
    for name, cost in costs.items():
        share = cost.private_mb / heap_mb
        print(f"  bromo {name:22}{cost}, private memory {share:.1%} of the heap")
    return costs


def measure_recordings(folder: Path, scale: int) -> None:
    """A long recording is made of one run of javac on HotSpot, again and again."""
    run, long, page = folder / "run.jfr", folder / "long.jfr", folder / "long.html"
    record = (
        f"-J-XX:StartFlightRecording=filename={run},settings=profile,jdk.ExecutionSample#period=1ms"
    )
    sources = (ROOT / "examples").glob("*.java")
    javac: list[str | Path] = [BASE_JDK / "bin/javac", record, "-d", folder / "classes", *sources]
    subprocess.run(javac, capture_output=True, check=True)
    chunk = bytearray(run.read_bytes())
    times = struct.Struct(">32xQQ")
    start, duration = times.unpack_from(chunk)
    for size in sorted({RECORDING_BYTES, RECORDING_BYTES * scale}):
        with long.open("wb") as file:
            for copy in range(size // len(chunk)):
                struct.pack_into(">Q", chunk, 32, start + copy * duration)
                file.write(chunk)
        cost = measure(BROMO, "recording", long, page, "--force")
        print(
            f"A recording of {size >> 20} MB: {cost},",
            f"private memory {cost.private_mb:.0f} MB,",
            f"a page of {page.stat().st_size / 2**20:.1f} MB",
        )


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev inspector benchmark", description=__doc__)
    parser.add_argument("--no-jhsdb", action="store_true", help="skip it; it takes minutes")
    parser.add_argument("--scale", type=int, default=10, help="of the second heap; 1 skips that")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run(
            [BASE_JDK / "bin/javac", "-d", folder, Path(__file__).with_name("Crowd.java")],
            check=True,
        )
        measure_recordings(folder, arguments.scale)
        ours = measure_bromo(folder, OBJECTS)
        if not arguments.no_jhsdb:
            dump = ["--binaryheap", "--dumpfile", str(folder / "hotspot.hprof")]
            with crowd(BASE_JDK, folder, OBJECTS) as pid:
                for task, options in ("histogram", ["--histo"]), ("dump", dump):
                    seconds = measure(
                        BASE_JDK / "bin/jhsdb", "jmap", "--pid", pid, *options
                    ).seconds
                    ratio = seconds / ours[task].seconds
                    print(f"  jhsdb {task:22}{seconds:7.2f} s, {ratio:.0f} times as long")
        if arguments.scale > 1:
            larger = measure_bromo(folder, OBJECTS * arguments.scale)
            print(
                "  times as much CPU:",
                ", ".join(
                    f"{task} {larger[task].cpu_seconds / ours[task].cpu_seconds:.1f}"
                    for task in ours
                ),
            )


if __name__ == "__main__":
    main()
