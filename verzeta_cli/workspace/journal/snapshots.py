"""Snapshots: moments in the journal that have a name, and an id that the history can refer to."""

import errno
import json
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from verzeta_cli.errors import VzError
from verzeta_cli.history.spool import without_secrets
from verzeta_cli.state.private_files import locked, replace_file
from verzeta_cli.text.terminal import visible
from verzeta_cli.workspace.git import GIT_FAILURES, NO_DEADLINE, run_git
from verzeta_cli.workspace.journal import first_format, send
from verzeta_cli.workspace.journal.blame import LONGEST_INPUT
from verzeta_cli.workspace.journal.entries import OF_TASKS, REGENERABLE, State, why_not_held
from verzeta_cli.workspace.journal.layout import GIT, is_git_data
from verzeta_cli.workspace.journal.store import Store, has_store, opened_store, stores_folder

if TYPE_CHECKING:
    from verzeta_cli.workspace.journal import Order, Reply, SnapshotKind

_MOST_GAPS_NAMED = 100


@dataclass
class Snapshot:
    id: int
    project: str
    time: float
    kind: "SnapshotKind"
    label: str  # the command that it came before, or the user's message
    step: int | None = None  # it is the state after this one. None: it is in the store's first format.
    agent: str | None = None
    call: str | None = None  # the id of the call that it came before, if the journal follows that to its end
    doomed: list[str] = field(default_factory=list)  # ignored files at or below these are a part of it
    head: str | None = None
    branch: str | None = None  # a full ref name
    own_git_folder: str = GIT
    files: int = 0
    size: int = 0
    not_covered: list[str] = field(default_factory=list)
    unfinished: dict[str, Any] | None = None  # before an undo, and until that is done: what it was asked for


def take(project: str, label: str, kind: "SnapshotKind", agent: str | None = None, *, of_all: bool = True) -> Snapshot:
    """`of_all`: ignored files are a part of it too."""
    doomed = [""] if of_all else []
    fields: dict[str, object] = {"kind": kind, "label": label, "agent": agent, "doomed": doomed}
    reply = sent(project, {"snapshot": fields, "doomed": doomed, "is_thorough": True}, "no snapshot could be taken")
    return with_id(project, reply["snapshot"])


def with_id(project: str, id: int) -> Snapshot:
    with opened_store(project) as store:
        return find(store, id)


def sent(project: str, order: "Order", failure: str = "the project could not be read") -> "Reply":
    """The reply to an order that must succeed."""
    reply = send(project, order)
    if "error" in reply:
        is_full = reply["error"].endswith(("disk is full", os.strerror(errno.ENOSPC)))
        way_on = ". Free some room, for example with: vz snapshot prune" * is_full
        raise VzError(f"{failure}: {visible(reply['error'])}{way_on}")
    return reply


def newest_first(store: Store, *, of_every_task: bool = False) -> Iterator[Snapshot]:
    rows = store.database.execute("SELECT fields FROM snapshots ORDER BY id DESC").fetchall()
    own = (Snapshot(**json.loads(row[0])) for row in rows)
    older = (Snapshot(**fields) for fields in first_format.descriptions(store.folder))
    for snapshots in (own, older):
        yield from (snapshot for snapshot in snapshots if of_every_task or snapshot.project == store.project)


def of_project(project: str, of_every_task: bool) -> list[Snapshot]:
    """The newest first. Looking makes no store where there is none."""
    if not has_store(project):
        return []
    with opened_store(project) as store:
        return list(newest_first(store, of_every_task=of_every_task))


def find(store: Store, id: int) -> Snapshot:
    """Among those of the repository and all its tasks."""
    for snapshot in newest_first(store, of_every_task=True):
        if snapshot.id == id:
            return snapshot
    raise VzError(
        f"there is no snapshot {id} of {visible(store.project)}: it is another project's, or it was pruned. "
        "See: vz snapshot ls"
    )


def add(store: Store, state: State, given: Mapping[str, Any], doomed_gaps: dict[str, str]) -> int:
    """The caller is the store's writer. For a routine one, the last serves again if nothing has changed since."""
    last = next(newest_first(store), None) if given["kind"] == "routine" else None
    if (
        last
        and last.step
        and not store.value("SELECT 1 FROM steps WHERE project = ? AND id > ?", store.own("id"), last.step)
    ):
        return last.id
    snapshot = Snapshot(_next_id(store), store.project, time.time(), step=store.last_step, **given)
    snapshot.label = without_secrets(snapshot.label)[:LONGEST_INPUT]
    sizes = [each.size for path, each in state.items() if not (each.gap or each.is_folder or is_git_data(path))]
    snapshot.own_git_folder, snapshot.files, snapshot.size = store.layout.own, len(sizes), sum(sizes)
    snapshot.not_covered += _named(doomed_gaps | own_gaps(state))
    if GIT in state:
        snapshot.head = _git_says(store.project, "rev-parse", "--quiet", "--verify", "HEAD")
        snapshot.branch = _git_says(store.project, "symbolic-ref", "--quiet", "HEAD")
    save(store, snapshot)
    return snapshot.id


def save(store: Store, snapshot: Snapshot) -> None:
    row = (snapshot.id, store.own("id"), snapshot.step, snapshot.kind, snapshot.time, json.dumps(asdict(snapshot)))
    store.database.execute("INSERT OR REPLACE INTO snapshots VALUES (?, ?, ?, ?, ?, ?)", row)


def add_run(store: Store, run: str) -> None:
    row = (run, store.own("id"), store.last_step, time.time())
    store.database.execute("INSERT OR IGNORE INTO runs VALUES (?, ?, ?, ?)", row)


def own_gaps(state: State) -> dict[str, str]:
    """Of what is neither ignored nor regenerable."""
    gaps = ((path, entry) for path, entry in state.items() if entry.gap not in ("", REGENERABLE, OF_TASKS))
    return {path: why_not_held(entry) for path, entry in sorted(gaps) if not entry.is_ignored}


def _named(gaps: Mapping[str, str]) -> list[str]:
    named = [f"{path} ({why})" for path, why in gaps.items()]
    if len(named) > _MOST_GAPS_NAMED:
        named[_MOST_GAPS_NAMED:] = [f"{len(named) - _MOST_GAPS_NAMED:,} more paths"]
    return named


def _git_says(project: str, *words: str) -> str | None:
    with suppress(*GIT_FAILURES):
        return os.fsdecode(run_git(project, list(words), NO_DEADLINE, {"GIT_DIR": f"{project}/{GIT}"})).strip()
    return None


def _next_id(store: Store) -> int:
    """Counted across all stores, so that an id in the history means one snapshot for good."""
    path, last = f"{stores_folder()}/last-id", 0
    with locked(path):
        with suppress(FileNotFoundError, ValueError), open(path) as file:
            last = int(file.read())
        newest = next(newest_first(store, of_every_task=True), None)
        id = max(last, newest.id if newest else 0) + 1
        with suppress(OSError):  # on a full disk, a snapshot matters more than that no other store has its id
            replace_file(path, str(id).encode(), durable=False)
    return id
