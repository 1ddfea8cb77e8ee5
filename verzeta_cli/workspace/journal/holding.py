"""Copies changed files into the store, as far as its caps allow: the smallest first."""

import io
import os
import shutil
import stat
import time
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import suppress

from verzeta_cli.policy.settings import Settings
from verzeta_cli.workspace.journal import pruning
from verzeta_cli.workspace.journal.chunks import cut, id_of, ids_in
from verzeta_cli.workspace.journal.entries import (
    DISK_FULL,
    MB,
    NEVER_MISSED,
    NO_ROOM,
    OF_TASKS,
    OVER_IGNORED_CAP,
    REGENERABLE,
    TOO_LARGE,
    UNREAD,
    UNREADABLE,
    Entry,
    is_at_or_below,
    parent_of,
)
from verzeta_cli.workspace.journal.layout import Layout, git_folder_of_object
from verzeta_cli.workspace.journal.store import Store
from verzeta_cli.workspace.journal.survey import Found, KnownTree, stamp_of

OWN_FILES, IGNORED_FILES, GIT_OBJECTS = POOLS = range(3)  # in the order in which they get room
_PRESENT_SHARE = 0.8  # of the room; the rest is always left for earlier versions
_OBJECTS_SHARE = 0.4
_IGNORED_SHARE = 0.05  # at least, so that large files of the first pool cannot crowd out a .env
_DRIFT = 0.02  # of a pool's budget, by which its files may change before it is shared out again
_TICK = 2_000_000_000  # nanoseconds: the coarsest clock of a file system in use
_ATTEMPTS = 3
# The file may have become a link or a pipe since it was listed.
READING = os.O_RDONLY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


class _NotHeldError(Exception):
    pass


class Budgets:
    """Which files fit. Each pool's total is kept up to date, so only a pool that is over its budget is ever sorted."""

    def __init__(self, tree: KnownTree, settings: Settings) -> None:
        self._tree, self._settings = tree, settings
        self._totals: Counter[int] = Counter()
        self._limits: dict[int, tuple[int, tuple[int, str]]] = {}  # the total then, and the first that does not fit
        for path, entry in tree.entries.items():
            self._count(path, entry, 1)

    def expect(self, found: Found) -> None:
        """Before these go into the tree."""
        self._found = found
        for path, entry in found.items():
            self._count(path, self._tree.entries.get(path), -1)
            self._count(path, entry, 1)

    def why_not(self, path: str, entry: Entry) -> str:
        if self.is_too_large(path, entry):
            return TOO_LARGE
        pool, room = pool_of(path, entry), int(pruning.room_of(self._settings) * _PRESENT_SHARE)
        kept_free = min(self._totals[IGNORED_FILES], room * _IGNORED_SHARE)
        caps = (room - kept_free, self._settings.snapshot_max_ignored_mb * MB, room * _OBJECTS_SHARE)
        left = room - sum(min(self._totals[earlier], caps[earlier]) for earlier in POOLS[:pool])
        budget = min(left, caps[pool])
        if self._totals[pool] <= budget or (entry.size, path) < self._limit(pool, budget):
            return ""
        return OVER_IGNORED_CAP if pool == IGNORED_FILES and budget == caps[pool] else NO_ROOM

    def is_too_large(self, path: str, entry: Entry) -> bool:
        return entry.size > self._settings.snapshot_max_file_mb * MB and not git_folder_of_object(path)

    def _limit(self, pool: int, budget: float) -> tuple[int, str]:
        if pool not in self._limits or abs(self._totals[pool] - self._limits[pool][0]) > budget * _DRIFT:
            entries = ((path, entry) for path, entry in {**self._tree.entries, **self._found}.items() if entry)
            files = sorted((each.size, path) for path, each in entries if self._pool_if_counted(path, each) == pool)
            first_over = next((file for file in files if (budget := budget - file[0]) < 0), (2**63, ""))
            self._limits[pool] = self._totals[pool], first_over
        return self._limits[pool][1]

    def _count(self, path: str, entry: Entry | None, sign: int) -> None:
        if entry and (pool := self._pool_if_counted(path, entry)) is not None:
            self._totals[pool] += sign * entry.size

    def _pool_if_counted(self, path: str, entry: Entry) -> int | None:
        return None if entry.gap in NEVER_MISSED or self.is_too_large(path, entry) else pool_of(path, entry)


def pool_of(path: str, entry: Entry) -> int:
    return IGNORED_FILES if entry.is_ignored else GIT_OBJECTS if git_folder_of_object(path) else OWN_FILES


class Copier:
    """The caller is the store's writer."""

    def __init__(self, store: Store, layout: Layout, settings: Settings, may_prune: bool) -> None:
        self._store, self._layout, self._settings, self._may_prune = store, layout, settings, may_prune
        self._pending: set[bytes] = set()  # stored, and not yet part of any step
        self._free = self._uncommitted = 0  # bytes; the first is measured again when it runs out
        self._batch = pruning.batch_of(settings)

    def hold(
        self, found: Found, tree: KnownTree, budgets: Budgets, first: Collection[str], insisted: Collection[str],
        deadline: float,
    ) -> None:  # fmt: skip
        """Give each file in `found` its content, or the reason why it has none."""
        budgets.expect(found)
        files = [(path, entry) for path, entry in found.items() if entry and entry.gap == UNREAD]
        files.sort(key=lambda file: (not is_at_or_below(file[0], first), pool_of(*file), file[1].size))
        for path, entry in files:
            old, gap = tree.entries.get(path), budgets.why_not(path, entry)
            is_likely_same = old and old.stamp == entry.stamp and not old.gap
            if gap and gap != TOO_LARGE and (is_likely_same or is_at_or_below(path, insisted)):
                gap = ""
            try:
                if gap or time.monotonic() > deadline:
                    raise _NotHeldError(gap or UNREAD)
                found[path] = self._copy(path, entry)
            except _NotHeldError as error:
                found[path] = old if is_likely_same else entry._replace(gap=str(error))
        self.need(sum(2 * len(path) + 120 for path in found))  # for their rows

    def need(self, size: int) -> bool:
        """Whether that many more bytes fit, after pruning if need be."""
        if size > self._free:
            room = pruning.room_of(self._settings)
            if self._store.size + size > room and self._may_prune:
                self._may_prune = pruning.make_room(self._store, self._settings, size, self._pending)
            self._free = min(room - self._store.size, self._batch + size)
        if size > self._free:
            return False
        self._free -= size
        self._uncommitted += size
        if self._uncommitted > self._batch:
            self._store.commit_so_far()
            self._uncommitted = size
        return True

    def _copy(self, path: str, entry: Entry) -> Entry:
        place = self._layout.locate(path)
        if entry.size > MB and entry.size > shutil.disk_usage(self._store.folder).free // 2:
            raise _NotHeldError(DISK_FULL)
        try:
            if stat.S_ISLNK(entry.mode):
                content = self._store_all(io.BytesIO(os.fsencode(os.readlink(place))).read)
                return entry._replace(content=content, gap="", is_fresh=True)
            with open(os.open(place, READING), "rb", buffering=0) as file:
                return self._steady_copy(file, entry)
        except FileNotFoundError:
            raise _NotHeldError(UNREAD) from None  # the next look finds it gone
        except OSError:
            raise _NotHeldError(UNREADABLE) from None

    def _steady_copy(self, file: io.FileIO, entry: Entry) -> Entry:
        """A file that is never still, such as a log, is worth more as last read than not at all."""
        for _attempt in range(_ATTEMPTS):
            began, status = time.time_ns(), os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode) or status.st_size > 2 * entry.size + MB:
                raise _NotHeldError(UNREAD)
            file.seek(0)
            content = self._store_all(lambda size, end=status.st_size: file.read(min(size, end - file.tell())))  # type: ignore[misc]
            if stamp_of(os.fstat(file.fileno())) == stamp_of(status):
                break
        is_fresh = status.st_ctime_ns > began - _TICK or abs(status.st_mtime_ns - began) < _TICK
        return Entry(status.st_mode, status.st_size, content, "", entry.is_ignored, stamp_of(status), is_fresh)

    def _store_all(self, read: Callable[[int], bytes]) -> bytes:
        chunks, ids = self._store.chunks, []
        for chunk in cut(read):
            ids.append(id := id_of(chunk))
            if id not in self._pending:
                self._pending.add(id)
                if not chunks.has(id):
                    if not self.need(len(data := chunks.packed(chunk)) * 1025 // 1024 + 100):
                        self._pending.discard(id)
                        raise _NotHeldError(NO_ROOM)
                    chunks.put(id, data)
        return b"".join(ids)


def with_damaged_chunks(tree: KnownTree, damaged: set[bytes]) -> list[str]:
    return [path for path, entry in tree.entries.items() if not damaged.isdisjoint(ids_in(entry.content))]


def choose_insisted(
    tree: KnownTree, layout: Layout, doomed: Collection[str], budget: float, regenerable_budget: float
) -> tuple[set[str], dict[str, Entry]]:
    """Of what is left out at, below or around these paths: what fits the budgets after all, and what does not.

    A folder is held whole or not at all, since half a node_modules is worse than none.
    """
    paths = {path for top in doomed for path in (_nearest_known(tree, top), *tree.below(top))}
    gaps = {path: entry for path in paths if (entry := tree.entries.get(path)) and entry.gap not in ("", OF_TASKS)}
    wanted = (path for path, entry in gaps.items() if entry.gap in (REGENERABLE, OVER_IGNORED_CAP))
    budgets = {REGENERABLE: min(budget, regenerable_budget), OVER_IGNORED_CAP: budget}
    weights = {path: _weight(layout.locate(path), budgets[gaps[path].gap]) for path in wanted}
    chosen = set()
    for path in sorted(weights, key=weights.__getitem__):
        if weights[path] <= budgets[gaps[path].gap]:
            budgets[gaps.pop(path).gap] -= weights[path]
            chosen.add(path)
    return chosen, gaps


def _nearest_known(tree: KnownTree, path: str) -> str:
    while path and path not in tree.entries:
        path = parent_of(path)
    return path


def _weight(place: str, limit: float) -> int:
    """Each entry counts for a block at least, so that the limit also bounds the time."""
    weight, pending = 0, [place]
    while pending and weight <= limit:
        with suppress(OSError):
            status = os.lstat(place := pending.pop())
            weight += max(status.st_size, 4096)
            pending += (f"{place}/{name}" for name in os.listdir(place)) if stat.S_ISDIR(status.st_mode) else ()
    return weight
