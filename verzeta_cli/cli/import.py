"""`vz import`: take over the policy that another program keeps."""

import sys

import click

from verzeta_cli.cli.here import changing_policy, layers_of, project_here, scope_here
from verzeta_cli.cli.import_report import plan_lines, summary, warn_of_gaps
from verzeta_cli.cli.output import say
from verzeta_cli.cli.parameters import dry_run_option, global_option
from verzeta_cli.config.importers import plan
from verzeta_cli.errors import VzError
from verzeta_cli.state.ancestry import refuse_if_guarded


@click.command("import")
@click.argument("files", metavar="[FILE]...", nargs=-1)
@dry_run_option
@click.option("-y", "--yes", is_flag=True, help="Do not ask before saving.")
@global_option
def command(files: tuple[str, ...], dry_run: bool, yes: bool, everywhere: bool) -> None:
    """Take over another program's allows, asks, denies and MCP servers.

    FILE is Claude Code's settings.json, Codex's .rules, opencode.json, Agenties' config.json or a .mcp.json. With no
    FILE, vz finds yours and this project's; with --global, only yours.
    """
    if not dry_run:
        refuse_if_guarded()
    project = project_here()
    plans = (
        plan.read_named(list(files), project, scope_here(everywhere)) if files else plan.read_found(project, everywhere)
    )
    if not plans:
        say(
            "Found no policy of Claude Code, Codex, opencode or Agenties, and no .mcp.json. Name a file: vz import FILE"
        )
        return
    plan.settle(plans, layers_of(project).user)
    say(*plan_lines(plans))
    warn_of_gaps(plans)
    if dry_run:
        say(f"{summary(plans, 'to add')} Nothing was changed.")
        return
    if any(each.size for each in plans):
        if not yes and not sys.stdin.isatty():
            raise VzError("nothing was imported, since there is no terminal to ask on. Add --yes to go ahead.")
        if not (yes or click.confirm("Import?")):
            raise VzError("nothing was imported.", 1)
        with changing_policy() as editor:
            plan.save(plans, editor)
    say(summary(plans, "added"))
