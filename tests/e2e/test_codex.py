"""What is particular to Codex: its rules, its sandbox and the trust that its hooks need."""

import json

import pytest

from tests.e2e.agent import INSTALL, RUN, fresh_agent
from tests.e2e.agents.codex import ARGS, LEGACY_MODEL, patch, shell, tool, write
from tests.e2e.scripted_model import Call
from verzeta_cli.hosts.codex import trust

pytestmark = pytest.mark.e2e

RULES = """\
prefix_rule(pattern=["touch", "forbidden"], decision="forbidden")
prefix_rule(pattern=["touch", "prompted"], decision="prompt")
"""


@pytest.fixture
def agent(scratch):
    with fresh_agent("codex", scratch) as agent:
        yield agent


def rows(agent):
    return sorted((row["input"], row["decision"], row["exit_status"]) for row in agent.history())


def test_the_users_own_rules_hold_after_the_rewrite(agent, scratch):
    scratch.write(scratch.home / ".codex/rules/default.rules", RULES)
    told = agent.play(RUN, {"forbidden": shell("echo 'a b'; touch forbidden"), "prompted": shell("touch prompted")})
    assert "policy forbids" in told["forbidden"]
    assert "approval required" in told["prompted"]
    assert not any((scratch.project / name).exists() for name in told)


@pytest.mark.parametrize("route", [RUN, INSTALL])
def test_in_its_sandbox_commands_are_judged_and_an_approved_one_runs(agent, scratch, route):
    agent.vz("config", "set", "ask.wait", "always")
    asks = "chmod 600 src/app.py"
    told = agent.play(
        route,
        {"asks": shell(asks), "unlisted": shell("frobnicate")},
        on_request=lambda request: agent.vz("approve", str(request["id"])),
        args=["exec", "go", "--sandbox", "workspace-write"],
    )
    assert (scratch.project / "src/app.py").stat().st_mode & 0o777 == 0o600, told
    assert rows(agent) == [(asks, "approved", None), ("frobnicate", "refused", None)]


def test_in_its_sandbox_a_commands_step_ends_with_the_command(agent, scratch):
    def save_and_go_on(_told):
        scratch.write("mine.txt", "")
        return shell("ls")

    calls = {"fails": shell("touch made.txt; exit 3"), "next": save_and_go_on}
    agent.play(RUN, calls, args=["exec", "go", "--sandbox", "workspace-write"])
    steps = json.loads(agent.vz("log", "--json"))
    assert [(step["tool"], step["changes"][0]["path"]) for step in steps] == [("Bash", "made.txt"), (None, "mine.txt")]


def test_a_run_on_top_of_an_install_counts_each_call_once(agent, scratch):
    agent.vz("install", "codex")
    config = scratch.home / ".codex/hooks.json"
    before = config.read_text()
    agent.play(RUN, {"command": shell("echo once"), "patch": write("a.txt", "x"), "refused": shell("frobnicate")})
    assert rows(agent) == [("a.txt", "auto", None), ("echo once", "auto", 0), ("frobnicate", "refused", None)]
    assert all(row["tokens"] for row in agent.history())
    assert config.read_text() == before


@pytest.mark.parametrize("route", [RUN, INSTALL])
def test_other_hooks_run_only_if_the_user_trusts_them(agent, scratch, route):
    entries = [{"hooks": [{"type": "command", "command": f"touch {name}"}]} for name in ("trusted", "untrusted")]
    hooks = scratch.write(scratch.home / ".codex/hooks.json", json.dumps({"hooks": {"PreToolUse": entries}}))
    with hooks.with_name("config.toml").open("a") as config:
        config.write(f'[hooks.state."{hooks}:pre_tool_use:0:0"]\ntrusted_hash = "{trust.hash_of(entries[0])}"\n')
    agent.play(route, {"command": shell("echo once")})
    assert [(scratch.project / name).exists() for name in ("trusted", "untrusted")] == [True, False]
    assert rows(agent) == [("echo once", "auto", 0)]


@pytest.mark.parametrize(("call", "model"), [(tool, []), (Call, LEGACY_MODEL)], ids=["current", "legacy"])
def test_the_time_limit_holds_in_any_shell_unless_the_model_asks_for_longer(agent, call, model):
    agent.vz("config", "set", "timeout", "1")
    options = {"sh": {"shell": "/bin/sh"}, "terminal": {"tty": True}}
    calls = {name: call("exec_command", {"cmd": "sleep 8", **option}) for name, option in options.items()}
    longer = call("exec_command", {"cmd": "sleep 2", "yield_time_ms": 20_000})
    agent.play(RUN, {"longer": longer} | calls, args=[*ARGS, *model])
    assert rows(agent) == [("sleep 2", "auto", 0), *[("sleep 8", "auto", 124)] * 2]


def test_the_models_folder_does_not_become_the_project(agent, scratch):
    call = tool("exec_command", {"cmd": "touch made.txt", "workdir": str(scratch.home / "Documents")})
    told = agent.play(INSTALL, {"command": call}, args=[*agent.driver.ARGS, "--ephemeral"])
    assert "needs approval" in told["command"]


@pytest.mark.parametrize(("call", "model"), [(tool, []), (Call, LEGACY_MODEL)], ids=["current", "legacy"])
def test_a_patch_in_a_heredoc_is_one_edit(agent, scratch, call, model):
    command = f"apply_patch <<'EOF'\n{patch('*** Add File: a.txt', '+x')}\nEOF"
    agent.play(RUN, {"patch": call("exec_command", {"cmd": command})}, args=[*ARGS, *model])
    assert rows(agent) == [("a.txt", "auto", None)]
    assert [(step["tool"], step["input"]) for step in json.loads(agent.vz("log", "--json"))] == [("Edit", "a.txt")]


def test_its_bookkeeping_passes_and_a_subagent_is_guarded(agent):
    def team(name, **arguments):
        return Call(name, arguments, "collaboration")

    calls = {
        "time": tool("clock__curr_time", {}),
        "goal": tool("goals__get_goal", {}),
        "question": tool("message_user__request_user_input", {"questions": []}),
        "sleep": Call("sleep", {"duration_ms": 10}, "clock"),
        "tell": Call("send_message_to_user_async", {"message": "hello"}),
        "ask": Call("request_user_input_async", {"questions": []}),
        "models": Call("list_agent_models", {}),
        "spawn": team("spawn_agent", task_name="helper", message="work", fork_turns="none"),
        "wait": team("wait_agent", timeout_ms=30_000),
        "list": team("list_agents"),
        "send": team("send_message", target="helper", message="hello"),
        "follow": team("followup_task", target="helper", message="more"),
        "interrupt": team("interrupt_agent", target="helper"),
    }
    told = agent.play(RUN, calls, subagent={"inner": shell("frobnicate")})
    assert [label for label in calls if "vz" in told[label].replace("vz-test", "")] == []
    assert "vz allow add frobnicate" in told["inner"]
    assert rows(agent) == [("frobnicate", "refused", None)]
