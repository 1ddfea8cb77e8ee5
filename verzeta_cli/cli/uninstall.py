"""`vz uninstall`: take vz out of an agent's settings."""

import click

from verzeta_cli.cli.install import apply_changes, dry_run_option, host_argument
from verzeta_cli.cli.output import say
from verzeta_cli.hosts.setups import setup_of


@click.command("uninstall")
@host_argument
@dry_run_option
def command(host: str, dry_run: bool) -> None:
    """Take vz out of an agent's settings, and keep all else."""
    changed = apply_changes(setup_of(host), install=False, dry_run=dry_run)
    if not dry_run:
        say(f"{host} is no longer wired to vz." if changed else f"{host} was not wired to vz.")
