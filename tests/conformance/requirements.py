"""Evaluates the expression of a test's @requires tag."""

import os
import re

Value = str | int | bool | None

# Whatever is not named here is null, or false.
FACTS: dict[str, Value] = {
    "true": True,
    "false": False,
    "jdk.foreign.linker": "SYS_V",
    "jdk.version.major": 25,
    "os.arch": "amd64",
    "os.family": "linux",
    "os.maxMemory": 3 << 30,
    "os.name": "Linux",
    "os.processors": os.cpu_count(),
    "os.simpleArch": "x64",
    "sun.arch.data.model": "64",
    "vm.bits": "64",
    "vm.compMode": "Xmixed",
    "vm.compiler1.enabled": True,
    "vm.compiler2.enabled": True,
    "vm.continuations": True,
    "vm.cpu.features": "sse2, sse4.1, sse4.2, popcnt, avx, avx2, bmi1, bmi2, fma",
    "vm.flagless": True,
    "vm.flavor": "server",
    "vm.gc.G1": True,
    "vm.hasJFR": True,
    "vm.jvmti": True,
    "vm.opt.final.ClassUnloading": True,
    "vm.opt.final.UseCompressedOops": True,
    "vm.pageSize": 4096,
    "vm.simpleArch": "x64",
}
PRECEDENCE = [("|", "||"), ("&", "&&"), ("==", "!=", "~="), ("<", "<=", ">", ">=")]


def text(value: Value) -> str:
    if value is None:
        return "null"
    return str(value).lower() if isinstance(value, bool) else str(value)


def apply(operator: str, left: Value, right: Value) -> Value:
    if operator[0] == "|":
        return left or right
    if operator[0] == "&":
        return left and right
    if operator == "~=":
        return bool(re.fullmatch(text(right), text(left)))
    if operator in ("==", "!="):
        is_equal = text(left) == text(right) or not (left or right)
        return is_equal == (operator == "==")
    a, b = int(left or 0), int(right or 0)
    return {"<": a < b, "<=": a <= b, ">": a > b, ">=": a >= b}[operator]


def holds(condition: str) -> bool:
    words: list[str] = re.findall(r'"[^"]*"|[\w.]+|[=!<>~]=|[|&]+|\S', condition)[::-1]

    def operand() -> Value:
        word = words.pop()
        if word == "!":
            return not operand()
        if word == "(":
            inner = expression(0)
            words.pop()
            return inner
        if size := re.fullmatch(r"(\d+)([kmg]?)", word.lower()):
            return int(size[1]) << 10 * " kmg".index(size[2] or " ")
        return word[1:-1] if word[0] == '"' else FACTS.get(word)

    def expression(level: int) -> Value:
        if level == len(PRECEDENCE):
            return operand()
        left = expression(level + 1)
        while words and words[-1] in PRECEDENCE[level]:
            left = apply(words.pop(), left, expression(level + 1))
        return left

    return bool(expression(0))
