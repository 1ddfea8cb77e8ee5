"""An undo from start to end: choose what is meant, plan it, and carry it out between two records."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from itertools import islice
from typing import TYPE_CHECKING

import psutil

from verzeta_cli.errors import VzError
from verzeta_cli.runner import jobs_file
from verzeta_cli.runner.jobs import members
from verzeta_cli.text.phrases import first_few
from verzeta_cli.text.terminal import visible
from verzeta_cli.text.timestamps import local_time
from verzeta_cli.workspace.git import GIT_FAILURES, cause_of
from verzeta_cli.workspace.journal import snapshots
from verzeta_cli.workspace.journal.entries import TOO_MANY, differences
from verzeta_cli.workspace.journal.layout import GIT, POINTER, git_folder_of_object
from verzeta_cli.workspace.journal.snapshots import Snapshot, sent
from verzeta_cli.workspace.journal.steps import UNDO_TOOL, Step, steps_of
from verzeta_cli.workspace.journal.store import Store, opened_store
from verzeta_cli.workspace.undo.file_plan import FilePlanner
from verzeta_cli.workspace.undo.plan import UndoPlan, Wish
from verzeta_cli.workspace.undo.planning import empty_plan, plan_for, state_of, take_back
from verzeta_cli.workspace.undo.writing import write_out

if TYPE_CHECKING:
    from verzeta_cli.workspace.journal import Actor, Order


@contextmanager
def up_to_date(project: str) -> Iterator[Store]:
    """The store, once it has all changes so far. Nothing is pruned for them, since the old is what is wanted."""
    sent(project, {"never_prunes": True})
    with opened_store(project) as store:
        try:
            yield store
        except GIT_FAILURES as error:
            if isinstance(error, BrokenPipeError):
                raise
            raise VzError(f"the journal could not be read: {visible(cause_of(error))}") from None


def step_wish(step: Step, paths: tuple[str, ...] = (), only_missing: bool = False) -> Wish:
    return Wish("step", step.id, paths, only_missing, f"step {step.id}", f"{local_time(step.time)}: {step.title}")


def snapshot_wish(snapshot: Snapshot, paths: tuple[str, ...] = (), only_missing: bool = False) -> Wish:
    about = f"{local_time(snapshot.time)}: {snapshot.label}"
    return Wish("snapshot", snapshot.id, paths, only_missing, f"snapshot {snapshot.id}", about)


def planned(store: Store, wish: Wish) -> UndoPlan:
    """What is in its way and not held yet is saved now, if that can be done."""
    with store.reading():
        plan = plan_for(store, wish)
    if plan.unsaved:
        sent(store.project, {"doomed": sorted(plan.unsaved), "is_thorough": True, "never_prunes": True})
        with store.reading():
            unsaved, plan = plan.unsaved, plan_for(store, wish)
        plan.unsaved |= unsaved
    _mind_jobs(store, plan)
    return plan


def last_worth_undoing(store: Store, only_missing: bool) -> UndoPlan | None:
    """What a bare `vz undo --yes` means."""
    plans = (
        planned(store, replace(wish, only_missing=wish.only_missing or only_missing)) for wish in _candidates(store)
    )
    return next(
        (plan for plan in plans if not plan.is_empty or plan.conflicts or plan.failures or plan.never_held), None
    )


def _candidates(store: Store) -> Iterator[Wish]:
    """An undo that was cut short, then the last snapshot that came before a change, then the last steps."""
    if not store.state():  # the whole project is gone, and a snapshot would lack all the work since
        yield from map(step_wish, islice(steps_of(store, newest_first=True), 1))
    for snapshot in snapshots.newest_first(store):
        if order := snapshot.unfinished:
            yield replace(Wish(**order), paths=tuple(order["paths"]))
        later = list(steps_of(store, after=snapshot.step or 0))
        own = [step for step in later if step.call == snapshot.call]
        by_other_calls = (step for step in later if step.call not in (None, snapshot.call))
        if snapshot.kind == "undo" and any(step.is_worth_listing for step in by_other_calls):
            break  # the agent has gone on since, and this is no longer about that undo
        is_unseen = not snapshot.call or any(TOO_MANY in gap for gap in snapshot.not_covered)
        if snapshot.kind != "destructive" or is_unseen or any(step.is_worth_listing for step in own):
            yield snapshot_wish(snapshot)
            if snapshot.kind != "routine":
                break
    steps = list(steps_of(store, newest_first=True))
    for is_call in (True, False):  # the user's own edits come last, since they are seldom what is meant
        yield from (step_wish(step) for step in steps if bool(step.call) == is_call and step.is_worth_listing)


def carry_out(store: Store, shown: UndoPlan) -> tuple[UndoPlan, int]:
    """Returns what was done, and the id of the snapshot from before it. `shown` is the plan that was agreed to."""
    wish, project = shown.wish, store.project
    actor: Actor = {
        "id": os.urandom(8).hex(), "pid": os.getpid(), "agent": None, "run": None, "tool": UNDO_TOOL,
        "input": f"{'restore' if wish.kind == 'snapshot' else 'undo'} {wish.name}",
        "targets": [*shown.paths, *shown.moves.values(), GIT], "is_bounded": True,
    }  # fmt: skip
    fields: dict[str, object] = {"kind": "undo", "label": actor["input"], "call": actor["id"]}
    order: Order = {"begins": actor, "doomed": sorted(shown.unsaved), "is_thorough": True, "never_prunes": True}
    id = sent(project, order | {"snapshot": fields}, "nothing was restored, since the project cannot be saved first")[
        "snapshot"
    ]
    before = snapshots.find(store, id)
    try:
        with store.reading():
            plan = plan_for(store, wish)
            _mind_jobs(store, plan)
        if not plan.loses_no_more_than(shown):
            with store.writing():
                store.database.execute("DELETE FROM snapshots WHERE id = ?", (id,))
            cause = first_few([f"{path}: {why}" for path, why in plan.conflicts.items()]) or _note_on_jobs(project)
            raise VzError(f"the project has changed since that plan, so nothing was restored. {visible(cause)}".strip())
        _note_unfinished(store, before, wish)
        with store.reading():
            write_out(plan)
        _note_unfinished(store, before, None)
    finally:
        with suppress(VzError):  # the next order finds these changes just as well
            sent(project, {"ends": actor})
    return plan, id


def bring_back_commits(snapshot: Snapshot, project: str) -> None:
    """Make sure that the project's repository has the objects that it had at the snapshot."""
    with up_to_date(project) as store, store.reading():
        plan = empty_plan(store, snapshot_wish(snapshot, only_missing=True))
        old = state_of(store, plan, snapshot)[0]
        files = FilePlanner(plan, old, False)
        files.take_back(
            {path: each for path, each in differences(old, plan.now).items() if git_folder_of_object(path) == GIT}
        )
        files.settle()
        _write_all(plan)


def copy_into(snapshot: Snapshot, folder: str) -> None:
    """Give a fresh worktree at the snapshot's HEAD its files and index."""
    with up_to_date(folder) as store, store.reading():
        plan = empty_plan(store, snapshot_wish(snapshot))
        state, index = state_of(store, plan, snapshot)[0], f"{plan.layout.own}/index"
        old = {path: entry for path, entry in state.items() if path.partition("/")[0] not in (GIT, POINTER)}
        old |= {path: entry for path, entry in plan.now.items() if path.partition("/")[0] in (GIT, POINTER)}
        if its_index := state.get(index if snapshot.step is None else f"{snapshot.own_git_folder}/index"):
            old[index] = its_index
        take_back(plan, old, plan.now, differences(old, plan.now))
        _write_all(plan)


def _write_all(plan: UndoPlan) -> None:
    write_out(plan)
    for path, why in plan.failures.items():
        raise VzError(f"{plan.wish.name} could not be copied: {visible(path)}: {visible(why)}")


def _note_unfinished(store: Store, before: Snapshot, wish: Wish | None) -> None:
    with store.writing():
        snapshots.save(store, replace(before, unfinished=asdict(wish) if wish else None))


def _mind_jobs(store: Store, plan: UndoPlan) -> None:
    """A job goes on writing to a file that has been replaced, where nobody can read it any more."""
    at_stake = {plan.layout.locate(path): path for path in (plan.overwritten | plan.removed).keys() | plan.merged}
    for job in jobs_file.running_jobs(store.project) if at_stake else ():
        written = {path for step in steps_of(store, since=job.started) if not step.call for path in step.files}
        busy = written & set(at_stake.values()) if plan.wish.kind in ("state", "snapshot") else set()
        for pid in members(job):
            with suppress(psutil.Error):
                files = psutil.Process(pid).open_files()
                busy |= {
                    at_stake[file.path] for file in files if file.path in at_stake and getattr(file, "mode", "") != "r"
                }
        plan.conflicts |= dict.fromkeys(
            busy, f"job {job.label} may be writing it. Stop that first: vz bg kill {job.id}"
        )


def _note_on_jobs(project: str) -> str:
    return " ".join(f"Job {job.label} is running there." for job in jobs_file.running_jobs(project))
