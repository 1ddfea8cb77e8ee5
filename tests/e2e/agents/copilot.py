from tests.e2e.scripted_model import QUESTION, Call

HEADLESS, ON_SCREEN, QUIT = ["-p", "go"], ["-i", "go"], "/exit"
ARGS = [*HEADLESS, "--allow-all"]


def prepare(scratch, url):
    return {
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_PROVIDER_API_KEY": "dummy",
        "COPILOT_MODEL": "scripted",
        "COPILOT_OFFLINE": "true",
    }


def shell(command, timeout=None):
    """Copilot has no time limit, only a time after which the model gets the output so far."""
    return Call("bash", {"command": command, "description": "run"} | ({"initial_wait": timeout} if timeout else {}))


def background(command):
    return Call("bash", {"command": command, "description": "run", "mode": "async"})


def read(path):
    return Call("view", {"path": str(path)})


def write(path, text):
    return Call("create", {"path": str(path), "file_text": text})


def edit(path, old, new):
    return Call("edit", {"path": str(path), "old_str": old, "new_str": new})


def serve(scratch, name, program, *args):
    server = {"type": "local", "command": program, "args": args, "tools": ["*"]}
    scratch.merge(scratch.home / ".copilot/mcp-config.json", mcpServers={name: server})
    return {"mcp": Call(f"{name}-greet", {})}


def offered(agent, play):
    """OpenAI's models get other tools for editing and searching."""
    return play({}) | play({}, "--model", "gpt-5.5", "--autopilot", "--max-autopilot-continues", "0")


def get_acquainted(scratch):
    scratch.merge(scratch.home / ".copilot/config.json", trustedFolders=[str(scratch.project)])


def restrict(scratch, denied, asked):
    return [f"--deny-tool=shell({name})" for name in (denied, asked)]  # it has no rules that ask


def question():
    return Call("ask_user", {"question": QUESTION["question"]})
