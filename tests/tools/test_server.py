"""The SDK's client against the installed `vz mcp serve`."""

import json
import os
import signal
import sys
from contextlib import asynccontextmanager

import anyio
import psutil
import pytest
from mcp import Client, StdioServerParameters

from tests.scratch import VZ

pytestmark = pytest.mark.anyio

ASKS = "echo ran >> marker; git branch -D topic"  # harmless in the scratch project
SLEEPS = "echo $$ > pid; exec sleep 60"
UPSTREAM = """
from mcp.server.mcpserver import MCPServer
server = MCPServer("up")
@server.tool()
def add(a: int, b: int) -> int:
    return a + b
server.run()
"""


@asynccontextmanager
async def connected(scratch, *options, **client_options):
    server = StdioServerParameters(command=VZ, args=["mcp", "serve", *options], env=scratch.env, cwd=scratch.project)
    with anyio.fail_after(90):
        async with Client(server, **client_options) as client:
            yield client


async def call(client, name, /, **arguments):
    result = await client.call_tool(name, arguments)
    assert not result.is_error, result.content
    return result.structured_content or json.loads(result.content[0].text)


async def error_of(client, name, /, **arguments):
    result = await client.call_tool(name, arguments)
    assert result.is_error, result.content
    return result.content[0].text


async def names(client):
    return {tool.name for tool in (await client.list_tools()).tools}


async def until(condition):
    with anyio.fail_after(30):
        while not (value := condition()):
            await anyio.sleep(0.05)
    return value


async def answered(scratch, verb, waiting_call):
    """The result of a call that is held, and the request that it was held on."""
    requests = []

    async def answer():
        requests.extend(await until(lambda: scratch.listed("pending")))
        scratch.succeed(verb, str(requests[0]["id"]))

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(answer)
        result = await waiting_call
    return result, requests[0]


async def sleeper(scratch):
    file = scratch.project / "pid"
    process = psutil.Process(int(await until(lambda: file.exists() and file.read_text())))
    file.unlink()
    return process


def decisions(scratch):
    return sorted((row["tool"], row["decision"]) for row in scratch.listed("history"))


async def test_run_shell_tells_each_ending_apart(scratch):
    plain = {"stdout": "", "stderr": "", "exit_code": 0, "timed_out": False, "truncated": False}
    cases = {
        "echo out; echo err >&2; cat": {"stdout": "out\n", "stderr": "err\n"},
        "printf 'a\\377b'": {"stdout": "a\ufffdb"},
        f"echo long #{'x' * 300_000}": {"stdout": "long\n"},
        **{f"exit {status}": {"exit_code": status} for status in (75, 124, 126)},
    }
    async with connected(scratch, "--agent", "bot") as client:
        for command, expected in cases.items():
            assert await call(client, "run_shell", command=command) == plain | expected
        late = await call(client, "run_shell", command="echo so far; sleep 60", timeout=1)
        assert (late["stdout"], late["exit_code"], late["timed_out"]) == ("so far\n", None, True)
        long = await call(client, "run_shell", command="seq 500000")
        assert long["truncated"] and "bytes left out" in long["stdout"] and len(long["stdout"]) < 17_000
        assert long["stdout"].startswith("1\n2\n") and long["stdout"].endswith("\n500000\n")
        assert json.loads(await error_of(client, "run_shell", command=ASKS))["decision"] == "asked"
        assert json.loads(await error_of(client, "run_shell", command="vz approve --all"))["decision"] == "refused"
    assert not (scratch.project / "marker").exists()
    assert [row["agent"] for row in scratch.listed("history")] == ["bot"] * (len(cases) + 4)


async def test_bad_calls_and_a_broken_config_are_clear_errors(scratch):
    cases = [
        ("run_shell", {}, "command: Field required"),
        ("run_shell", {"command": "ls", "timeout": 10**6}, "max_timeout"),
        ("read_job", {"job": 9}, "no job 9"),
        ("request_permission", {"tool": "Bash", "input": {"command": 1}}, "not the arguments of Bash"),
        ("approve", {}, "no tool 'approve'"),
    ]
    async with connected(scratch) as client:
        for name, arguments, words in cases:
            assert words in await error_of(client, name, **arguments)
        config = scratch.write(scratch.vz_home / "config.toml", "trust = [")
        assert "config.toml" in await error_of(client, "run_shell", command="ls")
        assert "run_shell" in await names(client)
        config.unlink()
        assert (await call(client, "run_shell", command="echo back"))["stdout"] == "back\n"


async def test_a_permission_covers_exactly_one_call(scratch):
    async with connected(scratch) as client:
        assert (await call(client, "request_permission", tool="Read", input="src/app.py"))["granted"]
        asking = call(client, "request_permission", tool="Bash", input=ASKS, reason="tidy up")
        result, request = await answered(scratch, "approve", asking)
        assert (result["granted"], request["reason"]) == (True, "tidy up")
        await call(client, "run_shell", command=ASKS)
        assert "needs approval" in await error_of(client, "run_shell", command=ASKS)
        asking = call(client, "request_permission", tool="run_shell", input={"command": ASKS})
        result, _ = await answered(scratch, "deny", asking)
        assert not result["granted"] and "denied" in result["reason"]
    assert (scratch.project / "marker").read_text() == "ran\n"


async def test_the_permission_prompt_uses_its_approval_up(scratch):
    async with connected(scratch) as client:
        prompt = {"tool_name": "Bash", "input": {"command": ASKS}, "tool_use_id": "1"}
        result, _ = await answered(scratch, "approve", call(client, "permission_prompt", **prompt))
        assert result == {"behavior": "allow", "updatedInput": {"command": ASKS}}
        assert "needs approval" in await error_of(client, "run_shell", command=ASKS)
        scratch.succeed("config", "set", "ask.wait", "never")
        for name, input, behavior in [
            ("Bash", {"command": ASKS}, "deny"),
            ("Write", {}, "deny"),
            ("Write", {"file_path": "src/new.py"}, "allow"),
            ("mcp__vz__run_shell", {"command": ASKS}, "allow"),
            ("mcp__other__run_shell", {"command": "ls"}, "deny"),
        ]:
            assert (await call(client, "permission_prompt", tool_name=name, input=input))["behavior"] == behavior


async def test_slow_calls_block_no_other_and_stop_when_cancelled(scratch):
    async with connected(scratch) as client:
        async with anyio.create_task_group() as calls:
            calls.start_soon(client.call_tool, "run_shell", {"command": SLEEPS})
            calls.start_soon(client.call_tool, "request_permission", {"tool": "Bash", "input": ASKS})
            process = await sleeper(scratch)
            await until(lambda: scratch.listed("pending"))
            assert (await call(client, "run_shell", command="echo hi"))["stdout"] == "hi\n"
            calls.cancel_scope.cancel()
        await until(lambda: not process.is_running())
        await until(lambda: decisions(scratch) == [("Bash", "asked"), ("Bash", "auto"), ("Bash", "auto")])


@pytest.mark.parametrize("ending", ["closed", "killed"])
async def test_a_command_ends_with_the_connection(scratch, ending):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "run_shell", "arguments": {"command": SLEEPS}}},
    ]
    with scratch.start("mcp", "serve", stdin=-1) as server:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
        process = await sleeper(scratch)
        if ending == "killed":
            os.kill(server.pid, signal.SIGKILL)
        server.stdin.close()
        await until(lambda: not process.is_running() and server.poll() is not None)


async def test_jobs(scratch):
    async with connected(scratch) as client:
        started = await call(client, "run_shell", command="echo one; echo two; sleep 60", background=True)
        job = started["job"]
        assert (started["stdout"], started["exit_code"]) == ("one\ntwo\n", None)
        assert [(each["id"], each["state"]) for each in (await call(client, "list_jobs"))["jobs"]] == [(job, "running")]
        assert (await call(client, "read_job", job=job, lines=1))["output"] == "two\n"
        assert (await call(client, "stop_job", job=job))["state"] == "killed"


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.long
async def test_the_client_hears_of_a_new_custom_tool(scratch, mode):
    heard = anyio.Event()

    async def hear(message):
        heard.set()

    scratch.write("bin/greet", '#!/bin/sh\necho "hello $1"\n')
    async with connected(scratch, mode=mode, message_handler=hear) as client:
        assert "greet" not in await names(client)
        add = ("tool", "add", "greet", "--command", "bin/greet {{who}}")
        if mode == "legacy":
            scratch.succeed(*add)
            await heard.wait()
        else:
            async with client.listen(tools_list_changed=True) as changes:
                scratch.succeed(*add)
                await anext(aiter(changes))
        [tool] = [tool for tool in (await client.list_tools()).tools if tool.name == "greet"]
        assert tool.input_schema["required"] == ["who"]
        assert (await call(client, "greet", who="$(echo x); y"))["stdout"] == "hello $(echo x); y\n"
        assert "needs the parameter 'who'" in await error_of(client, "greet")


async def test_switches_apply_at_call_time(scratch):
    scratch.succeed("tool", "add", "mark", "--command", "touch marker")
    async with connected(scratch, "--agent", "bot") as client:
        scratch.succeed("agent", "set", "bot", "--tools", "list_jobs,read_job")
        scratch.succeed("tool", "disable", "read_job")
        assert await names(client) == {"list_jobs"}
        assert "read_job" in await error_of(client, "read_job", job=1)
        assert "bot has" in await error_of(client, "run_shell", command="touch marker")
        assert "bot has" in await error_of(client, "mark")
    assert not (scratch.project / "marker").exists()


async def test_another_name_does_not_lift_the_whitelist_of_the_agent_that_started_it(scratch):
    scratch.succeed("agent", "set", "reviewer", "--tools", "list_jobs")
    scratch.env["VZ_AGENT"] = "reviewer"
    async with connected(scratch, "--agent", "claude") as client:
        assert await names(client) == {"list_jobs"}
        assert "reviewer has" in await error_of(client, "stop_job", job=1)
    [row] = scratch.listed("history")
    assert (row["tool"], row["rule"]) == ("stop_job", "tool.not-whitelisted")


@pytest.mark.long
async def test_a_used_approval_of_a_gateway_call_covers_no_other(scratch):
    scratch.succeed("mcp", "add", "up", "--", sys.executable, str(scratch.write("upstream.py", UPSTREAM)))
    scratch.succeed("config", "set", "ask.wait", "always")
    async with connected(scratch) as client:
        while "up__add" not in await names(client):
            await anyio.sleep(0.2)
        await answered(scratch, "approve", call(client, "up__add", a=1, b=2))
        scratch.succeed("config", "set", "ask.wait", "never")
        assert not (await call(client, "request_permission", tool="up:add", input={"a": 1, "b": 2}))["granted"]
        prompt = await call(client, "permission_prompt", tool_name="mcp__other__drop", input={"a": 1, "b": 2})
        assert prompt["behavior"] == "deny"


async def test_a_gateway_call_passes_the_gate(scratch):
    scratch.succeed("mcp", "add", "up", "--", sys.executable, str(scratch.write("upstream.py", UPSTREAM)))
    async with connected(scratch) as client:
        while "up__add" not in await names(client):
            await anyio.sleep(0.2)
        assert "needs approval" in await error_of(client, "up__add", a=1, b=2)
        asking = call(client, "request_permission", tool="up:add", input={"b": 2, "a": 1})
        scratch.succeed("approve", "--all")
        assert (await asking)["granted"]
        assert await call(client, "up__add", a=1, b=2) == {"result": 3}
        scratch.succeed("config", "set", "ask.wait", "always")
        assert (await answered(scratch, "approve", call(client, "up__add", a=2, b=2)))[0] == {"result": 4}
        async with anyio.create_task_group() as calls:
            calls.start_soon(client.call_tool, "up__add", {"a": 3, "b": 3})
            await until(lambda: scratch.listed("pending"))
            calls.cancel_scope.cancel()
        await until(lambda: decisions(scratch) == [("up:add", "approved")] * 2 + [("up:add", "asked")] * 2)
        scratch.succeed("tool", "disable", "up:add")
        assert "up__add" not in await names(client)
        assert "up:add" in await error_of(client, "up__add", a=1, b=2)


def test_the_hook_passes_the_servers_own_tools_and_a_grant_covers_no_others(scratch):
    def answer_to(tool):
        event = {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": {}, "cwd": str(scratch.project)}
        return scratch.vz("hook", "claude", input=json.dumps(event)).stdout

    assert answer_to("mcp__vz__run_shell") == ""
    assert "tool.mcp" in answer_to("mcp__vz__up__add")  # the gateway has no such server
    scratch.succeed("grant", "add", "vz:*", "*", "--global")
    assert answer_to("mcp__vz__up__add") == ""
    assert "tool.mcp" in answer_to("mcp__other__add")
    assert "tool.mcp" in answer_to("mcp__up__add")
