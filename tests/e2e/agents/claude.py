import json
import re

from tests.e2e.scripted_model import QUESTION, Call

HEADLESS, ON_SCREEN, QUIT = ["-p", "go"], ["go"], "/exit"
# Not bypassPermissions, which Claude Code refuses for root.
ARGS = [*HEADLESS, "--allowedTools", "Bash,Read,Write,Edit"]


def prepare(scratch, url):
    return {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_TMPDIR": str(scratch.root / "tmp"),
    }


def shell(command, timeout=None):
    return Call("Bash", {"command": command} | ({"timeout": timeout * 1000} if timeout else {}))


def background(command):
    return Call("Bash", {"command": command, "run_in_background": True})


def write(path, text):
    return Call("Write", {"file_path": str(path), "content": text})


def read(path):
    return Call("Read", {"file_path": str(path)})


def edit(path, old, new):
    return Call("Edit", {"file_path": str(path), "old_string": old, "new_string": new})


def serve(scratch, name, program, *args):
    scratch.merge(scratch.home / ".claude.json", mcpServers={name: {"command": program, "args": args}})
    scratch.merge(scratch.home / ".claude/settings.json", permissions={"allow": [f"mcp__{name}"]})
    return {"mcp": Call(f"mcp__{name}__greet", {})}


def offered(agent, play):
    """Some are only named in the prompt."""
    names = play({}) - {"DeferredToolPlaceholder"}
    deferred = re.search(r"before calling them:((?:\\n\w+)+)", json.dumps(agent.model.requests[-1]["messages"]))
    return names | set(deferred[1].split("\\n")[1:])


def get_acquainted(scratch):
    known = {"projects": {str(scratch.project): {"hasTrustDialogAccepted": True}}, "hasCompletedOnboarding": True}
    scratch.merge(scratch.home / ".claude.json", **known, customApiKeyResponses={"approved": ["dummy"]})


def restrict(scratch, denied, asked):
    rules = {"deny": [f"Bash({denied} *)"], "ask": [f"Bash({asked} *)", "Write"]}
    scratch.merge(scratch.home / ".claude/settings.json", permissions=rules)


def question():
    return Call("AskUserQuestion", {"questions": [QUESTION | {"multiSelect": False}]})
