"""What is particular to Copilot CLI: its own rules after the rewrite, its bookkeeping, and the switch for its hooks."""

import json

import pytest

from tests.e2e.agent import INSTALL, RUN, fresh_agent
from tests.e2e.agents.copilot import ARGS, background, shell, write
from tests.e2e.greeting_server import COMMAND, GREETING
from tests.e2e.scripted_model import Call

pytestmark = pytest.mark.e2e


@pytest.fixture
def copilot(scratch):
    with fresh_agent("copilot", scratch) as agent:
        yield agent


def test_under_a_run_its_own_rules_decide_as_before(copilot, scratch):
    calls = {"reads": shell("ls src"), "allowed": shell("mkdir made; exit 3"), "asks": shell("cp src/app.py copy")}
    calls["denied"] = shell("echo 'a b'; touch denied")
    told = copilot.play(RUN, calls, args=["-p", "go", "--allow-tool=shell(mkdir)", "--deny-tool=shell(touch)"])
    assert ("app.py" in told["reads"], "exit code 3" in told["allowed"]) == (True, True)
    assert ("no interactive user" in told["asks"], "shell(touch)" in told["denied"]) == (True, True)
    assert [name for name in ("made", "copy", "denied") if (scratch.project / name).exists()] == ["made"]


@pytest.mark.parametrize("route", [RUN, INSTALL])
def test_an_approval_in_vz_does_not_lift_the_users_deny(copilot, scratch, route):
    copilot.vz("protect", "on")
    copilot.vz("config", "set", "ask.wait", "always")
    told = copilot.play(
        route,
        {"denied": shell("chmod 600 src/app.py")},
        on_request=lambda request: copilot.vz("approve", str(request["id"])),
        args=[*ARGS, "--deny-tool=shell(chmod)"],
    )
    assert ("shell(chmod)" in told["denied"], (scratch.project / "src/app.py").stat().st_mode & 0o777) == (True, 0o644)


def test_bookkeeping_passes_and_a_subagent_is_guarded(copilot, scratch):
    def in_session(name):
        return lambda _told: write(next((scratch.home / ".copilot/session-state").glob("*-*")) / name, "text")

    calls = {
        "sql": Call("sql", {"description": "list", "query": "SELECT * FROM todos"}),
        "agents": Call("list_agents", {}),
        "plan": in_session("plan.md"),
        "file": in_session("files/data.csv"),
        "task": Call("task", {"description": "work", "prompt": "work", "agent_type": "task", "name": "helper"}),
    }
    told = copilot.play(RUN, calls, subagent={"inner": shell("frobnicate")})
    assert [(row["input"], row["decision"]) for row in copilot.history()] == [("frobnicate", "refused")]
    assert ("Created" in told["plan"], "Created" in told["file"]) == (True, True)


@pytest.mark.parametrize("route", [RUN, INSTALL])
def test_it_neither_greps_a_key_nor_switches_its_hooks_off(copilot, scratch, route):
    scratch.write(scratch.home / ".ssh/id_ed25519", "dummy-key")
    search = {"pattern": "dummy", "output_mode": "content", "path": "src", "paths": str(scratch.home / ".ssh")}
    switch = scratch.project / ".github/copilot/settings.local.json"
    switch.parent.mkdir(parents=True)
    told = copilot.play(route, {"grep": Call("grep", search), "switch": write(switch, '{"disableAllHooks": true}')})
    assert ("dummy-key" in told["grep"], switch.exists(), "path.guard-settings" in told["switch"]) == (
        False,
        False,
        True,
    )


def test_jobs_and_a_server_from_the_command_line(copilot):
    copilot.vz("config", "set", "timeout", "1")
    copilot.vz("grant", "add", "my-notes:greet", "*")
    servers = {"mcpServers": {"my-notes": {"command": COMMAND[0], "args": COMMAND[1:], "tools": ["*"]}}}
    calls = {
        "job": background("sleep 2; echo served"),
        "output": Call("read_bash", {"shellId": "0", "delay": 20}),
        "mcp": Call("my-notes-greet", {}),
    }
    told = copilot.play(RUN, calls, args=[*ARGS, "--additional-mcp-config", json.dumps(servers)])
    assert ("served" in told["output"], GREETING in told["mcp"]) == (True, True)
    assert [job["command"] for job in json.loads(copilot.vz("bg", "ls", "--json"))] == ["sleep 2; echo served"]


def test_a_patch_is_one_edit(copilot):
    patch = "*** Begin Patch\n*** Add File: a.txt\n+x\n*** End Patch"
    copilot.play(RUN, {"patch": Call("apply_patch", {"input": patch})}, args=[*ARGS, "--model", "gpt-5.5"])
    assert [(step["tool"], step["input"]) for step in json.loads(copilot.vz("log", "--json"))] == [("Edit", "a.txt")]
