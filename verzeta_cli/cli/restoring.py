"""What `undo` and `snapshot restore` share: show the plan, ask, carry it out."""

import sys

import click

from verzeta_cli.cli.output import say
from verzeta_cli.errors import VzError
from verzeta_cli.text.phrases import counted
from verzeta_cli.workspace.journal.entries import REGENERABLE
from verzeta_cli.workspace.journal.store import Store
from verzeta_cli.workspace.undo.plan import UndoPlan
from verzeta_cli.workspace.undo.undoing import carry_out
from verzeta_cli.workspace.undo.wording import conflict_advice, plan_lines, with_reasons

only_missing_option = click.option(
    "--only-missing", is_flag=True, help="Bring back what is gone, and overwrite or remove nothing."
)


def confirm_and_undo(store: Store, plan: UndoPlan, yes: bool, dry_run: bool) -> None:
    say(*plan_lines(plan, None) if dry_run else plan_lines(plan))
    if plan.conflicts:
        raise VzError(conflict_advice(plan), 1)
    if plan.is_empty:
        if plan.never_held or plan.failures:
            cause = "nothing was restored" if plan.failures else "none of what was lost can be brought back"
            raise VzError(f"{cause}; see above.", 1)
        is_whole = plan.wish.kind in ("state", "snapshot")
        cause = "the project already has all of it" if is_whole else "that change has been taken back already"
        say("Nothing was changed." if plan.left else f"Nothing to restore: {cause}.")
        return
    if dry_run:
        return
    if not yes and not sys.stdin.isatty():
        raise VzError("nothing was restored, since there is no terminal to ask on. Add --yes to go ahead.")
    if not (yes or click.confirm("Restore?")):
        raise VzError("nothing was restored.", 1)
    done, before = carry_out(store, plan)
    if surprises := {path: why for path, why in done.failures.items() if path not in plan.failures}:
        say(f"Could not restore {counted(len(surprises), 'path')}:", *(f"  {line}" for line in with_reasons(surprises)))
    if done.paths and done.paths <= done.failures.keys():
        raise VzError("nothing was restored; see above.", 1)
    outcome = "Restored the rest." if done.failures or done.never_held else "Restored."
    say(f"{outcome} Snapshot {before} holds what was there before, and `vz undo` brings that back.")
    # A snapshot promises only what it covers, and its listing names the rest.
    lost = [why for why in done.never_held.values() if why != REGENERABLE and plan.wish.kind != "snapshot"]
    if count := len(done.failures) + len(lost):
        raise VzError(f"{counted(count, 'path')} could not be restored; see above.", 1)
