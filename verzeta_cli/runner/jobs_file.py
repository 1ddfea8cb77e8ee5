"""The state file of background jobs."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, fields

from verzeta_cli.errors import REFUSED, VzError
from verzeta_cli.history.masking import mask_secrets
from verzeta_cli.state.locations import state_folder
from verzeta_cli.state.private_files import locked, replace_file
from verzeta_cli.system import open_to_read, tell
from verzeta_cli.system.identity import is_running, start_of
from verzeta_cli.text.terminal import visible

FORMAT_VERSION = 1
RUNNING, EXITED, KILLED = STATES = ("running", "exited", "killed")
FINISHED_JOBS_KEPT = 20
KEPT_SECONDS = 7 * 24 * 3600
LONGEST_COMMAND = 2000  # characters; the history has the rest
LONGEST_NAME = 64


@dataclass
class Job:
    id: int
    name: str | None
    command: str
    project: str | None
    folder: str | None
    agent: str | None
    run: str | None
    pid: int | None
    pid_start: str | None
    keeper: int
    keeper_start: str | None
    started: float | int
    log: str
    state: str = RUNNING
    exit_status: int | None = None
    ended: float | int | None = None

    @property
    def label(self) -> str:
        return f"{self.id} ({visible(self.name)})" if self.name else str(self.id)

    def has_vanished(self) -> bool:
        """Is it recorded as running, with no process left to say how it ended?"""
        return self.state == RUNNING and not (
            is_running(self.keeper, self.keeper_start) or is_running(self.pid, self.pid_start)
        )


class TooManyJobsError(VzError):
    def __init__(self, running: list[Job], limit: int) -> None:
        lines = [
            f"no more background jobs can start: max_jobs is {limit}, and these are running:",
            *(f"  {job.label}: {visible(job.command[:100])}" for job in running),
            "Stop one with `vz bg kill ID`, or ask the user for: vz config set max_jobs N",
        ]
        super().__init__("\n".join(lines), REFUSED)


@dataclass
class _Table:
    next_id: int
    jobs: list[Job]


class _DamagedError(Exception):
    pass


def jobs_path() -> str:
    return f"{_folder()}/jobs.json"


def running_jobs(project: str | None = None) -> list[Job]:
    """Those of one project, or of all."""
    return [job for job in load() if job.state == RUNNING and project in (None, job.project)]


def check_name(name: str | None) -> None:
    """A name stands wherever an id does, so it must look like neither an id nor an option."""
    if name is not None and not (
        0 < len(name) <= LONGEST_NAME and name.isprintable() and not name.isdecimal() and name[0] != "-"
    ):
        raise VzError(f"a job's name is 1 to {LONGEST_NAME} printable characters, not a number, with no leading dash")


def register(
    *,
    command: str,
    name: str | None,
    project: str | None,
    folder: str | None,
    agent: str | None,
    run: str | None,
    keeper: int,
    pid: int | None,
    limit: int,
) -> Job:
    """Take one of the `limit` places, and make the job's empty log."""
    check_name(name)
    shown = mask_secrets(command)[:LONGEST_COMMAND]
    with _changing() as table:
        running = [job for job in table.jobs if job.state == RUNNING]
        if len(running) >= limit:
            raise TooManyJobsError(running, limit)
        # The logs remember the ids that a lost state file gave out.
        number = max(table.next_id, max(_logged_ids(), default=0) + 1)
        job = Job(
            number, name, shown, project, folder, agent, run,
            pid, start_of(pid), keeper, start_of(keeper), time.time(), _log_path(number),
        )  # fmt: skip
        replace_file(job.log, b"", durable=False)
        table.next_id = number + 1
        table.jobs.append(job)
        _prune(table)
    return job


def set_pid(id: int, pid: int) -> None:
    """The calling process is the job's keeper from now on."""
    with _changing() as table:
        for job in table.jobs:
            if job.id == id:
                job.pid, job.pid_start = pid, start_of(pid)
                job.keeper, job.keeper_start = os.getpid(), start_of(os.getpid())


def finish(id: int, exit_status: int | None, killed: bool) -> None:
    """Record how a job ended. A status that is already recorded stands."""
    with _changing() as table:
        for job in table.jobs:
            if job.id == id and job.exit_status is None:
                job.state, job.exit_status, job.ended = KILLED if killed else EXITED, exit_status, time.time()


def load() -> list[Job]:
    """Every job, oldest first. It needs no right to write."""
    try:
        jobs = _read().jobs
        if vanished := {job.id for job in jobs if job.has_vanished()}:
            jobs = _read().jobs  # a keeper may have recorded its job's end, and exited, since the first reading
    except _DamagedError as damage:
        try:
            with locked(jobs_path()):
                return _read_or_set_aside().jobs
        except OSError:
            _warn_of(damage, "It cannot be set aside from here")
            return []
    for job in jobs:
        if job.id in vanished and job.state == RUNNING:
            job.state = KILLED
    return jobs


def glance() -> list[Job]:
    """The jobs as recorded. Unlike `load`, it raises for a damaged file and leaves it in place."""
    return _read().jobs


@contextmanager
def _changing() -> Iterator[_Table]:
    try:
        with locked(jobs_path()):
            table = _read_or_set_aside()
            for job in filter(Job.has_vanished, table.jobs):
                job.state, job.ended = KILLED, time.time()
            yield table
            replace_file(jobs_path(), json.dumps({"version": FORMAT_VERSION, **asdict(table)}, indent=1).encode())
    except OSError as error:
        raise VzError(f"cannot write {visible(jobs_path())}: {error.strerror}") from error


def _read_or_set_aside() -> _Table:
    """Only for the holder of the lock."""
    try:
        return _read()
    except _DamagedError as damage:
        aside = f"{jobs_path()}.damaged-{time.time_ns()}"
        os.rename(jobs_path(), aside)
        _warn_of(damage, f"It is now {visible(aside)}")
        return _Table(1, [])


def _warn_of(damage: _DamagedError, outcome: str) -> None:
    tell(f"vz: warning: {visible(jobs_path())} is damaged ({damage}). {outcome}. Its jobs may still be running.")


def _read() -> _Table:
    try:
        with open(open_to_read(jobs_path()), "rb") as file:
            return _parse(json.load(file))
    except FileNotFoundError:
        return _Table(1, [])
    except OSError as error:
        raise VzError(f"cannot read {visible(jobs_path())}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise _DamagedError("it is not JSON") from error


def _parse(content: object) -> _Table:
    match content:
        case {"version": int(version)} if version > FORMAT_VERSION:
            raise VzError(
                f"{visible(jobs_path())} has format {version}, and this vz knows only {FORMAT_VERSION}; upgrade vz"
            )
        case {"version": int(), "next_id": int(next_id), "jobs": list(records)} if all(map(_is_job, records)):
            return _Table(next_id, [Job(**record) for record in records])
    raise _DamagedError("it is not a list of jobs")


def _is_job(record: object) -> bool:
    types = {field.name: field.type for field in fields(Job)}
    return (
        isinstance(record, dict)
        and record.keys() == types.keys()
        and all(isinstance(record[name], kind) for name, kind in types.items())  # type: ignore[arg-type]
        and record["state"] in STATES
    )


def _prune(table: _Table) -> None:
    cutoff = time.time() - KEPT_SECONDS
    finished = sorted((job for job in table.jobs if job.state != RUNNING), key=lambda job: job.ended or 0)
    recent = {job.id for job in finished[-FINISHED_JOBS_KEPT:] if (job.ended or 0) > cutoff}
    pruned = {job.id for job in finished} - recent
    table.jobs = [job for job in table.jobs if job.id not in pruned]
    for number in _logged_ids() - {job.id for job in table.jobs}:
        with suppress(OSError):
            if number in pruned or os.path.getmtime(_log_path(number)) < cutoff:
                os.unlink(_log_path(number))
                for name in [each for each in os.listdir(_folder()) if each.startswith(f"{number}.log.")]:
                    os.unlink(f"{_folder()}/{name}")  # the mark of a stand-in that was killed


def _logged_ids() -> set[int]:
    names = map(os.path.splitext, os.listdir(_folder()))
    return {int(stem) for stem, suffix in names if suffix == ".log" and stem.isdecimal()}


def _log_path(number: int) -> str:
    return f"{_folder()}/{number}.log"


def _folder() -> str:
    """A folder of its own, because the lock is on the folder and an open config editor holds the one above."""
    return f"{state_folder()}/jobs"
