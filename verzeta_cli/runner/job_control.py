"""Find, measure, wait for and stop the processes of background jobs."""

import os
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from verzeta_cli.errors import VzError
from verzeta_cli.runner import jobs_file
from verzeta_cli.runner.job_log import LogFollower, last_lines, read_log
from verzeta_cli.runner.jobs import ask_to_stop, members
from verzeta_cli.runner.jobs import stop as stop
from verzeta_cli.runner.jobs_file import KILLED, RUNNING, Job
from verzeta_cli.system import STOP_SIGNALS
from verzeta_cli.system.identity import start_of
from verzeta_cli.system.waiting import wait_until
from verzeta_cli.text.terminal import harmless

# In seconds.
FIRST_OUTPUT_WAIT = 1.0
EARLY_DEATH_WAIT = 0.3
FOLLOW_INTERVAL = 0.1
PGREP_WAIT = 5.0

FIRST_OUTPUT_LINES = 20
FIRST_OUTPUT_BYTES = 4000
KILLED_STATUS = 137  # as a shell reports SIGKILL


def is_job(pid: int) -> bool:
    """Or the process that stands in for one, which is the only one that its host tells the model of."""
    return any(pid in members(job) or os.path.exists(_stand_in_mark(job, pid)) for job in jobs_file.load())


def _stand_in_mark(job: Job, pid: int) -> str:
    return f"{job.log}.{pid}-{start_of(pid)}"


def finds_only_jobs(args: list[str]) -> bool:
    """Whether pgrep finds something with these arguments, and nothing but jobs, their keepers and this very call."""
    running = jobs_file.running_jobs()
    if not running:
        return False
    try:
        listing = subprocess.run(["pgrep", *args], capture_output=True, timeout=PGREP_WAIT, check=True).stdout
    except (OSError, subprocess.SubprocessError):
        return False
    found, own = set(map(int, listing.split())), {pid for job in running for pid in members(job)}
    return not found.isdisjoint(own) and found <= {*own, *(job.keeper for job in running), os.getpid()}


def usage(job: Job) -> tuple[int, list[int]]:
    """The resident bytes and the listening TCP ports of the whole job."""
    memory, ports = 0, set()
    for pid in members(job):
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            memory += process.memory_info().rss
            ports |= {each.laddr.port for each in process.net_connections("tcp") if each.status == psutil.CONN_LISTEN}
    return memory, sorted(ports)


def status_of(job: Job) -> int:
    """What a command that waited for the job exits with. A killed job has failed, even if it exited with 0."""
    return job.exit_status or (KILLED_STATUS if job.state == KILLED else 0)


def refreshed(job: Job) -> Job:
    for current in jobs_file.load():
        if current.id == job.id:
            return current
    raise VzError(f"job {job.label} is no longer on record")


def await_start(job: Job) -> tuple[Job, str]:
    """The job once it has had a moment to speak or to die, and the end of its output so far."""

    def has_ended() -> bool:
        return refreshed(job).state != RUNNING

    wait_until(lambda: has_ended() or read_log(job.log), FIRST_OUTPUT_WAIT)
    wait_until(has_ended, EARLY_DEATH_WAIT)
    job = refreshed(job)
    return job, last_lines(read_log(job.log)[-FIRST_OUTPUT_BYTES:], FIRST_OUTPUT_LINES).decode(errors="replace")


def describe_start(job: Job) -> tuple[str, int]:
    """What to tell whoever started the job, and the status to exit with."""
    job, output = await_start(job)
    status = status_of(job)
    subject = f"Job {job.label}, pid {job.pid},"
    if job.state == RUNNING:
        heading = f"{subject} is running. Read it with `vz bg logs {job.id}`; stop it with `vz bg kill {job.id}`."
    elif job.state == KILLED:
        heading = f"{subject} was killed at once, with exit status {status}."
    else:
        heading = f"{subject} {'failed' if status else 'finished'} at once, with exit status {status}."
    return f"{heading}\n{harmless(output)}".rstrip("\n"), status


def output_of(job: Job, follow: bool, lines: int | None) -> Iterator[bytes]:
    follower = LogFollower(job.log)
    yield follower.read() if lines is None else last_lines(follower.read(), lines)
    while follow and job.state == RUNNING:
        time.sleep(FOLLOW_INTERVAL)
        job = refreshed(job)  # before reading, so that the job's last words are not missed
        yield follower.read()


def follow(job: Job) -> int:
    """Stand in for the job, for a host that runs it in its own background: relay its output, and stop it when told."""

    def stop_job(number: int, frame: object) -> None:
        # A host may follow up with KILL at once, and by then the keeper must know.
        ask_to_stop(job)

    for number in STOP_SIGNALS:
        signal.signal(number, stop_job)
    mark = Path(_stand_in_mark(job, os.getpid()))
    with suppress(OSError):
        mark.touch(0o600)
    with suppress(OSError), open(1, "wb", closefd=False) as stdout:  # with no reader left, the log still has it all
        for output in output_of(job, follow=True, lines=None):
            stdout.write(output)
            stdout.flush()
    mark.unlink(missing_ok=True)
    return status_of(refreshed(job))
