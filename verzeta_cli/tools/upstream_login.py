"""Logging in to an upstream server with OAuth. The SDK does the protocol, and keeps the tokens in vz's state."""

import os

from mcp.client.oauth import FileOAuthStore, OAuthApp, UserAuth, authorize_in_browser

from verzeta_cli.config.tool_definitions import Server
from verzeta_cli.state.locations import state_folder
from verzeta_cli.state.private_files import make_private_folder


def has_own_credentials(server: Server) -> bool:
    return any(name.lower() == "authorization" for name in server.headers)


async def stored_login(server: Server, url: str) -> UserAuth | None:
    """It renews its token as needed, and never opens a browser."""
    if has_own_credentials(server) or not os.path.isdir(_folder()):
        return None
    login = _login(server, url)
    return login if await login.get_tokens() else None


async def log_in(server: Server, url: str) -> None:
    make_private_folder(state_folder())
    await authorize_in_browser(_login(server, url))


async def log_out(server: Server, url: str) -> bool:
    """Whether there was a login. The server is asked to revoke it."""
    if not os.path.isdir(_folder()) or not await (login := _login(server, url)).get_tokens():
        return False
    await login.delete_tokens()
    return True


def _login(server: Server, url: str) -> UserAuth:
    """A token goes only to the address that it was given for."""
    app = OAuthApp("vz", store=FileOAuthStore(_folder(), encryption_key=None))
    return app.auth(url, user_id="local", account=server.name)


def _folder() -> str:
    return f"{state_folder()}/logins"
