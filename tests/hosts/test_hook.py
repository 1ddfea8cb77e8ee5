"""The shared hook as a process, with the hosts that have only a hook, and its handoff to the shell."""

import json
import os
import subprocess
from contextlib import suppress

import pytest

from verzeta_cli.calls import ToolCall
from verzeta_cli.hosts import handoff
from verzeta_cli.hosts.hook import MAX_PAYLOAD
from verzeta_cli.state.project import this_process

OUTSIDE = "touch ../marker"


def hook(scratch, host, payload, *options):
    done = scratch.vz("hook", host, *options, input=json.dumps({"cwd": str(scratch.project), **payload}))
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout or "{}")


def copilot(name, **arguments):
    return "copilot", {"toolName": name, "toolArgs": json.dumps(arguments)}


def cursor(name, event="preToolUse", **arguments):
    return "cursor", {"hook_event_name": event, "tool_name": name, "tool_input": arguments, **arguments}


@pytest.mark.parametrize(
    ("call", "rows"),
    [
        (copilot("bash", command="ls"), ["auto"]),
        (copilot("create", path="/etc/x"), ["refused"]),
        (copilot("update_todo"), []),
        (cursor("", "beforeShellExecution", command="frobnicate"), ["refused"]),
        (cursor("query", "beforeMCPExecution"), ["asked"]),
        (cursor("Shell", command="ls"), []),
        (cursor("Delete", file_path="../x"), ["asked"]),
    ],
)
def test_answer_and_row(scratch, call, rows):
    assert ("deny" in hook(scratch, *call).values()) == (rows in (["refused"], ["asked"]))
    assert [row["decision"] for row in scratch.listed("history")] == rows


@pytest.mark.parametrize(("host", "text"), [("copilot", ""), ("copilot", '{"a":'), ("cursor", "[]"), ("nobody", "{}")])
def test_bad_input_blocks(scratch, host, text):
    done = scratch.vz("hook", host, input=text)
    assert (done.returncode, "blocked" in done.stderr, "internal" in done.stderr) == (2, True, False)


@pytest.mark.parametrize("text", ["", '{"a":', '{"toolName": "create", "toolArgs": {"path": "a"}, "cwd": "/gone"}'])
def test_after_a_call_nothing_blocks_or_speaks(scratch, text):
    done = scratch.vz("hook", "copilot", "--after", input=text)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_a_payload_over_the_limit_is_refused_before_its_end(scratch):
    with scratch.start("hook", "copilot", stdin=subprocess.PIPE) as process:
        with suppress(BrokenPipeError):
            process.stdin.write(" " * (MAX_PAYLOAD + 8192))
            process.stdin.flush()
        assert (process.wait(30), "limit of 16 MiB" in process.stderr.read()) == (2, True)


def test_an_approval_lets_one_retry_through(scratch):
    call = copilot("bash", command=OUTSIDE)
    assert "vz approve 1" in hook(scratch, *call)["permissionDecisionReason"]
    scratch.vz("approve", "1")
    assert [hook(scratch, *call).get("permissionDecision") for _ in range(2)] == [None, "deny"]


def test_a_prompted_command_is_handed_over_once_and_only_in_its_folder(scratch, monkeypatch):
    arguments = {"command": OUTSIDE, "timeout": 9_000_000}
    payload = {"hook_event_name": "PreToolUse", "permission_mode": "default", "tool_name": "Bash"}
    scratch.env["CLAUDE_CODE_SESSION_ATTENDED"] = "1"
    hook(scratch, "claude", {**payload, "tool_input": arguments}, "--with-shell")
    assert scratch.listed("pending") == []
    assert [row["decision"] for row in scratch.listed("history")] == ["asked"]
    monkeypatch.setitem(os.environ, "VZ_HOME", str(scratch.vz_home))
    taken = []
    for folder in (scratch.home, scratch.project, scratch.project):
        monkeypatch.chdir(folder)
        request = ToolCall(OUTSIDE)
        handoff.take("claude", request, this_process())
        taken.append((bool(request.answer), request.timeout))
    assert taken == [(False, None), (True, 600), (False, None)]


def test_agents_that_run_the_same_command_each_keep_their_own_project(scratch, monkeypatch):
    projects = [scratch.project, scratch.home / "Documents"]
    payload = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "ls"}}
    for project in projects:
        scratch.env["CLAUDE_PROJECT_DIR"] = str(project)
        hook(scratch, "claude", {**payload, "cwd": str(project)}, "--with-shell")
    monkeypatch.setitem(os.environ, "VZ_HOME", str(scratch.vz_home))
    # The last shell starts in a folder that no hook was told of, and gets the note that is left.
    for folder, project in zip((scratch.project, scratch.home), projects, strict=True):
        monkeypatch.chdir(folder)
        request = ToolCall("ls")
        assert handoff.take("claude", request, this_process()).project == str(project)


@pytest.mark.parametrize("host", ["cursor", "copilot"])
def test_install_and_uninstall(scratch, host):
    for verb in ("install", "uninstall"):
        assert scratch.vz(verb, host).returncode == 0
        (file,) = (scratch.home / f".{host}").rglob("*.json")
        assert (f"vz hook {host}" in file.read_text()) == (verb == "install")


def test_a_form_that_zsh_reads_otherwise_asks_only_where_the_host_runs_it(scratch):
    line = "echo x >! out.txt"
    assert "code.zsh-form" in hook(scratch, *copilot("bash", command=line))["permissionDecisionReason"]
    assert scratch.vz("check", "--", line).returncode == 0
