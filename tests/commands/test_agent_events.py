"""Events and costs of JVMTI that depend on the tier, or that HotSpot gives no oracle for."""

from workspace import ProgramTest


class AgentEventsTest(ProgramTest):
    source = "AgentEvents.java"

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.compile_c("agent_events.c", "libagent_events.so", "-shared", "-fPIC")

    def watched(self, *words: str) -> str:
        agent = f"-agentpath:{self.built}/libagent_events.so"
        return self.java(agent, "--enable-native-access=ALL-UNNAMED", *words)

    def test_toggling_a_breakpoint_takes_no_more_metadata(self) -> None:
        """New marks each time would take 300 KB."""
        self.assertLess(int(self.watched("-Xint", "breakpoints").split()[0]), 70_000)

    def test_a_forced_return_to_the_same_place_is_a_step(self) -> None:
        self.assertEqual(self.watched("steps"), "100\n2 events\n")

    def test_optimized_code_reports_clones_and_reflective_arrays_only(self) -> None:
        for tier in "-Xint", "-Xbatch":
            self.assertEqual(self.watched(tier, "allocations"), "200 events\n")

    def test_the_command_for_a_data_dump_reaches_the_agent(self) -> None:
        self.assertEqual(self.watched("dump"), "1 events\n")
