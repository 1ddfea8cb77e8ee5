"""The gateway in this process, against servers that misbehave."""

import re
import threading
from contextlib import asynccontextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import anyio
import pytest

from tests.tools.gateway_plain_server import DETAILS, PAGES, WHOLE
from tests.tools.gateway_servers import PLAIN_SERVER, refusing_url, until
from verzeta_cli.config.tool_definitions import Server
from verzeta_cli.tools import gateway as gateway_module
from verzeta_cli.tools import upstream_connection
from verzeta_cli.tools.gateway import Gateway, survey
from verzeta_cli.tools.upstream import served_name

pytestmark = pytest.mark.anyio
PLAIN = Server("plain", "stdio", PLAIN_SERVER)


def shell(script, name="bad", **env):
    return Server(name, "stdio", ["sh", "-c", script], env=env)


def as_sent(model):
    return model.model_dump(by_alias=True, exclude_unset=True)


@asynccontextmanager
async def opened(*servers):
    """The gateway, its config, and a list that grows with each announced change."""
    config, changes = {server.name: server for server in servers}, []

    async def on_change():
        changes.append(None)

    with anyio.fail_after(40):
        async with Gateway(lambda: config, on_change) as gateway:
            yield gateway, config, changes


async def call(gateway, name):
    return await gateway.call(await gateway.find(name), {})


async def names(gateway):
    return [tool.name for tool in await gateway.tools()]


def test_served_names_are_distinct_and_fit_every_host():
    lookalike = served_name("a", "b.c").removeprefix("a__")
    tools = ["b_c", "b.c", "b c", "bé", "_b", "b__c", "", "x" * 200, "x" * 201, lookalike, "b", "c"]
    served = [served_name(server, tool) for server in ("a", "a_", "a__b", "s" * 32) for tool in tools]
    assert len(set(served)) == len(served)
    assert all(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", f"mcp__vz__{name}") for name in served)
    assert served[0] == "a__b_c"


async def test_pages_definitions_and_results_pass_through_whole():
    async with opened(PLAIN) as (gateway, _, changes):
        assert await names(gateway) == [f"plain:{name}" for page in PAGES for name in page]
        assert as_sent((await gateway.find("plain__whole")).definition) == {"name": "plain__whole", **DETAILS}
        assert as_sent(await call(gateway, "plain__whole")).items() >= WHOLE.items()
        assert await gateway.find("plain__other") is None
        assert not changes


def test_an_empty_cursor_is_a_cursor_unless_the_server_means_the_end_by_it():
    modes = ["empty-cursor", "empty-cursor-refused", "empty-cursor-forever", "empty-cursor-restarts"]
    states = survey({mode: Server("s", "stdio", [*PLAIN_SERVER, mode]) for mode in modes})
    assert [[tool.name for tool in state.tools] for state in states] == [["s:first", "s:second"], *[["s:first"]] * 3]


async def test_a_poor_definition_costs_only_its_poor_parts():
    async with opened(Server("s", "stdio", [*PLAIN_SERVER, "poor"])) as (gateway, _, _):
        assert [as_sent(tool.definition) for tool in await gateway.tools()] == [
            {"name": "s__no_schema", "inputSchema": {"type": "object"}},
            {"name": "s__no_type", "inputSchema": {"type": "object", "properties": {"a": {"type": "string"}, "b": {}}}},
            {"name": "s__odd_parts", "inputSchema": {"type": "object"}, "title": "kept"},
            {"name": "s__sound", **DETAILS},
        ]
        assert (await call(gateway, "s__no_schema")).structured_content == WHOLE["structuredContent"]


async def test_changes_to_a_list_and_to_the_config_are_announced():
    async with opened(PLAIN) as (gateway, config, changes):
        await gateway.tools()
        await call(gateway, "plain__grow")
        await until(lambda: len(changes) == 1)
        assert "plain:grown" in await names(gateway)
        tool = await gateway.find("plain__whole")
        config.clear()
        await until(lambda: len(changes) == 2)
        assert await names(gateway) == []
        assert "plain was removed" in (await gateway.call(tool, {})).content[0].text
        config["new"] = Server("new", "stdio", PLAIN_SERVER)
        await until(lambda: len(changes) == 3)
        assert "new:whole" in await names(gateway)


@pytest.mark.parametrize(
    ("tool", "cause"),
    [
        ("malformed", "not valid MCP"),
        ("misshapen", "not valid MCP"),
        ("refuse", "not today"),
        ("crash", "exited with code 1: out of cheese"),
        ("hang", "did not answer within 1 s"),
    ],
)
async def test_a_failed_call_names_its_cause_and_the_next_one_works(tool, cause, monkeypatch):
    monkeypatch.setattr(upstream_connection, "CALL_SECONDS", 1)
    async with opened(PLAIN) as (gateway, _, _):
        result = await call(gateway, f"plain__{tool}")
        assert result.is_error
        assert re.search(f"server plain failed: .*{cause}", result.content[0].text)
        assert (await call(gateway, "plain__whole")).structured_content == WHOLE["structuredContent"]


async def test_a_silent_server_costs_only_its_own_tools(monkeypatch):
    monkeypatch.setattr(gateway_module, "FIRST_LIST_SECONDS", 0.2)
    async with opened(shell("cat >/dev/null"), PLAIN) as (gateway, _, changes):
        if not await names(gateway):
            await until(lambda: changes)
        assert {name.split(":")[0] for name in await names(gateway)} == {"plain"}


async def test_a_server_that_is_down_is_retried_with_growing_pauses(tmp_path):
    log, times = tmp_path / "starts", []
    log.touch()
    async with opened(shell('echo >>"$LOG"', LOG=str(log))):
        for _ in range(3):
            await until(lambda: log.stat().st_size > len(times))
            times.append(anyio.current_time())
    assert times[2] - times[1] > 0.9


@pytest.mark.parametrize(
    ("server", "error"),
    [
        (Server("bad", "stdio", ["/no/such/program"]), "cannot start /no/such/program: No such file or directory"),
        (shell("true", KEY="${VZ_TEST_UNSET}"), "the variable VZ_TEST_UNSET is not set"),
        (shell("echo 'x${A}${B}' >&2; exit 2", A="${VZ_TEST_UNSET:-y}"), "it exited with code 2: xy${B}"),
        (shell('echo "bad: $A" >&2; exit 2', A="x${VZ_TEST_SET}"), "it exited with code 2: bad: x***"),
        (shell("exec 3<&0; sleep 60 <&3 & exit 4"), "it exited with code 4"),
        (shell("yes"), "its output is not MCP"),
        (Server("bad", "stdio", [*PLAIN_SERVER, "endless"]), "its list of tools has over 100 pages"),
    ],
)
def test_survey_names_the_cause(server, error, monkeypatch):
    monkeypatch.setenv("VZ_TEST_SET", "opensesame")
    bad, good = survey({"bad": server, "plain": PLAIN})
    assert (bad.state, bad.error, bad.tools) == ("failed", error, [])
    assert (good.state, good.error, len(good.tools)) == ("connected", None, 8)


def test_survey_gives_up_on_a_silent_server(monkeypatch):
    monkeypatch.setattr(gateway_module, "SURVEY_SECONDS", 0.2)
    assert survey({"bad": shell("cat >/dev/null")})[0].error == "it did not answer within 0.2 s"


class Unauthorized(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(401)

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_error(401)


@pytest.mark.parametrize("transport", ["sse", "http"])
def test_survey_explains_a_url_that_refuses(transport):
    with refusing_url() as closed, ThreadingHTTPServer(("127.0.0.1", 0), Unauthorized) as web:
        threading.Thread(target=web.serve_forever, args=[0.02]).start()
        urls = {"closed": closed, "locked": f"http://127.0.0.1:{web.server_port}/?key=opensesame"}
        try:
            down, locked = survey({name: Server(name, transport, url=url) for name, url in urls.items()})
        finally:
            web.shutdown()
    assert down.error.startswith("cannot connect")
    assert locked.error == "it answered HTTP 401 Unauthorized"
