"""`vz allow`: which programs may run at all."""

import os
import shlex
import sys

import click

from verzeta_cli import gate
from verzeta_cli.cli.here import caller_here, changing_policy, layers_of, project_here
from verzeta_cli.cli.output import json_option, say, show_listing, warn
from verzeta_cli.cli.parameters import Checked, shared_option
from verzeta_cli.cli.verb_group import VerbGroup
from verzeta_cli.config.file import ConfigFile
from verzeta_cli.config.layers import DEFAULT
from verzeta_cli.config.loosening import Term
from verzeta_cli.config.machine import machine_policy
from verzeta_cli.config.schema import read_program
from verzeta_cli.errors import VzError
from verzeta_cli.policy.allow_list import AllowList, windows_spelling
from verzeta_cli.policy.default_programs import LOCAL_PROGRAMS
from verzeta_cli.policy.settings import MACHINE, PROJECT, USER, Settings
from verzeta_cli.policy.verdict import ALLOW, FORBIDDEN
from verzeta_cli.shell.cmd import quoting as cmd_quoting
from verzeta_cli.shell.globbing import has_wildcard
from verzeta_cli.text.phrases import first_few

DEFAULTS, ADDED, REMOVED = "allow.defaults", "allow.added", "allow.removed"
MAX_INPUT = 2**20


def _read_entry(text: str) -> str:
    """A relative path is stored in full, since the list holds in every folder."""
    entry = read_program(windows_spelling(text) if sys.platform == "win32" else text)
    if "/" not in entry or entry == LOCAL_PROGRAMS or entry.startswith(("/", "~")):
        return entry
    path = os.path.join(os.path.realpath(os.path.dirname(entry)), os.path.basename(entry))
    return read_program(os.path.normcase(path).replace(os.sep, "/"))


_ENTRY = Checked("program", _read_entry)


def _with_stdin(context: click.Context, parameter: click.Parameter, words: tuple[str, ...]) -> tuple[str, ...]:
    if "-" not in words:
        return words
    data = sys.stdin.buffer.read(MAX_INPUT + 1)
    lines = [line.strip() for line in data.decode("utf-8-sig", "surrogateescape").splitlines() if line.strip()]
    if not lines or len(data) > MAX_INPUT:
        raise click.BadParameter("stdin must hold names, one a line, and at most 1 MiB")
    return *(word for word in words if word != "-"), *(_ENTRY.convert(line, parameter, context) for line in lines)


@click.group("allow", cls=VerbGroup)
def command() -> None:
    """Choose which programs may run at all.

    An entry is a name (make), a path (/opt/x/tool) or a glob ('python3.*'). './*' stands for the programs inside the
    project or a temp folder. Give - to read entries from stdin, one a line.
    """


@command.command()
@click.argument("programs", type=_ENTRY, callback=_with_stdin, nargs=-1, required=True)
@shared_option
def add(programs: tuple[str, ...], shared: bool) -> None:
    """Put programs on the list."""
    with changing_policy(shared) as editor:
        removed = [entry for entry in editor.before.allow_removed if entry not in programs]
        # What the project's file lists may be waiting, and so cover nothing yet.
        listed = _list_of(editor.before, added=[] if shared else None, removed=removed)
        restored = set(filter(has_wildcard, editor.before.allow_removed))  # taking back `rm 'py*'` adds nothing new
        for program in programs:
            _require_not_covered(program, removed)
            _require_not_barred(program)
            editor.remove_from_list(REMOVED, program)
            if not listed.lists(program) and program not in restored:
                editor.add_to_list(ADDED, program)
    for program in programs:
        say(f"{program} is no longer removed." if program in restored else f"{program} is on the allow-list.")
        _warn_if_still_refused(program, shared)


@command.command()
@click.option("--all", "everything", is_flag=True, help="Empty the list, so that every command is refused.")
@click.argument("programs", type=_ENTRY, callback=_with_stdin, nargs=-1)
@shared_option
def rm(everything: bool, programs: tuple[str, ...], shared: bool) -> None:
    """Take programs off the list."""
    if everything == bool(programs):
        raise click.UsageError("Name programs, or give --all.")
    if everything:
        _empty_list(shared)
        return
    with changing_policy(shared) as editor:
        before, layers = editor.before, layers_of(project_here())
        added = [entry for entry in before.allow_added if entry not in programs]
        others = [layers.user if shared else layers.project, layers.machine.config if layers.machine else ConfigFile()]
        remaining = _list_of(before, added=added + [entry for other in others for entry in other.allow_added])
        outcomes = []
        for program in dict.fromkeys(programs):
            editor.remove_from_list(ADDED, program)
            was_added = program in before.allow_added  # taking back `add 'py*'` must leave the default python
            is_left = remaining.lists(program) or (
                not was_added and any(_covers(program, entry) for entry in remaining.entries())
            )
            may_be_local = not was_added and (program.startswith(("/", "~")) or os.path.isabs(program))
            if is_left or may_be_local:
                editor.add_to_list(REMOVED, program)
            if was_added or is_left:
                outcomes.append(f"Removed {program} from the allow-list.")
            else:
                outcomes.append(f"{program} was not on the allow-list." + " Nor will ./* cover it." * may_be_local)
    say(*outcomes)


@command.command()
@json_option
def ls(as_json: bool) -> None:
    """List the programs that may run here."""
    layers = layers_of(project_here())
    sources = dict.fromkeys(layers.settings.allow_added, PROJECT) | dict.fromkeys(layers.user.allow_added, USER)
    sources |= dict.fromkeys(layers.machine.config.allow_added if layers.machine else (), MACHINE)
    entries = AllowList(layers.settings).entries()
    records = [{"id": entry, "name": entry, "source": sources.get(entry, DEFAULT)} for entry in entries]
    empty = "The allow-list is empty. `vz allow reset` brings back the defaults."
    show_listing(records, ("name", "source"), as_json, when_empty=empty, piped_columns=("name",))


@command.command()
@shared_option
def reset(shared: bool) -> None:
    """Go back to the default list."""
    with changing_policy(shared) as editor:
        for key in (DEFAULTS, ADDED, REMOVED):
            editor.unset(key)
    if _entries_here() == AllowList(Settings()).entries():
        say("The allow-list is the default one.")
    else:
        say("Reset, but another config file still changes the allow-list. `vz status` names the files.")


def _entries_here() -> list[str]:
    return AllowList(layers_of(project_here()).settings).entries()


def _empty_list(shared: bool) -> None:
    with changing_policy(shared) as editor:
        editor.set(DEFAULTS, False)
        editor.unset(ADDED)
        editor.unset(REMOVED)
    left = _entries_here()
    state = (
        f"holds only what another file adds ({first_few(left)})" if left else "is empty, so every command is refused"
    )
    say(f"The allow-list {state}. `vz allow reset{' --shared' * shared}` brings back the defaults.")


def _list_of(config: ConfigFile, added: list[str] | None = None, removed: list[str] | None = None) -> AllowList:
    """The list that a config makes, with other additions or removals if they are given."""
    settings = Settings(
        allow_defaults=config.values.get(DEFAULTS, Settings.allow_defaults),
        allow_added=tuple(config.allow_added if added is None else added),
        allow_removed=tuple(config.allow_removed if removed is None else removed),
    )
    return AllowList(settings)


def _covers(glob: str, entry: str) -> bool:
    return _list_of(ConfigFile({DEFAULTS: False}), added=[glob]).lists(entry)


def _require_not_covered(program: str, removed: list[str]) -> None:
    for glob in removed:
        if _covers(glob, program):
            raise VzError(f"the removed entry {glob} covers {program}. Undo it first: vz allow add {shlex.quote(glob)}")


def _require_not_barred(program: str) -> None:
    """Also where the config would not change, since the program is among the defaults."""
    if machine := machine_policy():
        machine.require([Term(ADDED, program)])
        if any(_covers(glob, program) for glob in machine.settings.allow_removed):
            raise machine.refusal(f"allow the program {program}")


def _warn_if_still_refused(program: str, shared: bool) -> None:
    context = gate.context_for(caller_here())
    if not AllowList(context.settings).lists(program) and not has_wildcard(program):
        other = "your own config" if shared else "this project's .vz.toml"
        warn(f"{other} keeps {program} off the list here.")
    context = context.having(unlisted=ALLOW)
    # With an operand and without: a bare shell is refused for its input, not for its name.
    word = cmd_quoting.quote(program.replace("/", "\\")) if context.is_windows else shlex.quote(program)
    verdicts = [gate.check(word + operand, context) for operand in ("", " operand")]
    if all(verdict.class_ == FORBIDDEN and verdict.deciding.rule.id != "code.unreadable" for verdict in verdicts):
        finding = verdicts[0].deciding
        warn(f"{program} stays forbidden, whatever is on the list ({finding.rule.id}): {finding.reason}")
