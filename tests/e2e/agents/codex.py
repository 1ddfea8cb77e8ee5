import json
import os
import subprocess
from functools import cache

from tests.e2e.scripted_model import QUESTION, Call

HEADLESS, ON_SCREEN, QUIT = ["exec", "go"], ["go"], "/quit"
ARGS = [*HEADLESS, "--dangerously-bypass-approvals-and-sandbox"]

CONFIG = """\
model = "{model}"
model_provider = "scripted"

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"
"""
LEGACY_MODEL = ["--model", "gpt-5.5"]  # it calls its tools directly; the others call most from a script
# The hook sees what a script calls, and not the script, nor what is typed or what the provider runs.
NEVER_HOOKED = {"exec", "wait", "write_stdin", "web_search"}


def prepare(scratch, url):
    model = _first_model(f"{os.environ['VZ_TEST_AGENTS']}/node_modules/.bin/codex", os.environ["PATH"])
    scratch.write(scratch.home / ".codex/config.toml", CONFIG.format(url=url, model=model))
    return {"SCRIPTED_API_KEY": "dummy"}


@cache
def _first_model(program, path):
    environment = {"PATH": path, "HOME": f"{os.environ['VZ_TEST_AGENTS']}/home"}
    listing = subprocess.check_output([program, "debug", "models", "--bundled"], env=environment)
    return json.loads(listing)["models"][0]["slug"]


def script(text):
    return Call("exec", f'// @exec: {{"max_output_tokens": 5000}}\n{text}')


def tool(name, arguments):
    return script(f"const result = await tools.{name}({json.dumps(arguments)}); text(result.output ?? result)")


def shell(command, timeout=None):
    """Codex has no time limit, only a time after which the model gets the output so far."""
    return tool("exec_command", {"cmd": command, "yield_time_ms": (timeout or 30) * 1000})


def background(command):
    return tool("exec_command", {"cmd": command, "yield_time_ms": 250})


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])


def write(path, text):
    return tool("apply_patch", patch(f"*** Add File: {path}", *(f"+{line}" for line in text.splitlines())))


def read(path):
    return shell(f"cat {path}")


def edit(path, old, new):
    return tool("apply_patch", patch(f"*** Update File: {path}", "@@", f"-{old}", f"+{new}"))


def serve(scratch, name, program, *args):
    with (scratch.home / ".codex/config.toml").open("a") as config:
        config.write(
            f'[mcp_servers.{name}]\ncommand = "{program}"\nargs = {json.dumps(args)}\nenv_vars = ["VZ_HOME"]\n'
        )
    return {"mcp": tool(f"mcp__{name}__greet", {})}


def offered(agent, play):
    """Also the tools that only a script can call, and those of the legacy model."""
    names = play({"all": script("text('names ' + ALL_TOOLS.map((tool) => tool.name).join(' '))")})
    nested = agent.model.results["all"].partition("names ")[2].split()
    names |= {name.rpartition("__")[2] for name in nested} | play({}, *LEGACY_MODEL)
    return {"Bash" if name == "exec_command" else name for name in names - NEVER_HOOKED}


def get_acquainted(scratch):
    with (scratch.home / ".codex/config.toml").open("a") as config:
        config.write(f'[projects."{scratch.project}"]\ntrust_level = "trusted"\n')


def restrict(scratch, denied, asked):
    rules = {denied: "forbidden", asked: "prompt"}.items()
    text = "".join(f'prefix_rule(pattern=["{name}"], decision="{decision}")\n' for name, decision in rules)
    scratch.write(scratch.home / ".codex/rules/default.rules", text)


def question():
    return Call("request_user_input", {"questions": [QUESTION | {"id": "colour"}]})
