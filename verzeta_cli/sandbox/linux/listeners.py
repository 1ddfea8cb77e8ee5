"""Whether a unix socket is the project's own. Its place cannot tell: test suites and ssh-agent both listen in /tmp."""

import errno
import os
import socket
import struct
from collections.abc import Iterator
from contextlib import suppress

from verzeta_cli.sandbox.limits import Limits, innermost
from verzeta_cli.system.linux import live_processes, tag_of
from verzeta_cli.system.posix import ancestors_of, is_any_marked

_SOCK_DIAG, _BY_FAMILY, _DUMP, _LISTENING, _NAME_AND_FILE = 4, 20, 0x301, 1 << 10, 3
_NAME, _FILE = 0, 1


def is_projects_own(limits: Limits, name: str, file: os.stat_result | None) -> bool:
    """`name` is a real path, or @ and an abstract name. Raises ConnectionRefusedError if nothing listens there."""
    project = limits.project or ""
    is_in_project = bool(innermost(name, [project])) and not limits.hides(name)
    try:
        listeners = {
            inode: bound
            for inode, bound, file_inode in _listening()
            if (file_inode == file.st_ino & 0xFFFFFFFF if file else bound == name)
        }
    except OSError:
        return is_in_project  # this kernel does not say
    elsewhere = [folder for folder in limits.writable if folder != project]
    was_moved = any(innermost(bound, elsewhere) and not innermost(bound, [project]) for bound in listeners.values())
    if is_in_project and not was_moved:
        return True
    if not listeners and (file is None or innermost(name, limits.writable)):
        raise ConnectionRefusedError(errno.ECONNREFUSED, name)
    return bool(listeners) and all(_is_held_in_the_sandbox(inode, limits.project) for inode in listeners)


def _is_held_in_the_sandbox(inode: int, project: str | None) -> bool:
    for pid in (pid for pid in live_processes() if (tag_of(pid) or 0) > 0):  # those beneath any keeper
        with suppress(OSError):
            if any(_leads_to(entry.path) == f"socket:[{inode}]" for entry in os.scandir(f"/proc/{pid}/fd")):
                return is_any_marked("keeper", f"sandbox {project}", ancestors_of(pid))
    return False


def _leads_to(link: str) -> str:
    with suppress(OSError):
        return os.readlink(link)
    return ""


def _listening() -> Iterator[tuple[int, str, int]]:
    """Each listening socket's inode, the name that it was bound to, and the inode of its file."""
    question = struct.pack("BBxxIIIQ", socket.AF_UNIX, 0, _LISTENING, 0, _NAME_AND_FILE, 0)
    with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, _SOCK_DIAG) as kernel:
        kernel.send(struct.pack("IHHII", 16 + len(question), _BY_FAMILY, _DUMP, 0, 0) + question)
        while True:
            for kind, message in _records(kernel.recv(1 << 16), "IH10x"):
                if kind != _BY_FAMILY:
                    if any(message[:4]):
                        raise OSError("the kernel cannot list unix sockets")
                    return
                fields = dict(_records(message[16:], "HH"))
                name = os.fsdecode(fields.get(_NAME, b""))
                bound = f"@{name[1:]}" if name.startswith("\0") else name.rstrip("\0")
                yield (
                    struct.unpack_from("I", message, 4)[0],
                    bound,
                    int.from_bytes(fields.get(_FILE, b"")[:4], "little"),
                )


def _records(data: bytes, header: str) -> Iterator[tuple[int, bytes]]:
    while data:
        size, kind = struct.unpack_from(header, data)
        yield kind, data[struct.calcsize(header) : size]
        data = data[size + 3 & ~3 :]
