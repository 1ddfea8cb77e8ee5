"""What the screen shows besides the requests. Reading it may block."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from verzeta_cli.approvals.watch.policy_changes import Trust, trust_in, unlisted_program
from verzeta_cli.calls import ASKED
from verzeta_cli.errors import VzError
from verzeta_cli.history import reading
from verzeta_cli.policy.rules.allow_list import UNLISTED_PROGRAM
from verzeta_cli.runner import jobs_file
from verzeta_cli.runner.jobs_file import Job

_ROWS_READ = 100


@dataclass
class Surroundings:
    trust: Trust | None = None
    jobs: list[Job] = field(default_factory=list)  # those that run
    decisions: list[dict[str, Any]] = field(default_factory=list)  # newest first
    refusal: dict[str, Any] | None = None  # the newest of an unlisted program
    program: str | None = None  # the entry that it lacks, if it still does
    problems: list[str] = field(default_factory=list)


@contextmanager
def noting_failure(problems: list[str]) -> Iterator[None]:
    try:
        yield
    except (VzError, OSError) as error:
        problems.append(str(error))
    except Exception as error:  # waiting calls depend on the screen, so even a bug must not close it
        problems.append(f"vz has a bug: {type(error).__name__}: {error}")


def read_surroundings(project: str | None, before: Surroundings) -> Surroundings:
    """One broken file leaves the rest readable."""
    now = Surroundings()
    with noting_failure(now.problems):
        now.trust = trust_in(project)
    with noting_failure(now.problems):
        now.jobs = jobs_file.running_jobs()
    with noting_failure(now.problems):
        reading.catch_up_unless_busy()
        now.decisions = [row for row in reversed(reading.latest(_ROWS_READ)) if row["decision"] != ASKED]
        refusal = next((row for row in now.decisions if row["rule"] == UNLISTED_PROGRAM.id), None)
        if refusal:
            now.program = before.program if refusal == before.refusal else unlisted_program(refusal)
            now.refusal = refusal
    return now
