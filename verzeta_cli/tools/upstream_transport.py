"""Reach an upstream server over its transport, and say what went wrong without giving away a secret."""

import logging
import os
import re
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any

import anyio
import httpx2
from mcp.client.oauth import AuthorizationRequiredError
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.message import SessionMessage
from pydantic import ValidationError

from verzeta_cli.config.tool_definitions import SSE, STDIO, VARIABLE, Server
from verzeta_cli.errors import VzError
from verzeta_cli.history.masking import mask_secrets
from verzeta_cli.tools.upstream_login import has_own_credentials, stored_login
from verzeta_cli.tools.upstream_stdio import MAX_MESSAGE_BYTES, Lost, stdio_streams

_SHORTEST_SECRET = 6  # hiding a value such as `1` would only garble the message
_MAX_CAUSE_LENGTH = 500
_HTTP_TIMEOUT = httpx2.Timeout(30, read=None)  # an event stream may be quiet for hours

_LOG_IN = "The user can log in with: vz mcp login"

# With no handler, the SDK's tracebacks would go to stderr, URLs and all.
logging.getLogger("mcp").addHandler(logging.NullHandler())


def open_transport(server: Server, lost: Lost) -> AbstractAsyncContextManager[Any]:
    """`lost` is told the cause when the connection is of no more use."""
    if server.transport == STDIO:
        env = _expand_values(server.env)
        command = [
            VARIABLE.sub(lambda hit: _value(hit, env) if hit[1] in env else hit[0], word) for word in server.command
        ]
        return stdio_streams(command, env, lost)
    connect = _sse_streams if server.transport == SSE else _http_streams
    return connect(server, lost)


def url_of(server: Server) -> str:
    return _expand(server.url)


def describe(error: BaseException, server: Server) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"its answer is not valid MCP ({'.'.join(map(str, first['loc']))}: {first['msg']})"
    if isinstance(error, httpx2.HTTPStatusError):
        return _status(error.response, server)
    if isinstance(error, AuthorizationRequiredError):
        return f"its login no longer holds. {_LOG_IN} {server.name}"
    if isinstance(error, httpx2.LocalProtocolError):  # its text quotes the header
        return "a header holds a character that HTTP does not allow"
    if isinstance(error, httpx2.ConnectError):
        return f"cannot connect: {error}"
    return str(error) or type(error).__name__


def without_secrets(cause: str, server: Server) -> str:
    """A server may quote its own token when it complains."""
    values = [server.url, *server.env.values(), *server.headers.values()]
    values += [os.environ.get(name, "") for value in values for name, _ in VARIABLE.findall(value)]
    values += [word for value in server.headers.values() for word in value.split()[1:]]
    for value in sorted(values, key=len, reverse=True):
        if len(value) >= _SHORTEST_SECRET and not VARIABLE.fullmatch(value):
            cause = cause.replace(value, "***")
    return mask_secrets(cause)[:_MAX_CAUSE_LENGTH]


def _expand(text: str) -> str:
    try:
        return VARIABLE.sub(lambda hit: _value(hit, os.environ), text)
    except KeyError as error:
        raise VzError(f"the variable {error.args[0]} is not set") from None


def _value(variable: re.Match[str], environment: Mapping[str, str]) -> str:
    name, default = variable.groups()
    return environment.get(name) or default.removeprefix(":-") if default else environment[name]


def _expand_values(values: dict[str, str]) -> dict[str, str]:
    return {name: _expand(value) for name, value in values.items()}


def _status(response: httpx2.Response, server: Server) -> str:
    status = f"it answered HTTP {response.status_code} {response.reason_phrase}"
    takes_login = "bearer" in response.headers.get("WWW-Authenticate", "").lower() and not has_own_credentials(server)
    return f"{status}. {_LOG_IN} {server.name}" if takes_login else status


async def _client_maker(
    server: Server, lost: Lost, is_refusal: Callable[[httpx2.Response], bool]
) -> Callable[..., httpx2.AsyncClient]:
    """The SDK's errors leave out the status of a refusal, so it is noted here."""
    headers, login = _expand_values(server.headers), await stored_login(server, url_of(server))

    async def notice_refusal(response: httpx2.Response) -> None:
        is_renewed = login is not None and response.status_code == httpx2.codes.UNAUTHORIZED
        if is_refusal(response) and not is_renewed:
            lost(_status(response, server))

    hooks = {"response": [notice_refusal]}
    return lambda *_, **__: httpx2.AsyncClient(headers=headers, auth=login, timeout=_HTTP_TIMEOUT, event_hooks=hooks)


@asynccontextmanager
async def _http_streams(server: Server, lost: Lost) -> AsyncIterator[Any]:
    def is_refusal(response: httpx2.Response) -> bool:
        return response.request.method == "POST" and response.status_code == httpx2.codes.UNAUTHORIZED

    async with (
        (await _client_maker(server, lost, is_refusal))() as client,
        streamable_http_client(url_of(server), http_client=client, max_sse_event_size=MAX_MESSAGE_BYTES) as streams,
    ):
        yield streams


@asynccontextmanager
async def _sse_streams(server: Server, lost: Lost) -> AsyncIterator[Any]:
    """The SDK tells nobody when the event stream ends or a message is refused, so both are watched here."""
    url, client = url_of(server), await _client_maker(server, lost, lambda response: response.is_error)

    async def relay() -> None:
        async for message in events:
            await incoming.send(message)
        lost("it closed the connection")

    incoming, from_server = anyio.create_memory_object_stream[SessionMessage | Exception]()
    with incoming, from_server:
        async with (
            sse_client(url, httpx_client_factory=client, max_sse_event_size=MAX_MESSAGE_BYTES) as (events, to_server),
            anyio.create_task_group() as tasks,
        ):
            tasks.start_soon(relay)
            yield from_server, to_server
            tasks.cancel_scope.cancel()
