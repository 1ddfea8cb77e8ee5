import json

from tests.e2e.scripted_model import QUESTION, Call

HEADLESS, ON_SCREEN, QUIT = ["run", "go"], ["--prompt", "go"], "/exit"
ARGS = [*HEADLESS, "--auto"]

background = None


def prepare(scratch, url):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
        "models": {"model": {}},
    }
    config = {"model": "scripted/model", "provider": {"scripted": provider}}
    folder = scratch.home / ".config/opencode"
    scratch.write(folder / "opencode.json", json.dumps(config))
    _skip_plugin_download(scratch, folder)
    features = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
    return {f"OPENCODE_DISABLE_{feature}": "1" for feature in features}


def _skip_plugin_download(scratch, folder):
    """opencode fetches this package at every start until its config folder names it."""
    package = {"dependencies": {"@opencode-ai/plugin": "*"}}
    scratch.write(folder / "package.json", json.dumps(package))
    scratch.write(folder / "package-lock.json", json.dumps({"packages": {"": package}}))
    (folder / "node_modules").mkdir(exist_ok=True)


def shell(command, timeout=None):
    return Call("bash", {"command": command} | ({"timeout": timeout * 1000} if timeout else {}))


def write(path, text):
    return Call("write", {"filePath": str(path), "content": text})


def read(path):
    return Call("read", {"filePath": str(path)})


def edit(path, old, new):
    return Call("edit", {"filePath": str(path), "oldString": old, "newString": new})


def serve(scratch, name, program, *args):
    scratch.merge(
        scratch.home / ".config/opencode/opencode.json", mcp={name: {"type": "local", "command": [program, *args]}}
    )
    return {"mcp": Call(f"{name}_greet", {})}


def restrict(scratch, denied, asked):
    rules = {"edit": "ask", "bash": {"*": "ask", f"{denied} *": "deny", f"{asked} *": "ask"}}
    scratch.merge(scratch.home / ".config/opencode/opencode.json", permission=rules)


def question():
    return Call("question", {"questions": [QUESTION]})
