"""`vz doctor`: whether vz can guard, and whether it really does."""

import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from datetime import datetime

import click

from verzeta_cli import gate, hosts, runner, system
from verzeta_cli.cli.here import caller_here, layers_of, project_here
from verzeta_cli.cli.output import Record, json_option, say, show_json
from verzeta_cli.cli.protect import gaps
from verzeta_cli.config.machine import machine_policy
from verzeta_cli.config.spellings import UnsupportedError, understood
from verzeta_cli.errors import VzError
from verzeta_cli.history import audit
from verzeta_cli.hosts import arrivals
from verzeta_cli.hosts.setups import Setup, setup_of
from verzeta_cli.hosts.wiring import Inspection, Problem
from verzeta_cli.policy.grants import deletes_any_name
from verzeta_cli.policy.settings import Settings
from verzeta_cli.sandbox import landlock
from verzeta_cli.sandbox.protection import protection_for
from verzeta_cli.state.locations import config_path, state_folder

OK, NOTE, PROBLEM = "ok", "note", "problem"
_FAULTS = {
    arrivals.UNKNOWN_WRAPPER: "came in a form that vz does not know",
    arrivals.PAST_SHELL: "ran without vz's shell, so with no time limit or sandbox",
}


@click.command("doctor")
@json_option
def command(as_json: bool) -> None:
    """Check the config, bash, the kernel and each agent. Exits 1 if there is a problem."""
    checks = _guarded("policy", _machine_policy, f"have an administrator mend {system.MACHINE_POLICY}")
    if not (checks and checks[0]["status"] == PROBLEM):
        checks[:0] = _guarded("config", _config, "vz config edit")
    checks += _state()
    checks += _guarded("bash", _shell, "install bash")
    checks += _protection(is_config_sound=checks[0]["status"] != PROBLEM)
    if checks[0]["status"] != PROBLEM:
        checks += _guarded("sandbox", _sandbox, "vz sandbox off")
    for host in () if "install" in system.UNAVAILABLE_VERBS else hosts.HOSTS:
        checks += _host(host)
    if as_json:
        show_json(checks)
    else:
        for check in checks:
            say(f"{check['status']:8} {check['id']:9} {check['detail']}")
            say(*([f"{'':18} fix: {check['fix']}"] if check["fix"] else []))
    click.get_current_context().exit(int(any(check["status"] == PROBLEM for check in checks)))


def _check(id: str, status: str, detail: str, fix: str | None = None) -> Record:
    return {"id": id, "status": status, "detail": detail, "fix": fix}


def _guarded(id: str, examine: Callable[[], list[Record]], fix: str) -> list[Record]:
    try:
        return examine()
    except (VzError, OSError, subprocess.SubprocessError) as error:
        return [_check(id, PROBLEM, str(error).partition("\n")[0], fix)]


def _machine_policy() -> list[Record]:
    machine = machine_policy()
    return [_check("policy", OK, f"the machine's policy, {machine.path}, is in force")] if machine else []


def _config() -> list[Record]:
    layers = layers_of(project_here())
    checks = [_check("config", OK, config_path() if os.path.exists(config_path()) else "the defaults")]
    if layers.waiting:
        checks.append(_check("config", NOTE, "this project's .vz.toml would loosen the policy", "vz config accept"))
    if layers.barred:
        checks.append(_check("config", NOTE, "the machine's policy sets a part of it aside", "see `vz status`"))
    for rule in layers.settings.rules:
        try:
            understood(rule)
        except UnsupportedError as error:
            fix = f"vz rule rm {rule.id}" + " --shared" * (rule not in layers.user.rules)
            checks.append(_check("rules", NOTE, f"the rule `{rule.pattern}` matches nothing: {error}", fix))
    for grant in layers.user.grants:
        if not grant.rules and deletes_any_name(grant.tool, grant.pattern):
            detail = (
                f"the grant `{grant.pattern}` (in {grant.project or 'every project'}) lets files of any name be "
                'deleted; "always allow" on a find used to save such a pattern'
            )
            checks.append(_check("grants", NOTE, detail, f"vz grant rm {grant.id}"))
    return [*checks, *_audit(layers.settings)]


def _audit(settings: Settings) -> Iterator[Record]:
    if settings.audit == "off":
        return
    try:
        system.send_datagram(path := audit.socket_of(settings), None)
        yield _check("audit", OK, f"{settings.audit} listens at {path}")
    except OSError as error:
        detail = f"events are dropped, since {path or settings.audit} takes none: {error.strerror or error}"
        yield _check("audit", PROBLEM, detail, f"start {settings.audit}, or name its socket in audit_socket")


def _state() -> Iterator[Record]:
    folder = state_folder()
    while not os.path.exists(folder):
        folder = os.path.dirname(folder)
    if os.path.isdir(folder) and os.access(folder, os.W_OK):
        yield _check("state", OK, state_folder())
    else:
        yield _check("state", PROBLEM, f"{folder} cannot be written", "make it writable, or set VZ_HOME")


def _shell() -> list[Record]:
    name, detail, fix = runner.describe_shell()
    return [_check(name, NOTE if fix else OK, detail, fix)]


def _protection(is_config_sound: bool) -> list[Record]:
    abi = landlock.abi_version()
    settings = gate.context_for(caller_here()).settings if is_config_sound else None
    if settings and settings.sandbox:
        return []  # it is one of the sandbox's layers
    is_on = settings and settings.protect
    if not abi:
        detail = f"no write protection: {landlock.why_unavailable()}"
        return [_check("landlock", PROBLEM, detail, "vz protect off") if is_on else _check("landlock", NOTE, detail)]
    if not is_on:
        return [_check("landlock", NOTE, f"ABI {abi}; write protection is off", "vz protect on")]
    try:
        context = gate.context_for(caller_here())
        protection_for(context)
    except (VzError, OSError) as error:
        return [_check("landlock", PROBLEM, f"each command fails with: {error}", "do as that says, or: vz protect off")]
    holes = [_check("landlock", NOTE, gap, "see `vz protect status`") for gap in gaps(context)]
    return [_check("landlock", OK, f"ABI {abi}; write protection is on"), *holes]


def _sandbox() -> list[Record]:
    if not gate.context_for(caller_here()).settings.sandbox:
        return [] if "sandbox" in system.UNAVAILABLE_VERBS else [_check("sandbox", NOTE, "off", "vz sandbox on")]
    if "sandbox" in system.UNAVAILABLE_VERBS:
        return [_check("sandbox", PROBLEM, "it is on, so nothing runs here", "vz config set sandbox false")]
    from verzeta_cli.gate.trial import FAILS, OFF, try_sandbox

    checks, is_required = [], "sandbox" in gate.context_for(caller_here()).settings.floors
    for layer in try_sandbox(caller_here()):
        status = PROBLEM if layer.state == FAILS else NOTE if layer.state == OFF else OK
        checks.append(_check("sandbox", status, f"{layer.name}: {layer.detail}", None if is_required else layer.fix))
        checks += [_check("sandbox", NOTE, f"{layer.name}: {gap}") for gap in layer.gaps]
    return checks


def _host(host: str) -> Iterator[Record]:
    setup = setup_of(host)
    program, inspection = shutil.which(setup.program), _inspect(setup)
    hook, shell = arrivals.last(host, arrivals.HOOK), arrivals.last(host, arrivals.SHELL)
    if not (program or inspection.is_installed or hook or shell):
        return
    tested = f"tested with {setup.tested_version}" if setup.tested_version else "built from its docs"
    calls = f"last hook call: {_when(hook)}" + (f"; last command: {_when(shell)}" if setup.tested_version else "")
    detail = f"{program or 'not on PATH'} ({tested}); {'installed' if inspection.is_installed else 'not installed'}"
    if inspection.is_installed:
        yield _check(host, OK if hook else NOTE, f"{detail}; {calls}", None if hook else f"restart {host} and use it")
    else:
        fix = f"vz run {host}, or vz install {host}" if setup.tested_version else f"vz install {host}"
        yield _check(host, NOTE, f"{detail}; {calls}", fix)
    for problem in inspection.problems:
        yield _check(host, PROBLEM, problem.what, problem.fix)
    for note in inspection.notes:
        yield _check(host, NOTE, note.what, note.fix)
    for route, fault in _FAULTS.items():
        if (time := arrivals.last(host, route)) and time > (shell or 0):
            detail = f"a call at {_when(time)} {fault}, and none has passed since"
            yield _check(host, PROBLEM, detail, f"upgrade vz, or use {host} {setup.tested_version}")


def _inspect(setup: Setup) -> Inspection:
    try:
        return setup.inspect()
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        return Inspection(True, [Problem(f"its settings cannot be read: {error!r}", "repair its hook's entry")])


def _when(seconds: float | None) -> str:
    return datetime.fromtimestamp(seconds).isoformat(" ", "seconds") if seconds else "never"
