"""`vz bg`: background jobs."""

import codecs
import math
import sys
import time
from collections.abc import Sequence
from dataclasses import asdict

import click

from verzeta_cli import gate
from verzeta_cli.calls import ToolCall
from verzeta_cli.cli import parameters
from verzeta_cli.cli.here import caller_here
from verzeta_cli.cli.output import Record, json_option, say, show_json, show_listing
from verzeta_cli.cli.verb_group import VerbGroup
from verzeta_cli.errors import TIME_LIMIT, VzError
from verzeta_cli.gate.running import refuse, start_job
from verzeta_cli.runner import job_control, jobs_file
from verzeta_cli.runner.jobs_file import KILLED, RUNNING, Job
from verzeta_cli.system.waiting import wait_until
from verzeta_cli.text.terminal import harmless, visible
from verzeta_cli.text.timestamps import local_time

POLL_INTERVAL = 0.1  # seconds
COLUMNS = ("id", "name", "pid", "state", "age", "memory", "ports", "command")
_STORED_FIELDS = ("id", "name", "pid", "state", "exit_status", "command", "project", "folder", "agent", "run", "log")


@click.group("bg", cls=VerbGroup)
def command() -> None:
    """Run servers and watchers as background jobs.

    A job's name works wherever its id does.
    """


@command.command(context_settings=parameters.TAKES_A_COMMAND)
@click.option("--name", metavar="NAME", help="A name for the job.")
@parameters.project_option
@click.option("--agent", metavar="NAME", help="Who is asking, for the history.")
@click.option("--reason", metavar="TEXT", help="Why the agent wants this, for the history.")
@json_option
@parameters.command_argument
def start(
    name: str | None, project: str | None, agent: str | None, reason: str | None, as_json: bool, words: tuple[str, ...]
) -> None:
    """Judge a command, then start it with no time limit.

    It prints the job's id, pid and first output. If the job ends at once, its status is the exit status.
    """
    jobs_file.check_name(name)
    call = ToolCall(parameters.command_text(words))
    call.background, call.name, call.reason = True, name, reason
    admission = gate.admit(call, caller_here(project, agent))
    if not admission.is_admitted:
        raise click.exceptions.Exit(refuse(admission))
    job = start_job(admission)
    if as_json:
        job, output = job_control.await_start(job)
        show_json({**_record(job), "output": output})
        raise click.exceptions.Exit(job_control.status_of(job))
    text, status = job_control.describe_start(job)
    say(*text.expandtabs().split("\n"))
    raise click.exceptions.Exit(status)


@command.command()
@json_option
def ls(as_json: bool) -> None:
    """List the running and recent jobs."""
    records = [_record(job) for job in jobs_file.load()]
    rows = records if as_json else [_row(record) for record in records]
    show_listing(rows, COLUMNS, as_json, when_empty="There are no jobs. Start one: vz bg start -- COMMAND")


@command.command()
@click.argument("reference", metavar="ID")
@click.option("-f", "--follow", is_flag=True, help="Keep printing until the job ends.")
@click.option("-n", "--lines", metavar="N", type=click.IntRange(min=0), help="Start from the last N lines.")
def logs(reference: str, follow: bool, lines: int | None) -> None:
    """Print a job's output: stdout and stderr together."""
    [job] = _find([reference])
    decoder = codecs.getincrementaldecoder("utf-8")("backslashreplace")
    for output in job_control.output_of(job, follow, lines):
        if sys.stdout.isatty():
            output = harmless(decoder.decode(output)).encode(sys.stdout.encoding, "backslashreplace")
        click.echo(output, nl=False)


@command.command()
@click.argument("references", metavar="ID...", nargs=-1, required=True)
@click.option("--timeout", metavar="SECONDS", type=float, default=math.inf, help="Give up, with exit status 124.")
def wait(references: tuple[str, ...], timeout: float) -> None:
    """Wait for jobs to end, and exit with the first status that is not 0."""
    if not timeout >= 0:
        raise click.BadParameter("it must be 0 or more", param_hint="--timeout")
    jobs = _find(references)

    def have_ended() -> bool:
        jobs[:] = [job_control.refreshed(job) if job.state == RUNNING else job for job in jobs]
        return all(job.state != RUNNING for job in jobs)

    in_time = wait_until(have_ended, timeout, POLL_INTERVAL)
    say(*(f"Job {job.label} {_outcome(job)}." for job in jobs))
    if not in_time:
        raise VzError(f"stopped waiting after {timeout:g} s; nothing was killed", TIME_LIMIT)
    raise click.exceptions.Exit(next(filter(None, map(job_control.status_of, jobs)), 0))


@command.command()
@click.argument("references", metavar="ID...", nargs=-1)
@click.option("--all", "every", is_flag=True, help="Every running job, in every project.")
def kill(references: tuple[str, ...], every: bool) -> None:
    """Stop jobs and all that they started: TERM, then KILL after 3 s."""
    if bool(references) == every:
        raise click.UsageError("Give the ids or names of jobs, or --all.")
    jobs = jobs_file.running_jobs() if every else _find(references)
    job_control.stop(jobs)
    for job in jobs:
        say(f"Killed job {job.label}." if job.state == RUNNING else f"Job {job.label} had ended: it {_outcome(job)}.")
    if not jobs:
        say("No job is running.")


def _find(references: Sequence[str]) -> list[Job]:
    jobs = jobs_file.load()
    found = (_find_among(jobs, reference) for reference in references)
    return list({job.id: job for job in found}.values())


def _find_among(jobs: list[Job], reference: str) -> Job:
    """A name means the running job that has it, else the newest that had it."""
    matches = [job for job in jobs if reference in (str(job.id), job.name)]
    running = [job for job in matches if job.state == RUNNING]
    if not matches:
        raise VzError(f"there is no job {visible(reference)}. `vz bg ls` lists them.")
    if len(running) > 1:
        ids = ", ".join(str(job.id) for job in running)
        raise VzError(f"several running jobs are named {visible(reference)}; give one of their ids: {ids}")
    return (running or matches)[-1]


def _outcome(job: Job) -> str:
    if job.state == RUNNING:
        return "is still running"
    return "was killed" if job.state == KILLED else f"exited with status {job.exit_status}"


def _record(job: Job) -> Record:
    stored = asdict(job)
    memory, ports = job_control.usage(job)
    return {
        **{field: stored[field] for field in _STORED_FIELDS},
        "started": local_time(job.started, "milliseconds"),
        "ended": job.ended and local_time(job.ended, "milliseconds"),
        "age": round(max(0, time.time() - job.started), 1),
        "memory": memory if job.state == RUNNING else None,
        "ports": ports,
    }


def _row(record: Record) -> Record:
    return {
        **record,
        "age": _short_duration(record["age"]),
        "memory": record["memory"] and f"{record['memory'] / 2**20:.1f}M",
        "ports": ",".join(map(str, record["ports"])),
    }


def _short_duration(seconds: float) -> str:
    for unit, length in (("d", 86400), ("h", 3600), ("m", 60)):
        if seconds >= length:
            return f"{int(seconds // length)}{unit}"
    return f"{int(seconds)}s"
