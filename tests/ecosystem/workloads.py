"""Reads workloads.toml, whose head describes the fields."""

import hashlib
import os
import tomllib
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "bromo-ecosystem"


def short_hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


@dataclass
class Workload:
    name: str
    title: str
    script: str
    artifacts: list[str]
    folder: str = ""
    bom: str = ""
    prepare: str = ""
    timeout: int = 1800

    @property
    def sources(self) -> Path:
        return HERE / (self.folder or self.name)

    @property
    def downloads(self) -> Path:
        digest = short_hash(self.artifacts, self.bom, self.prepare)
        return CACHE / "downloads" / f"{self.name}-{digest}"

    def digest(self, jdk: Path) -> str:
        """Changes with anything that the result on `jdk` depends on."""
        files = [jdk / "release", *sorted(self.sources.rglob("*"))]
        contents = [file.read_bytes() for file in files if file.is_file()]
        return short_hash(self.downloads.name, self.script, contents)


def read_workloads() -> dict[str, Workload]:
    tables = tomllib.loads((HERE / "workloads.toml").read_text("utf-8"))
    return {name: Workload(name, **table) for name, table in tables.items()}
