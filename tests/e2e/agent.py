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
from tests.scratch import VZ

# The ways to start an agent: under `vz run`, by itself after `vz install`, and with no vz.
RUN, INSTALL, UNGUARDED = "run", "install", "unguarded"
TIME_LIMIT = 120


@contextmanager
def fresh_agent(host, scratch):
    interfaces = [name for _, name in socket.if_nameindex()]
    if interfaces != ["lo"] or "VZ_TEST_AGENTS" not in os.environ:
        pytest.fail("agents start only as fresh copies with no network but loopback: run scripts/test-agents")
    programs = Path(os.environ["VZ_TEST_AGENTS"], "node_modules/.bin")
    assert (programs / host).exists(), f"{host} is not in {programs}"
    with ScriptedModel() as model:
        yield Agent(host, scratch, programs, model)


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
        assert (process.returncode, set(self.model.results)) == (0, {*calls, *(subagent or ())}), self.output
        return self.model.results

    def _attend(self, process, on_request):
        deadline, seen = time.monotonic() + TIME_LIMIT, set()
        while process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.5 if on_request else 0.05)
            for request in json.loads(self.vz("pending", "--json")) if on_request else []:
                if request["id"] not in seen:
                    seen.add(request["id"])
                    on_request(request)
