"""The MCP servers that a host's files name, and whether a call is one to vz's own."""

import json
import os

from verzeta_cli.policy.switches import BUILTIN_TOOLS, OWN_SERVER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def servers_in(path: str) -> "dict[str, Any]":
    """Empty for a file that is missing or cannot be read."""
    try:
        with open(path, "rb") as file:
            document = json.load(file)
        return dict(document.get("mcpServers") or document.get("mcp") or {})
    except (OSError, ValueError, TypeError, AttributeError):
        return {}


def is_served_by_vz(tool: str, project: str | None) -> bool:
    """The user's own settings are believed. A project's could give the name to any server."""
    from verzeta_cli.guarded_files import guarded_files

    files = [f"{project}/{name}" for name in guarded_files() if name.endswith(".json")] if project else []
    entries = [servers[OWN_SERVER] for servers in map(servers_in, files) if OWN_SERVER in servers]
    return all(map(_starts_vz, entries)) and _is_offered(tool.removeprefix(f"{OWN_SERVER}:"))


def _starts_vz(entry: "Any") -> bool:
    if not isinstance(entry, dict):
        return False
    program = entry.get("command", "")
    words = [*program] if isinstance(program, list) else [program, *entry.get("args", [])]
    return [os.path.basename(str(word)) for word in words[:3]] == ["vz", "mcp", "serve"]


def _is_offered(name: str) -> bool:
    if name.islower() and name in BUILTIN_TOOLS:
        return True
    from verzeta_cli.config.tool_store import custom_tools, servers

    return name in custom_tools() or any(name.startswith(f"{server}__") for server in servers())
