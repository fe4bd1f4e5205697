"""Memory is not lost: neither behind dead objects' cleaners, nor between live objects."""

from workspace import BASE_JDK, JAVA, ProgramTest


class OwnersTest(ProgramTest):
    source = "Owners.java"

    def most_held(self, *words: str) -> tuple[int, int]:
        megabytes, _, files, _ = self.java("-Xmx512m", *words).split()
        return int(megabytes), int(files)

    def test_memory_of_promoted_owners_is_freed(self) -> None:
        """Without a cycle they would hold 1.1 GB."""
        self.assertLess(self.most_held("promoted")[0], 500)

    def test_memory_is_freed_in_a_program_that_makes_no_garbage(self) -> None:
        """Without a collection they would hold 2.3 GB."""
        self.assertLess(self.most_held("quiet")[0], 1200)

    def test_files_of_promoted_owners_are_closed(self) -> None:
        self.assertLess(self.most_held("files")[1], 3000)

    def test_direct_buffers_are_freed_without_system_gc(self) -> None:
        options = ["-XX:+DisableExplicitGC", "-XX:MaxDirectMemorySize=80m"]
        self.assertLess(self.most_held(*options, "buffers")[0], 500)


class CapacityTest(ProgramTest):
    source = "Capacity.java"

    def test_the_heap_holds_as_many_arrays_as_g1(self) -> None:
        for kilobytes in (1, 4, 16, 128, 171, 256, 300, 512, 700, 1025, 8192):
            with self.subTest(kilobytes):
                words = ["-Xmx128m", "-cp", str(self.built), "Capacity", str(kilobytes << 10)]
                on_g1 = self.run_command(BASE_JDK / "bin/java", "-XX:+UseG1GC", *words).stdout
                self.assertGreaterEqual(int(self.java(words[0], words[-1])), int(on_g1))

    def test_it_does_so_under_a_limit_on_addresses(self) -> None:
        limit = ["prlimit", f"--as={3 << 30}", "env", "MALLOC_ARENA_MAX=1"]
        for kilobytes in (171, 257, 513):
            with self.subTest(kilobytes):
                words = ["-Xmx128m", "-cp", str(self.built), "Capacity", str(kilobytes << 10)]
                on_g1 = self.run_command(*limit, BASE_JDK / "bin/java", "-XX:+UseG1GC", *words)
                on_bromo = self.run_command(*limit, JAVA, *words)
                self.assertGreaterEqual(int(on_bromo.stdout), int(on_g1.stdout))

    def test_a_heap_that_is_refused_more_addresses_is_full(self) -> None:
        limit = ["prlimit", f"--as={900 << 20}", "env", "MALLOC_ARENA_MAX=1"]
        words = ["-Xmx512m", "-cp", str(self.built), "Capacity", str(257 << 10)]
        self.assertIn(int(self.run_command(*limit, JAVA, *words).stdout), range(1000, 1900))

    def test_eden_in_shards(self) -> None:
        options = ["-XX:ActiveProcessorCount=64", "-Xms128m", "-Xmx128m", "-XX:+VerifyHeap"]
        self.assertGreater(int(self.java(*options, "20000")), 6000)
