"""What the journal knows of one path. Paths are relative to the project, which is "", and use slashes."""

import stat
from collections.abc import Container, Iterator, Mapping
from typing import NamedTuple

from verzeta_cli.text.phrases import size_text

MB = 1_000_000
DAY = 24 * 3600

# Why something is not held. These are stored, and shown as they are.
REGENERABLE = "regenerable"
OF_TASKS = "tasks have journals of their own"
UNREADABLE = "unreadable"
SPECIAL = "not a regular file"
TOO_LARGE = "over snapshot.max_file_mb"
OVER_IGNORED_CAP = "ignored, over snapshot.max_ignored_mb"
NO_ROOM = "no room under snapshot.max_store_mb"
DISK_FULL = "the disk is nearly full"
TOO_MANY = "ignored, with too many files"
UNREAD = "not read yet"
DAMAGED = "its copy is damaged"
NEVER_MISSED = (REGENERABLE, OF_TASKS, SPECIAL)


class Entry(NamedTuple):
    mode: int  # its kind and permissions
    size: int = 0
    content: bytes = b""  # the ids of its chunks, one after another
    gap: str = ""  # why it is not held. Of a folder with one, nothing inside is known.
    is_ignored: bool = False  # by git, and not tracked
    stamp: int = 0  # it changes when the file does
    is_fresh: bool = False  # so new when it was read that a second change could have left the same stamp

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)

    @property
    def is_open_folder(self) -> bool:
        return self.is_folder and not self.gap

    @property
    def identity(self) -> tuple[int, int] | None:
        """What a file keeps when it gets another name or mode, and loses when it is written to."""
        return (self.stamp >> 32, self.size) if self.stamp else None


State = dict[str, Entry]


class Difference(NamedTuple):
    before: Entry | None
    after: Entry | None

    @property
    def kind(self) -> str:
        return "added" if self.before is None else "deleted" if self.after is None else "changed"


def is_same(one: Entry | None, other: Entry | None) -> bool:
    if one is None or other is None or one.mode != other.mode:
        return one is other
    if one.is_folder:
        return one.gap == other.gap
    return one.stamp == other.stamp if one.gap or other.gap else one.content == other.content


def differences(before: State, after: State) -> dict[str, Difference]:
    pairs = ((path, Difference(before.get(path), after.get(path))) for path in before.keys() | after.keys())
    return {path: pair for path, pair in pairs if not is_same(*pair)}


def lost_in(changes: Mapping[str, Difference]) -> State:
    """What was not held, and is gone or has other content."""
    unheld = {path: was for path, (was, _) in changes.items() if was and was.gap and was.gap not in NEVER_MISSED}
    intact = {now.identity for _, now in changes.values() if now and now.identity} if unheld else ()
    return {path: was for path, was in unheld.items() if was.identity not in intact}


def real_changes(changes: Mapping[str, Difference]) -> dict[str, Difference]:
    """Without what only came into view or went out of it, as its folder was opened or left out."""
    turned = {path for path, (before, after) in changes.items() if before and after and _has_turned(before, after)}
    return {
        path: change
        for path, change in changes.items()
        if not is_at_or_below(path, turned) or (path in turned and len({each.mode for each in change if each}) > 1)
    }


def _has_turned(before: Entry, after: Entry) -> bool:
    return before.is_folder and after.is_folder and before.gap != after.gap


def parent_of(path: str) -> str:
    return path.rpartition("/")[0]


def folders_above(path: str) -> Iterator[str]:
    """The nearest first, without the project itself."""
    while path := parent_of(path):
        yield path


def is_at_or_below(path: str, others: Container[str]) -> bool:
    while path not in others:
        if not path:
            return False
        path = parent_of(path)
    return True


def names_of(entries: Mapping[str, Entry]) -> dict[str, str]:
    """How a listing names each path, in order. It has the files, and the folders that no file's name shows."""
    parents = set(map(parent_of, entries))
    shown = ((path, entry) for path, entry in sorted(entries.items()) if not (entry.is_folder and path in parents))
    return {path: f"{path}/" if entry.is_folder else path for path, entry in shown}


def why_not_held(entry: Entry) -> str:
    return f"{size_text(entry.size)}, {entry.gap}" if entry.gap in (TOO_LARGE, NO_ROOM, DISK_FULL) else entry.gap
