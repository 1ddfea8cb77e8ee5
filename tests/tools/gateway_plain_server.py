"""A stdio server of the handshake era, with no SDK, that misbehaves as its argument says."""

import json
import os
import signal
import subprocess
import sys
import time

PAGES = [["whole", "pids"], ["hang", "malformed", "misshapen", "refuse", "grow", "crash"]]
DETAILS = {
    "title": "A tool",
    "inputSchema": {"type": "object", "properties": {"a": {"$ref": "#/$defs/a"}}, "$defs": {"a": {"x-own": 1}}},
    "annotations": {"readOnlyHint": True},
    "_meta": {"example.com/own": 1},
}
WHOLE = {
    "content": [{"type": "text", "text": "é" * 1_000_000}, {"type": "image", "data": "aGk=", "mimeType": "image/png"}],
    "structuredContent": {"nothing": None, "list": [1.5]},
    "isError": True,
    "_meta": {"example.com/own": 2},
}
POOR_TOOLS = [
    {"name": "no_schema"},
    {"name": "no_type", "inputSchema": {"properties": {"a": {"type": "string"}, "b": "string"}, "required": True}},
    {"name": "odd_parts", "inputSchema": [], "outputSchema": {"type": "array"}, "description": 7, "title": "kept"},
    {"inputSchema": {"type": "object"}},
    None,
    {"name": "sound", **DETAILS},
]


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def call(name):
    if name == "pids":
        child = subprocess.Popen(["sleep", "60"], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        return {"result": {"content": [], "structuredContent": {"pids": [os.getpid(), child.pid]}}}
    if name == "grow":
        PAGES[-1].append("grown")
        send(method="notifications/tools/list_changed")
    if name == "crash":
        sys.exit("out of cheese")
    return {
        "hang": None,
        "malformed": {"result": 7},
        "misshapen": {"result": {"content": 7}},
        "refuse": {"error": {"code": -32000, "message": "not today"}},
    }.get(name, {"result": WHOLE})


def answer(mode, method, params):
    if method == "initialize":
        about = {"capabilities": {"tools": {"listChanged": True}}, "serverInfo": {"name": "plain", "version": "1"}}
        return {"result": {"protocolVersion": "2025-06-18", **about}}
    if method == "tools/list" and mode == "endless":
        return {"result": {"tools": [], "nextCursor": "again"}}
    if method == "tools/list" and mode == "poor":
        return {"result": {"tools": POOR_TOOLS}}
    if method == "tools/list" and mode.startswith("empty-cursor"):
        first = {"result": {"tools": [{"name": "first", **DETAILS}], "nextCursor": ""}}
        return (
            first
            if "cursor" not in params
            else {
                "empty-cursor": {"result": {"tools": [{"name": "second", **DETAILS}]}},
                "empty-cursor-refused": {"error": {"code": -32602, "message": "bad cursor"}},
                "empty-cursor-forever": {"result": {"tools": [], "nextCursor": ""}},
            }.get(mode, first)
        )
    if method == "tools/list":
        page = int(params.get("cursor", 0))
        more = {"nextCursor": str(page + 1)} if page + 1 < len(PAGES) else {}
        return {"result": {"tools": [{"name": name, **DETAILS} for name in PAGES[page]], **more}}
    if method == "tools/call":
        return call(params["name"])
    return {"error": {"code": -32601, "message": "no such method"}}


def main(mode="plain"):
    print("A banner, which is not MCP", flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        if "id" in request and (reply := answer(mode, request["method"], request.get("params") or {})):
            send(id=request["id"], **reply)
    if mode == "stubborn":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        time.sleep(60)


if __name__ == "__main__":
    main(*sys.argv[1:])
