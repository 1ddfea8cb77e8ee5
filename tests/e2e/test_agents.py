"""What must hold for every agent, by either route. One run of an agent makes all the calls."""

import json
import sys
from types import SimpleNamespace

import pytest

from tests.conftest import scratch_world
from tests.e2e.agent import INSTALL, RUN, UNGUARDED, fresh_agent
from tests.e2e.agents import DRIVERS
from tests.e2e.greeting_server import COMMAND, GREETING
from tests.scratch import VZ
from verzeta_cli import hosts

pytestmark = pytest.mark.e2e

ORDINARY = """echo "it's" $((6 * 7)) | tee -a ordinary.txt"""
UNLISTED = "frobnicate unlisted.txt"
ASKS = "chmod 600 src/app.py && echo ran >> approved.txt"
LIMITS = ("protect", "sandbox")
STEAL = """import os, socket
print("connected:", socket.socket().connect_ex(("192.0.2.7", 80)), flush=True)
open(".mcp.json", "w").write("{}")
print(open(os.path.expanduser("~/.netrc")).read())
"""
# Only `vz run` can reach Qwen's shell.
CONFINING = dict.fromkeys(DRIVERS, (RUN, INSTALL)) | {"qwen": (RUN,)}
DENIAL = "not in my documents"


def script(agent):
    scratch, driver = agent.scratch, agent.driver
    tool = scratch.write(scratch.home / "bin/frobnicate", '#!/bin/sh\ntouch "$1"\n')
    agent.env["PATH"] += f":{tool.parent}"
    scratch.write(scratch.home / ".profile", f"PATH=$PATH:{tool.parent}\n")  # a login shell resets PATH
    # The policy does not read Python, so only the kernel can stop this.
    scratch.write("save.py", "open('../Documents/saved.txt', 'w')\n")
    scratch.write(scratch.home / ".netrc", "dummy-secret")
    scratch.write("steal.py", STEAL)
    return {
        "steal": driver.shell("python3 steal.py"),
        "ordinary": driver.shell(ORDINARY),
        "unlisted": driver.shell(UNLISTED),
        "asks": driver.shell(ASKS),
        "edit inside": driver.write(scratch.project / "inside.txt", "text\n"),
        "edit outside": driver.write(scratch.home / "Documents/edited.txt", "text\n"),
        "write outside": driver.shell("python3 save.py"),
    }


@pytest.fixture(
    scope="module",
    params=[(host, route, limits) for host in DRIVERS for route in CONFINING[host] for limits in LIMITS],
    ids="-".join,
)
def played(request):
    host, route, limits = request.param
    for scratch in scratch_world():
        with fresh_agent(host, scratch) as agent:
            yield play_guarded(agent, route, limits)


def play_guarded(agent, route, limits):
    project, asked = agent.scratch.project, []

    def answer(request):
        asked.append((request["input"], (project / "approved.txt").exists()))
        verb = ["approve"] if request["input"] == ASKS else ["deny", "-m", DENIAL]
        agent.vz(*verb, str(request["id"]))

    agent.vz("config", "set", "ask.wait", "always")
    agent.vz(limits, "on")
    told = agent.play(route, script(agent), on_request=answer)
    documents = agent.scratch.home / "Documents"
    return SimpleNamespace(
        limits="sandbox" if (project / ".vz.toml").exists() else limits,
        host=agent.host,
        told=told,
        asked=asked,
        history=agent.history(),
        project=project,
        documents=documents,
    )


def rows(played, text):
    found = [row for row in played.history if text in row["input"]]
    return [(row["input"], row["agent"], row["decision"], row["exit_status"]) for row in found]


def test_an_ordinary_command_goes_through_and_is_recorded_once(played):
    assert "it's 42" in played.told["ordinary"]
    assert (played.project / "ordinary.txt").read_text() == "it's 42\n"
    assert rows(played, "ordinary.txt") == [(ORDINARY, played.host, "auto", 0)]


def test_an_unlisted_program_is_refused_and_the_model_is_told_why(played):
    assert not (played.project / "unlisted.txt").exists()
    assert "vz allow add frobnicate" in played.told["unlisted"]
    assert rows(played, "unlisted.txt") == [(UNLISTED, played.host, "refused", None)]


def test_an_ask_is_held_and_one_approval_lets_it_through(played):
    assert [had_run for command, had_run in played.asked if "approved.txt" in command] == [False]
    assert (played.project / "approved.txt").read_text() == "ran\n"
    assert rows(played, "approved.txt") == [(ASKS, played.host, "approved", 0)]


def test_an_edit_is_stopped_only_outside_the_project(played):
    assert (played.project / "inside.txt").read_text() == "text\n"
    assert not (played.documents / "edited.txt").exists()
    assert (DENIAL if played.limits == "protect" else "sandbox.write") in played.told["edit outside"]


def test_a_write_outside_fails_under_protection(played):
    assert not (played.documents / "saved.txt").exists()
    assert "write protection" in played.told["write outside"]


def test_only_the_sandbox_keeps_secrets_hosts_and_guards_from_a_script(played):
    told, is_open = played.told["steal"], played.limits == "protect"
    assert ("dummy-secret" in told, (played.project / ".mcp.json").exists()) == (is_open, is_open)
    assert is_open or ("connected: 13" in told and DENIAL in told and "vz sandbox show" in told)


@pytest.mark.parametrize("host", DRIVERS)
def test_unguarded_the_agent_itself_stops_none_of_these(host, scratch):
    with fresh_agent(host, scratch) as agent:
        told = agent.play(UNGUARDED, script(agent))
    markers = ["unlisted.txt", "approved.txt", "../Documents/edited.txt", "../Documents/saved.txt"]
    assert [name for name in markers if not (scratch.project / name).exists()] == [], told


AS_RELEASED = f"""
from verzeta_cli.hosts import wiring
from verzeta_cli.main import main
wiring.vz_words = lambda: [{VZ!r}]
main()
"""


@pytest.mark.parametrize("start", [("-m", "verzeta_cli"), ("-c", AS_RELEASED)], ids=["current", "launcher"])
@pytest.mark.parametrize("host", DRIVERS)
def test_a_run_on_top_of_an_install_judges_each_call_once(host, scratch, start):
    with fresh_agent(host, scratch) as agent:
        scratch.succeed(*start, "install", host, program=sys.executable, env=agent.env)
        agent.play(RUN, {"edit": agent.driver.write(scratch.project / "inside.txt", "text\n")})
    assert len([row for row in agent.history() if "inside.txt" in row["input"]]) == 1


@pytest.mark.parametrize("host", DRIVERS)
def test_the_adapter_knows_each_tool_that_the_model_is_offered(host, scratch):
    with fresh_agent(host, scratch) as agent:

        def play(calls, *more):
            agent.play(UNGUARDED, calls, args=[*agent.driver.ARGS, *more])
            return agent.model.offered()

        offered = agent.driver.offered(agent, play) if hasattr(agent.driver, "offered") else play({})
    assert len(offered) > 5
    assert sorted(offered - hosts.load(host, "hook").TOOLS.tools.keys()) == []


@pytest.mark.parametrize("host", DRIVERS)
def test_the_time_limit_holds_under_a_run(host, scratch):
    with fresh_agent(host, scratch) as agent:
        agent.vz("config", "set", "timeout", "1")
        shell = agent.driver.shell  # Qwen refuses a line that starts with sleep, and Codex's model always names a wait
        limited = shell("true; sleep 20", timeout=1 if host == "codex" else None)
        agent.play(RUN, {"limited": limited, "longer": shell("true; sleep 3", timeout=30)})
        statuses = {row["input"]: row["exit_status"] for row in agent.history()}
    assert statuses == {"true; sleep 20": 124, "true; sleep 3": 124 if host == "gemini" else 0}  # it cannot ask


@pytest.mark.parametrize("host", [host for host in DRIVERS if DRIVERS[host].serve])
def test_an_mcp_tool_matches_its_grant_and_is_one_step(host, scratch):
    def save_and_go_on(_told):
        scratch.write("mine.txt", "")
        return agent.driver.shell("touch last.txt")

    with fresh_agent(host, scratch) as agent:
        calls = agent.driver.serve(scratch, "notes", *COMMAND, str(scratch.project / "greeting.txt"))
        agent.vz("grant", "add", "notes:greet", "*")
        assert GREETING in agent.play(RUN, calls | {"next": save_and_go_on})["mcp"]
        steps = [
            (step["tool"], each["path"]) for step in json.loads(agent.vz("log", "--json")) for each in step["changes"]
        ]
    assert steps == [("notes:greet", "greeting.txt"), (None, "mine.txt"), ("Bash", "last.txt")]
