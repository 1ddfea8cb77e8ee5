"""`vz sandbox`: the kernel limits what commands write, read and reach."""

import os
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import click

from verzeta_cli import gate, system
from verzeta_cli.cli.here import caller_here, changing_policy, layers_of, project_here
from verzeta_cli.cli.net import learn_hosts, tell_of_list
from verzeta_cli.cli.output import Record, json_option, say, show, warn
from verzeta_cli.cli.verb_group import VerbGroup
from verzeta_cli.errors import VzError
from verzeta_cli.gate.trial import FAILS, try_sandbox
from verzeta_cli.policy.context import Context
from verzeta_cli.policy.secret_names import is_secret_variable
from verzeta_cli.policy.verdict import UNATTENDED
from verzeta_cli.sandbox.confining import Sandbox, why_unavailable
from verzeta_cli.sandbox.limits import innermost
from verzeta_cli.sandbox.secrets import chosen_paths, hiding, is_variable
from verzeta_cli.system import real_path

_names_argument = click.argument("names", metavar="PATH|VARIABLE...", nargs=-1, required=True)


@click.group("sandbox", cls=VerbGroup)
def command() -> None:
    """Let commands reach only listed hosts, and keep secrets, daemons and the agent's guards from them."""


@command.command()
def on() -> None:
    """Turn the sandbox on, and list the hosts that this machine and project use."""
    with changing_policy() as editor:
        layers = try_sandbox(caller_here())
        for layer in (layer for layer in layers if layer.state == FAILS):
            way_on = "" if layer.fix == "vz sandbox off" else f" To do without that, first run: {layer.fix}"
            raise VzError(f"the sandbox was not turned on ({layer.name}): {layer.detail}.{way_on}")
        editor.set("sandbox", True)
    say("The sandbox is on. It includes write protection.")
    learn_hosts(gate.context_for(caller_here()), is_asked_for=False)
    tell_of_list()
    for layer in layers:
        for gap in layer.gaps:
            warn(f"{layer.name}: {gap}.")


@command.command()
def off() -> None:
    """Turn the sandbox off. Write protection stays as you have set it."""
    with changing_policy() as editor:
        editor.set("sandbox", False)
    say("The sandbox is off.")
    if layers_of(project_here()).settings.sandbox:
        warn("it stays on in this project, whose .vz.toml asks for it.")
    elif layers_of(project_here()).settings.trust == UNATTENDED:
        warn("it stays on while the trust level is unattended.")


@command.command()
@json_option
def status(as_json: bool) -> None:
    """Try each layer, and show what is hidden. Exits 1 if the sandbox is on and a layer fails."""
    caller = caller_here()
    layers, context = try_sandbox(caller), gate.context_for(caller)
    sandbox = Sandbox(
        gate.context_in(caller, context.settings.replace(sandbox=True), context.project, context.cwd),
        caller.environment,
    )
    result = {
        "enabled": context.settings.sandbox,
        "available": not any(layer.state == FAILS for layer in layers),
        "layers": list(map(asdict, layers)),
        "writable": sandbox.folders,
        "hidden": [path for path in sandbox.limits.hidden if os.path.lexists(path)],
        "hidden_variables": sandbox.withheld,
        "shown": context.settings.confine_shown,
    }
    show(result, as_json, _lines)
    click.get_current_context().exit(int(context.settings.sandbox and not result["available"]))


@command.command()
@_names_argument
def hide(names: tuple[str, ...]) -> None:
    """Keep files, folders or variables from commands. This also takes back a `show`."""
    context = gate.context_for(caller_here())
    entries = list(map(_entry, names))
    for path in chosen_paths(entries, context):
        if any(innermost(needed, [path]) for needed in (context.project or "/", "/usr/bin", "/tmp", "/dev")):
            raise VzError(f"no command could run with {path} hidden. Hide what is secret in it.")
    _move(entries, "confine.shown", "confine.hidden")
    say(*(f"The sandbox hides {entry}." for entry in entries))
    _warn_unless_in_force()


@command.command("show")
@_names_argument
def show_(names: tuple[str, ...]) -> None:
    """Let every command have files, sockets or variables. This also takes back a `hide`."""
    context = gate.context_for(caller_here())
    entries = list(map(_entry, names))
    for path in chosen_paths(entries, context):
        if innermost(path, map(real_path, context.vz_folders)):
            raise VzError(f"{path} is vz's own store, which stays hidden. Its verbs work from inside the sandbox.")
    _move(entries, "confine.hidden", "confine.shown")
    say(*(f"Every command may have {entry}." for entry in entries))
    _warn_unless_in_force()


def prepare_run(context: Context) -> None:
    """Before an agent starts in the sandbox."""
    if reason := why_unavailable(context):
        if "sandbox" in context.settings.floors:
            cause = reason.partition(". To go on")[0]
            reason = f"{cause}. The machine's policy, {system.MACHINE_POLICY}, requires it."
        raise VzError(f"the agent was not started: {reason}")
    learn_hosts(context, is_asked_for=False)


def _entry(name: str) -> str:
    """As the config holds it. A name like NPM_TOKEN is a variable, unless there is such a file here."""
    if not name:
        raise click.UsageError("Give a path or a variable's name, not an empty word.")
    if name.startswith("@") or (is_variable(name) and not os.path.lexists(name)):
        return name
    path = real_path(os.path.expanduser(name))
    if not os.path.exists(path):
        warn(f"{path} does not exist yet.")
    return path


def _move(entries: list[str], source: str, target: str) -> None:
    with changing_policy() as editor:
        editor.remove_from_list(source, lambda item: item in entries or real_path(os.path.expanduser(item)) in entries)
        for entry in entries:
            if target == "confine.shown" or not _is_closed_anyway(entry):
                editor.add_to_list(target, entry)


def _is_closed_anyway(entry: str) -> bool:
    """Then `hide` only takes back a `show`, and a store still opens for its owner."""
    if is_variable(entry):
        return is_secret_variable(entry)
    context = gate.context_for(caller_here()).having(confine_shown=(), confine_hidden=(), confine_secrets=True)
    return entry.startswith("@") or entry in hiding(context).hidden or Path(entry).is_socket()


def _warn_unless_in_force() -> None:
    context = gate.context_for(caller_here())
    if not context.settings.sandbox:
        warn("this counts in an unattended run, or once the sandbox is on: vz sandbox on")
    elif reason := why_unavailable(context):
        warn(f"no command will run here, since {reason}")


def _lines(result: Record) -> Iterator[str]:
    yield "The sandbox is on." if result["enabled"] else "The sandbox is off. With `vz sandbox on`:"
    for layer in result["layers"]:
        yield f"  {layer['name']:8} {layer['state']:6} {layer['detail']}"
        yield from (f"{'':18}gap: {gap}" for gap in layer["gaps"])
        yield from [f"{'':18}fix: {layer['fix']}"] if layer["fix"] else []
    for title, key in (("Hidden", "hidden"), ("Hidden variables", "hidden_variables"), ("Shown", "shown")):
        yield from [f"{title}:", *(f"  {each}" for each in result[key])] if result[key] else []
