"""What an undo is asked for, and what it would change."""

from dataclasses import dataclass, field
from typing import Literal

from verzeta_cli.workspace.journal.entries import State
from verzeta_cli.workspace.journal.layout import Layout, is_git_data
from verzeta_cli.workspace.undo.contents import Contents


@dataclass(frozen=True)
class Wish:
    """The kinds, and what `id` is for each:

    step: take back this step alone. state: go back to how this step left things. snapshot: restore this one.
    paths: bring each back from the last step that changed it, up to this one.
    """

    kind: Literal["step", "state", "snapshot", "paths"]
    id: int
    paths: tuple[str, ...] = ()  # with any, git's state stays as it is
    only_missing: bool = False
    name: str = ""  # such as "step 7"
    about: str = ""  # when that was, and its command

    @property
    def title(self) -> str:
        return f"{self.name}, {self.about}" if self.about else self.name


@dataclass
class UndoPlan:
    wish: Wish
    layout: Layout
    contents: Contents
    now: State
    writes: State = field(default_factory=dict)
    removals: State = field(default_factory=dict)
    moves: dict[str, str] = field(default_factory=dict)  # by old name, the present one of a file that is not held
    modes: dict[str, int] = field(default_factory=dict)  # the permissions to give files that cannot be rewritten
    merged: set[str] = field(default_factory=set)  # of the writes, those that keep later edits
    git_lines: list[str] = field(default_factory=list)  # what the changes to git's own files mean
    notes: list[str] = field(default_factory=list)
    # Each by path, with the reason.
    conflicts: dict[str, str] = field(default_factory=dict)  # with any, nothing is done
    failures: dict[str, str] = field(default_factory=dict)  # held, and cannot be put in place
    never_held: dict[str, str] = field(default_factory=dict)
    left: dict[str, str] = field(default_factory=dict)  # made or changed since, and stays
    unsaved: set[str] = field(default_factory=set)  # in the way, and not held so far

    @property
    def paths(self) -> set[str]:
        return {*self.writes, *self.removals, *self.moves, *self.modes}

    @property
    def is_empty(self) -> bool:
        return not self.paths

    @property
    def missing(self) -> State:
        return _files({path: entry for path, entry in self.writes.items() if path not in self.now})

    @property
    def overwritten(self) -> State:
        return _files(
            {path: entry for path, entry in self.writes.items() if path in self.now and path not in self.merged}
        )

    @property
    def removed(self) -> State:
        return _files(self.removals)

    def loses_no_more_than(self, shown: "UndoPlan") -> bool:
        lost, agreed = ({*plan.overwritten, *plan.removed, *plan.moves, *plan.git_lines} for plan in (self, shown))
        return lost <= agreed and not self.conflicts


def _files(entries: State) -> State:
    """A repository inside the project shows as its `.git` folder alone."""
    return {
        path: entry
        for path, entry in entries.items()
        if not is_git_data(path) or (path.endswith("/.git") and not is_git_data(path.removesuffix("/.git")))
    }
