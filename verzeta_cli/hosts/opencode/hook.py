"""opencode's tool calls, as `plugin.js` sends them: `{tool, args, directory, servers}`."""

import os

from verzeta_cli.hosts import toolbox
from verzeta_cli.hosts.adapter import APPROVE, PASS, HostCall
from verzeta_cli.hosts.toolbox import ASKS, HARMLESS, InFolders, OnFile, PatchText, ShellCommand, Toolbox

TYPE_CHECKING = False
if TYPE_CHECKING:
    from verzeta_cli.hosts.adapter import Json

DEADLINE = 3600.0

_RESOURCE_TOOLS = "list_mcp_resources list_mcp_resource_templates read_mcp_resource"


def _own_folders(call: HostCall) -> tuple[list[str], list[str]]:
    """opencode keeps a long output in a file, and tells the model to read it there."""
    data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    return [f"{os.path.realpath(data)}/opencode/tool-output"], []


TOOLS = Toolbox(
    {
        "bash": ShellCommand(folder="workdir"),
        "read": OnFile(tool="Read", path="filePath"),
        "lsp": OnFile(tool="LSP", path="filePath"),
        "edit": OnFile(tool="Edit", path="filePath"),
        "write": OnFile(tool="Write", path="filePath"),
        "apply_patch": PatchText(texts="patchText"),
        "glob": InFolders(tool="Glob"),
        "grep": InFolders(tool="Grep", globs="include"),
        "webfetch": toolbox.FETCH,
        "websearch": toolbox.WEB_SEARCH,
        "todowrite todoread skill task invalid": HARMLESS,
        "question plan_enter plan_exit": toolbox.FOR_A_PERSON,
        _RESOURCE_TOOLS: ASKS,
    },
    mcp=".*_.*",
    own_folders=_own_folders,
)


def read_call(payload: "Json") -> HostCall:
    name, args = payload["tool"], payload["args"]
    if name in _RESOURCE_TOOLS.split():
        mcp: str | None = f"{args.get('server') or 'mcp'}:{name}"
    else:
        mcp = toolbox.mcp_name_among(name, payload.get("servers", []), "_")
    return TOOLS.read(name, args, payload["directory"], payload, mcp)


def write_answer(answer: str, reason: str, call: HostCall | None) -> "Json":
    return {"decision": "pass"} if answer in (PASS, APPROVE) else {"decision": "block", "reason": reason}
