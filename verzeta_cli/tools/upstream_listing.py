"""An upstream server's list of tools: all its pages, with each poor definition mended."""

from collections.abc import Awaitable, Callable
from typing import Any

from mcp import Client, types
from mcp.shared.exceptions import MCPError
from mcp.types.methods import validate_server_result
from pydantic import ValidationError

from verzeta_cli.errors import VzError

MAX_PAGES, MAX_TOOLS = 100, 5000
_STRICTEST_PROTOCOL = "2025-11-25"  # an agent may speak it, whatever the server does


async def list_tools(client: Client) -> list[types.Tool]:
    if client.server_capabilities.tools is None:
        return []
    tools: dict[str, types.Tool] = {}
    cursor = None
    for _ in range(MAX_PAGES):
        # An empty cursor is a cursor. But some servers end with one, and then refuse it or start over.
        try:
            page = await client.list_tools(cursor=cursor)
        except MCPError as error:
            if cursor == "" and error.code == types.INVALID_PARAMS:
                return list(tools.values())
            raise
        has_started_over = cursor == "" and bool(page.tools) and all(tool.name in tools for tool in page.tools)
        tools |= {tool.name: tool for tool in page.tools}
        if len(tools) > MAX_TOOLS:
            raise VzError(f"it lists over {MAX_TOOLS} tools")
        if page.next_cursor is None or has_started_over or (cursor == page.next_cursor == "" and not page.tools):
            return list(tools.values())
        cursor = page.next_cursor
    raise VzError(f"its list of tools has over {MAX_PAGES} pages")


async def mend_listing(message: Any, send: Callable[[Any], Awaitable[dict[str, Any]]]) -> dict[str, Any]:
    """Middleware for the SDK's client, which would refuse a whole page for one tool."""
    result = await send(message)
    if message.method != "tools/list" or not isinstance(result.get("tools"), list):
        return result
    named = (tool for tool in result["tools"] if isinstance(tool, dict) and isinstance(tool.get("name"), str))
    return result | {"tools": list(map(_mended, named))}


def _mended(tool: dict[str, Any]) -> dict[str, Any]:
    """Less each part that is not valid. The server itself still checks a call's arguments."""
    schema = tool.get("inputSchema")
    schema = (schema if isinstance(schema, dict) else {}) | {"type": "object"}
    tool = tool | {"inputSchema": schema}
    try:
        validate_server_result("tools/list", _STRICTEST_PROTOCOL, {"tools": [tool]})
    except ValidationError as error:
        for field, *inside in (fault["loc"][2:] for fault in error.errors()):
            if field != "inputSchema":
                tool.pop(str(field), None)
            elif inside[0] == "properties" and inside[1:]:
                schema["properties"][inside[1]] = {}
            else:
                schema.pop(inside[0], None)
    return tool
