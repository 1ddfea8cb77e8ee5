"""Two ways to vz's shell, for hosts that have no setting for theirs."""

import os

from verzeta_cli.errors import VzError
from verzeta_cli.state.locations import SHIMS, state_folder

# In a run's folder. As BASH_ENV, it makes the host's bash give way to vz before it reads the model's command.
TAKEOVER = "takeover"
SKIP_BASH_ENV = ("POSIXLY_CORRECT", "POSIX_PEDANTIC", "SHELLOPTS")


def shim_file(host: str) -> str:
    return f"{state_folder()}/{SHIMS}/{host}/bash"


def rewritten(host: str, command: str) -> str:
    """Text that makes any POSIX shell give way to vz, which runs `command`.

    Nothing after `exec` runs. The host matches the user's own rules against this text, and must find the command in it.
    """
    return f"{handing_over(host, command)}\n{command}"


def handing_over(host: str, command: str) -> str:
    if not os.path.exists(shim_file(host)):
        raise VzError(f"{shim_file(host)} is missing. Ask the user to run: vz doctor")
    return f"exec {plainly_quoted(shim_file(host))} -c {plainly_quoted(command)}"


def plainly_quoted(word: str) -> str:
    """With no backslash, at which Codex gives up matching rules."""
    return "'" + word.replace("'", "'\"'\"'") + "'"


def is_taken_over(host: str) -> bool:
    """Whether a bash that starts in this hook's environment reads the takeover."""
    script = os.environ.get("BASH_ENV", "")
    is_ours = script.startswith(f"{state_folder()}/") and script.endswith(f"/{host}-{TAKEOVER}")
    return is_ours and os.path.exists(script) and not any(name in os.environ for name in SKIP_BASH_ENV)


def without_ampersand(command: str) -> str:
    """As Qwen Code and Droid pass on a command that is to run in the background."""
    command = command.strip()
    return command[:-1].rstrip() if command.endswith("&") and not command.endswith(("&&", "\\&")) else command
