"""A repository's tasks: their names, where they are, and whether they can be used."""

import os
import re
import shlex
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

from verzeta_cli import system
from verzeta_cli.errors import VzError
from verzeta_cli.policy.places import checkout_of_task, task_folders
from verzeta_cli.state.project import git_folder_elsewhere, path_in, project_around
from verzeta_cli.text.terminal import visible
from verzeta_cli.workspace.tasks.folders import is_direct, names_in
from verzeta_cli.workspace.tasks.notes import Note
from verzeta_cli.workspace.tasks.user_git import git

READY, UNPREPARED, UNFINISHED, MISSING, BROKEN = "ready", "unprepared", "unfinished", "missing", "broken"
USABLE = (READY, UNPREPARED)  # all its files are there
Topic = Literal["making", "setup", "merge", "discard"]
_NAME = re.compile(r"(?!.*\.\.)[A-Za-z0-9][A-Za-z0-9._-]{0,63}(?<!\.)(?<!\.lock)")


@dataclass(frozen=True)
class Task:
    checkout: str
    folder: str  # the one that holds its worktree
    name: str

    def __post_init__(self) -> None:
        if not _NAME.fullmatch(self.name):
            raise VzError(
                f"'{visible(self.name)}' cannot be a task's name. Use up to 64 of A-Z a-z 0-9 . _ -, starting with a "
                "letter or digit, with no '..' and no '.' or '.lock' at the end."
            )

    @property
    def path(self) -> str:
        return f"{self.folder}/{self.name}"

    @property
    def branch(self) -> str:
        return f"vz/{self.name}"

    @property
    def records(self) -> str:
        return _records_of(self.folder)

    @property
    def base_file(self) -> str:
        """Holds the commit that it started from."""
        return f"{self.records}/bases/{self.name}"

    @property
    def trash(self) -> str:
        """Moving the worktree here is what discards the task. The folder goes last."""
        return f"{self.records}/trash/{self.name}"

    def note(self, about: Topic) -> Note:
        return Note(f"{self.records}/{about}/{self.name}.json")

    @cached_property
    def common_folder(self) -> str:
        return common_folder(self.checkout)

    @property
    def git_folder(self) -> str | None:
        """Where git keeps its HEAD, its index and its submodules."""
        return next((each for each, path in linked_worktrees(self.common_folder).items() if path == self.path), None)

    @property
    def is_interrupted(self) -> bool:
        """Whether it is being made or removed, or a verb was killed at that."""
        return self.note("making").exists() or os.path.lexists(self.trash)

    @property
    def state(self) -> str:
        if self.is_interrupted:
            return UNFINISHED
        if not os.path.lexists(self.path):
            return MISSING
        # Without a sound `.git` file, git would act on a checkout around it, or on any other.
        if checkout_of_task(self.path) != self.checkout or git_folder_elsewhere(self.path) != self.common_folder:
            return BROKEN
        if {"locked", "index"}.intersection(names_in(self.git_folder)) == {"locked"}:  # `git worktree add` was killed
            return UNFINISHED
        return UNPREPARED if self.note("setup").exists() else READY

    def exists(self) -> bool:
        return self in tasks_of(self.checkout)

    def require(self, *states: str) -> None:
        """Raise unless it exists, and is usable or in one of `states`."""
        if not self.exists():
            raise VzError(f"there is no task {self.name}. `vz task ls` lists them.")
        state, path = self.state, _word(self.path)
        if state in (*USABLE, *states):
            return
        if state == UNFINISHED:
            raise VzError(
                f"task {self.name} is only partly there: it is being made or discarded, or that was interrupted. "
                f"To clear it away: vz task discard {self.name}"
            )
        if state == MISSING:
            raise VzError(
                f"the folder of task {self.name} is gone. Drop the task with `vz task discard {self.name}`, "
                f"or get its commits back with: git worktree add -f {path} {self.branch}"
            )
        if checkout_of_task(self.path) != self.checkout:
            beside = task_folders(self.checkout)[0]
            raise VzError(
                f"the repository has moved, and task {self.name} has not. Move {_word(self.folder)} to "
                f"{_word(beside)}, then run: git worktree repair {_word(beside)}/*"
            )
        raise VzError(
            f"the folder of task {self.name} is not a worktree of this repository: its .git file is damaged, or "
            f"the repository has moved. Move the folder away, or run: git worktree repair {path}"
        )

    def require_no_links(self) -> None:
        """Before anything is written or removed there: a link can come with a cloned repository."""
        files = (self.path, self.base_file, *(self.note(topic).path for topic in get_args(Topic)))
        for folder in (*map(os.path.dirname, files), self.trash):
            if not is_direct(folder):
                raise VzError(f"{visible(folder)} is or lies behind a link, so it cannot hold tasks. Remove the link.")


def checkout_for(project: str) -> str:
    """The main checkout of the project's repository."""
    project = checkout_of_task(project) or project
    if not os.path.lexists(f"{project}/.git"):
        raise VzError(f"tasks need a git repository, and {visible(project)} is not the top of one. Run `git init`.")
    checkout, name = os.path.split(git_folder_elsewhere(project) or "")
    return checkout if name == ".git" else project


def common_folder(checkout: str) -> str:
    return system.real_path(os.path.join(checkout, git(checkout, "rev-parse", "--git-common-dir")))


def linked_worktrees(common: str) -> dict[str, str]:
    """Each one's path by its git folder, or "". `git worktree list` fails on one that is half made."""
    folders = (f"{common}/worktrees/{name}" for name in names_in(f"{common}/worktrees"))
    pointers = {folder: path_in(f"{folder}/gitdir") for folder in folders}
    return {
        folder: pointer and os.path.dirname(system.absolute_path(os.path.join(folder, pointer)))
        for folder, pointer in pointers.items()
    }


def task_named(checkout: str, name: str) -> Task:
    """The one that exists, or else the one that would be made."""
    beside, inside = task_folders(checkout)
    new = Task(checkout, beside if os.path.lexists(beside) or not why_not_beside(checkout) else inside, name)
    return next((task for task in tasks_of(checkout) if task.name == name), new)


def why_not_beside(checkout: str) -> str | None:
    """What makes the checkout's parent a bad place for its tasks."""
    parent = os.path.dirname(checkout)
    if not os.access(parent, os.W_OK):
        return "cannot be written"
    if os.path.ismount(checkout):  # in a container, all around the mounted checkout is thrown away
        return "is on another file system"
    if (outer := project_around(parent)) and os.path.lexists(f"{outer}/.git"):  # its `git clean` would take them
        return "belongs to another repository"
    return None


def tasks_of(checkout: str) -> list[Task]:
    """Also those of which only a trace is left."""
    places: list[tuple[str, str]] = []
    for folder in task_folders(checkout):
        records = _records_of(folder)
        names = [*names_in(folder), *names_in(f"{records}/bases"), *names_in(f"{records}/trash")]
        names += (name.removesuffix(".json") for name in names_in(f"{records}/making") if name.endswith(".json"))
        places += ((folder, name) for name in names)
    for path in linked_worktrees(common_folder(checkout)).values():
        owner = checkout_of_task(path)
        was_left_behind = owner and not os.path.lexists(f"{owner}/.git") and os.path.lexists(path)
        if owner == checkout or was_left_behind:
            places.append(os.path.split(path))
    tasks = [Task(checkout, folder, name) for folder, name in places if _NAME.fullmatch(name)]
    # Of two with one name, a folder counts before a trace.
    by_name = {task.name: task for task in sorted(tasks, key=lambda task: os.path.lexists(task.path))}
    return [by_name[name] for name in sorted(by_name)]


def _records_of(folder: str) -> str:
    """vz's own files about the tasks in `folder`. They lie outside the git folder, which a task's agent can write."""
    return folder.removesuffix("/worktrees") if folder.endswith("/worktrees") else f"{folder}/.vz"


def _word(path: str) -> str:
    return visible(shlex.quote(path))
