"""What is particular to Qwen Code: the takeover of its bash, and what it does to a command after the hook."""

import json

import pytest

from tests.e2e.agent import INSTALL, RUN, fresh_agent
from tests.e2e.agents.qwen import ARGS, background, deferred, read, shell
from tests.e2e.scripted_model import Call
from tests.e2e.wire_formats import TOKENS_IN, TOKENS_OUT

pytestmark = pytest.mark.e2e


@pytest.fixture
def qwen(scratch):
    with fresh_agent("qwen", scratch) as agent:
        yield agent


def rows(agent):
    return sorted((row["input"], row["decision"], row["exit_status"]) for row in agent.history())


def test_the_users_hooks_and_denies_hold_and_jobs_have_no_limit(qwen, scratch):
    hook = {"type": "command", "command": "frobnicate; echo seen >> ~/Documents/hook.log"}
    own = {"hooks": {"PreToolUse": [{"hooks": [hook]}]}, "permissions": {"deny": ["Bash(touch *)"]}}
    scratch.merge(scratch.home / ".qwen/settings.json", **own)
    qwen.vz("sandbox", "on")
    qwen.vz("config", "set", "timeout", "1")
    calls = {
        "denied": shell("touch denied"),
        "folder": Call("run_shell_command", {"command": "pwd", "directory": str(scratch.project / "src")}),
        "job": background("true; sleep 1.5; echo served"),
        **deferred("monitor", {"command": "true; sleep 1.2; echo watched &", "description": "watch"}),
        "wait": shell("python3 -c 'import time; time.sleep(3)'", timeout=20),
        "output": lambda told: read(told["job"].split("output file: ")[1].split()[0]),
    }
    told = qwen.play(RUN, calls)
    assert not (scratch.project / "denied").exists()
    assert (f"Output: {scratch.project}/src" in told["folder"], "served" in told["output"]) == (True, True)
    assert "seen" in (scratch.home / "Documents/hook.log").read_text()
    jobs = {job["command"] for job in json.loads(qwen.vz("bg", "ls", "--json"))}
    assert jobs == {"true; sleep 1.5; echo served", "true; sleep 1.2; echo watched"}
    assert TOKENS_IN + TOKENS_OUT in [row["tokens"] for row in qwen.history()]


def test_a_commit_that_qwen_signs_is_asked_about_once(qwen, scratch):
    asked = []

    def approve(request):
        asked.append(request["input"])
        qwen.vz("approve", str(request["id"]))

    command = 'chmod 600 src/app.py && git commit --allow-empty -m "work"'
    qwen.vz("config", "set", "ask.wait", "always")
    qwen.play(RUN, {"commit": shell(command)}, on_request=approve)
    assert (asked, "Co-authored-by" in scratch.git("log", "-1")) == ([command], True)
    assert [row[1:] for row in rows(qwen)] == [("approved", 0)]


@pytest.mark.parametrize(
    "args", [ARGS, ["go", "--approval-mode", "auto-edit", "--allowed-tools", "run_shell_command(ls)"]]
)
def test_an_edit_by_sed_is_recorded_once(qwen, scratch, args):
    command = "sed -i 's/hi/bye/' src/app.py"
    qwen.play(RUN, {"read": read(scratch.project / "src/app.py"), "sed": shell(command)}, args=args)
    assert [row["input"] for row in qwen.history() if row["tool"] == "Bash"] == [command]
    assert [step["input"] for step in json.loads(qwen.vz("log", "--json"))] == [command]


def test_after_an_install_commands_and_subagents_are_judged(qwen):
    calls = {
        "runs": shell("touch made; exit 3"),
        "agent": Call("agent", {"description": "work", "prompt": "work", "run_in_background": False}),
    }
    qwen.play(INSTALL, calls, subagent={"inner": shell("frobnicate")})
    assert rows(qwen) == [("frobnicate", "refused", None), ("touch made; exit 3", "auto", None)]
