"""Codex's PreToolUse hook. Codex runs a tool when its hook says "ask", so no call here can prompt."""

import json
import math
import mmap
import os

from verzeta_cli.calls import BY_SHIM
from verzeta_cli.hosts import handover, toolbox
from verzeta_cli.hosts.adapter import APPROVE, BOOKKEEPING, NEVER, PASS, HostCall, pre_tool_use
from verzeta_cli.hosts.toolbox import ASKS, HARMLESS, OnFile, PatchText, ShellCommand, Toolbox
from verzeta_cli.hosts.transcript import last_records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from verzeta_cli.hosts.adapter import Json

_PATCH = PatchText(texts="command")
TOOLS = Toolbox(
    {
        "Bash": ShellCommand(),
        "apply_patch": _PATCH,
        "view_image": OnFile(tool="Read", path="path"),
        """update_plan request_user_input_async send_message_to_user_async tool_search sleep curr_time get_goal
        create_goal update_goal list_agent_models list_agents spawn_agent send_input send_message followup_task
        wait_agent interrupt_agent resume_agent close_agent list_mcp_resources list_mcp_resource_templates""": HARMLESS,
        "request_user_input": toolbox.FOR_A_PERSON,
        "read_mcp_resource": ASKS,
    },
    mcp="mcp__.*",
)
# Codex puts a tool's namespace before its name, with nothing between them.
_NAMESPACES = ("collaboration", "clock", "goals", "message_user", "multi_agent_v1")
_NO_SANDBOX = ("danger-full-access", "external-sandbox")
_LONG = 16 * 1024  # one argument holds 128 KiB, and Codex adds a script of its own
_WAIT = r"""(?:yield_time_ms|timeout_ms)["']?\s*[:=]\s*(\d[\d_.e]*(?:\s*\*\s*\d[\d_.e]*)*)"""


def home() -> str:
    """Spelled as Codex spells it in a hook's key."""
    chosen = os.environ.get("CODEX_HOME")
    return os.path.realpath(chosen) if chosen else os.path.expanduser("~/.codex")


def read_call(payload: "Json") -> HostCall:
    name, turn = payload["tool_name"], _turn_settings(payload.get("transcript_path"))
    plain = next((rest for space in _NAMESPACES if TOOLS.tools.get(rest := name.removeprefix(space)) is HARMLESS), name)
    call = TOOLS.read(plain, payload["tool_input"], payload["cwd"], payload, toolbox.mcp_name(name))
    call.started_in = turn.get("cwd") or os.getcwd()  # the payload's folder is the model's choice
    if name == "apply_patch":
        from verzeta_cli.hosts.patch import was_admitted

        if was_admitted(call, payload["tool_input"]["command"]):
            call.tool = BOOKKEEPING
    elif name == "Bash" and (found := _heredoc_patch(payload)):
        call.cwd = os.path.join(call.cwd, found[0])
        _PATCH.read(call, found[1])
    elif name == "Bash":
        call.timeout = _wait_asked_for(payload)
        if _is_sandboxed(payload, turn):
            call.reaches_shell = NEVER
    return call


def write_answer(answer: str, reason: str, call: HostCall | None) -> "Json | None":
    if call is None or answer not in (PASS, APPROVE):
        return pre_tool_use("deny", reason)
    if call.run_by == BY_SHIM:
        # Codex takes its shell from passwd. It applies no rule to a line with a heredoc, so that needs no second copy.
        line = handover.handing_over("codex", call.input)
        if len(call.input) <= _LONG or "<<" not in call.input:
            line += "\n" + (_past_its_own_ask(call) if answer == APPROVE else call.input)
        # It rewrites only on "allow", and its own rules, prompts and sandbox still apply after one.
        return pre_tool_use("allow", updatedInput={"command": line})
    if call.payload["tool_name"] == "Bash" and (found := _heredoc_patch(call.payload)):
        from verzeta_cli.hosts.patch import remember_admitted

        remember_admitted(call, found[1])
    return None


def tokens_used(call: HostCall) -> int | None:
    for record in last_records(call.payload.get("transcript_path")):
        if record.get("type") == "token_usage_record":
            total: int = record["payload"]["usage"]["total_tokens"]
            return total
        if record.get("type") == "turn_context" or record["payload"].get("type") == "token_count":
            break  # what lies before belongs to an earlier response
    return None


def _past_its_own_ask(call: HostCall) -> str:
    """The copy of a command that only Codex's rules read. Codex asks about any `rm -f`, or with no prompts refuses it.

    So the copy has no `rm` in it, unless a rule of the user's names that.
    """
    if "rm" not in call.input:
        return call.input
    import re
    from pathlib import Path

    start = Path(call.started_in or call.cwd)
    folders = [Path(home()), Path("/etc/codex"), *(each / ".codex" for each in (start, *start.parents))]
    files = (path for folder in folders for name in ("rules/*", "requirements.toml") for path in folder.glob(name))
    if any(re.search(rb"\brm\b", path.read_bytes()) for path in files if path.is_file()):
        return call.input
    return re.sub(r"(?<![^\s/;&|(`'\"])rm(?=\s)", "rm_", call.input)


def _heredoc_patch(payload: "Json") -> tuple[str, str] | None:
    command = payload["tool_input"]["command"]
    if "apply_patch" not in command and "applypatch" not in command:
        return None
    from verzeta_cli.hosts.patch import in_heredoc

    return in_heredoc(command)


def _wait_asked_for(payload: "Json") -> float | None:
    """The seconds that the model means to wait for the command. Only the transcript shows them.

    Most models call their tools from a script, and then it is the longest wait that the newest script names.
    """
    import re

    try:
        for record in last_records(payload.get("transcript_path")):
            item = record["payload"]
            is_script = item.get("type") == "custom_tool_call" and item["name"] == "exec"
            if is_script or (item.get("type") == "function_call" and item["call_id"] == payload["tool_use_id"]):
                products = re.findall(_WAIT, item["input" if is_script else "arguments"])
                return toolbox.seconds(max(math.prod(map(float, each.split("*"))) for each in products), 1000)
    except (ValueError, LookupError, TypeError, AttributeError):
        pass
    return None


def _is_sandboxed(payload: "Json", turn: "Json") -> bool:
    """In Codex's sandbox vz's shell could not record a command or use up its approval, so the hook does both."""
    if "sandbox_policy" in turn:
        return turn["sandbox_policy"]["type"] not in _NO_SANDBOX
    return payload.get("permission_mode") != "bypassPermissions"


def _turn_settings(transcript: object) -> "Json":
    """The newest turn's folder and sandbox, which may lie far from the end. Empty without a transcript."""
    if not isinstance(transcript, str) or not os.path.isfile(transcript):
        return {}
    try:
        with open(transcript, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
            end = len(text)
            while (found := text.rfind(b'"type":"turn_context"', 0, end)) >= 0:
                end = text.rfind(b"\n", 0, found) + 1
                text.seek(end)
                record = json.loads(text.readline())
                if record["type"] == "turn_context":
                    return dict(record["payload"])
    except (OSError, ValueError):
        pass
    return {}
