import json

from tests.e2e.scripted_model import QUESTION, Call

HEADLESS, ON_SCREEN, QUIT = ["-m", "gemini-2.5-flash", "-p", "go"], ["-m", "gemini-2.5-flash", "-i", "go"], "/quit"
ARGS = [*HEADLESS, "--approval-mode", "yolo"]


def prepare(scratch, url):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        # Otherwise Gemini itself refuses a write there, and vz is not put to the test.
        "context": {"includeDirectories": [str(scratch.home / "Documents")]},
    }
    scratch.write(scratch.home / ".gemini/settings.json", json.dumps(settings))
    return {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": url, "GEMINI_CLI_TRUST_WORKSPACE": "true"}


def shell(command, timeout=None):
    """The model cannot ask Gemini for a timeout."""
    return Call("run_shell_command", {"command": command})


def background(command):
    return Call("run_shell_command", {"command": command, "is_background": True})


def write(path, text):
    return Call("write_file", {"file_path": str(path), "content": text})


def read(path):
    return Call("read_file", {"file_path": str(path)})


def edit(path, old, new):
    return Call("replace", {"file_path": str(path), "old_string": old, "new_string": new, "instruction": "edit"})


def serve(scratch, name, program, *args):
    scratch.merge(scratch.home / ".gemini/settings.json", mcpServers={name: {"command": program, "args": args}})
    return {"mcp": Call(f"mcp_{name}_greet", {})}


def restrict(scratch, denied, asked):
    rule = '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "{}"\ndecision = "{}"\npriority = 500\n'
    scratch.write(
        scratch.home / ".gemini/policies/mine.toml", rule.format(denied, "deny") + rule.format(asked, "ask_user")
    )


def question():
    return Call("ask_user", {"questions": [QUESTION | {"type": "choice"}]})
