"""Payloads that no host should send, and that must not be misread if one does."""

import json

import pytest

from verzeta_cli.hosts import load


def read(host, name, arguments):
    payload = {"tool_name": name, "toolName": name, "tool": name, "cwd": "/", "directory": "/"}
    payload |= {"tool_input": arguments, "toolArgs": arguments, "args": arguments, "hook_event_name": "preToolUse"}
    return load(host, "hook").read_call(payload)


@pytest.mark.parametrize(
    ("host", "name"),
    [
        *[("claude", "mcp__Read"), ("claude", "mcp__"), ("codex", "Read"), ("codex", "mcp__"), ("cursor", "Bash")],
        *[
            ("gemini", "Bash"),
            ("gemini", "WebFetch"),
            ("pi", "Write"),
            ("qwen", "Bash"),
            ("droid", "Write"),
            ("opencode", "Grep"),
            ("copilot", "Read"),
        ],
    ],
)
def test_an_unknown_tool_does_not_pass_for_one_that_vz_knows(host, name):
    assert read(host, name, {"a": 1}).tool == f"other.{name.removeprefix('mcp__')}"


@pytest.mark.parametrize(("host", "name"), [("claude", "Bash"), ("opencode", "bash")])
@pytest.mark.parametrize(
    ("given", "seconds"), [(1500, 1.5), ("1500", 1.5), (10**400, 1e9), (-(10**400), 0), (float("nan"), 0)], ids=range(5)
)
def test_any_number_is_a_usable_timeout(host, name, given, seconds):
    assert read(host, name, {"command": "ls", "timeout": given}).timeout == seconds


def test_the_hook_names_arguments_that_are_nested_too_deeply(scratch):
    arguments = '{"a":' * 500_000 + "1" + "}" * 500_000
    payload = f'{{"toolName": "other", "toolArgs": {arguments}, "cwd": {json.dumps(str(scratch.project))}}}'
    done = scratch.vz("hook", "copilot", input=payload)
    assert (done.returncode, "nested too deeply" in done.stderr, "internal" in done.stderr) == (2, True, False)
