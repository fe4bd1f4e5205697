"""Loading, linking and initialisation, where they depend on an option, an agent or a cache."""

import zipfile

from workspace import BASE_JDK, ProgramTest

MANIFEST = "Premain-Class: Loading\nCan-Redefine-Classes: true\nCan-Retransform-Classes: true\n"


class LoadingTest(ProgramTest):
    source = "Loading.java"

    def with_agent(self, work: str) -> str:
        with zipfile.ZipFile(self.built / "agent.jar", "w") as jar:
            jar.writestr("META-INF/MANIFEST.MF", MANIFEST)
        return self.java(f"-javaagent:{self.built}/agent.jar", work)

    def test_an_agents_boot_class_is_verified(self) -> None:
        self.assertEqual(self.with_agent("transformed well"), "changed\n")
        for work in ("transformed", "retransformed", "redefined", "redefined without code"):
            with self.subTest(work):
                self.assertEqual(self.with_agent(work), "VerifyError\n")

    def test_a_cached_verdict_does_not_hold_for_a_hidden_class(self) -> None:
        cache = str(self.folder)
        self.assertEqual(self.java("plain", XDG_CACHE_HOME=cache), "true\n")
        self.assertIn(
            "Already verified: Loading$Twin",
            self.java("-Xlog:cache", "plain", XDG_CACHE_HOME=cache),
        )
        output = self.java("-Xlog:cache", "hidden", XDG_CACHE_HOME=cache)
        self.assertIn("Its surroundings have changed: Loading$Twin", output)
        self.assertIn("\nVerifyError\n", output)

    def test_duplicate_members_pass_only_without_verification(self) -> None:
        self.assertEqual(self.java("duplicates"), "ClassFormatError\n")
        self.assertEqual(self.java("-XX:-BytecodeVerificationRemote", "duplicates"), "2\n")

    def test_a_failure_on_a_full_heap_is_the_cause_of_later_ones(self) -> None:
        self.assertIn("java.lang.OutOfMemoryError", self.java("-Xmx16m", "full heap"))

    def test_a_loader_without_a_module_is_refused(self) -> None:
        self.assertEqual(self.java("unconstructed loader"), "InternalError\n")

    def test_an_object_class_that_does_not_fit_is_refused(self) -> None:
        self.write("source/java/lang/Object.java", "package java.lang; public class Object {}")
        patch = ["--patch-module=java.base=source", "-d", "patch"]
        self.run_command(BASE_JDK / "bin/javac", *patch, "source/java/lang/Object.java")
        output = self.java("--patch-module=java.base=patch", "plain", status=1)
        self.assertIn("Incompatible definition of java.lang.Object", output)

    def test_a_name_that_no_class_file_can_hold(self) -> None:
        self.assertEqual(self.java("long name"), "NoClassDefFoundError\n")
