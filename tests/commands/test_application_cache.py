"""The application cache is used, and never changes a result."""

import os
import random
import shutil
import subprocess
import unittest
import zipfile
from pathlib import Path
from signal import SIGKILL

from caching import CacheTest
from workspace import BASE_JDK, JAVA, JDK, ProgramTest

NOBODY = 65534

TROUBLE = """public class Trouble {{
    public static class Wide extends Exception {{}}
    public static class Narrow extends {} {{}}
}}"""


class ProfileTest(ProgramTest):
    source = "CachedProfile.java"

    def test_a_receiver_that_this_run_has_loaded_but_not_linked(self) -> None:
        command = [str(JAVA), "-Xbatch", "-cp", str(self.built), "CachedProfile"]
        for shapes, total in (("squares", "700000\n"), ("triangles", "600000\n")):
            result = self.run_command(*command, stdin=shapes, XDG_CACHE_HOME=str(self.folder))
            self.assertEqual(result.stdout, total)


class ApplicationCacheTest(CacheTest):
    # --- Another program

    def test_a_jar_rebuilt_with_the_same_size_and_time(self) -> None:
        jar = self.folder / "app.jar"

        def pack() -> int:
            with zipfile.ZipFile(jar, "w") as archive:
                for file in sorted(self.folder.glob("classes/*.class")):
                    archive.writestr(zipfile.ZipInfo(file.name), file.read_bytes())
            os.utime(jar, (1, 1))
            return jar.stat().st_size

        self.class_path = jar.name
        size = pack()
        self.warm_up("step loop", "30000 3000000", "step")
        self.assertIn("Installed Cached.loop()J@", self.log)
        library = self.folder / "classes/Library.class"
        library.write_bytes(library.read_bytes().replace(b"\x1a\x06\x68", b"\x1a\x07\x68"))
        self.assertEqual(pack(), size)
        self.assertEqual(self.results("step loop"), "40000 4000000")

    def test_a_changed_superclass(self) -> None:
        self.warm_up("total", "1100000", "total")
        self.change("Base")
        self.assertEqual(self.results("total"), "1200000")

    def test_another_class_path_order(self) -> None:
        first, second = self.folder / "first", self.folder / "second"
        self.class_path = "first:second"
        first.symlink_to("classes")
        second.symlink_to(self.changes)
        self.warm_up("step", "30000", "step")
        self.class_path = "second:first"
        self.assertEqual(self.results("step"), "50000")
        # The same text now means the other order, and finds the same file.
        first.rename(self.folder / "third")
        second.rename(first)
        self.class_path = "first:second"
        second.symlink_to("classes")
        self.assertEqual(self.results("step"), "50000")
        self.assertIn("Not ready: Cached.step(", self.log)

    def test_other_static_final_values(self) -> None:
        for method, first, option, second in (
            ("flag", "0", "-Dalias=true", "10000"),
            ("alias", "0", "-Dalias=true", "10000"),
            ("list", "10000", "-Dlinked=true", "0"),
            ("operate", "70000", "-Doperation=min", "50000"),
        ):
            with self.subTest(method):
                shutil.rmtree(self.cache, ignore_errors=True)
                self.warm_up(method, first, method)
                self.assertEqual(self.results(method, option), second)

    def test_assumptions_are_checked_and_then_watched(self) -> None:
        self.warm_up("Triangle operate", "30000 70000", "sides")
        self.assertEqual(
            self.results("Triangle Square operate retarget"), "30000 40000 70000 120000"
        )
        self.assertIn("Installed Cached.sides(", self.log)
        self.assertIn("Installed Cached.operate(", self.log)
        self.assertEqual(self.results("Square retarget"), "40000 120000")

    def test_agents(self) -> None:
        with zipfile.ZipFile(self.folder / "agent.jar", "w") as archive:
            manifest = "Premain-Class: Cached\nCan-Redefine-Classes: true\n"
            archive.writestr("META-INF/MANIFEST.MF", manifest)
        agent = "-javaagent:agent.jar"
        self.warm_up("step", "30000", "step", agent)
        self.assertIn("agent.snapshot", self.log)
        self.assertEqual(self.results("step", agent, "-Dtransform=true"), "50000")
        self.assertEqual(self.results("redefine", agent), "50000")
        self.assertEqual(self.results("step redefine", agent), "30000 50000")
        self.assertIn("Installed Cached.step(", self.log)

    def test_classes_of_other_loaders(self) -> None:
        self.warm_up("loader", "30000", "step")
        self.assertIn("Already verified: Library", self.log)
        self.assertEqual(
            self.results("changed-loader collect loader collect loader step"),
            "50000 collected 30000 collected 30000 30000",
        )

    def test_verification_still_fails(self) -> None:
        self.warm_up("adopt step", "10 30000", "step")
        self.assertIn("Already verified: Adopter", self.log)
        self.change("Heir")
        self.assertEqual(self.results("adopt"), "java.lang.VerifyError")
        (self.folder / "classes/Heir.class").unlink()
        self.assertEqual(self.results("adopt"), "java.lang.NoClassDefFoundError")

    def test_lambda_classes(self) -> None:
        expected = "[{}, true, class Cached, Cached$$Lambda, true]"
        self.assertEqual(self.results("lambda"), expected.format(10))
        self.assertEqual(self.results("lambda"), expected.format(10))
        self.assertIn("Already generated: Cached$$Lambda", self.log)
        self.change("Base")
        self.assertEqual(self.results("lambda"), expected.format(20))

    def test_classes_of_method_handles_and_concatenations(self) -> None:
        source = Path(__file__).with_name("CachedHandles.java")
        self.start([BASE_JDK / "bin/javac", "-d", "classes", source])
        for seed in ("3", "14"):
            words = ["-cp", "classes", "CachedHandles", seed]
            result = self.start([JAVA, "-Xlog:cache:stderr", *words])
            self.assertEqual(result.stdout, self.start([BASE_JDK / "bin/java", *words]).stdout)
        for product in ("a lambda form", "a species", "a string concatenation"):
            self.assertIn(f"Already generated: {product}", result.stderr)
        self.assertNotIn((14_000).to_bytes(8, "big"), self.cache_file().read_bytes())

    def test_proxies_pattern_switches_and_lambdas_of_other_loaders(self) -> None:
        """Whether a proxy wraps an exception depends on the exception's superclasses."""
        source = Path(__file__).with_name("CachedProxies.java")
        words = ["-cp", "classes", "CachedProxies"]
        for superclass, thrown in ("Wide", "Narrow"), ("Exception", "UndeclaredThrowableException"):
            self.write("Trouble.java", TROUBLE.format(superclass))
            self.start([BASE_JDK / "bin/javac", "-d", "classes", source, "Trouble.java"])
            expected = self.start([BASE_JDK / "bin/java", *words]).stdout
            self.assertIn(thrown, expected)
            for _ in range(2):
                result = self.start([JAVA, "-Xlog:cache:stderr", *words])
                self.assertEqual(result.stdout, expected)
            for product in ("a proxy class", "a pattern switch", "CachedProxies$Guest$$Lambda"):
                self.assertIn(f"Already generated: {product}", result.stderr)
        self.assertNotIn(b"a label", self.cache_file().read_bytes())
        self.start([JAVA, "-Djdk.proxy.ProxyGenerator.saveGeneratedFiles=true", *words], status=1)
        self.assertTrue(list(self.folder.glob("jdk/proxy*/*.class")))

    def test_generators_under_an_agent_that_may_change_them(self) -> None:
        source = Path(__file__).with_name("CachedProxies.java")
        self.write("Trouble.java", TROUBLE.format("Wide"))
        self.start([BASE_JDK / "bin/javac", "-d", "classes", source, "Trouble.java"])
        with zipfile.ZipFile(self.folder / "agent.jar", "w") as archive:
            archive.writestr("META-INF/MANIFEST.MF", "Premain-Class: CachedProxies\n")
        for option, field, is_cached in ("", "m0", True), ("=rename", "x0", False):
            words = [f"-javaagent:agent.jar{option}", "-cp", "classes", "CachedProxies"]
            self.start([JAVA, *words])
            result = self.start([JAVA, "-Xlog:cache:stderr", *words])
            self.assertEqual(result.stdout.split()[0], field)
            self.assertEqual("Already generated: a proxy class" in result.stderr, is_cached)

    def test_a_method_that_was_hot_gets_code_at_once(self) -> None:
        self.write(
            "Run.java",
            """class Run {
                static int hot(int n) { return n + 1; }
                static int cool(int n) { return n + 2; }
                void main(String[] args) {
                    int sum = cool(cool(cool(0)));
                    for (int i = 0; i < Integer.parseInt(args[0]); i++) sum = hot(sum);
                    IO.println("sum " + sum);
                }
            }""",
        )
        self.start([BASE_JDK / "bin/javac", "Run.java"])
        command: list[str | Path] = [JAVA, "-Xbatch", "-Xlog:jit,cache", "Run"]
        self.assertNotIn("Run.hot(I)I", self.start([*command, "5"]).stdout)
        shutil.rmtree(self.cache, ignore_errors=True)
        self.start([*command, "5000"])
        output = self.start([*command, "5"]).stdout
        self.assertIn("sum 11\n", output)
        self.assertIn("Run.hot(I)I", output)
        self.assertNotIn("Run.cool", output)

    def test_a_large_program_gives_the_same_result_when_warm(self) -> None:
        """javac compiles the tests' own sources."""
        sources = [Path(__file__).with_name(f"{name}.java") for name in ("Cached", "CachedHandles")]

        def compile_into(folder: str, javac: Path, *options: str) -> dict[str, bytes]:
            self.log = self.start([javac, *options, "-d", folder, *sources]).stderr
            return {file.name: file.read_bytes() for file in (self.folder / folder).iterdir()}

        expected = compile_into("stock", BASE_JDK / "bin/javac")
        for run in "cold", "warm", "warmer":
            javac = JAVA.with_name("javac")
            self.assertEqual(compile_into(run, javac, "-J-Xlog:cache:stderr"), expected)
        self.assertIn("Installed ", self.log)
        self.assertIn("Already generated: com/sun/tools/javac/", self.log)
        if len(os.sched_getaffinity(0)) > 1:
            self.assertIn("Already parsed: com/sun/tools/javac/", self.log)

    def test_code_is_kept_for_each_base_of_the_window(self) -> None:
        expected = self.results("mix")
        self.compile_c("occupier.c", "occupier.so", "-shared", "-fPIC")
        self.environment["LD_PRELOAD"] = f"{self.built}/occupier.so"
        self.assertEqual(self.results("mix"), expected)
        self.assertNotIn("Installed Cached.mix(", self.log)
        self.assertEqual(self.results("mix"), expected)
        self.assertIn("Installed Cached.mix(", self.log)

    def test_code_finds_classes_that_lie_elsewhere(self) -> None:
        expected = self.results("mix", "-XX:-AppCache")
        self.assertFalse(self.cache.exists())
        self.warm_up("mix", expected, "mix")
        self.assertEqual(self.results("list mix", "-Xshare:off"), f"10000 {expected}")
        self.assertIn("Installed Cached.mix(", self.log)

    def test_code_that_compares_vtable_entries(self) -> None:
        self.warm_up("inherit", "200000", "weigh")
        self.assertEqual(self.results("inherit", "-Xshare:off"), "200000")
        self.assertIn("Installed Cached.weigh(", self.log)

    def test_new_hot_calls_are_compiled_and_not_recalled(self) -> None:
        options = ["-XX:OptimizeOnly=Cached.fold(", "-Xlog:jit:stderr"]
        for usual, recalls in ((1, 0), (2, 1)):
            expected = 45 * (sum(i % 7 + 1 for i in range(10_000)) + 400_000 * (usual + 1))
            self.assertEqual(self.results("fold", f"-Dusual={usual}", *options), str(expected))
            before, news, after = self.log.partition("IntUnaryOperator;)J has new hot calls")
            self.assertTrue(news)
            self.assertEqual(before.count("Installed Cached.fold("), recalls)
            self.assertNotIn("Installed Cached.fold(", after)
            self.assertRegex(after, r"Cached\.fold\(.* bytes, in")

    def test_options_that_shape_code_share_nothing(self) -> None:
        self.warm_up("step", "30000", "step")
        first = self.cache_file()
        self.assertEqual(self.results("step", "-XX:UseAVX=0"), "30000")
        (second,) = set(self.cache.iterdir()) - {first}
        shutil.copy(first, second)
        self.assertEqual(self.results("step", "-XX:UseAVX=0"), "30000")
        self.assertIn("is for another VM or set of options", self.log)

    def test_an_older_processor_shares_all_but_code(self) -> None:
        expected = self.results("checksum mix")
        emulated = ["qemu-x86_64", "-cpu", "Nehalem", *self.command("checksum mix")]
        for has_own_code in False, True:
            result = self.start(emulated)
            self.assertEqual(result.stdout.split(), expected.split())
            self.assertIn("Already verified: Cached", result.stderr)
            self.assertEqual("Installed Cached.mix(" in result.stderr, has_own_code)

    def test_another_build_or_class_library_shares_nothing(self) -> None:
        self.warm_up("step", "30000", "step")
        jdk = Path(shutil.copytree(JDK, self.folder / "jdk", symlinks=True))
        vm, library = jdk / "lib/server/libjvm.so", jdk / "lib/modules"

        def check(is_same: bool) -> None:
            result = self.start([jdk / "bin/java", *self.command("step")[1:]])
            self.assertEqual(result.stdout, "30000\n")
            self.assertEqual("Installed Cached.step(" in result.stderr, is_same)
            self.assertEqual("of another build or class library" in result.stderr, not is_same)

        check(True)
        notes = self.start(["readelf", "-n", vm]).stdout
        build_id = bytes.fromhex(notes.partition("Build ID:")[2].split()[0])
        vm.write_bytes(vm.read_bytes().replace(build_id, bytes(len(build_id))))
        check(False)
        shutil.copy(JDK / "lib/server/libjvm.so", vm)
        library.unlink()
        shutil.copyfile(JDK / "lib/modules", library)
        os.truncate(library, library.stat().st_size + 1)
        check(False)

    # --- A bad file or disk

    def test_damaged_files(self) -> None:
        self.warm_up("step total", "30000 1100000", "step")
        file = self.cache_file()
        good = file.read_bytes()
        damaged = [good[:size] for size in (0, 100, len(good) // 2, len(good) - 1)]
        index_start = len(good) - 16 * int(self.log.split(", with ")[1].split()[0])
        chance = random.Random(1)
        for start, end in ((0, 256), (256, index_start), (index_start, len(good))):
            flipped = bytearray(good)
            for position in range(start, end, 40):
                flipped[position] ^= 1 << chance.randrange(8)
            damaged.append(bytes(flipped))
        for contents in damaged:
            file.write_bytes(contents)
            self.assertEqual(self.results("step total"), "30000 1100000")
            self.assertIn("is damaged", self.log)
        self.results("step")
        self.assertIn("Installed Cached.step(", self.log)

    def test_a_full_disk(self) -> None:
        self.warm_up("step", "30000", "step")
        before = self.cache_file().read_bytes()
        for blocks in (1, len(before) // 512):
            limited = ["sh", "-c", f'ulimit -f {blocks}; exec "$@"', "sh"]
            result = self.start([*limited, *self.command("total list")])
            self.assertEqual(result.stdout, "1100000\n10000\n")
            self.assertRegex(result.stderr, "Nothing can be written|Could not write")
            self.assertEqual([file.read_bytes() for file in self.cache.iterdir()], [before])

    def test_a_missing_or_read_only_home(self) -> None:
        for home in ("", str(self.folder / "missing"), "/proc"):
            self.environment = {"XDG_CACHE_HOME": "", "HOME": home}
            self.assertEqual(self.results("step"), "30000")
        self.assertFalse((self.folder / "missing").exists())
        self.environment["HOME"] = str(self.folder)
        self.warm_up("step", "30000", "step")
        self.assertEqual((self.folder / ".cache/bromo").stat().st_mode & 0o777, 0o700)

    def test_a_writer_that_is_killed(self) -> None:
        self.warm_up("step", "30000", "step")
        self.compile_c("killed_writer.c", "killed_writer.so", "-shared", "-fPIC")
        killer = f"LD_PRELOAD={self.built}/killed_writer.so"
        self.start(["env", killer, *self.command("mix")], status=-SIGKILL)
        (remains,) = self.cache.glob("*.appcache.*")
        os.utime(remains, (1, 1))
        self.assertTrue(self.results("step mix").startswith("30000 "))
        self.assertIn("Installed Cached.step(", self.log)
        self.assertFalse(remains.exists())

    def test_a_crash_discards_the_file(self) -> None:
        options = ["-XX:+CrashOnOutOfMemoryError", "-XX:-CreateCoredumpOnCrash"]
        self.warm_up("step", "30000", "step", *options)
        self.start(self.command("exhaust", *options), status=1)
        self.assertEqual(list(self.cache.iterdir()), [])

    def test_twenty_at_once(self) -> None:
        works = [("step total", "30000\n1100000\n"), ("loop list", "3000000\n10000\n")] * 10
        running = [
            subprocess.Popen(
                self.command(work, "-Xlog:disable"),
                cwd=self.folder,
                env={**os.environ, **self.environment},
                stdout=subprocess.PIPE,
                text=True,
            )
            for work, _ in works
        ]
        outcomes = [(each.communicate(timeout=300)[0], each.returncode) for each in running]
        self.assertEqual(outcomes, [(expected, 0) for _, expected in works])
        self.assertEqual(list(self.cache.iterdir()), [self.cache_file()])
        self.assertEqual(self.results("step loop"), "30000 3000000")
        self.assertIn("Installed Cached.", self.log)

    # --- Other users

    def assert_not_trusted(self) -> None:
        self.assertEqual(self.results("step"), "30000")
        self.assertIn("could have been written by another user", self.log)
        self.assertNotIn("Installed Cached.", self.log)

    def test_what_others_may_write_is_not_used(self) -> None:
        self.warm_up("step", "30000", "step")
        self.assertEqual(self.cache_file().stat().st_mode & 0o777, 0o600)
        for path in (self.cache_file(), self.cache, self.cache.parent):
            for bit in (0o020, 0o002):
                mode = path.stat().st_mode
                path.chmod(mode | bit)
                self.assert_not_trusted()
                path.chmod(mode)

    @unittest.skipUnless(os.geteuid() == 0, "only root can give a file away")
    def test_what_others_own_is_not_used(self) -> None:
        self.warm_up("step", "30000", "step")
        for path in (self.cache_file(), self.cache, self.cache.parent):
            os.chown(path, NOBODY, NOBODY)
            self.assert_not_trusted()
            os.chown(path, 0, 0)

    def test_a_folder_baked_into_an_image(self) -> None:
        baked = self.folder / "image/bromo cache"
        self.results("step", f"-XX:AppCacheDir={baked}")
        (file,) = baked.iterdir()
        self.assertEqual(file.stat().st_mode & 0o777, 0o644)
        file.chmod(0o444)
        baked.chmod(0o555)
        self.assertEqual(self.results("step", f"-XX:AppCacheDir={baked}"), "30000")
        self.assertIn("Installed Cached.step(", self.log)
        self.assertFalse(self.cache.exists())

    def test_the_programs_data_is_not_stored(self) -> None:
        pin, word = 0x1234_5678_9ABC, "zQ7x"
        letters = int.from_bytes(word.encode(), "little")
        self.assertEqual(
            self.results("factor letters step", f"-Dfactor={pin}", f"-Dword={word}"),
            f"{pin * 10000} {letters * 10000} 30000",
        )
        self.assertIn("Not kept: Cached.factor(I)J: it holds the program's data", self.log)
        contents = self.cache_file().read_bytes()
        for secret in (
            pin.to_bytes(6, "little"),
            str(pin).encode(),
            word.encode(),
            b"factor letters",
        ):
            self.assertNotIn(secret, contents)
        self.assertEqual(
            self.results("letters", "-Dword=\x01\x01\x01\x01"), f"{0x01010101 * 10000}"
        )
        self.assertIn("Installed Cached.letters(", self.log)

    def test_small_numbers_are_not_stored_either(self) -> None:
        for factor in (0, 7, 1024):
            self.assertEqual(self.results("factor", f"-Dfactor={factor}"), f"{factor * 10000}")
            self.assertIn("Not kept: Cached.factor(I)J: it holds the program's data", self.log)

    # --- Size

    def test_the_least_recently_used_is_evicted(self) -> None:
        self.warm_up("step", "30000", "step")
        used = self.cache_file()
        os.utime(used, (1, 1))
        old, newer, foreign = (
            self.cache / name for name in (f"{1:016}.appcache", f"{2:016}.appcache", "notes")
        )
        for time, file in enumerate((foreign, old, newer), start=10):
            file.write_bytes(bytes(600_000))
            os.utime(file, (time, time))
        self.results("step")
        self.class_path = "classes/"
        self.results("step", "-XX:AppCacheSize=1m")
        self.assertEqual([file.exists() for file in (used, newer, old, foreign)], [1, 1, 0, 1])

    def test_one_program_takes_at_most_a_quarter(self) -> None:
        self.results("mix", "-XX:AppCacheSize=16k")
        self.assertLessEqual(self.cache_file().stat().st_size, 4096)

    def test_the_command_lists_and_clears(self) -> None:
        def bromo(*words: str) -> str:
            return self.start([JDK / "bin/bromo", "cache", *words]).stdout

        self.assertIn("is empty", bromo())
        self.results("step")
        self.write("caches/bromo/notes", "mine")
        self.assertRegex(bromo(), r"\d+ KB +[1-9]\d* +[1-9]\d* +[1-9]\d* +[1-9]\d* .* Cached\n")
        self.assertIn("Removed 1 ", bromo("--clear", "--dir", str(self.cache)))
        self.assertEqual([file.name for file in self.cache.iterdir()], ["notes"])
