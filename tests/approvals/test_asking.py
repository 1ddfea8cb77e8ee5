"""Real callers and real answers. `chmod` on a scratch file is the harmless command that asks."""

import json
import signal
import subprocess
import sys
import time

import pytest

ASKS = "chmod +x src/app.py && echo ran >> marks"


def configure(scratch, text):
    scratch.write(scratch.vz_home / "config.toml", text)


def until(found):
    deadline = time.monotonic() + 60
    while not (result := found()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def open_requests(scratch, count=1):
    return until(lambda: (requests := scratch.listed("pending")) and len(requests) == count and requests)


def marks(scratch):
    path = scratch.project / "marks"
    return path.read_text().split() if path.exists() else []


def decisions(scratch):
    return [row["decision"] for row in scratch.listed("history")]


def finish(process):
    _, errors = process.communicate(timeout=60)
    return process.returncode, errors


def test_with_nobody_there_an_approval_is_good_for_one_retry(scratch):
    first = scratch.vz("exec", "--agent", "ada", "--reason", "to run it", "--", ASKS)
    (request,) = scratch.listed("pending")
    assert (first.returncode, f"vz approve {request['id']}" in first.stderr) == (75, True)
    wanted = {"agent": "ada", "tool": "Bash", "input": ASKS, "folder": str(scratch.project), "reason": "to run it"}
    assert wanted.items() <= request.items()
    assert [scratch.vz("approve", str(request["id"])).returncode for _ in range(2)] == [0, 0]
    assert scratch.vz("-c", ASKS, cwd=scratch.project / "src").returncode == 75
    assert [scratch.vz("exec", "--", ASKS).returncode for _ in range(2)] == [0, 75]
    assert marks(scratch) == ["ran"]
    assert decisions(scratch) == ["asked", "asked", "approved", "asked"]


def test_racing_retries_share_one_approval(scratch):
    scratch.vz("-c", ASKS)
    scratch.vz("approve", "--all")
    statuses = [finish(process)[0] for process in [scratch.start("-c", ASKS) for _ in range(8)]]
    assert (sorted(statuses), marks(scratch)) == ([0] + [75] * 7, ["ran"])
    assert len(scratch.listed("pending")) == 1


def test_a_denial_and_its_message_reach_the_retry(scratch):
    scratch.vz("-c", ASKS)
    scratch.vz("deny", "1", "-m", "use git update-index")
    retry = scratch.vz("-c", ASKS)
    assert (retry.returncode, "use git update-index" in retry.stderr) == (126, True)
    assert decisions(scratch) == ["denied", "denied"]
    assert "already denied" in scratch.vz("approve", "1").stderr


def test_an_unused_approval_can_be_taken_back(scratch):
    scratch.vz("-c", ASKS)
    scratch.vz("approve", "1")
    scratch.vz("deny", "1")
    assert (scratch.vz("-c", ASKS).returncode, marks(scratch)) == (126, [])


def test_waiting_does_not_use_up_the_time_limit(scratch):
    waiter = scratch.start("exec", "--wait", "--timeout", "2", "--", ASKS)
    open_requests(scratch)
    time.sleep(2.2)
    scratch.vz("approve", "1")
    assert finish(waiter) == (0, "")
    assert decisions(scratch) == ["approved"]


def test_a_request_and_an_approval_both_expire(scratch):
    configure(scratch, "[ask]\ntimeout = 0.3\n")
    assert scratch.vz("exec", "--wait", "--", ASKS).returncode == 126
    assert "expired" in scratch.vz("approve", "1").stderr
    configure(scratch, "[ask]\ntimeout = 3\n")
    scratch.vz("-c", ASKS)
    assert scratch.vz("approve", "2").returncode == 0
    time.sleep(3)
    assert (scratch.vz("-c", ASKS).returncode, marks(scratch)) == (75, [])
    assert decisions(scratch)[0] == "expired"


def test_a_script_that_changed_during_the_wait_asks_again(scratch):
    scratch.write("run.sh", ASKS)
    waiter = scratch.start("exec", "--wait", "--", "bash run.sh")
    open_requests(scratch)
    scratch.write("run.sh", f"chmod +x lib/core.py; {ASKS}")
    scratch.vz("approve", "1")
    assert (open_requests(scratch)[0]["id"], marks(scratch)) == (2, [])
    scratch.vz("deny", "2")
    assert finish(waiter)[0] == 126


def test_always_saves_a_grant_that_the_history_names(scratch):
    scratch.vz("-c", ASKS)
    assert "does not match" in scratch.vz("approve", "1", "--pattern", "docker *").stderr
    assert scratch.listed("grant", "ls") == []
    scratch.vz("approve", "1", "--always")
    (grant,) = scratch.listed("grant", "ls")
    assert [row["grant"] for row in scratch.listed("history", "--decision", "always")] == [grant["id"]]
    assert [scratch.vz("-c", ASKS).returncode for _ in range(2)] == [0, 0]
    scratch.vz("grant", "rm", grant["id"])
    assert scratch.vz("-c", ASKS).returncode == 75


def test_a_denial_does_not_claim_to_take_back_a_grant(scratch):
    scratch.vz("-c", ASKS)
    scratch.vz("approve", "1", "--always")
    (grant,) = scratch.listed("grant", "ls")
    assert f"vz grant rm {grant['id']}" in scratch.vz("deny", "1").stderr
    assert decisions(scratch) == ["always"]


def test_always_that_loses_to_a_denial_leaves_no_grant(scratch):
    scratch.vz("-c", ASKS)
    code = """from verzeta_cli.approvals import answers
answers._check_patterns = lambda *_: answers.deny(1)
answers.approve_always(1)"""
    assert "already denied" in finish(scratch.start("-c", code, program=sys.executable))[1]
    assert scratch.listed("grant", "ls") == []


@pytest.mark.parametrize("script", ["PAGER={} chmod +x src/app.py", "chmod +x $(echo {} | rev)"])
def test_an_approval_does_not_cover_other_variables_or_unknown_words(scratch, script):
    scratch.write("run.sh", script.format("seen"))
    assert scratch.vz("-c", "bash run.sh").returncode == 75
    scratch.vz("approve", "1")
    scratch.write("run.sh", script.format("unseen"))
    assert scratch.vz("-c", "bash run.sh").returncode == 75


def test_what_is_held_cannot_be_allowed_always(scratch):
    scratch.vz("-c", "git worktree prune")
    assert "asks each time" in scratch.vz("approve", "1", "--always").stderr
    assert len(scratch.listed("pending")) == 1


def test_an_approval_covers_the_vz_call_inside_the_line(scratch):
    line = f"vz exec -- '{ASKS}'"
    scratch.vz("-c", line)
    scratch.vz("approve", "1")
    assert (scratch.vz("-c", line).returncode, marks(scratch)) == (0, ["ran"])
    assert scratch.vz("-c", ASKS).returncode == 75


@pytest.mark.parametrize("verb", ["approve", "deny"])
def test_nothing_beneath_a_guarded_command_can_answer(scratch, verb):
    scratch.vz("-c", ASKS)
    scratch.write("answer.py", f"import subprocess, sys\nsys.exit(subprocess.call(['vz', {verb!r}, '--all']))\n")
    assert scratch.vz("-c", "python3 answer.py").returncode == 126
    assert len(scratch.listed("pending")) == 1


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_killing_a_waiter_loses_nothing(scratch, number):
    waiter = scratch.start("exec", "--wait", "--", ASKS)
    open_requests(scratch)
    waiter.send_signal(number)
    finish(waiter)
    assert scratch.vz("approve", "1").returncode == 0
    assert (scratch.vz("-c", ASKS).returncode, marks(scratch)) == (0, ["ran"])


def test_killing_the_watcher_blocks_nobody(scratch):
    code = "from verzeta_cli.approvals.watchers import watching\nwith watching(): print(flush=True); input()"
    with scratch.start("-c", code, program=sys.executable, stdin=subprocess.PIPE) as watcher:
        watcher.stdout.readline()
        waiter = scratch.start("-c", ASKS)
        open_requests(scratch)
        assert waiter.poll() is None
        watcher.kill()
    assert finish(waiter)[0] == 75
    assert len(scratch.listed("pending")) == 1


def test_the_notifier_gets_the_request_as_data(scratch):
    seen = scratch.home / "seen"
    notifier = scratch.write(
        scratch.home / "notify", f'#!/bin/sh\n{{ cat; echo "$2"; }} > {seen}.new; mv {seen}.new {seen}\n'
    )
    configure(scratch, f'[ask]\nnotify = "{notifier}"\n')
    line = f"chmod +x src/app.py # '\"; $(touch {scratch.home}/injected) API_TOKEN=abc123def456"
    waiter = scratch.start("-c", line)
    request, body = until(lambda: seen.exists() and seen.read_text()).splitlines()
    scratch.vz("approve", str(json.loads(request)["id"]))
    assert finish(waiter) == (0, "")
    assert "$(touch" in body
    assert "abc123def456" not in request + body
    assert not (scratch.home / "injected").exists()


def test_a_project_cannot_set_the_notifier(scratch):
    scratch.write(".vz.toml", '[ask]\nnotify = "true"\n')
    assert "belongs in the user's own config" in scratch.vz("-c", "true").stderr


@pytest.mark.parametrize("count", [8, pytest.param(50, marks=pytest.mark.long)])
def test_many_callers_each_get_their_own_answer(scratch, count):
    waiters = [scratch.start("exec", "--wait", "--", f"chmod +x src/app.py; echo {n} >> marks") for n in range(count)]
    ids = {int(request["input"].split()[-3]): str(request["id"]) for request in open_requests(scratch, count)}
    scratch.vz("approve", *(ids[n] for n in range(0, count, 2)))
    scratch.vz("deny", *(ids[n] for n in range(1, count, 2)))
    assert [finish(waiter)[0] for waiter in waiters] == [0, 126] * (count // 2)
    assert sorted(map(int, marks(scratch))) == list(range(0, count, 2))
    assert sorted(decisions(scratch)) == ["approved"] * (count // 2) + ["denied"] * (count // 2)


def test_an_agents_text_stays_text_in_the_listing(scratch):
    scratch.vz("exec", "--agent", "\x1b[2J", "--", "chmod +x 'a\x1b]0;x\x07\u202e'")
    shown = scratch.vz("pending").stdout
    assert "chmod" in shown
    assert not set(shown) & {"\x1b", "\x07", "\u202e"}
