"""Running out of a resource is a Java error, after which the program can go on."""

from workspace import JAVA, ProgramTest

ADDRESS_LIMIT = f"--as={4 << 30}"


class ExhaustionTest(ProgramTest):
    source = "Exhaustion.java"

    def check(self, resource: str, error: str, *options: str, limit: str = "--core=0") -> str:
        java = [str(JAVA), *options, "-cp", str(self.built), "Exhaustion", resource]
        result = self.run_command("prlimit", limit, *java)
        self.assertIn(error, result.stdout)
        self.assertIn("recovered with class Empty", result.stdout)
        return result.stdout + result.stderr

    def test_default_heap_fits_a_limit_on_addresses(self) -> None:
        self.check("heap", "OutOfMemoryError: Java heap space", limit=ADDRESS_LIMIT)

    def test_default_heap_fits_a_limit_on_data(self) -> None:
        self.check("heap", "OutOfMemoryError: Java heap space", limit=f"--data={3 << 30}")

    def test_default_heap_fits_a_system_that_never_overcommits(self) -> None:
        self.write("mode", "2\n")
        self.write("table", "CommitLimit:     4194304 kB\nCommitted_AS:    1048576 kB\n")
        mock = "mount --bind mode /proc/sys/vm/overcommit_memory; mount --bind table /proc/meminfo"
        private = ["unshare", "--map-root-user", "--mount", "sh", "-ec", f'{mock}; exec "$@"', "sh"]
        result = self.run_command(*private, str(JAVA), "-XX:+PrintFlagsFinal", "-version")
        self.assertRegex(result.stdout, rf"MaxHeapSize += {1 << 30} ")

    def test_threads(self) -> None:
        error = "OutOfMemoryError: unable to create native thread"
        self.check("threads", error, "-Xmx64m", limit=ADDRESS_LIMIT)

    def test_file_descriptors(self) -> None:
        self.check("files", "Too many open files", limit="--nofile=64")

    def test_metadata(self) -> None:
        self.check("classes", "OutOfMemoryError: Metaspace", "-XX:MaxMetaspaceSize=32m")

    def test_starting_counts_against_no_limit_on_metadata(self) -> None:
        for sharing in "-Xshare:auto", "-Xshare:off":
            self.run_command(str(JAVA), sharing, "-XX:MaxMetaspaceSize=512k", "-version")

    def test_class_ids(self) -> None:
        self.check("class ids", "OutOfMemoryError: Metaspace")

    def test_code_space(self) -> None:
        options = ["-XX:ReservedCodeCacheSize=2500k", "--enable-native-access=ALL-UNNAMED"]
        self.check("code", "OutOfMemoryError: Failed to allocate upcall stub", *options)

    def test_disk_with_a_log_and_counters_on_it(self) -> None:
        options = ["-Xlog:class+load:file=log", "-Xlog:gc:file=/dev/full", "-XX:+UsePerfData"]
        self.check("disk", "IOException: File too large", *options, limit="--fsize=1000")

    def test_disk_during_a_heap_dump(self) -> None:
        options = ["-Xmx16m", "-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpPath=heap.hprof"]
        output = self.check("heap", "Java heap space", *options, limit="--fsize=1000000")
        self.assertIn("cannot write heap.hprof: File too large", output)
        self.assertEqual(list(self.folder.iterdir()), [])


class DefaultLimitsTest(ProgramTest):
    source = "ManyClasses.java"

    def test_a_gigabyte_of_classes_fits(self) -> None:
        result = self.run_command(JAVA, "-cp", self.built, "ManyClasses")
        self.assertEqual(result.stdout, "16000\n")
