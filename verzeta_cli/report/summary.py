"""A report: the history, the journal, the queue and the jobs, read together."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from functools import cached_property
from itertools import groupby
from typing import Any

from verzeta_cli import gate
from verzeta_cli.approvals import queue
from verzeta_cli.calls import ALWAYS, APPROVED, AUTO, DENIED, OUTCOMES, REFUSED_BY_POLICY, Caller
from verzeta_cli.errors import VzError
from verzeta_cli.gate.recording import why_not_journaled
from verzeta_cli.history import runs
from verzeta_cli.history.reading import Entry
from verzeta_cli.policy.settings import Settings
from verzeta_cli.report import concerns
from verzeta_cli.report.concerns import Concern, grouped, same_call
from verzeta_cli.report.remedies import SANDBOX_KINDS, Adviser, in_folder, why_it_stopped
from verzeta_cli.report.scope import Scope, runs_in
from verzeta_cli.report.wording import title_of
from verzeta_cli.report.work import Work
from verzeta_cli.runner import jobs_file
from verzeta_cli.text.timestamps import local_time
from verzeta_cli.workspace import journal
from verzeta_cli.workspace.journal.store import has_store, opened_store

Record = dict[str, Any]  # as in the JSON, but with its `time` in seconds

RAN = (AUTO, APPROVED, ALWAYS)
_MOST_DESTRUCTIONS = 10
_NAMED_IN_GIT = ("deleted_branches", "deleted_tags", "dropped_stashes", "pushed")


@contextmanager
def opened_report(scope: Scope, caller: Caller, here: str | None) -> Iterator["Report"]:
    """Its command lines are for the project `here`. Bring the history up to date before."""
    with ExitStack() as stores:
        yield Report(scope, caller, here, stores)


class Report:
    def __init__(self, scope: Scope, caller: Caller, here: str | None, stores: ExitStack) -> None:
        self.scope, self.run, self._caller, self._here = scope, scope.run, caller, here
        self.calls = scope.calls()
        self._adviser = Adviser(caller, here, runs.all_runs())
        self._jobs = [job for job in jobs_file.load() if scope.has(job.project, job.run)]
        self._gaps: list[Concern] = []
        projects = dict.fromkeys([scope.project, *(call["project"] for call in self.calls)])
        if not (self.run and self.run.state == runs.ENDED):
            for project in projects:
                self._record_latest(project)
        self.until = scope.end(max((call["time"] + (call["duration"] or 0) for call in self.calls), default=None))
        self.works = [work for project in projects if (work := self._work_in(project, stores))]

    @cached_property
    def concerns(self) -> list[Concern]:
        """The most pressing kinds first."""
        waiting: set[int] = set()
        with suppress(VzError, OSError):  # on a full disk the asks are still listed, without `vz approve`
            waiting = {request.id for request in queue.pending()}
        with_steps = {step.call for work in self.works for step in work.steps if step.call}
        asks = concerns.unanswered(self.calls, waiting, with_steps)
        return [
            *(loss for work in self.works for loss in concerns.of_losses(work, self._settings(work.project))),
            *(concerns.of_ask(group, waiting, self._adviser) for group in asks),
            *concerns.of_refusals(self.calls, waiting, self._adviser),
            *self._gaps,
            *concerns.of_unrecorded_calls(self.calls),
            *(concerns.of_job(job) for job in self._jobs if job.state == jobs_file.RUNNING),
        ]

    @cached_property
    def changes(self) -> list[Record]:
        return [{**asdict(change), "task": work.task} for work in self.works for change in work.net_change]

    @cached_property
    def git(self) -> Record:
        """A commit that was merged from a task is in two work trees."""
        changes = [work.git for work in self.works]
        return {
            "commits": list({each.id: asdict(each) for change in changes for each in change.made}.values()),
            "dropped_commits": list({each.id: asdict(each) for change in changes for each in change.dropped}.values()),
            **{kind: [name for change in changes for name in getattr(change, kind)] for kind in _NAMED_IN_GIT},
            "error": next((change.error for change in changes if change.error), None),
        }

    @cached_property
    def destroyed(self) -> list[Record]:
        found = [(work, each) for work in self.works for each in work.destructions()]
        return [
            {
                "step": each.step.id, "time": each.step.time, "input": each.step.title, "size": each.size,
                "deleted": each.deleted, "cut": each.cut, "undo": self.undo_line(work, str(each.step.id)),
            }
            for work, each in sorted(found, key=lambda pair: -pair[1].size)[:_MOST_DESTRUCTIONS]
        ]  # fmt: skip

    @cached_property
    def failed(self) -> list[Record]:
        """Those that never passed come first, and of them the latest."""
        ran = (call for call in self.calls if call["decision"] in RAN and call["exit_status"] is not None)
        found = [
            _failure(title_of(failures[-1]), failures[-1]["time"], failures[-1]["exit_status"], len(failures))
            | {"passed_later": group[-1]["exit_status"] == 0}
            for group in grouped(ran, same_call)
            if (failures := [call for call in group if call["exit_status"]])
        ]
        crashed = (job for job in self._jobs if job.state == jobs_file.EXITED and job.exit_status)
        found += [_failure(job.command, job.started, job.exit_status, 1) for job in crashed]
        return sorted((each for each in found if each["time"] >= self.scope.since), key=_by_urgency)

    @cached_property
    def refused(self) -> list[Record]:
        """By the policy or by a person. What the sandbox refuses is a concern."""
        stopped = (call for call in self.calls if call["decision"] in (REFUSED_BY_POLICY, DENIED))
        stopped = (call for call in stopped if call["rule"] not in SANDBOX_KINDS)
        return [self._refusal(group[-1], len(group)) for group in grouped(stopped, same_call)]

    @cached_property
    def hosts(self) -> list[Record]:
        counts = Counter(host for call in self.calls for host in call["hosts"])
        return [{"host": host, "calls": count} for host, count in counts.most_common()]

    @cached_property
    def tokens(self) -> int | None:
        """The calls of one turn each carry that turn's count."""
        known = grouped((call for call in self.calls if call["tokens"] is not None), lambda call: call["agent"])
        turns = [count for calls in known for count, _ in groupby(call["tokens"] for call in calls)]
        return sum(turns) if turns else None

    @cached_property
    def cost(self) -> float | None:
        costs = [call["cost"] for call in self.calls if call["cost"] is not None]
        return round(sum(costs), 10) if costs else None

    @cached_property
    def ways_back(self) -> list[Record]:
        """For each work tree, the line that takes everything back."""
        return [
            {
                "task": work.task, "later_steps": work.later_steps,
                "line": self.undo_line(work, f"--run {self.run.short_id}" if self.run else f"--before {first.id}"),
            }
            for work in self.works
            if work.has_start and os.path.isdir(work.project)
            for first in work.steps[:1]
        ]  # fmt: skip

    @cached_property
    def other_runs(self) -> list[runs.Run]:
        """Those that were going on at the same time. For a span, that is all of its runs."""
        around = runs_in(self._here if self.run else self.scope.project, self.scope.since)
        return [run for run in around if run.started <= self.until and not (self.run and run.id == self.run.id)]

    @property
    def agents(self) -> list[str]:
        names = [self.run.agent] if self.run else [call["agent"] for call in self.calls]
        return list(dict.fromkeys(filter(None, names)))

    @property
    def knows_changes(self) -> bool:
        return any(work.knows_changes for work in self.works) or not (self.calls or self.run)

    @property
    def steps_by_others(self) -> int:
        return sum(not work.is_own(step) for work in self.works for step in work.steps)

    @property
    def time_in_commands(self) -> float:
        return float(sum(call["duration"] or 0 for call in self.calls))

    def undo_line(self, work: Work, words: str) -> str | None:
        if work.project == self._here:
            return f"vz undo {words}"
        return in_folder(work.project, f"vz undo {words}") if os.path.isdir(work.project) else None

    def as_record(self) -> Record:
        """The public JSON form."""
        decisions = Counter(call["decision"] for call in self.calls)
        dated = {
            "needs_you": list(map(asdict, self.concerns)), "destroyed": self.destroyed, "failed": self.failed,
            "refused": self.refused,
        }  # fmt: skip
        return {
            "run": self.run and record_of_run(self.run, len(self.calls)), "project": self.scope.project,
            "since": local_time(self.scope.since), "until": local_time(self.until), "agents": self.agents,
            "calls": len(self.calls), "decisions": {name: decisions[name] for name in OUTCOMES},
            "steps": sum(len(work.steps) for work in self.works), "steps_by_others": self.steps_by_others,
            **{name: [each | {"time": local_time(each["time"])} for each in items] for name, items in dated.items()},
            "changes": self.changes if self.knows_changes else None, "git": self.git, "hosts": self.hosts,
            "time_in_commands": round(self.time_in_commands, 3), "tokens": self.tokens, "cost": self.cost,
            "undo": self.ways_back, "other_runs": [run.id for run in self.other_runs],
        }  # fmt: skip

    def _refusal(self, call: Entry, times: int) -> Record:
        is_fixable = call["class"] == "unlisted" and call["decision"] == REFUSED_BY_POLICY
        return {
            "input": title_of(call), "time": call["time"], "times": times, "decision": call["decision"],
            "rule": call["rule"], "why": why_it_stopped(call),
            "fix": self._adviser.remedy(call).fix if is_fixable else None,
        }  # fmt: skip

    def _settings(self, project: str | None) -> Settings:
        """As the gate sees them, since the trust level can turn the journal on."""
        with suppress(VzError):
            settings = self._adviser.layers(project).settings
            settings = settings.replace(trust=self.run.trust) if self.run else settings
            return gate.context_in(self._caller, settings, project, project or "/").settings
        return Settings()

    def _record_latest(self, project: str | None) -> None:
        is_journaled = project and os.path.isdir(project) and not why_not_journaled(project, self._settings(project))
        if project and is_journaled and has_store(project):
            reply = journal.send(project, {"seconds": journal.PATIENCE, "never_prunes": True})
            if "error" in reply:
                self._note_gap("the latest changes", reply["error"])

    def _work_in(self, project: str | None, stores: ExitStack) -> Work | None:
        """What keeps the journal from telling is a concern, since a report with no changes looks like a quiet night."""
        reason = self.run.not_recorded if self.run else why_not_journaled(project, self._settings(project))
        has_calls = any(call["project"] == project for call in self.calls)
        if reason and has_calls:
            self._note_gap("the start of the run" if self.run else f"the changes in {project or 'no project'}", reason)
        if not (project and has_store(project)):
            if self.run and has_calls and not reason:
                self._note_gap("the changes", "the journal is gone")
            return None
        try:
            with ExitStack() as opening:
                store = opening.enter_context(opened_store(project))
                opening.enter_context(store.reading())
                work = Work(store, self.scope, self.until)
                stores.push(opening.pop_all())
        except VzError as error:
            self._note_gap("the changes", str(error).rstrip("."))
            return None
        if has_calls and not (reason or work.is_whole):
            self._note_gap(
                "the earliest steps", "the journal has dropped them, for their age, for room or after damage"
            )
        return work

    def _note_gap(self, subject: str, reason: str) -> None:
        self._gaps.append(concerns.of_missing_journal(subject, reason, self.scope.since))


def record_of_run(run: runs.Run, calls: int) -> Record:
    return {
        "id": run.id, "project": run.project, "agent": run.agent, "trust": run.trust, "sandbox": bool(run.sandbox),
        "state": run.state, "started": local_time(run.started), "ended": run.ended and local_time(run.ended),
        "exit_status": run.exit_status, "calls": calls,
    }  # fmt: skip


def _failure(command: str, time: float, status: int | None, times: int) -> Record:
    return {"input": command, "time": time, "exit_status": status, "times": times, "passed_later": False}


def _by_urgency(failure: Record) -> tuple[bool, float]:
    return failure["passed_later"], -failure["time"]
