"""The VM that was built over one update of JDK 25 serves the newest too."""

import shutil
import sys
from pathlib import Path

from workspace import BASE_JDK, JDK, ROOT, USER_CACHE, ProgramTest

VM = JDK / "lib/server/libjvm.so"


class UpdateTest(ProgramTest):
    source = "Updated.java"

    def run_script(self, name: str, status: int = 0, **variables: str | Path) -> str:
        definitions = (f"-D{key}={value}" for key, value in variables.items())
        script = ROOT / "cmake" / name
        return self.run_command("cmake", *definitions, "-P", script, status=status).stderr

    def test_the_newest_update(self) -> None:
        fetch = ROOT / "tests/conformance/debian13.py"
        base = Path(
            self.run_command(sys.executable, fetch, XDG_CACHE_HOME=USER_CACHE).stdout.strip()
        )
        image = self.folder / "jdk"
        self.run_script("check_imports.cmake", BASE=base, VM=VM, NM="nm")
        self.run_script("jdk_image.cmake", BASE=base, IMAGE=image)
        shutil.copy(VM, image / "lib/server")
        training = ROOT / "build/release/training.jar"
        complaints = self.run_script(
            "write_snapshot.cmake",
            IMAGE=image,
            LAUNCHERS=image / "bin",
            TRAINING=training,
            LOG="log",
        )
        self.assertEqual(complaints, "")

        program = ["-cp", str(self.built), "Updated"]
        expected = self.run_command(base / "bin/java", *program).stdout
        self.assertIn("owner #", expected)
        for options in ([], ["-Xint"], ["-XX:+StressConcurrentCycles"]):
            self.assertEqual(
                self.run_command(image / "bin/java", *options, *program).stdout, expected
            )

        printing = ["-Xbatch", "-Xlog:cache:stderr", "-XX:PrintIR=Updated.read"]
        result = self.run_command(image / "bin/java", *printing, *program)
        self.assertIn("Loaded the snapshot", result.stderr)
        self.assertIn("load ref Reference.referent weak", result.stdout + result.stderr)
        self.assertNotRegex(result.stdout + result.stderr, r"(?m)^ +(%\d+ = )?call")

    def test_a_missing_field_is_named(self) -> None:
        self.write(
            "patch/jdk/internal/vm/ThreadSnapshot.java",
            "package jdk.internal.vm; class ThreadSnapshot {}",
        )
        patch = "--patch-module=java.base=patch"
        self.run_command(BASE_JDK / "bin/javac", patch, "patch/jdk/internal/vm/ThreadSnapshot.java")
        output = self.java(patch, "-XX:+CheckClassLibrary", "", status=1)
        self.assertIn("jdk/internal/vm/ThreadSnapshot.blockerObject\n", output)

    def test_a_missing_function_is_named(self) -> None:
        self.write("lib/future.c", "void JVM_FromTheFuture(); void f() { JVM_FromTheFuture(); }")
        self.run_command("cc", "-shared", "-fPIC", "lib/future.c", "-o", "lib/libfuture.so")
        complaint = self.run_script("check_imports.cmake", 1, BASE=self.folder, VM=VM, NM="nm")
        self.assertIn("JVM_FromTheFuture", complaint)
