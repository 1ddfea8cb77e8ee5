import json
import re

from tests.e2e.scripted_model import QUESTION, Call

HEADLESS, ON_SCREEN, QUIT = ["go"], ["-i", "go"], "/quit"
ARGS = [*HEADLESS, "--approval-mode", "yolo"]
OWN_COMMANDS = re.compile(r"git (rev-parse --show-toplevel|(rev-parse|log|diff) .*[0-9a-f]{40})")  # after each commit


def prepare(scratch, url):
    settings = {"security": {"auth": {"selectedType": "openai"}}, "privacy": {"usageStatisticsEnabled": False}}
    scratch.write(scratch.home / ".qwen/settings.json", json.dumps(settings))
    return {"OPENAI_API_KEY": "dummy", "OPENAI_BASE_URL": f"{url}/v1", "OPENAI_MODEL": "scripted"}


def shell(command, timeout=None):
    return Call("run_shell_command", {"command": command} | ({"timeout": timeout * 1000} if timeout else {}))


def background(command):
    return Call("run_shell_command", {"command": command, "is_background": True})


def read(path):
    return Call("read_file", {"file_path": str(path)})


def write(path, text):
    return Call("write_file", {"file_path": str(path), "content": text})


def edit(path, old, new):
    return Call("edit", {"file_path": str(path), "old_string": old, "new_string": new})


def deferred(name, arguments):
    return {
        f"find {name}": Call("tool_search", {"query": f"select:{name}"}),
        name: Call("tool_call", {"name": name, "arguments": arguments}),
    }


def serve(scratch, name, program, *args):
    scratch.merge(scratch.home / ".qwen/settings.json", mcpServers={name: {"command": program, "args": args}})
    return dict(zip(("find", "mcp"), deferred(f"mcp__{name}__greet", {}).values(), strict=True))


def offered(agent, play):
    """Most are only named in the prompt. The hook sees the tool that `tool_call` stands for."""
    names = play({}) - {"tool_call"}
    named = re.findall(r'\\n- \\"(\w+)\\"', json.dumps(agent.model.requests[0]["messages"]))
    assert named
    return names | set(named)


def restrict(scratch, denied, asked):
    rules = {"deny": [f"Bash({denied} *)"], "ask": [f"Bash({asked} *)"]}
    scratch.merge(scratch.home / ".qwen/settings.json", permissions=rules)


def question():
    return Call("ask_user_question", {"questions": [QUESTION]})
