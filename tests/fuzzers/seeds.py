"""Makes each target's first inputs, from Seeds.java and from runs of it on Bromo."""

import itertools
import os
import random
import re
import resource
import signal
import struct
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from file_seeds import heap_dump, recording_chunk

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


class NoSeeds(Exception):
    """This system cannot make them."""


def with_version(class_file: bytes, major: int) -> bytes:
    return class_file[:6] + struct.pack(">H", major) + class_file[8:]


def class_with_subroutines() -> bytes:
    """No compiler of today writes `jsr`. Here one subroutine calls another, inside a try range."""
    texts = [b"Old", b"java/lang/Object", b"m", b"(I)I", b"Code"]
    pool = b"".join(struct.pack(">BH", 1, len(text)) + text for text in texts)
    pool += bytes([7, 0, 1, 7, 0, 2])
    code = bytes.fromhex("a8000b 1aac 4e a80005 2dbf 4c 1a990006 a80005 a901 4d 840001 a902")
    body = struct.pack(">HHI", 2, 4, len(code)) + code + struct.pack(">6H", 1, 0, 3, 5, 0, 0)
    method = struct.pack(">5HI", 8, 3, 4, 1, 5, len(body)) + body
    start = struct.pack(">IHHH", 0xCAFEBABE, 0, 49, 8)
    return start + pool + struct.pack(">6H", 0x20, 6, 7, 0, 0, 1) + method + bytes(2)


class Seeds:
    """Each method is named after a target, and is given the folder in which that will run."""

    def __init__(self, jdk: Path, classes: Path) -> None:
        self.jdk, self.classes = jdk, classes
        javac = Path(os.environ["BROMO_BASE_JDK"]) / "bin/javac"
        options = ["-J-XX:TieredStopAtLevel=1", "-g", "-parameters", "-encoding", "UTF-8"]
        subprocess.run([javac, *options, "-d", classes, HERE / "Seeds.java"], check=True)

    def java(self, *words: str) -> list[str | Path]:
        return [self.jdk / "bin/java", "-Xmx32m", "-cp", self.classes, *words]

    def class_files(self, _: Path) -> Iterator[bytes]:
        for path in sorted(self.classes.glob("*.class")):
            yield from (with_version(path.read_bytes(), major) for major in (69, 50, 45))
        yield class_with_subroutines()

    verifier = class_files

    def options(self, _: Path) -> Iterator[bytes]:
        flags = self.java("-XX:-AppCache", "-XX:+PrintFlagsFinal", "-version")
        table = subprocess.run(flags, capture_output=True, check=True).stdout
        for kind, name in re.findall(rb"^ *(\w+) (\w+) +=", table, re.MULTILINE):
            yield b"-XX:+" + name if kind == b"bool" else b"-XX:" + name + b"=16"
        yield from re.findall(rb"`(-[^`]+)`", (ROOT / "docs/options.md").read_bytes())
        yield b'-Xmx1g -Xms0x10m -Xss1m "-Dkey=a b" -ea:java.util... --patch-module=a=b'
        yield b'-Xlog:gc*=debug,class+load=off:file="a:%p%t":uptime,tags:filecount=2,filesize=1k'
        yield b"-XX:VMOptionsFile=a -agentlib:a=b\0-Xint\r\n'-XX:OnError=a b'"
        yield b"-XX:Flags=a\0+PerfMap # Comment\nMaxRAM=1g"
        yield b"-XX:CompileCommandFile=a\0quiet\ninline,a.B::c(I)V\nexclude a/B c"
        yield b"\x00200000000 100000\n0::/a/b\n1:cpu,memory:/c"

    def caches(self, folder: Path) -> Iterator[bytes]:
        for size in "8k", "32k":
            cache = [f"-XX:AppCacheDir={folder / size}", f"-XX:AppCacheSize={size}"]
            subprocess.run(self.java(*cache, "-Xbatch", "Seeds", "cache"), check=True)
            [file] = (folder / size).iterdir()
            yield file.read_bytes()
        yield bytes(4096)
        with (self.jdk / "lib/server/boot.snapshot").open("rb") as snapshot:
            yield snapshot.read(4096)

    def attach_requests(self, _: Path) -> Iterator[bytes]:
        for words in (
            ["jcmd", "help -all\nhelp GC.heap_dump\nVM.set_flag --help"],
            ["jcmd", "GC.heap_dump -all=false -gz=3 -format='a b' \"é.hprof\" 7"],
            ["jcmd", "VM.set_flag flag=HeapDumpGzipLevel value=0x2"],
            ["load", "instrument", "false", "a.jar=b"],
            ["setflag", "PrintConcurrentLocks", "1"],
            ["inspectheap", "-all", "file"],
            ["dumpheap", "file", "-all", "9"],
            ["printflag", "MaxHeapSize"],
            ["threaddump", "-l"],
            *([name] for name in ("properties", "agentProperties", "datadump", "getversion")),
        ):
            yield "\0".join(["1", *words, *[""] * (5 - len(words))]).encode()

    def heap_dumps(self, _: Path) -> Iterator[bytes]:
        yield from (heap_dump(id_bytes) for id_bytes in (4, 8))

    def recordings(self, _: Path) -> Iterator[bytes]:
        yield recording_chunk(10**18)
        yield recording_chunk(10**18) + recording_chunk(10**18 + 10**9)

    def cores(self, folder: Path) -> Iterator[bytes]:
        """Leaves two cores in the folder. An input is only a list of damage to one of them."""
        if Path("/proc/sys/kernel/core_pattern").read_text("ascii") != "core\n":
            raise NoSeeds("this system does not put core files in the working folder")
        self.take_core(folder, "crashed", "")
        self.take_core(folder, "compacting", "moving objects")
        chance = random.Random(1)
        for core, command in itertools.product(range(2), range(10)):
            yield bytes([core, command]) + chance.randbytes(12 * 16)

    def take_core(self, folder: Path, mode: str, caveat: str) -> None:
        def has_caveat(target: str | Path) -> bool:
            command: list[str | Path] = [self.jdk / "bin/bromo", "regions", target]
            return caveat in subprocess.run(command, capture_output=True, text=True).stderr

        def allow_cores() -> None:
            resource.setrlimit(resource.RLIMIT_CORE, (limit, limit))

        limit = resource.getrlimit(resource.RLIMIT_CORE)[1]
        command = self.java("-XX:-AppCache", "-Xbatch", "Seeds", mode)
        with subprocess.Popen(
            command,
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            preexec_fn=allow_cores,
        ) as program:
            try:
                assert program.stdout is not None and program.stdout.readline() == b"ready\n"
                for _ in range(1000):
                    time.sleep(random.uniform(0, 0.01))
                    program.send_signal(signal.SIGSTOP)
                    os.waitpid(program.pid, os.WUNTRACED)
                    if has_caveat(str(program.pid)):
                        break
                    program.send_signal(signal.SIGCONT)
                else:
                    raise AssertionError(f"the collector was never seen {caveat}")
                program.send_signal(signal.SIGABRT if mode == "crashed" else signal.SIGSYS)
                program.send_signal(signal.SIGCONT)
                program.communicate()
            finally:
                program.kill()
        if not (cores := list(folder.glob("core*"))):
            raise NoSeeds("this system writes no core files")
        cores[0].rename(folder / f"{mode}.core")
