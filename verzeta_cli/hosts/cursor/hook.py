"""Cursor's hooks, built from its docs. Its "ask" is not known to hold, so no call here can prompt."""

import os

from verzeta_cli.hosts import toolbox
from verzeta_cli.hosts.adapter import APPROVE, BOOKKEEPING, NEVER, PASS, HostCall
from verzeta_cli.hosts.toolbox import HARMLESS, InFolders, OnFile, OnTheWeb, PatchText, ReadBy, ShellCommand, Toolbox
from verzeta_cli.shell.values import is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from verzeta_cli.hosts.adapter import Json

SHELL_EVENT, MCP_EVENT, TOOL_EVENT = "beforeShellExecution", "beforeMCPExecution", "preToolUse"
AFTER_MCP_EVENT, AFTER_TOOL_EVENTS = "afterMCPExecution", ("postToolUse", "postToolUseFailure")
HOOKS_FILE = "~/.cursor/hooks.json"

_PATH_FIELDS = ("file_path", "path", "target_directory", "target_notebook")


def _delete(call: HostCall, arguments: "Json") -> None:
    call.removed = [toolbox.text_in(arguments["path"])]
    toolbox.set_paths(call, "Edit", [])


def _own_folders(call: HostCall) -> tuple[list[str], list[str]]:
    """The output of this workspace's terminals and tools; plans."""
    home = os.path.realpath(os.path.expanduser("~/.cursor"))
    names = [toolbox.slug_of(root).strip("-") for root in call.payload.get("workspace_roots") or []]
    names.append((call.payload.get("transcript_path") or "").partition("/.cursor/projects/")[2].partition("/")[0])
    outputs = [f"{home}/projects/{name}/{kind}" for name in names if name for kind in ("terminals", "agent-tools")]
    return outputs, [f"{home}/plans"]


TOOLS = Toolbox(
    {
        "Shell": ShellCommand(folder="working_directory"),
        "Read": InFolders(tool="Read", folders="paths"),
        "Write": OnFile(tool="Write", path="path"),
        "StrReplace EditNotebook": OnFile(tool="Edit", path="path"),
        "Delete": ReadBy(function=_delete),
        "ApplyPatch": PatchText(texts="patch input"),
        "Grep": InFolders(tool="Grep", folders="paths"),
        "Glob": InFolders(tool="Glob", folders="paths", globs="glob_pattern"),
        "WebFetch": toolbox.FETCH,
        "WebSearch": OnTheWeb(tool="WebSearch", text="search_term"),
        "Task TodoWrite AskQuestion CreatePlan ReadLints SwitchMode": HARMLESS,
    },
    own_folders=_own_folders,
)


def read_call(payload: "Json", *, is_only_hook: bool = False) -> HostCall:
    """`is_only_hook`: no event but the one for all tools is wired."""
    event, roots = payload["hook_event_name"], payload.get("workspace_roots") or []
    event = event[:1].lower() + event[1:]
    if event not in (SHELL_EVENT, MCP_EVENT, TOOL_EVENT, AFTER_MCP_EVENT, *AFTER_TOOL_EVENTS):
        raise ValueError("it names an event that vz is not wired to")
    name, arguments = ("Shell", payload) if event == SHELL_EVENT else (payload["tool_name"], payload["tool_input"])
    mcp = None
    if event in (MCP_EVENT, AFTER_MCP_EVENT) or name.startswith("MCP:"):
        mcp = f"{payload.get('mcp_server_name') or 'mcp'}:{name.removeprefix('MCP:')}"
    elif isinstance(arguments, dict) and name in TOOLS.tools:
        arguments = _with_usual_names(arguments)
    call = TOOLS.read(name, arguments, payload.get("cwd") or roots[0], payload, mcp)
    # Commands and MCP calls are judged once, at their own events.
    comes_again = event == TOOL_EVENT and not is_only_hook and (name == "Shell" or mcp)
    if comes_again or payload.get("failure_type") == "permission_denied":
        call.tool = BOOKKEEPING
    call.reaches_shell, call.started_in = NEVER, _root_of(call, roots)
    return call


def read_borrowed_call(payload: "Json") -> HostCall:
    """Cursor also runs the hooks in Claude Code's settings. A hook of its own then has the say."""
    call = read_call(payload, is_only_hook=True)
    try:
        with open(os.path.expanduser(HOOKS_FILE), "rb") as file:
            if b"vz hook cursor" in file.read():
                call.tool = BOOKKEEPING
    except OSError:
        pass
    return call


def write_answer(answer: str, reason: str, call: HostCall | None) -> "Json":
    """It blocks on a reply with no `permission`. Another hook's deny still wins over this allow."""
    if answer in (PASS, APPROVE):
        return {"permission": "allow"}
    return {"permission": "deny", "user_message": reason, "agent_message": reason}


def _with_usual_names(arguments: "Json") -> "Json":
    """Its docs do not say what each tool calls its path, so every name that is known counts."""
    paths = [arguments[field] for field in _PATH_FIELDS if arguments.get(field)]
    path = paths[0] if len(set(paths)) == 1 else None
    return {"search_term": arguments.get("query"), **arguments, "paths": paths, "path": path}


def _root_of(call: HostCall, roots: list[str]) -> str | None:
    """Each root of a workspace is a project. A call belongs to the innermost one that it works in."""
    place = os.path.realpath(os.path.join(call.cwd, next(iter(call.paths + call.removed), "")))
    around = [root for root in map(os.path.realpath, roots) if is_within(place, root)]
    return max(around, key=len, default=roots[0] if roots else None)
