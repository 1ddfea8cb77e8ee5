"""The options and arguments that several verbs take."""

from collections.abc import Callable, Sequence
from typing import Any

import click

from verzeta_cli.config.schema import SETTINGS, BadValueError
from verzeta_cli.runner import command_line
from verzeta_cli.text.terminal import visible

# Options end at the command's first word, so that its own options are left alone.
TAKES_A_COMMAND = {"allow_interspersed_args": False}


class Checked(click.ParamType):  # type: ignore[type-arg, unused-ignore]  # generic only in newer releases
    """A value that is read by the same function as in a config file."""

    def __init__(self, name: str, read: Callable[[str], Any]) -> None:
        self.name = name
        self._read = read

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._read(value)
        except BadValueError as error:
            self.fail(visible(f"it {error}"), param, ctx)


TRUST_LEVEL = Checked("level", SETTINGS["trust"].read_typed)

trust_option = click.option(
    "--trust", type=TRUST_LEVEL, help="Judge at this level: supervised, normal, full_auto or unattended."
)
project_option = click.option(
    "--project", metavar="DIR", help="The project. Default: VZ_PROJECT, else the git worktree around this folder."
)
global_option = click.option("--global", "everywhere", is_flag=True, help="For every project, not just this one.")
shared_option = click.option("--shared", is_flag=True, help="In this project's .vz.toml, for the whole team.")
yes_option = click.option("-y", "--yes", is_flag=True, help="Do not ask.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Only show the plan.")
command_argument = click.argument("words", metavar="-- COMMAND", nargs=-1, type=click.UNPROCESSED)


def command_text(words: Sequence[str]) -> str:
    """One argument is shell text; several are argv, each taken literally."""
    if not words:
        raise click.UsageError("Give a command after --.", click.get_current_context())
    return words[0] if len(words) == 1 else command_line(list(words))
