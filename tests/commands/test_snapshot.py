"""The boot snapshot only makes a start quicker."""

import os
import shutil
import zipfile
from pathlib import Path

from workspace import BASE_JDK, JAVA, JDK, ProgramTest

LOADED = "Loaded the snapshot"
RESOLVED = "The snapshot's boot layer is not used"


class SnapshotTest(ProgramTest):
    source = "Snapshot.java"

    def check(self, verdict: str, *options: str, jdk: Path = JDK, preload: str = "") -> str:
        """The program prints what it does on the stock JDK, and the log has the verdict."""
        words = [*options, "-cp", str(self.built), "Snapshot", "word"]
        expected = self.run_command(BASE_JDK / "bin/java", *words).stdout
        own = ["-XX:-AppCache", "-XX:+VerifyHeap", "-Xlog:cache:stderr"]
        result = self.run_command(jdk / "bin/java", *own, *words, LD_PRELOAD=preload)
        self.assertEqual(result.stdout, expected)
        self.assertIn(verdict, result.stderr)
        return result.stderr

    def copy_jdk(self) -> tuple[Path, Path]:
        jdk = Path(shutil.copytree(JDK, self.folder / "jdk", symlinks=True))
        return jdk, jdk / "lib/server/boot.snapshot"

    def test_is_used_by_default(self) -> None:
        self.check(LOADED)

    def test_a_small_heap_has_its_own(self) -> None:
        self.check("/unscaled-boot.snapshot", "-Xmx1g")
        self.check("/boot.snapshot", "-Xmx1025m")

    def test_module_options_take_effect(self) -> None:
        for option in (
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED",
            "--add-reads=java.logging=java.sql",
            "--add-modules=java.sql,ALL-DEFAULT",
            "--enable-native-access=ALL-UNNAMED,java.sql",
        ):
            with self.subTest(option):
                self.assertNotIn(RESOLVED, self.check(LOADED, option))

    def test_options_that_change_the_modules_keep_the_rest(self) -> None:
        for option in ("--limit-modules=java.base", "--add-modules=java.se"):
            with self.subTest(option):
                self.assertIn(RESOLVED, self.check(LOADED, option))

    def test_a_java_agent_sees_every_class_load_that_it_would_without_a_snapshot(self) -> None:
        with zipfile.ZipFile(self.folder / "agent.jar", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("META-INF/MANIFEST.MF", "Premain-Class: Snapshot$Agent\n")
            for file in self.built.glob("*.class"):
                archive.write(file, file.name)
        agent = "-javaagent:agent.jar"
        opens = "--add-opens=java.base/java.lang=ALL-UNNAMED"
        self.assertNotIn(RESOLVED, self.check("agent.snapshot", agent, opens))
        self.assertIn(RESOLVED, self.check("agent.snapshot", agent, "--add-modules=java.se"))
        shared, unshared = (
            set(self.run_command(JAVA, sharing, f"{agent}=list", "Snapshot").stdout.split())
            for sharing in ("-Xshare:auto", "-Xshare:off")
        )
        self.assertIn("java.lang.String", shared)
        self.assertEqual(shared - unshared, set())

    def test_preview_features_take_effect(self) -> None:
        self.check(LOADED, "--enable-preview")

    def test_other_properties_keep_it(self) -> None:
        names = ["java.net.preferIPv4Stack", "javax.xml.accessExternalDTD", "jdk.xml.dtd.support"]
        self.check(LOADED, *(f"-D{name}=true" for name in names), "-Dfile.encoding=UTF-8")

    def test_tables_are_filled_and_the_classes_of_servers_loaded(self) -> None:
        self.write(
            "Run.java",
            """class Run { void main() {
                IO.println(new java.math.BigDecimal("1.5").pow(2) + " " + Character.isLetter(937));
            } }""",
        )
        self.run_command(BASE_JDK / "bin/javac", "Run.java")
        log = self.run_command(JAVA, "-Xlog:class+load,class+init", "Run").stdout
        self.assertIn("\n2.25 true\n", log)
        self.assertIn("initializing Run", log)
        self.assertNotRegex(log, "initializing java/(math/BigDecimal|lang/CharacterData00)")
        self.assertIn("javax.management.ObjectName source: snapshot", log)

    def test_the_pages_that_every_start_writes_are_copied_ahead(self) -> None:
        copying = "Copying the snapshot's pages ahead"
        self.check(copying, "-XX:ActiveProcessorCount=2")
        self.assertNotIn(copying, self.check(LOADED, "-XX:ActiveProcessorCount=1"))

    def test_an_initialiser_that_reads_the_run_is_refused(self) -> None:
        """The patched-in class has a name that the allow list covers."""
        self.write(
            "patch/java/lang/constant/Frozen.java",
            """package java.lang.constant;
            public class Frozen {
                static final boolean PREVIEW = jdk.internal.misc.PreviewFeatures.isEnabled();
                static final long HEAP = Runtime.getRuntime().maxMemory();
                static {
                    var queue = new java.lang.ref.ReferenceQueue<Object>();
                    new java.lang.ref.WeakReference<>(null, queue).enqueue();
                    queue.poll();
                }
            }""",
        )
        self.write("Run.java", "class Run { void main() { new java.lang.constant.Frozen(); } }")
        patch = "--patch-module=java.base="
        sources = ["patch/java/lang/constant/Frozen.java"]
        self.run_command(BASE_JDK / "bin/javac", patch + "patch", "-d", "patch", *sources)
        self.run_command(BASE_JDK / "bin/javac", patch + "patch", "Run.java")
        writing = ["-Xint", "-XX:WriteSnapshot=snapshot", patch + "patch"]
        complaints = self.run_command(JDK / "bin/java", *writing, "Run").stderr
        self.assertIn("Frozen calls java/lang/Runtime.maxMemory", complaints)
        self.assertIn("Frozen reads jdk/internal/misc/PreviewFeatures.ENABLED", complaints)
        self.assertNotIn("Continuation", complaints)  # Any initialiser may come to poll a queue.
        self.assertFalse((self.folder / "snapshot").exists())

    def test_options_rule_it_out(self) -> None:
        self.check("not used with -Xshare:off", "-Xshare:off")
        self.check("not used with assertions", "-esa")
        self.check("IntegerCache.high is set", "-Djava.lang.Integer.IntegerCache.high=2000")

    def test_other_stubs_are_adopted(self) -> None:
        self.check(LOADED, "-XX:UseAVX=0")

    def test_is_used_when_its_addresses_are_taken(self) -> None:
        self.compile_c("occupier.c", "occupier.so", "-shared", "-fPIC")
        for options in ([], ["--limit-modules=java.base"]):
            self.check(LOADED, *options, preload=f"{self.built}/occupier.so")

    def test_only_agents_that_watch_classes_rule_it_out(self) -> None:
        self.compile_c("quiet_agent.c", "agent.so", "-shared", "-fPIC")
        self.check(LOADED, f"-agentpath:{self.built}/agent.so")
        self.check("not used with this agent", f"-agentpath:{self.built}/agent.so=classes")

    def test_a_file_that_changed_is_checked(self) -> None:
        jdk, snapshot = self.copy_jdk()
        os.utime(snapshot)
        self.check(LOADED, jdk=jdk)
        contents = bytearray(snapshot.read_bytes())
        contents[len(contents) // 2] ^= 1
        snapshot.write_bytes(contents)
        self.check("it is damaged", jdk=jdk)
        snapshot.write_bytes(contents[:100_000])
        self.check("it is damaged", jdk=jdk)
        snapshot.unlink()
        self.check("it is missing", jdk=jdk)
