"""What is particular to Gemini CLI."""

import json
import shlex

import pytest

from tests.e2e.agent import INSTALL, RUN, fresh_agent
from tests.e2e.agents.gemini import background, shell
from tests.e2e.greeting_server import COMMAND, GREETING
from tests.e2e.scripted_model import Call
from tests.e2e.wire_formats import TOKENS_IN, TOKENS_OUT

pytestmark = pytest.mark.e2e

POLICY = '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "touch"\ndecision = "deny"\npriority = 500\n'


def add_the_users_own(scratch):
    launcher = scratch.write(scratch.home / "serve", f"#!/usr/bin/env bash\nexec {shlex.join(COMMAND)}\n")
    hook = {"type": "command", "command": "echo $GEMINI_SESSION_ID > $GEMINI_PROJECT_DIR/../hooked.txt"}
    own = {
        "hooks": {"BeforeTool": [{"hooks": [hook]}]},
        "mcpServers": {"t": {"command": str(launcher)}},
    }
    path = scratch.home / ".gemini/settings.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | own))
    scratch.write(scratch.home / ".gemini/policies/mine.toml", POLICY)


@pytest.mark.parametrize("routes", [[RUN], [INSTALL], [INSTALL, RUN]], ids="-".join)
def test_gemini_keeps_its_own_ways(routes, scratch):
    calls = {
        "folder": Call("run_shell_command", {"command": "pwd", "dir_path": "src"}),
        "stripped": shell("bash -c 'echo plain'"),
        "substituted": shell('cat <<EOF\n$(echo "it\'s") here\nEOF'),
        "policy": shell("echo 'a' && touch policy.txt"),
        "job": background("sleep 3"),
        "mcp": Call("mcp_t_greet", {}),
    }
    with fresh_agent("gemini", scratch) as agent:
        add_the_users_own(scratch)
        agent.vz("protect", "on")
        agent.vz("grant", "add", "t:greet", "*")
        if len(routes) > 1:
            agent.vz("install", "gemini")
        told = agent.play(routes[-1], calls)
        rows, jobs = agent.history(), agent.vz("bg", "ls", "--json")
    assert f"{scratch.project}/src" in told["folder"]
    assert "Output: plain" in told["stripped"]
    assert "it's here" in told["substituted"]
    assert GREETING in told["mcp"]
    assert "denied by policy" in told["policy"]
    assert not (scratch.project / "policy.txt").exists()
    assert (scratch.home / "hooked.txt").read_text().strip()
    assert [job["command"] for job in json.loads(jobs)] == ["sleep 3"]
    assert [row["tokens"] for row in rows if row["input"] == "pwd"] == [TOKENS_IN + TOKENS_OUT]
    assert [row["input"] for row in rows if "plain" in row["input"]] == ["echo plain"]
