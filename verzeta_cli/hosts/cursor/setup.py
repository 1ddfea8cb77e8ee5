"""Wires Cursor, through the user's hooks.json."""

from pathlib import Path

from verzeta_cli.errors import VzError
from verzeta_cli.hosts.cursor import hook
from verzeta_cli.hosts.setups import HookSetup
from verzeta_cli.hosts.wiring import Document, Start


class CursorSetup(HookSetup):
    host, tested_version, program = "cursor", None, "cursor-agent"
    after_install = "Restart Cursor. vz gives verdicts there, with no time limit or sandbox."
    events = (hook.SHELL_EVENT, hook.MCP_EVENT, hook.TOOL_EVENT)
    after_events = (*hook.AFTER_TOOL_EVENTS, hook.AFTER_MCP_EVENT)
    has_shell, version = False, 1

    def hook_files(self) -> dict[Path, str]:
        return {Path(hook.HOOKS_FILE).expanduser(): "hooks"}

    def entry(self, line: str, matcher: str, seconds: int) -> Document:
        return {"command": line, "timeout": seconds} | (
            {"failClosed": True} if matcher == ".*" else {"matcher": matcher}
        )

    def entries(self) -> dict[str, Document]:
        entries = super().entries()
        return entries | {hook.AFTER_MCP_EVENT: entries[hook.AFTER_MCP_EVENT] | {"matcher": ""}}

    def wire(self, start: Start) -> None:
        raise VzError("Cursor cannot be wired for one run. Use: vz install cursor")

    add_to_run = wire


SETUP = CursorSetup()
