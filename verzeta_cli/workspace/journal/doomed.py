"""Whether a command can destroy work in the project, and where it would remove even ignored files."""

import os

from verzeta_cli import system
from verzeta_cli.policy.places import TASKS_INSIDE
from verzeta_cli.policy.rules import stake_of
from verzeta_cli.policy.verdict import FILES, GIT, GUARDED, HELD
from verzeta_cli.shell.effects import DELETE, DELETE_TREE, Call
from verzeta_cli.shell.globbing import entries_of
from verzeta_cli.shell.values import FOUND, SOME_NUMBER, UNKNOWN, is_exact, is_within
from verzeta_cli.state.project import project_around

TYPE_CHECKING = False
if TYPE_CHECKING:
    from verzeta_cli.policy.rules.git_syntax import GitCommand
    from verzeta_cli.policy.subject import Subject
    from verzeta_cli.policy.verdict import Stake, Verdict

_DELETES = (DELETE, DELETE_TREE)
_PLAIN = "journal.not-held"  # its paths are what it deletes or overwrites


class Doomed:
    __slots__ = ("project", "is_destructive", "paths", "outside", "discards", "discards_in", "_takes_tasks")

    def __init__(self, project: str) -> None:
        self.project = project
        self.is_destructive = False
        self.paths: set[str] = set()  # relative to the project; all at or below these goes, ignored or not
        self.outside: set[str] = set()  # what it destroys in other places
        self.discards = ""  # the files that git picks to go: "untracked" or "changed"
        self.discards_in: set[str] = set()  # the real paths at and below which it picks them
        self._takes_tasks = False

    def add_part(self, stake: "Stake", class_: str, call: Call, deleted: list[str]) -> None:
        is_guarded = stake in (FILES, GIT) or class_ in (GUARDED, HELD)
        for path in deleted:
            folder = _surely_around(path) or self.project[: self.project.index("/") + 1]
            self._remove(folder)
            self._takes_tasks |= is_within(folder, f"{self.project}/.vz") or is_exact(path)
            if is_guarded:
                self._destroy_in(folder)
        if stake == FILES and not deleted:
            self._destroy_in(self.project)
        elif stake == GIT and not deleted:
            from verzeta_cli.policy.rules.git_syntax import read_command

            self._add_git(read_command(call.args, call))

    def of_other_projects(self) -> "list[Doomed]":
        """The other work trees in which it destroys: those that it aims at, and tasks inside what it removes."""
        others: dict[str, Doomed] = {}
        for path in self.outside:
            if (project := _nested_repository(path, path[: path.find("/") + 1])) and not is_within(self.project, path):
                others.setdefault(project, Doomed(project))._remove(path)
        tasks = f"{self.project}{TASKS_INSIDE}"
        for task in [f"{tasks}/{name}" for name in entries_of(tasks)] if self.is_destructive else ():
            for path in (f"{self.project}/{each}".rstrip("/") for each in self.paths if self._takes_tasks):
                if is_within(task, path) or is_within(path, task):
                    others.setdefault(task, Doomed(task))._remove(path)
        return [other for project, other in others.items() if project == project_around(project)]

    def beyond_reach(self) -> list[str]:
        others = [other.project for other in self.of_other_projects()]
        outside = (path for path in self.outside if not any(is_within(path, other) for other in others))
        return [f"{path} (outside the project)" for path in sorted(outside)]

    def _add_git(self, command: "GitCommand") -> None:
        for target in command.targets({}):
            self._destroy_in(system.real_path(target) if is_exact(target) else self.project)
        is_known = is_exact(command.folder)
        folder = system.real_path(command.folder) if is_known else self.project
        if command.name not in ("branch", "update-ref", "stash"):
            self.discards = "untracked" if command.name == "clean" else "changed"
        options = command.options("-e --exclude -b -B -s --source", "--force")
        if (nested := _nested_repository(folder, self.project)) and is_within(nested, f"{self.project}/.vz"):
            self.outside.add(nested)
        forces = sum(name in ("-f", "--force") for name, _ in options.given)
        self._takes_tasks |= forces > 1 or command.name == "worktree"
        named = [
            system.real_path(os.path.join(folder, word))
            if is_known and is_exact(word) and not any(mark in word for mark in "*?[:")
            else self.project
            for word in options.operands or ["." if command.name == "clean" else ":/"]
        ]
        # An operand of `checkout` that is no file may be a branch, which changes the whole tree.
        takes_paths = command.name in ("clean", "restore") or (
            command.name == "checkout" and not forces and os.path.lexists(named[-1])
        )
        self.discards_in.update(named if takes_paths else [self.project])
        if command.name == "clean" and (options.has("-x", "-X", "-e", "--exclude") or forces > 1):
            for path in named:
                self._remove(path)
        elif command.name == "worktree":
            for word in filter(is_exact, options.operands[1:]):
                self._remove(path := system.real_path(os.path.join(folder, word)))
                self._destroy_in(path)

    def _remove(self, path: str) -> None:
        if is_within(self.project, path):
            self.paths.add("")
        elif is_within(path, self.project):
            self.paths.add(path[len(self.project) + 1 :])

    def _destroy_in(self, path: str) -> None:
        if is_within(path, self.project) or is_within(self.project, path):
            self.is_destructive = True
        if not is_within(path, self.project):
            self.outside.add(path)


def doomed_by(verdict: "Verdict", project: str) -> Doomed:
    doomed = Doomed(project)
    for finding in verdict.findings:
        call = finding.call
        accesses = [access for access in call.accesses if access.kind in _DELETES and not access.fresh]
        deleted = [path for access in accesses for path in access.places]
        doomed.add_part(
            finding.rule.stake, finding.class_, call, finding.paths if finding.rule.id == _PLAIN else deleted
        )
    return doomed


def doomed_by_request(subjects: "list[Subject]", project: str) -> Doomed:
    """The same from what a queued request has kept of its verdict."""
    doomed = Doomed(project)
    for subject in subjects:
        call = Call(subject.words, subject.cwd, "")
        call.variables = subject.variables
        doomed.add_part(subject.stake or stake_of(subject.rule), subject.class_, call, destroyed_by(subject))
    return doomed


def destroyed_by(subject: "Subject") -> list[str]:
    deleted = [path for kind, path in subject.targets if kind in _DELETES]
    return subject.paths if subject.rule == _PLAIN else deleted and deleted + subject.paths


def _surely_around(path: str) -> str:
    """The path, or the deepest folder that is known to hold it. "" stands for the root."""
    for mark in (FOUND, UNKNOWN, SOME_NUMBER):
        if mark in path:
            path = path.partition(mark)[0].rpartition("/")[0]
    return str(path)


def _nested_repository(folder: str, project: str) -> str | None:
    while folder != project and is_within(folder, project):
        if os.path.lexists(f"{folder}/.git"):
            return folder
        folder = os.path.dirname(folder)
    return None
