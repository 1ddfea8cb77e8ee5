import json

from tests.e2e.scripted_model import Call

HEADLESS, ON_SCREEN, QUIT = ["-p", "go", "--model", "scripted/model"], ["go", "--model", "scripted/model"], "/quit"
ARGS = [*HEADLESS, "--tools", "read,bash,edit,write,grep,find,ls"]

background = serve = restrict = question = None


def prepare(scratch, url):
    provider = {"baseUrl": f"{url}/v1", "api": "openai-completions", "apiKey": "dummy", "models": [{"id": "model"}]}
    scratch.write(scratch.home / ".pi/agent/models.json", json.dumps({"providers": {"scripted": provider}}))
    return {"PI_OFFLINE": "1"}


def shell(command, timeout=None):
    return Call("bash", {"command": command} | ({"timeout": timeout} if timeout else {}))


def read(path):
    return Call("read", {"path": str(path)})


def write(path, text):
    return Call("write", {"path": str(path), "content": text})


def edit(path, old, new):
    return Call("edit", {"path": str(path), "edits": [{"oldText": old, "newText": new}]})
