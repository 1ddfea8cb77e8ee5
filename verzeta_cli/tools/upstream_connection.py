"""One connection to an upstream server, from its handshake to its loss."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import anyio
from mcp import Client, types
from mcp.client.subscriptions import ListenNotSupportedError, SubscriptionLost
from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError

from verzeta_cli import __version__
from verzeta_cli.config.tool_definitions import MAX_TIMEOUT, Server
from verzeta_cli.errors import VzError
from verzeta_cli.tools.upstream_listing import list_tools, mend_listing
from verzeta_cli.tools.upstream_transport import describe, open_transport

CALL_SECONDS: float = MAX_TIMEOUT
_RELIST_PAUSE, _RELISTEN_PAUSE, _CAUSE_PAUSE = 0.2, 1.0, 0.5
_IDENTITY = types.Implementation(name="vz", version=__version__)


class Connection:
    def __init__(self, server: Server, on_tools: Callable[[list[types.Tool]], None]) -> None:
        self.cause = ""  # why it ended
        self._server = server
        self._on_tools = on_tools
        self._client: Client | None = None
        self._life = anyio.CancelScope()
        self._calls: set[anyio.CancelScope] = set()
        self._stale = anyio.Event()

    @property
    def is_open(self) -> bool:
        return self._client is not None and not self.cause

    async def run(self, connect_seconds: float) -> None:
        """Report each list of tools, and return once the connection is lost."""
        self._life.deadline = anyio.current_time() + connect_seconds
        try:
            with self._life:
                await self._serve()
            self._lose(f"it did not answer within {connect_seconds:g} s")
        except Exception as error:  # whatever a server does must cost only its own tools
            self._lose(describe(error, self._server))
        finally:
            self._lose("it was disconnected")

    async def call(self, name: str, arguments: dict[str, Any] | None) -> types.CallToolResult:
        assert self._client
        with anyio.move_on_after(CALL_SECONDS) as scope:
            self._calls.add(scope)
            try:
                # Not Client.call_tool, which sends the call again after some answers.
                return await self._client.session.call_tool(name, arguments)
            except ConnectionClosedError as error:
                await anyio.sleep(_CAUSE_PAUSE)  # a transport that has failed ends this wait, and knows why
                self._lose(describe(error, self._server))
            except SessionNotFoundError as error:
                self._lose(describe(error, self._server))
            except Exception as error:
                raise VzError(describe(error, self._server)) from None
            finally:
                self._calls.discard(scope)
        self._lose(f"it did not answer within {CALL_SECONDS:g} s")
        raise VzError(self.cause)

    def _lose(self, cause: str) -> None:
        self.cause = self.cause or cause
        for scope in (self._life, *self._calls):
            scope.cancel()

    async def _serve(self) -> None:
        client = Client(
            open_transport(self._server, self._lose),
            client_info=_IDENTITY,
            message_handler=self._on_message,
            middleware=[mend_listing],
            cache=None,
            validate_tool_results=False,
        )
        async with client, anyio.create_task_group() as tasks:
            tasks.start_soon(self._listen, client)
            while True:
                self._stale = anyio.Event()
                tools = await list_tools(client)
                self._client, self._life.deadline = client, float("inf")
                self._on_tools(tools)
                await self._stale.wait()
                await anyio.sleep(_RELIST_PAUSE)

    async def _on_message(self, message: object) -> None:
        if isinstance(message, types.ToolListChangedNotification):
            self._stale.set()

    async def _listen(self, client: Client) -> None:
        """Since protocol 2026-07-28 a server announces changes only to a client that has subscribed."""
        tools = client.server_capabilities.tools
        while tools and tools.list_changed:
            try:
                with suppress(SubscriptionLost):
                    async with client.listen(tools_list_changed=True) as changes:
                        self._stale.set()  # for a change made before the subscription began
                        async for _ in changes:
                            self._stale.set()
            except (ListenNotSupportedError, MCPError):
                return
            self._stale.set()
            await anyio.sleep(_RELISTEN_PAUSE)
