"""`vz install`: guard an agent for good."""

import click

from verzeta_cli import hosts
from verzeta_cli.cli.output import say
from verzeta_cli.hosts import installing
from verzeta_cli.hosts.setups import Setup, setup_of
from verzeta_cli.state.ancestry import refuse_if_guarded

host_argument = click.argument("host", metavar="AGENT", type=click.Choice(list(hosts.HOSTS)))
dry_run_option = click.option("--dry-run", is_flag=True, help="Show the change, and make none.")
_HELP = f"""Guard an agent however it is started, through its own settings.

AGENT is one of {", ".join(hosts.HOSTS)}. Each changed file is backed up beside itself.
"""


@click.command("install", help=_HELP)
@host_argument
@dry_run_option
def command(host: str, dry_run: bool) -> None:
    setup = setup_of(host)
    changed = apply_changes(setup, install=True, dry_run=dry_run)
    if not dry_run:
        say(f"{host} is {'now' if changed else 'already'} wired to vz. `vz doctor` checks it.")
        say(*setup.after_install.splitlines())


def apply_changes(setup: Setup, *, install: bool, dry_run: bool) -> bool:
    """Was there anything to change?"""
    refuse_if_guarded()
    edits = installing.plan(setup.changes(install))
    for edit in edits:
        say(*edit.diff())
        if not dry_run and (backup := edit.apply()):
            say(f"The old file is kept as {backup}")
    return bool(edits)
