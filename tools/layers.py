"""Checks that src/ keeps to its layers, that only the instruction sets' folders name their
registers and instructions, and that the optimizer reads the VM only through its view."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePath

SOURCES = Path(__file__).resolve().parents[1] / "src"
INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)
INSTRUCTION_SETS = {"x64"}
MACHINE_WORDS = re.compile(
    r"\b(?:r[a-d]x|r[sd]i|r[sb]p|[xyz]mm\d+|x64::\w+|_mm\d*_\w+|__m\d+i?|\w+intrin\.h|cpuid\w*"
    r"|__builtin_ia32\w+|REG_R\w+|__x86_64__)\b"
)
LAST_VISIBLE = {"inspect": "heapwalk"}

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


def violations() -> Iterator[str]:
    layers = re.findall(r"^\w+", (SOURCES / "layers.txt").read_text("utf-8"), re.MULTILINE)
    for file in sorted(path for path in SOURCES.rglob("*") if path.suffix in (".h", ".cpp")):
        name = file.relative_to(SOURCES)
        if name.parts[0] not in layers:
            yield f"src/{name}: src/layers.txt does not list its folder"
            continue
        if name.parts[0] == "optimizer" and name.parts[1] != "observation":
            for read in unobserved_reads(file):
                yield f"src/{name}: uses {read}; ask optimizer/observation/vm_view.h instead"
        if not INSTRUCTION_SETS.intersection(name.parts):
            for word in sorted(set(MACHINE_WORDS.findall(file.read_text("utf-8")))):
                yield f"src/{name}: names {word}, outside that instruction set's folders"
        last = LAST_VISIBLE.get(name.parts[0], name.parts[0])
        visible = [*layers[: layers.index(last) + 1], name.parts[0]]
        for included in map(PurePath, includes_of(file)):
            if included.parts[0] not in visible:
                yield f"src/{name}: includes {included}, which is not of this or an earlier layer"
            if INSTRUCTION_SETS.intersection(included.parts).difference(name.parts):
                yield f"src/{name}: includes {included}, outside that instruction set's folders"
