"""The packages, the images of jlink, and the JDK's interactive parts."""

import shutil
import sys
from pathlib import Path

from workspace import BASE_JDK, JAVA, JDK, ROOT, WorkspaceTest

HELLO = 'void main() { IO.println(System.getProperty("java.vm.vendor") + " in " + HOME); }\n'
HOME = 'String HOME = System.getProperty("java.home");\n'


class DistributionTest(WorkspaceTest):
    def test_each_package_works_away_from_the_checkout(self) -> None:
        package: list[str | Path] = [
            sys.executable,
            ROOT / "tools/package.py",
            "--jdk",
            JDK,
            "--output",
            ".",
        ]
        deb, tarball = self.run_command(*package).stdout.splitlines()
        self.run_command("tar", "-xf", tarball, "--one-top-level=unpacked", "--strip-components=1")
        self.run_command("dpkg-deb", "--extract", deb, "root")
        self.write("Hello.java", HELLO + HOME)
        for home in self.folder / "unpacked", self.folder / "root/usr/lib/jvm/bromo-25":
            self.assertEqual([path for path in home.rglob("*") if path.is_symlink()], [])
            self.assertTrue((home / "legal/java.base/LICENSE").exists())
            self.assertTrue((home / "legal/bromo/LICENSE").exists())
            self.assertFalse((home / "bin/jhsdb").exists())
            self.run_command(home / "bin/javac", "Hello.java")
            output = self.run_command(home / "bin/java", "Hello").stdout
            self.assertEqual(output, f"Bromo in {home}\n")
            log = self.run_command(home / "bin/java", "-Xlog:cache", "Hello").stdout
            self.assertIn("Loaded the snapshot", log)

    def test_jlink_makes_an_image_with_bromo(self) -> None:
        options = ["--add-modules=java.base", "--add-options=-Dlinked=yes", "--compress=zip-1"]
        linked = self.run_command(JDK / "bin/jlink", "-J-Xmx512m", *options, "--output", "an image")
        self.assertEqual(linked.stdout + linked.stderr, "")
        java = self.folder / "an image/bin/java"
        settings = self.run_command(java, "-XshowSettings:properties", "-version").stderr
        self.assertRegex(settings, "(?s)java.vm.vendor = Bromo.*linked = yes")

    def test_jpackage_works_with_its_defaults(self) -> None:
        self.write("Hello.java", HELLO + HOME)
        self.run_command(JDK / "bin/javac", "Hello.java")
        (self.folder / "jars").mkdir()
        self.run_command(JDK / "bin/jar", "cfe", "jars/hello.jar", "Hello", "Hello.class")
        options = ["--type", "app-image", "--input", "jars", "--main-jar", "hello.jar"]
        self.run_command(JDK / "bin/jpackage", *options, "--add-modules", "java.base", "-n", "hi")
        runtime = self.folder / "hi/lib/runtime"
        self.assertEqual(self.run_command("hi/bin/hi").stdout, f"Bromo in {runtime}\n")
        self.assertFalse((runtime / "bin/java").exists())

    def test_a_class_library_of_another_version_is_refused(self) -> None:
        home = self.folder / "jdk"
        shutil.copytree(JDK, home, symlinks=True)
        modules = home / "lib/modules"
        modules.unlink()
        missing = self.run_command(home / "bin/java", "-version", status=1)
        self.assertIn("lib/modules is missing", missing.stderr)

        magic = b"\xca\xfe\xba\xbe\0\0\0"
        image = (BASE_JDK / "lib/modules").read_bytes()
        modules.write_bytes(image.replace(magic + bytes([69]), magic + bytes([65])))
        older = self.run_command(home / "bin/java", "-version", status=1)
        self.assertRegex(older.stderr, "needs the class library of Java 25, but .* of Java 21")

    def test_jshell_evaluates(self) -> None:
        jshell: list[str | Path] = [
            JDK / "bin/jshell",
            f"-J-Djava.util.prefs.userRoot={self.folder}",
        ]
        script = 'IO.println(System.getProperty("java.vm.vendor") + 6 * 7)\n'
        result = self.run_command(*jshell, "--execution", "local", "-", stdin=script)
        self.assertEqual(result.stdout, "Bromo42\n")

    def test_a_swing_window_is_painted_and_takes_a_click(self) -> None:
        source = Path(__file__).with_name("Window.java")
        result = self.run_command("xvfb-run", "--auto-servernum", JAVA, source)
        self.assertEqual(result.stdout, "painted, and clicked: true\n")
