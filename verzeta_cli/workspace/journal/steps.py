"""Reads the journal's steps back."""

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from verzeta_cli.errors import VzError
from verzeta_cli.policy.places import checkout_of_task
from verzeta_cli.state.database import from_column
from verzeta_cli.text.terminal import visible
from verzeta_cli.text.timestamps import local_time
from verzeta_cli.workspace.journal.entries import (
    NEVER_MISSED,
    REGENERABLE,
    Difference,
    is_at_or_below,
    names_of,
    real_changes,
    why_not_held,
)
from verzeta_cli.workspace.journal.layout import GIT, STASH, git_folder_of_object, is_byproduct, is_git_data
from verzeta_cli.workspace.journal.store import Store

UNDO_TOOL = "Undo"
_COLUMNS = "id, time, call, agent, run, tool, input, is_shared"


@dataclass
class Step:
    """For a change from outside, `call`, `agent`, `run`, `tool` and `input` are None."""

    store: Store
    id: int
    time: float
    call: str | None
    agent: str | None
    run: str | None
    tool: str | None
    input: str | None
    is_shared: bool  # other commands were running too, so some of its changes may be theirs

    @cached_property
    def changes(self) -> dict[str, Difference]:
        return self.store.changes_of(self.id)

    @cached_property
    def files(self) -> dict[str, Difference]:
        return changed_files(self.changes)

    @cached_property
    def git(self) -> list[str]:
        """The files of the repository that it changed, but for those that only follow from others."""
        own = self.store.layout.own
        paths = (path for path, change in self.changes.items() if is_git_data(path) and _is_file(change))
        paths = (path.replace(f"/logs/{STASH}", f"/{STASH}") for path in paths)  # the older stashes are only there
        paths = (path for path in dict.fromkeys(paths) if not (git_folder_of_object(path) or is_byproduct(path)))
        names = [path.removeprefix(f"{own}/").removeprefix(f"{GIT}/").rstrip("\0") for path in paths]
        names = [name for name in names if not name.startswith(("worktrees/", "refs/remotes/"))]
        lost = any(git_folder_of_object(path) and not change.after for path, change in self.changes.items())
        return names + ["objects"] * lost

    @property
    def is_worth_listing(self) -> bool:
        """Editors and `git status` keep refreshing the index."""
        is_refresh = not self.call and all(name.endswith("index") and "refs/" not in name for name in self.git)
        return bool(self.files or (self.git and not is_refresh))

    @property
    def title(self) -> str:
        if self.input is None:
            return "a change from outside"
        return self.input if self.tool in ("Bash", UNDO_TOOL) else f"{self.tool} {self.input}"

    def as_record(self, paths: Collection[str] = ("",)) -> dict[str, object]:
        """The public JSON form."""
        files = {path: change for path, change in self.files.items() if is_at_or_below(path, paths)}
        return {
            "id": self.id, "time": local_time(self.time), "agent": self.agent, "run": self.run, "call": self.call,
            "tool": self.tool, "input": self.input, "shared": bool(self.is_shared),
            "changes": [{"path": name, "change": files[path].kind} for path, name in listed_names(files).items()],
            "git": self.git if "" in paths else [],
            "not_held": [f"{path} ({why_not_held(was)})" for path, (was, _) in files.items() if was and was.gap],
        }  # fmt: skip


def changed_files(changes: dict[str, Difference]) -> dict[str, Difference]:
    """Those that a person would call files. Of what can be made again, only a deleted folder counts."""
    return {
        path: change
        for path, change in real_changes(changes).items()
        if _counts(path, change) and (not is_git_data(path) or (path.endswith(GIT) and not all(change)))
    }


def listed_names(files: dict[str, Difference]) -> dict[str, str]:
    return names_of({path: entry for path, change in files.items() if (entry := change.after or change.before)})


def _counts(path: str, change: Difference) -> bool:
    before, after = change
    is_deleted_folder = before is not None and after is None and before.is_folder and before.gap == REGENERABLE
    return is_deleted_folder or any(entry and entry.gap not in NEVER_MISSED for entry in change)


def _is_file(change: Difference) -> bool:
    return any(entry and not entry.is_folder for entry in change)


def steps_of(
    store: Store,
    *,
    after: int = 0,
    run: str | None = None,
    since: float | None = None,
    paths: Collection[str] = ("",),
    newest_first: bool = False,
) -> Iterator[Step]:
    """With `paths`, only those that changed something at or below them."""
    condition, values = (
        "project = ? AND id > ? AND time >= ?",
        [store.own("id"), max(after, store.own("first_step") or 0)],
    )
    values.append(since or 0)
    if run:
        condition += " AND run = ?"
        values.append(run)
    if "" not in paths:
        rows = " UNION ".join(
            f"SELECT {column} FROM versions WHERE project = ? AND (path = ? OR path BETWEEN ? AND ?)"
            for _ in paths
            for column in ("since", "until")
        )
        condition += f" AND id IN ({rows})"
        for name in map(os.fsencode, paths):
            values += 2 * [store.own("id"), name, name + b"/", name + b"/\xff\xff"]
    query = f"SELECT {_COLUMNS} FROM steps WHERE {condition} ORDER BY id {'DESC' * newest_first}"
    for row in store.database.execute(query, values).fetchall():
        step = Step(store, *map(from_column, row))  # type: ignore[arg-type]
        if "" in paths or any(is_at_or_below(path, paths) for path in step.files):
            yield step


def find_step(store: Store, id: int) -> Step:
    step = next(steps_of(store, after=id - 1), None) if 0 < id < 2**62 else None
    if step is None or step.id != id:
        hint = " It may have been pruned, or be a task's." if 1 < id <= store.last_step else ""
        raise VzError(f"there is no step {id} in {visible(store.project)}.{hint} See: vz log")
    return step


def find_run(store: Store, id: str | None) -> tuple[str, int, float]:
    """A run's whole id, and after which step and when it started. The start of an id will do; None means the last."""
    query = """SELECT runs.id, step, time, path FROM runs JOIN projects ON projects.id = project
        WHERE substr(runs.id, 1, ?) = ? ORDER BY runs.rowid DESC"""
    anywhere = store.database.execute(query, (len(id or ""), visible(id or ""))).fetchall()
    runs = [run for run in anywhere if os.fsdecode(run[3]) == store.project]
    # `vz report` in the main checkout shows a task's run, and an older one here must not be taken for it.
    if anywhere and not (runs and (id or runs[0] == anywhere[0] or checkout_of_task(store.project))):
        way_on = f" For the last one here, name it: {runs[0][0]}" if runs else ""
        place = visible(os.fsdecode(anywhere[0][3]))
        raise VzError(f"run {anywhere[0][0]} was in {place}. Change to that folder first.{way_on}")
    if not runs:
        which = f"no run {visible(id)}" if id else "no run"
        raise VzError(f"the journal of {visible(store.project)} has {which}. `vz run` records where each one starts.")
    if id and len(runs) > 1:
        raise VzError(f"several runs start with {visible(id)}: {', '.join(run[0] for run in runs)}")
    return runs[0][0], runs[0][1], runs[0][2]
