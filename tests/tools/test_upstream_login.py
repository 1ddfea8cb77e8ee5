"""OAuth, against the SDK's own server on loopback. The browser is a script that follows redirects."""

import sys

import anyio
import pytest

from tests.tools.gateway_servers import OAUTH_SERVER, Listening, refusing_url
from tests.tools.test_gateway import opened
from verzeta_cli.config.tool_store import servers
from verzeta_cli.tools.gateway import survey

BROWSER = f"#!{sys.executable}\nimport sys, urllib.request\nurllib.request.urlopen(sys.argv[1]).read()\n"


def log_in(store):
    return store.vz("mcp", "login", "wiki", env={"BROWSER": str(store.write("browser", BROWSER))})


async def expire(*each_for_good):
    async with opened(*servers().values()) as (gateway, _, _):
        tool = await gateway.find("wiki__expire")
        return [(await gateway.call(tool, {"for_good": for_good})).content[0].text for for_good in each_for_good]


@pytest.mark.parametrize("transport", ["http", pytest.param("sse", marks=pytest.mark.long)])
def test_a_login_is_kept_and_renewed_until_the_server_ends_it(store, transport):
    with Listening(transport, OAUTH_SERVER) as web:
        store.succeed("mcp", "add", "wiki", "--url", web.url, "--transport", transport)
        assert survey(servers())[0].error.endswith("401 Unauthorized. The user can log in with: vz mcp login wiki")
        assert "Logged in" in log_in(store).stdout
        assert [path.stat().st_mode & 0o077 for path in (store.vz_home / "logins").iterdir()] == [0]
        *renewed, ended = anyio.run(expire, False, False, True, False)
        assert (renewed, "vz mcp login wiki" in ended) == (["expired"] * 3, True), ended


@pytest.mark.long
@pytest.mark.parametrize("verb", ["logout", "rm"])
def test_a_login_ends_with_logout_or_with_its_server(store, verb):
    with Listening("http", OAUTH_SERVER) as web:
        for words in (["add", "wiki", "--url", web.url], None, [verb, "wiki"], ["add", "wiki", "--url", web.url]):
            assert (store.vz("mcp", *words) if words else log_in(store)).returncode == 0
        assert "401" in survey(servers())[0].error
        assert "not logged in" in store.succeed("mcp", "logout", "wiki")


@pytest.mark.long
@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--", "true"], "is a program"),
        (["--url", "URL", "--header", "authorization: x"], "Authorization header"),
        (["--url", "URL/?key=opensesame"], "cannot log in to wiki"),
    ],
)
def test_a_login_that_cannot_be_had_names_the_cause(store, words, cause):
    with refusing_url() as url:
        store.succeed("mcp", "add", "wiki", *(word.replace("URL", url) for word in words))
        done = log_in(store)
    assert (done.returncode, cause in done.stderr, "opensesame" in done.stderr) == (125, True, False)
