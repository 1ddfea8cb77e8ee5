"""Whether one command may reach a host: by the list, or else by a person's answer."""

import errno
import ipaddress
import re
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING
from urllib.parse import SplitResult, urlsplit

from verzeta_cli.config.cache import load_settings
from verzeta_cli.errors import VzError
from verzeta_cli.policy.network import covers, join_port
from verzeta_cli.sandbox.limits import Limits
from verzeta_cli.sandbox.network.listing import entries_for
from verzeta_cli.sandbox.notes import PAUSED, REACHED, RESUMED, Notes

if TYPE_CHECKING:
    from verzeta_cli.sandbox.sentry import Ask

_MOST_REQUESTS = 10  # of one command, so that a crawler cannot flood the queue
_REFUSAL_STANDS = 1.0  # seconds
# Chromium calls its maker at every start, whatever the page. That is refused with nobody asked.
_BROWSERS = ("chrome", "chromium", "chrome-headless-shell", "headless_shell")
_BROWSER_SERVICES = re.compile(
    r"(accounts|www|mtalk|dl|clients\d|.*\.clients)\.google\.com|.*\.gvt\d\.com|www\.gstatic\.com"
    r"|(update|safebrowsing|clientservices|content-autofill|chromewebstore|[\w-]+-pa)\.googleapis\.com"
)


class Passage:
    def __init__(self, limits: Limits, notes: Notes, ask: "Ask") -> None:
        self.limits, self.notes, self.ask = limits, notes, ask
        self._locks: dict[str, threading.Lock] = {}  # connections to one host share one request
        self._approved: set[str] = set()
        self._refused: dict[str, float] = {}
        self._waiting = 0
        self._counting = threading.Lock()

    def is_listed(self, host: str, port: int | None = None) -> bool:
        """The list is read anew, so that a job follows it."""
        with suppress(VzError):  # a broken config opens nothing
            project = self.limits.project
            return any(covers(entry.host, host, port) for entry in entries_for(load_settings(project), project))
        return False

    def admit(self, hosts: list[str], port: int, is_waiting: Callable[[], bool], program: str = "") -> str:
        """The one of these names for an address under which it may be reached. Raises PermissionError if none."""
        host = next((host for host in hosts if self.is_listed(host, port)), None)
        target = join_port(host or hosts[0], port)
        if host is None and program in _BROWSERS and _BROWSER_SERVICES.fullmatch(hosts[0]):
            self.notes.add("browser", target)
        elif host or self._is_approved(target, is_waiting):
            self.notes.add(REACHED, target)
            return host or hosts[0]
        raise PermissionError(errno.EACCES, target)

    def resolve(self, host: str) -> list[str]:
        """A name does not lead to a link-local address, where clouds hand out credentials, unless that is listed."""
        found = dict.fromkeys(str(each[4][0]) for each in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM))
        return [ip for ip in found if ip == host or not ipaddress.ip_address(ip).is_link_local or self.is_listed(ip)]

    def proxy_for(self, scheme: str) -> SplitResult | None:
        """The user's own."""
        proxies = self.limits.proxies or {}
        url = proxies.get(scheme) or proxies.get("all")
        return urlsplit(url if "://" in url else f"http://{url}") if url else None

    def is_users_proxy(self, hosts: list[str], port: int) -> bool:
        """Through it a command could reach any host, and it is often on this machine."""
        for proxy in filter(None, map(self.proxy_for, ("http", "https", "all"))):
            with suppress(OSError, ValueError):  # nothing is reached through a proxy whose address is wrong
                if proxy_port(proxy) == port and proxy.hostname:
                    addresses = {proxy.hostname, *self.resolve(proxy.hostname)}
                    is_local = any(map(is_this_machine, addresses)) and any(map(is_this_machine, hosts))
                    if is_local or not addresses.isdisjoint(hosts):
                        return True
        return False

    def _is_approved(self, target: str, is_waiting: Callable[[], bool]) -> bool:
        with self._locks.setdefault(target, threading.Lock()):
            if target in self._approved or time.monotonic() < self._refused.get(target, 0):
                return target in self._approved
            self.notes.add("host", target)  # it stands if the command ends before the answer
            if target in self._refused or len(self._refused) + self._waiting < _MOST_REQUESTS:
                with self._clock_stopped():
                    is_approved, request, words = self.ask(target, lambda: not is_waiting())
                if is_approved:
                    self._approved.add(target)
                    return True
                self.notes.add("host", target, words, request)
                self._refused[target] = time.monotonic() + _REFUSAL_STANDS
            return False

    @contextmanager
    def _clock_stopped(self) -> Iterator[None]:
        """Waiting for a person does not use up the command's time limit."""
        self._count(1)
        try:
            yield
        finally:
            self._count(-1)

    def _count(self, change: int) -> None:
        with self._counting:
            self._waiting += change
            if self._waiting == (change > 0):
                self.notes.add(PAUSED if self._waiting else RESUMED, str(time.monotonic()))


def proxy_port(proxy: SplitResult) -> int:
    return proxy.port or (1080 if proxy.scheme.startswith("socks") else 443 if proxy.scheme == "https" else 80)


def is_this_machine(host: str) -> bool:
    """Loopback, or an address of one of its interfaces. No name is looked up, and nothing is sent."""
    try:
        address = ipaddress.ip_address(host)
        if address.is_loopback or address.is_unspecified:
            return True
        with socket.socket(socket.AF_INET if address.version == 4 else socket.AF_INET6, socket.SOCK_DGRAM) as probe:
            probe.connect((host, 9))
            return bool(probe.getsockname()[0] == host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    except OSError:
        return False
