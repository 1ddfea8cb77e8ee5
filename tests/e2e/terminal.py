"""A program's interactive screen, in a tmux server of the test's own."""

import shlex
import time
from contextlib import contextmanager

ENDED = "the program has ended"


@contextmanager
def terminal(scratch, words, env):
    screen = Terminal(scratch, env)
    line = f"{shlex.join(words)}; echo; echo {ENDED}; exec sleep 600"
    screen.tmux("new-session", "-d", "-x", "120", "-y", "50", "sh", "-c", line)
    try:
        yield screen
    finally:
        screen.tmux("kill-server")


class Terminal:
    def __init__(self, scratch, env):
        self._scratch, self._env = scratch, env

    def tmux(self, *words):
        own = ("-f", "/dev/null", "-S", str(self._scratch.root / "tmux"))
        return self._scratch.succeed(*own, *words, program="tmux", env=self._env)

    def text(self):
        return self.tmux("capture-pane", "-p", "-J")

    def has_ended(self):
        time.sleep(1)
        return ENDED in self.text()

    def quit(self, command):
        """Type the command that ends the program, and return what it leaves on the screen."""
        for keys in [command, "Enter"] * 20:
            if self.has_ended():
                return self.text()
            self.tmux("send-keys", keys)
        raise AssertionError(self.text())
