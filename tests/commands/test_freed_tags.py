"""When an agent hears that tagged objects are gone."""

from workspace import ProgramTest


class FreedTagsTest(ProgramTest):
    source = "FreedTags.java"

    def test_a_search_by_tags_posts_the_events_that_are_waiting(self) -> None:
        self.compile_c("freed_tags.c", "libfreed_tags.so", "-shared", "-fPIC")
        self.assertEqual(self.java("--enable-native-access=ALL-UNNAMED", "10"), "10\n")
