"""What is particular to Droid: its levels of autonomy, its wrappers, and the two files that hold its hooks."""

import json

import pytest

from tests.e2e.agent import INSTALL, RUN, fresh_agent
from tests.e2e.agents.droid import ARGS, background, shell

pytestmark = pytest.mark.e2e


@pytest.fixture
def droid(scratch):
    with fresh_agent("droid", scratch) as agent:
        yield agent


def rows(agent):
    return sorted((row["input"], row["decision"], row["exit_status"]) for row in agent.history())


def test_under_a_run_its_autonomy_and_block_list_hold_as_before(droid, scratch):
    given = scratch.write("given.json", json.dumps({"commandBlocklist": ["tee"]}))
    droid.vz("sandbox", "on")
    calls = {"low risk": shell("touch made"), "blocked": shell("echo a | tee blocked")}
    told = droid.play(RUN, calls, args=[*ARGS[:-1], "--auto", "low", "--settings", str(given)])
    assert ("blocked-command" in told["blocked"], rows(droid)) == (True, [("touch made", "auto", 0)])


def test_a_background_command_is_a_job_and_one_that_looks_like_its_wrapper_is_not_excused(droid):
    droid.vz("config", "set", "timeout", "1")
    lookalike = "exec nohup bash -c 'sleep 1.2'"
    calls = {
        "job": background("sleep 50 &"),
        "lookalike job": background(lookalike),
        "lookalike": shell(lookalike + " "),
        "stop": lambda told: shell(f"kill {told['job'].split('PID: ')[1].split(')')[0]}"),
    }
    told = droid.play(RUN, calls)
    assert {job["command"] for job in json.loads(droid.vz("bg", "ls", "--json"))} == {"sleep 50", lookalike}
    assert ("time limit" in told["lookalike"], "exited with code 0" in told["stop"]) == (True, True), told


@pytest.mark.parametrize("route", [RUN, INSTALL])
@pytest.mark.parametrize("file", ["hooks.json", "settings.json"])
def test_the_users_hooks_stay_in_either_file(droid, scratch, route, file):
    hooks = {"PreToolUse": [{"hooks": [{"type": "command", "command": "bash -c 'frobnicate; touch ~/seen'"}]}]}
    scratch.merge(scratch.home / ".factory" / file, **(hooks if file == "hooks.json" else {"hooks": hooks}))
    droid.play(route, {"refused": shell("frobnicate")})
    assert (rows(droid), (scratch.home / "seen").exists()) == ([("frobnicate", "refused", None)], True)
