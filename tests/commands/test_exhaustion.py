"""Running out of a resource is a Java error, after which the program can go on."""

from workspace import JAVA, ProgramTest

ADDRESS_LIMIT = f"--as={4 << 30}"


class ExhaustionTest(ProgramTest):
    source = "Exhaustion.java"

    def check(self, resource: str, error: str, *options: str, limit: str = "--core=0") -> None:
        java = [str(JAVA), *options, "-cp", str(self.built), "Exhaustion", resource]
        output = self.run_command("prlimit", limit, *java).stdout
        self.assertIn(error, output)
        self.assertIn("recovered with class Empty", output)

    def test_default_heap_fits_a_limit_on_addresses(self) -> None:
        self.check("heap", "OutOfMemoryError: Java heap space", limit=ADDRESS_LIMIT)

    def test_threads(self) -> None:
        error = "OutOfMemoryError: unable to create native thread"
        self.check("threads", error, "-Xmx64m", limit=ADDRESS_LIMIT)

    def test_file_descriptors(self) -> None:
        self.check("files", "Too many open files", limit="--nofile=64")

    def test_metadata(self) -> None:
        self.check("classes", "OutOfMemoryError: Metaspace", "-XX:MaxMetaspaceSize=32m")

    def test_class_ids(self) -> None:
        self.check("class ids", "OutOfMemoryError: Metaspace")
