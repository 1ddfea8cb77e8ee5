"""Wires GitHub Copilot CLI: hooks in a plugin for a run, or in the user's hooks folder for good."""

import json
import os
import shlex
from pathlib import Path

from verzeta_cli.hosts import json_settings, wiring
from verzeta_cli.hosts.adapter import DEADLINE
from verzeta_cli.hosts.copilot.hook import MORE_SERVERS, SHELL_NAME, home, named_shell_folder
from verzeta_cli.hosts.setups import NO_HOOKS, HookSetup, in_project
from verzeta_cli.hosts.wiring import Document, Start


class CopilotSetup(HookSetup):
    host, tested_version = "copilot", "1.0.102"
    after_install = (
        "Restart Copilot. Its commands pass vz's shell, with the time limit, only while the sandbox or write "
        "protection is on. Copilot then asks about each, unless it runs with --allow-all.\n"
        "`vz run copilot` has neither drawback."
    )
    events, after_events = ("preToolUse",), ("postToolUse", "postToolUseFailure")
    unsafe_options = {"--config-dir": "hides its hooks from vz (set COPILOT_HOME in its place)"}
    unsafe_settings = {"disableAllHooks": NO_HOOKS}
    folder_option, version = "-C", 1
    no_prompts = "--allow-all"
    prompt_options = ("--allow-all", "--yolo", "--allow-all-tools", "--assisted-approval")

    def hook_files(self) -> dict[Path, str]:
        return {Path(home(), "hooks/vz.json"): "hooks"}

    def settings_files(self, folder: Path) -> list[Path]:
        own = [Path(home(), name) for name in ("hooks/vz.json", "settings.json", "config.json")]
        names = (f"{place}/settings{kind}.json" for place in (".github/copilot", ".claude") for kind in ("", ".local"))
        return own + in_project(folder, *names)

    def entry(self, line: str, matcher: str, seconds: int) -> Document:
        return {"type": "command", "bash": line, "timeoutSec": seconds} | (
            {} if matcher == ".*" else {"matcher": matcher}
        )

    def sound_entries(self, vz: list[str]) -> list[Document]:
        return [self.before_entry(vz), self.entry(wiring.hook_line(vz, self.host, with_shell=False), ".*", DEADLINE)]

    def add_to_run(self, start: Start) -> None:
        plugin = start.folder / "plugin"
        plugin.mkdir()
        (plugin / "plugin.json").write_text(json.dumps({"name": "vz", "hooks": "hooks.json"}))
        (plugin / "hooks.json").write_text(json.dumps({"version": self.version, "hooks": self.entries_for_run()}))
        named_shell = Path(named_shell_folder(), SHELL_NAME)
        wiring.write_script(named_shell, f'#!/bin/sh\nexec {shlex.quote(str(wiring.shim_path(self.host)))} "$@"\n')
        start.environment["PATH"] = f"{named_shell.parent}:{start.environment.get('PATH', os.defpath)}"
        start.environment[MORE_SERVERS] = json.dumps(_servers_given(start))
        # These two are all that the rewritten command adds, so the user's own rules decide as before.
        start.args[:0] = [f"--plugin-dir={plugin}", f"--allow-tool=shell({SHELL_NAME})", "--allow-tool=shell(exit)"]


def _servers_given(start: Start) -> list[str]:
    given = start.values_of("--additional-mcp-config")
    texts = (Path(each[1:]).expanduser().read_text(encoding="utf-8") if each[:1] == "@" else each for each in given)
    return [name for text in texts for name in json_settings.parse(text).get("mcpServers", {})]


SETUP = CopilotSetup()
