"""`vz log`: the steps that changed the project."""

import os
import sys
from collections.abc import Iterable, Iterator
from itertools import islice

import click

from verzeta_cli.cli.here import hidden_from_caller, path_in_project, required_project
from verzeta_cli.cli.history_selection import MOMENT
from verzeta_cli.cli.output import Record, json_option, say, show_json, warn
from verzeta_cli.state.ancestry import refuse_if_guarded
from verzeta_cli.text.phrases import first_few
from verzeta_cli.text.terminal import harmless
from verzeta_cli.workspace.journal import PATIENCE, send
from verzeta_cli.workspace.journal.patches import patch_lines
from verzeta_cli.workspace.journal.steps import Step, find_run, listed_names, steps_of
from verzeta_cli.workspace.journal.store import has_store, opened_store

_ON_A_TERMINAL, _FILES_SHOWN = 20, 20
_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command("log")
@click.argument("words", metavar="[PATH]...", nargs=-1, type=click.Path(readable=False))
@click.option("--run", metavar="ID", help="Only the steps of this run. The start of its id will do.")
@click.option("--since", metavar="WHEN", type=MOMENT, help="Only those from then on, such as 2h or 2026-03-01.")
@click.option(
    "-n", "--limit", metavar="N", type=click.IntRange(0, 2**62), help="Only the last N. Default: 20 on a terminal."
)
@click.option("-p", "--patch", is_flag=True, help="Show the changed lines.")
@click.option("--ignored", is_flag=True, help="With -p, also those of ignored files. An agent may not use this.")
@json_option
def command(
    words: tuple[str, ...], run: str | None, since: float | None, limit: int | None, patch: bool, ignored: bool,
    as_json: bool,
) -> None:  # fmt: skip
    """List the steps that changed files, oldest first.

    With a PATH, it tells that file's or folder's story. `vz undo STEP` takes one back.
    """
    if ignored:
        refuse_if_guarded()
    project = required_project()
    paths = [path_in_project(project, word) for word in words] or [""]
    is_for_eyes = sys.stdout.isatty() and not as_json
    if not has_store(project):
        show_json([]) if as_json else say(*["Nothing has been recorded here yet."] * is_for_eyes)
        return
    if error := send(project, {"seconds": PATIENCE, "never_prunes": True}).get("error"):
        warn(f"the latest changes are missing: {error}")
    if limit is None and is_for_eyes and not (run or since):
        limit = _ON_A_TERMINAL
    with opened_store(project) as store, store.reading():
        found = steps_of(store, since=since, paths=paths, newest_first=True, run=run and find_run(store, run)[0])
        steps = list(islice((step for step in found if step.is_worth_listing), limit))[::-1]
        patches = patch_lines(store, ignored, hides=hidden_from_caller(project))
        if as_json:
            records = (
                each.as_record(paths) | ({"patch": "\n".join(patches(each.files, paths))} if patch else {})
                for each in steps
            )
            show_json(list(records))
            return
        for step in steps:
            say(*_lines(step.as_record(paths), step.title, _FILES_SHOWN if is_for_eyes else None))
            show_patch(patches(step.files, paths) if patch else ())
    if is_for_eyes and len(steps) in (0, limit):
        say(f"These are the last {limit}. For more: vz log -n N" if steps else "No step matches.")


def summary_of(step: Step) -> str:
    names = first_few(list(listed_names(step.files).values())) or f"git: {first_few(step.git)}"
    return f"{step.id:>5}  {step.title[:60]}  ({names})"


def show_patch(lines: Iterable[str]) -> None:
    """A pipe gets the file's own bytes."""
    for line in lines:
        if sys.stdout.isatty():
            click.secho(harmless(line), fg=_COLOURS.get(line[:1]) if "NO_COLOR" not in os.environ else None)
        else:
            click.echo(os.fsencode(line))


def _lines(step: Record, title: str, most: int | None) -> Iterator[str]:
    yield "  ".join(filter(None, (str(step["id"]), step["time"], step["agent"], title)))
    yield from (f"    {change['change']:<8} {change['path']}" for change in step["changes"][:most])
    if most and len(step["changes"]) > most:
        yield f"    and {len(step['changes']) - most:,} more"
    if step["git"]:
        yield f"    git      {first_few(step['git'])}"
    yield from (f"    not held: {gap}" for gap in step["not_held"][:most])
    if step["shared"]:
        yield "    Other commands were running too, and some of this may be theirs."
