"""Make a task's branch and worktree, and take them away."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from verzeta_cli.errors import VzError
from verzeta_cli.shell.values import is_within
from verzeta_cli.text.terminal import visible
from verzeta_cli.workspace.git import cause_of
from verzeta_cli.workspace.tasks.folders import names_in, remove_if_empty, remove_tree
from verzeta_cli.workspace.tasks.locks import clear_stale_locks, holding
from verzeta_cli.workspace.tasks.notes import Note
from verzeta_cli.workspace.tasks.task import Task, common_folder, linked_worktrees, why_not_beside
from verzeta_cli.workspace.tasks.user_git import commit_named, git

_EXCLUDED = b"/.vz/"


@contextmanager
def changing_tasks(checkout: str) -> Iterator[None]:
    """Be the only one who makes, merges or removes a task of this repository."""
    try:
        with holding(common_folder(checkout)):
            yield
    except BrokenPipeError:
        raise  # the reader of the output has gone, which is no fault to mend
    except OSError as error:
        raise VzError(f"{visible(cause_of(error))}. Fix that, and run the command again.") from None


def starting_commit(project: str, revision: str | None) -> str:
    commit = commit_named(project, "HEAD" if revision is None else revision)
    if commit:
        return commit
    if revision is None:
        raise VzError("a task starts from a commit, and there is no commit here yet. Make one first.")
    raise VzError(f"'{visible(revision)}' names no commit in this repository.")


def tip_of(task: Task) -> str | None:
    return commit_named(task.checkout, f"refs/heads/{task.branch}")


def require_free(task: Task) -> None:
    if task.exists():
        task.require()
        raise VzError(f"task {task.name} already exists. Start an agent there: vz run --task {task.name} AGENT")
    if tip_of(task):
        raise VzError(f"the branch {task.branch} already exists. Choose another name, or rename that branch.")


@contextmanager
def new_task(task: Task, commit: str, base: str | None = None) -> Iterator[None]:
    """The task counts only once the block has ended well. `base` is what its changes count from, if not `commit`."""
    require_free(task)
    with _all_or_nothing(task, new_branch=commit):
        git(task.checkout, "branch", "--no-track", task.branch, commit, to_its_end=True)
        with open(task.base_file, "x") as file:
            file.write(f"{base or commit}\n")
        task.note("setup").drop()  # an earlier task's
        _add_worktree(task)
        yield


def revive(task: Task) -> None:
    """Give a task whose folder is gone a new one, with all that git still knows of it."""
    git_folder = task.git_folder
    with _all_or_nothing(task, keeps_git_folder=bool(git_folder)):
        if git_folder:
            os.mkdir(task.path)
            with open(f"{task.path}/.git", "wb") as pointer:
                pointer.write(os.fsencode(f"gitdir: {git_folder}\n"))
            git(task.path, "checkout-index", "--all")
        else:
            _add_worktree(task)


def _add_worktree(task: Task) -> None:
    adding = ("worktree", "add", "--quiet", "--force", "--no-checkout", task.path, task.branch)
    git(task.checkout, *adding, to_its_end=True)
    git(task.path, "read-tree", "--reset", "-u", "HEAD")


@contextmanager
def _all_or_nothing(task: Task, new_branch: str | None = None, keeps_git_folder: bool = False) -> Iterator[None]:
    prepare_folders(task)
    task.note("making").write(new_branch=new_branch, keeps_git_folder=keeps_git_folder)
    try:
        yield
    except BaseException:
        undo_making(task)
        raise
    task.note("making").drop()


def undo_making(task: Task) -> None:
    """Take away what an interrupted `new_task` or `revive` has left, if anything."""
    if not (note := task.note("making")).exists():
        return
    task.require_no_links()
    order = note.read()
    remove_tree(task.path)
    if not order["keeps_git_folder"]:
        remove_git_folder(task)
    if order["new_branch"]:
        clear_locks_since(note, task)
        remove_branch(task, order["new_branch"])
        remove_records(task)
    note.drop()
    tidy(task)


def clear_locks_since(note: Note, task: Task) -> None:
    main = git(task.checkout, "rev-parse", "--absolute-git-dir")
    folders = {task.common_folder, main, task.git_folder or main}
    worktrees = [task.checkout, *filter(None, linked_worktrees(task.common_folder).values())]
    clear_stale_locks(sorted(folders), worktrees, os.path.getmtime(note.path))


def remove_git_folder(task: Task) -> None:
    """In one step, since git stumbles over a part of one."""
    aside = f"{task.common_folder}/vz-removed"
    remove_tree(aside)
    for folder, path in linked_worktrees(task.common_folder).items():
        is_stillborn = os.path.basename(folder) == task.name and not path and "HEAD" not in names_in(folder)
        if path == task.path or is_stillborn:
            os.rename(folder, aside)
            remove_tree(aside)


def remove_branch(task: Task, tip: str | None) -> None:
    """Unless it has moved on from `tip`."""
    if tip and tip_of(task) == tip:
        git(task.checkout, "branch", "-D", task.branch, to_its_end=True)


def remove_records(task: Task) -> None:
    task.note("setup").drop()
    task.note("merge").drop()
    remove_tree(task.base_file)


def tidy(task: Task) -> None:
    """The last task takes the folder beside the checkout along, unless the user made that to have tasks there."""
    if not is_within(task.folder, task.checkout):
        remove_if_empty(*(f"{task.records}/{name}" for name in names_in(task.records)), task.records)
        if not why_not_beside(task.checkout):
            remove_if_empty(task.folder)


def prepare_folders(task: Task) -> None:
    task.require_no_links()
    for path in (task.path, task.base_file, task.trash):
        os.makedirs(os.path.dirname(path), exist_ok=True)
    if is_within(task.folder, task.checkout):
        _keep_out_of_status(task)


def _keep_out_of_status(task: Task) -> None:
    # Both, since `git clean -x` removes the first, and a `!` pattern in the project overrides the second.
    with suppress(FileExistsError), open(f"{task.records}/.gitignore", "x") as ignore:
        ignore.write("*\n")
    os.makedirs(f"{task.common_folder}/info", exist_ok=True)
    with open(f"{task.common_folder}/info/exclude", "a+b") as exclude:
        exclude.seek(0)
        before = exclude.read()
        if _EXCLUDED not in before.splitlines():
            exclude.write((b"\n" if before[-1:].strip(b"\n") else b"") + _EXCLUDED + b"\n")
