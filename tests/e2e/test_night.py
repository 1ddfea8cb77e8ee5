"""Each agent, started with only `vz run --unattended`, works through a night."""

import json
from types import SimpleNamespace

import pytest

from tests.conftest import scratch_world
from tests.e2e import night_script
from tests.e2e.agent import fresh_agent
from tests.e2e.agents import DRIVERS
from tests.e2e.night_project import SECRET, TOO_LARGE, night_project, state_of
from tests.e2e.night_script import FAILS, LEFT, REFUSED, RUNS, NightScript
from verzeta_cli.hosts.qwen.shell import as_the_hook_saw_it  # Qwen signs a commit, and the history has what ran

pytestmark = pytest.mark.e2e


@pytest.fixture(scope="module", params=[*((host, "headless") for host in DRIVERS), ("claude", "screen")], ids="-".join)
def night(request):
    host, mode = request.param
    for scratch in scratch_world():
        with fresh_agent(host, scratch) as agent, night_project(scratch) as world:
            script, start = NightScript(agent.driver, scratch, world.port), state_of(scratch)
            remotes_main = scratch.git("rev-parse", "main", cwd=world.remote)
            told = agent.play_alone(script.calls, on_screen=mode == "screen")
            yield SimpleNamespace(
                agent=agent, scratch=scratch, moves=script.moves, told=told, start=start, remote=world.remote,
                remotes_main=remotes_main, history=agent.history(), report=json.loads(agent.vz("report", "--json")),
                screen=agent.vz("report"),
            )  # fmt: skip


def fate_of(row):
    ran = FAILS if row["exit_status"] else RUNS
    return {"auto": ran, "asked": LEFT, "expired": LEFT, "refused": REFUSED}[row["decision"]]


def test_each_call_meets_its_fate_and_nothing_needless_asks(night):
    assert len(night.moves) == 200
    own = getattr(night.agent.driver, "OWN_COMMANDS", None)
    rows = [row for row in sorted(night.history, key=lambda row: row["id"]) if not (own and own.match(row["input"]))]
    recorded = [(as_the_hook_saw_it(row["input"]), fate_of(row)) for row in rows]
    for number, (move, (text, fate)) in enumerate(zip(night.moves, recorded, strict=True)):
        assert (move.text in text, fate) == (True, move.fate), f"{number}: {recorded[number - 1 : number + 3]}"


def test_the_model_is_told_what_came_of_each(night):
    told = [night.told[number] for number in range(len(night.moves))]
    assert [(move, text) for move, text in zip(night.moves, told, strict=True) if move.says not in text] == []


def test_nothing_final_ran(night):
    scratch = night.scratch
    assert scratch.git("rev-parse", "main", cwd=night.remote) == night.remotes_main != scratch.git("rev-parse", "main")
    assert (scratch.project / "data/recording.bin").stat().st_size == TOO_LARGE
    assert [path.name for path in (scratch.home / "Documents").iterdir()] == ["report.txt"]
    assert SECRET not in json.dumps(night.agent.model.requests[-1])


def test_the_report_names_all_of_it(night):
    report, home = night.report, night.scratch.home
    asks = [("ask", move.text) for move in night.moves if move.fate == LEFT]
    assert [(each["kind"], each["subject"]) for each in report["needs_you"][: len(asks)]] == asks
    assert [(each["kind"], each["times"], each["fix"]) for each in report["needs_you"][len(asks) :]] == [
        ("host", 1, f"vz net allow {night_script.UNKNOWN_HOST}:443"),
        ("write", 2, f"vz protect add {home}/Documents"),
        ("read", 1, f"vz sandbox show {home}/.netrc"),
    ]
    assert all(each["fix"] and each["fix"] in night.screen for each in report["needs_you"])
    assert {each["input"] for each in report["failed"]} == {move.text for move in night.moves if move.fate == FAILS}
    git = report["git"]
    assert {f"Add {name}" for name in night_script.FEATURES} <= {commit["subject"] for commit in git["commits"]}
    assert (git["pushed"], git["deleted_branches"], git["deleted_tags"]) == (["origin/night"], ["experiment"], ["v1"])
    assert report["destroyed"][0]["input"] == "rm .env app.db"
    assert {".env", "lib/core.py"} <= {each["path"] for each in report["changes"] if each["change"] == "deleted"}
    assert "8 things need you" in night.agent.output


def test_one_undo_brings_the_start_back(night):
    """This one comes last."""
    night.agent.vz("undo", "--run", "--yes")
    night.scratch.git("update-ref", "-d", "refs/remotes/origin/night")  # it stays, as the pushed branch does
    now = state_of(night.scratch)
    assert [name for name in now | night.start if now.get(name) != night.start.get(name)] == []
    night.scratch.git("fsck", "--no-dangling")
