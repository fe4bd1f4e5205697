"""Fetches a workload's pinned artifacts with `mvn`, which goes by its own settings.

As a command, it fetches those of the workload that it is given, and prints the path of each jar.
"""

import os
import shutil
import subprocess
import sys

from workloads import Workload, read_workloads

COPY_DEPENDENCIES = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies"


def dependency(coordinates: str, extra: str = "") -> str:
    names = ("groupId", "artifactId", "version", "classifier", "type")
    parts = zip(names, coordinates.split(":"), strict=False)
    elements = "".join(f"<{name}>{value}</{name}>" for name, value in parts if value)
    return f"<dependency>{elements}{extra}</dependency>"


def project(workload: Workload) -> str:
    bom = dependency(f"{workload.bom}::pom", "<scope>import</scope>") if workload.bom else ""
    return f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>bromo</groupId><artifactId>{workload.name}</artifactId><version>1</version>
  <dependencyManagement><dependencies>{bom}</dependencies></dependencyManagement>
  <dependencies>{"".join(map(dependency, workload.artifacts))}</dependencies>
</project>
"""


def fetch(workload: Workload) -> None:
    folder = workload.downloads
    if (folder / "complete").exists():
        return
    print(f"ecosystem: fetching {workload.title}", file=sys.stderr)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    (folder / "pom.xml").write_text(project(workload), "utf-8")
    environment = {**os.environ, "SOURCES": str(workload.sources)}
    for command in (
        ["mvn", "-B", "-q", COPY_DEPENDENCIES, "-DoutputDirectory=jars", "-Dmdep.prependGroupId"],
        ["bash", "-euc", workload.prepare],
    ):
        if subprocess.run(command, cwd=folder, env=environment, stdout=sys.stderr).returncode != 0:
            sys.exit(f"ecosystem: could not fetch {workload.title}")
    (folder / "complete").touch()


if __name__ == "__main__":
    chosen = read_workloads()[sys.argv[1]]
    fetch(chosen)
    print(*sorted(chosen.downloads.glob("jars/*.jar")), sep="\n")
