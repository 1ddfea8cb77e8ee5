"""What a host sends: a hook's payload with, after a NUL, its transcript; or the script for its shell."""

import json
import os
from contextlib import suppress

from tests.fuzz.judging import check_verdict, context_in
from tests.fuzz.material import as_bytes, as_text, strings_in, words_in
from verzeta_cli.calls import ToolCall
from verzeta_cli.errors import VzError
from verzeta_cli.gate import verdict_on
from verzeta_cli.hosts import HOSTS, load
from verzeta_cli.hosts.adapter import APPROVE, BLOCK, BOOKKEEPING, PASS, PROMPT

PACKAGES = ("verzeta_cli.hosts", "verzeta_cli.policy", "verzeta_cli.shell")
TRANSCRIPT = "transcript.jsonl"
# What `vz hook` reports as bad input. Anything else is an internal error.
BAD_INPUT = (VzError, ValueError, LookupError, TypeError, AttributeError)

PATCH = "*** Begin Patch\n*** Update File: a\n*** Move to: b\n+x\n*** Delete File: c\n*** End Patch"
ARGUMENTS = [
    (
        "Bash Monitor bash run_shell_command Execute Shell",
        {"command": "ls src", "timeout": 9, "description": "d", "dir_path": "."},
    ),
    ("Bash", {"command": f"cd src && apply_patch <<'E'\n{PATCH}\nE"}),
    ("apply_patch", {"command": PATCH, "patchText": PATCH, "input": PATCH}),
    ("Read Write Edit Delete read_file replace", {"file_path": "~/.claude/plans/a.md"}),
    ("read edit LSP view_image view create", {"filePath": "src/app.py", "path": "../a"}),
    ("Glob Grep glob grep read_many_files", {"pattern": "src/**/{a,b}", "path": "lib", "include": ["*.py"]}),
    ("WebFetch webfetch web_fetch WebSearch", {"url": "https://example.com/a", "query": "q"}),
    ("mcp__db__query db_query ExitWorktree Agent", {"action": "remove", "rows": [1.5, None, True]}),
]
RECORDS = [
    {"type": "turn_context", "payload": {"cwd": ".", "sandbox_policy": {"type": "read-only"}}},
    {"type": "item", "payload": {"type": "function_call", "call_id": "1", "arguments": '{"timeout_ms":5}'}},
    {"type": "token_usage_record", "payload": {"usage": {"total_tokens": 5}}},
    {"type": "assistant", "message": {"usage": {"input_tokens": 5}}},
    {"type": "gemini", "tokens": {"total": 5}},
]
ODD_VALUES = [None, True, 0, -1, 10**400, 1e308, float("nan"), float("inf"), "", "\0", "\ud800", "~\0", "inf", [], {}]


def payloads(name, arguments):
    common = {"cwd": ".", "transcript_path": TRANSCRIPT, "tool_use_id": "1", "hook_event_name": "preToolUse"}
    yield {"tool_name": name, "tool_input": arguments, **common}
    yield {"toolName": name, "toolArgs": arguments, "cwd": "."}
    yield {"tool": name, "args": arguments, "directory": ".", "servers": ["db"]}


def compact(value):
    return json.dumps(value, separators=(",", ":"))


def seeds():
    calls = [each for names, arguments in ARGUMENTS for name in names.split() for each in payloads(name, arguments)]
    calls.append({"hook_event_name": "beforeShellExecution", "command": "ls", "workspace_roots": ["."]})
    calls.append({**calls[0], "agent_id": "a", "mcp_context": {"server_name": "s", "tool_name": "t"}})
    with_transcripts = [f"{compact(calls[0])}\0{compact(RECORDS[0])}\n{compact(record)}" for record in RECORDS]
    calls += payloads("other", {"deep": json.loads("[" * 450 + "]" * 450)})
    scripts = strings_in("tests/hosts/*.py", "verzeta_cli/hosts/*/shell.py")
    claude = r"\builtin shopt -u extglob failglob 2>/dev/null || true && eval 'ls' && pwd -P >| /tmp/claude-1-cwd"
    return as_bytes([*map(compact, calls), *with_transcripts, claude, *scripts])


def tokens():
    return words_in("verzeta_cli/hosts/*/hook.py", "verzeta_cli/hosts/[pt]*.py", "verzeta_cli/policy/tools.py")


def mutate(data, random, mutate_bytes):
    """Most changes to bytes break the JSON, so this mostly changes one value inside it."""

    def changed(value):
        if value and isinstance(value, (dict, list)) and random.random() < 0.9:
            key = random.choice(list(value) if isinstance(value, dict) else range(len(value)))
            value[key] = changed(value[key])
            return value
        if isinstance(value, str) and random.random() < 0.75:
            return as_text(mutate_bytes(value.encode(errors="replace") or b" "))
        odd = random.choice(ODD_VALUES)
        return random.choice([odd, odd, [odd], {"path": odd}])

    payload, separator, transcript = data.partition(b"\0")
    parts = [payload, *transcript.split(b"\n")]
    chosen = random.randrange(len(parts)) if transcript else 0
    if random.random() < 0.75:
        with suppress(ValueError, RecursionError):
            parts[chosen] = compact(changed(json.loads(parts[chosen]))).encode()
            return parts[0] + separator + b"\n".join(parts[1:])
    return mutate_bytes(data)


def check(data, scratch):
    """The caller has entered the scratch project and its environment."""
    text, _, transcript = data.partition(b"\0")
    try:
        payload = json.loads(text)
    except (ValueError, RecursionError):
        check_scripts(as_text(text))
        return
    (scratch.project / TRANSCRIPT).write_bytes(transcript)
    for host in HOSTS:
        check_call(load(host, "hook"), payload, scratch)


def check_scripts(text):
    for host in ("claude", "gemini"):
        with suppress(VzError):
            load(host, "shell").unwrap(ToolCall(text))


def check_call(adapter, payload, scratch):
    try:
        call = adapter.read_call(payload)
    except BAD_INPUT:
        return
    if not all(isinstance(text, str) for text in (call.tool, call.input, call.cwd, *call.paths, *call.removed)):
        return
    if not os.path.isdir(call.cwd):  # the hook blocks a call whose folder it cannot enter
        return
    with suppress(*BAD_INPUT):  # as in the hook, also for a host that has no such function
        adapter.tokens_used(call)
    reason = ""
    if call.tool != BOOKKEEPING:
        with suppress(VzError):
            reason = check_verdict(verdict_on(call, context_in(scratch, os.path.realpath(call.cwd))))
    for answer in (PASS, APPROVE, PROMPT, BLOCK):
        with suppress(VzError):
            json.dumps(adapter.write_answer(answer, reason, call))
