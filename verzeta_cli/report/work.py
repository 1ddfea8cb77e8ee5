"""What the journal knows of a report's time in one work tree: the steps, the net change, and what was destroyed."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from verzeta_cli.policy.places import checkout_of_task
from verzeta_cli.report.commits import GitChange, git_change
from verzeta_cli.report.scope import Scope
from verzeta_cli.workspace.journal.entries import REGENERABLE, Difference, Entry, differences, is_at_or_below
from verzeta_cli.workspace.journal.patches import differing_parts, text_of
from verzeta_cli.workspace.journal.steps import UNDO_TOOL, Step, changed_files, listed_names, steps_of
from verzeta_cli.workspace.journal.store import DAMAGED_DATABASE, Store

_VERSIONS_REMEMBERED = 256  # what one step leaves of a file is what the next finds
_MORE_THAN_AN_EDIT = 1000  # bytes


@dataclass
class FileChange:
    path: str  # a folder's ends with a slash
    change: str
    added: int | None  # lines; None for what is not text, is ignored by git or is not held
    removed: int | None


class LineCounts(NamedTuple):
    added: int
    removed: int
    bytes_removed: int


@dataclass
class Destruction:
    step: Step
    size: int  # in bytes: of the deleted files, and of the lines that are gone from the others
    deleted: list[str]
    cut: list[str]


class Work:
    """Its steps read from the store, so that must stay open."""

    def __init__(self, store: Store, scope: Scope, until: float) -> None:
        self.store, self.project = store, store.project
        self.task = os.path.basename(self.project) if checkout_of_task(self.project) else None
        self._scope = scope
        self._content = lru_cache(_VERSIONS_REMEMBERED)(lambda content: b"".join(store.chunks.read(content)))
        self._lines_changed = cache(self._count_lines)
        run, oldest = scope.run and scope.run.id, store.own("first_step")
        last = "SELECT coalesce(max(id), 0) FROM steps WHERE time <= ? OR run = ?"
        if run:
            start = store.value("SELECT step FROM runs WHERE id = ?", run)
        else:
            start = max(store.value(last, scope.since, None), oldest or 0)
        end = max(store.value(last, until, run), start or 0)
        self._every_step = list(steps_of(store, after=start or 0, since=None if start else scope.since))
        listed = [step for step in self._every_step if step.is_worth_listing]
        self.steps = [step for step in listed if step.id <= end]
        self.later_steps = len(listed) - len(self.steps)
        # Pruning keeps the start of the last run, however many of its steps it drops.
        self.has_start = start is not None and oldest is not None
        self.is_whole = self.has_start and (start >= oldest if run else not self._was_pruned())
        self.knows_changes = self.has_start and end >= oldest
        self._before, self._after = (store.state(start), store.state(end)) if self.knows_changes else ({}, {})
        self.files = changed_files(differences(self._before, self._after))

    @cached_property
    def git(self) -> GitChange:
        return git_change(self.store, self._before, self._after, self._scope.since)

    @cached_property
    def net_change(self) -> list[FileChange]:
        return list(self.described(self.files))

    def is_own(self, step: Step) -> bool:
        """Whether one of the report's calls made it."""
        return step.call is not None and self._scope.has(self.project, step.run)

    def described(self, files: dict[str, Difference]) -> Iterator[FileChange]:
        for path, name in listed_names(files).items():
            change = files[path]
            is_counted = not any(entry and (entry.is_ignored or entry.is_folder) for entry in change)
            if is_counted and (lines := self._lines_changed(change)):
                yield FileChange(name, change.kind, lines.added, lines.removed)
            else:
                yield FileChange(name, change.kind, None, None)

    def destructions(self) -> Iterator[Destruction]:
        """What an undo can bring back. What was only moved, or can be made again, is not destroyed."""
        versions = [(path, change.after) for step in self._every_step for path, change in step.changes.items()]
        regenerable = {path for path, each in (*self._before.items(), *versions) if each and each.gap == REGENERABLE}
        for step in self.steps:
            moved = {after.content for before, after in step.files.values() if after and not (before or after.gap)}
            sizes = {
                path: size
                for path, change in step.files.items()
                if change.before and change.before.content not in moved and not is_at_or_below(path, regenerable)
                if (size := self._bytes_gone(change.before, change.after))
            }
            if sizes and step.tool != UNDO_TOOL and (step.call is None or self.is_own(step)):
                deleted = {path for path in sizes if step.files[path].after is None}
                yield Destruction(step, sum(sizes.values()), sorted(deleted), sorted(sizes.keys() - deleted))

    def read(self, entry: Entry) -> Iterator[bytes]:
        yield self._content(entry.content)

    def _bytes_gone(self, before: Entry, after: Entry | None) -> int:
        if before.is_folder or before.gap:
            return 0
        if after is None:
            return before.size
        lines = self._lines_changed(Difference(before, after))
        gone = lines.bytes_removed if lines else before.size - after.size
        return gone if gone >= min(_MORE_THAN_AN_EDIT, before.size / 2) else 0

    def _count_lines(self, change: Difference) -> LineCounts | None:
        """A line that only moved is neither added nor removed, which keeps the time linear."""
        try:
            old, new = (text_of(entry, self.read) for entry in change)
        except OSError:
            return None
        if old is None or new is None:
            return None
        _, old_lines, new_lines, _ = differing_parts(old, new)
        removed = list((Counter(old_lines) - Counter(new_lines)).elements())
        return LineCounts(len(new_lines) - len(old_lines) + len(removed), len(removed), sum(map(len, removed)))

    def _was_pruned(self) -> bool:
        """Whether a dropped step may lie in the span."""
        with suppress(OSError):
            if os.stat(f"{self.store.folder}/{DAMAGED_DATABASE}").st_ctime > self._scope.since:
                return True
        first = self.store.database.execute("SELECT id, time FROM steps ORDER BY id LIMIT 1").fetchone()
        return not first or (first[0] > 1 and first[1] > self._scope.since)
