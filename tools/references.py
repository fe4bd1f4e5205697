"""Checks that the files, links and options which the docs and comments name exist."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SOURCE_NAME = re.compile(r"(?<![\w/<*.-])[a-z][\w/]*\.(?:h|cpp|py|cmake)\b")
LINK = re.compile(r"\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)")
FLAG = re.compile(r"-XX:[+-]?([A-Z]\w+)")
COMMENT = re.compile(r"//.*")
# Headers of the JDK, which comments name as they name ours.
FOREIGN_FILES = {"jni.h", "jvmti.h", "jvm.h", "jmm.h", "jimage.h", "jvmticmlr.h"}


def anchors_of(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page: Path) -> Iterator[str]:
    for file, anchor in LINK.findall(page.read_text("utf-8")):
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            yield f"{file}#{anchor}" if anchor else file


def dangling() -> Iterator[str]:
    listing = subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True)
    files = [Path(name) for name in listing.splitlines()]
    # A file may be named with any number of its folders.
    names = {"/".join(file.parts[i:]) for file in files for i in range(len(file.parts))}
    sources = {file: (ROOT / file).read_text("utf-8") for file in files if file.parts[0] == "src"}
    known_words = {word for text in sources.values() for word in re.findall(r"\w+", text)}

    prose = {file: " ".join(COMMENT.findall(text)) for file, text in sources.items()}
    for page in (file for file in files if file.suffix == ".md"):
        prose[page] = (ROOT / page).read_text("utf-8")
        yield from (f"{page}: the link to {link} is broken" for link in broken_links(ROOT / page))
        for flag in sorted(set(FLAG.findall(prose[page])) - known_words):
            yield f"{page}: there is no option -XX:{flag}"
    for file, text in prose.items():
        for name in sorted(set(SOURCE_NAME.findall(text)) - names - FOREIGN_FILES):
            yield f"{file}: there is no file {name}"
