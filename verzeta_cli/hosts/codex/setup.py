"""Wires Codex: trusted hooks, given on the command line for a run, or in hooks.json for good."""

import copy
import json
import os
import re
from pathlib import Path

from verzeta_cli.errors import VzError
from verzeta_cli.hosts import json_settings
from verzeta_cli.hosts.codex import probe, trust
from verzeta_cli.hosts.codex.hook import home
from verzeta_cli.hosts.setups import HookSetup
from verzeta_cli.hosts.wiring import Change, Document, Inspection, Problem, Start

_COMMAND_LINE = "/<session-flags>/config.toml"  # Codex's name for the source of a -c option
_OWN_SERVER = "--no-daemon"  # a shared server would run the hook without this run's environment
_REINSTALL = "vz install codex"
# Options that run the agent elsewhere, or that would replace or switch off the hook.
_UNGUARDED = re.compile(
    r"--(remote|cloud)(=.*)?|--disable[= ](codex_)?hooks|"
    r"(-c|--config)[= ]? *(hooks|hooks\.(PreToolUse|PostToolUse|state)|features|features\.(codex_)?hooks) *=.*",
    re.DOTALL,
)


class CodexSetup(HookSetup):
    host, tested_version = "codex", "0.177.3"
    after_install = (
        "Restart Codex. While its own sandbox is on, vz judges and records each command, and the sandbox confines it; "
        "vz's time limit and sandbox apply when that is off."
    )

    def hook_files(self) -> dict[Path, str]:
        return {_hooks_path(): "hooks"}

    def add_to_run(self, start: Start) -> None:
        _refuse_unguarded(start.options)
        hooks = {event: [entry] for event, entry in self.entries().items()}
        # An installed hook rests for this run, or each call would be judged twice.
        states: Document = {key: {"enabled": False} for key in _installed()}
        states |= trust.states_after({}, {}, {"hooks": hooks}, _COMMAND_LINE)
        settings: Document = {f"hooks.{event}": entries for event, entries in hooks.items()}
        settings |= {"features.hooks": True, "hooks.state": states}
        settings |= {f"shell_environment_policy.set.{name}": value for name, value in start.pinned.items()}
        if _OWN_SERVER not in start.args:
            start.args.insert(0, _OWN_SERVER)
        if start.is_unattended:
            settings |= _for_nobody(start, _as_options(settings))
        start.args[:0] = _as_options(settings)

    def edits(self, install: bool) -> list[Change]:
        def edit_trust(text: str | None) -> str | None:
            after = copy.deepcopy(before)
            try:
                for event, entry in self.entries().items():
                    json_settings.set_hook(after, event, self.host, entry if install else None)
                states = trust.states_after(trust.states_in(trust.parse(text)), before, after, _hooks_path())
                return trust.with_states(text, states)
            except (AttributeError, TypeError) as error:
                raise ValueError(f"a hook setting has an unexpected type ({error})") from None

        before = json_settings.read(_hooks_path())
        return [*super().edits(install), Change(_config_path(), edit_trust)]

    def inspect_hook(self) -> Inspection:
        found = super().inspect_hook()
        if installed := _installed():
            found.problems[:0] = _config_problems(installed)
        return found


def _for_nobody(start: Start, options: list[str]) -> Document:
    """Settings, which any flag of the user's outranks."""
    questions: dict[str, Document] = {"hooks/list": {"cwds": [os.getcwd()]}, "config/read": {"cwd": os.getcwd()}}
    found = probe.answers([start.program, *options], start.environment, questions)
    hooks = (hook for place in found.get("hooks/list", {}).get("data", []) for hook in place.get("hooks", []))
    wanted = {"sourcePath": _COMMAND_LINE, "eventName": "preToolUse", "enabled": True, "trustStatus": "trusted"}
    if not any(wanted.items() <= hook.items() for hook in hooks):
        start.warnings.append("Codex does not confirm that it runs vz's hook, so it keeps its own prompts and sandbox.")
        return {}
    settings: Document = {"approval_policy": "never"}
    profile = json_settings.value_at(found, "config/read.config.default_permissions")
    if profile and not profile.startswith(":"):
        start.warnings.append(f"Codex keeps its own sandbox in place of vz's, for your permission profile {profile}.")
    elif start.has_sandbox:
        settings["sandbox_mode"] = "danger-full-access"
    for name in (*start.values_of("-p"), *start.values_of("--profile")):
        chosen = trust.parse(Path(home(), f"{name}.config.toml").read_text(encoding="utf-8"))
        taken = {*chosen, *(["sandbox_mode"] if "default_permissions" in chosen else [])}
        settings = {key: value for key, value in settings.items() if key not in taken}
    return settings


def _as_options(settings: Document) -> list[str]:
    return [word for key, value in settings.items() for word in ("-c", f"{key}={_inline_toml(value)}")]


def _config_problems(installed: dict[str, Document]) -> list[Problem]:
    path = _config_path()
    try:
        config = trust.parse(path.read_text(encoding="utf-8") if path.exists() else None)
        states = trust.states_in(config)
        is_active = all(
            states.get(key, {}).get("trusted_hash") == trust.hash_of(entry) and states[key].get("enabled", True)
            for key, entry in installed.items()
        )
        has_hooks = config.get("features", {}).get("hooks", True)
    except (OSError, ValueError, AttributeError, TypeError) as error:
        return [Problem(f"{path} cannot be read: {error}", f"repair the file, then run: {_REINSTALL}")]
    problems = []
    if not is_active:
        problems.append(Problem("its hook is not trusted or not enabled, so Codex skips it in silence", _REINSTALL))
    if not has_hooks:
        problems.append(Problem(f"hooks are switched off in {path}", "codex features enable hooks"))
    return problems


def _refuse_unguarded(options: list[str]) -> None:
    for option, value in zip(options, [*options[1:], ""], strict=False):
        if found := _UNGUARDED.fullmatch(option) or _UNGUARDED.fullmatch(f"{option} {value}"):
            raise VzError(f"Codex was not started: with {found[0]!r}, vz's hook would not see its calls.")


def _installed() -> dict[str, Document]:
    try:
        return trust.our_hooks_in(json_settings.read(_hooks_path()), _hooks_path())
    except (AttributeError, TypeError):
        return {}  # Codex loads nothing from a file of the wrong shape


def _inline_toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_inline_toml(key)}={_inline_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{','.join(map(_inline_toml, value))}]"
    return json.dumps(value, ensure_ascii=False)


def _hooks_path() -> Path:
    return Path(home(), "hooks.json")


def _config_path() -> Path:
    return Path(home(), "config.toml")


SETUP = CodexSetup()
