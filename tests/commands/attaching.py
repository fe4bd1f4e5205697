"""The base of the tests that speak the attach protocol themselves."""

import socket
from pathlib import Path

from running import RunningTest


class AttachedTest(RunningTest):
    def socket_path(self) -> Path:
        return Path(f"/tmp/.java_pid{self.pid}")

    def request(self, *fields: str) -> str:
        with socket.socket(socket.AF_UNIX) as client:
            client.connect(str(self.socket_path()))
            client.sendall("".join(field + "\0" for field in fields).encode())
            with client.makefile(encoding="utf-8") as reply:
                return reply.read()

    def jcmd(self, line: str) -> str:
        return self.request("1", "jcmd", line, "", "")
