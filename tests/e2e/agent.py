"""A fresh copy of a real agent, in a scratch home, talking to the scripted model."""

import json
import os
import shutil
import signal
import socket
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.e2e.agents import DRIVERS
from tests.e2e.scripted_model import ScriptedModel
from tests.e2e.terminal import terminal
from tests.scratch import VZ
from tests.watching import eventually

# The ways to start an agent: under `vz run`, by itself after `vz install`, and with no vz.
RUN, INSTALL, UNGUARDED = "run", "install", "unguarded"
LONGEST_SILENCE = 60  # seconds without a turn, after which an agent has stalled


@contextmanager
def fresh_agent(host, scratch):
    interfaces = [name for _, name in socket.if_nameindex()]
    if interfaces != ["lo"] or "VZ_TEST_AGENTS" not in os.environ:
        pytest.fail("agents start only as fresh copies with no network but loopback: run scripts/test-agents")
    programs = Path(os.environ["VZ_TEST_AGENTS"], "node_modules/.bin")
    assert (programs / host).exists(), f"{host} is not in {programs}"
    with ScriptedModel() as model:
        try:
            yield Agent(host, scratch, programs, model)
        finally:
            if (scratch.vz_home / "jobs").exists():
                scratch.vz("bg", "kill", "--all")


class Agent:
    """Making one writes its settings. Add to those, to vz's config or to `env`, and then `play`."""

    def __init__(self, host, scratch, programs, model):
        self.host, self.scratch, self.model, self.driver = host, scratch, model, DRIVERS[host]
        self.output = ""  # of the last run
        temp, node = scratch.root / "tmp", scratch.root / "node"
        temp.mkdir()
        node.mkdir()
        (node / "node").symlink_to(shutil.which("node"))
        self.env = {"PATH": f"{programs}:{node}:{scratch.env['PATH']}", "TMPDIR": str(temp)}
        self.env |= self.driver.prepare(scratch, model.url)
        if os.environ.get("VZ_TEST_SANDBOX"):
            scratch.write(".vz.toml", "sandbox = true\n")

    def vz(self, *args):
        done = self.scratch.vz(*args, env=self.env)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def history(self):
        return json.loads(self.vz("history", "--json"))

    def play(self, route, calls, *, on_request=None, args=None, run_options=(), subagent=None):
        """Have the model make `calls`, a dict by label, and return what it was told, by label.

        `on_request` gets each entry of `vz pending` once, while the agent runs.
        """
        self.model.load(calls, subagent)
        if route == INSTALL:
            self.vz("install", self.host)
        launcher = [VZ, "run", *run_options, self.host, "--"] if route == RUN else [self.host]
        program, *words = launcher + (args or self.driver.ARGS)
        log = self.scratch.root / "agent.log"
        with log.open("w") as file:
            process = self.scratch.start(
                *words, program=program, env=self.env, stdout=file, stderr=file, start_new_session=True
            )
        try:
            self._attend(process, on_request)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        self.output = log.read_text()
        unanswered = [call for label, call in (calls | (subagent or {})).items() if label not in self.model.results]
        assert (process.returncode, unanswered[:1]) == (0, []), f"{unanswered[:1]}\n{self.output}"
        return self.model.results

    def play_alone(self, calls, *, on_screen=False, more=()):
        """With `vz run --unattended`, and no option that concerns the agent's own prompts."""
        if not on_screen:
            return self.play(RUN, calls, args=[*self.driver.HEADLESS, *more], run_options=["--unattended"])
        self.model.load(calls)
        getattr(self.driver, "get_acquainted", lambda _: None)(self.scratch)
        words = [VZ, "run", "--unattended", self.host, "--", *self.driver.ON_SCREEN, *more]
        with terminal(self.scratch, words, self.env) as screen:
            eventually(
                lambda: self._has_told(calls) or self.model.silence() > LONGEST_SILENCE or screen.has_ended(), 3600
            )
            assert self._has_told(calls), screen.text()
            self.output = screen.quit(self.driver.QUIT)
        return self.model.results

    def _has_told(self, calls):
        return len(self.model.results) == len(calls)

    def _attend(self, process, on_request):
        seen = set()
        while process.poll() is None and self.model.silence() < LONGEST_SILENCE:
            time.sleep(0.5 if on_request else 0.05)
            for request in json.loads(self.vz("pending", "--json")) if on_request else []:
                if request["id"] not in seen:
                    seen.add(request["id"])
                    on_request(request)
