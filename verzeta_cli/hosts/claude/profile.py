"""The PATH that the user's profile sets. Claude Code takes it from a copy of the shell's state, which vz declines."""

import os

from verzeta_cli.hosts.handoff import digest
from verzeta_cli.state.locations import SHIMS, state_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

REPLACED_SHELL = "VZ_REPLACED_SHELL"  # keeps the user's own choice of shell, also for `vz uninstall`

_PATIENCE = 5  # seconds; Claude Code gives up after ten
_KEPT_FOR = 30 * 86400  # seconds
_START_FILES = {"bash": "~/.bashrc", "zsh": '"${ZDOTDIR:-$HOME}/.zshrc"'}


def with_profiles_path(environment: "Mapping[str, str]") -> "Mapping[str, str]":
    try:
        with open(_note(environment), "rb") as note:
            return {**environment, "PATH": os.fsdecode(note.read())}
    except OSError:
        return environment


def learn_profiles_path(environment: "Mapping[str, str]") -> None:
    """At the start of each session. It is kept in vz's state, where no confined command can change it."""
    import contextlib
    import subprocess
    import tempfile
    import time
    from pathlib import Path

    from verzeta_cli.runner.environment import command_environment
    from verzeta_cli.state.ancestry import is_beneath_guarded_command
    from verzeta_cli.state.private_files import make_private_folder, replace_file

    if is_beneath_guarded_command():  # a command chooses its own HOME and SHELL
        return
    home, note = os.path.expanduser("~"), Path(_note(environment))
    plain = command_environment(home, environment)
    shell = _users_shell(environment, plain.get("PATH", ""))
    with contextlib.suppress(OSError, subprocess.SubprocessError), tempfile.NamedTemporaryFile() as answer:
        # Not a pipe, which a program that the profile leaves running would hold open.
        script = f'. {_START_FILES[os.path.basename(shell)]}; printf %s "$PATH" >| "$VZ_ANSWER"'
        silent = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        plain["VZ_ANSWER"] = answer.name
        subprocess.run([shell, "-l", "-c", script], env=plain, cwd=home, timeout=_PATIENCE, **silent)  # type: ignore[call-overload]
        for folder in (note.parent.parent, note.parent):
            make_private_folder(str(folder))
        replace_file(str(note), os.fsencode(_merged(environment.get("PATH", ""), os.fsdecode(answer.read()))))
        for old in [each for each in note.parent.iterdir() if time.time() - each.stat().st_mtime > _KEPT_FOR]:
            old.unlink()


def _merged(inherited: str, profiles: str) -> str:
    """A login shell may reset PATH, so the profile only adds to what the host was started with."""
    had, given = inherited.split(":"), [each for each in profiles.split(":") if os.path.isabs(each)]
    first_known = next((at for at, folder in enumerate(given) if folder in had), 0)
    return ":".join(dict.fromkeys([*given[:first_known], *had, *given]))


def _users_shell(environment: "Mapping[str, str]", path: str) -> str:
    import pwd

    from verzeta_cli.runner.posix.bash import find_bash

    named = [environment.get(name, "") for name in (REPLACED_SHELL, "SHELL")]
    named += [entry.pw_shell for entry in pwd.getpwall() if entry.pw_uid == os.getuid()]
    usable = (each for each in named if os.path.basename(each) in _START_FILES and f"/{SHIMS}/" not in each)
    return next(usable, None) or find_bash(path)


def _note(environment: "Mapping[str, str]") -> str:
    """Sessions that start with different PATHs each have their own."""
    return f"{state_folder()}/profile-paths/{digest(environment.get('PATH', ''))}"
