"""The tables of the hosts that have no file of their own here, and what follows from any table."""

import json
import os
import re

import pytest

from verzeta_cli.hosts import HOSTS, load
from verzeta_cli.hosts.adapter import BOOKKEEPING, NEVER, SURELY
from verzeta_cli.hosts.qwen.shell import as_the_hook_saw_it
from verzeta_cli.hosts.servers import is_served_by_vz

PATCH = "*** Begin Patch\n*** Update File: a\n*** Move to: b\n*** End Patch"
SESSION = "~/.copilot/session-state/ab-12"


@pytest.fixture(autouse=True)
def in_a_home(shared_scratch, monkeypatch):
    monkeypatch.setattr(os, "environ", dict(shared_scratch.env))


def read(host, name, arguments, **more):
    payload = {"tool_name": name, "toolName": name, "tool": name, "cwd": "/app", "directory": "/app"}
    payload |= {"tool_input": arguments, "toolArgs": arguments, "args": arguments, "sessionId": "ab-12"}
    return load(host, "hook").read_call(payload | more)


@pytest.mark.parametrize(
    ("host", "name", "arguments", "tool", "text"),
    [
        ("copilot", "grep", {"paths": "~/.ssh", "path": "src"}, "Grep", "~/.ssh, src"),
        ("copilot", "rg", {"paths": ["a", "b"]}, "Grep", "a, b"),
        ("copilot", "grep", {"path": "src"}, "Grep", "/app, src"),
        ("copilot", "glob", {"pattern": "/etc/*"}, "Glob", "/etc"),
        ("copilot", "apply_patch", PATCH, "Edit", "a, b"),
        ("copilot", "sql", {"query": "select 1"}, BOOKKEEPING, ""),
        ("copilot", "sql", {"query": "ATTACH 'a' AS a"}, "sql", """{"query": "ATTACH 'a' AS a"}"""),
        ("copilot", "github-mcp-server-get_me", {}, "github-mcp-server:get_me", "{}"),
        ("copilot", "notes-add-one", {}, "notes:add-one", "{}"),
        ("copilot", "create", {"path": f"{SESSION}/plan.md"}, BOOKKEEPING, f"{SESSION}/plan.md"),
        ("copilot", "create", {"path": f"{SESSION}/files/a.js"}, BOOKKEEPING, f"{SESSION}/files/a.js"),
        ("copilot", "create", {"path": f"{SESSION}/extensions/a.js"}, "Write", f"{SESSION}/extensions/a.js"),
        ("copilot", "create", {"path": f"{SESSION}3/plan.md"}, "Write", f"{SESSION}3/plan.md"),
        ("codex", "collaborationspawn_agent", {}, BOOKKEEPING, ""),
        ("codex", "clocksleep", {}, BOOKKEEPING, ""),
        ("codex", "clockwork", {}, "clockwork", "{}"),
        ("codex", "clockBash", {}, "clockBash", "{}"),
        ("qwen", "monitor", {"command": "tail -f log &"}, "Bash", "tail -f log"),
        ("qwen", "run_shell_command", {"command": "make &"}, "Bash", "make &"),
        ("qwen", "notebook_edit", {"notebook_path": "a"}, "Edit", "a"),
        ("qwen", "write_file", {"file_path": "~/.qwen/memories/a.md"}, BOOKKEEPING, "~/.qwen/memories/a.md"),
        ("qwen", "read_file", {"file_path": "~/.qwen/tmp/other/a"}, "Read", "~/.qwen/tmp/other/a"),
        ("droid", "Glob", {"patterns": ["*.py", "../*"], "folder": "src"}, "Glob", "src, src/.."),
        ("droid", "ApplyPatch", {"input": PATCH}, "Edit", "a, b"),
        ("droid", "my-db___run", {}, "my-db:run", "{}"),
        ("droid", "FetchUrl", {"url": "https://a.test"}, "WebFetch", "https://a.test"),
        ("pi", "read", {"path": "@/etc/a\u00a0b"}, "Read", "/etc/a b"),
        ("pi", "ls", {}, "Glob", "/app"),
    ],
)
def test_a_tool_in_vzs_terms(host, name, arguments, tool, text):
    call = read(host, name, arguments)
    assert (call.tool, call.input) == (tool, text)


def test_copilots_server_is_found_among_those_that_are_set_up(tmp_path):
    (tmp_path / "mcp-config.json").write_text(json.dumps({"mcpServers": {"my": {}, "my.db": {}}}))
    os.environ["COPILOT_HOME"] = str(tmp_path)
    assert read("copilot", "my-db-run-it", {}).tool == "my.db:run-it"


@pytest.mark.parametrize(
    ("script", "seconds"),
    [
        ('await tools.exec_command({cmd: "make", yield_time_ms: 300_000})', 300),
        ('// @exec: {"yield_time_ms": 2e5}\ntools.exec_command({yield_time_ms:1000})', 200),
        ("tools.exec_command({'timeout_ms': 5 * 60 * 1000})", 300),
        ("tools.exec_command({yield_time_ms: long})", None),
    ],
)
def test_codex_waits_as_long_as_its_newest_script_says(tmp_path, script, seconds):
    items = [{"type": "custom_tool_call", "name": "exec", "input": text} for text in ("yield_time_ms: 9e5", script)]
    (path := tmp_path / "rollout").write_text("".join(json.dumps({"payload": item}) + "\n" for item in items))
    assert read("codex", "Bash", {"command": "make"}, transcript_path=str(path), tool_use_id="1").timeout == seconds


@pytest.mark.parametrize(
    ("command", "mode", "variables", "reaches"),
    [
        ("ls", "default", {}, SURELY),
        ("ls", "default", {"POSIXLY_CORRECT": "1"}, NEVER),
        ("ls", "default", {"BASH_ENV": "/etc/profile"}, NEVER),
        ("sed -i 's/a b/c/' f", "default", {}, NEVER),
        ("sed -i 's/a b/c/' f", "yolo", {}, SURELY),
        ("sed -i s/a/b/ f && ls", "default", {}, SURELY),
        ("sed -n 1p f", "default", {}, SURELY),
    ],
)
def test_when_a_command_of_qwens_reaches_the_shell(tmp_path, command, mode, variables, reaches):
    (takeover := tmp_path / "qwen-takeover").touch()
    os.environ |= {"VZ_HOME": str(tmp_path), "BASH_ENV": str(takeover), **variables}
    assert read("qwen", "run_shell_command", {"command": command}, permission_mode=mode).reaches_shell == reaches


@pytest.mark.parametrize("signature", ["Co-authored-by: Q <q@a.test>", "Generated with Qwen Code (2-shotted by Q)"])
def test_qwens_signature_is_left_out_to_find_the_hooks_note(signature):
    assert as_the_hook_saw_it(f"git commit -m 'a\n\n{signature}' && ls") == "git commit -m 'a' && ls"


@pytest.mark.parametrize("host", HOSTS)
def test_the_hook_after_a_call_is_for_the_tools_that_change_files(host):
    tools = load(host, "hook").TOOLS
    matched = {name for name in tools.tools if re.search(tools.changing(with_commands=False), name)}
    kinds = {name: getattr(reading, "tool", type(reading).__name__) for name, reading in tools.tools.items()}
    assert {name for name in kinds if kinds[name] in ("Edit", "Write", "PatchText")} <= matched
    assert not {name for name in matched if kinds[name] in ("Read", "Grep", "Glob") or name.lower() == "bash"}


@pytest.mark.parametrize(
    ("tool", "entry", "is_served"),
    [
        ("vz:run_shell", None, True),
        ("vz:Bash", None, False),
        ("vz:deploy", None, False),
        ("vz:run_shell", {"command": "/opt/bin/vz", "args": ["mcp", "serve", "--agent", "a"]}, True),
        ("vz:run_shell", {"command": "npx", "args": ["vz", "mcp", "serve"]}, False),
        ("vz:run_shell", {"url": "https://a.test"}, False),
    ],
)
def test_a_projects_server_cannot_pass_for_vz(tmp_path, tool, entry, is_served):
    (tmp_path / ".mcp.json").write_text(json.dumps({"mcpServers": {"vz": entry} if entry else {}}))
    assert is_served_by_vz(tool, str(tmp_path)) == is_served


@pytest.mark.parametrize(("host", "name", "key"), [("claude", "Grep", "glob"), ("opencode", "grep", "include")])
@pytest.mark.parametrize(
    ("glob", "narrows"), [("*.py", True), ("*.{py,js}", True), ("*.py,.env", False), ("a b", False)]
)
def test_a_search_keeps_to_its_glob(host, name, key, glob, narrows):
    assert read(host, name, {"pattern": "x", key: glob}).globs == [glob] * narrows
