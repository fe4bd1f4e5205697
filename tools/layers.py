"""Checks the rules of docs/architecture.md: the order and size of layers and rooms, where machine
code may be named, who may hold a bare reference, and how the optimizer reads the VM."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePath

SOURCES = Path(__file__).resolve().parents[1] / "src"
INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)
INSTRUCTION_SETS = {"arm64", "x64"}
MACHINE_WORDS = re.compile(
    r"\b(?:r[a-d]x|r[sd]i|r[sb]p|[xyz]mm\d+|x64::\w+|_mm\d*_\w+|__m\d+i?|\w+intrin\.h|cpuid\w*"
    r"|__builtin_ia32\w+|REG_R\w+|__x86_64__|native_assembler"
    r"|arm64::\w+|arm_(?:neon|acle)\.h|u?int\d+x\d+_t|__aarch64__|HWCAP_\w+)\b"
)
# These two choose the instruction set, and hand out its encoder.
CHOOSES_INSTRUCTION_SET = {PurePath("target/isa.h"), PurePath("target/masm.h")}
LAST_VISIBLE = {"inspect": "heapwalk"}
MAX_FILES_IN_FOLDER = 30
PASS_LIST = SOURCES / "optimizer/passes/passes.h"

# Cached code is right only if the optimizer learns all that can differ between runs from VmView.
VM_STATE = re.compile(
    r"\b(?:linker|heap|code)::\w+|\btool_hooks\b|\boptions\(\)\.\w+|(?<!view\.)(?<!view_\.)\b"
    r"is_initialized\(|(?:\.|->)(?:array_class|concrete_subtype|has_subtype|is_overridden)\b"
)
SAME_IN_EVERY_RUN = re.compile(
    # Facts about classes and objects that the view has given out.
    r"linker::(well_known|primitive_\w*class|element_class|dispatch_of|find_declared_\w+)"
    r"|heap::(is_instance|array_length|element_offset)"
    # What the code calls at run time, and a profile that the library keeps.
    r"|heap::(copy_\w+|identity_hash|refers_to|elements)"
    r"|code::(Blueprint|install)|options\(\)\.print_\w+"
)


def includes_of(file: Path) -> list[str]:
    return INCLUDE.findall(file.read_text("utf-8"))


def unobserved_reads(file: Path) -> list[str]:
    found = VM_STATE.findall(file.read_text("utf-8"))
    return [each for each in found if not SAME_IN_EVERY_RUN.fullmatch(each)]


def called_passes(file: Path) -> list[str]:
    """The passes, other than its own, that a file of a pass names."""
    passes = re.findall(r"(\w+)\(Graph& graph\);", PASS_LIST.read_text("utf-8"))
    called = set(re.findall(r"(?<![\w.>])(\w+)\(", file.read_text("utf-8")))
    return [each for each in passes if each in called and each != file.stem]


def takes_thread_and_reference(file: Path) -> list[str]:
    """The functions that could reach a safepoint while they hold a bare reference."""
    found = re.findall(r"(\w+)\)?\(((?:[^()]|\([^()]*\))*)\)", file.read_text("utf-8"))
    lists = [(name, re.sub(r"\([^()]*\)", "", parameters)) for name, parameters in found]
    return [
        name
        for name, parameters in lists
        if re.search(r"(?<!const )\bThread& ", parameters) and re.search(r"\bRef \w", parameters)
    ]


def folder_order() -> list[PurePath]:
    """The folders that src/layers.txt lists, lowest first."""
    order: list[PurePath] = []
    parents: list[str] = []
    listing = (SOURCES / "layers.txt").read_text("utf-8")
    for indent, name in re.findall(r"^( *)([\w.]+)$", listing, re.MULTILINE):
        parents[len(indent) // 2 :] = [name]
        folder = PurePath(*parents)
        if folder in order:  # `.` moves the parent's own files behind the rooms so far.
            order.remove(folder)
        order.append(folder)
    return order


def room_of(file: PurePath) -> PurePath:
    return file.parent.parent if file.parent.name in INSTRUCTION_SETS else file.parent


def include_violations(name: PurePath, order: list[PurePath]) -> Iterator[str]:
    own = room_of(name)
    last = LAST_VISIBLE.get(name.parts[0])
    for included in map(PurePath, includes_of(SOURCES / name)):
        room = room_of(included)
        is_foreign = last is not None and included.parts[0] != name.parts[0]
        limit = [each for each in order if each.parts[0] == last][-1] if is_foreign else own
        if room not in order or order.index(room) > order.index(limit):
            yield f"includes {included}, which is not of this or an earlier folder"
        if INSTRUCTION_SETS.intersection(included.parts).difference(name.parts):
            yield f"includes {included}, outside that instruction set's folders"


def file_violations(name: PurePath, order: list[PurePath]) -> Iterator[str]:
    if room_of(name) not in order:
        yield "src/layers.txt does not list its folder"
        return
    if name.parts[0] == "optimizer" and name.parts[1] != "view":
        for read in unobserved_reads(SOURCES / name):
            yield f"uses {read}; ask optimizer/view/vm_view.h instead"
    if name.parts[:2] == ("optimizer", "passes") and SOURCES / name != PASS_LIST:
        for called in called_passes(SOURCES / name):
            yield f"calls the pass {called}; list it in optimizer/pipeline.cpp instead"
    if not INSTRUCTION_SETS.intersection(name.parts) and name not in CHOOSES_INSTRUCTION_SET:
        for word in sorted(set(MACHINE_WORDS.findall((SOURCES / name).read_text("utf-8")))):
            yield f"names {word}, outside that instruction set's folders"
    for function in takes_thread_and_reference(SOURCES / name):
        yield f"{function} takes a Thread& and a Ref; take a Handle, or a NoSafepoint"
    yield from include_violations(name, order)


def violations() -> Iterator[str]:
    order = folder_order()
    files = sorted(path.relative_to(SOURCES) for path in SOURCES.rglob("*") if path.is_file())
    for name in files:
        if name.suffix in (".h", ".cpp"):
            yield from (f"src/{name}: {fault}" for fault in file_violations(name, order))
    for folder, count in Counter(name.parent for name in files).items():
        if count > MAX_FILES_IN_FOLDER:
            yield f"src/{folder}: has more than {MAX_FILES_IN_FOLDER} files; give it rooms"
