"""The commands of build/jdk, and ./dev java."""

import re
from pathlib import Path

from workspace import JAVA, JDK, ROOT, WorkspaceTest

GREETER = """package app;\r
public class Main {\r
    public static void main(String[] args) {\r
        System.out.println(Main.class.getModule().getName() + " greets " + args[0]);\r
    }\r
}\r
"""


class JdkTest(WorkspaceTest):
    def test_the_image_holds_nothing_of_hotspot(self) -> None:
        server = sorted(path.name for path in (JDK / "lib/server").iterdir())
        snapshots = ["agent.snapshot", "boot.snapshot"]
        unscaled = [f"unscaled-{name}" for name in snapshots]
        self.assertEqual(server, [*snapshots, "libjsig.so", "libjvm.so", *unscaled])
        self.assertFalse(JAVA.is_symlink())
        self.assertIn("Bromo", self.run_command(JAVA, "-version").stderr)

    def test_the_library_exports_only_its_interface(self) -> None:
        library = JDK / "lib/server/libjvm.so"
        names = self.run_command("nm", "-Dj", "--defined-only", library).stdout.split()
        self.assertIn("JNI_CreateJavaVM@@SUNWprivate_1.1", names)
        self.assertEqual(
            [name for name in names if not re.match("JNI_|JVM_|jio_|AsyncGetCallTrace", name)], []
        )

    def test_the_library_exports_all_that_the_jdk_imports(self) -> None:
        def symbols(option: str, *libraries: Path) -> set[str]:
            listing = self.run_command("nm", "-Dj", option, *libraries).stdout
            return set(re.findall(r"^((?:JVM|jio)_\w+)@+SUNW", listing, re.M))

        # Bromo has a verifier of its own, and never loads the JDK's.
        libraries = [path for path in JDK.glob("lib/*.so") if path.name != "libverify.so"]
        imported = symbols("--undefined-only", *libraries)
        self.assertIn("JVM_StartThread", imported)
        self.assertEqual(imported - symbols("--defined-only", JDK / "lib/server/libjvm.so"), set())

    def test_compile_package_and_run(self) -> None:
        self.write("src/module-info.java", "module greeter {}")
        self.write("src/app/Main.java", GREETER)
        self.run_command(
            JDK / "bin/javac", "-d", "out", "src/module-info.java", "src/app/Main.java"
        )
        self.run_command(JDK / "bin/jar", "cfe", "my app.jar", "app.Main", "-C", "out", ".")
        from_jar = self.run_command(JAVA, "-jar", "my app.jar", "Zoë")
        self.assertEqual(from_jar.stdout, "null greets Zoë\n")
        from_module = self.run_command(JAVA, "-p", "my app.jar", "-m", "greeter", "Zoë")
        self.assertEqual(from_module.stdout, "greeter greets Zoë\n")

    def test_dev_java_leaves_the_streams_to_the_program(self) -> None:
        example = ROOT / "examples/WordCount.java"
        result = self.run_command(ROOT / "dev", "java", example, stdin="Café, tea\r\ncafé\r\n")
        self.assertEqual((result.stdout, result.stderr), ("     2  café\n     1  tea\n", ""))
        missing = self.run_command(ROOT / "dev", "java", example, "no such file", status=1)
        self.assertIn("no such file", missing.stderr)

    def test_bromo_is_refused_as_its_own_base(self) -> None:
        result = self.run_command(ROOT / "dev", "build", status=1, BROMO_BASE_JDK=str(JDK))
        self.assertIn("not the home of a stock JDK 25", result.stderr)
