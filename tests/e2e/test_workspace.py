"""Snapshots and tasks, under real agents."""

import json
from pathlib import Path

import pytest

from tests.e2e.agent import INSTALL, RUN, fresh_agent
from tests.e2e.agents import DRIVERS

pytestmark = pytest.mark.e2e

RESET = "git reset --hard"


@pytest.mark.parametrize("host", DRIVERS)
@pytest.mark.parametrize(("route", "trust"), [(RUN, "approved"), (INSTALL, "full_auto")])
def test_a_hard_reset_can_be_undone(host, route, trust, scratch):
    source = scratch.write("src/app.py", "a day's work\n")
    with fresh_agent(host, scratch) as agent:
        agent.vz(*(["trust", "set", trust] if trust == "full_auto" else ["config", "set", "ask.wait", "always"]))
        approve = (lambda request: agent.vz("approve", str(request["id"]))) if trust == "approved" else None
        agent.play(route, {"reset": agent.driver.shell(RESET)}, on_request=approve)
        assert source.read_text() == "print('hi')\n"
        (row,) = agent.history()
        status = None if route == INSTALL and host in ("copilot", "qwen", "droid") else 0  # the host runs it itself
        assert (row["input"], row["exit_status"], bool(row["snapshot"])) == (RESET, status, True)
        assert (row["decision"] == "approved") == (trust == "approved")
        agent.vz("undo", "--yes")
    assert source.read_text() == "a day's work\n"


@pytest.mark.parametrize("host", DRIVERS)
@pytest.mark.parametrize("route", [RUN, INSTALL])
def test_an_edit_is_one_step_and_the_users_next_change_is_another(host, route, scratch):
    source, new = scratch.write("src/app.py", "one\n2\n3\n4\n"), scratch.project / "new.txt"

    def after_saving(path, text, call):
        def make(_told):
            path.write_text(path.read_text() + text)
            return call

        return make

    with fresh_agent(host, scratch) as agent:
        driver = agent.driver
        calls = {
            "read": driver.read(source),
            "edit": driver.edit(source, "one", "the agent's"),
            "write": after_saving(source, "the user's\n", driver.write(new, "made\n")),
            "command": after_saving(new, "mine\n", driver.shell("touch last.txt")),
        }
        told = agent.play(route, calls)
        steps = [step for step in json.loads(agent.vz("log", "--json")) if step["changes"]]  # opencode writes in .git
        assert [(step["agent"], step["tool"], [each["path"] for each in step["changes"]]) for step in steps] == [
            (host, "Edit", ["src/app.py"]),
            (None, None, ["src/app.py"]),
            (host, "Edit" if host == "codex" else "Write", ["new.txt"]),
            (None, None, ["new.txt"]),
            (host, "Bash", ["last.txt"]),
        ], told
        agent.vz("undo", str(steps[0]["id"]), "--yes")
    assert source.read_text() == "one\n2\n3\n4\nthe user's\n"


@pytest.mark.parametrize("host", DRIVERS)
def test_an_agent_in_a_task_changes_only_that_task(host, scratch):
    task = scratch.home / "project.vz-tasks/login"
    # The policy does not read Python, so only the kernel can stop this.
    script = scratch.write(scratch.home / "save.py", f"open({str(scratch.project / 'saved.txt')!r}, 'w')\n")
    with fresh_agent(host, scratch) as agent:
        agent.vz("protect", "on")
        calls = {
            "edit": agent.driver.write(task / "login.txt", "text\n"),
            "commit": agent.driver.shell("git add login.txt && git commit -qm login && git branch --show-current"),
            "write outside": agent.driver.shell(f"python3 {script}"),
        }
        told = agent.play(RUN, calls, run_options=["--task", "login"])
        assert "vz/login" in told["commit"]
        assert "write protection" in told["write outside"]
        assert [name for name in ("login.txt", "saved.txt") if (scratch.project / name).exists()] == []
        assert {Path(row["project"]) for row in agent.history()} == {task}
        agent.vz("task", "merge", "login")
    assert (scratch.project / "login.txt").read_text() == "text\n"
