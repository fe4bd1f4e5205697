"""Reads what -XX:PrintIR and -Xlog:jit+inlining print about each compilation."""

import re
from dataclasses import dataclass, field

COMPILATION = re.compile(r"\[.*\[jit,inlining *\] (?P<method>[^@ ]+):")
CALL = re.compile(r"\[.*\[jit,inlining *\] +@\d+ (?P<callee>\S+) \(.*\): (?P<outcome>.+)")
GRAPH = re.compile(r"\S+, after (?P<stage>\w+):")
BLOCK = re.compile(r"b\d+:  ; frequency (?P<frequency>[^,]+)(?P<loop>, loop)?.*")
# Without the node's name and its frame state.
NODE = re.compile(r"  (?:%\d+ = )?(?P<text>.*?)(?: \[\S+@\d+ .*)?")
CODE = re.compile(r"\S+ \[optimized(?:(?P<osr> from \d+)|, [a-z ]+)?\]:")


@dataclass
class Node:
    text: str
    frequency: float
    is_in_loop: bool

    @property
    def words(self) -> list[str]:
        return self.text.replace(",", "").split()


@dataclass
class Call:
    callee: str
    outcome: str  # "inlined", "intrinsic", or why the call stayed one.


@dataclass
class Compilation:
    method: str
    is_osr: bool = False
    calls: list[Call] = field(default_factory=list)
    # After parsing, and after the first run of each pass.
    graphs: dict[str, list[Node]] = field(default_factory=dict)
    final_graph: list[Node] = field(default_factory=list)
    listing: list[str] = field(default_factory=list)


def names_method(name: str, full_name: str) -> bool:
    """`name` is Class.method. Its package may precede it, and its descriptor's start follow."""
    return "." + (name if "(" in name else f"{name}(") in "." + full_name


def read_compilations(output: str) -> list[Compilation]:
    """The compilations whose code was installed, in order. They must not have overlapped."""
    installed: list[Compilation] = []
    current = Compilation("")
    block = None
    for line in output.splitlines():
        if found := COMPILATION.fullmatch(line):
            current = Compilation(found["method"])
        elif found := CALL.fullmatch(line):
            current.calls.append(Call(found["callee"], found["outcome"]))
        elif found := GRAPH.fullmatch(line):
            current.final_graph = []
            current.graphs.setdefault(found["stage"], current.final_graph)
        elif found := CODE.fullmatch(line):
            current.is_osr = found["osr"] is not None
            installed.append(current)
            current = Compilation("")
            block = None
        elif found := BLOCK.fullmatch(line):
            block = found
        elif block and (found := NODE.fullmatch(line)):
            node = Node(found["text"], float(block["frequency"]), block["loop"] is not None)
            current.final_graph.append(node)
        elif installed and not current.method:
            installed[-1].listing.append(line)
    return installed
