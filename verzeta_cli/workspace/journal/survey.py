"""Compares the disk with the project's last recorded state. No file's content is read here."""

import os
import stat
import time
from collections.abc import Callable, Collection, Iterator

from verzeta_cli import system
from verzeta_cli.errors import VzError
from verzeta_cli.workspace.journal.entries import (
    OF_TASKS,
    REGENERABLE,
    SPECIAL,
    TOO_MANY,
    UNREAD,
    UNREADABLE,
    Entry,
    State,
    is_at_or_below,
    parent_of,
)
from verzeta_cli.workspace.journal.layout import GIT, is_git_data
from verzeta_cli.workspace.journal.selection import Selection

MOST_PATHS = 500_000
MOST_IGNORED = 50_000  # past this, a further ignored folder is left out whole
Found = dict[str, Entry | None]  # what stands at each path that may differ. A file to be read has the gap UNREAD.


class KnownTree:
    """The recorded state, with each open folder's paths."""

    def __init__(self, state: State) -> None:
        self.entries: State = {}
        self.children: dict[str, set[str]] = {"": set()}
        self.ignored = 0
        self.update(state)

    def update(self, found: Found | State) -> None:
        for path, entry in found.items():
            if old := self.entries.get(path):
                self.ignored -= old.is_ignored
            if entry:
                self.entries[path] = entry
                self.ignored += entry.is_ignored
                self.children.setdefault(parent_of(path), set()).add(path)
            elif old:
                del self.entries[path]
                self.children.get(parent_of(path), set()).discard(path)
            if old and old.is_folder and not (entry and entry.is_open_folder):
                self.children.pop(path, None)

    def below(self, folder: str) -> Iterator[str]:
        pending = [folder]
        while pending:
            children = self.children.get(pending.pop(), ())
            yield from children
            pending += (path for path in children if path in self.children)

    def is_open(self, folder: str) -> bool:
        return not folder or (folder in self.entries and self.entries[folder].is_open_folder)


def stamp_of(status: os.stat_result) -> int:
    """The upper half is `Entry.identity`."""
    identity = hash((status.st_mtime_ns, status.st_size, status.st_ino))
    return identity & ~0xFFFFFFFF | hash((identity, status.st_ctime_ns, status.st_mode)) & 0xFFFFFFFF


class Survey:
    """One look at some paths, and at all that is below them."""

    def __init__(
        self, tree: KnownTree, selection: Selection, watch: Callable[[str, str], None] | None, deadline: float
    ) -> None:
        self._tree, self._selection, self._layout = tree, selection, selection.layout
        self._watch, self._deadline = watch, deadline
        self._ignored = tree.ignored
        self.found: Found = {}
        self.linked: dict[str, int] = {}  # the inode of each file that has other names too

    def look(self, paths: Collection[str], *, doubted: Collection[str] = (), insisted: Collection[str] = ()) -> Found:
        """Git is asked anew at and below `doubted`. What is at or below `insisted` is not left out."""
        self._doubted, self._insisted = doubted, insisted
        tops = [path for path in paths if path and not is_at_or_below(parent_of(path), paths)]
        level = [path for path in tops if self._tree.is_open(parent_of(path)) and self._is_wanted(path)]
        if "" in paths:
            level = self._enter("") or []
        while level:  # level by level, since git is asked about a whole one at a time
            statuses = {path: status for path in level if (status := self._status_of(path))}
            ignored = self._selection.ignored_among([path for path in statuses if self._needs_asking(path, statuses)])
            level = [
                inner for path, status in statuses.items() for inner in self._note(path, status, ignored, statuses)
            ]
            if len(self.found) > MOST_PATHS + len(self._tree.entries):
                raise VzError(f"the project has over {MOST_PATHS:,} files. Add its bulk to snapshot.leave_out")
        return self.found

    def _status_of(self, path: str) -> os.stat_result | None:
        if time.monotonic() > self._deadline:
            raise TimeoutError("listing the project's files takes too long")
        try:
            return system.entry_status(self._layout.locate(path))
        except OSError:
            self._drop([path])
            return None

    def _drop(self, paths: Collection[str]) -> None:
        for path in [path for path in paths if path in self._tree.entries]:
            self.found |= dict.fromkeys([path, *self._tree.below(path)])

    def _needs_asking(self, path: str, statuses: dict[str, os.stat_result]) -> bool:
        old = self._tree.entries.get(path)
        is_known = old and old.is_folder == stat.S_ISDIR(statuses[path].st_mode)
        is_doubted = self._doubted and is_at_or_below(path, self._doubted)
        return (not is_known or bool(is_doubted)) and not is_git_data(path)

    def _note(
        self, path: str, status: os.stat_result, ignored: set[str], statuses: dict[str, os.stat_result]
    ) -> list[str]:
        """Returns the paths inside it."""
        old, mode, inside = self._tree.entries.get(path), status.st_mode, None
        is_ignored = path in ignored if old is None or self._needs_asking(path, statuses) else old.is_ignored
        self._ignored += is_ignored and old is None
        if stat.S_ISDIR(mode):
            gap = self._why_left_out(path, True, is_ignored)
            inside = None if gap else self._enter(path)
            if inside is None:
                gap = gap or UNREADABLE
            elif is_ignored and self._ignored + len(inside) - len(self._tree.children.get(path, ())) > MOST_IGNORED:
                gap, inside = TOO_MANY, None
            entry = Entry(mode, gap=gap, is_ignored=is_ignored)
        else:
            entry = self._file(path, status, is_ignored, old)
        if inside is None and old and old.is_folder:
            self._drop(self._tree.children.get(path, ()))
        if entry != old or entry.gap == UNREAD:
            self.found[path] = entry
        return inside or []

    def _file(self, path: str, status: os.stat_result, is_ignored: bool, old: Entry | None) -> Entry:
        stamp, mode = stamp_of(status), status.st_mode
        if status.st_nlink > 1 and not is_git_data(path):
            self.linked[path] = status.st_ino
        if old and old.stamp == stamp and not old.gap:
            if not old.is_fresh:
                return old if old.is_ignored == is_ignored else old._replace(is_ignored=is_ignored)
            gap = UNREAD
        elif stat.S_ISREG(mode) or stat.S_ISLNK(mode):
            gap = self._why_left_out(path, False, is_ignored) or UNREAD
        else:
            gap, stamp = SPECIAL, 0
        return Entry(mode, status.st_size, gap=gap, is_ignored=is_ignored, stamp=stamp)

    def _why_left_out(self, path: str, is_folder: bool, is_ignored: bool) -> str:
        if path == ".vz" and is_folder:
            return OF_TASKS
        if is_git_data(path) or (self._insisted and is_at_or_below(path, self._insisted)):
            return ""
        return REGENERABLE if self._selection.is_regenerable(path, is_folder, is_ignored) else ""

    def _enter(self, folder: str) -> list[str] | None:
        """The paths in it now, or None if it cannot be read. Those that are gone are noted."""
        place = self._layout.locate(folder)
        if self._watch:
            self._watch(place, folder)  # before the listing, so that no change falls between the two
        try:
            os.stat(f"{place}/.")  # without the right to search it, its entries would seem to be gone
            names = os.listdir(place)
        except (FileNotFoundError, NotADirectoryError):
            names = []
        except OSError:
            if not folder:
                raise
            return None
        paths = [path for name in names if self._is_wanted(path := self._layout.path_of(folder, name))]
        paths += [GIT] if self._layout.elsewhere and not folder else []
        self._drop(self._tree.children.get(folder, set()).difference(paths))
        return paths

    def _is_wanted(self, path: str) -> bool:
        return not self._layout.is_noise(path) and path not in self._selection.never
