"""`vz config`: read and change settings, and accept a project's `.vz.toml`."""

import os
import shlex
import shutil
import sys

import click

from verzeta_cli import system
from verzeta_cli.cli.here import changing_policy, layers_of, project_here, required_project
from verzeta_cli.cli.output import Record, cell, json_option, say, show, show_listing, warn
from verzeta_cli.cli.parameters import Checked, shared_option
from verzeta_cli.cli.verb_group import VerbGroup
from verzeta_cli.config import sharing
from verzeta_cli.config.cache import config_in_force
from verzeta_cli.config.editor import create_config
from verzeta_cli.config.layers import Layers
from verzeta_cli.config.loosening import in_words
from verzeta_cli.config.schema import SETTINGS, BadValueError, Setting, bad_value, suggestion
from verzeta_cli.errors import VzError
from verzeta_cli.runner import run_editor
from verzeta_cli.state.ancestry import refuse_if_guarded
from verzeta_cli.state.locations import config_path
from verzeta_cli.text.terminal import visible


def _read_key(key: str) -> Setting:
    setting = SETTINGS.get(key.lower().replace("-", "_"))
    if setting is None:
        raise bad_value(f"one of {', '.join(SETTINGS)}", key, suggestion(key, SETTINGS))
    return setting


_KEY = Checked("key", _read_key)
_here_option = click.option("--here", is_flag=True, help="This project's .vz.toml, in place of your config.toml.")


@click.group("config", cls=VerbGroup)
def command() -> None:
    """Read and change settings."""


@command.command()
@click.argument("setting", metavar="[KEY]", type=_KEY, required=False)
@json_option
def get(setting: Setting | None, as_json: bool) -> None:
    """Print the value in force here, or list every setting."""
    layers = layers_of(project_here())
    if setting:
        show(_record(setting, layers), as_json, lambda record: [cell(record["value"])])
    else:
        records = [_record(setting, layers) for setting in SETTINGS.values()]
        show_listing(records, ("id", "value", "source", "help"), as_json, piped_columns=("id", "value"))


@command.command("set", context_settings={"ignore_unknown_options": True})  # so that -1 is a bad value, not an option
@click.argument("setting", metavar="KEY", type=_KEY)
@click.argument("text", metavar="VALUE")
@shared_option
def set_value(setting: Setting, text: str, shared: bool) -> None:
    """Change a setting in your config.toml."""
    if shared and setting.personal:
        raise click.UsageError(f"{setting.key} is each user's own, so it cannot be --shared.")
    try:
        value = setting.read_typed(text)
    except BadValueError as error:
        raise click.UsageError(visible(f"{setting.key} {error}")) from None
    with changing_policy(shared) as editor:
        editor.set(setting.key, value)
    say(f"{setting.key} is {cell(value)}.")
    in_force = setting.value_in(layers_of(project_here()).settings)
    if in_force != value:
        warn(f"{cell(in_force)} is still in force here, since another setting overrides it. See `vz config get`.")


@command.command()
@_here_option
def path(here: bool) -> None:
    """Print where the config file is."""
    say(_path(here))


@command.command()
@_here_option
def edit(here: bool) -> None:
    """Open the config file in $VISUAL or $EDITOR, then check it."""
    refuse_if_guarded()
    file, editor = _path(here), _editor()
    create_config(file)
    status = run_editor(editor, file)
    if status:
        raise VzError(f"the editor ({visible(editor)}) ended with status {status}.")
    if layers_of(project_here() if here else None).waiting:
        warn("this file loosens the policy. That part waits for `vz config accept`.")


@command.command()
def accept() -> None:
    """Let this project's .vz.toml loosen the policy in the ways that `vz status` shows as waiting."""
    project = required_project()
    file, layers = config_in_force(project), sharing.accept(project)
    if layers.waiting:
        say(f"Accepted from {file}:", *(f"  {change}" for change in layers.waiting))
    else:
        say(f"{file} loosens nothing{' new' * bool(layers.loosening)}, so there is nothing to accept.")
    for term in (term for term in layers.barred if layers.machine and term in layers.loosening):
        warn(f"the machine's policy, {system.MACHINE_POLICY}, does not allow this: {in_words(term)}.")


def _record(setting: Setting, layers: Layers) -> Record:
    return {
        "id": setting.key,
        "value": setting.value_in(layers.settings),
        "source": layers.sources[setting.key],
        "values": setting.kind.expected,
        "help": setting.help,
    }


def _path(here: bool) -> str:
    return config_in_force(required_project()) if here else config_path()


def _editor() -> str:
    chosen = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if chosen:
        return chosen
    installed = next(filter(None, map(shutil.which, ("editor", "nano", "vi"))), None)
    if installed and sys.stdin.isatty():
        return shlex.quote(installed)
    raise VzError("there is no editor to start. Set EDITOR, or open the file that `vz config path` prints.")
