"""Cursor, on calls in the shape that its docs give."""

import json
import subprocess

import pytest

from verzeta_cli.hosts import installing
from verzeta_cli.hosts.adapter import BOOKKEEPING
from verzeta_cli.hosts.cursor import hook
from verzeta_cli.hosts.setups import setup_of

PATCH = "*** Begin Patch\n*** Add File: /lib/a\n+x\n*** End Patch"


def payload(name, arguments, roots=("/app", "/lib", "/app/inner"), **more):
    common = {"cursor_version": "3.0", "hook_event_name": "preToolUse", "cwd": "", "workspace_roots": list(roots)}
    return common | {"tool_name": name, "tool_input": arguments, **more}


def install(host):
    for edit in installing.plan(setup_of(host).changes(True)):
        edit.apply()


@pytest.mark.parametrize(
    ("name", "arguments", "more", "tool", "project"),
    [
        ("Write", {"file_path": "/app/a"}, {}, "Write", "/app"),
        ("Write", {"path": "/app/inner/a"}, {}, "Write", "/app/inner"),
        ("Write", {"path": "/srv/a"}, {}, "Write", "/app"),
        ("Delete", {"path": "/lib/a"}, {}, "Edit", "/lib"),
        ("ApplyPatch", PATCH, {}, "Edit", "/lib"),
        ("ApplyPatch", {"patch": PATCH}, {}, "Edit", "/lib"),
        ("", {}, {"hook_event_name": "beforeShellExecution", "command": "ls", "cwd": "/lib/src"}, "Bash", "/lib"),
        ("Shell", {"command": "ls"}, {"hook_event_name": "postToolUse"}, "Bash", "/app"),
        ("Write", {"path": "a"}, {"failure_type": "permission_denied"}, BOOKKEEPING, "/app"),
        ("Read", {"path": "~/.cursor/projects/app/terminals/1.txt"}, {}, BOOKKEEPING, "/app"),
        ("Read", {"path": "~/.cursor/projects/other/terminals/1.txt"}, {}, "Read", "/app"),
    ],
)
def test_a_call_and_the_root_that_it_belongs_to(name, arguments, more, tool, project, monkeypatch):
    monkeypatch.setattr(hook.os.path, "realpath", hook.os.path.normpath)  # /lib is a link on some systems
    call = hook.read_call(payload(name, arguments, **more))
    assert (call.tool, call.started_in) == (tool, project)


def test_an_edit_in_a_second_root_is_allowed_in_so_many_words(scratch):
    roots = [str(scratch.project), str(scratch.home / "Documents")]
    call = json.dumps(payload("Write", {"file_path": f"{roots[1]}/a"}, roots))
    assert json.loads(scratch.succeed("hook", "cursor", input=call)) == {"permission": "allow"}
    assert [row["project"] for row in scratch.listed("history")] == roots[1:]


def test_claude_codes_hook_judges_for_cursor_until_cursor_has_its_own(at_home):
    def answer(command, line):
        call = json.dumps(payload("Shell", {"command": command}, [str(at_home.project)]))
        return json.loads(subprocess.check_output(["sh", "-c", line], input=call, text=True, env=at_home.env))

    install("claude")
    line = json.loads((at_home.home / ".claude/settings.json").read_text())["hooks"]["PreToolUse"][0]["hooks"][0]
    assert answer("ls", line["command"]) == {"permission": "allow"}
    assert "vz allow add" in answer("frobnicate", "vz")["agent_message"]  # as vz 0.1 installed it, less its args
    install("cursor")
    assert answer("frobnicate", line["command"]) == {"permission": "allow"}
    assert sorted((row["agent"], row["input"]) for row in at_home.listed("history")) == [
        ("cursor", "frobnicate"),
        ("cursor", "ls"),
    ]
