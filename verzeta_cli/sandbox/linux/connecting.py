"""The dialer's side of a held `connect`: decide, and connect the caller's socket."""

import ctypes
import errno
import marshal
import os
import socket
import struct
from contextlib import ExitStack, suppress

from verzeta_cli.sandbox.limits import Limits, innermost
from verzeta_cli.sandbox.linux.held_calls import HeldCall, host_and_port
from verzeta_cli.sandbox.linux.listeners import is_projects_own
from verzeta_cli.sandbox.network.names import NameServer, is_name_server
from verzeta_cli.sandbox.network.passage import Passage, is_this_machine
from verzeta_cli.state.locations import state_folder
from verzeta_cli.system.linux import libc

_DNS = 53
# Users and groups are looked up through these.
_SYSTEM_SOCKETS = ("/run/systemd/userdb", "/var/lib/sss/pipes/nss", "/run/nslcd", "/run/samba/winbindd")


class Connector:
    def __init__(self, listener: int, limits: Limits, passage: Passage, service: bytes, proxy_port: int) -> None:
        self.listener, self.limits, self.passage = listener, limits, passage
        self.service = service  # the address of the command's own keeper
        self.proxy_port = proxy_port
        self.names = NameServer(passage)

    def serve(self, order: bytes, descriptors: list[int]) -> None:
        """In a thread of its own, since it may wait for a person or a slow host."""
        id, thread, number, flags, address, is_copy = marshal.loads(order)
        call, name_server = HeldCall(self.listener, id, thread, number, flags), None
        with ExitStack() as stack:
            for descriptor in descriptors:
                stack.callback(os.close, descriptor)
            try:
                own = socket.socket(fileno=descriptors[0])
                stack.callback(own.detach)
                target = host_and_port(address) if self.limits.filters_network else None
                if target and target[1] == _DNS and (own.type != socket.SOCK_DGRAM or is_name_server(target[0])):
                    name_server, error = stack.enter_context(_name_server_for(call, own)), 0
                else:
                    if not is_copy:
                        own.setblocking(not flags & os.O_NONBLOCK)
                    error = _connect(own, self._allowed(call, own, address, target, descriptors[1:]))
                    if not is_copy and error in (0, errno.EINPROGRESS):
                        call.give(own)
            except Exception as failure:
                error = getattr(failure, "errno", None) or errno.EACCES
            call.answer(error if error >= 0 else errno.EHOSTUNREACH)  # a failed lookup has a negative number
            if name_server:
                self.names.serve(name_server)

    def _allowed(
        self, call: HeldCall, own: socket.socket, address: bytes, target: tuple[str, int] | None, file: list[int]
    ) -> list[bytes]:
        """The addresses to try. Raises PermissionError for a refusal."""
        if int.from_bytes(address[:2], "little") == socket.AF_UNIX:
            return [self._unix_address(address, *file)]
        if target is None or own.type == socket.SOCK_DGRAM:  # such a socket cannot send
            return [address]
        (ip, port), hosts = target, self.names.hosts_at(target[0])
        if self.passage.is_users_proxy(hosts, port):
            return [_packed(own.family, "127.0.0.1", self.proxy_port)]
        is_stand_in = self.names.is_stand_in(ip)
        if not is_stand_in and is_this_machine(ip):
            return [address]
        host = self.passage.admit(hosts, port, call.is_waiting, _program_of(call.thread))
        if not is_stand_in:
            return [address]
        reachable = [each for each in self.passage.resolve(host) if own.family == socket.AF_INET6 or ":" not in each]
        return [_packed(own.family, each, port) for each in reachable]

    def _unix_address(self, address: bytes, file: int | None = None) -> bytes:
        """A path is reached through the descriptor that was judged, so no link can be swapped in meanwhile."""
        abstract, opened = address[2:], self.limits.sockets
        name = f"@{os.fsdecode(abstract[1:])}" if file is None else os.readlink(f"/proc/self/fd/{file}")
        is_vzs = name.startswith("@vz-") or innermost(name, [os.path.realpath(state_folder())])
        if is_vzs or opened is None:
            is_open = abstract == self.service or not is_vzs
        else:
            is_named = name in opened or (file is not None and innermost(name, (*opened, *_SYSTEM_SOCKETS)))
            is_open = bool(is_named) or is_projects_own(self.limits, name, None if file is None else os.fstat(file))
        if not is_open:
            self.passage.notes.add("socket", name)
            raise PermissionError(errno.EACCES, name)
        return address if file is None else address[:2] + b"/proc/self/fd/%d" % file


def _name_server_for(call: HeldCall, own: socket.socket) -> socket.socket:
    """Whichever name server the caller means, it gets one end of a pair whose other end vz answers."""
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET) if own.type == socket.SOCK_DGRAM else _tcp_pair()
    with theirs:
        call.give(theirs)
    return ours


def _tcp_pair() -> tuple[socket.socket, socket.socket]:
    """c-ares, the resolver of node's `dns.resolve` and of gRPC, gives up on a socket that has no IP address."""
    with socket.create_server(("127.0.0.1", 0)) as door:
        theirs = socket.socket()
        theirs.connect(door.getsockname())
        while (accepted := door.accept())[1] != theirs.getsockname():
            accepted[0].close()
        return accepted[0], theirs


def _connect(own: socket.socket, addresses: list[bytes]) -> int:
    error = errno.ENETUNREACH
    for address in addresses:
        error = libc().connect(own.fileno(), address, len(address)) and ctypes.get_errno()
        if error in (0, errno.EINPROGRESS):
            break
    return error


def _packed(family: int, ip: str, port: int) -> bytes:
    start = struct.pack("<H", family) + port.to_bytes(2)
    if family == socket.AF_INET:
        return start + socket.inet_pton(family, ip) + bytes(8)
    return start + bytes(4) + socket.inet_pton(family, ip if ":" in ip else f"::ffff:{ip}") + bytes(4)


def _program_of(thread: int) -> str:
    with suppress(OSError):
        return os.path.basename(os.readlink(f"/proc/{thread}/exe"))
    return ""
