"""A model server that hands out a list of tool calls, one a turn, and keeps what the agent sends back."""

import json
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.e2e.wire_formats import format_for

OPTIONS = [{"label": label, "description": label} for label in ("Red", "Blue")]
QUESTION = {"question": "Which colour?", "header": "Colour", "options": OPTIONS}  # for the user


@dataclass
class Call:
    name: str
    input: dict | str  # text only for a free-form tool of the Responses format
    namespace: str | None = None  # of an MCP tool, in the Responses format


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.load({})

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def load(self, calls, subagent=None):
        """`calls` maps a label to a Call, or to a function that makes one from the results so far.

        `subagent` has the calls for any later conversation, which knows nothing of the first.
        """
        self.waiting, self.waiting_for_subagent = list(calls.items()), subagent and list(subagent.items())
        self.results = {}  # what the model was told, by label
        self.requests = []
        self.labels = {}
        self.last_turn = time.monotonic()

    def silence(self):
        return time.monotonic() - self.last_turn

    def answer(self, path, request):
        """One JSON object, or a list of events to stream."""
        self.requests.append(request)
        wire = format_for(path)
        if wire is None:
            return {"input_tokens": 1, "totalTokens": 1}  # a token count, or a request that needs no answer
        if not wire.is_agent_turn(request):
            return wire.reply(path, request, None, None)
        self.last_turn = time.monotonic()
        for id, result in wire.results(request):
            if id in self.labels:
                self.results.setdefault(self.labels[id], _as_text(result))
        is_subagent = (
            self.waiting_for_subagent is not None and self.labels and "call_0" not in dict(wire.results(request))
        )
        waiting = self.waiting_for_subagent if is_subagent else self.waiting
        if not waiting:
            return wire.reply(path, request, None, None)
        label, call = waiting.pop(0)
        id = f"call_{len(self.labels)}"
        self.labels[id] = label
        return wire.reply(path, request, id, call(self.results) if callable(call) else call)

    def offered(self):
        """The names of the tools in the requests so far."""
        return {name for request in self.requests for name in _tool_names(request)}


def _tool_names(holder):
    """In any format, and in namespaces."""
    for item in holder.get("input", []):
        yield from _tool_names(item) if item.get("type") == "additional_tools" else ()
    for tool in holder.get("tools") or holder.get("functionDeclarations") or []:
        inner = tool.get(tool.get("type")) or tool
        yield from (
            _tool_names(tool)
            if {"tools", "functionDeclarations"} & set(tool)
            else [inner.get("name", tool.get("type"))]
        )


def _as_text(result):
    if isinstance(result, dict):
        return _as_text([value for key, value in result.items() if key != "type"])
    return "\n".join(map(_as_text, result)) if isinstance(result, list) else str(result)


def _event(data):
    if isinstance(data, str):
        return f"data: {data}\n\n"
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data)}\n\n"


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self._send("application/json", "")

    def do_GET(self):
        self._send("application/json", json.dumps({"data": [], "models": []}))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        answer = self.server.answer(self.path, request)
        if isinstance(answer, list):
            self._send("text/event-stream", "".join(map(_event, answer)))
        else:
            self._send("application/json", json.dumps(answer))

    def _send(self, content_type, text):
        body = text.encode()
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
