"""Works out which files to write and remove, so that changes are taken back from the project as it is now."""

import os
import stat
import subprocess
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from verzeta_cli.workspace.git import GIT_FAILURES, NO_DEADLINE, run_git
from verzeta_cli.workspace.journal.entries import (
    NEVER_MISSED,
    REGENERABLE,
    UNREADABLE,
    Difference,
    Entry,
    State,
    folders_above,
    is_at_or_below,
    is_same,
    parent_of,
    why_not_held,
)
from verzeta_cli.workspace.journal.layout import git_folder_of_object, is_byproduct, is_git_data
from verzeta_cli.workspace.journal.patches import text_of
from verzeta_cli.workspace.journal.survey import KnownTree
from verzeta_cli.workspace.undo.contents import PLAIN_FOLDER
from verzeta_cli.workspace.undo.plan import UndoPlan


class FilePlanner:
    """With `keeps_later_work`, what has changed again since is merged or is a conflict. Otherwise it gives way."""

    def __init__(self, plan: UndoPlan, old: State, keeps_later_work: bool) -> None:
        self._plan, self._old, self._now, self._keeps_later_work = plan, old, plan.now, keeps_later_work
        self._tree = KnownTree(plan.now)
        self._closed_then = {path for path, entry in old.items() if entry.is_folder and entry.gap}
        self._closed_now = {path for path, entry in plan.now.items() if entry.is_folder and entry.gap}

    def take_back(self, changes: Mapping[str, Difference]) -> None:
        for path, change in changes.items():
            if is_at_or_below(parent_of(path), self._closed_then):
                continue  # it may well have been there
            if closed := next((folder for folder in folders_above(path) if folder in self._closed_now), None):
                self._take_back_unseen(path, change.before, closed)
            elif change.before is not None or (git_folder_of_object(path) or path) not in self._old:
                self._take_back(path, *change)  # but git's objects stay while their repository does

    def put(self, path: str, entry: Entry | None) -> None:
        current = self._now.get(path)
        if self._plan.wish.only_missing and current:
            return
        if entry:
            self._plan.writes[path] = entry
        elif current:
            self._plan.removals[path] = current

    def settle(self) -> None:
        """Leave out what cannot be done without loss, and add the folders that the rest needs."""
        plan = self._plan
        moved = set(plan.moves.values())
        plan.removals = {path: entry for path, entry in plan.removals.items() if path not in moved}
        given_up: set[str] = set()
        for path in sorted(plan.writes):
            if is_at_or_below(path, given_up) or not (self._make_way_to(path) and self._clear(path)):
                given_up.add(path)
                del plan.writes[path]
        for path, entry in list(plan.removals.items()):
            if entry.gap:
                plan.unsaved.add(path)
                plan.left[path] = f"{why_not_held(entry)}; it cannot be saved first"
            if entry.gap or is_at_or_below(path, given_up):
                del plan.removals[path]
        needed = set(map(parent_of, plan.writes))
        for path in sorted(plan.removals, reverse=True):  # a folder stays for what stays in it
            inside = self._tree.children.get(path, ())
            if path in needed or not all(inner in plan.removals or inner in moved for inner in inside):
                del plan.removals[path]
                if path.rpartition("/")[2] == ".git":
                    plan.conflicts[path] = "this repository has been used since"

    def _take_back(self, path: str, old: Entry | None, new: Entry | None) -> None:
        plan, current = self._plan, self._now.get(path)
        if old and current and old.is_folder and current.is_folder:
            if old.mode != current.mode and (not self._keeps_later_work or (new and new.mode == current.mode)):
                self.put(path, current._replace(mode=old.mode))
        elif is_same(old, current):
            pass
        elif old and current and self._needs_only_its_mode(old, new, current):
            if not self._keeps_later_work or not new or new.mode == current.mode:
                self._put_mode(path, old, current)
        elif old and old.gap:
            if old.gap not in NEVER_MISSED or (old.is_folder and old.gap == REGENERABLE):
                self._take_back_unheld(path, old, new)
        elif old is None and new and current and new.is_folder and current.is_folder:
            for inner in (path, *(self._tree.below(path) if new.gap else ())):
                self.put(inner, None)
        elif not self._keeps_later_work or is_same(new, current) or plan.wish.only_missing:
            self.put(path, old)
        elif merged := self._merged(old, new, current):
            if not is_same(merged, current):
                plan.merged.add(path)
                self.put(path, merged)
        elif not (old and current and is_git_data(path) and (path.endswith("/index") or is_byproduct(path))):
            since = "deleted" if current is None else "made again" if new is None else "changed"
            plan.conflicts[path] = f"{since} since"

    def _needs_only_its_mode(self, old: Entry, new: Entry | None, current: Entry) -> bool:
        """That takes no copy, so it works for a file that was too large or has become unreadable."""
        has_no_copy = old.gap or (current.gap == UNREADABLE and old.mode != current.mode)
        if not has_no_copy or old.gap in NEVER_MISSED or not (stat.S_ISREG(old.mode) and stat.S_ISREG(current.mode)):
            return False
        return old.identity is not None and old.identity in (current.identity, new and new.identity)

    def _put_mode(self, path: str, old: Entry, current: Entry) -> None:
        if old.mode != current.mode and not self._plan.wish.only_missing:
            self._plan.modes[path] = stat.S_IMODE(old.mode)

    def _take_back_unheld(self, path: str, old: Entry, new: Entry | None) -> None:
        """There is no copy of it, but the file itself may still be there."""
        plan, current, name = self._plan, self._now.get(path), self._names.get(old.identity)
        is_replaceable = not current or (not (current.gap or current.is_folder) and is_same(new, current))
        if not name:
            plan.never_held[path] = why_not_held(old)
        elif name in self._old or name in plan.moves.values() or plan.wish.only_missing or not is_replaceable:
            plan.failures[path] = f"{why_not_held(old)}; the same file is now {name}"
        else:
            plan.moves[path] = name
            self._put_mode(path, old, self._now[name])

    @cached_property
    def _names(self) -> dict[object, str]:
        return {entry.identity: path for path, entry in self._now.items() if entry.identity}

    def _take_back_unseen(self, path: str, old: Entry | None, folder: str) -> None:
        """What stands in a folder that is left out now cannot be saved, so only what is missing comes back."""
        if old is None or old.gap:
            return
        plan, why = self._plan, self._now[folder].gap
        if why == UNREADABLE:
            plan.failures[f"{folder}/"] = "its files are unreadable. Once its mode is back, repeat this undo for them"
        elif why != REGENERABLE:
            plan.failures[path] = f"its folder is {why}, so what stands there now cannot be saved first"
        else:
            plan.left[f"{folder}/"] = "regenerable now, so only the files that it lacks come back"
            if not os.path.lexists(plan.layout.locate(path)):
                plan.writes[path] = old

    def _make_way_to(self, path: str) -> bool:
        plan = self._plan
        if is_at_or_below(path, self._closed_now):
            return True
        for folder in reversed(list(folders_above(path))):
            current = self._now.get(folder)
            if folder in plan.writes or (current and current.is_folder):
                continue
            if current and plan.wish.only_missing:
                return False
            if current and self._keeps_later_work and folder not in plan.removals:
                plan.conflicts[folder] = "no longer a folder"
                return False
            if current and not self._can_go(folder, [folder]):
                return False
            plan.removals.pop(folder, None)
            plan.writes[folder] = was if (was := self._old.get(folder)) and was.is_folder else Entry(PLAIN_FOLDER)
        return True

    def _clear(self, path: str) -> bool:
        """Make sure that what stands there now can give way."""
        plan, current = self._plan, self._now.get(path)
        if current is None or (current.is_folder and plan.writes[path].is_folder):
            return True
        inside = list(self._tree.below(path))
        if self._keeps_later_work and not all(inner in plan.removals for inner in inside):
            plan.conflicts[path] = "a folder with later work stands there"
            return False
        if not self._can_go(path, [path, *inside]):
            return False
        plan.removals |= {inner: self._now[inner] for inner in inside}
        return True

    def _can_go(self, path: str, parts: list[str]) -> bool:
        if unsaved := [part for part in parts if self._now[part].gap]:
            self._plan.unsaved.update(unsaved)
            why = why_not_held(self._now[unsaved[0]])
            self._plan.failures[path] = f"what stands there now cannot be saved first: {why}. Move it away"
        return not unsaved

    def _merged(self, old: Entry | None, new: Entry | None, current: Entry | None) -> Entry | None:
        if not (old and new and current) or not all(stat.S_ISREG(e.mode) and not e.gap for e in (old, new, current)):
            return None
        mode = old.mode if current.mode == new.mode else current.mode
        if current.content in (new.content, old.content) or old.content == new.content:
            return (current if old.content == new.content else old)._replace(mode=mode)
        with suppress(*GIT_FAILURES), tempfile.TemporaryDirectory(prefix="vz-merge-") as folder:
            for name, entry in (("now", current), ("after", new), ("before", old)):
                if (text := text_of(entry, self._plan.contents.read)) is None:
                    return None
                Path(folder, name).write_bytes(text)
            words = ["merge-file", "--stdout", "now", "after", "before"]
            with suppress(subprocess.CalledProcessError):
                return self._plan.contents.made(run_git(folder, words, NO_DEADLINE, {"GIT_DIR": os.devnull}), mode)
        return None
