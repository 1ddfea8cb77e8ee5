"""Droid's PreToolUse hook. Its "ask" does not hold, so no call here can prompt."""

import os

from verzeta_cli.calls import BY_SHIM
from verzeta_cli.hosts import handover, toolbox
from verzeta_cli.hosts.adapter import APPROVE, IF_CONFINED, PASS, SURELY, HostCall, pre_tool_use
from verzeta_cli.hosts.toolbox import ASKS, HARMLESS, InFolders, OnFile, PatchText, ShellCommand, Toolbox

TYPE_CHECKING = False
if TYPE_CHECKING:
    from verzeta_cli.hosts.adapter import Json

RUN_SETTINGS = "FACTORY_RUNTIME_SETTINGS_PATH"  # as --settings, and subagents inherit it
NO_ASKING = "no-asking.json"  # a run's settings, in which the commands to ask about are blocked


def home() -> str:
    return os.path.join(os.environ.get("FACTORY_HOME_OVERRIDE") or os.path.expanduser("~"), ".factory")


def _own_folders(call: HostCall) -> tuple[list[str], list[str]]:
    """Long output and skills; plans."""
    folder = os.path.realpath(home())
    return [f"{folder}/artifacts", f"{folder}/skills"], [f"{folder}/specs"]


TOOLS = Toolbox(
    {
        "Execute": ShellCommand(reason="summary", per_second=1, background=lambda given: given.get("fireAndForget")),
        "Read": OnFile(tool="Read"),
        "Create": OnFile(tool="Write"),
        "Edit MultiEdit": OnFile(tool="Edit"),
        "ApplyPatch": PatchText(texts="input"),
        "LS": InFolders(tool="Glob", folders="directory_path"),
        "Glob": InFolders(tool="Glob", folders="folder", globs="patterns"),
        "Grep": InFolders(tool="Grep", globs="glob_pattern"),
        "FetchUrl": toolbox.FETCH,
        "WebSearch": toolbox.WEB_SEARCH,
        """TodoWrite Skill ToolSearch Task TaskOutput TaskStop Loop Script WaitForScript UpgradeSessionModel
        EndFeatureRun DismissHandoffItems getIdeDiagnostics""": HARMLESS,
        "AskUser ExitSpecMode ProposeMission": toolbox.FOR_A_PERSON,
        "GenerateImage GenerateDroid StartMissionRun slack_post_file": ASKS,
    },
    mcp=".*___.*",
    own_folders=_own_folders,
)


def read_call(payload: "Json") -> HostCall:
    name = payload["tool_name"]
    call = TOOLS.read(name, payload["tool_input"], payload["cwd"], payload, toolbox.mcp_name(name, "", "___"))
    call.input = handover.without_ampersand(call.input) if call.background else call.input
    # Droid drops the model's word on the risk of a command that was rewritten, and takes it as high.
    call.reaches_shell = SURELY if handover.is_taken_over("droid") else IF_CONFINED
    call.started_in = os.environ.get("FACTORY_PROJECT_DIR")
    return call


def write_answer(answer: str, reason: str, call: HostCall | None) -> "Json | None":
    """An "allow" sets aside the user's own list of commands to ask about."""
    if call is None or answer not in (PASS, APPROVE):
        return pre_tool_use("deny", reason)
    if call.run_by == BY_SHIM and call.reaches_shell != SURELY:
        return pre_tool_use(None, updatedInput={"command": handover.rewritten("droid", call.input)})
    may_allow = answer == APPROVE and os.path.basename(os.environ.get(RUN_SETTINGS, "")) == NO_ASKING
    return pre_tool_use("allow", reason) if may_allow else None
