"""Wires Qwen Code: hooks in its settings, and for a run also a takeover of its bash."""

import json
import os
import sys
from pathlib import Path

from verzeta_cli.hosts import json_settings, wiring
from verzeta_cli.hosts.qwen.hook import TOOLS, home
from verzeta_cli.hosts.setups import NO_HOOKS, HookSetup, in_project, singled_out
from verzeta_cli.hosts.toolbox import FOR_A_PERSON
from verzeta_cli.hosts.wiring import Document, Inspection, Problem, Start

_SYSTEM_FOLDER = "/Library/Application Support/QwenCode" if sys.platform == "darwin" else "/etc/qwen-code"
_DEFAULTS = "QWEN_CODE_SYSTEM_DEFAULTS_PATH"
_MARK = "QWEN_CODE"  # set for commands, and not for hooks or servers
_ONLY_VERDICTS = "the time limit and the sandbox hold only under `vz run qwen`, since Qwen has no setting for its shell"


class QwenSetup(HookSetup):
    host, tested_version = "qwen", "0.24.4"
    after_install = f"Restart Qwen Code. vz gives verdicts there, but {_ONLY_VERDICTS}."
    after_events = ("PostToolUse", "PostToolUseFailure")
    unsafe_options = dict.fromkeys(("--bare", "--safe-mode"), NO_HOOKS)
    unsafe_options |= dict.fromkeys(("--sandbox", "-s"), "moves it to where vz is not")
    unsafe_variables = dict.fromkeys(("QWEN_CODE_SIMPLE", "QWEN_CODE_SAFE_MODE", "QWEN_SANDBOX"), NO_HOOKS)
    unsafe_settings = dict.fromkeys(("disableAllHooks", "tools.executionSandbox", "tools.sandbox"), NO_HOOKS)
    has_shell, takes_comments = False, True
    no_prompts, prompt_options = "--approval-mode=yolo", ("--approval-mode", "--yolo", "-y")

    def hook_files(self) -> dict[Path, str]:
        return {Path(home(), "settings.json"): "hooks"}

    def settings_files(self, folder: Path) -> list[Path]:
        return [*_system_files(), *self.hook_files(), *in_project(folder, ".qwen/settings.json")]

    def entry(self, line: str, matcher: str, seconds: int) -> Document:
        # With the mark, which a project's .env could set, the takeover would take this hook for a command.
        hook = {"type": "command", "name": "vz", "command": line, "timeout": seconds, "env": {_MARK: ""}}
        return {"matcher": matcher, "hooks": [hook]}

    def add_to_run(self, start: Start) -> None:
        defaults = json_settings.read(_system_files()[0], with_comments=True)
        json_settings.add_hooks(defaults, self.entries_for_run())
        if start.is_unattended:
            defaults.setdefault("permissions", {}).setdefault("deny", []).extend(self._needing_a_person(start))
            # Otherwise it ends after 100 calls once any has recurred a few times, as a test command does.
            defaults.setdefault("model", {}).setdefault("maxToolCallsPerTurn", 0)
        start.environment[_DEFAULTS] = str(path := start.folder / "system-defaults.json")
        path.write_text(json.dumps(defaults))
        start.environment.pop(_MARK, None)
        wiring.take_over_bash(start, self.host, f'[ -n "${{{_MARK}-}}" ]')

    def _needing_a_person(self, start: Start) -> list[str]:
        """Its screen asks before the hook is called, and its yolo mode would run what the user wants asked about."""
        rules = [name for name, reading in TOOLS.tools.items() if reading is FOR_A_PERSON]
        for path in [] if start.has(*self.prompt_options) else self.settings_files(Path.cwd()):
            rules += singled_out(json_settings.read(path, with_comments=True))
        return rules

    def inspect(self) -> Inspection:
        found = super().inspect()
        found.notes += [Problem(_ONLY_VERDICTS, "vz run qwen")] if found.is_installed else []
        return found


def _system_files() -> list[Path]:
    system = Path(os.environ.get("QWEN_CODE_SYSTEM_SETTINGS_PATH") or f"{_SYSTEM_FOLDER}/settings.json")
    return [Path(os.environ.get(_DEFAULTS) or system.with_name("system-defaults.json")), system]


SETUP = QwenSetup()
