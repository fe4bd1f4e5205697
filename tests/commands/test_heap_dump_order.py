"""A heap dump can be read in one pass, as OpenJDK's own reader does."""

import struct
from collections.abc import Iterator

from running import RunningTest

HEADER_BYTES = 31
SEGMENT = 0x1C
JNI_LOCAL, JAVA_FRAME, THREAD, CLASS_DUMP = 2, 3, 8, 0x20
ROOT_BYTES = {0xFF: 8, 1: 16, JNI_LOCAL: 16, JAVA_FRAME: 16, 5: 8, 7: 8, THREAD: 16}
VALUE_BYTES = {2: 8, 4: 1, 5: 2, 6: 4, 7: 8, 8: 1, 9: 2, 10: 4, 11: 8}


def heap_section(dump: bytes) -> bytes:
    segments, offset = [], HEADER_BYTES
    while offset < len(dump):
        tag, _, size = struct.unpack_from(">BII", dump, offset)
        offset += 9 + size
        if tag == SEGMENT:
            segments.append(dump[offset - size : offset])
    return b"".join(segments)


def skip_class(heap: bytes, offset: int) -> int:
    offset += 66
    for has_values in (True, False):
        (count,) = struct.unpack_from(">H", heap, offset)
        offset += 2
        for _ in range(count):
            offset += 9 + (VALUE_BYTES[heap[offset + 8]] if has_values else 0)
    return offset


def roots_with_threads(heap: bytes) -> Iterator[tuple[int, int]]:
    """The tag and the thread's serial of each. Classes come first, and objects last."""
    offset = 0
    while heap[offset] == CLASS_DUMP:
        offset = skip_class(heap, offset + 1)
    while (tag := heap[offset]) in ROOT_BYTES:
        if tag in (JNI_LOCAL, JAVA_FRAME, THREAD):
            yield tag, struct.unpack_from(">I", heap, offset + 9)[0]
        offset += 1 + ROOT_BYTES[tag]


class HeapDumpOrderTest(RunningTest):
    source = "Inspected.java"

    def test_a_thread_comes_before_the_roots_on_its_stack(self) -> None:
        self.start()
        outside, inside = self.folder / "outside.hprof", self.folder / "inside.hprof"
        self.bromo("dump", self.pid, outside)
        self.tool("jcmd", self.pid, "GC.heap_dump", f'"{inside.name}"')
        for file in (outside, inside):
            threads, frames = set(), 0
            for tag, serial in roots_with_threads(heap_section(file.read_bytes())):
                if tag == THREAD:
                    threads.add(serial)
                self.assertIn(serial, threads)
                frames += tag == JAVA_FRAME
            self.assertGreater(frames, 5)
