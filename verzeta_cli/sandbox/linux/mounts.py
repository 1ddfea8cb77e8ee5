"""A view of the file system for one command, in which hidden paths are covered and guarded ones are read-only."""

import os

from verzeta_cli.sandbox.limits import folders_above, innermost
from verzeta_cli.system.linux import checked, libc

TYPE_CHECKING = False
if TYPE_CHECKING:
    from verzeta_cli.sandbox.limits import Limits

_NEW_MOUNTS, _NEW_USER = 0x20000, 0x10000000
_BIND, _RECURSIVE, _SLAVE = 0x1000, 0x4000, 0x80000
_MOUNT_SETATTR, _HERE, _ALL_BELOW = 442, -100, 0x8000
_READ_ONLY, _NO_DEVICES = 1, 4
_SSH_INCLUDES = "/etc/ssh/ssh_config.d"
_SSH_POLICY = "/etc/crypto-policies/back-ends/openssh.config"


def enter_view(limits: "Limits") -> None:
    if libc().unshare(_NEW_MOUNTS):  # only root can do without a user namespace
        _enter_user_namespace()
    _mount(None, "/", _RECURSIVE | _SLAVE)
    hidden = sorted(path for path in limits.hidden if os.access(path, os.F_OK))
    # A mount point cannot be renamed. Its parent could, and would take it along.
    project = limits.project or ""
    pinned = {
        folder
        for path in (*limits.read_only, *hidden)
        for top in ([project] if innermost(path, [project]) else limits.writable)
        for folder in folders_above(path, top)
    }
    for path in (*sorted(pinned), *limits.read_only):
        _mount(path, path, _BIND | _RECURSIVE)
    for path in limits.read_only:
        _restrict(path, _READ_ONLY, _ALL_BELOW)
    for path in filter(os.path.lexists, hidden):  # one may lie in another
        _cover(path, [each for each in limits.shown if innermost(each, limits.hidden) == path])
    try:
        os.chdir(os.getcwd())  # it may lie beneath a new mount
    except FileNotFoundError:
        raise OSError("the working folder has been removed, or the sandbox hides it. Start in another") from None


def _enter_user_namespace() -> None:
    user, group = os.geteuid(), os.getegid()
    checked("make a user namespace", libc().unshare(_NEW_USER | _NEW_MOUNTS))
    for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
        _write(f"/proc/self/{name}", text.encode())
    _mount(None, "/", _RECURSIVE | _SLAVE)
    if user and os.access(_SSH_INCLUDES, os.R_OK) and os.listdir(_SSH_INCLUDES):
        _own_ssh_includes()


def _own_ssh_includes() -> None:
    """Root's files now seem to be nobody's, and ssh refuses to include such a file. So it gets copies."""
    originals = [*(f"{_SSH_INCLUDES}/{name}" for name in os.listdir(_SSH_INCLUDES)), _SSH_POLICY]
    copies = {}
    for path in (path for path in originals if os.path.isfile(path) and os.access(path, os.R_OK)):
        with open(path, "rb", buffering=0) as file:
            copies[path] = file.read()
    _mount("tmpfs", _SSH_INCLUDES, 0, b"tmpfs", b"mode=755")
    for path, content in copies.items():
        _write(copy := f"{_SSH_INCLUDES}/{os.path.basename(path)}", content)
        if path == _SSH_POLICY:
            _mount(copy, path, _BIND)


def _cover(path: str, shown: list[str]) -> None:
    if not os.path.isdir(path):
        _mount(os.devnull, path, _BIND)
        _restrict(path, _READ_ONLY | _NO_DEVICES)  # so opening it fails, for root too
        return
    originals = {each: os.open(each, os.O_PATH) for each in sorted(shown) if os.access(each, os.F_OK)}
    _mount("tmpfs", path, 0, b"tmpfs", b"mode=700")
    for each, descriptor in originals.items():
        original = f"/proc/self/fd/{descriptor}"
        os.makedirs(each if os.path.isdir(original) else os.path.dirname(each), exist_ok=True)
        if not os.path.lexists(each):
            _write(each, b"")
        _mount(original, each, _BIND | _RECURSIVE)
    _restrict(path, _READ_ONLY)


def _write(path: str, content: bytes) -> None:
    with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "wb", buffering=0) as file:
        file.write(content)


def _mount(source: str | None, path: str, flags: int, kind: bytes | None = None, options: bytes | None = None) -> None:
    checked(f"mount over {path}", libc().mount(source and os.fsencode(source), os.fsencode(path), kind, flags, options))


def _restrict(path: str, attributes: int, flags: int = 0) -> None:
    wish = attributes.to_bytes(32, "little")
    checked(f"make {path} read-only", libc().syscall(_MOUNT_SETATTR, _HERE, os.fsencode(path), flags, wish, len(wish)))
