"""Writes random Java programs whose output is the same on every correct JVM.

A program is a class that extends Harness.java, and depends only on its seed. Its loops are bounded,
and most of its checks pass until the last rounds, so compiled code guesses first and fails later.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from vector_loops import VectorLoop

T = TypeVar("T")

NARROW = ["byte", "short", "char"]
FLOATING = ["float", "double"]
WIDE = ["int", "int", "int", "long", "long", *FLOATING]
TYPES = [*WIDE, *NARROW]
EDGES = {
    "int": "0 1 -1 2 3 7 8 31 32 255 0xffff 1000 -128 0x7fffffff 0x80000000 0x55555555",
    "long": "0L 1L -1L 2L 10L 63L 0xffffffffL 0x80000000L Long.MAX_VALUE Long.MIN_VALUE",
    "float": "0f -0f 1f 0.5f -3.25f 3e9f Float.NaN Float.MAX_VALUE",
    "double": "0d -0d 1d 2d 0.1 -7.5 1e19 Double.NaN Double.NEGATIVE_INFINITY",
}
INTEGER_CALLS = [
    "Math.min({a}, {b})",
    "Math.max({a}, {b})",
    "Math.abs({a})",
    "Math.floorMod({a}, {b} | 1)",
    "{box}.bitCount({a})",
    "{box}.numberOfLeadingZeros({a})",
    "{box}.numberOfTrailingZeros({a})",
    "{box}.reverse({a})",
    "{box}.reverseBytes({a})",
    "{box}.compress({a}, {b})",
    "{box}.expand({a}, {b})",
    "{box}.rotateLeft({a}, (int) {b})",
    "{box}.rotateRight({a}, 7)",
    "{box}.compare({a}, {b})",
    "{box}.compareUnsigned({a}, {b})",
    "{box}.divideUnsigned({a}, {b} | 1)",
    "{box}.remainderUnsigned({a}, 10)",
    "{box}.signum({a})",
    "{box}.valueOf({a}).{type}Value()",
    "Math.multiplyHigh({a}, {b})",
    "Math.unsignedMultiplyHigh({a}, {b})",
    "~{a}",
    "-{a}",
]
FLOATING_CALLS = [
    "Math.min({a}, {b})",
    "Math.max({a}, {b})",
    "Math.abs({a})",
    "Math.sqrt({a})",
    "Math.floor({a})",
    "Math.ceil({a})",
    "Math.rint({a})",
    "Math.round({a})",
    "Math.fma({a}, {b}, {a})",
    "{box}.compare({a}, {b})",
    "-{a}",
]
BOXES = {"int": "Integer", "long": "Long", "float": "Float", "double": "Double"}
# A counter's type, start, test and step. It makes at most about `n` trips.
LOOPS = [
    ("int", "0", "{i} < {n}", "{i}++"),
    ("int", "0", "{i} < {n}", "{i}++"),
    ("int", "1", "{i} <= {n}", "{i}++"),
    ("int", "0", "{i} != {n}", "{i}++"),
    ("int", "(round & 3)", "{i} + 1 < {n}", "{i} += 2"),
    ("int", "0", "{i} < {n}", "{i} += 3"),
    ("int", "{n} - 1", "{i} >= 0", "{i}--"),
    ("int", "{n}", "{i} > 0", "{i} -= 2"),
    ("int", "-2", "{i} < {n} - 2", "{i}++"),
    ("int", "0x7fffffff - {n}", "{i} < 0x7fffffff", "{i}++"),
    ("int", "0x7ffffff0 - {n}", "{i} > 0", "{i} += 7"),
    ("long", "0", "{i} < {n}", "{i}++"),
    ("long", "{n}", "{i} > 0", "{i} -= 2"),
    ("long", "Long.MAX_VALUE - {n}", "{i} > 0", "{i} += 4"),
]
ROUND_TESTS = ["round % 16 == 3", "round % 2 == 0", "round % 8 != 1", "round > LATE"]
# Statements on two cells, a box and an array of two cells.
OBJECT_STEPS = [
    "{a} = new Cell({b}.intField + 1);",
    "{a} = new Cell({a}.intField * 3);",
    "{a} = {test} ? new Cell({b}.intField) : new Cell(round);",
    "{a} = {test} ? new Odd(round) : {b};",
    "{a} = {b};",
    "{a} = {b}.next;",
    "{{ Cell {t} = {a}; {a} = {b}; {b} = {t}; }}",
    "{a}.next = {b};",
    "{a}.next = new Cell({a}.next.intField + 1);",
    "{a}.next.intField++;",
    "{a}.intField += {b}.intField;",
    "{a}.byteField += 100 + {b}.byteField;",
    "{a}.add({b}.intField);",
    "{pair}[1] = {a};",
    "{a} = {pair}[1];",
    "{box} += {a}.intField;",
    "if (round % 16 == 7) boxed = {box};",
    "if (round % 16 == 5) shared = {a};",
    "if (round == LATE + 3) cells[0] = {a};",
    "shared.intField++;",
    "note({a} == {b} ? 1 : {a}.next == {b}.next ? 2 : 3);",
    "note({a} == shared ? 1 : boxed);",
    "note(ints0[slip] + {a}.longField);",
    "if (round % 8 == 2) throw FAILURE;",
]
MOST_TRIPS = 600
# No floating point: the bits of a NaN are not specified.
RAW_SIZES = {"byte": 1, "short": 2, "char": 2, "int": 4, "long": 8}


@dataclass(frozen=True)
class Variable:
    type: str
    name: str
    is_counter: bool = False


class Program:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.lines: list[str] = []
        self.scope: list[Variable] = []
        self.methods: list[tuple[str, str, list[str], int]] = []  # With the trips of each.
        self.names = 0
        self.depth = 0
        self.trips = 1
        self.most_trips = 1
        self.result = "long"
        with self.block(f"final class P{seed} extends Harness"):
            for number in range(self.random.randrange(4)):
                parameters = self.random.choices([*TYPES, "Cell"], k=self.random.randrange(8))
                self.method(f"m{number}", self.pick(WIDE), parameters, self.pick([1, 3, 6]))
            self.method("run", "long", ["int", "long"], self.pick([6, 15, 35]))

    def pick(self, choices: Sequence[T]) -> T:
        return self.random.choice(choices)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def line(self, text: str) -> None:
        self.lines.append("  " * self.depth + text)

    @contextmanager
    def block(self, head: str) -> Iterator[None]:
        self.line(head + " {")
        self.depth += 1
        known = len(self.scope)
        yield
        del self.scope[known:]
        self.depth -= 1
        self.line("}")

    def fresh(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def declare(self, type: str, value: str) -> str:
        name = self.fresh("v")
        self.line(f"{type} {name} = {value};")
        self.scope.append(Variable(type, name))
        return name

    def locals(self, type: str, for_writing: bool = False) -> list[str]:
        return [v.name for v in self.scope if v.type == type and not (for_writing and v.is_counter)]

    # Expressions. Each has exactly the type that was asked for, and needs no more parentheses.

    def constant(self, type: str) -> str:
        if type in NARROW:
            return f"(({type}) {self.constant('int')})"
        if self.chance(0.3):
            return f"(({type}) {self.random.randrange(-100, 100)})"
        return f"({self.pick(EDGES[type].split())})"

    def cell(self) -> str:
        if (cells := self.locals("Cell")) and self.chance(0.85):
            return self.pick(cells)
        return self.pick(["shared", "shared.next", f"cells[{self.index(1)} & 3]"])

    def array(self, type: str) -> str:
        if (arrays := self.locals(f"{type}[]")) and self.chance(0.7):
            return self.pick(arrays)
        return f"{type}s{self.random.randrange(2)}"

    def index(self, depth: int) -> str:
        counters = [v.name for v in self.scope if v.is_counter]
        if counters and self.chance(0.75):
            forms = ["{0}", "{0}", "{0} + 1", "{0} + 2", "2 * {0}", "{0} + {1}", "60 - {0}"]
            form = self.pick([*forms, "{0} + slip", "{0} & 63"])
            return f"((int) ({form.format(self.pick(counters), self.pick(counters))}))"
        if self.chance(0.5):
            return self.pick(["0", "1", "2", "slip"])
        return f"({self.value('int', depth - 1)} & {self.pick([3, 63, 127])})"

    def place(self, type: str, depth: int, for_writing: bool = False) -> str:
        if (names := self.locals(type, for_writing)) and self.chance(0.65):
            return self.pick(names)
        if self.chance(0.5):
            return f"{self.array(type)}[{self.index(depth)}]"
        return f"{self.cell()}.{type}Field"

    def condition(self, depth: int) -> str:
        type = self.pick(WIDE)
        forms: list[Callable[[], str]] = [
            lambda: f"round {self.pick(['% 16 == 3', '> LATE', '% 2 == 0', '< LATE'])}",
            lambda: f"({self.value('int', depth - 1)} & {self.pick([1, 4, 15])}) == 0",
            lambda: f"{self.cell()} instanceof {self.pick(['Odd', 'Even', 'Marked'])}",
            lambda: f"{self.cell()} == {self.cell()}",
            lambda: f"{self.value(type, depth - 1)} % {self.pick([2, 3, 8])} == 0",
        ]
        if depth > 0 and self.chance(0.2):
            joint = self.pick(["&&", "||", "^"])
            return f"({self.condition(depth - 1)} {joint} !{self.condition(depth - 1)})"
        if self.chance(0.5):
            return f"({self.pick(forms)()})"
        operator = self.pick(["<", "<=", ">", ">=", "==", "!="])
        return f"({self.value(type, depth - 1)} {operator} {self.value(type, depth - 1)})"

    def operation(self, type: str, operand: Callable[[], str]) -> str:
        left = operand()
        right = self.constant(type) if self.chance(0.35) else operand()
        if self.chance(0.2):
            call = self.pick(FLOATING_CALLS if type in FLOATING else INTEGER_CALLS)
            return f"(({type}) ({call.format(a=left, b=right, box=BOXES[type], type=type)}))"
        if type in FLOATING:
            return f"({left} {self.pick('++--**/%')} {right})"
        operator = self.pick([*"+++--**&|^^/%", "<<", ">>", ">>>"])
        if operator in "/%" and not self.chance(0.05):
            right = self.pick([f"({right} | 1)", *map(str, [2, 3, 7, 8, 10, -4, -9, 1000003])])
        return f"({left} {operator} {right})"

    def call(self, depth: int) -> str:
        cheap = [method for method in self.methods if self.trips * method[3] <= MOST_TRIPS]
        if not cheap or self.chance(0.3):
            return f"{self.cell()}.mix({self.value('int', depth - 1)})"
        name, _, parameters, trips = self.pick(cheap)
        self.most_trips = max(self.most_trips, self.trips * trips)
        return f"{name}({', '.join(self.value(type, depth - 1) for type in parameters)})"

    def value(self, type: str, depth: int) -> str:
        if type == "Cell":
            kind = self.pick(["Cell", "Cell", "Odd", "Even"])
            return self.cell() if self.chance(0.4) else f"new {kind}({self.value('int', 0)})"
        if depth <= 0 or self.chance(0.15):
            return self.constant(type) if self.chance(0.2) else self.place(type, depth)
        if type in NARROW or self.chance(0.15):
            return f"(({type}) {self.value(self.pick(TYPES), depth - 1)})"
        if self.chance(0.1):
            arms = self.value(type, depth - 1), self.value(type, depth - 1)
            return f"({self.condition(depth - 1)} ? {arms[0]} : {arms[1]})"
        if self.chance(0.08):
            return f"(({type}) {self.call(depth)})"
        return self.operation(type, lambda: self.value(type, depth - 1))

    # Statements

    def assignment(self, _: int) -> None:
        type = self.pick(TYPES)
        operator = self.pick(["=", "+=", "+=", "-=", "*=" if type in FLOATING else "^="])
        self.line(f"{self.place(type, 1, True)} {operator} {self.value(type, 3)};")

    def declaration(self, _: int) -> None:
        type = self.pick([*TYPES, "Cell", "Cell", "Cell"])
        if type == "Cell" or self.chance(0.75):
            self.declare(type, self.value(type, 2))
        elif self.chance(0.2):
            lengths = [self.pick(["2", "4", "slip", "(round & 3) + 1", "9 - slip"]) for _ in "ab"]
            table = self.fresh("t")
            self.line(f"{type}[][] {table} = new {type}[{']['.join(lengths)}];")
            self.line(f"{table}[0][0] = {self.value(type, 1)};")
            self.line(f"note({table}[round % {table}.length][0] + {table}[0].length);")
        else:
            small = f"new {type}[] {{{', '.join(self.value(type, 1) for _ in range(4))}}}"
            self.declare(f"{type}[]", small if self.chance(0.4) else self.array(type))

    def reference(self, _: int) -> None:
        targets = [*self.locals("Cell") * 3, "shared", f"{self.cell()}.next", "cells[round & 3]"]
        condition = self.pick(["", f"if {self.condition(1)} "])
        self.line(f"{condition}{self.pick(targets)} = {self.value('Cell', 1)};")

    def lock_chain(self, _: int) -> None:
        values = (self.value("int", self.random.randrange(2)) for _ in range(self.pick([2, 3])))
        self.line(self.cell() + "".join(f".add({value})" for value in values) + ";")

    def jump(self, _: int) -> None:
        exits = [f"return {self.value(self.result, 1)}", "throw FAILURE"]
        if self.trips > 1 and self.chance(0.8):
            self.line(f"if {self.condition(1)} {self.pick(['break', 'continue'])};")
        else:
            self.line(f"if (round % 8 == 5 && {self.condition(1)}) {self.pick(exits)};")

    def branch(self, size: int) -> None:
        with self.block(f"if {self.condition(2)}"):
            self.statements(size // 2)
        if self.chance(0.5):
            with self.block("else"):
                self.statements(size // 2)

    def switch(self, size: int) -> None:
        spread = self.pick([1, 1, 5, 1000])
        with self.block(f"switch ({self.value('int', 2)} % 12 * {spread})"):
            for key in self.random.sample(range(-3, 12), self.random.randrange(1, 9)):
                with self.block(f"case {key * spread}:"):
                    self.statements(size // 6)
                if self.chance(0.8):
                    self.line("break;")

    def guarded(self, size: int) -> None:
        with self.block("try"):
            self.statements(size)
        caught = ["RuntimeException", "IndexOutOfBoundsException", "ArithmeticException"]
        with self.block(f"catch ({self.pick(caught)} {self.fresh('e')})"):
            self.statements(1)
        if self.chance(0.2):
            with self.block("finally"):
                self.assignment(1)

    def locked(self, size: int) -> None:
        with self.block(f"synchronized ({self.cell()})"):
            self.statements(size)

    def loop(self, size: int) -> None:
        limits = {"3": 3, "(round & 7)": 7, "17": 17, "(round % 23 + 20)": 42, "size": 70}
        affordable = [text for text, most in limits.items() if self.trips * most <= MOST_TRIPS]
        if not affordable:
            return self.statements(size)
        limit, counter, outer = self.pick(affordable), self.fresh("i"), self.trips
        type, *parts = self.pick(LOOPS)
        start, test, step = (part.format(i=counter, n=limit) for part in parts)
        self.trips *= limits[limit]
        self.most_trips = max(self.most_trips, self.trips)
        with self.block(f"for ({type} {counter} = {start}; {test}; {step})"):
            if "0x7ff" in start or "MAX" in start or start == "-2":
                self.declare(type, counter)
            else:
                self.scope.append(Variable(type, counter, is_counter=True))
            self.statements(size)
        self.trips = outer

    def array_loop(self, size: int) -> None:
        """One that may be vectorized, if its arrays do not overlap."""
        if self.trips > 8:
            return
        element, counter = self.pick(TYPES), self.fresh("i")
        type = "int" if element in NARROW else element
        kinds = [element] * 3 + [self.pick(TYPES)]

        memory = self.pick(["array"] * 4 + ["segment", "buffer"])
        # A counter that goes by bytes suits only raw memory.
        stride = RAW_SIZES.get(element, 1) if memory != "array" and self.chance(0.4) else 1

        def access(kind: str, stored: str = "") -> str:
            index = f"{counter} / {stride}" if stride > 1 else counter
            offset = self.pick(["", "", "", " + 1", " + 5", " + slip"])
            number, verb = self.random.randrange(2), "set" if stored else "get"
            if memory == "array" or kind not in RAW_SIZES or self.chance(0.2):
                return f"{kind}s{number}[{index}{offset}]" + (f" = {stored}" if stored else "")
            place = f"{counter} * {max(RAW_SIZES[kind] // stride, 1)}"
            rest = f"{offset}, {stored})" if stored else f"{offset})"
            if memory == "buffer":
                name = verb.replace("set", "put") + kind.replace("byte", "").title()
                return f"buffer{number}.{name}({place}{rest}"
            layout = f"JAVA_{kind.upper()}_UNALIGNED".replace("BYTE_UNALIGNED", "BYTE")
            return f"segment{number}.{verb}({layout}, {self.pick(['', '(long) '])}{place}{rest}"

        def lanes(depth: int) -> str:
            if depth > 0 and self.chance(0.15):
                test = self.pick(["<", "<=", ">", ">=", "==", "!="])
                return f"({lanes(0)} {test} {lanes(0)} ? {self.constant(type)} : ({type}) 3)"
            if depth > 0:
                return self.operation(type, lambda: lanes(depth - 1 - self.random.randrange(2)))
            others = [f"(({type}) {counter})", f"{type}s{self.random.randrange(2)}[40]"]
            invariant = self.pick([self.constant(type), *others, *self.locals(type)])
            return f"(({type}) {access(self.pick(kinds))})" if self.chance(0.7) else invariant

        for _ in range(2):
            self.declare(self.pick([type, type, "long"]), self.constant("short"))
        totals = self.scope[-2:]
        reductions = ["{0} + {1}", "{0} + {1}", "Math.max({0}, {1})", "Math.min({0}, {1})"]
        self.most_trips = max(self.most_trips, self.trips * 70)
        heads = ["round & 1; {0} < 2 * size * {1}; {0} += {1}"] * 4
        head = self.pick([*heads, "2 * size * {1}; {0} > 0; {0} -= {1}"]).format(counter, stride)
        with self.block(f"for (int {counter} = {head})"):
            if self.chance(0.25):
                kind = self.pick(kinds)
                exits = ["break", "continue", f"{totals[0].name} ^= 1", access(kind, f"({kind}) 1")]
                if totals[0].type in FLOATING:
                    del exits[2]
                self.line(
                    f"if ({lanes(0)} {self.pick(['==', '<'])} {lanes(0)}) {self.pick(exits)};"
                )
            for _ in range(self.pick([size, 2])):
                if self.chance(0.55):
                    target = self.pick(kinds)
                    self.line(access(target, f"({target}) {lanes(2)}") + ";")
                else:
                    total = self.pick(totals)
                    combined = self.pick(reductions).format(total.name, lanes(1))
                    self.line(f"{total.name} = ({total.type}) ({combined});")
        for total in totals:
            self.line(f"note({total.name});")

    def vector_loop(self, _: int) -> None:
        if self.trips <= 4:
            self.most_trips = max(self.most_trips, self.trips * 140)
            for line in VectorLoop(self.random, self.fresh("i")).lines():
                self.line(line)

    def new_objects(self, _: int) -> None:
        """Objects that meet each other in merges and loops, and that escape rarely, if at all."""
        cells = [self.fresh("c") for _ in range(self.pick([2, 3]))]
        box, pair = self.fresh("b"), self.fresh("a")
        for cell in cells:
            self.line(f"Cell {cell} = new Cell({self.value('int', 0)});")
        self.line(f"Long {box} = {self.value('long', 0)};")
        self.line(f"Cell[] {pair} = {{end, new Cell(3)}};")
        self.object_steps(cells, box, pair, self.pick([3, 6, 12]))
        for each in [*cells, f"{pair}[1]"]:
            if self.chance(0.6):
                self.line(f"note({each}.intField + {each}.next.longField + {box});")

    def object_steps(self, cells: list[str], box: str, pair: str, size: int) -> None:
        while size > 0:
            one, other = self.random.sample(cells, 2)
            test = self.pick([*ROUND_TESTS, "({a}.intField & 1) == 0", "{a}.next == {b}"])
            names = {"a": one, "b": other, "box": box, "pair": pair, "t": self.fresh("t")}
            names["test"] = test.format(**names)
            share = self.random.randint(1, size)
            size -= share
            if share == 1 or self.depth > 8:
                self.line(self.pick(OBJECT_STEPS).format(**names))
                continue
            heads = ["if ({test})"] * 3 + ["synchronized ({a})", "try"]
            loops = ["for (int {t} = round & 3; {t} > 0; {t}--)"] * 3
            head, outer = self.pick(heads + loops * (self.trips * 3 <= MOST_TRIPS)), self.trips
            self.trips *= 3 if head in loops else 1
            self.most_trips = max(self.most_trips, self.trips)
            with self.block(head.format(**names)):
                self.object_steps(cells, box, pair, share - 1)
            self.trips = outer
            if head == "try" or (head.startswith("if") and self.chance(0.5)):
                caught = f"catch (RuntimeException {names['t']})"
                with self.block(caught if head == "try" else "else"):
                    self.object_steps(cells, box, pair, share // 2)

    def statements(self, size: int) -> None:
        simple = [self.assignment] * 8 + [self.declaration] * 4 + [self.reference] * 2
        simple += [self.lock_chain, self.new_objects]
        nesting = [self.branch] * 3 + [self.loop] * 4 + [self.guarded, self.switch, self.locked]
        known = len(self.scope)
        left = max(size, 1)
        while left > 0:
            share = self.random.randint(1, left)
            if share > 1 and self.depth < 7 and self.chance(0.6):
                self.pick(nesting)(share - 1)
                left -= share
            else:
                self.pick([*simple, self.jump, *[self.array_loop, self.vector_loop] * 2])(1)
                left -= 1
        for variable in self.scope[known:]:
            if variable.type in TYPES and self.chance(0.5):
                self.line(f"note({variable.name});")

    def method(self, name: str, result: str, parameters: list[str], size: int) -> None:
        self.result, self.most_trips = result, 1
        variables = [Variable(type, self.fresh("p")) for type in parameters]
        signature = ", ".join(f"{v.type} {v.name}" for v in variables)
        modifier = "synchronized " if self.chance(0.1) else ""
        with self.block(f"{modifier}{result} {name}({signature})"):
            self.scope += variables
            for _ in range(self.random.randrange(size + 1)):
                self.declaration(1)
            self.statements(size)
            live = [v.name for v in self.scope if v.type in TYPES]
            live += [f"{name}.intField" for name in self.locals("Cell")]
            self.line(f"return {' + '.join(f'({result}) {each}' for each in ['round', *live])};")
        self.methods.append((name, result, parameters, self.most_trips))


def source_of(seed: int) -> str:
    """The class P<seed>."""
    imports = "import static java.lang.foreign.ValueLayout.*;"
    return "\n".join([imports, *Program(seed).lines]) + "\n"
