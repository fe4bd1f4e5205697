"""Checks that the includes in src/ keep to the order of src/layers.txt."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePath

SOURCES = Path(__file__).resolve().parents[1] / "src"
INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)
INSTRUCTION_SETS = {"x64"}


def includes_of(file: Path) -> list[str]:
    return INCLUDE.findall(file.read_text("utf-8"))


def violations() -> Iterator[str]:
    layers = re.findall(r"^\w+", (SOURCES / "layers.txt").read_text("utf-8"), re.MULTILINE)
    for file in sorted(path for path in SOURCES.rglob("*") if path.suffix in (".h", ".cpp")):
        name = file.relative_to(SOURCES)
        if name.parts[0] not in layers:
            yield f"src/{name}: src/layers.txt does not list its folder"
            continue
        visible = layers[: layers.index(name.parts[0]) + 1]
        for included in map(PurePath, includes_of(file)):
            if included.parts[0] not in visible:
                yield f"src/{name}: includes {included}, which is not of this or an earlier layer"
            if INSTRUCTION_SETS.intersection(included.parts).difference(name.parts):
                yield f"src/{name}: includes {included}, outside that instruction set's folders"
