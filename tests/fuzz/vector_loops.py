"""Writes random loops of which most run in vectors, over the arrays of Harness.java."""

import random
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")

INTEGERS = ["byte", "byte", "short", "char", "int", "int", "long"]
FLOATING = ["float", "double"]
CONSTANTS = [0, 1, -1, 3, 7, 15, 127, 128, 255, -128, 256, 1000, 32767, 65535, 2**31 - 1, -(2**31)]
INTEGER_FORMS = [
    *[f"{{a}} {operator} {{b}}" for operator in "++--**&|^"],
    *[f"{{a}} {shift} {{count}}" for shift in ["<<", ">>", ">>", ">>>", ">>>"]],
    "{a} >> {b}",
    "{a} & 255",
    "{a} & 0xffff",
    "(byte) {a}",
    "(short) {a}",
    "(char) {a}",
    "{a} / {divisor}",
    "{a} % {divisor}",
    "-{a}",
    "Math.abs({a})",
    "Math.min({a}, {b})",
    "Math.max({a}, {b})",
    "{box}.bitCount({a})",
    "{box}.numberOfLeadingZeros({a})",
    "{box}.numberOfTrailingZeros({a})",
    "{box}.reverse({a})",
    "{box}.reverseBytes({a})",
    "{box}.rotateLeft({a}, {count})",
]
FLOATING_FORMS = [
    *[f"{{a}} {operator} {{b}}" for operator in "+-*/"],
    "-{a}",
    "Math.abs({a})",
    "Math.sqrt({a})",
    "Math.floor({a})",
    "Math.round({a})",
    "Math.signum({a})",
    "Math.min({a}, {b})",
    "Math.max({a}, {b})",
    "Float.float16ToFloat(Float.floatToFloat16((float) {a}))",
]
REDUCTIONS = [
    *["{total} += {term};"] * 4,
    "{total} -= {term};",
    "{total} ^= {term};",
    "{total} *= {term} | 1;",
    "{total} = Math.min({total}, {term});",
    "{{ var t = {term}; if (t > {total}) {total} = t; }}",
]


class VectorLoop:
    """The counter and the totals are named after `name`."""

    def __init__(self, generator: random.Random, name: str) -> None:
        self.random = generator
        self.counter = name
        self.elements = [self.pick([*INTEGERS, *FLOATING])] * 4 + [self.pick([*INTEGERS, "float"])]
        self.stride = self.pick([1, 1, 1, 1, 2, 2, 3, 4])
        self.trips = f"2 * size / {self.stride}"
        self.totals = {f"{name}a": "int", f"{name}b": self.pick(["int", "long"])}
        self.is_packed = self.stride > 1 and self.chance(0.5)

    def pick(self, choices: Sequence[T]) -> T:
        return self.random.choice(choices)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def element(self, kind: str, index: str) -> str:
        return f"{kind}s{self.random.randrange(2)}[{index}]"

    def load(self) -> str:
        i, kind = self.counter, self.pick(self.elements)
        if self.is_packed:
            return self.element(kind, f"{self.stride} * {i} + MEMBER")
        strided = f"{self.stride} * {i} + {self.random.randrange(6)}"
        others = [f"{i} + slip", f"150 - {i}", "40", f"bytes1[{i}] & 127"]
        return self.element(kind, self.pick([i, strided] * 8 + others))

    def condition(self) -> str:
        type = self.arithmetic_type()
        test = self.pick(["<", "<=", ">", ">=", "==", "!="])
        return f"{self.value(type, 1)} {test} {self.value(type, 0)}"

    def arithmetic_type(self) -> str:
        kind = self.pick(self.elements)
        return kind if kind in ["long", *FLOATING] else "int"

    def value(self, type: str, depth: int) -> str:
        if depth <= 0:
            others = [*map(str, self.random.sample(CONSTANTS, 2)), "round", self.counter]
            return f"(({type}) ({self.load() if self.chance(0.7) else self.pick(others)}))"
        a, b = (self.value(type, self.random.randrange(depth)) for _ in range(2))
        if self.chance(0.12):
            return f"({self.condition()} ? {a} : {b})"
        text = self.pick(FLOATING_FORMS if type in FLOATING else INTEGER_FORMS).format(
            a=a,
            b=b,
            box="Long" if type == "long" else "Integer",
            count=self.pick([1, 3, 7, 8, 9, 15, 16, 24, 31, 33, "round"]),
            divisor=self.pick([2, 3, 7, 8, 100, 255, 40000]),
        )
        return f"(({type}) ({text}))"

    def store(self, kind: str, target: str) -> str:
        return f"{target} = ({kind}) {self.value(self.arithmetic_type(), 3)};"

    def statement(self) -> str:
        kind = self.pick(self.elements)
        if self.chance(0.35):
            total, type = self.pick(list(self.totals.items()))
            term = f"({type}) {self.value(self.arithmetic_type(), 2)}"
            text = self.pick(REDUCTIONS).format(total=total, term=term)
        elif self.is_packed or (self.stride > 1 and self.chance(0.5)):
            target = self.element(kind, f"{self.stride} * {self.counter} + MEMBER")
            text = self.store(kind, target)
            if not self.is_packed:
                members = self.random.sample(range(self.stride), self.stride)
                return " ".join(self.store(kind, target.replace("MEMBER", str(m))) for m in members)
        else:
            offset = self.pick(["", "", "", " + 1", " + slip"])
            text = self.store(kind, self.element(kind, self.counter + offset))
        if self.is_packed:
            return " ".join(text.replace("MEMBER", str(m)) for m in range(self.stride))
        return f"if ({self.condition()}) {text}" if self.chance(0.2) else text

    def lines(self) -> list[str]:
        i = self.counter
        upwards = f"round & 1; {i} < {self.trips}; {i}++"
        head = self.pick([upwards] * 4 + [f"{self.trips}; {i} >= 0; {i}--"])
        body = [self.statement() for _ in range(self.pick([1, 1, 2, 3]))]
        if not self.is_packed and self.chance(0.15):
            exit = f"if ({self.load()} == (round & 127)) break;"
            body.insert(self.random.randrange(len(body) + 1), exit)
        return [
            *(f"{type} {total} = round;" for total, type in self.totals.items()),
            f"for (int {i} = {head}) {{",
            *(f"  {line}" for line in body),
            "}",
            *(f"note({total});" for total in self.totals),
        ]
