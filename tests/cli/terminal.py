"""A program on a pty, driven by keys."""

import fcntl
import os
import select
import signal
import struct
import subprocess
import termios
import time

_ASKS_WHAT_TERMINAL, _A_VT220 = b"\x1b[0c", b"\x1b[?62c"  # fish 4 waits for the answer


def _take_terminal():
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)
    for number in (signal.SIGINT, signal.SIGQUIT):  # tests that a script starts with `&` inherit them ignored
        signal.signal(number, signal.SIG_DFL)


class Terminal:
    def __init__(self, argv, env, cwd):
        self._master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 50, 200, 0, 0))
        self._process = subprocess.Popen(
            argv, stdin=slave, stdout=slave, stderr=slave, env=env | {"TERM": "xterm-256color"}, cwd=cwd,
            start_new_session=True, preexec_fn=_take_terminal,
        )  # fmt: skip
        os.close(slave)

    def type(self, keys, until, patience=60):
        """All that is printed up to and including `until`."""
        os.write(self._master, keys.encode())
        printed, deadline = b"", time.monotonic() + patience
        while until.encode() not in printed:
            assert select.select([self._master], [], [], max(deadline - time.monotonic(), 0))[0], printed
            printed += (chunk := os.read(self._master, 65536))
            if _ASKS_WHAT_TERMINAL in chunk:
                os.write(self._master, _A_VT220)
        return printed.decode(errors="replace")

    def close(self):
        self._process.kill()
        os.close(self._master)
        self._process.wait()
