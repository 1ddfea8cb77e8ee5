import json
import re

from tests.e2e.scripted_model import Call

HEADLESS, ON_SCREEN, QUIT = ["exec", "go", "--model", "custom:scripted"], ["go"], "/quit"
ARGS = [*HEADLESS, "--skip-permissions-unsafe"]


def prepare(scratch, url):
    model = {"model": "scripted", "baseUrl": f"{url}/v1", "apiKey": "dummy", "provider": "generic-chat-completion-api"}
    scratch.write(scratch.home / ".factory/settings.json", json.dumps({"customModels": [model]}))
    return {"FACTORY_API_KEY": "dummy"}


def shell(command, timeout=None):
    risk = {"summary": "Run a test command", "riskLevel": "low", "riskLevelReason": "a test"}
    return Call("Execute", {"command": command, **risk} | ({"timeout": timeout} if timeout else {}))


def background(command):
    return Call("Execute", shell(command).input | {"fireAndForget": True})


def read(path):
    return Call("Read", {"file_path": str(path)})


def write(path, text):
    return Call("Create", {"file_path": str(path), "content": text})


def edit(path, old, new):
    return Call("Edit", {"file_path": str(path), "old_str": old, "new_str": new})


def serve(scratch, name, program, *args):
    scratch.merge(scratch.home / ".factory/mcp.json", mcpServers={name: {"command": program, "args": args}})
    return {"find": Call("ToolSearch", {"query": "greet"}), "mcp": Call(f"{name}___greet", {})}


def offered(agent, play):
    """Some are deferred, and some are only for its default model."""
    listing = agent.scratch.succeed("exec", "--list-tools", program="droid", env=agent.env)
    named = re.findall(r"• (\w+)", listing)
    assert named
    return play({}) | set(named)


def restrict(scratch, denied, asked):
    scratch.merge(scratch.home / ".factory/settings.json", commandBlocklist=[denied], commandDenylist=[asked])


def question():
    return Call(
        "AskUser", {"questionnaire": "1. [question] Which colour?\n[topic] Colour\n[option] Red\n[option] Blue"}
    )
