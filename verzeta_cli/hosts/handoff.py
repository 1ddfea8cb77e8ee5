"""What a hook knows about a command, passed on to the shell that will run it: a private note, used once."""

import marshal
import os
import time

from verzeta_cli.calls import ALWAYS, APPROVED
from verzeta_cli.errors import VzError
from verzeta_cli.state.locations import state_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from verzeta_cli.calls import Admission, Caller, ToolCall

FORMAT = 1
LIFETIME = 900  # seconds; the host's own prompt may stand between the hook and the shell
_NAME_MODULUS = 2**128 - 159  # a prime; importing hashlib would cost more than a verdict


def leave(host: str, admission: "Admission") -> None:
    call, caller, settings = admission.call, admission.caller, admission.context.settings
    is_longer = call.timeout is not None and call.timeout > settings.timeout
    note = {
        "format": FORMAT,
        "call": call.id,
        "command": call.input,
        "folder": admission.context.cwd,
        "project": caller.project,
        "timeout": min(call.timeout or 0, settings.max_timeout) if is_longer else None,
        "background": call.background,
        "reason": call.reason,
        "tokens": call.tokens,
        "is_prompted": admission.is_prompted,
        "approval": admission.request_id,
    }
    path = _path(host, call.input, caller.folder)
    for folder in (state_folder(), os.path.dirname(path)):
        os.makedirs(folder, mode=0o700, exist_ok=True)
    _remove_stale(os.path.dirname(path))
    draft = f"{path}.{os.getpid()}"
    with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
        file.write(marshal.dumps(note))
    os.replace(draft, path)


def discard(host: str, command: str, folder: str) -> bool:
    """Whether there was a note."""
    return _remove(_path(host, command, folder))


def take(host: str, call: "ToolCall", caller: "Caller", unsigned: str | None = None) -> "Caller":
    """Fill in the call from its note. Without one, the command is judged and asked about like any other.

    `unsigned` is the command less what the host may have added after its hook.
    """
    command = call.input
    if unsigned and _is_stale(_path(host, command, caller.folder)):
        command = unsigned
    if _is_stale(path := _path(host, command, caller.folder)):
        path = _newest_from_another_folder(path) or path
    note = _read(path)
    if note is None or note["command"].strip() != command.strip():
        return caller
    if (note["is_prompted"] or note["approval"]) and not _may_use_approval(note, caller.folder):
        return caller
    if not _remove(path):  # another shell was quicker
        return caller
    call.timeout, call.reason, call.tokens = note["timeout"], note["reason"], note["tokens"]
    call.background = call.follows_job = note["background"]
    if note["is_prompted"]:
        call.id, call.answer = note.get("call", call.id), (APPROVED, None, None)  # the id pairs it with its ask
    elif note["approval"]:
        from verzeta_cli.approvals import queue

        answered = queue.collect(note["approval"])
        if answered.state == APPROVED:
            call.answer = (ALWAYS if answered.grant else APPROVED, answered.id, answered.grant)
    return caller.naming(note["project"])


def _may_use_approval(note: "dict[str, Any]", folder: str) -> bool:
    from verzeta_cli.state.ancestry import is_beneath_guarded_command

    return note["folder"] == folder and not is_beneath_guarded_command()


def _read(path: str) -> "dict[str, Any] | None":
    try:
        if _is_stale(path):
            return None
        with open(path, "rb") as file:
            note: dict[str, Any] = marshal.loads(file.read())
        version = note["format"]
    except (OSError, ValueError, EOFError, TypeError, KeyError):
        return None
    if version != FORMAT:
        raise VzError("the hook and the shell are different versions of vz. Ask the user to run: vz doctor")
    return note


def _path(host: str, command: str, folder: str) -> str:
    """With the folder in it, so that agents which run the same command side by side each keep their own note."""
    return os.path.join(state_folder(), "handoff", f"{host}-{digest(command.strip())}-{digest(folder)}")


def digest(text: str) -> str:
    return f"{int.from_bytes(text.encode(errors='surrogatepass')) % _NAME_MODULUS:x}"


def _newest_from_another_folder(path: str) -> str | None:
    """Codex does not tell its hook in which folder a command will run."""
    folder, start = os.path.split(path.rstrip("0123456789abcdef"))
    try:
        notes = [f"{folder}/{name}" for name in os.listdir(folder) if name.startswith(start) and "." not in name]
        return max(notes, key=os.path.getmtime, default=None)
    except OSError:
        return None


def _is_stale(path: str) -> bool:
    try:
        return abs(time.time() - os.stat(path).st_mtime) > LIFETIME
    except FileNotFoundError:
        return True


def _remove_stale(folder: str) -> None:
    for name in os.listdir(folder):
        if _is_stale(f"{folder}/{name}"):
            _remove(f"{folder}/{name}")


def _remove(path: str) -> bool:
    try:
        os.unlink(path)
    except FileNotFoundError:
        return False
    return True
