"""Asks Codex itself what it makes of a run's options, since it skips a hook in silence."""

import json
import subprocess
import threading
from contextlib import suppress

from verzeta_cli.hosts.wiring import Document

_PATIENCE = 20  # seconds


def answers(argv: list[str], environment: dict[str, str], questions: dict[str, Document]) -> dict[str, Document]:
    """From its app server, by method. Those that it does not give are missing."""
    greeting = {"id": 0, "method": "initialize", "params": {"clientInfo": {"name": "vz", "version": "1"}}}
    requests = [{"id": method, "method": method, "params": params} for method, params in questions.items()]
    found: dict[str, Document] = {}
    with (
        suppress(OSError, ValueError, AttributeError),
        subprocess.Popen(
            [*argv, "app-server"], env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL, encoding="utf-8",
        ) as server,
    ):  # fmt: skip
        assert server.stdin and server.stdout
        (timer := threading.Timer(_PATIENCE, server.terminate)).start()
        try:
            print(*map(json.dumps, [greeting, {"method": "initialized"}, *requests]), sep="\n", file=server.stdin)
            server.stdin.flush()
            for message in map(json.loads, server.stdout):
                if message.get("id") in questions:
                    found[message["id"]] = message.get("result") or {}
                if len(found) == len(questions):
                    break
        finally:
            timer.cancel()
            server.terminate()
    return found
