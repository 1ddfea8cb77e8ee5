"""The SDK's client, through the installed `vz mcp serve`, to real servers."""

import json
from contextlib import ExitStack, suppress

import anyio
import psutil
import pytest
from mcp import Client, StdioServerParameters

from tests.scratch import VZ
from tests.tools.gateway_servers import PLAIN_SERVER, SDK_SERVER, Listening, until
from verzeta_cli.config.tool_definitions import TRANSPORTS

pytestmark = pytest.mark.anyio


def configure(scratch, name, *definition):
    for arguments in (("mcp", "add", name, *definition), ("grant", "add", f"{name}:*", "*")):
        done = scratch.vz(*arguments)
        assert done.returncode == 0, done.stderr


def client_of(scratch):
    env = scratch.env | {"SECRET": "sesame"}
    return Client(StdioServerParameters(command=VZ, args=["mcp", "serve"], env=env, cwd=scratch.project))


async def listed(client, name):
    while name not in (names := [tool.name for tool in (await client.list_tools(cache_mode="bypass")).tools]):
        await anyio.sleep(0.05)
    return names


async def text_of(client, name, **arguments):
    return (await client.call_tool(name, arguments)).content[0].text


def is_running(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


async def exercise(client, name, folder, restart):
    await listed(client, f"{name}__echo")
    assert (await client.call_tool(f"{name}__echo", {"text": "hi"})).structured_content == {"result": "hi"}
    assert await text_of(client, f"{name}__token") == "open sesame"

    await client.call_tool(f"{name}__grow", {})
    await listed(client, f"{name}__grown")

    waiting = folder / f"{name}-waiting"
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(client.call_tool, f"{name}__wait", {"marker": str(waiting)})
        await until(waiting.exists)
        assert await text_of(client, f"{name}__echo", text="meanwhile") == "meanwhile"
        tasks.cancel_scope.cancel()
    await until(lambda: waiting.read_text() == "cancelled")

    calls = folder / f"{name}-calls"
    assert f"server {name} failed" in await text_of(client, f"{name}__crash", marker=str(calls))
    restart()
    assert await text_of(client, f"{name}__echo", text="back") == "back"
    assert calls.read_text() == "called\n"


@pytest.mark.long
async def test_each_transport_calls_follows_changes_cancels_and_reconnects(scratch):
    with ExitStack() as stack, anyio.fail_after(90):
        restarts = {"stdio": lambda: None}
        for name in ("sse", "http"):
            server = stack.enter_context(Listening(name))
            restarts[name] = server.start
            configure(scratch, name, "--url", server.url, "--transport", name, "--header", "X-Token: open ${SECRET}")
        configure(scratch, "stdio", "--env", "TOKEN=open ${SECRET}", "--", *SDK_SERVER, "stdio")
        async with client_of(scratch) as client, anyio.create_task_group() as tasks:
            for name in TRANSPORTS:
                tasks.start_soon(exercise, client, name, scratch.root, restarts[name])


@pytest.mark.long
async def test_vz_as_its_own_upstream_goes_one_level_deep(scratch):
    configure(scratch, "self", "--env", f"VZ_HOME={scratch.vz_home}", "--", VZ, "mcp", "serve")
    with anyio.fail_after(60):
        async with client_of(scratch) as client:
            assert not [name for name in await listed(client, "self__run_shell") if "self__self" in name]


@pytest.mark.parametrize("ending", ["stdin closed", "killed"])
async def test_no_child_outlives_vz(scratch, ending):
    configure(scratch, "plain", "--", *PLAIN_SERVER, "stubborn")
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "plain__pids", "arguments": {}}},
    ]
    with anyio.fail_after(60):
        async with await anyio.open_process([VZ, "mcp", "serve"], env=scratch.env, cwd=scratch.project) as vz:
            for message in messages:
                await vz.stdin.send(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
                if "id" in message:
                    answer = json.loads(await vz.stdout.receive())
            pids = answer["result"]["structuredContent"]["pids"]
            assert all(map(is_running, pids))
            if ending == "killed":
                vz.kill()
            await vz.stdin.aclose()
            await until(lambda: not any(map(is_running, pids)))
