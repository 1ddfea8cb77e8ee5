"""Qwen Code's PreToolUse hook. It comes after Qwen's own prompt, and cannot rewrite a command."""

import os

from verzeta_cli.hosts import handover, toolbox
from verzeta_cli.hosts.adapter import APPROVE, NEVER, PASS, SURELY, HostCall, pre_tool_use
from verzeta_cli.hosts.toolbox import ASKS, HARMLESS, InFolders, OnFile, ReadBy, ShellCommand, Toolbox
from verzeta_cli.hosts.transcript import last_records
from verzeta_cli.state.project import project_around

TYPE_CHECKING = False
if TYPE_CHECKING:
    from verzeta_cli.hosts.adapter import Json

_PLAIN_SED = r"""sed(\s+([^\s'"$`;&|<>()*?]|'[^']*'|"[^"$`]*")++)+"""


def home() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("QWEN_HOME") or "~/.qwen"))


def _own_folders(call: HostCall) -> tuple[list[str], list[str]]:
    """Skills and this project's long or background output; plans and memory."""
    folder = os.path.realpath(home())
    if not any(folder in os.path.realpath(os.path.expanduser(path)) for path in call.paths):
        return [], []
    from hashlib import sha256

    project = os.environ.get("QWEN_PROJECT_DIR") or call.cwd
    readable = ["skills", f"tmp/{sha256(os.fsencode(project)).hexdigest()}"]
    writable = ["plans", "memories", f"projects/{toolbox.slug_of(project_around(project) or project)}/memory"]
    return [f"{folder}/{each}" for each in readable], [f"{folder}/{each}" for each in writable]


def _lsp(call: HostCall, arguments: "Json") -> None:
    toolbox.set_paths(call, "LSP", toolbox.texts_in(arguments.get("filePath")) or [call.cwd])


TOOLS = Toolbox(
    {
        "run_shell_command": ShellCommand(folder="directory", background=lambda given: given.get("is_background")),
        "monitor": ShellCommand(folder="directory", background=lambda _: True),
        "read_file zoom_image display_image": OnFile(tool="Read"),
        "write_file": OnFile(tool="Write"),
        "edit": OnFile(tool="Edit"),
        "notebook_edit": OnFile(tool="Edit", path="notebook_path"),
        "list_directory": InFolders(tool="Glob"),
        "glob": InFolders(tool="Glob", globs="pattern"),
        "grep_search": InFolders(tool="Grep", globs="glob"),
        "lsp": ReadBy(function=_lsp, changes_files=False),
        "web_fetch": toolbox.FETCH,
        "web_search": toolbox.WEB_SEARCH,
        "exit_worktree": ReadBy(function=toolbox.leave_worktree),
        """todo_write save_memory agent skill cron_create cron_list cron_delete loop_wakeup list_agents send_message
        task_stop task_create task_update task_list team_create team_delete team_plan_approval request_shutdown
        structured_output tool_search enter_worktree workflow record_artifact record_source report_findings get_goal
        update_goal""": HARMLESS,
        "ask_user_question enter_plan_mode exit_plan_mode propose_goal": toolbox.FOR_A_PERSON,
        "read_mcp_resource create_sub_session image_gen artifact": ASKS,
    },
    mcp="mcp__.*",
    own_folders=_own_folders,
)


def read_call(payload: "Json") -> HostCall:
    name = payload["tool_name"]
    call = TOOLS.read(name, payload["tool_input"], payload["cwd"], payload, toolbox.mcp_name(name))
    if call.tool == "Bash" and call.reaches_shell != NEVER:
        call.input = handover.without_ampersand(call.input) if call.background else call.input
        call.reaches_shell = SURELY if handover.is_taken_over("qwen") and not _may_be_simulated(call) else NEVER
    return call


def write_answer(answer: str, reason: str, call: HostCall | None) -> "Json | None":
    return None if answer in (PASS, APPROVE) else pre_tool_use("deny", reason)


def tokens_used(call: HostCall) -> int | None:
    records = (each for each in last_records(call.payload.get("transcript_path")) if each.get("type") == "assistant")
    return next((record["usageMetadata"]["totalTokenCount"] for record in records), None)


def _may_be_simulated(call: HostCall) -> bool:
    """Qwen carries out a plain `sed -i` itself, once it has worked out the change for its prompt."""
    import re

    command = call.input.strip()
    if call.background or call.payload.get("permission_mode") == "yolo" or not command.startswith("sed"):
        return False
    return bool(re.fullmatch(_PLAIN_SED, command) and re.search(r"\s(-[Er]*i[Er]*|--in-place=?)\s", command))
