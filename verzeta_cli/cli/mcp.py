"""`vz mcp`: serve vz's tools, and put other MCP servers behind the gate."""

from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import click

from verzeta_cli.cli import mcp_serve
from verzeta_cli.cli.output import Record, json_option, say, show_listing, warn
from verzeta_cli.cli.verb_group import VerbGroup
from verzeta_cli.config.tool_definitions import HTTP, SSE, STDIO, Server
from verzeta_cli.config.tool_store import remove_server, save_server, servers
from verzeta_cli.errors import VzError
from verzeta_cli.state.ancestry import refuse_if_guarded
from verzeta_cli.text.terminal import visible

if TYPE_CHECKING:
    from verzeta_cli.tools.gateway import ServerState


@click.group("mcp", cls=VerbGroup)
def command() -> None:
    """Serve vz's tools over MCP, and put other MCP servers behind the gate."""


command.add_command(mcp_serve.command, "serve")


@command.command()
@click.argument("name")
@click.argument("words", metavar="[-- COMMAND...]", nargs=-1, type=click.UNPROCESSED)
@click.option("--env", metavar="K=V", multiple=True, help="A variable for COMMAND. V may name ${VARS}.")
@click.option("--url", help="Where the server listens, in place of a COMMAND.")
@click.option("--transport", type=click.Choice([HTTP, SSE]), help="How to talk to --url. Default: http.")
@click.option("--header", metavar="'K: V'", multiple=True, help="A header for --url. V may name ${VARS}.")
def add(
    name: str,
    words: tuple[str, ...],
    env: tuple[str, ...],
    url: str | None,
    transport: str | None,
    header: tuple[str, ...],
) -> None:
    """Add a server, or replace the one of this name."""
    if bool(words) == bool(url):
        raise click.UsageError("Give either a command after -- or a --url.")
    if url:
        if env:
            raise click.UsageError("--env goes with a command. A --url takes --header.")
        headers = {key: value.strip() for key, value in _pairs(header, ":", "--header takes 'NAME: VALUE'.").items()}
        server = Server(name, transport or HTTP, url=url, headers=headers)
    elif transport or header:
        raise click.UsageError("--transport and --header go with --url.")
    else:
        server = Server(name, STDIO, list(words), env=_pairs(env, "=", "--env takes NAME=VALUE."))
    replaces = name in servers()
    save_server(server)
    say(f"{'Replaced' if replaces else 'Added'} server {name} ({server.transport}). `vz mcp ls` tries it.")


@command.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
def rm(names: tuple[str, ...]) -> None:
    """Remove servers."""
    for name in names:
        server = servers().get(name)
        if remove_server(name):
            say(f"Removed server {name}.")
            if server and server.url:
                with suppress(VzError):  # an unset variable in its URL; the server is gone all the same
                    _change_login(server, log_in=False)
        else:
            warn(f"there is no server {name}. `vz mcp ls` lists them.")


@command.command()
@click.argument("name")
def login(name: str) -> None:
    """Log in to a server that needs OAuth, in your browser."""
    server = _server_with_url(name)
    from verzeta_cli.tools.upstream_login import has_own_credentials

    if has_own_credentials(server):
        raise VzError(f"{name} has an Authorization header, which a login would replace. Add it again without one.")
    _change_login(server, log_in=True)
    say(f"Logged in to {name}. `vz mcp ls` tries it.")


@command.command()
@click.argument("name")
def logout(name: str) -> None:
    """Forget the login to a server, and ask the server to revoke it."""
    was_logged_in = _change_login(_server_with_url(name), log_in=False)
    say(f"Logged out of {name}." if was_logged_in else f"You were not logged in to {name}.")


@command.command()
@json_option
def ls(as_json: bool) -> None:
    """Connect to each server, and show its state."""
    records = []
    if known := servers():
        from verzeta_cli.tools.gateway import survey  # the SDK is slow to import

        records = [_record(known[state.name], state) for state in survey(known)]
    empty = "You have no MCP servers. Add one: vz mcp add NAME -- COMMAND"
    show_listing(records, ("name", "transport", "state", "tools", "target", "error"), as_json, when_empty=empty)


def _server_with_url(name: str) -> Server:
    refuse_if_guarded()
    if (server := servers().get(name)) is None:
        raise VzError(f"there is no server {name}. `vz mcp ls` lists them.")
    if server.transport == STDIO:
        raise VzError(f"{name} is a program, and has no login. It takes its credentials through --env.")
    return server


def _change_login(server: Server, *, log_in: bool) -> object:
    import anyio
    from mcp.client.oauth import OAuthError

    from verzeta_cli.tools import upstream_login
    from verzeta_cli.tools.upstream_transport import url_of, without_secrets

    try:
        return anyio.run(upstream_login.log_in if log_in else upstream_login.log_out, server, url_of(server))
    except (OAuthError, ValueError) as error:
        cause = visible(without_secrets(str(error), server))
        raise VzError(f"cannot log {'in to' if log_in else 'out of'} {server.name}: {cause}") from None


def _pairs(items: tuple[str, ...], separator: str, usage: str) -> dict[str, str]:
    parts = [item.partition(separator) for item in items]
    if not all(key and found for key, found, _ in parts):
        raise click.UsageError(usage)  # without the item, which may be a secret
    return {key: value for key, _, value in parts}


def _record(server: Server, state: "ServerState") -> Record:
    return {
        "name": server.name,
        "transport": server.transport,
        "state": state.state,
        "tools": len(state.tools),
        "target": _target(server),
        "env": list(server.env),
        "headers": list(server.headers),
        "error": state.error,
    }


def _target(server: Server) -> str:
    """The program or the host alone: an argument, a path or a query may be a secret."""
    if server.transport == STDIO:
        return server.command[0]
    return f"{server.url.partition('://')[0]}://{urlsplit(server.url).netloc.rpartition('@')[2]}"
