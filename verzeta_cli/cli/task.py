"""`vz task`: a branch and a worktree for each piece of work."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from verzeta_cli.cli.here import caller_here, hidden_from_caller, layers_of, required_project
from verzeta_cli.cli.output import Record, json_option, say, show_json, show_listing, warn
from verzeta_cli.cli.parameters import TRUST_LEVEL, yes_option
from verzeta_cli.cli.verb_group import VerbGroup
from verzeta_cli.config.editor import editing_config
from verzeta_cli.errors import VzError
from verzeta_cli.policy.places import checkout_of_task, task_folders
from verzeta_cli.policy.settings import Settings
from verzeta_cli.runner import job_control, jobs_file
from verzeta_cli.shell.values import is_within
from verzeta_cli.state.ancestry import refuse_if_guarded
from verzeta_cli.text.terminal import harmless, visible
from verzeta_cli.workspace.tasks import landing, making, merging, preparing
from verzeta_cli.workspace.tasks.changes import changes_of
from verzeta_cli.workspace.tasks.task import (
    BROKEN,
    MISSING,
    UNFINISHED,
    UNPREPARED,
    USABLE,
    Task,
    checkout_for,
    task_named,
    tasks_of,
    why_not_beside,
)
from verzeta_cli.workspace.tasks.user_git import branch_of

COLUMNS = ("name", "state", "branch", "changes", "jobs", "trust", "path")
DECLINED = 1

_trust_option = click.option(
    "--trust", type=TRUST_LEVEL, help="Its own level: supervised, normal, full_auto or unattended."
)
_setup_option = click.option("--no-setup", is_flag=True, help="Do not run the task.setup command.")


@click.group("task", cls=VerbGroup)
def command() -> None:
    """Give each piece of work its own branch and worktree."""


@command.command()
@click.argument("name")
@click.option("--from", "revision", metavar="REF", help="The commit to start from. Default: HEAD.")
@_trust_option
@_setup_option
def new(name: str, revision: str | None, trust: str | None, no_setup: bool) -> None:
    """Make the branch vz/NAME, and a worktree for it beside the checkout.

    It gets the ignored files that the setting task.copy names, and then task.setup is run in it.
    """
    checkout = _checkout_to_change()
    with _claiming(checkout, name) as task:
        if not _resumes_setup(task, trust):
            _make(task, required_project(), revision, trust)
    _set_up(task, skip=no_setup)
    _announce(task)


def ready_task(project: str, name: str) -> Task:
    """The task for `vz run`, made if there is none."""
    with _claiming(checkout_for(project), name) as task:
        if not task.exists():
            _make(task, project)
            click.echo(f"vz: made task {name}, on the branch {task.branch}, in {visible(task.path)}", err=True)
        task.require()
    _set_up(task)
    return task


@command.command()
@json_option
def ls(as_json: bool) -> None:
    """List the tasks, with their changed files and running jobs counted."""
    records = [_record(task) for task in tasks_of(checkout_for(required_project()))]
    show_listing(records, COLUMNS, as_json, when_empty="There are no tasks. Make one: vz task new NAME")


@command.command()
@click.argument("name", required=False)
@click.option("--stat", is_flag=True, help="Only count the changed lines of each file.")
@json_option
def diff(name: str | None, stat: bool, as_json: bool) -> None:
    """Show all that a task has changed: committed, uncommitted and untracked.

    Inside a task, NAME may be left out.
    """
    project = required_project()
    if name is None and not checkout_of_task(project):
        raise click.UsageError("Give a task's name. `vz task ls` lists them.")
    task = task_named(checkout_for(project), os.path.basename(project) if name is None else name)
    task.require()
    on_terminal = sys.stdout.isatty()
    with changes_of(task) as changes:
        files = changes.files() if as_json else {}
        if (
            caller_here().confinement
            and not (as_json or stat)
            and any(map(hidden_from_caller(project), changes.files()))
        ):
            raise VzError("the task has changed a file that the sandbox hides. Use --stat, or git in the task.")
        text = "" if as_json else changes.summary() if stat else changes.patch(binary=not on_terminal)
    if as_json:
        show_json([{"path": path, "change": change} for path, change in files.items()])
    elif on_terminal:
        shown = harmless(text or f"Task {task.name} has no changes.")
        click.echo(shown.encode(sys.stdout.encoding, "backslashreplace"))
    elif text:
        click.echo(os.fsencode(text))  # exact, for `git apply`
    for path in changes.nested:
        warn(f"{path} is a repository of its own, and is not shown.")


@command.command()
@click.argument("name")
@click.option("-m", "--message", metavar="TEXT", help="For the commit that takes its uncommitted work.")
def merge(name: str, message: str | None) -> None:
    """Merge a task, uncommitted work included, into the main checkout's branch.

    On a conflict, or with uncommitted changes in the main checkout, it changes nothing and exits with 1.
    """
    checkout = _checkout_to_change()
    with making.changing_tasks(checkout):
        task = task_named(checkout, name)
        _settle_merges(checkout)
        task.require()
        done = merging.merge(task, message)
    for text in done.left_out:
        warn(text)
    if done.commit is None:
        say(f"Nothing to merge: {done.into} has all of task {name}.")
        return
    if done.committed_work:
        say(f"Committed the uncommitted work of task {name}.")
    say(f"Merged task {name} into {done.into}, now at {done.commit[:12]}. To remove the task: vz task discard {name}")
    if done.moves_submodules:
        say("It moves a submodule. To check that out here: git submodule update --init --recursive")


@command.command()
@click.argument("name")
@yes_option
def discard(name: str, yes: bool) -> None:
    """Stop a task's jobs, take a snapshot, and remove its worktree and branch."""
    from verzeta_cli.workspace.tasks import discarding

    def accept_loss(not_covered: list[str]) -> None:
        for text in not_covered:
            warn(f"not in the snapshot: {text}")
        if not yes:
            _confirm("That cannot be brought back. Discard all the same?", task)

    checkout = _checkout_to_change()
    task = task_named(checkout, name)
    task.require(MISSING, UNFINISHED)
    if not yes and not task.is_interrupted:
        record = _record(task)
        _confirm(f"Discard task {name} (changed files: {record['changes'] or 0}, jobs: {record['jobs']})?", task)
    with making.changing_tasks(checkout):
        task.require(MISSING, UNFINISHED)
        _settle_merges(checkout)
        making.undo_making(task)
        if not task.exists():
            _reset_choices(task)
            say(f"Discarded task {name}, which was only partly made.")
            return
        if not task.is_interrupted:
            job_control.stop(jobs := jobs_file.running_jobs(task.path))
            say(*(f"Stopped job {job.label}." for job in jobs))
            discarding.begin(task, accept_loss)
        _finish_discard(task)


@command.command()
@click.argument("name")
@click.argument("new_name", metavar="NEW")
@click.option("--at", metavar="SNAPSHOT", type=click.IntRange(0, 2**62), help="As it was then, even if discarded.")
@_trust_option
@_setup_option
def fork(name: str, new_name: str, at: int | None, trust: str | None, no_setup: bool) -> None:
    """Make a task from another's state, uncommitted work included."""
    from verzeta_cli.workspace.tasks import forking

    checkout = _checkout_to_change()
    with _claiming(checkout, new_name) as task:
        source = task_named(checkout, name)
        if not _resumes_setup(task, trust):
            with forking.fork(source, task, at) as not_copied:
                _complete(task, trust, not_copied)
    _set_up(task, skip=no_setup)
    _announce(task)


def _checkout_to_change() -> str:
    refuse_if_guarded()
    checkout = checkout_for(required_project())
    layers_of(checkout)  # a broken config stops the verb before the change
    return checkout


@contextmanager
def _claiming(checkout: str, name: str) -> Iterator[Task]:
    """The task of this name, once all that an interrupted verb left of it is cleared away."""
    with making.changing_tasks(checkout):
        making.undo_making(task := task_named(checkout, name))
        if task.is_interrupted:
            _finish_discard(task, aside=True)
        yield task_named(checkout, name)


def _make(task: Task, project: str, revision: str | None = None, trust: str | None = None) -> None:
    with making.new_task(task, making.starting_commit(project, revision)):
        _complete(task, trust, preparing.copy_ignored_files(task, _settings(task).task_copy))


def _complete(task: Task, trust: str | None, not_copied: list[str]) -> None:
    """The last steps before a new task counts."""
    _reset_choices(task, trust)
    if _settings(task).task_setup:
        task.note("setup").write()
    for text in not_copied:
        warn(f"not copied: {text}")
    if any(term.key.startswith("task.") for term in layers_of(task.checkout).waiting_terms):
        warn("the [task] settings of .vz.toml were not used. They wait for: vz config accept")
    if is_within(task.folder, task.checkout):
        warn(
            f"the folder around the checkout {why_not_beside(task.checkout)}, so the task lies inside it, where test "
            f"runners may find its files. To have new tasks elsewhere, make the folder {task_folders(task.checkout)[0]}"
        )


def _settings(task: Task) -> Settings:
    """Those of the main checkout, which the task's agent cannot write."""
    return layers_of(task.checkout).settings


def _resumes_setup(task: Task, trust: str | None) -> bool:
    if task.state != UNPREPARED:
        return False
    warn(f"task {task.name} is there already and keeps its files. Only its set-up was left to do.")
    if trust:
        _reset_choices(task, trust)
    return True


def _set_up(task: Task, *, skip: bool = False) -> None:
    def announce(line: str) -> None:
        click.echo(f"vz: setting up task {task.name}: {visible(line)}", err=True)

    preparing.set_up(task, "" if skip else _settings(task).task_setup, announce)


def _settle_merges(checkout: str) -> None:
    for name, has_landed in landing.settle_interrupted(checkout).items():
        warn(f"a merge of task {name} was interrupted, and is now {'complete' if has_landed else 'taken back'}.")


def _finish_discard(task: Task, *, aside: bool = False) -> None:
    """`aside` is for another verb, whose output is not to be mixed with this."""
    from verzeta_cli.workspace.tasks import discarding

    with discarding.finishing(task) as done:
        _reset_choices(task)
        lines = [f"Discarded task {task.name}."]
        if done.kept_branch:
            reason = "it has commits that the task had left, or is checked out elsewhere"
            lines += [f"The branch {task.branch} stays: {reason}."]
        if done.kept_submodules:
            lines += [f"Its submodules have commits that no remote has. They stay in {done.kept_submodules}"]
        if done.snapshot is not None:
            new_name = "NEW" if done.kept_branch or aside else task.name
            lines += [f"To bring it back: vz task fork {task.name} {new_name} --at {done.snapshot}"]
        if aside:
            warn(f"finished an interrupted discard. {' '.join(lines)}")
        else:
            say(*lines)


def _reset_choices(task: Task, trust: str | None = None) -> None:
    """What the user chose for a task must not pass to a later one of the same name."""
    if task.path in layers_of(None).user.projects:
        for choice in ("trust", "accepted"):
            with editing_config() as editor:
                editor.unset_for_project(task.path, choice)
    if trust:
        with editing_config() as editor:
            editor.set_for_project(task.path, "trust", trust)


def _announce(task: Task) -> None:
    say(
        f"Made task {task.name}, on the branch {task.branch}, in {task.path}",
        f"Start an agent there: vz run --task {task.name} AGENT",
    )


def _confirm(question: str, task: Task) -> None:
    if not sys.stdin.isatty():
        raise VzError(f"task {task.name} was kept: there is no terminal to ask on. Add --yes to discard it.")
    if not click.confirm(question):
        raise VzError(f"task {task.name} was kept.", DECLINED)


def _record(task: Task) -> Record:
    state, base, changed, trust = task.state, None, None, None
    try:
        if state in USABLE:
            with changes_of(task) as changes:
                base, changed = changes.base, len(changes.files())
    except VzError as error:  # one damaged task does not hide the others
        state = BROKEN
        warn(str(error))
    if task.note("merge").exists():
        warn(f"a merge of task {task.name} is under way or was interrupted. To finish it: vz task merge {task.name}")
    try:
        trust = layers_of(task.path).settings.trust
    except VzError as error:
        warn(str(error))
    return {
        "id": task.name,
        "name": task.name,
        "state": state,
        "path": task.path,
        "branch": branch_of(task.path) if state in USABLE else task.branch,
        "base": base,
        "changes": changed,
        "jobs": len(jobs_file.running_jobs(task.path)),
        "trust": trust,
    }
