"""Finds OpenJDK's tests, reads their tags, and tells which are eligible."""

import re
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from debian13 import CACHE
from requirements import holds

HERE = Path(__file__).resolve().parent
FETCHED = CACHE / "tests"
TESTS = FETCHED / "test"
SUITES = ("jdk", "hotspot/jtreg")
TAG = re.compile(
    "@(test|bug|summary|author|comment|key|library|modules|requires|enablePreview|run|build|compile"
    "|clean|ignore)(/.*)?"
)

Tags = list[tuple[str, list[str]]]


def read_table(file: Path) -> list[tuple[str, str]]:
    """The first word of each line that is not a comment, and the rest of that line."""
    lines = (line.strip() for line in file.read_text("utf-8").splitlines())
    rows = (line.partition(" ") for line in lines if line and not line.startswith("#"))
    return [(first, rest.strip()) for first, _, rest in rows]


@cache
def exclusion_rules() -> list[tuple[str, re.Pattern[str]]]:
    return [(part, re.compile(pattern)) for part, pattern in read_table(HERE / "excluded.txt")]


@cache
def problem_list() -> set[str]:
    return {
        f"{suite}/{name}"
        for suite in SUITES
        for name, rest in read_table(TESTS / suite / "ProblemList.txt")
        if re.search(r"(generic|linux)-(all|x64)", rest)
    }


@dataclass
class Test:
    file: Path
    id: str
    tags: Tags

    @property
    def path(self) -> str:
        return str(self.file.relative_to(TESTS))

    @property
    def name(self) -> str:
        return f"{self.path}#{self.id}" if self.id else self.path

    @property
    def suite(self) -> str:
        return next(suite for suite in SUITES if self.path.startswith(suite))

    def source(self) -> str:
        return self.file.read_text(errors="replace")

    def each(self, tag: str) -> list[list[str]]:
        return [words for name, words in self.tags if name == tag]

    def words(self, tag: str) -> list[str]:
        return [word for words in self.each(tag) for word in words]

    def why_excluded(self) -> str:
        """Empty for an eligible test."""
        if problem_list() & {self.name, self.path}:
            return "OpenJDK's problem list"
        tags = (f"@{t} {' '.join(w)}" for t, w in self.tags if t not in ("summary", "comment"))
        parts = {"path": self.name, "source": self.source(), "tags": "\n".join(tags)}
        for part, pattern in exclusion_rules():
            if pattern.search(parts[part]):
                return f"{part} {pattern.pattern}"
        return "" if all(holds(" ".join(words)) for words in self.each("requires")) else "@requires"


def read_tags(comment: str) -> Tags:
    """Empty unless the comment describes a test."""
    words = re.findall(r'(?:"[^"\n]*"|\S)+', re.sub(r"^[ \t]*[*#]+", " ", comment, flags=re.M))
    tags: Tags = []
    for word in words[words.index("@test") :] if "@test" in words else []:
        if TAG.fullmatch(word):
            tags.append((word[1:], []))
        else:
            tags[-1][1].append(word)
    return tags


def tests_in(file: Path) -> list[Test]:
    source = file.read_text(errors="replace")
    if "@test" not in source:
        return []
    comment = r"(?m)(?:^[ \t]*#.*\n)+" if file.suffix == ".sh" else r"(?s)/\*(.*?)\*/"
    described = [tags for tags in map(read_tags, re.findall(comment, source)) if tags]

    def id_of(index: int) -> str:
        first_word = "".join(described[index][0][1][:1])
        if first_word.startswith("id="):
            return first_word.removeprefix("id=")
        return f"id{index}" if len(described) > 1 else ""

    return [Test(file, id_of(index), tags) for index, tags in enumerate(described)]


def find(target: str) -> list[Test]:
    """`target` is a folder or a file below OpenJDK's `test`, perhaps with `#id`."""
    name, _, wanted = target.partition("#")
    path = TESTS / name
    if not path.exists():
        sys.exit(f"OpenJDK has no test or folder {target}")
    files = sorted([*path.rglob("*.java"), *path.rglob("*.sh")]) if path.is_dir() else [path]
    return [test for file in files for test in tests_in(file) if wanted in ("", test.id)]
