"""Start the upstream servers that the gateway's tests use."""

import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import anyio

SDK_SERVER = [sys.executable, str(Path(__file__).with_name("gateway_sdk_server.py"))]
OAUTH_SERVER = [sys.executable, str(Path(__file__).with_name("gateway_oauth_server.py"))]
PLAIN_SERVER = [sys.executable, str(Path(__file__).with_name("gateway_plain_server.py"))]


class Listening:
    """The SDK server on a loopback port, which it keeps when it is started again."""

    def __init__(self, transport, program=SDK_SERVER):
        self._transport, self._program = transport, program
        self._socket = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._socket.getsockname()[1]}/{'sse' if transport == 'sse' else 'mcp'}"
        self._process = None

    def start(self):
        self._stop()
        fd = self._socket.fileno()
        self._process = subprocess.Popen([*self._program, self._transport, str(fd)], pass_fds=[fd])

    def _stop(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self._stop()
        self._socket.close()


@contextmanager
def refusing_url():
    """A port of ours on which nothing listens."""
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unheard.getsockname()[1]}"


async def until(condition):
    with anyio.fail_after(30):
        while not condition():
            await anyio.sleep(0.02)
