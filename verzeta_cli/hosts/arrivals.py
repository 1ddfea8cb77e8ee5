"""When a host's call last reached vz. Hosts fall back to their own shell in silence, and only this shows it."""

import os

from verzeta_cli.state.locations import state_folder
from verzeta_cli.state.runs import run_folder

HOOK, SHELL, UNKNOWN_WRAPPER = "hook", "shell", "unknown-wrapper"
PAST_SHELL = "past-shell"  # a command that was to go through vz's shell has run without it


def note(host: str, route: str, run: str | None = None) -> None:
    _touch(_path(host, route))
    if run and run.isalnum():
        _touch(f"{run_folder(run)}.arrived")


def last(host: str, route: str) -> float | None:
    try:
        return os.path.getmtime(_path(host, route))
    except OSError:
        return None


def _path(host: str, route: str) -> str:
    return f"{state_folder()}/arrivals/{host}.{route}"


def _touch(path: str) -> None:
    try:
        try:
            os.utime(path)
        except FileNotFoundError:
            os.makedirs(state_folder(), mode=0o700, exist_ok=True)
            os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
            os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
    except OSError:
        pass  # the history's own warning tells of a disk that cannot be written
