"""Old versions of a redefined class are unloaded."""

import zipfile

from workspace import ProgramTest

MANIFEST = "Premain-Class: Redefining\nCan-Redefine-Classes: true\n"


class RedefinitionTest(ProgramTest):
    source = "Redefining.java"

    def test_sixty_megabytes_of_versions_fit_in_less_than_half(self) -> None:
        with zipfile.ZipFile(self.built / "agent.jar", "w") as jar:
            jar.writestr("META-INF/MANIFEST.MF", MANIFEST)
        output = self.java(f"-javaagent:{self.built}/agent.jar", "-XX:MaxMetaspaceSize=20m", "1000")
        self.assertEqual(output, f"{100 * sum(range(1001))}\n")
