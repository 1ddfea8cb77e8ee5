"""One thin adapter an agent. Each is a package of up to three modules, loaded only when needed:

- `hook`: a table of the host's tools, and its answers (`adapter.HookAdapter`). On the lean path.
- `setup`: its `SETUP` wires the host for one run or for good (`setups.Setup`).
- `shell`: only if the host hands its shell more than `-c COMMAND` (`adapter.ShellAdapter`). On the lean path.

Beside them, `guarded-files.txt` lists the files that hold the host's hooks and permissions, or make it run code.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Each host, and whether `vz run` can wire it for one run.
HOSTS = {
    "claude": True,
    "codex": True,
    "gemini": True,
    "opencode": True,
    "cursor": False,
    "copilot": True,
    "qwen": True,
    "droid": True,
    "pi": True,
}
RUNNABLE = [host for host, can_run in HOSTS.items() if can_run]


def load(host: str, part: str) -> "Any":
    return __import__(f"{__name__}.{host}.{part}", fromlist=[part])
