"""Carries out an order: records what has changed since the last one, then does what the order adds."""

import json
import math
import os
import time
from collections.abc import Collection
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from verzeta_cli.config.cache import load_settings
from verzeta_cli.errors import VzError, as_vz_error
from verzeta_cli.policy.settings import Settings
from verzeta_cli.state.database import DatabaseDamagedError
from verzeta_cli.workspace.git import GIT_FAILURES, cause_of
from verzeta_cli.workspace.journal import pruning, snapshots
from verzeta_cli.workspace.journal.blame import Suspects
from verzeta_cli.workspace.journal.entries import (
    DISK_FULL,
    MB,
    NEVER_MISSED,
    NO_ROOM,
    UNREAD,
    Difference,
    is_at_or_below,
    is_same,
    lost_in,
    parent_of,
    why_not_held,
)
from verzeta_cli.workspace.journal.holding import Budgets, Copier, choose_insisted, with_damaged_chunks
from verzeta_cli.workspace.journal.layout import GIT, git_folder_of_object, is_git_data, layout_of
from verzeta_cli.workspace.journal.selection import MARKERS, Selection
from verzeta_cli.workspace.journal.store import DAMAGED_DATABASE, DATABASE, Store, opened_store, store_folder_of
from verzeta_cli.workspace.journal.survey import Found, KnownTree, Survey

if TYPE_CHECKING:
    from verzeta_cli.system.inotify import FolderWatch
    from verzeta_cli.workspace.journal import Order, Reply

SMALL_ENOUGH = 10 * MB  # what a destructive command may remove of regenerable files, and still get back
_QUICK_CHECK = 0.2  # seconds spent on looking for damage before a destructive command
_LATE_AT_ONCE = 200
_LEAST_COPYING = 0.3  # seconds, even if looking has used up an order's time; else a slow machine would never catch up
_MOST_DIRTY = 100_000  # past this, one scan is quicker than remembering each path


def by_scanning(project: str, order: "Order") -> "Reply":
    for is_last_attempt in (False, True):
        try:
            with opened_store(project) as store:
                journal = Journal(store, None)
                try:
                    return journal.carry_out(order)
                finally:
                    journal.selection.forget_rules()
        except DatabaseDamagedError as error:
            if is_last_attempt:
                return {"error": str(error)}
            _set_aside(store_folder_of(project))
        except Exception as error:
            return failure_reply(error)
    raise AssertionError


def failure_reply(error: Exception) -> "Reply":
    """Empty for a damaged database, which whoever scans next sets aside."""
    if isinstance(error, DatabaseDamagedError):
        return {}
    return {"error": cause_of(error) if isinstance(error, GIT_FAILURES) else str(as_vz_error(error)).rstrip(".")}


def _set_aside(folder: str) -> None:
    from verzeta_cli.history.spool import warn

    for suffix in ("-shm", "-wal", ""):
        with suppress(FileNotFoundError):
            os.replace(f"{folder}/{DATABASE}{suffix}", f"{folder}/{DAMAGED_DATABASE}{suffix}")
    warn(f"the journal was damaged, and starts anew. The old one is {folder}/{DAMAGED_DATABASE}")


class Journal:
    """One project's recorded state, and the paths at which the disk may differ from it."""

    def __init__(self, store: Store, watch: "FolderWatch | None") -> None:
        self.store, self._watch = store, watch
        self.settings = Settings()
        self.selection = Selection(store.layout, store.folder)
        self.late: set[str] = set()  # files that there was no time to read
        self._tree = KnownTree({})
        self._seen: object = None  # the project's row as this process last left it, and the project's inode
        self._rules: int | None = None
        self._dirty: set[str] = {""}
        self._linked: dict[str, int] = {}
        self._unchecked = math.inf  # the chunks below this row

    def carry_out(self, order: "Order") -> "Reply":
        deadline = time.monotonic() + order.get("seconds", math.inf)
        with self.store.writing(deadline):
            doubted = self._refresh()
            if "snapshot" in order:
                is_quick = order["snapshot"]["kind"] in ("destructive", "routine")
                self._mend(self.store.chunks.check(math.inf, time.monotonic() + (_QUICK_CHECK if is_quick else 600))[0])
            suspects = Suspects(self.store, order)
            named = [*order.get("doomed", ()), *(path for call in suspects.calls for path in call["targets"])]
            named += order["begins"]["targets"] if "begins" in order else []
            self._dirty |= {path for path in named if not self._tree.is_open(path)}
            if "seconds" not in order:
                self._dirty |= self.late
            reply: Reply = {"lost": self._record(order, suspects, deadline, named, doubted=doubted)}
            gaps = self._hold_doomed(order, suspects, deadline)
            if "asks_gaps" in order:
                reply["gaps"] = gaps | (snapshots.own_gaps(self._tree.entries) if order.get("asks_own_gaps") else {})
            if "snapshot" in order:
                reply["snapshot"] = snapshots.add(self.store, self._tree.entries, order["snapshot"], gaps)
            if "starts_run" in order:
                snapshots.add_run(self.store, order["starts_run"])
            suspects.settle()
            if not order.get("never_prunes"):
                pruning.expire_daily(self.store, self.settings)
            self._seen = self._version()
        return reply | {"late": len(self.late)}

    def read_late(self, seconds: float) -> None:
        """Only a few at a time, since each is looked at anew, and an order may be waiting."""
        some = set(islice(self.late, _LATE_AT_ONCE))
        self.late -= some
        self._dirty |= some
        self.carry_out({"seconds": seconds})

    def note_events(self) -> None:
        for event in self._watch.changes() if self._watch else [None]:
            if event is None or len(self._dirty) > _MOST_DIRTY:
                self._dirty = {""}
            else:
                folder, name = event
                self._dirty.add(folder if name in MARKERS and folder else self.selection.layout.path_of(folder, name))

    def check_some(self, seconds: float) -> bool:
        """Look for damage, so that a file is stored anew while it still exists. True when all has been looked at."""
        damaged, self._unchecked = self.store.chunks.check(self._unchecked, time.monotonic() + seconds)
        self._mend(damaged)
        if damaged:
            self.carry_out({"seconds": math.inf})
        return not self._unchecked

    def _refresh(self) -> set[str]:
        """Allow for what others have done to the store, the settings and git's. Returns where to ask git anew."""
        store, settings = self.store, load_settings(self.store.project)
        if not pruning.room_of(settings):
            raise VzError("snapshot.max_store_mb leaves no room")
        if self._seen != self._version() or vars(settings) != vars(self.settings):
            self.settings, self._tree, self._dirty, self.late = settings, KnownTree(store.state()), {""}, set()
            self._budgets = Budgets(self._tree, settings)
            pruning.prepare(store, settings)
            if store.size > pruning.room_of(settings):
                pruning.make_room(store, settings, 0)
        self.note_events()
        if (layout := layout_of(store.project, self.selection.layout)) != self.selection.layout:
            self.selection.layout, self._dirty = layout, {""}
            store.set_own(layout=json.dumps([layout.elsewhere, layout.own]), git_since=store.last_step + 1)
        if (rules := self.selection.follow(settings)) != self._rules or "" in self._dirty:
            self._rules = rules
            self.selection.forget_rules()
            self.selection.forget_index()
        if rules == store.own("rules"):
            return set()
        store.set_own(rules=rules)
        return {""}

    def _version(self) -> object:
        with suppress(OSError):
            return self.store.own("id"), self.store.own("revision"), os.stat(self.store.project).st_ino
        return object()

    def _mend(self, damaged: set[bytes]) -> None:
        for path in with_damaged_chunks(self._tree, damaged) if damaged else ():
            self._tree.entries[path] = self._tree.entries[path]._replace(is_fresh=True)  # so it is read again
            self._dirty.add(path)

    def _hold_doomed(self, order: "Order", suspects: Suspects, deadline: float) -> dict[str, str]:
        """Returns what is still not held there."""
        doomed = order.get("doomed") or order.get("asks_gaps")
        if not doomed:
            return {}
        budget = self.settings.snapshot_max_ignored_mb * MB
        layout = self.selection.layout
        is_plain_step = order.keys().isdisjoint(("snapshot", "asks_gaps"))
        regenerable_budget = budget if order.get("is_thorough") else -1 if is_plain_step else SMALL_ENOUGH
        chosen, gaps = choose_insisted(self._tree, layout, doomed, budget, regenerable_budget)
        if chosen and "doomed" in order:
            self._dirty |= chosen
            self._record(order, suspects, deadline, chosen, insisted=chosen)
            self._dirty |= chosen  # the next order leaves them out again
            gaps = choose_insisted(self._tree, layout, doomed, -1, -1)[1]
        return {path: why_not_held(entry) for path, entry in sorted(gaps.items())}

    def _record(
        self, order: "Order", suspects: Suspects, deadline: float, first: Collection[str],
        *, doubted: Collection[str] = (), insisted: Collection[str] = (),
    ) -> list[str]:  # fmt: skip
        """Returns what the ending call has deleted for good."""
        found = self._survey(set(doubted), insisted, deadline)
        if not found and self.store.own("first_step") is not None:
            return []
        old = self._tree.entries
        copier = Copier(self.store, self.selection.layout, self.settings, not order.get("never_prunes"))
        until = max(deadline, time.monotonic() + _LEAST_COPYING)
        copier.hold(found, self._tree, self._budgets, set(first), insisted, until)
        self.late.difference_update(found)
        self.late |= {path for path, entry in found.items() if entry and entry.gap == UNREAD}
        passing = (DISK_FULL, NO_ROOM) if order.get("never_prunes") else (DISK_FULL,)  # the next order may find room
        self._dirty |= {path for path, entry in found.items() if entry and entry.gap in passing}
        changes = {path: entry for path, entry in found.items() if not is_same(old.get(path), entry)}
        self.store.amend(
            (path, entry) for path, entry in found.items() if entry and path not in changes and entry != old[path]
        )
        lost = []
        if self.store.own("first_step") is None:
            self.store.set_own(first_step=self.store.add_step(changes, {}, False))
        else:
            for call, share, is_guess in suspects.share_out(changes):
                self.store.add_step(share, call, is_guess)
                if call is suspects.ending:
                    gone = lost_in({path: Difference(old.get(path), entry) for path, entry in share.items()})
                    lost = sorted(path for path in gone if share[path] is None and not git_folder_of_object(path))
        self.store.set_own(revision=self.store.own("revision") + 1)
        self._tree.update(found)
        return lost

    def _survey(self, doubted: set[str], insisted: Collection[str], deadline: float) -> Found:
        """A first look can show that more is in doubt: new ignore rules, a new index, or a file's other names."""
        paths, self._dirty = self._dirty | doubted, set()
        index = f"{self.selection.layout.own}/index"
        if is_at_or_below(index, paths):
            self.selection.forget_index()
        # The recorder goes on past the deadline, since the next order will find the work done.
        limit = math.inf if self._watch and not self._watch.is_blind else deadline
        is_first_look = True
        while True:
            survey = Survey(self._tree, self.selection, self._watch.add if self._watch else None, limit)
            found = survey.look(paths, doubted=doubted, insisted=insisted)
            twins = self._other_names(survey, has_seen_all="" in paths)
            more = self._in_doubt_after(found, index, doubted) if is_first_look else set()
            if not is_first_look or not (more or (twins - paths and "" not in paths)):
                return found
            is_first_look, doubted, paths = False, doubted | more, paths | more | twins

    def _in_doubt_after(self, found: Found, index: str, doubted: set[str]) -> set[str]:
        old = self._tree.entries
        rules = [path for path in found if path.rpartition("/")[2] == ".gitignore" and not is_git_data(path)]
        if rules:
            self.selection.forget_rules()
        more = {parent_of(path) for path in rules}
        if index in found:
            left_out = (path for path, entry in old.items() if entry.is_ignored or entry.gap in NEVER_MISSED)
            more |= {path for path in left_out if self.selection.is_tracked(path)}
        return {path for path in more if not (old == {} and is_at_or_below(path, doubted)) and path != GIT}

    def _other_names(self, survey: Survey, has_seen_all: bool) -> set[str]:
        """The kernel reports a write only under the name that was used, and a new link only under the new one."""
        new = set(survey.linked.values()) - set(self._linked.values())
        if new and not has_seen_all:
            for path in [path for path, entry in self._tree.entries.items() if entry.stamp and not is_git_data(path)]:
                with suppress(OSError):
                    if (inode := os.lstat(self.selection.layout.locate(path)).st_ino) in new:
                        self._linked[path] = inode
        self._linked |= survey.linked
        inodes = {inode for path, inode in survey.linked.items() if path in survey.found}
        return {path for path, inode in self._linked.items() if inode in inodes} if inodes else set()
