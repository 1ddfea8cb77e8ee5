"""The MCP servers of a .mcp.json, and of opencode's config."""

import os
import re
from typing import Any

from verzeta_cli.config.importers.foreign_policy import ForeignPolicy
from verzeta_cli.config.importers.source import SourceFile
from verzeta_cli.config.schema import BadValueError
from verzeta_cli.config.tool_definitions import HTTP, SSE, STDIO, VARIABLE, Server
from verzeta_cli.config.tool_schema import SERVER_FIELDS, check_server, read_server_name

_TRANSPORTS = {"stdio": STDIO, "local": STDIO, "sse": SSE, "http": HTTP, "streamable-http": HTTP, "remote": HTTP}


def read(source: SourceFile, document: dict[str, Any], policy: ForeignPolicy) -> None:
    for key in ("mcpServers", "mcp"):
        tables = source.value_at(document, key, dict)
        for name in tables:
            try:
                policy.servers.append(_server(source, name, source.value_at(tables, name, dict)))
            except BadValueError as error:
                policy.skip(f"the server {name}", error)


def _server(source: SourceFile, name: str, table: dict[str, Any]) -> Server:
    if table.get("enabled") is False or table.get("disabled"):
        raise BadValueError("it is switched off")
    if needs := next((key for key in ("oauth", "headersHelper", "cwd") if table.get(key)), None):
        raise BadValueError(f"vz's gateway has no setting like its {needs}")
    program = table.get("command") or []
    words = [*(program if isinstance(program, list) else [program]), *source.value_at(table, "args", list)]
    command = [_in_full(_text(word), source.path) for word in words]
    if command and os.path.basename(command[0]) == "vz":
        raise BadValueError("it is vz itself")
    env = source.value_at(table, "env", dict) | source.value_at(table, "environment", dict)
    named = {hit[1]: f"${{{hit[1]}:-}}" if hit[2] else hit[0] for word in command for hit in VARIABLE.finditer(word)}
    fields = {
        "command": command,
        "url": _text(source.value_at(table, "url", str)),
        "env": named | {key: _text(value) for key, value in env.items()},
        "headers": {key: _text(value) for key, value in source.value_at(table, "headers", dict).items()},
    }
    kind = source.value_at(table, "type", str) or ("http" if fields["url"] else "stdio")
    if kind not in _TRANSPORTS:
        raise BadValueError(f"vz's gateway does not speak {kind}")
    try:
        given = {key: SERVER_FIELDS[key](value) for key, value in fields.items() if value}
        server = Server(read_server_name(re.sub(r"[^\w-]+", "_", name)), _TRANSPORTS[kind], **given)
        check_server(server)
    except BadValueError as error:
        raise BadValueError(f"it, or a value of it, {error}") from None
    return server


def _text(value: object) -> str:
    """With a variable in vz's spelling."""
    if not isinstance(value, str | int | float) or "{file:" in str(value) or "${input:" in str(value):
        raise BadValueError("one of its values is not text, or comes from a file or a prompt")
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return re.sub(r"\$?\{env:(\w+)\}", r"${\1}", text)


def _in_full(word: str, config: str) -> str:
    """A server of vz's starts in any project, where a relative path would name a stranger's file."""
    folder = os.path.dirname(os.path.abspath(config))
    word = re.sub(r"\$\{(CLAUDE_PROJECT_DIR(:-[^}]*)?|workspaceFolder)\}", lambda _: folder, word)
    path = os.path.join(folder, word)
    is_file = bool(word) and (os.path.isfile(path) if "." in word else "/" in word and os.path.exists(path))
    return os.path.normpath(path) if not os.path.isabs(word) and (is_file or word.startswith(("./", "../"))) else word
