"""HotSpot is no oracle here: some of these accesses crash it."""

from workspace import ProgramTest


class MappedFileTest(ProgramTest):
    source = "TruncatedMapping.java"

    def test_every_access_to_a_truncated_file_throws(self) -> None:
        self.assertEqual(self.java("-Xbatch", ""), "32 errors\n")
