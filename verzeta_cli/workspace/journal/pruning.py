"""Keeps a store inside its cap and its age, by dropping the oldest steps with all that only they need."""

import os
import shutil
import time
from collections import Counter
from collections.abc import Collection
from contextlib import suppress

from verzeta_cli.errors import VzError
from verzeta_cli.policy.settings import Settings
from verzeta_cli.state.private_files import replace_file
from verzeta_cli.workspace.journal import first_format
from verzeta_cli.workspace.journal.chunks import ids_in
from verzeta_cli.workspace.journal.entries import DAY, MB
from verzeta_cli.workspace.journal.store import STILL_THERE, Store, held_lock, stores_folder

_SHARE_KEPT = 0.85  # of the room, so that the next few steps need no pruning
_ROW_SIZE = 150
_LONGEST_LEAP = 2 * DAY
# What outlasts the steps around it when room is short: a discarded task's only copy, and where a bare `vz undo` and
# `vz undo --run` go back to.
_PINNED_SNAPSHOTS = "kind = 'discard' OR id = (SELECT max(id) FROM snapshots)"
_PINNED_RUNS = "time IN (SELECT max(time) FROM runs GROUP BY project)"  # tasks run side by side
_IS_MARKED = """EXISTS (
    SELECT 1 FROM (SELECT project, step FROM snapshots WHERE {} UNION SELECT project, step FROM runs WHERE {}) AS mark
    WHERE mark.project = versions.project AND since <= step AND step < until
)"""


def batch_of(settings: Settings) -> int:
    """The bytes that go into one commit. SQLite's log holds up to two, and the reserve is as large as one."""
    return min(settings.snapshot_max_store_mb * MB // 20, 4 * MB)


def room_of(settings: Settings) -> int:
    return settings.snapshot_max_store_mb * MB - 4 * batch_of(settings) - (MB if batch_of(settings) > MB // 4 else 0)


def prepare(store: Store, settings: Settings) -> None:
    """Have SQLite keep to the cap, and set aside the room that pruning needs on a full disk."""
    page, batch = store.value("PRAGMA page_size"), batch_of(settings)
    for pragma in (
        f"max_page_count = {max((room_of(settings) + batch) // page, 1)}",
        f"wal_autocheckpoint = {max(min(batch, MB) // page // 2, 1)}",
        f"journal_size_limit = {batch}",
    ):
        store.value(f"PRAGMA {pragma}")
    if not os.path.exists(f"{store.folder}/reserve"):
        with suppress(OSError):
            replace_file(f"{store.folder}/reserve", os.urandom(min(batch, MB)), durable=False)


def make_room(store: Store, settings: Settings, wanted: int, pending: Collection[bytes] = ()) -> bool:
    """Drop the fewest steps that free enough, and none if that cannot be done. The newest always stays."""
    last_needed: dict[bytes, int] = dict.fromkeys(pending, STILL_THERE)
    freed: Counter[int] = Counter()  # by step, the bytes that go with it
    is_pinned = _IS_MARKED.format(_PINNED_SNAPSHOTS, _PINNED_RUNS)
    query = f"SELECT content, CASE WHEN until = ?1 OR {is_pinned} THEN ?1 ELSE until END FROM versions"
    for content, until in store.database.execute(query, (STILL_THERE,)):
        freed[until] += _ROW_SIZE
        for id in ids_in(content):
            last_needed[id] = max(until, last_needed.get(id, 0))
    for id, size in store.database.execute("SELECT id, length(data) FROM chunks"):
        freed[last_needed.get(id, 0)] += size
    size, room, horizon = store.size + wanted, room_of(settings), 0
    for step in sorted(step for step in freed if step < store.last_step):
        if size <= room * _SHARE_KEPT:
            break
        size, horizon = size - freed[step], step
    if size > room:
        return False
    store.database.execute(f"DELETE FROM snapshots WHERE step < ? AND NOT ({_PINNED_SNAPSHOTS})", (horizon,))
    store.database.execute(f"DELETE FROM runs WHERE step < ? AND NOT ({_PINNED_RUNS})", (horizon,))
    _drop_steps(store, settings, horizon, pending)
    return True


def drop_older(store: Store, settings: Settings, moment: float, *, spares_pinned: bool = False) -> None:
    for table, pinned in (("snapshots", _PINNED_SNAPSHOTS), ("runs", _PINNED_RUNS)):
        store.database.execute(
            f"DELETE FROM {table} WHERE time < ? AND NOT (({pinned}) AND ?)", (moment, spares_pinned)
        )
    # Only a leading stretch of steps can go, whatever the clock did in between.
    first_kept = store.value("SELECT min(id) FROM steps WHERE time >= ?", moment) or store.last_step + 1
    _drop_steps(store, settings, first_kept - 1)


def expire_daily(store: Store, settings: Settings) -> None:
    """Also the stores of projects in which nothing is recorded any more."""
    if not _is_due(f"{store.folder}/pruned"):
        return
    moment = _trusted_time() - settings.snapshot_keep_days * DAY
    if store.value(
        "SELECT 1 FROM (SELECT time FROM steps UNION ALL SELECT time FROM snapshots) WHERE time < ?", moment
    ):
        drop_older(store, settings, moment)
    first_format.drop_older(store.folder, moment)
    for entry in os.scandir(stores_folder()):
        with suppress(OSError, VzError):
            if entry.is_dir() and max(each.stat().st_mtime for each in (entry, *os.scandir(entry))) < moment:
                with held_lock(entry.path, deadline=0):
                    first_format.drop_older(entry.path, moment)
                shutil.rmtree(entry.path)


def _drop_steps(store: Store, settings: Settings, horizon: int, pending: Collection[bytes] = ()) -> None:
    """Those up to `horizon`. A version stays for as long as a snapshot or a run needs it."""
    database = store.database
    database.execute("DELETE FROM steps WHERE id <= ?", (horizon,))
    database.execute("UPDATE projects SET first_step = max(first_step, ?)", (horizon,))
    in_use = "SELECT project FROM steps UNION SELECT project FROM snapshots UNION SELECT project FROM open_calls"
    for id, path in database.execute(f"SELECT id, path FROM projects WHERE id NOT IN ({in_use})").fetchall():
        if not os.path.isdir(path):
            for table, column in (("projects", "id"), ("versions", "project"), ("runs", "project")):
                database.execute(f"DELETE FROM {table} WHERE {column} = ?", (id,))
    old = f"SELECT project, path, until FROM versions WHERE until <= ? AND NOT {_IS_MARKED.format(1, 1)}"
    unused_versions = database.execute(old, (horizon,)).fetchall()
    _delete(store, settings, "versions WHERE project = ? AND path = ? AND until = ?", unused_versions)
    needed = {
        *pending,
        *(id for (content,) in database.execute("SELECT content FROM versions") for id in ids_in(content)),
    }
    unused_chunks = [row for row in database.execute("SELECT id FROM chunks") if row[0] not in needed]
    _delete(store, settings, "chunks WHERE id = ?", unused_chunks)
    while store.value("PRAGMA freelist_count"):
        left = store.value("PRAGMA freelist_count")
        store.commit_so_far()
        for _page in range(min(left, _pages_at_once(settings))):
            database.execute("PRAGMA incremental_vacuum(1)").fetchall()
        if store.value("PRAGMA freelist_count") == left:
            break
    store.commit_so_far()


def _delete(store: Store, settings: Settings, where: str, rows: list[tuple[object, ...]]) -> None:
    """A little at a time, since each commit needs room of its own."""
    count = _pages_at_once(settings)
    for start in range(0, len(rows), count):
        store.commit_so_far()
        store.database.executemany(f"DELETE FROM {where}", rows[start : start + count])


def _pages_at_once(settings: Settings) -> int:
    return max(min(batch_of(settings), MB) // 4096 // 4, 4)


def _is_due(marker: str) -> bool:
    """True once a day."""
    with suppress(FileNotFoundError):
        if 0 <= time.time() - os.path.getmtime(marker) < DAY:
            return False
    replace_file(marker, b"", durable=False)
    os.utime(marker, (time.time(), time.time()))
    return True


def _trusted_time() -> float:
    """The clock, but gaining at most two days in a day, so that a clock that jumps ahead ages next to nothing."""
    path, now = f"{stores_folder()}/clock", time.time()
    try:
        with open(path) as file:
            trusted, read_at = map(float, file.read().split())
    except (OSError, ValueError):
        trusted, read_at = min(now, *(entry.stat().st_mtime for entry in os.scandir(stores_folder()))), now
    if not 0 < now - read_at < DAY:
        trusted = min(now, trusted + _LONGEST_LEAP * (now > read_at))
        replace_file(path, f"{trusted} {now}".encode(), durable=False)
    return trusted
