"""What earlier runs have left in the application cache does not add to the work of a run."""

import os
import re

from workspace import ProgramTest


class CacheGrowthTest(ProgramTest):
    source = "OneOffClasses.java"

    def define(self, first: int, count: int, *options: str) -> str:
        cache = [f"-XX:AppCacheDir={self.folder}", "-Xlog:cache"]
        return self.java(*cache, "-Xmx64m", f"-Dfirst={first}", *options, str(count))

    def records_written(self, first: int, count: int) -> int:
        return int(re.findall(r"Wrote .*, with (\d+) records", self.define(first, count))[-1])

    def crowd(self, file_bytes: int) -> None:
        for number in range(4000):
            file = self.folder / f"{number:016}.appcache"
            file.touch()
            os.truncate(file, file_bytes)
            os.utime(file, (number, number))

    def test_classes_that_never_recur_do_not_pile_up(self) -> None:
        self.assertLess(self.records_written(0, 45_000), 35_000)  # 32,768 of them, and some code.
        # Of the first run, only the 4,096 earliest stay.
        self.assertLess(self.records_written(1_000_000, 45_000), 40_000)

    def test_classes_that_recur_are_all_recorded(self) -> None:
        self.define(0, 45_000)
        self.assertGreater(self.records_written(0, 45_000), 45_000)

    def test_few_writers_list_a_crowded_folder(self) -> None:
        self.assertIn("Trimming", self.define(0, 100))
        self.crowd(1000)
        logs = [self.define(0, 100, f"-Xmx{size}m") for size in range(65, 75)]  # Each starts cold.
        self.assertTrue(all("Wrote" in log for log in logs))
        # One in twenty or fewer does, so this fails by chance less than once in ten million.
        self.assertLess(sum("Trimming" in log for log in logs), 7)

    def test_a_crowded_folder_is_kept_below_its_size(self) -> None:
        self.crowd(1000)
        self.define(0, 2000, "-XX:AppCacheSize=1m")
        total = sum(file.stat().st_size for file in self.folder.iterdir())
        self.assertEqual(total // 1024, 7 * 1024 // 8 - 1)
