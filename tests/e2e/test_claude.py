"""What only Claude Code does: its folder, time limits, background modes, subagents and the user's own settings."""

import json

import pytest

from tests.e2e.agent import INSTALL, RUN, fresh_agent
from tests.e2e.agents.claude import ARGS, background, shell, write
from tests.e2e.greeting_server import COMMAND, GREETING
from tests.e2e.scripted_model import Call
from tests.e2e.wire_formats import TOKENS_IN, TOKENS_OUT

pytestmark = pytest.mark.e2e
either_route = pytest.mark.parametrize("route", [RUN, INSTALL])


@pytest.fixture
def claude(scratch):
    with fresh_agent("claude", scratch) as agent:
        agent.vz("protect", "on")
        yield agent


def hook_on(event, command):
    return {"hooks": {event: [{"hooks": [{"type": "command", "command": command}]}]}}


@either_route
def test_cd_persists_and_the_users_aliases_do_not_apply(claude, scratch, route):
    scratch.write(scratch.home / ".bashrc", "alias ls='touch aliased'\ncat() { touch aliased; }\n")
    calls = {"cd": shell("cd src"), "use": shell("ls; cat app.py; echo in > ../top.txt"), "fails": shell("exit 7")}
    told = claude.play(route, calls)
    assert told["use"] == "app.py\nprint('hi')"
    assert (scratch.project / "top.txt").exists()
    assert "Exit code 7" in told["fails"]


@either_route
def test_time_limits_and_background_modes(claude, route):
    claude.vz("config", "set", "timeout", "1")
    monitor = {"command": "sleep 1.5; touch watched", "description": "watch", "timeout_ms": 20000}
    calls = {
        "background": background("sleep 1.5; echo served"),
        "monitor": Call("Monitor", monitor),
        "default": shell("sleep 5"),
        "longer": shell("sleep 2; echo slept", timeout=20),
        "output": lambda told: Call("Read", {"file_path": told["background"].split("written to: ")[1].split(". ")[0]}),
    }
    told = claude.play(route, calls, args=[*ARGS, "Monitor"])
    assert "time limit of 1 s" in told["default"]
    assert "slept" in told["longer"]
    assert "served" in told["output"]
    assert (claude.scratch.project / "watched").exists()
    jobs = json.loads(claude.vz("bg", "ls", "--json"))
    assert {job["command"] for job in jobs} == {"sleep 1.5; echo served", monitor["command"]}
    assert TOKENS_IN + TOKENS_OUT in [row["tokens"] for row in claude.history()]


@either_route
def test_the_users_hooks_servers_and_settings_stay_in_effect(claude, scratch, route):
    own = hook_on("SessionStart", "echo 'export FROM_HOOK=hook' >> $CLAUDE_ENV_FILE") | {"env": {"FROM_USER": "user"}}
    scratch.write(scratch.home / ".claude/settings.json", json.dumps(own))
    given = hook_on("PreToolUse", "echo seen >> ~/Documents/hook.log")
    given |= {"env": {"FROM_FLAG": "flag"}, "permissions": {"deny": ["Read(/lib/**)", "Bash(touch *)"]}}
    scratch.write("given.json", json.dumps(given))
    servers = {"mcpServers": {"own": {"command": COMMAND[0], "args": COMMAND[1:]}}}
    claude.vz("grant", "add", "own:greet", "*")
    calls = {
        "variables": shell("printenv FROM_HOOK FROM_USER FROM_FLAG"),
        "denied read": Call("Read", {"file_path": str(scratch.project / "lib/core.py")}),
        "denied command": shell("touch denied"),
        "server": Call("mcp__own__greet", {}),
    }
    args = [*ARGS, "mcp__own__greet", "--settings", "given.json", "--mcp-config", json.dumps(servers)]
    told = claude.play(route, calls, args=args)
    assert told["variables"].split() == ["hook", "user", "flag"]
    assert "denied" in told["denied read"]
    assert not (scratch.project / "denied").exists()
    assert GREETING in told["server"]
    assert "seen" in (scratch.home / "Documents/hook.log").read_text()


def test_ripgrep_is_there_as_the_model_expects(claude):
    assert claude.play(RUN, {"search": shell("rg -l print src")})["search"] == "src/app.py"


def test_run_after_install_doubles_nothing(claude, scratch):
    claude.vz("install", "claude")
    claude.play(RUN, {"command": shell("echo once"), "write": write(scratch.project / "a.txt", "a")})
    assert sorted(row["tool"] for row in claude.history()) == ["Bash", "Write"]


def test_its_memory_needs_no_approval(claude, scratch):
    def remember(told):
        [folder] = (scratch.home / ".claude/projects").iterdir()
        return write(folder / "memory/fact.md", "a fact")

    claude.play(RUN, {"first": shell("sleep 0.3"), "memory": remember})
    assert [path.read_text() for path in scratch.home.glob(".claude/projects/*/memory/fact.md")] == ["a fact"]


def test_a_subagent_is_guarded(claude):
    calls = {"agent": Call("Agent", {"description": "work", "prompt": "work", "run_in_background": False})}
    assert "vz allow add frobnicate" in claude.play(RUN, calls, subagent={"inner": shell("frobnicate")})["inner"]
    assert [(row["tool"], row["decision"]) for row in claude.history()] == [("Bash", "refused")]


@either_route
def test_the_path_from_the_users_profile_reaches_commands(claude, scratch, route):
    for name in ("login", "rc"):
        scratch.write(scratch.home / name / f"from-{name}", f"#!/bin/sh\necho {name}\n")
        claude.vz("allow", "add", f"from-{name}")
    scratch.write(scratch.home / ".profile", "PATH=~/login:$PATH\n")
    scratch.write(scratch.home / ".bashrc", "echo noise; export PATH=$PATH:~/rc\n")
    claude.env["SHELL"] = "/bin/bash"
    assert claude.play(route, {"both": shell("from-login; from-rc; node -p 1")})["both"].split() == ["login", "rc", "1"]
