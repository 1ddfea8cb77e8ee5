"""Gemini CLI's BeforeTool hook."""

import json
import os

from verzeta_cli.hosts import toolbox
from verzeta_cli.hosts.adapter import BLOCK, PROMPT, HostCall
from verzeta_cli.hosts.toolbox import ASKS, HARMLESS, InFolders, OnFile, ReadBy, ShellCommand, Toolbox, text_in
from verzeta_cli.hosts.transcript import last_records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from verzeta_cli.hosts.adapter import Json

# "1" where Gemini's `bash` is vz already. Otherwise the hook sends each command there.
SHIM_ON_PATH = "VZ_SHIM_ON_PATH"


def _fetch(call: HostCall, arguments: "Json") -> None:
    prose = " ".join(text_in(arguments.get(key, "")) for key in ("url", "prompt"))
    urls = [word for word in prose.split() if "://" in word]
    # Several are shown as JSON, so that a grant for the first one's site does not cover the rest.
    call.tool, call.input = "WebFetch", urls[0] if len(urls) == 1 else json.dumps(arguments)


def _own_folders(call: HostCall) -> tuple[list[str], list[str]]:
    """Plan mode writes its plan as a file, among Gemini's own."""
    plans = os.environ.get("GEMINI_PLANS_DIR", "")
    return [], [os.path.realpath(plans)] if "/.gemini/tmp/" in plans else []


TOOLS = Toolbox(
    {
        "run_shell_command": ShellCommand(folder="dir_path", background=lambda given: given.get("is_background")),
        "read_file": OnFile(tool="Read"),
        "write_file": OnFile(tool="Write"),
        "replace": OnFile(tool="Edit"),
        "read_many_files": InFolders(tool="Read", folders="", globs="include"),
        "list_directory": InFolders(tool="Glob", folders="dir_path"),
        "glob": InFolders(tool="Glob", folders="dir_path", globs="pattern"),
        "grep_search search_file_content": InFolders(tool="Grep", folders="dir_path", globs="include_pattern"),
        "web_fetch": ReadBy(function=_fetch, changes_files=False),
        "google_web_search": toolbox.WEB_SEARCH,
        """write_todos update_topic complete_task activate_skill get_internal_docs invoke_agent
        list_background_processes read_background_output list_mcp_resources tracker_create_task tracker_update_task
        tracker_get_task tracker_list_tasks tracker_add_dependency tracker_visualize""": HARMLESS,
        "ask_user enter_plan_mode exit_plan_mode": toolbox.FOR_A_PERSON,
        "read_mcp_resource": ASKS,
    },
    mcp="mcp_.*",
    own_folders=_own_folders,
)


def read_call(payload: "Json") -> HostCall:
    """`can_prompt` stays off: an "ask" hangs a headless Gemini, and in its UI replaces a deny of the user's own."""
    server = payload.get("mcp_context")
    mcp = f"{text_in(server['server_name'])}:{text_in(server['tool_name'])}" if server else None
    call = TOOLS.read(payload["tool_name"], payload["tool_input"], payload["cwd"], payload, mcp)
    if call.tool == "Bash":
        call.input = _as_run(call.input)
    return call


def write_answer(answer: str, reason: str, call: HostCall | None) -> "Json | None":
    if call is None or answer in (BLOCK, PROMPT):
        return {"decision": "deny", "reason": reason}
    if call.tool != "Bash" or os.environ.get(SHIM_ON_PATH) == "1":
        return None
    return {"hookSpecificOutput": {"tool_input": {**call.payload["tool_input"], "command": _through_shim(call.input)}}}


def tokens_used(call: HostCall) -> int | None:
    for record in last_records(call.payload.get("transcript_path")):
        if record.get("type") == "gemini":
            total: int | None = (record.get("tokens") or {}).get("total")
            return total
    return None


def _as_run(command: str) -> str:
    """Gemini trims a command and takes a plain `bash -c '…'` off it. The shell must find the same text as the hook."""
    command = command.strip()
    words = command.split(None, 2)
    if len(words) == 3 and words[0].rpartition("/")[2] in ("sh", "bash", "zsh") and words[1] == "-c":
        mark, inside = words[2][0], words[2][1:-1]
        special = {"'": "'", '"': '"\\$`'}.get(mark)
        is_plain_name = words[0].replace("/", "").isalnum()
        if is_plain_name and special and inside and words[2][-1] == mark and not any(c in inside for c in special):
            return _as_run(inside)
    return command + " " if command.endswith("\\") else command


def _through_shim(command: str) -> str:
    """Gemini holds the text after `bash -c` to the user's own rules. It would strip a `bash` that is not in quotes."""
    from verzeta_cli.hosts.gemini.shell import REWRITTEN
    from verzeta_cli.hosts.handover import shim_file
    from verzeta_cli.shell.quoting import quote

    return f"{quote(shim_file('gemini').removesuffix('bash'))}'bash' -c {quote(command)} {REWRITTEN}"
