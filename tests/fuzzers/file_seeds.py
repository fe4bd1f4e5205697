"""A heap dump and a flight recording of a few kilobytes. Those of a JVM are too large to mutate."""

import struct
from collections.abc import Sequence

Element = tuple[str, dict[str, str], Sequence["Element"]]


def heap_dump(id_bytes: int) -> bytes:
    """Two threads share a ThreadLocal; a class holds a string, arrays and a direct buffer."""
    texts: dict[str, int] = {}
    head, parts = bytearray(), bytearray()

    def ids(*values: int) -> bytes:
        return b"".join(value.to_bytes(id_bytes) for value in values)

    def u4(*values: int) -> bytes:
        return struct.pack(f">{len(values)}I", *values)

    def record(tag: int, body: bytes) -> bytes:
        return bytes([tag]) + u4(0, len(body)) + body

    def text(value: str) -> bytes:
        if value not in texts:
            texts[value] = len(texts) + 1
            head.extend(record(1, ids(texts[value]) + value.encode()))
        return ids(texts[value])

    def define(
        id: int, name: str, super: int, /, statics: Sequence[int] = (), **kinds: int
    ) -> None:
        head.extend(record(2, u4(id) + ids(id) + u4(0) + text(name)))
        parts.extend(b"\x20" + ids(id) + u4(0) + ids(super, 0, 0, 0, 0, 0) + u4(0) + bytes(2))
        parts.extend(len(statics).to_bytes(2))
        parts.extend(b"".join(text(f"s{value}") + b"\2" + ids(value) for value in statics))
        parts.extend(len(kinds).to_bytes(2))
        parts.extend(b"".join(text(field) + bytes([kind]) for field, kind in kinds.items()))

    def instance(id: int, type: int, data: bytes) -> None:
        parts.extend(b"\x21" + ids(id) + u4(0) + ids(type) + u4(len(data)) + data)

    def array(id: int, *elements: int) -> None:
        parts.extend(b"\x22" + ids(id) + u4(0, len(elements)) + ids(16, *elements))

    def byte_array(id: int, data: bytes) -> None:
        parts.extend(b"\x23" + ids(id) + u4(0, len(data)) + b"\x08" + data)

    define(8, "java/lang/Object", 0)
    define(16, "[Ljava/lang/Object;", 8)
    define(24, "java/lang/String", 8, value=2, coder=8)
    define(32, "java/lang/Thread", 8, name=2, threadLocals=2, tid=11)
    define(40, "java/lang/ref/Reference", 8, referent=2)
    define(48, "java/lang/ref/WeakReference", 40)
    define(56, "java/lang/ThreadLocal$ThreadLocalMap$Entry", 48, value=2)
    define(64, "java/nio/DirectByteBuffer", 8, att=2, address=11, capacity=10)
    define(72, "Main$$Lambda+0x01", 8, statics=[200, 224, 232, 240])
    define(80, "java/lang/ThreadLocal$ThreadLocalMap", 8, table=2)
    instance(200, 24, ids(208) + b"\1")
    byte_array(208, "é😀".encode("utf-16-le"))
    instance(224, 8, b"")
    instance(232, 64, ids(0) + u4(0, 4096, 1 << 20))
    array(240, 240, 0, 200, 72)
    head.extend(record(4, ids(1) + text("run") + text("()V") + text("Main.java") + u4(72, 7)))
    for serial, thread in enumerate((400, 800), 1):
        head.extend(record(5, u4(serial, serial, 1) + ids(1)))
        instance(thread, 32, ids(200, thread + 16) + u4(0, serial))
        instance(thread + 16, 80, ids(thread + 32))
        array(thread + 32, thread + 56)
        instance(thread + 56, 56, ids(thread + 80, 224))
        byte_array(thread + 80, bytes(120))
        parts.extend(b"\x08" + ids(thread) + u4(serial, serial) + b"\3" + ids(72) + u4(serial, 0))
    parts.extend(b"\1" + ids(224, 0) + b"\5" + ids(72) + b"\7" + ids(200))
    header = b"JAVA PROFILE 1.0.2\0" + u4(id_bytes, 0, 0)
    return header + head + record(0x1C, bytes(parts)) + record(0x2C, b"")


def numbers(*values: int) -> bytes:
    encoded = bytearray()
    for value in values:
        while value > 127:
            encoded.append(value & 127 | 128)
            value >>= 7
        encoded.append(value)
    return bytes(encoded)


def string(value: str) -> bytes:
    return b"\3" + numbers(len(value.encode())) + value.encode()


# After a type's name come its fields. A star marks a constant, and a plus an array.
TIMED = "startTime:long duration:long eventThread:*Thread"
TYPES = [
    *("long", "boolean", "float", "java.lang.String", "Symbol string:java.lang.String"),
    "Class name:*Symbol",
    "Method type:*Class name:*Symbol hidden:boolean",
    "Frame method:*Method",
    "Trace truncated:boolean frames:+Frame",
    "Thread osName:java.lang.String javaName:java.lang.String virtual:boolean",
    "Space committedSize:long",
    "jdk.ExecutionSample startTime:long sampledThread:*Thread stackTrace:*Trace",
    f"jdk.ObjectAllocationSample {TIMED} stackTrace:*Trace objectClass:*Class weight:long",
    f"jdk.JavaMonitorEnter {TIMED} stackTrace:*Trace monitorClass:*Class previousOwner:*Thread",
    f"jdk.ThreadPark {TIMED} stackTrace:*Trace parkedClass:*Class",
    "jdk.CPULoad startTime:long jvmUser:float jvmSystem:float machineTotal:float",
    "jdk.GCHeapSummary startTime:long heapSpace:Space heapUsed:long",
    f"jdk.GCPhasePause {TIMED} gcId:long name:java.lang.String",
    f"jdk.GarbageCollection {TIMED} gcId:long name:*Symbol cause:java.lang.String",
]
TYPE_IDS = {line.split()[0]: number for number, line in enumerate(TYPES, 2)}


def metadata() -> bytes:
    def field(text: str) -> Element:
        name, type = text.split(":")
        marks = {"*": {"constantPool": "true"}, "+": {"dimension": "1"}}.get(type[0], {})
        return "field", {"name": name, "class": str(TYPE_IDS[type.lstrip("*+")]), **marks}, []

    def encode(element: Element) -> bytes:
        name, attributes, children = element
        words = [name, *(word for pair in attributes.items() for word in pair)]
        first, *rest = (indices.setdefault(word, len(indices)) for word in words)
        start = numbers(first, len(attributes), *rest, len(children))
        return start + b"".join(map(encode, children))

    indices: dict[str, int] = {}
    classes: list[Element] = [
        ("class", {"name": name, "id": str(TYPE_IDS[name])}, list(map(field, fields)))
        for name, *fields in map(str.split, TYPES)
    ]
    tree = encode(("root", {}, [("metadata", {}, classes)]))
    return numbers(0, 0, 0, 1, len(indices)) + b"".join(map(string, indices)) + tree


def recording_chunk(start_nanos: int) -> bytes:
    pools = {
        "java.lang.String": [b"\4" + numbers(2, 0xE9, 0xD83D)],
        "Symbol": [string("java/util/concurrent/locks/Lock"), b"\5\2[\xe9", b"\2\1"],
        "Class": [numbers(1), numbers(2)],
        "Method": [numbers(1, 3, 0), numbers(2, 2, 1)],
        "Trace": [numbers(1, 3, 1, 2, 1)],
        "Thread": [b"\0" + string("main") + b"\0", b"\1\1\1"],
    }
    checkpoint = numbers(1, 0, 0, 0, 0, len(pools))
    for type, values in pools.items():
        checkpoint += numbers(TYPE_IDS[type], len(values))
        checkpoint += b"".join(numbers(key) + value for key, value in enumerate(values, 1))
    fields = {
        "ExecutionSample": numbers(10, 1, 1),
        "ObjectAllocationSample": numbers(20, 0, 2, 1, 2, 4096),
        "JavaMonitorEnter": numbers(30, 50, 1, 1, 2, 2),
        "ThreadPark": numbers(40, 90, 2, 1, 1),
        "CPULoad": numbers(50) + struct.pack(">3f", 0.5, 0.1, 0.9),
        "GCHeapSummary": numbers(60, 1 << 20, 1 << 19),
        "GCPhasePause": numbers(70, 5, 1, 1) + string("Pause"),
        "GarbageCollection": numbers(70, 5, 1, 1, 1) + b"\2\1",
    }
    events = [numbers(TYPE_IDS["jdk." + type]) + values for type, values in fields.items()]
    bodies = [*events, *events[:3], checkpoint, metadata()]
    framed = [bytes([len(b) + 2 & 127 | 128, len(b) + 2 >> 7]) + b for b in bodies]
    positions = [68 + len(b"".join(framed[:end])) for end in (None, -2, -1)]
    times = [start_nanos, 10**9, 0, 1000]
    return b"FLR\0" + struct.pack(">HH7QI", 2, 1, *positions, *times, 1) + b"".join(framed)
