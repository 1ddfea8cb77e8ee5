"""Jobs that are asked for, jobs that are left running, and that no process goes untracked."""

import os
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from tests.watching import all_end, eventually, has_ended, process_in

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a process adopt orphans")
BACKGROUND = ("exec", "--bg", "--")


def stored_jobs(world):
    from verzeta_cli.runner import jobs_file

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VZ_HOME", str(world.vz_home))
        return jobs_file.load()


def running_jobs(world):
    return [job for job in stored_jobs(world) if job.state == "running"]


def test_a_job_is_detached_logged_and_recorded_once(runner):
    command = "cat; echo out; echo err >&2; exec ./sleeper pid"
    result = runner.vz("exec", "--bg", "--name", "web", "--", command, input="not for the job", env={"VZ_RUN": "r1"})
    sleeper = process_in(runner.project / "pid")
    assert result.returncode == 0
    assert f"pid {sleeper.pid}" in result.stdout
    assert runner.vz("bg", "logs", "web").stdout == "out\nerr\n"
    assert [(job["state"], job["run"]) for job in runner.listed("bg", "ls")] == [("running", "r1")]
    assert [call["input"] for call in runner.listed("history")] == [command]


def test_a_job_that_fails_at_once_gives_its_status(runner):
    assert runner.vz(*BACKGROUND, "exit 7").returncode == 7
    assert [(job.state, job.exit_status) for job in stored_jobs(runner)] == [("exited", 7)]


def test_a_refused_job_does_not_start(scratch):
    assert scratch.vz(*BACKGROUND, "touch ran; frobnicate").returncode == 126
    assert not (scratch.project / "ran").exists()
    assert [call["decision"] for call in scratch.listed("history")] == ["refused"]


@pytest.mark.parametrize("options", [["--bg", "--timeout", "1"], ["--name", "web"], ["--bg", "--name", "7"]])
def test_options_that_make_no_sense_run_nothing(runner, options):
    assert runner.vz("exec", *options, "--", "touch ran").returncode == 125
    assert not (runner.project / "ran").exists()


@pytest.mark.long
def test_of_eight_racing_starts_four_run_and_a_leftover_is_then_stopped(runner):
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda n: runner.vz(*BACKGROUND, f"./sleeper racer{n}"), range(8)))
    assert sorted(result.returncode for result in results) == [0] * 4 + [126] * 4
    assert eventually(lambda: len(list(runner.project.glob("racer?"))) == 4)
    assert len(runner.listed("history")) == 8

    result = runner.vz("-c", "sleep 40 & echo $!")
    assert result.returncode == 0
    assert "was stopped" in result.stderr
    assert "max_jobs is 4" in result.stderr
    assert not psutil.pid_exists(int(result.stdout))


@pytest.mark.parametrize(
    "command",
    ["./sleeper pid &", "nohup ./sleeper pid &", pytest.param("(setsid ./sleeper pid &)", marks=linux_only)],
)
def test_what_is_left_running_becomes_a_job_with_no_time_limit(runner, command):
    result = runner.vz("exec", "--timeout", "1", "--", command)
    sleeper = process_in(runner.project / "pid")
    assert (result.returncode, result.stdout) == (0, "")
    assert f"job 1, pid {sleeper.pid}" in result.stderr
    time.sleep(1.2)
    assert not has_ended(sleeper)
    runner.write(runner.vz_home / "config.toml", "")
    assert runner.vz("-c", f"kill {sleeper.pid}").returncode == 0
    assert eventually(lambda: not running_jobs(runner))


@pytest.mark.parametrize("signal", [9, 15])
def test_what_a_killed_bash_was_waiting_for_is_no_job(runner, signal):
    with runner.start("-c", "./sleeper pid; true") as vz:
        sleeper = process_in(runner.project / "pid")
        sleeper.parent().send_signal(signal)
        vz.communicate()
    assert (vz.returncode, has_ended(sleeper), stored_jobs(runner)) == (128 + signal, True, [])


def test_a_leftover_writes_to_its_log(runner):
    server = "until test -e go; do sleep 0.02; done; head -c 1000000 /dev/zero && echo log >&2"
    assert runner.vz("-c", f"({server}) & echo started").stdout == "started\n"
    runner.write("go", "")
    assert runner.vz("bg", "wait", "1").returncode == 0
    assert runner.vz("bg", "logs", "1").stdout.replace("log\n", "", 1) == "\0" * 1000000
    assert os.path.getsize(stored_jobs(runner)[0].log) == 1000004


def test_a_chatty_leftover_does_not_hold_the_caller(runner):
    assert runner.vz("-c", "yes & exit 3").returncode == 3


def test_a_brief_straggler_makes_no_noise(runner):
    result = runner.vz("-c", "echo hi > >(sleep 0.01; cat)")
    assert (result.stdout, result.stderr, stored_jobs(runner)) == ("hi\n", "", [])


@linux_only
@pytest.mark.parametrize("words", [BACKGROUND, ("-c",)], ids=["asked for", "left running"])
@pytest.mark.parametrize("action", ["terminate", "kill"])
def test_a_job_ends_with_its_keeper(runner, words, action):
    runner.vz(*words, "./sleeper plain & (setsid env -i ./sleeper daemon &)")
    sleepers = [process_in(runner.project / name) for name in ("plain", "daemon")]
    keeper = psutil.Process(stored_jobs(runner)[0].keeper)
    everything = [keeper, *keeper.children(), *sleepers]
    getattr(keeper, action)()
    assert all_end(*everything)
    assert [job.state for job in stored_jobs(runner)] == ["killed"]


@pytest.mark.parametrize("start", ["vz bg start -- './sleeper pid'", "vz -c './sleeper pid &' 2>/dev/null"])
@pytest.mark.parametrize(("rest", "status"), [("true", 0), ("sleep 40", 124)])
def test_a_job_started_beneath_a_command_is_not_that_commands(runner, start, rest, status):
    result = runner.vz("exec", "--timeout", "4", "--", f"{start}; {rest}")
    assert result.returncode == status
    assert "left running" not in result.stderr
    assert not has_ended(process_in(runner.project / "pid"))
    assert len(running_jobs(runner)) == 1


def test_a_job_outlives_the_job_that_started_it(runner):
    runner.vz(*BACKGROUND, "echo go; vz bg start -- './sleeper inner' & ./sleeper outer")
    inner, outer = (process_in(runner.project / name) for name in ("inner", "outer"))
    assert runner.vz("bg", "kill", "1").returncode == 0
    assert (has_ended(outer), has_ended(inner)) == (True, False)


def test_a_job_cannot_change_policy(runner):
    runner.write("admin.py", "import os\nos.execvp('vz', ['vz', 'config', 'set', 'timeout', '9'])\n")
    runner.vz("-c", f"vz bg start -- 'until test -e go; do sleep 0.02; done; {sys.executable} admin.py'")
    runner.write("go", "")
    assert runner.vz("bg", "wait", "1").returncode == 126
    assert "timeout" not in (runner.vz_home / "config.toml").read_text()


def processes_in(folder):
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.cwd() == str(folder) and "check-ignore" not in process.cmdline():  # that git is the recorder's
                found.append(process)
    return found


def untracked(world):
    keepers = {job.keeper for job in running_jobs(world)}
    strays = []
    for process in processes_in(world.project):
        with suppress(psutil.Error):
            if not keepers & {process.pid, *(parent.pid for parent in process.parents())}:
                strays.append(process.cmdline())
    return strays


@pytest.mark.long
@linux_only
def test_200_mixed_starts_and_kills_leave_nothing_untracked(runner):
    def act(seed):
        dice = random.Random(seed)
        action = dice.choice(["start", "kill the starter", "kill the starter", "stop a job", "kill a keeper"])
        jobs = running_jobs(runner)
        assert len(jobs) <= 4
        if action == "stop a job" and jobs:
            runner.vz("bg", "kill", str(dice.choice(jobs).id))
        elif action == "kill a keeper" and jobs:
            with suppress(psutil.NoSuchProcess):
                psutil.Process(dice.choice(jobs).keeper).kill()
        else:
            words = dice.choice([BACKGROUND, ("bg", "start", "--"), ("-c",)])
            with runner.start(*words, dice.choice(["sleep 300 &", "(setsid sleep 300 &); sleep 300 &"])) as starter:
                if action == "kill the starter":
                    time.sleep(dice.uniform(0, 0.5))
                    starter.kill()
                assert "damaged" not in starter.communicate(timeout=60)[1]

    for first in range(0, 200, 20):
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(act, range(first, first + 20)))
        assert eventually(lambda: not untracked(runner)), untracked(runner)
    assert max(job["id"] for job in runner.listed("bg", "ls")) > 20
    runner.vz("bg", "kill", "--all")
    assert eventually(lambda: not processes_in(runner.project))
