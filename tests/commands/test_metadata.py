"""How much metadata classes take, when it is freed, and what happens when there is no more."""

from workspace import BASE_JDK, JAVA, ProgramTest

FULL = "java.lang.OutOfMemoryError: Metaspace\n"


class MetadataTest(ProgramTest):
    source = "Metadata.java"

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.compile_c("natives.c", "libnatives.so", "-shared", "-fPIC")

    def test_dead_loaders_start_collections(self) -> None:
        peak_mb, full_collections = map(int, self.java("-Xms2g", "dead loaders").split())
        self.assertLess(peak_mb, 140)  # All of them together take 200 MB.
        self.assertEqual(full_collections, 0)

    def test_dead_hidden_classes_are_found_before_the_limit(self) -> None:
        output = self.java("-XX:MaxMetaspaceSize=16m", "dead hidden classes")
        self.assertEqual(output.split()[1], "0")

    def test_texts_die_with_their_classes(self) -> None:
        self.assertLess(int(self.java("-Xmx32m", "dead texts")), 240)  # Half of them.

    def test_classes_share_their_texts(self) -> None:
        self.assertLess(int(self.java("-Xmx32m", "shared texts")), 60)  # A quarter of the copies.

    def test_loaders_and_modules_count_against_the_limit(self) -> None:
        for what in "loaders", "modules":
            output = self.java("-Xshare:off", "-XX:MaxMetaspaceSize=12m", what)
            self.assertRegex(output, f"^recovered\n{FULL}\tat ")

    def test_the_error_is_printed_under_any_limit(self) -> None:
        for sharing in "-Xshare:auto", "-Xshare:off":
            self.assertIn(FULL, self.java(sharing, "-XX:MaxMetaspaceSize=64k", "max", status=1))

    def test_a_limit_that_holds_nothing_is_refused_at_the_start(self) -> None:
        result = self.run_command(JAVA, "-XX:MaxMetaspaceSize=4k", "--version", status=1)
        self.assertIn("MaxMetaspaceSize must be at least 64k", result.stdout + result.stderr)

    def test_collecting_in_vain_ends_in_an_error(self) -> None:
        output = self.java("-XX:MaxMetaspaceSize=16m", "thrash")
        self.assertRegex(output, f"^{FULL}.* warning: Metaspace is full")

    def test_a_full_space_refuses_profiles_and_linking(self) -> None:
        self.assertEqual(self.java("space"), f"{FULL}ran without profiles\n{FULL}recovered\n")

    def test_a_full_code_space_refuses_native_methods(self) -> None:
        output = self.java("--enable-native-access=ALL-UNNAMED", "natives")
        self.assertIn("OutOfMemoryError: No room in the code space for the native method", output)

    def test_a_full_table_refuses_global_references(self) -> None:
        output = self.java("--enable-native-access=ALL-UNNAMED", "global references")
        self.assertGreater(int(output), 60_000_000)

    def test_the_vm_goes_on_when_the_program_has_all_native_memory(self) -> None:
        java = [str(JAVA), "-Xmx64m", "-cp", str(self.built), "Metadata", "malloc"]
        result = self.run_command("prlimit", f"--as={1 << 30}", *java)
        self.assertEqual(result.stdout, "class Large\n")

    def test_large_vtables_use_up_no_class_ids(self) -> None:
        output = self.java("-XX:MaxMetaspaceSize=64m", "subclasses")  # Copies would take 240 MB.
        self.assertEqual(output, "defined\n")

    def test_a_limit_that_was_sized_on_hotspot_holds_the_same_classes(self) -> None:
        for sharing in "-Xshare:auto", "-Xshare:off":
            command = [sharing, "-cp", str(self.built), "Metadata", "module"]
            used = int(self.run_command(BASE_JDK / "bin/java", *command).stdout)
            self.run_command(JAVA, f"-XX:MaxMetaspaceSize={used}", *command)

    def test_the_pool_reports_the_limit(self) -> None:
        self.assertEqual(self.java("max"), "-1\n")
        self.assertEqual(self.java("-XX:MaxMetaspaceSize=9m", "max"), f"{9 << 20}\n")
