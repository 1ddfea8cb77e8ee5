"""`vz snapshot`: save, list, compare and restore snapshots of the project."""

import math

import click

from verzeta_cli.cli.here import caller_here, hidden_from_caller, path_in_project, required_project
from verzeta_cli.cli.history_selection import MOMENT
from verzeta_cli.cli.log import show_patch
from verzeta_cli.cli.output import Record, json_option, say, show, show_listing
from verzeta_cli.cli.parameters import dry_run_option, yes_option
from verzeta_cli.cli.restoring import confirm_and_undo, only_missing_option
from verzeta_cli.cli.verb_group import VerbGroup
from verzeta_cli.config.cache import load_settings
from verzeta_cli.errors import VzError
from verzeta_cli.state.ancestry import refuse_if_guarded
from verzeta_cli.text.phrases import counted, size_text
from verzeta_cli.text.terminal import visible
from verzeta_cli.text.timestamps import local_time
from verzeta_cli.workspace.journal import snapshots
from verzeta_cli.workspace.journal.entries import Difference, names_of
from verzeta_cli.workspace.journal.freeing import free_room
from verzeta_cli.workspace.journal.patches import patch_lines
from verzeta_cli.workspace.journal.snapshots import Snapshot
from verzeta_cli.workspace.journal.store import Store, has_store
from verzeta_cli.workspace.undo.plan import Wish
from verzeta_cli.workspace.undo.planning import plan_for
from verzeta_cli.workspace.undo.undoing import planned, snapshot_wish, up_to_date

_id_and_paths = click.argument("words", metavar="[ID] [PATH]...", nargs=-1, type=click.Path(readable=False))


@click.group("snapshot", cls=VerbGroup)
def command() -> None:
    """Name moments of the journal, restore them, and free room."""


@command.command()
@click.option("-m", "--message", default="saved by hand", metavar="TEXT", help="What the listing says of it.")
@click.option("--ignored", is_flag=True, help="Let its restore overwrite ignored files too.")
@json_option
def save(message: str, ignored: bool, as_json: bool) -> None:
    """Take a snapshot now."""
    snapshot = snapshots.take(required_project(), message, "saved", caller_here().agent, of_all=ignored)
    show(_record(snapshot), as_json, _saved_lines)


def _saved_lines(record: Record) -> list[str]:
    held = f"Snapshot {record['id']} holds {counted(record['files'], 'file')} ({size_text(record['size'])})."
    return [held, *(f"Not covered: {gap}" for gap in record["not_covered"])]


@command.command("ls")
@click.option("--all", "everything", is_flag=True, help="Those of the main checkout and of every task.")
@json_option
def list_snapshots(everything: bool, as_json: bool) -> None:
    """List the project's snapshots, oldest first."""
    records = [_record(snapshot) for snapshot in snapshots.of_project(required_project(), everything)][::-1]
    if not as_json:
        records = [{**record, "not_covered": "; ".join(record["not_covered"])} for record in records]
    columns = ("id", "time", *(["project"] if everything else []), "agent", "files", "label", "not_covered")
    show_listing(records, columns, as_json, when_empty="This project has no snapshot yet.")


@command.command()
@_id_and_paths
@click.option("-p", "--patch", is_flag=True, help="Show the changed lines.")
@json_option
def diff(words: tuple[str, ...], patch: bool, as_json: bool) -> None:
    """List what has changed since a snapshot, by default the last one."""
    if patch and as_json:
        raise click.UsageError("Give --patch or --json, not both.")
    with up_to_date(_project_with_store()) as store, store.reading():
        plan = plan_for(store, _wish(store, words))
        if patch:
            paths = plan.missing | plan.overwritten | plan.removed
            files = {path: Difference(plan.writes.get(path), plan.now.get(path)) for path in paths}
            show_patch(
                patch_lines(store, read=plan.contents.read, hides=hidden_from_caller(required_project()))(files, [""])
            )
            return
    changes = {"deleted": plan.missing, "changed": plan.overwritten, "added": plan.removed}
    records = [{"path": name, "change": change} for change in changes for name in names_of(changes[change]).values()]
    records += [{"path": path, "change": "changed"} for path in plan.failures if path in plan.now]
    records.sort(key=lambda record: record["path"])
    show_listing(records, ("change", "path"), as_json, when_empty="No file has changed.")


@command.command()
@_id_and_paths
@dry_run_option
@yes_option
@only_missing_option
def restore(words: tuple[str, ...], dry_run: bool, yes: bool, only_missing: bool) -> None:
    """Restore a snapshot, by default the last one. With paths, only those, and nothing of git's state."""
    refuse_if_guarded()
    with up_to_date(_project_with_store()) as store:
        wish = _wish(store, words, only_missing)
        if (project := snapshots.find(store, wish.id).project) != store.project and not wish.paths:
            raise VzError(
                f"snapshot {wish.id} is of {visible(project)}. Restore it there, name the paths "
                "to take from it, or make a task of it with `vz task fork`."
            )
        confirm_and_undo(store, planned(store, wish), yes, dry_run)


@command.command()
@click.option("--older-than", metavar="WHEN", type=MOMENT, help="Drop what is older than this, such as 2d.")
@click.option("--all", "everything", is_flag=True, help="Drop it all: nothing so far can be undone afterwards.")
def prune(older_than: float | None, everything: bool) -> None:
    """Free room in this repository's store. It works on a full disk too.

    With no option, it drops the older half of the steps and snapshots, but not the last snapshot, the start of
    the last run or discarded tasks.
    """
    if everything and older_than is not None:
        raise click.UsageError("Give --older-than or --all, not both.")
    refuse_if_guarded()
    project = required_project()
    if not has_store(project):
        say("Nothing has been recorded here yet.")
        return
    done = free_room(project, load_settings(project), math.inf if everything else older_than)
    dropped = f"{counted(done.steps, 'step')} and {counted(len(done.snapshots), 'snapshot')}"
    say(f"Dropped {dropped}, which freed {size_text(done.freed)}.")
    say(*(f"That was the only copy left of: {each.label}" for each in done.snapshots if each.kind == "discard"))


def _project_with_store() -> str:
    if not has_store(project := required_project()):
        raise _no_snapshot(project)
    return project


def _no_snapshot(project: str) -> VzError:
    return VzError(f"{visible(project)} has no snapshot yet. Take one with: vz snapshot save")


def _wish(store: Store, words: tuple[str, ...], only_missing: bool = False) -> Wish:
    has_id = bool(words) and words[0].isascii() and words[0].isdecimal()
    snapshot = snapshots.find(store, int(words[0][:20])) if has_id else next(snapshots.newest_first(store), None)
    if snapshot is None:
        raise _no_snapshot(store.project)
    return snapshot_wish(snapshot, tuple(path_in_project(store.project, word) for word in words[has_id:]), only_missing)


def _record(snapshot: Snapshot) -> Record:
    return {
        "id": snapshot.id,
        "time": local_time(snapshot.time),
        "project": snapshot.project,
        "agent": snapshot.agent,
        "label": snapshot.label,
        "head": snapshot.head,
        "branch": snapshot.branch and snapshot.branch.removeprefix("refs/heads/"),
        "files": snapshot.files,
        "size": snapshot.size,
        "not_covered": snapshot.not_covered,
    }
