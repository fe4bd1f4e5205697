"""When an agent hears that tagged objects are gone."""

from workspace import ProgramTest


class FreedTagsTest(ProgramTest):
    source = "FreedTags.java"

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.compile_c("freed_tags.c", "libfreed_tags.so", "-shared", "-fPIC")

    def test_a_search_by_tags_posts_the_events_that_are_waiting(self) -> None:
        self.assertEqual(self.java("--enable-native-access=ALL-UNNAMED", "search"), "10\n")

    def test_a_forced_collection_posts_its_events_before_it_returns(self) -> None:
        self.assertEqual(self.java("--enable-native-access=ALL-UNNAMED", "force"), "10\n")
