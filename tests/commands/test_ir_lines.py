"""The checker of `// ir:` lines fails for each kind of clause that is not true."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CHECKER = Path(__file__).resolve().parents[1] / "java/check_ir.py"
PROGRAM = """public class Claims {{
    static Object kept;
    static int twice(int n) {{ return 2 * n; }}
{lines}
    static int run(int n) {{
        kept = new Object();
        return twice(n) + Math.abs(n);
    }}
    public static void main(String[] args) {{
        for (int i = 0; i < 3000; i++) run(i);
    }}
}}
"""
TRUE = [
    "// ir: inlines Claims.twice",
    "// ir: intrinsic Math.abs",
    "// ir after parsing: 1 new $Object in hot blocks; no new in loops",
]
FALSE = {
    "// ir: inlines Math.abs": "Math.abs: intrinsic",
    "// ir: inlines Claims.thrice": "met no direct call of Claims.thrice",
    "// ir: does not inline Claims.twice": "Claims.twice: inlined",
    "// ir: intrinsic Claims.twice": "Claims.twice: inlined",
    "// ir: no intrinsic Math.abs": "Math.abs: intrinsic",
    "// ir: no new": "found 1",
    "// ir: 2 new": "found 1",
    "// ir: new in loops": "found none",
    "// ir: new $String": "found none",
    "// ir: removes new": "found 1",
    "// ir: removes new_array": "the parser made no such node",
    "// ir after magic: new": "no pass is called magic",
    "// ir osr: new": "Claims.run was not optimized",
    "// ir in Claims.main: no new": "Claims.main was not optimized",
}


def check(lines: list[str]) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "Claims.java")
        source.write_text(PROGRAM.format(lines="\n".join(lines)))
        command = [sys.executable, str(CHECKER), str(source)]
        environment = {**os.environ, "XDG_CACHE_HOME": folder}
        return subprocess.run(command, env=environment, capture_output=True, text=True)


class IrLines(unittest.TestCase):
    def test_only_the_false_clauses_fail(self) -> None:
        result = check([*TRUE, *FALSE])
        self.assertEqual(result.returncode, 1)
        self.assertIn(f" {len(FALSE)} failed", result.stdout)
        for number, violation in enumerate(FALSE.values(), start=4 + len(TRUE)):
            self.assertRegex(result.stdout, rf"Claims.java:{number}: .*\n +.*{violation}")

    def test_lines_outside_the_language_are_refused(self) -> None:
        for line, error in {
            "// ir: no nwe": "names no operation",
            "// ir: jump b3": "by number",
            "// ir: add %12": "by number",
            "// ir before lower: new": "expected",
        }.items():
            with self.subTest(line):
                result = check([line])
                self.assertEqual(result.returncode, 1)
                self.assertRegex(result.stderr, f"Claims.java:4: .*{error}")
