"""Under a container's memory limit, a program gets OutOfMemoryError before it would be killed.

The control group is a mock that only the JVM sees, so the program measures its own memory.
"""

import re

from workspace import JAVA, ProgramTest

LIMIT_MB = 160
IN_CONTAINER = f"""
    mount -t tmpfs none /sys/fs/cgroup && mkdir /sys/fs/cgroup/memory &&
    echo {LIMIT_MB << 20} >/sys/fs/cgroup/memory.max &&
    echo {LIMIT_MB << 20} >/sys/fs/cgroup/memory/memory.limit_in_bytes &&
    exec "$@"
"""


class ContainerTest(ProgramTest):
    source = "Contained.java"

    def check(self, work: str, outcome: str) -> None:
        private_mounts = ["unshare", "--map-root-user", "--mount", "sh", "-c", IN_CONTAINER, "sh"]
        java = [str(JAVA), "-cp", str(self.built), "Contained", work]
        output = self.run_command(*private_mounts, *java).stdout
        self.assertIn(outcome, output)
        (peak,) = re.findall(r"peak (\d+) MB", output)
        self.assertTrue(LIMIT_MB * 0.6 < int(peak) < LIMIT_MB, output)

    def test_the_heap_may_use_most_of_the_limit(self) -> None:
        self.check("heap", "OutOfMemoryError: Java heap space")

    def test_classes_stop_short_of_the_limit(self) -> None:
        self.check("classes", "OutOfMemoryError")

    def test_direct_buffers_get_only_what_the_heap_has_left(self) -> None:
        self.check("buffers", "OutOfMemoryError")

    def test_dead_buffers_make_room_for_new_ones(self) -> None:
        self.check("dead buffers", "finished")
