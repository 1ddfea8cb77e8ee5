"""Carries out a plan's changes. Each file is replaced whole, so a kill leaves it old or new."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from verzeta_cli import system
from verzeta_cli.state.private_files import remove_file
from verzeta_cli.workspace.journal.entries import Entry, parent_of
from verzeta_cli.workspace.journal.holding import READING
from verzeta_cli.workspace.journal.layout import DRAFT_NAME, git_folder_of_object, is_git_data
from verzeta_cli.workspace.journal.survey import stamp_of
from verzeta_cli.workspace.undo.contents import content_of
from verzeta_cli.workspace.undo.plan import UndoPlan


def write_out(plan: UndoPlan) -> None:
    """One path that fails is added to the plan's failures, and does not stop the others."""
    locate = plan.layout.locate
    final_modes = _open_folders({locate(parent_of(path)) for path in plan.paths})
    try:
        for path, permissions in plan.modes.items():
            if path not in plan.moves:
                with _noting_failure(plan, path):
                    _require_as_planned(locate(path), plan.now[path])
                    os.chmod(locate(path), permissions)
        for path, name in plan.moves.items():
            with _noting_failure(plan, path):
                _require_as_planned(locate(name), plan.now[name])
                _require_as_planned(locate(path), plan.now.get(path))
                os.makedirs(locate(parent_of(path)), exist_ok=True)
                system.replace(locate(name), locate(path))
                if path in plan.modes:
                    os.chmod(locate(path), plan.modes[path])
        for path, entry in sorted(plan.removals.items(), reverse=True):
            with _noting_failure(plan, path):
                _require_as_planned(locate(path), entry)
                with suppress(FileNotFoundError):
                    (os.rmdir if entry.is_folder else remove_file)(locate(path))
                final_modes.pop(locate(path), None)
        for path, entry in sorted(plan.writes.items(), key=_order):
            with _noting_failure(plan, path):
                final_modes.pop(place := locate(path), None)
                if not (git_folder_of_object(path) and os.path.isfile(place)):
                    _require_as_planned(place, plan.now.get(path), wanted=entry)
                    _make_folder(place, entry) if entry.is_folder else _write(place, entry, plan.contents.read(entry))
                final_modes |= {place: stat.S_IMODE(entry.mode)} if entry.is_folder else {}
    finally:
        for place, permissions in sorted(final_modes.items(), reverse=True):
            with suppress(FileNotFoundError):
                os.chmod(place, permissions)


def _order(write: tuple[str, Entry]) -> tuple[bool, bool, str]:
    """Folders first, and git's objects before the refs that name them."""
    path, entry = write
    return not entry.is_folder, is_git_data(path) and not git_folder_of_object(path), path


@contextmanager
def _noting_failure(plan: UndoPlan, path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        plan.failures[path] = error.strerror or str(error)


def _require_as_planned(place: str, known: Entry | None, wanted: Entry | None = None) -> None:
    """What has appeared or changed since the last record is held nowhere, and must not be lost."""
    if system.real_path(folder := os.path.dirname(place)) != folder:
        raise OSError("its folder has become a link")
    try:
        status = system.entry_status(place)
    except FileNotFoundError:
        return
    if stat.S_ISDIR(status.st_mode) and any(entry and entry.is_folder for entry in (known, wanted)):
        return
    if known and known.stamp == stamp_of(status) and not known.is_fresh:
        return
    if known and stat.S_ISLNK(status.st_mode) and stat.S_ISLNK(known.mode):
        return
    if known and stat.S_ISREG(status.st_mode):
        with open(os.open(place, READING), "rb") as file:
            if content_of(file.read) == known.content:
                return
    raise OSError("it has just changed again")


def _open_folders(places: set[str]) -> dict[str, int]:
    """Make read-only ones writable, and return the permissions that they had."""
    before = {}
    for place in sorted(places):
        if system.real_path(place) == place and os.path.isdir(place) and not os.access(place, os.W_OK | os.X_OK):
            with suppress(PermissionError):
                permissions = stat.S_IMODE(os.lstat(place).st_mode)
                os.chmod(place, permissions | stat.S_IRWXU)
                before[place] = permissions
    return before


def _make_folder(place: str, entry: Entry) -> None:
    if os.path.islink(place) or os.path.isfile(place):
        remove_file(place)
    os.makedirs(place, stat.S_IMODE(entry.mode) | stat.S_IRWXU, exist_ok=True)


def _write(place: str, entry: Entry, chunks: Iterator[bytes]) -> None:
    draft = f"{os.path.dirname(place)}/{DRAFT_NAME}"
    with suppress(FileNotFoundError):
        remove_file(draft)
    try:
        if stat.S_ISLNK(entry.mode):
            os.symlink(os.fsdecode(b"".join(chunks)), draft)
        else:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.writelines(chunks)
            os.chmod(draft, stat.S_IMODE(entry.mode))
        if os.path.isdir(place) and not os.path.islink(place):
            os.rmdir(place)
        system.make_removable(place)
        system.replace(draft, place)
    except BaseException:
        with suppress(OSError):
            remove_file(draft)
        raise
