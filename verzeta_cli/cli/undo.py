"""`vz undo`: take back a step, bring back a file, or go back whole."""

import sys
from itertools import islice

import click

from verzeta_cli.cli.here import path_in_project, required_project
from verzeta_cli.cli.log import summary_of
from verzeta_cli.cli.output import say
from verzeta_cli.cli.parameters import dry_run_option, yes_option
from verzeta_cli.cli.restoring import confirm_and_undo, only_missing_option
from verzeta_cli.errors import VzError
from verzeta_cli.state.ancestry import refuse_if_guarded
from verzeta_cli.text.terminal import visible
from verzeta_cli.text.timestamps import local_time
from verzeta_cli.workspace.journal.steps import find_run, find_step, steps_of
from verzeta_cli.workspace.journal.store import Store, has_store
from verzeta_cli.workspace.undo.plan import UndoPlan, Wish
from verzeta_cli.workspace.undo.undoing import last_worth_undoing, planned, step_wish, up_to_date

_OFFERED = 10
_STEP = click.IntRange(1)


@click.command("undo")
@click.argument("words", metavar="[STEP] [PATH]...", nargs=-1, type=click.Path(readable=False))
@click.option("--to", metavar="STEP", type=_STEP, help="Go back whole, to how this step left the project.")
@click.option("--before", metavar="STEP", type=_STEP, help="Go back whole, to just before this step.")
@click.option(
    "--run", metavar="[ID]", is_flag=False, flag_value="", help="Go back whole, to the start of this run or the last."
)
@dry_run_option
@yes_option
@only_missing_option
def command(
    words: tuple[str, ...], to: int | None, before: int | None, run: str | None, dry_run: bool, yes: bool,
    only_missing: bool,
) -> None:  # fmt: skip
    """Take back a step, bring back a file, or go back whole.

    A STEP from `vz log` is taken back alone, and later work is kept. A PATH comes back from the last step that removed
    or changed it. With neither, a terminal offers the recent steps; otherwise it goes back to before the last
    destructive command, or else takes back the last step. It shows its plan first, and can itself be undone.
    """
    whole = [option for option in (to, before, run) if option is not None]
    if len(whole) > 1:
        raise click.UsageError("Give only one of --to, --before and --run.")
    refuse_if_guarded()
    project = required_project()
    if not has_store(project):
        raise _nothing_to_undo(project)
    has_step = bool(words) and not whole and words[0].isascii() and words[0].isdecimal()
    paths = tuple(path_in_project(project, word) for word in words[has_step:])
    with up_to_date(project) as store:
        if whole:
            position, name, about = _start_of(store, run) if run is not None else _around(store, to, before)
            plan = planned(store, Wish("state", position, paths, only_missing, name, about))
        elif has_step:
            plan = planned(store, step_wish(find_step(store, int(words[0][:20])), paths, only_missing))
        elif paths:
            plan = planned(
                store, Wish("paths", store.last_step, paths, only_missing, f"the last change to {' '.join(words)}")
            )
        else:
            plan = _chosen(store, only_missing, may_ask=sys.stdin.isatty() and not (yes or dry_run))
        confirm_and_undo(store, plan, yes, dry_run)


def _around(store: Store, to: int | None, before: int | None) -> tuple[int, str, str]:
    step = step_wish(find_step(store, to or before or 0))
    return step.id if to else step.id - 1, f"everything {'after' if to else 'from'} {step.name}", step.about


def _start_of(store: Store, run: str) -> tuple[int, str, str]:
    id, position, started = find_run(store, run)
    return position, f"everything since run {id} started", local_time(started)


def _chosen(store: Store, only_missing: bool, may_ask: bool) -> UndoPlan:
    default = last_worth_undoing(store, only_missing)
    steps = list(islice((step for step in steps_of(store, newest_first=True) if step.is_worth_listing), _OFFERED))
    if not (may_ask and steps):
        if default is None:
            raise _nothing_to_undo(store.project)
        return default
    say("Recent steps:", *(summary_of(step) for step in reversed(steps)))
    if default:
        say(f"Enter alone means {default.wish.title}")
    while True:
        answer = click.prompt("Which step, or q", default="", show_default=False).strip()
        if answer.isascii() and answer.isdecimal():
            return planned(store, step_wish(find_step(store, int(answer[:20])), (), only_missing))
        if default and answer.lower() in ("", "y", "yes"):
            return default
        if answer.lower() in ("", "q", "n", "no"):
            raise VzError("nothing was restored.", 1)


def _nothing_to_undo(project: str) -> VzError:
    return VzError(f"there is nothing to undo: no recorded step in {visible(project)} can be taken back.", 1)
