"""Claude Code with vz as its MCP server, its gateway and its permission prompt tool."""

import json

import pytest

from tests.e2e.agent import RUN, UNGUARDED, fresh_agent
from tests.e2e.agents.claude import serve, shell
from tests.e2e.greeting_server import COMMAND, GREETING
from tests.e2e.scripted_model import Call
from tests.scratch import VZ

pytestmark = pytest.mark.e2e


def test_claude_calls_run_shell_and_asks_through_vz(scratch):
    servers = {"mcpServers": {"vz": {"command": VZ, "args": ["mcp", "serve", "--agent", "claude"]}}}
    args = ["-p", "go", "--permission-prompt-tool", "mcp__vz__permission_prompt", "--mcp-config", json.dumps(servers)]
    args += ["--permission-mode", "default"]
    for branch in ("approved", "denied"):
        scratch.git("branch", branch)
    calls = {
        "run": Call("mcp__vz__run_shell", {"command": "echo through vz; exit 3"}),
        "approved": shell("git branch -D approved"),
        "denied": shell("git branch -D denied"),
    }
    with fresh_agent("claude", scratch) as claude:

        def answer(request):
            claude.vz("approve" if "approved" in request["input"] else "deny", str(request["id"]))

        told = claude.play(UNGUARDED, calls, on_request=answer, args=args)
        assert sorted(row["decision"] for row in claude.history()) == ["approved", "auto", "denied"]
    assert "through vz" in told["run"] and '"exit_code":3' in told["run"].replace(" ", "")
    assert "denied by the user" in told["denied"]
    assert scratch.git("branch", "--format=%(refname:short)").split() == ["denied", "main"]


def test_a_gateway_tool_is_asked_about_once_though_the_hook_sees_it_too(scratch):
    asked = []
    calls = {"own": Call("mcp__vz__run_shell", {"command": "echo own"}), "gateway": Call("mcp__vz__notes__greet", {})}
    with fresh_agent("claude", scratch) as claude:

        def approve(request):
            asked.append(request["tool"])
            claude.vz("approve", str(request["id"]))

        serve(scratch, "vz", VZ, "mcp", "serve")
        claude.vz("mcp", "add", "notes", "--", *COMMAND)
        claude.vz("config", "set", "ask.wait", "always")
        told = claude.play(RUN, calls, on_request=approve)
        rows = sorted((row["tool"], row["decision"], row["agent"]) for row in claude.history())
    assert (told["gateway"], asked) == (GREETING, ["notes:greet"])
    assert rows == [("Bash", "auto", "claude"), ("notes:greet", "approved", "claude")]
