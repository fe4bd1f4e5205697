"""Builds one of OpenJDK's tests with the stock JDK, and runs it on a JDK of choice.

The test starts through jtreg's own wrappers for `main`, TestNG and JUnit. The jtreg harness itself
is not used, because it needs HotSpot's WhiteBox.
"""

import os
import re
import shlex
import shutil
import signal
import subprocess
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from catalogue import FETCHED, HERE, TESTS, Test

WRAPPERS = "com.sun.javatest.regtest.agent."
PASSED = 95  # The wrapper's exit status.
ASSEMBLERS = {".jasm": "jasm", ".jcod": "jcoder"}
SOURCE_SUFFIXES = (".java", *ASSEMBLERS)
OPTION_WITH_VALUE = re.compile(r"-cp|-classpath|-p|--(add-\w+|class-path|\w+-modules?|module-path)")
# The libraries that most tests use are compiled once: each folder, and its packages.
SHARED_LIBRARIES = {
    "lib": ["jdk/test/lib", "jdk/test/lib/process", "jdk/test/lib/jvmti", "jtreg"],
    "hotspot/jtreg/vmTestbase": [
        f"nsk/share/{package}" for package in ("", "jdi", "jpda", "jvmti", "test", "gc")
    ],
}


class Ended(Exception):
    """A test has not passed. The outcome is fail, crash, timeout, skip or error."""

    def __init__(self, outcome: str, reason: str) -> None:
        self.outcome, self.reason = outcome, reason


def joined(paths: Iterable[Path]) -> str:
    return ":".join(map(str, paths))


def harness_jars(with_frameworks: bool) -> list[Path]:
    jars = sorted(jar for jar in (FETCHED / "jars").glob("*.jar") if jar.stem != "asmtools")
    return [jar for jar in jars if with_frameworks or jar.stem in ("jtreg", "javatest")]


def shared_classes(library: str) -> Path:
    return FETCHED / "classes" / library.replace("/", "-")


class Compiler:
    """The stock JDK's javac, kept warm in one process."""

    def __init__(self, jdk: Path) -> None:
        self.jdk = jdk
        self.lock = threading.Lock()
        flags = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Xms256m"]
        command = [jdk / "bin/java", *flags, "-Xss8m", HERE / "CompileServer.java"]
        self.server = subprocess.Popen(
            list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def compile(self, log: Path, *words: object) -> bool:
        assert self.server.stdout
        common = ["-XDignore.symbol.file", "-nowarn", "-encoding", "UTF-8"]
        with self.lock:
            print(log, *common, *words, sep="\t", file=self.server.stdin, flush=True)
            return self.server.stdout.readline() == "0\n"

    def compile_shared_libraries(self) -> None:
        class_path = harness_jars(with_frameworks=True)
        for library, packages in SHARED_LIBRARIES.items():
            classes, log = shared_classes(library), FETCHED / "shared.log"
            if not classes.exists():
                staging = classes.with_suffix(".new")
                internals = (f"java.base/jdk.internal.{p}" for p in ("misc", "platform", "vm"))
                if not self.compile(
                    log,
                    *(f"--add-exports={package}=ALL-UNNAMED" for package in internals),
                    *("-g", "-d", staging, "-cp", joined(class_path)),
                    *("-sourcepath", joined([TESTS / library, TESTS / "lib"])),
                    *(file for p in packages for file in (TESTS / library / p).glob("*.java")),
                ):
                    raise SystemExit(f"cannot compile the tests' {library}; see {log}")
                staging.rename(classes)
            class_path.insert(0, classes)


@dataclass
class Setting:
    jdk: Path
    flags: list[str]
    work: Path  # A test that does not pass leaves a folder here, with its log.
    timeout: float  # Seconds for each step.
    javac: Compiler


class Run:
    def __init__(self, test: Test, setting: Setting) -> None:
        self.test, self.setting = test, setting
        self.work = setting.work / re.sub(r"[/#]", "_", test.name)
        self.log, self.scratch = self.work / "log", self.work / "scratch"
        self.folder, self.classes = test.file.parent, self.work / "classes"
        self.flags = ["-XX:MaxRAM=4g", *setting.flags]
        self.native = FETCHED / "native" / test.suite.split("/")[0] / "jtreg/native"
        self.uses_preview = any(words != ["false"] for words in test.each("enablePreview"))
        frameworks = (words[0].startswith(("testng", "junit")) for words in test.each("run"))
        self.harness = harness_jars(any(frameworks))

        self.classes_by_source = {self.folder: self.classes}
        self.prebuilt: list[Path] = []
        for index, name in enumerate(test.words("library")):
            bases = (TESTS / test.suite, FETCHED) if name[0] == "/" else (self.folder,)
            places = ((base / name.lstrip("/")).resolve() for base in bases)
            library = next(filter(Path.exists, places), None)
            if library and library.is_file():
                self.prebuilt.append(library)
            elif library:
                self.classes_by_source.setdefault(library, self.work / f"lib{index}")
        shared = (name for name in SHARED_LIBRARIES if TESTS / name in self.classes_by_source)
        self.prebuilt += map(shared_classes, shared)
        self.class_path = [*self.classes_by_source.values(), *self.prebuilt]

    def module_options(self, for_compiler: bool) -> list[str]:
        modules, options = {}, []
        for word in self.test.words("modules"):
            target, _, mode = word.partition(":")
            module, _, package = target.partition("/")
            modules[module] = True
            if package and mode != "open":
                options.append(f"--add-exports={target}=ALL-UNNAMED")
            if package and mode and not for_compiler:
                options.append(f"--add-opens={target}=ALL-UNNAMED")
        return [f"--add-modules={','.join(modules)}", *options] if modules else []

    def properties(self) -> dict[str, object]:
        test = self.test
        optional = {
            "test.modules": " ".join(test.words("modules")),
            "test.enable.preview": "true" if self.uses_preview else "",
        }
        return {
            "compile.jdk": self.setting.javac.jdk,
            "test.class.path": joined(self.class_path),
            "test.class.path.prefix": joined([self.classes, self.folder, *self.class_path[1:]]),
            "test.classes": self.classes,
            "test.compiler.opts": "",
            "test.file": test.file,
            "test.java.opts": "",
            "test.jdk": self.setting.jdk,
            "test.name": test.name.removeprefix(test.suite + "/"),
            "test.nativepath": self.native,
            "test.root": TESTS / test.suite,
            "test.src": self.folder,
            "test.src.path": joined(self.classes_by_source),
            "test.timeout.factor": 4.0,
            "test.tool.vm.opts": " ".join("-J" + flag for flag in self.flags),
            "test.vm.opts": " ".join(self.flags),
            **{name: value for name, value in optional.items() if value},
        }

    def spawn(self, words: Iterable[object], variables: Mapping[str, object]) -> tuple[int, str]:
        """The command's status, and the end of its output."""
        command = list(map(str, words))
        plain = {
            "PATH": "/bin:/usr/bin:/usr/sbin",
            "HOME": self.setting.work,
            "LANG": "C.UTF-8",
            "LD_LIBRARY_PATH": self.native,
            "XDG_CACHE_HOME": self.work / "cache",
        }
        environment = {name: str(value) for name, value in {**plain, **variables}.items()}
        with self.log.open("a") as log:
            assignments = (f"{name}={value}" for name, value in environment.items())
            print("\n$", shlex.join(["env", *assignments, *command]), file=log, flush=True)
            start = log.tell()
            child = subprocess.Popen(
                command,
                cwd=self.scratch,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            status = child.wait(self.setting.timeout)
        except subprocess.TimeoutExpired:
            os.killpg(child.pid, signal.SIGQUIT)  # For thread dumps.
            time.sleep(1.5)
            raise Ended("timeout", f"not ended after {self.setting.timeout:g} s") from None
        finally:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()
        with self.log.open(errors="replace") as log:
            log.seek(max(start, self.log.stat().st_size - 2_000_000))
            return status, log.read()

    def compile(self, words: list[str], classes: Path) -> None:
        javac = self.setting.javac
        for suffix, tool in ASSEMBLERS.items():
            if files := [word for word in words if word.endswith(suffix)]:
                java = [javac.jdk / "bin/java", "-XX:TieredStopAtLevel=1"]
                main = ["-cp", FETCHED / "jars/asmtools.jar", "org.openjdk.asmtools.Main"]
                if self.spawn([*java, *main, tool, "-d", classes, *files], {})[0] != 0:
                    raise Ended("error", "cannot assemble")
        words = [w for w in words if not w.endswith(tuple(ASSEMBLERS)) and not w.startswith("-J")]
        if self.uses_preview and "--enable-preview" not in words:
            words += ["--enable-preview", "-source", "25"]
        if any(word.endswith(".java") for word in words) and not javac.compile(
            self.log,
            *("-proc:none", *self.module_options(for_compiler=True), "-d", classes),
            *("-cp", joined([*self.class_path, *self.harness])),
            *("-sourcepath", joined(self.classes_by_source), *words),
        ):
            raise Ended("error", "cannot compile")

    def build(self, names: list[str]) -> None:
        wanted = defaultdict(list)
        for name in names:
            *package, simple = name.split(".")
            places = [(s.joinpath(*package), c) for s, c in self.classes_by_source.items()]
            # A test's own folder need not be named for its package.
            is_likely = not package or self.folder.match("/".join(package))
            places.insert(1 if is_likely else len(places), (self.folder, self.classes))
            for folder, classes in places:
                files = [f for suffix in SOURCE_SUFFIXES for f in folder.glob(simple + suffix)]
                for file in files:
                    compiled = Path(*package, file.stem + ".class")
                    if not any((path / compiled).exists() for path in [classes, *self.prebuilt]):
                        wanted[classes].append(str(file))
                if files:
                    break
        for classes in sorted(wanted, key=lambda each: each == self.classes):
            self.compile(wanted[classes], classes)

    def run_java(self, kind: str, modes: list[str], words: list[str]) -> tuple[int, str]:
        index = 0
        while words[index].startswith("-"):
            index += 2 if OPTION_WITH_VALUE.fullmatch(words[index]) else 1
        flags, main, arguments = words[:index], words[index], words[index + 1 :]
        self.build([main])
        if kind == "testng":
            main, arguments = WRAPPERS + "TestNGRunner", [self.test.name, "false", main]
        elif kind == "junit":
            main, arguments = WRAPPERS + "JUnitRunner", [self.test.name, main]
        (self.work / "main").write_text(f"{main}\0{' '.join(arguments)}\0")
        folders = [path for pair in self.classes_by_source.items() for path in pair[::-1]]
        class_path = joined([*folders, *self.prebuilt, *self.harness])
        command = [
            self.setting.jdk / "bin/java",
            *(f"-D{name}={value}" for name, value in self.properties().items()),
            *self.module_options(for_compiler=False),
            *(self.flags if kind != "driver" else []),
            f"-Djava.library.path={self.native}",
            *(["--enable-preview"] if self.uses_preview else []),
            *([f"-Xbootclasspath/a:{class_path}"] if "bootclasspath" in modes else []),
            *(*flags, WRAPPERS + "MainWrapper", self.work / "main"),
        ]
        status, output = self.spawn(command, {"CLASSPATH": class_path})
        if status == PASSED and "STATUS:Passed.Skipped" in output:
            raise Ended("skip", output.rpartition("STATUS:Passed.")[2].strip()[:200])
        return status, output

    def run_shell(self, words: list[str]) -> tuple[int, str]:
        renamed = {
            "test.jdk": "TESTJAVA",
            "compile.jdk": "COMPILEJAVA",
            "test.compiler.opts": "TESTJAVACOPTS",
        }
        variables = {
            renamed.get(name, name.replace(".", "").upper()): value
            for name, value in self.properties().items()
        }
        command = ["sh", self.folder / words[0], *shlex.split(" ".join(words[1:]))]
        return self.spawn(command, {**variables, "FS": "/", "PS": ":", "NULL": os.devnull})

    def failure(self, status: int, output: str) -> Ended:
        crash = re.search(r".*(Bromo has crashed|fatal error has been detected)(.*\n?){3}", output)
        reason = crash or re.search(r"^(STATUS:|Error|Exception|# ERROR).*", output, re.M)
        line = " ".join((reason[0] if reason else output[-200:]).split())[:240]
        has_crashed = status < 0 or status == 134 or any(self.scratch.rglob("bromo_crash*"))
        return Ended("crash" if has_crashed else "fail", f"exit {status}: {line}")

    def expand(self, words: list[str]) -> list[str]:
        package = re.search(r"^package +([\w.]+)", self.test.source(), re.M)
        main_class = (f"{package[1]}." if package else "") + self.test.file.stem
        values = {**self.properties(), "test.main.class": main_class}
        return [re.sub(r"\$\{([\w.]+)}", lambda m: str(values.get(m[1], m[0])), w) for w in words]

    def perform(self, action: str, words: list[str]) -> None:
        kind, *modes = action.split("/")
        if kind == "build":
            self.build(words)
        elif kind == "compile":
            located = [str(self.folder / w) if w.endswith(SOURCE_SUFFIXES) else w for w in words]
            self.compile(located, self.classes)
        elif kind == "clean":
            for classes in self.classes_by_source.values():
                for file in (
                    f for w in words for f in classes.glob(f"{w.replace('.', '/')}.class")
                ):
                    file.unlink()
        else:
            is_shell = kind == "shell"
            status, output = (
                self.run_shell(words) if is_shell else self.run_java(kind, modes, words)
            )
            if (status == (0 if is_shell else PASSED)) == ("fail" in modes):
                raise self.failure(status, output)

    def actions(self) -> list[tuple[str, list[str]]]:
        file = self.test.file
        named = [
            (words[0], words[1:]) if tag == "run" else (tag, words)
            for tag, words in self.test.tags
            if tag.split("/")[0] in ("run", "build", "compile", "clean")
        ]
        return named or [("shell", [file.name]) if file.suffix == ".sh" else ("main", [file.stem])]

    def outcome(self) -> tuple[str, str]:
        """The outcome, which is pass or one of Ended's, and its reason."""
        shutil.rmtree(self.work, ignore_errors=True)
        for folder in (self.scratch, *self.classes_by_source.values()):
            folder.mkdir(parents=True)
        try:
            for action, words in self.actions():
                self.perform(action, self.expand(words))
        except Ended as end:
            shutil.rmtree(self.work / "cache", ignore_errors=True)
            return end.outcome, end.reason
        except (OSError, IndexError, ValueError) as problem:  # Tags that are not understood here.
            return "error", repr(problem)
        shutil.rmtree(self.work, ignore_errors=True)
        return "pass", ""
