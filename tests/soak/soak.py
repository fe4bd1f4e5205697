"""Keeps a server under load while it redeploys, is redefined and is inspected.

Every answer must be HotSpot's, and what the server uses must not grow.
"""

import argparse
import http.client
import itertools
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

SOURCES = Path(__file__).resolve().parent
BASE_JDK = Path(os.environ["BROMO_BASE_JDK"])
MB = 1 << 20
HEAP_MB = 256
HEAP_ADDRESSES = range(2048 * MB, (2048 + HEAP_MB) * MB)
CLIENTS = 8
SAMPLES = 12
PATIENCE_SECONDS = 120
# Before that, the compilers have not settled.
SHORTEST_JUDGED_MINUTES = 10
# How far the last third of the samples may lie above the middle third.
ALLOWED_GROWTH = {
    "resident_mb": 16.0,
    "native_mb": 6.0,
    "heap_mb": 1.5,
    "metadata_mb": 0.5,
    "code_mb": 2.0,
    "classes": 60,
    "threads": 4,
    "files": 4,
}
# Each command, with a pattern that its output must have.
INSPECTIONS = [
    (["threads", "--locals", "--virtual"], '"Deployer"'),
    (["histogram"], r" 64 +\d+ +Sessions\$Account"),
    (["retained"], "AtomicReferenceArray"),
    (["regions"], "old"),
    (["why", "Sessions$Account"], "of 64 are held"),
    (["dump", "heap.hprof", "--force"], ""),
    (["profile", "profile.html", "--seconds", "1", "--force"], ""),
]


class SoakError(Exception):
    pass


@dataclass
class Soak:
    jdk: Path
    folder: Path
    pid: int
    port: int
    seconds: float
    over: threading.Event

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)


def get(connection: http.client.HTTPConnection, path: str) -> str:
    connection.request("GET", path)
    return connection.getresponse().read().decode()


def send_requests(soak: Soak, answers: list[list[str]], seed: int, interval: float) -> int:
    chooser = random.Random(seed)
    connection = soak.connect()
    count = 0
    while not soak.over.wait(chooser.uniform(0, 2 * interval)):
        path, expected = chooser.choice(answers)
        if (actual := get(connection, path)) != expected:
            raise SoakError(f"{path} gave {actual!r}, and on HotSpot {expected!r}")
        count += 1
        if count % 100 == 0:
            connection.close()  # The next request opens another.
    connection.close()
    return count


def inspect(soak: Soak) -> int:
    interval = min(20, soak.seconds / (2 * len(INSPECTIONS)))
    count = 0
    for (name, *arguments), expected in itertools.cycle(INSPECTIONS):
        if soak.over.wait(interval):
            break
        command = [str(soak.jdk / "bin/bromo"), name, str(soak.pid), *arguments]
        result = subprocess.run(
            command, cwd=soak.folder, capture_output=True, text=True, timeout=PATIENCE_SECONDS
        )
        if result.returncode != 0 or not re.search(expected, result.stdout):
            raise SoakError(f"bromo {name} gave\n{result.stdout[:3000]}{result.stderr}")
        count += 1
    return count


def resident_outside_heap(process: Path) -> int:
    """The heap's own pages come and go with the collector's choice of sizes."""
    mappings = re.findall(
        r"^([0-9a-f]+)-.*?^Anonymous: +(\d+)", (process / "smaps").read_text(), re.M | re.S
    )
    return 1024 * sum(int(kb) for start, kb in mappings if int(start, 16) not in HEAP_ADDRESSES)


def sample(soak: Soak) -> dict[str, float]:
    process = Path(f"/proc/{soak.pid}")
    connection = soak.connect()
    usage = json.loads(get(connection, "/usage"))
    connection.close()
    status = dict(line.split(":", 1) for line in (process / "status").read_text().splitlines())
    return {
        "resident_mb": int(status["RssAnon"].split()[0]) / 1024,
        "native_mb": resident_outside_heap(process) / MB,
        **{f"{pool}_mb": usage.pop(pool) / MB for pool in ("heap", "metadata", "code")},
        "threads": int(status["Threads"]),
        "files": len(list((process / "fd").iterdir())),
        **usage,
    }


def watch_usage(soak: Soak) -> list[dict[str, float]]:
    """A sample forces a collection, so there are few: the collector is mostly left to itself."""
    samples: list[dict[str, float]] = []
    while len(samples) < SAMPLES and not soak.over.wait(soak.seconds / SAMPLES):
        samples.append(sample(soak))
        if len(samples) == 1:
            print("".join(f"{name:>14}" for name in samples[0]))
        print("".join(f"{round(value, 2):14}" for value in samples[-1].values()), flush=True)
    soak.over.set()
    return samples


def judge_growth(samples: list[dict[str, float]]) -> None:
    third = SAMPLES // 3
    leaks = []
    for name, allowed in ALLOWED_GROWTH.items():
        middle, last = (
            statistics.median(each[name] for each in samples[start : start + third])
            for start in (third, 2 * third)
        )
        if last - middle > allowed:
            leaks.append(f"{name} grew from {middle:.1f} to {last:.1f}")
    if leaks:
        raise SoakError("; ".join(leaks))


def load(soak: Soak, answers: list[list[str]], rate: float) -> None:
    counters: list[Callable[[], int]] = [
        partial(inspect, soak),
        *(partial(send_requests, soak, answers, seed, CLIENTS / rate) for seed in range(CLIENTS)),
    ]
    with ThreadPoolExecutor(len(counters) + 1) as pool:
        try:
            counts = [pool.submit(counter) for counter in counters]
            samples = pool.submit(watch_usage, soak)
            everything: list[Future[Any]] = [*counts, samples]
            wait(everything, return_when=FIRST_EXCEPTION)
        finally:
            soak.over.set()
    inspections, *requests = (count.result() for count in counts)
    print(f"soak: {sum(requests):,} right answers and {inspections} inspections")
    if soak.seconds < 60 * SHORTEST_JUDGED_MINUTES:
        print(f"soak: growth is judged only over {SHORTEST_JUDGED_MINUTES} minutes or more")
        samples.result()
    else:
        judge_growth(samples.result())
        print("soak: nothing grew")


def build(folder: Path) -> None:
    """The application goes into a folder of its own, off the class path."""
    classes, manifest = folder / "classes", folder / "manifest"
    quick = "-J-XX:TieredStopAtLevel=1"
    sources = SOURCES.glob("*.java")
    subprocess.run([BASE_JDK / "bin/javac", quick, "-g", "-d", classes, *sources], check=True)
    (folder / "shop").mkdir()
    for file in classes.glob("Shop*.class"):
        file.rename(folder / "shop" / file.name)
    manifest.write_text("Main-Class: Server\nPremain-Class: Agent\nCan-Retransform-Classes: true\n")
    jar = folder / "server.jar"
    subprocess.run([BASE_JDK / "bin/jar", "cfm", jar, manifest, "-C", classes, "."], check=True)


def run(options: argparse.Namespace, folder: Path) -> None:
    build(folder)
    program = ["-jar", str(folder / "server.jar"), str(folder / "shop")]
    oracle = [str(BASE_JDK / "bin/java"), "-XX:TieredStopAtLevel=1", *program, "answers"]
    answers = [line.split() for line in subprocess.check_output(oracle, text=True).splitlines()]
    jdk = options.jdk.resolve()
    command = [
        str(jdk / "bin/java"),
        *(
            f"-Xmx{HEAP_MB}m",
            f"-javaagent:{folder}/server.jar",
            "-Dsun.net.httpserver.nodelay=true",
            "--enable-native-access=ALL-UNNAMED",
        ),
        *options.options.split(),
        *program,
    ]
    with subprocess.Popen(
        command,
        env={**os.environ, "XDG_CACHE_HOME": str(folder)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as server:
        assert server.stdin is not None and server.stdout is not None
        try:
            port = int(server.stdout.readline())
            soak = Soak(jdk, folder, server.pid, port, 60 * options.minutes, threading.Event())
            load(soak, answers, options.rate)
            server.stdin.close()
            if (status := server.wait(PATIENCE_SECONDS)) != 0:
                raise SoakError(f"the server ended with status {status}")
        finally:
            server.kill()


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev soak", description=__doc__)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--rate", type=float, default=200, help="most requests a second")
    parser.add_argument("--jdk", type=Path, default=SOURCES.parents[1] / "build/jdk")
    parser.add_argument("--options", default="", help="more options for the server's JVM")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        try:
            run(options, Path(folder))
        except (SoakError, OSError, subprocess.TimeoutExpired) as problem:
            sys.exit(f"soak: failed: {problem}")


if __name__ == "__main__":
    main()
