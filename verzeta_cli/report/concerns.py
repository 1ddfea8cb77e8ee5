"""What needs a person: unanswered asks, what the sandbox refused, what is lost or not recorded, and running jobs."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from verzeta_cli.calls import ALWAYS, APPROVED, ASKED, DENIED, EXPIRED
from verzeta_cli.gate.recording import JOURNAL_OFF, SNAPSHOTS_OFF
from verzeta_cli.history import reading
from verzeta_cli.history.masking import mask_secrets
from verzeta_cli.history.reading import Entry
from verzeta_cli.policy.settings import Settings
from verzeta_cli.report.remedies import Adviser, why_it_stopped
from verzeta_cli.report.wording import title_of
from verzeta_cli.report.work import Work
from verzeta_cli.runner.jobs_file import Job
from verzeta_cli.text.phrases import first_few
from verzeta_cli.workspace.journal import entries
from verzeta_cli.workspace.journal.entries import MB

Item = TypeVar("Item")

ASK, LOST, NOT_RECORDED, JOB = "ask", "lost", "not_recorded", "job"  # any other kind is that of a refusal
_TURNS_ON = {JOURNAL_OFF: "vz config set journal true", SNAPSHOTS_OFF: "vz config set snapshots destructive"}
_CAPS = {
    entries.TOO_LARGE: "max_file_mb",
    entries.OVER_IGNORED_CAP: "max_ignored_mb",
    entries.NO_ROOM: "max_store_mb",
}


@dataclass
class Concern:
    """Its fields are public, as JSON."""

    kind: str
    subject: str  # the command, host or path
    why: str
    time: float  # when it last happened
    times: int = 1
    now: str | None = None  # the line that deals with it now
    fix: str | None = None  # the line that allows or prevents it next time
    note: str | None = None  # why there is no such line


def grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    """In the order of each group's first."""
    groups: dict[Hashable, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return list(groups.values())


def same_call(call: Entry) -> Hashable:
    return call["tool"], call["input"], call["folder"]


def unanswered(calls: list[Entry], open_requests: set[int], with_steps: set[str]) -> list[list[Entry]]:
    """An ask is settled once a person has answered the same call, even in a later run, or once it has run."""
    asks = [call for call in calls if call["decision"] in (ASKED, EXPIRED) and call["call"] not in with_steps]
    if not asks:
        return []
    answers = reading.entries(reading.Filter(decisions=(APPROVED, ALWAYS, DENIED), since=asks[0]["time"]))
    answered = {same_call(call): call["time"] for call in answers}
    left = (
        call
        for call in asks
        if call["request"] in open_requests or answered.get(same_call(call), -math.inf) < call["time"]
    )
    return grouped(left, same_call)


def of_ask(asks: list[Entry], open_requests: set[int], adviser: Adviser) -> Concern:
    call, now = asks[-1], None
    fix, note, unheld = adviser.remedy(call)
    why = f"No undo would bring back {first_few(list(unheld))}." if unheld else why_it_stopped(call)
    if call["request"] in open_requests:
        now = f"vz approve {call['request']}"
    elif call["decision"] == ASKED and call["request"]:
        why += " It was approved, but not tried again."
    elif call["decision"] == ASKED:
        why += " It went to the agent's own prompt, and vz saw no answer."
    return Concern(ASK, title_of(call), why, call["time"], len(asks), now, fix, note)


def of_refusals(calls: list[Entry], open_requests: set[int], adviser: Adviser) -> Iterator[Concern]:
    reached = {host: call["time"] for call in calls for host in call["hosts"]}
    refusals = (
        (call, refusal)
        for call in calls
        for refusal in call["refusals"] or adviser.refusals_of_file_tool(call)
        if refusal["kind"] != "browser" and reached.get(refusal["target"], -math.inf) < call["time"]
    )
    for group in grouped(refusals, lambda pair: (pair[1]["kind"], pair[1]["fix"] or pair[1]["target"])):
        call, refusal = group[-1]
        targets = list(dict.fromkeys(each["target"] for _, each in group if each["target"]))
        subject = targets[0] if len(targets) == 1 else first_few(targets) or "a path that is not known"
        now = f"vz approve {refusal['request']}" if refusal["request"] in open_requests else None
        fix = refusal["fix"] if targets and refusal["fix"] == mask_secrets(refusal["fix"] or "") else None
        note = None if fix else "There is no line that allows it."
        yield Concern(refusal["kind"], subject, f"By: {title_of(call)}", call["time"], len(group), now, fix, note)


def of_losses(work: Work, settings: Settings) -> Iterator[Concern]:
    """A file that keeps changing, such as a large log, is named once."""
    named: set[str] = set()
    for step in work.steps:
        gone = [(path, was) for path, was in entries.lost_in(step.files).items() if path not in named]
        named.update(path for path, _ in gone)
        for group in grouped(gone, lambda pair: pair[1].gap):
            gap, paths, sizes = group[0][1].gap, [path for path, _ in group], [was.size for _, was in group]
            verb = "deleted" if all(step.files[path].after is None for path in paths) else "changed"
            why = f"Not held ({gap}), and {verb} by step {step.id}: {step.title}"
            yield Concern(LOST, first_few(paths), why, step.time, fix=_raises_cap(gap, sizes, settings))


def of_unrecorded_calls(calls: list[Entry]) -> Iterator[Concern]:
    for group in grouped((call for call in calls if call["not_recorded"]), lambda call: call["not_recorded"]):
        call = group[-1]
        why = f"It has no step of its own to take back: {call['not_recorded']}."
        yield Concern(NOT_RECORDED, title_of(call), why, call["time"], len(group))


def of_missing_journal(subject: str, reason: str, time: float) -> Concern:
    return Concern(NOT_RECORDED, subject, f"{reason[:1].upper()}{reason[1:]}.", time, fix=_TURNS_ON.get(reason))


def of_job(job: Job) -> Concern:
    return Concern(JOB, job.command, f"Its output: vz bg logs {job.id}", job.started, now=f"vz bg kill {job.id}")


def _raises_cap(gap: str, sizes: list[int], settings: Settings) -> str | None:
    if gap not in _CAPS:
        return None
    cap: int = getattr(settings, f"snapshot_{_CAPS[gap]}")
    needed = max(sizes) / MB if gap == entries.TOO_LARGE else cap + sum(sizes) / MB
    return f"vz config set snapshot.{_CAPS[gap]} {max(math.ceil(needed * 1.5), cap + 1)}"
