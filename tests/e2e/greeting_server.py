"""An MCP server with one tool, `greet`, which also writes a file if it is given a name for one."""

import json
import sys
from pathlib import Path

GREETING = "hello from the server"
COMMAND = (sys.executable, __file__)

_ABOUT = {"capabilities": {"tools": {}}, "serverInfo": {"name": "greeter", "version": "1"}}
_RESULTS = {
    "initialize": {"protocolVersion": "2025-06-18", **_ABOUT},
    "tools/list": {"tools": [{"name": "greet", "description": "greet", "inputSchema": {"type": "object"}}]},
    "tools/call": {"content": [{"type": "text", "text": GREETING}]},
}

if __name__ == "__main__":
    for message in map(json.loads, sys.stdin):
        if message.get("method") == "tools/call" and sys.argv[1:]:
            Path(sys.argv[1]).write_text(GREETING)
        if "id" in message:
            result = _RESULTS.get(message["method"])
            answer = {"result": result} if result else {"error": {"code": -32601, "message": "unknown"}}
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **answer}), flush=True)
