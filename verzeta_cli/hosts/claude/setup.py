"""Wires Claude Code by two settings: its shell is vz's `bash` shim, and a hook sees every tool call."""

import json
import os
import re
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path

from verzeta_cli.hosts import json_settings, wiring
from verzeta_cli.hosts.adapter import DEADLINE
from verzeta_cli.hosts.claude.hook import AT_PROMPT, SHELL_VARIABLE, config_folder, is_shim
from verzeta_cli.hosts.claude.profile import REPLACED_SHELL
from verzeta_cli.hosts.setups import NO_HOOKS, HookSetup, is_on, singled_out
from verzeta_cli.hosts.wiring import Document, Inspection, Problem, Start
from verzeta_cli.text.terminal import visible

MANAGED_FOLDERS = ("/etc/claude-code", "/Library/Application Support/ClaudeCode")
_FOREIGN = "wraps commands in a script that vz refuses"

Layers = dict[str, Document]  # settings by where they stand, the weakest first


class ClaudeSetup(HookSetup):
    host, tested_version = "claude", "2.1.358"
    after_install = "Restart any open session. Commands run in bash, without your shell's aliases and functions."
    after_events, runs_commands = ("PostToolUse", "PostToolUseFailure"), False
    unsafe_options = dict.fromkeys(("--bare", "--safe-mode"), "turns hooks off")
    unsafe_options["--bg"] = "outlives this run (it is guarded after `vz install claude`)"
    unsafe_settings = {
        "disableAllHooks": NO_HOOKS,
        "allowManagedHooksOnly": NO_HOOKS,
        "env.CLAUDE_CODE_SIMPLE": NO_HOOKS,
        "env.CLAUDE_CODE_SAFE_MODE": NO_HOOKS,
        "env.CLAUDE_CODE_SHELL_PREFIX": _FOREIGN,
        "sandbox.enabled": f"{_FOREIGN} (`vz sandbox on` takes its place)",
    }

    def hook_files(self) -> dict[Path, str]:
        return {_user_file(): "hooks"}

    def before_entry(self, vz: list[str]) -> Document:
        """One line for a shell, and no `args`: Cursor runs these hooks too, and drops them."""
        return _blocking({"command": shlex.join(wiring.hook_words(vz, self.host, with_shell=True))})

    def sound_entries(self, vz: list[str]) -> list[Document]:
        program, *args = wiring.hook_words(vz, self.host, with_shell=True)
        return [self.before_entry(vz), _blocking({"command": program, "args": args})]

    def edit_more(self, document: Document, install: bool) -> None:
        variables = document.setdefault("env", {})
        shell = variables.get(SHELL_VARIABLE)
        if install:
            variables |= {REPLACED_SHELL: shell} if shell and not is_shim(shell) else {}
            variables[SHELL_VARIABLE] = str(wiring.shim_path(self.host))
        elif is_shim(shell) and REPLACED_SHELL in variables:
            variables[SHELL_VARIABLE] = variables.pop(REPLACED_SHELL)
        elif is_shim(shell):
            del variables[SHELL_VARIABLE]
        if not variables:
            del document["env"]

    def add_to_run(self, start: Start) -> None:
        """Claude Code reads only its last `--settings`, so ours are added to a copy of the user's."""
        settings = _given_settings(start.take_option("--settings"))
        layers = _layers(settings)
        self.refuse(list(self._conflicts(layers, start.environment)))
        # It may be told to skip the user's hooks, and runs equal ones once. So an installed one is repeated as it is.
        entries, installed = self.entries(), self.installed()
        if not self.hook_problems(installed):
            entries["PreToolUse"] = installed["PreToolUse"][0]
        if start.is_unattended:
            _leave_nothing_to_ask(settings, layers)
            entries |= {} if start.has("--permission-prompt-tool") else {AT_PROMPT: entries["PreToolUse"]}
        for event, entry in entries.items():
            json_settings.set_hook(settings, event, self.host, entry)
        self.edit_more(settings, True)
        path = start.folder / "settings.json"
        path.write_text(json.dumps(settings | {"disableAllHooks": False}))
        start.args[:0] = ["--settings", str(path)]

    def inspect(self) -> Inspection:
        found, layers = self.inspect_hook(), _layers({})
        if not found.is_installed and is_shim(
            json_settings.value_at(layers[str(_user_file())], f"env.{SHELL_VARIABLE}")
        ):
            found = Inspection(True, [Problem("the hook is missing, so only commands are guarded", self.reinstall)])
        found.problems += self._conflicts(layers, os.environ)
        return found

    def shell_problems(self, installed: dict[str, list[Document]]) -> list[Problem]:
        shell, place = _in_effect(_layers({}), f"env.{SHELL_VARIABLE}")
        unguarded = "so commands run with no time limit and no sandbox"
        if not is_shim(shell):
            fix = self.reinstall if place in ("", str(_user_file())) else f"remove {SHELL_VARIABLE} from {place}"
            return [Problem(f"{SHELL_VARIABLE} does not name vz, {unguarded}", fix)]
        if not os.access(str(shell), os.X_OK):
            return [Problem(f"{visible(str(shell))} is missing, {unguarded}", self.reinstall)]
        return wiring.shim_problems(self.host) if shell == str(wiring.shim_path(self.host)) else []

    def _conflicts(self, layers: Layers, environment: Mapping[str, str]) -> Iterator[Problem]:
        """Only the strongest layer that has a setting counts."""
        for key, effect in self.unsafe_settings.items():
            value, place = _in_effect({"the environment": {"env": dict(environment)}, **layers}, key)
            if is_on(value):
                name = key.removeprefix("env.")
                yield Problem(f"{name} {effect}", f"remove {name} from {place}")


def _blocking(command: Document) -> Document:
    return {"matcher": ".*", "hooks": [{"type": "command", **command, "timeout": DEADLINE, "onFailure": "block"}]}


def _user_file() -> Path:
    return Path(config_folder(), "settings.json")


def _given_settings(given: str | None) -> Document:
    if given is None:
        return {}
    is_inline = given.lstrip().startswith("{")
    settings = json_settings.parse(given if is_inline else Path(given).read_text(encoding="utf-8"))
    root = os.getcwd() if is_inline else os.path.dirname(os.path.abspath(given))
    for kind in ("allow", "ask", "deny"):
        rules = json_settings.value_at(settings, f"permissions.{kind}") or []
        rules[:] = [_anchored(rule, root) for rule in rules]
    return settings


def _anchored(rule: str, root: str) -> str:
    """A rule's `/path` starts at its file's folder or project, and must still do so in a copy. `//path` is absolute."""
    return re.sub(r"^(Read|Edit|Write)\(/(?!/)", lambda tool: f"{tool[1]}(/{root}/", rule)


def _leave_nothing_to_ask(settings: Document, layers: Layers) -> None:
    """The hook answers the prompts of the default mode. Bypassing them warns first, and is refused for root."""
    denies = [
        _anchored(rule, config_folder() if place == str(_user_file()) else os.getcwd())
        for place, layer in layers.items()
        for rule in singled_out(layer)
    ]
    permissions = settings.setdefault("permissions", {})
    permissions.setdefault("defaultMode", "default")
    permissions.setdefault("deny", []).extend(denies)


def _layers(given: Document) -> Layers:
    files = [_user_file(), *(Path(".claude", name).absolute() for name in ("settings.json", "settings.local.json"))]
    patterns = ("managed-settings.json", "managed-settings.d/[!.]*.json")
    managed = [path for folder in MANAGED_FOLDERS for each in patterns for path in sorted(Path(folder).glob(each))]
    return {
        **{str(path): json_settings.read(path) for path in files},
        "--settings": given,
        **{str(path): json_settings.read(path) for path in managed},
    }


def _in_effect(layers: Layers, key: str) -> tuple[object, str]:
    """A setting's value, and where it stands."""
    for place, settings in reversed(layers.items()):
        if (value := json_settings.value_at(settings, key)) is not None:
            return value, visible(place)
    return None, ""


SETUP = ClaudeSetup()
