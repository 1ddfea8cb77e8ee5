"""GitHub Copilot CLI's preToolUse hook."""

import json
import os

from verzeta_cli.calls import BY_SHIM
from verzeta_cli.hosts import handover, toolbox
from verzeta_cli.hosts.adapter import APPROVE, IF_CONFINED, NEVER, PASS, SURELY, HostCall
from verzeta_cli.hosts.toolbox import ASKS, HARMLESS, InFolders, OnFile, PatchText, ReadBy, ShellCommand, Toolbox

TYPE_CHECKING = False
if TYPE_CHECKING:
    from verzeta_cli.hosts.adapter import Json

# Copilot asks about each path outside the project. So under `vz run`, the shim has this name on its PATH.
SHELL_NAME = "vz-shell"
MORE_SERVERS = "VZ_MCP_SERVERS"  # as JSON, the names of those that a run was given on its command line

_BUILT_IN_SERVERS = ("github-mcp-server", "githubiq")


def home() -> str:
    return os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot")


def named_shell_folder() -> str:
    return f"{os.path.dirname(handover.shim_file('copilot'))}/bin"


def _own_folders(call: HostCall) -> tuple[list[str], list[str]]:
    session, folder = str(call.payload.get("sessionId")), os.path.realpath(home())
    state = f"{folder}/session-state/{session}"
    return [f"{folder}/skills"], [state, f"{state}/files/"] if session.replace("-", "").isalnum() else []


def _sql(call: HostCall, arguments: "Json") -> None:
    """Its to-do list. Only these statements reach beyond that database."""
    reaches_out = any(word in arguments["query"].lower() for word in ("attach", "vacuum", "load_extension"))
    (ASKS if reaches_out else HARMLESS).read(call, arguments)


TOOLS = Toolbox(
    {
        "bash": ShellCommand(timeout="initial_wait", per_second=1, background=lambda it: it.get("mode") == "async"),
        "write_bash": ShellCommand(text="input"),  # what it types may be a command
        "view": OnFile(tool="Read", path="path"),
        "create": OnFile(tool="Write", path="path"),
        "edit str_replace_editor": OnFile(tool="Edit", path="path"),
        "apply_patch": PatchText(texts="input patch"),
        "glob": InFolders(tool="Glob", folders="paths", globs="pattern"),
        "grep rg": InFolders(tool="Grep", folders="paths"),
        "web_fetch": toolbox.FETCH,
        "web_search": toolbox.WEB_SEARCH,
        "sql": ReadBy(function=_sql, changes_files=False),
        """update_todo report_intent task task_complete skill read_agent list_agents write_agent read_bash list_bash
        stop_bash session_store_sql fetch_copilot_cli_documentation""": HARMLESS,
        "ask_user exit_plan_mode": toolbox.FOR_A_PERSON,
    },
    mcp=".*-.*",
    own_folders=_own_folders,
)


def read_call(payload: "Json") -> HostCall:
    name, arguments, cwd = payload["toolName"], payload["toolArgs"], payload["cwd"]
    if isinstance(arguments, str) and arguments.lstrip().startswith("{"):
        arguments = json.loads(arguments)
    if name in ("glob", "grep", "rg") and arguments.get(
        "path"
    ):  # its name in earlier releases, which later ones ignore
        arguments = {**arguments, "paths": [*(toolbox.texts_in(arguments.get("paths")) or [cwd]), arguments["path"]]}
    call = TOOLS.read(name, arguments, cwd, payload, _mcp_name(name, cwd) if "-" in name else None)
    is_named = named_shell_folder() in os.environ.get("PATH", "").split(":")
    call.reaches_shell = NEVER if name != "bash" else SURELY if is_named else IF_CONFINED
    return call


def write_answer(answer: str, reason: str, call: HostCall | None) -> "Json | None":
    """Never "allow", which sets aside the user's own deny rules."""
    if call is None or answer not in (PASS, APPROVE):
        return {"permissionDecision": "deny", "permissionDecisionReason": reason}
    if call.run_by != BY_SHIM:
        return None
    if call.reaches_shell == SURELY:  # with no `exec`, which as an allowed command would let any other through
        command = f"{SHELL_NAME} -c {handover.plainly_quoted(call.input)}; exit\n{call.input}"
    else:
        command = handover.rewritten("copilot", call.input)
    arguments = call.payload["toolArgs"]
    return {
        "modifiedArgs": {**(json.loads(arguments) if isinstance(arguments, str) else arguments), "command": command}
    }


def _mcp_name(name: str, cwd: str) -> str | None:
    from verzeta_cli.hosts.servers import servers_in

    roots = {cwd, os.environ.get("COPILOT_PROJECT_DIR") or cwd}
    files = [
        f"{home()}/mcp-config.json",
        *(f"{root}/{it}" for root in roots for it in (".mcp.json", ".github/mcp.json")),
    ]
    servers = [*_BUILT_IN_SERVERS, *json.loads(os.environ.get(MORE_SERVERS, "[]"))]
    servers += [server for path in files for server in servers_in(path)]
    return toolbox.mcp_name_among(name, servers, "-") or toolbox.mcp_name(name, "", "-")
