"""Claude Code's PreToolUse calls and answers."""

import os

from verzeta_cli.errors import VzError
from verzeta_cli.hosts import toolbox
from verzeta_cli.hosts.adapter import APPROVE, BLOCK, NEVER, PASS, PROMPT, HostCall, pre_tool_use
from verzeta_cli.hosts.claude.profile import with_profiles_path
from verzeta_cli.hosts.toolbox import ASKS, HARMLESS, InFolders, OnFile, ReadBy, ShellCommand, Toolbox
from verzeta_cli.state.locations import SHIMS
from verzeta_cli.state.project import project_around
from verzeta_cli.system import real_path, user_id

TYPE_CHECKING = False
if TYPE_CHECKING:
    from verzeta_cli.hosts.adapter import Json

SHELL_VARIABLE = "CLAUDE_CODE_SHELL"
AT_PROMPT = "PermissionRequest"
environment_of = with_profiles_path

_DECISIONS = {APPROVE: "allow", PROMPT: "ask", BLOCK: "deny"}
_PROMPTING_MODES = ("default", "acceptEdits", "plan", "bypassPermissions")
_TOKEN_KINDS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


def config_folder() -> str:
    return os.path.abspath(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude"))


def _own_folders(call: HostCall) -> tuple[list[str], list[str]]:
    """Skills and the output of this session's tools and tasks; plans and this project's memory."""
    folder, name = os.path.split(call.payload.get("transcript_path") or "")
    project, session, config = os.path.basename(folder), name.removesuffix(".jsonl"), real_path(config_folder())
    if not project or not session:
        return [], []
    temp = real_path(os.environ.get("CLAUDE_CODE_TMPDIR") or os.environ.get("TMPDIR") or "/tmp")
    # The transcript's folder is named after where the session began, the memory's after the repository.
    repository = toolbox.slug_of(project_around(os.environ.get("VZ_PROJECT") or call.cwd) or project)
    readable = [f"{config}/{each}" for each in ("skills", "plugins/cache", f"projects/{project}/{session}")]
    writable = [f"{config}/{each}" for each in ("plans", f"projects/{project}/memory", f"projects/{repository}/memory")]
    return [*readable, f"{temp}/claude-{user_id()}/{project}/{session}"], writable


def _monitor(call: HostCall, arguments: "Json") -> None:
    if "command" in arguments:
        ShellCommand(background=lambda _: True).read(call, arguments)
    else:
        call.tool, call.input = "WebFetch", arguments["ws"]["url"]


def _subagent(call: HostCall, arguments: "Json") -> None:
    (ASKS if arguments.get("isolation") == "remote" else HARMLESS).read(call, arguments)


def _powershell(call: HostCall, arguments: "Json") -> None:
    raise VzError("vz reads only bash. Use the Bash tool.")


TOOLS = Toolbox(
    {
        "Bash": ShellCommand(background=lambda arguments: arguments.get("run_in_background")),
        "Monitor": ReadBy(function=_monitor, changes_files=False),
        "PowerShell": ReadBy(function=_powershell, changes_files=False),
        "Read": OnFile(tool="Read"),
        "Write": OnFile(tool="Write"),
        "Edit MultiEdit": OnFile(tool="Edit"),
        "NotebookEdit": OnFile(tool="Edit", path="notebook_path"),
        "LSP": OnFile(tool="LSP", path="filePath"),
        "Glob": InFolders(tool="Glob", globs="pattern"),
        "Grep": InFolders(tool="Grep", globs="glob"),
        "WebFetch": toolbox.FETCH,
        "WebSearch": toolbox.WEB_SEARCH,
        "ExitWorktree": ReadBy(function=toolbox.leave_worktree),
        "Agent Task": ReadBy(function=_subagent, changes_files=False),
        """TodoWrite TaskCreate TaskGet TaskList TaskUpdate ToolSearch ListAgents SendMessage Workflow Skill
        SlashCommand StructuredOutput ReportFindings TaskOutput TaskStop BashOutput KillShell ScheduleWakeup CronCreate
        CronDelete CronList ReadNotifications PushNotification ListMcpResourcesTool RefreshMcpTools
        EnterWorktree""": HARMLESS,
        "AskUserQuestion EnterPlanMode ExitPlanMode ProposeGoal": toolbox.FOR_A_PERSON,
        "ReadMcpResourceTool": ASKS,
    },
    mcp="mcp__.*",
    own_folders=_own_folders,
)


def read_call(payload: "Json") -> HostCall:
    name, arguments = payload["tool_name"], payload["tool_input"]
    if not isinstance(arguments, dict):
        raise ValueError("it has no arguments")
    call = TOOLS.read(name, arguments, payload["cwd"], payload, toolbox.mcp_name(name))
    # With nobody attending, the host refuses an ask, and the model would get no request id.
    is_attended = os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "1"
    call.can_prompt = is_attended and payload.get("permission_mode") in _PROMPTING_MODES
    call.is_at_prompt = payload.get("hook_event_name") == AT_PROMPT
    call.needs_person |= call.is_at_prompt and _is_planning(call)
    # A project's settings can name another shell, and the host replaces a missing one in silence.
    if (shell := os.environ.get(SHELL_VARIABLE)) is not None and not (is_shim(shell) and os.access(shell, os.X_OK)):
        call.reaches_shell = NEVER
    return call


def write_answer(answer: str, reason: str, call: HostCall | None) -> "Json | None":
    if answer != PASS and call and call.is_at_prompt:
        decision = {"behavior": _DECISIONS[answer]} | ({"message": reason} if reason else {})
        return {"hookSpecificOutput": {"hookEventName": AT_PROMPT, "decision": decision}}
    if answer == PASS or (answer == APPROVE and call and _is_planning(call)):
        return None
    return pre_tool_use(_DECISIONS[answer], reason)


def tokens_used(call: HostCall) -> int | None:
    """Of the latest turn on disk. The host writes with a short delay, so that can be the turn before."""
    from verzeta_cli.hosts.transcript import last_records

    path = call.payload["transcript_path"]
    if subagent := call.payload.get("agent_id"):
        path = f"{path.removesuffix('.jsonl')}/subagents/agent-{subagent}.jsonl"
    for record in last_records(path):
        if record.get("type") == "assistant":
            usage = record["message"]["usage"]
            return sum(usage.get(kind) or 0 for kind in _TOKEN_KINDS)
    return None


def _is_planning(call: HostCall) -> bool:
    """The user has chosen that nothing changes, and an "allow" would set that aside."""
    return call.payload.get("permission_mode") == "plan"


def is_shim(path: object) -> bool:
    return isinstance(path, str) and path.endswith(f"/{SHIMS}/claude/bash")
