"""`bromo recover`: the events that a hung or dead VM had not yet written."""

import shutil
import signal
from pathlib import Path

from running import BROMO, page_data
from test_recording_page import RecordingTest
from workspace import JAVA


class RecoveryTest(RecordingTest):
    java_command = JAVA

    def start_recording(self, argument: str, *settings: str) -> None:
        options = ["-Xlog:jfr+startup=off", "-XX:FlightRecorderOptions=repository=repository"]
        recording = ",".join(["name=test", *settings])
        self.start(*options, f"-XX:StartFlightRecording={recording}", argument=argument)

    def recovered_orders(self, target: str | Path) -> list[int]:
        self.bromo("recover", target, "recovered é.jfr", "--force")
        self.bromo("recording", "recovered é.jfr", "page.html", "--force")
        self.assertEqual(page_data(self.folder / "page.html")["caveats"], [])
        shutil.copy(self.folder / "recovered é.jfr", self.folder / "copy.jfr")
        orders = self.events("copy.jfr", "Order")["Order"]
        for order in orders:
            self.assertEqual(order["stackTrace"]["frames"][0]["method"]["name"], "order")
        return sorted(order["number"] for order in orders)

    def test_a_stopped_process_gives_its_chunks_and_its_memory(self) -> None:
        self.start_recording("chunks")
        self.suspend()
        self.assertEqual(self.recovered_orders(self.pid), list(range(200)))
        self.process.send_signal(signal.SIGCONT)
        self.assertEqual(self.recovered_orders(self.pid), list(range(200)))

    def test_a_core_file_gives_what_was_never_on_disk(self) -> None:
        def knows_of_orders() -> bool:
            self.bromo("recover", self.pid, "early.jfr", "--force")
            return not self.run_command(BROMO, "recording", "early.jfr", "--force").stderr

        self.start_recording("memory", "disk=false")
        self.wait_until(knows_of_orders)
        self.process.send_signal(signal.SIGSYS)
        core = self.core_file(signal.SIGSYS)
        shutil.rmtree(self.folder / "repository", ignore_errors=True)
        self.assertEqual(self.recovered_orders(core), list(range(200)))

    def test_a_process_that_does_not_record_is_refused(self) -> None:
        self.start(argument="memory")
        self.assertIn("has no flight recording", self.complaint("recover", self.pid, "lost.jfr"))
        self.assertEqual(list(self.folder.iterdir()), [])
