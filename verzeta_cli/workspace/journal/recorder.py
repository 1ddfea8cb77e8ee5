"""The recorder: one process for a project, which keeps its state in memory and hears from the kernel what changes."""

import marshal
import os
import select
import socket
import sys
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from verzeta_cli.state.private_files import locked, make_private_folder
from verzeta_cli.system.inotify import FolderWatch, file_system_of
from verzeta_cli.system.linux import path_through
from verzeta_cli.workspace.journal import build, recorder_name, recorders_folder
from verzeta_cli.workspace.journal.recording import Journal, failure_reply
from verzeta_cli.workspace.journal.store import opened_store

if TYPE_CHECKING:
    from verzeta_cli.workspace.journal import Order, Reply

IDLE_LIFETIME = 900  # seconds
_TICK = 1.0
_QUIET = 60  # seconds without an order, after which the store is checked for damage
_SLICE = 0.2  # of work between orders
_BREATH = 0.02  # between readings of events, which then come in batches
# On these, others can change a file with no word to this kernel.
_SHARED_FILE_SYSTEMS = ("nfs", "cifs", "smb", "9p", "fuse", "virtiofs", "vboxsf", "ceph", "lustre", "afs", "fakeowner")


def main() -> None:
    """Returns to whoever started it once the socket listens."""
    project, name = sys.argv[1], recorder_name(sys.argv[1])
    make_private_folder(os.path.dirname(recorders_folder()))
    with locked(f"{recorders_folder()}/{name}"):
        folder = os.open(recorders_folder(), os.O_RDONLY)
        with socket.socket(socket.AF_UNIX) as probe:
            if probe.connect_ex(path_through(folder, name)) == 0:
                return
        with suppress(FileNotFoundError):
            os.unlink(name, dir_fd=folder)
        listener = socket.socket(socket.AF_UNIX)
        listener.bind(path_through(folder, name))
        listener.listen(128)
    if os.fork() == 0:
        listener.listen(128)  # again, so that the kernel names this process as the peer
        Recorder(project, listener, f"{recorders_folder()}/{name}").run()
    os._exit(0)


class Recorder:
    def __init__(self, project: str, listener: socket.socket, address: str) -> None:
        self.project, self.listener, self.address = project, listener, address
        self.build, self.inode = build(), os.stat(address).st_ino
        self.watch = FolderWatch()
        self.watch.is_blind |= file_system_of(project).startswith(_SHARED_FILE_SYSTEMS)
        self.client: socket.socket | None = None

    def run(self) -> None:
        """After a failure it ends, since what it has in memory may no longer be what the store has."""
        try:
            with opened_store(self.project) as store:
                self._serve(Journal(store, self.watch))
                self._leave()
                if not store.is_in_place():
                    os._exit(0)  # closing would write files where someone is removing them
        except Exception as error:
            self._leave(failure_reply(error))

    def _serve(self, journal: Journal) -> None:
        last_order, is_checked = time.monotonic(), False
        while time.monotonic() - last_order < IDLE_LIFETIME:
            watched = [self.listener.fileno(), *([] if self.watch.is_blind else [self.watch.descriptor])]
            is_behind = journal.late and not self.watch.is_blind  # a blind one reads them with its next scan
            ready = select.select(watched, [], [], 0 if is_behind else _TICK)[0]
            if self.listener.fileno() in ready:
                self.client = self.listener.accept()[0]
                if not self._answer(self.client, journal):
                    return
                self.client.close()
                self.client, last_order = None, time.monotonic()
                journal.store.value("PRAGMA shrink_memory")  # its cache would hide damage that every reader meets
            elif not (self._is_current(journal) and os.path.isdir(self.project)):
                return
            elif is_behind:
                journal.read_late(_SLICE)
            elif ready:
                journal.note_events()
                select.select([self.listener], [], [], _BREATH)
            elif not is_checked and time.monotonic() - last_order > _QUIET:
                is_checked = journal.check_some(_SLICE)

    def _answer(self, client: socket.socket, journal: Journal) -> bool:
        """False if the order is for a recorder that this one no longer is. Its sender then starts another."""
        client.settimeout(5)
        try:
            with client.makefile("rb") as incoming:
                senders_build, project, order = marshal.loads(incoming.read())
        except (OSError, EOFError, ValueError, TypeError):
            return True
        if (senders_build, project) != (self.build, self.project) or not self._is_current(journal):
            return False
        if _has_left(client):
            order = _without_beginning(order)
        reply = journal.carry_out(order)
        _send(client, reply)
        return True

    def _is_current(self, journal: Journal) -> bool:
        with suppress(OSError):
            is_same = (build(), os.stat(self.address).st_ino) == (self.build, self.inode)
            return is_same and journal.store.is_in_place() and journal.settings.snapshot_recorder
        return False

    def _leave(self, reply: "Reply | None" = None) -> None:
        with suppress(OSError):
            if os.stat(self.address).st_ino == self.inode:
                os.unlink(self.address)
        self.listener.close()
        if self.client:
            _send(self.client, reply or {})
            self.client.close()


def _send(client: socket.socket, reply: "Reply") -> None:
    with suppress(OSError):
        client.sendall(marshal.dumps(reply))  # type: ignore[arg-type]


def _has_left(client: socket.socket) -> bool:
    poll = select.poll()
    poll.register(client, select.POLLHUP)
    return bool(poll.poll(0))


def _without_beginning(order: "Order") -> "Order":
    """Its sender gave up waiting, so the call has already begun and this is no longer the state from before it."""
    return {"ends": order["ends"], "seconds": _SLICE} if "ends" in order else {"seconds": _SLICE}
