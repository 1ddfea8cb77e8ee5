"""The name server that a command sees. Only a listed name is really looked up, so no query leaves before approval.

Any other name gets a stand-in address. Nobody is asked until a connection to that address shows the port as well.
"""

import ipaddress
import socket
import struct
import threading
from contextlib import suppress
from pathlib import Path

from verzeta_cli.policy.network import is_host_name
from verzeta_cli.sandbox.network.passage import Passage, is_this_machine

_STAND_INS = ipaddress.ip_network("198.18.0.0/15")  # set aside for benchmarks, so no host is there
_FAMILIES = {1: socket.AF_INET, 28: socket.AF_INET6}  # by the type of record
_NO_ERROR, _BAD_QUERY, _SERVER_FAILURE, _NO_SUCH_NAME = range(4)
_MOST_ANSWERS = 8  # so that a reply fits the 512 bytes of a datagram


def is_name_server(ip: str) -> bool:
    """One that this machine uses. A UDP socket that is connected to another is a common way to learn one's address."""
    with suppress(OSError):
        if ip in Path("/etc/resolv.conf").read_text(errors="replace").replace("%", " ").split():
            return True
    return is_this_machine(ip)


class NameServer:
    def __init__(self, passage: Passage) -> None:
        self.passage = passage
        self._hosts: dict[str, dict[str, None]] = {}  # by address, the latest last
        self._stand_ins: dict[str, str] = {}  # by name
        self._lock = threading.Lock()
        with suppress(OSError):  # the resolver reads this file without asking
            for line in Path("/etc/hosts").read_text(errors="replace").lower().splitlines():
                ip, *names = line.partition("#")[0].split() or [""]
                self._hosts.setdefault(ip, {}).update(dict.fromkeys(reversed(names)))

    def hosts_at(self, ip: str) -> list[str]:
        """The names by which the command may know this address, the likeliest first, and a real address itself."""
        with self._lock:
            names = list(reversed(self._hosts.get(ip, {})))
        return names[:1] if self.is_stand_in(ip) else [*names, ip]

    def is_stand_in(self, ip: str) -> bool:
        with self._lock:
            return any(self._stand_ins.get(name) == ip for name in self._hosts.get(ip, ()))

    def serve(self, connection: socket.socket) -> None:
        with suppress(OSError), connection.makefile("rb") as stream:
            while connection.type != socket.SOCK_STREAM and (query := connection.recv(4096)):
                connection.send(self.reply_to(query))
            while size := int.from_bytes(stream.read(2)):
                reply = self.reply_to(stream.read(size))
                connection.sendall(len(reply).to_bytes(2) + reply)

    def reply_to(self, query: bytes) -> bytes:
        labels, at = [], 12
        while at < len(query) and query[at]:
            labels.append(query[at + 1 : at + 1 + query[at]])
            at += 1 + query[at]
        name, question = b".".join(labels).decode("ascii", "replace").lower(), query[12 : at + 5]
        code, kind, records = _NO_ERROR, int.from_bytes(question[-4:-2]), []
        if at + 5 > len(query):
            code, question = _BAD_QUERY, b""
        elif not is_host_name(name):
            code = _NO_SUCH_NAME
        elif family := _FAMILIES.get(kind):
            try:
                found = [ip for ip in self._addresses_of(name) if (":" in ip) == (family == socket.AF_INET6)]
                records = [socket.inet_pton(family, ip.partition("%")[0]) for ip in found[:_MOST_ANSWERS]]
            except OSError as error:
                code = _SERVER_FAILURE if error.errno == socket.EAI_AGAIN else _NO_SUCH_NAME
        header = query[:2] + struct.pack(">5H", 0x8180 | code, bool(question), len(records), 0, 0)
        return header + question + b"".join(struct.pack(">3HIH", 0xC00C, kind, 1, 0, len(ip)) + ip for ip in records)

    def _addresses_of(self, name: str) -> list[str]:
        if is_this_machine(name) or name == socket.gethostname().lower():
            return ["127.0.0.1", "::1"]
        real = self.passage.resolve(name) if self.passage.is_listed(name) else None
        with self._lock:
            stand_in = str(_STAND_INS[(len(self._stand_ins) + 1) % _STAND_INS.num_addresses])
            addresses = [self._stand_ins.setdefault(name, stand_in)] if real is None else real
            for names in (self._hosts.setdefault(ip, {}) for ip in addresses):
                names.pop(name, None)
                names[name] = None
        return addresses
