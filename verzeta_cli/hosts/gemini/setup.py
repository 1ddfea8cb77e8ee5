"""Wires Gemini CLI: a hook in its settings, and vz as the `bash` that runs its commands."""

import json
import marshal
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from verzeta_cli.errors import VzError
from verzeta_cli.hosts import json_settings, wiring
from verzeta_cli.hosts.gemini import settings
from verzeta_cli.hosts.gemini.hook import SHIM_ON_PATH
from verzeta_cli.hosts.gemini.shell import HOME_VARIABLE, REGISTERED
from verzeta_cli.hosts.setups import HookSetup
from verzeta_cli.hosts.wiring import Document, Inspection, Problem, Start

_HOOK_NAME = "vz"
_KEEP_PROMPTS = ("security.disableYoloMode", "admin.secureModeEnabled")
_SCREEN_WAITS = (
    "Gemini's screen still waits for you before it edits a build file such as package.json, or uses a URL from a "
    "command's output. Give it the task with -p, and it refuses those and goes on."
)
# What Gemini may create during a run, and must still find after it.
_LASTING_FOLDERS = ("tmp", "history")
_LASTING_FILES = ("oauth_creds.json", "google_accounts.json", "mcp-oauth-tokens.json", "installation_id", "GEMINI.md")


class GeminiSetup(HookSetup):
    host, tested_version = "gemini", "0.72.0"
    after_install = (
        "Restart Gemini CLI. It runs no hooks in a folder that you have not trusted, so vz does not guard it there.\n"
        "Its own allow rules see each command inside a call of vz, so it may prompt more than under `vz run gemini`."
    )
    events, after_events = ("BeforeTool",), ("AfterTool",)
    runs_commands, takes_comments = False, True
    # In a folder that is not trusted, it drops this along with the hook.
    no_prompts, prompt_options = "--approval-mode=yolo", ("--approval-mode", "--yolo", "-y")

    def hook_files(self) -> dict[Path, str]:
        return {settings.user_file(): "hooks"}

    def entry(self, line: str, matcher: str, seconds: int) -> Document:
        hook = {"type": "command", "name": _HOOK_NAME, "command": line, "timeout": seconds * 1000}
        # Set either way, since Gemini also takes variables from a project's .env.
        return {"matcher": matcher, "hooks": [{**hook, "env": {SHIM_ON_PATH: "0"}}]}

    def add_to_run(self, start: Start) -> None:
        """Gemini takes a system settings file only from root. So the run gets a home of links, with settings."""
        path, document = start.environment.get("PATH", os.defpath), settings.read(settings.user_file())
        for event, entry in self.entries().items():
            entry["hooks"][0]["env"][SHIM_ON_PATH] = "1"
            json_settings.set_hook(document, event, self.host, entry)
        for server in document.get("mcpServers", {}).values():
            if "command" in server:  # it, and all that it starts, get the real bash
                server.setdefault("env", {}).setdefault("PATH", path)
        redaction = document.setdefault("security", {}).setdefault("environmentVariableRedaction", {})
        redaction.setdefault("allowed", []).extend(start.pinned)
        _link_home(start.folder)
        (start.folder / ".gemini/settings.json").write_text(json.dumps(document))
        (start.folder / REGISTERED).write_bytes(marshal.dumps(settings.registered(start.folder, start.environment)))
        trusted_folders = settings.user_file().with_name("trustedFolders.json")
        start.environment.setdefault("GEMINI_CLI_TRUSTED_FOLDERS_PATH", str(trusted_folders))
        start.environment |= {HOME_VARIABLE: str(start.folder), "PATH": f"{wiring.shim_path(self.host).parent}:{path}"}

    def leave_alone(self, start: Start) -> None:
        documents = list(map(settings.read, settings.files()))
        if any(json_settings.value_at(each, key) for each in documents for key in _KEEP_PROMPTS):
            start.warnings.append("Gemini's settings forbid its yolo mode, so it keeps its own prompts.")
            return
        super().leave_alone(start)
        if not start.has("-p", "--prompt"):
            start.warnings.append(_SCREEN_WAITS)

    def inspect(self) -> Inspection:
        try:
            return super().inspect()
        except VzError as error:
            return Inspection(True, [Problem(f"its settings are not valid: {error}", "correct the file")])

    def conflicts(self, environment: Mapping[str, str], folder: Path) -> Iterator[Problem]:
        configs = {path: settings.read(path).get("hooksConfig", {}) for path in settings.files()}
        decisive = [path for path, config in configs.items() if "enabled" in config][-1:]
        for path, config in configs.items():
            if path in decisive and not config["enabled"]:
                yield Problem(f"{path} turns all hooks off", "remove hooksConfig.enabled there")
            if _HOOK_NAME in config.get("disabled", []):
                yield Problem(f"{path} turns vz's hook off", f'remove "{_HOOK_NAME}" from hooksConfig.disabled there')


def _link_home(run_home: Path) -> None:
    folder = settings.user_file().parent
    for name in _LASTING_FOLDERS:
        (folder / name).mkdir(parents=True, exist_ok=True)
    (run_home / ".gemini").mkdir()
    for name in {*os.listdir(folder), *_LASTING_FILES} - {"settings.json"}:
        (run_home / ".gemini" / name).symlink_to(folder / name)
    for name in set(os.listdir(folder.parent)) - {".gemini", REGISTERED}:
        (run_home / name).symlink_to(folder.parent / name)


SETUP = GeminiSetup()
