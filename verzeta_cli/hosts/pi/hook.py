"""pi's tool calls, as `plugin.js` sends them: `{tool, args, directory, tokens}`."""

import os

from verzeta_cli.calls import BY_SHIM
from verzeta_cli.hosts import handover, toolbox
from verzeta_cli.hosts.adapter import APPROVE, PASS, HostCall
from verzeta_cli.hosts.toolbox import InFolders, OnFile, ShellCommand, Toolbox

TYPE_CHECKING = False
if TYPE_CHECKING:
    from verzeta_cli.hosts.adapter import Json

_AS_SPACES = dict.fromkeys([0xA0, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000], " ")


def home() -> str:
    return os.path.expanduser(os.environ.get("PI_CODING_AGENT_DIR") or "~/.pi/agent")


TOOLS = Toolbox(
    {
        "bash": ShellCommand(per_second=1),
        "read": OnFile(tool="Read", path="path"),
        "write": OnFile(tool="Write", path="path"),
        "edit": OnFile(tool="Edit", path="path"),
        "grep": InFolders(tool="Grep"),
        "find ls": InFolders(tool="Glob"),
    },
    own_folders=lambda call: ([f"{os.path.realpath(home())}/skills"], []),
)


def read_call(payload: "Json") -> HostCall:
    args = payload["args"]
    if payload["tool"] in TOOLS.tools and args.get("path"):  # as pi reads it
        args = {**args, "path": toolbox.text_in(args["path"]).removeprefix("@").translate(_AS_SPACES)}
    return TOOLS.read(payload["tool"], args, payload["directory"], payload, None)


def write_answer(answer: str, reason: str, call: HostCall | None) -> "Json":
    if call is None or answer not in (PASS, APPROVE):
        return {"decision": "block", "reason": reason}
    return {"decision": "pass"} | ({"command": handover.rewritten("pi", call.input)} if call.run_by == BY_SHIM else {})


def tokens_used(call: HostCall) -> object:
    return call.payload.get("tokens")
