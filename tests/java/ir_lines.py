"""The language of the `// ir:` lines, in which a Java case says what the optimizer must make of it.

docs/testing.md describes the language.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ir_dump import Call, Compilation, Node, names_method

OPS_HEADER = Path(__file__).resolve().parents[2] / "src/optimizer/ir/ops.h"
OPS = set(re.findall(r'X\(k\w+, "(\w+)"', OPS_HEADER.read_text("utf-8")))

IS_IR_LINE = re.compile(r"\s*//\s*ir\b")
IR_LINE = re.compile(
    r"\s*// ir(?: in (?P<method>\S+))?(?P<osr> osr)?(?: after (?P<stage>\w+))?"
    r"(?: with (?P<features>\w+(?: or \w+)*))?: (?P<clauses>.+)"
)
DECLARATION = re.compile(r"(?!\s*(?://|/?\*|@)).*?(\w+)\(")
CALL_CLAUSE = re.compile(
    r"(?P<verb>inlines|does not inline|intrinsic|no intrinsic) (?P<callees>\S+(?:, \S+)*)"
    r"(?: \((?P<reason>.+)\))?"
)
CODE_CLAUSE = re.compile(r"code (?P<verb>has|lacks) (?P<text>.+)")
NODE_CLAUSE = re.compile(
    r"(?:(?P<amount>no|removes|\d+) )?(?P<words>.+?)"
    r"(?: (?P<place>in loops|outside loops|in hot blocks))?"
)
NUMBERED = re.compile(r"%.*|b\d+")

# In runs for each entry of the method.
HOT_FREQUENCY = 0.1
PLACES: dict[str | None, Callable[[Node], bool]] = {
    None: lambda _: True,
    "in loops": lambda node: node.is_in_loop,
    "outside loops": lambda node: not node.is_in_loop,
    "in hot blocks": lambda node: node.frequency >= HOT_FREQUENCY,
}


class BadLineError(Exception):
    """An `// ir` line is not in the language."""


@dataclass
class CallClause:
    """What became of the calls of one method."""

    verb: str
    callee: str
    reason: str | None

    def violation(self, compilation: Compilation, _stage: str | None) -> str | None:
        calls = [call for call in compilation.calls if names_method(self.callee, call.callee)]
        if not calls:
            return f"the optimizer met no direct call of {self.callee}"
        if all(map(self.allows, calls)):
            return None
        return f"{self.callee}: {', '.join(sorted({call.outcome for call in calls}))}"

    def allows(self, call: Call) -> bool:
        match self.verb:
            case "inlines":
                return call.outcome == "inlined"
            case "intrinsic":
                return call.outcome == "intrinsic"
            case "no intrinsic":
                return call.outcome != "intrinsic"
        return call.outcome not in ("inlined", "intrinsic") and self.reason in (None, call.outcome)


@dataclass
class NodeClause:
    """How many nodes of one kind the graph has."""

    amount: str | None
    words: list[str]
    place: str | None

    def violation(self, compilation: Compilation, stage: str | None) -> str | None:
        if stage is not None and stage not in compilation.graphs:
            return f"no pass is called {stage}"
        if self.amount == "removes" and not self.matching(compilation.graphs["parsing"]):
            return "the parser made no such node"
        found = self.matching(compilation.graphs[stage] if stage else compilation.final_graph)
        if self.amount is None:
            return None if found else "found none"
        if len(found) == (int(self.amount) if self.amount.isdigit() else 0):
            return None
        return "\n      ".join([f"found {len(found)}", *(node.text for node in found[:4])])

    def matching(self, graph: list[Node]) -> list[Node]:
        op, *details = self.words
        return [
            node
            for node in graph
            if node.words[0] == op and set(details) <= set(node.words) and PLACES[self.place](node)
        ]


@dataclass
class CodeClause:
    """Whether the listing of the machine code has some text."""

    is_wanted: bool
    text: str

    def violation(self, compilation: Compilation, _stage: str | None) -> str | None:
        found = [line for line in compilation.listing if self.text in line]
        if bool(found) == self.is_wanted:
            return None
        return f"found {found[0]}" if found else "found none"


Clause = CallClause | NodeClause | CodeClause


@dataclass
class Expectation:
    """One clause of a line, with the compilation and the stage that it is about."""

    line: int
    text: str
    method: str
    is_osr: bool
    stage: str | None
    features: frozenset[str]  # The processor must have one of them, if there are any.
    clause: Clause

    def violation(self, compilations: list[Compilation]) -> str | None:
        own = [
            each
            for each in compilations
            if each.is_osr == self.is_osr and names_method(self.method, each.method)
        ]
        if not own:
            return f"{self.method} was not optimized"
        if len({each.method for each in own}) > 1:
            return f"{self.method} is overloaded"
        return self.clause.violation(own[-1], self.stage)


def parse_clause(text: str) -> list[Clause]:
    if code := CODE_CLAUSE.fullmatch(text):
        return [CodeClause(code["verb"] == "has", code["text"])]
    if call := CALL_CLAUSE.fullmatch(text):
        if call["reason"] and call["verb"] != "does not inline":
            raise BadLineError("only `does not inline` takes a reason")
        callees = call["callees"].split(", ")
        return [CallClause(call["verb"], callee, call["reason"]) for callee in callees]
    node = NODE_CLAUSE.fullmatch(text)
    words = node["words"].split() if node else []
    if node is None or not words or words[0] not in OPS:
        raise BadLineError(f"`{text}` names no operation of {OPS_HEADER.name}")
    if any(map(NUMBERED.fullmatch, words)):
        raise BadLineError(f"`{text}` names a block or a node by number")
    return [NodeClause(node["amount"], words, node["place"])]


def parse_line(class_name: str, lines: list[str], index: int) -> Iterator[Expectation]:
    line = IR_LINE.fullmatch(lines[index])
    if line is None:
        raise BadLineError(
            "expected `// ir [in METHOD] [osr] [after PASS] [with FEATURE]: CLAUSES`"
        )
    below = next(filter(None, map(DECLARATION.match, lines[index:])), None)
    method = line["method"] or (below and f"{class_name}.{below[1]}")
    if not method:
        raise BadLineError("no method follows")
    features = frozenset(line["features"].split(" or ") if line["features"] else ())
    for text in line["clauses"].split("; "):
        for clause in parse_clause(text):
            is_osr = line["osr"] is not None
            yield Expectation(index + 1, text, method, is_osr, line["stage"], features, clause)


def read_expectations(source: Path) -> list[Expectation]:
    lines = source.read_text("utf-8").splitlines()
    expectations: list[Expectation] = []
    for index in (index for index, line in enumerate(lines) if IS_IR_LINE.match(line)):
        try:
            expectations += parse_line(source.stem, lines, index)
        except BadLineError as error:
            raise BadLineError(f"{source}:{index + 1}: {error}") from None
    return expectations
