"""Frees room in a store when the user asks for it."""

import math
import os
import shutil
from contextlib import suppress
from dataclasses import dataclass

from verzeta_cli import system
from verzeta_cli.errors import VzError
from verzeta_cli.policy.settings import Settings
from verzeta_cli.workspace.journal import first_format, pruning, snapshots
from verzeta_cli.workspace.journal.snapshots import Snapshot
from verzeta_cli.workspace.journal.store import DAMAGED_DATABASE, Store, held_lock, opened_store, store_folder_of

_COUNT = "SELECT count(*) FROM steps"


@dataclass
class Freed:
    steps: int
    snapshots: list[Snapshot]
    freed: int  # bytes


def free_room(project: str, settings: Settings, older_than: float | None) -> Freed:
    """With no time, the older half goes. With an infinite one, even the copy of the present state does."""
    folder = store_folder_of(project)
    size = _size_of(folder)
    for name in ("reserve", *(DAMAGED_DATABASE + end for end in ("", "-wal", "-shm"))):  # first, for room to work in
        with suppress(FileNotFoundError):
            os.unlink(f"{folder}/{name}")
    steps, before = 0, []
    try:
        with opened_store(project) as store:
            steps, before = store.value(_COUNT), list(snapshots.newest_first(store, of_every_task=True))
            if older_than != math.inf:
                _drop(store, settings, older_than)
                kept = {each.id for each in snapshots.newest_first(store, of_every_task=True)}
                dropped = [each for each in before if each.id not in kept]
                return Freed(steps - store.value(_COUNT), dropped, max(size - _size_of(folder), 0))
    except VzError as error:
        if older_than != math.inf:
            raise VzError(f"{error} `vz snapshot prune --all` needs no room to work in.") from None
    with held_lock(folder, math.inf):
        for entry in os.scandir(folder):
            system.make_removable(entry.path)
            if entry.name != "lock":
                (shutil.rmtree if entry.is_dir() else os.unlink)(entry.path)
    return Freed(steps, before, size)


def _drop(store: Store, settings: Settings, older_than: float | None) -> None:
    with store.writing():
        middle = store.value(f"SELECT time FROM steps ORDER BY id LIMIT 1 OFFSET ({_COUNT}) / 2") or 0
        first_format.drop_older(store.folder, older_than or middle)
        pruning.drop_older(store, settings, older_than or middle, spares_pinned=older_than is None)
    store.value("PRAGMA wal_checkpoint(TRUNCATE)")


def _size_of(folder: str) -> int:
    return sum(os.path.getsize(f"{place}/{name}") for place, _, names in os.walk(folder) for name in names)
