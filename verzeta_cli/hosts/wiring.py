"""The pieces that hosts are wired with: the start of a run, the shim, and the lines that call the hook."""

import os
import shlex
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from verzeta_cli.hosts.adapter import AFTER, WITH_SHELL
from verzeta_cli.hosts.handover import SKIP_BASH_ENV, TAKEOVER, shim_file
from verzeta_cli.state.locations import state_folder
from verzeta_cli.state.private_files import make_private_folder
from verzeta_cli.system.isolation import isolated_command, isolated_python

Document = dict[str, Any]

_ENTRY_POINT = "verzeta_cli.main"
_LONGEST_FIRST_LINE = 127  # that every kernel reads whole


@dataclass
class Start:
    """How `vz run` starts an agent. A host's `wire` changes it in place."""

    program: str
    args: list[str]
    environment: dict[str, str]
    folder: Path  # private, empty, out of a confined command's reach, and removed when the run ends
    is_unattended: bool = False  # nobody is there, so the host must not prompt
    has_sandbox: bool = False  # vz's, for the whole of an unattended run
    warnings: list[str] = field(default_factory=list)  # for the user, before the host starts

    @property
    def pinned(self) -> dict[str, str]:
        """What the hook and the shell must be given, however the host filters their environment."""
        names = ("VZ_HOME", "VZ_RUN", "VZ_AGENT", "VZ_PROJECT")
        return {name: self.environment[name] for name in names if name in self.environment}

    @property
    def options(self) -> list[str]:
        return self.args[: self.args.index("--")] if "--" in self.args else self.args

    def has(self, *options: str) -> bool:
        return any(word.partition("=")[0] in options for word in self.options)

    def values_of(self, option: str) -> list[str]:
        return [value for _, value in self._find(option)]

    def take_option(self, option: str) -> str | None:
        """Remove it wherever it stands, and return its last value."""
        found = self._find(option)
        for place, _ in reversed(found):
            del self.args[place]
        return found[-1][1] if found else None

    def _find(self, option: str) -> list[tuple[slice, str]]:
        words, found = [*self.options, ""], []
        for at, word in enumerate(words[:-1] if option else []):
            if word == option:
                found.append((slice(at, at + 2), words[at + 1]))
            elif word.startswith(f"{option}="):
                found.append((slice(at, at + 1), word.partition("=")[2]))
        return found


@dataclass
class Change:
    """An edit of one of the host's files. Installing twice, or uninstalling what is not there, changes nothing."""

    path: Path
    edit: Callable[[str | None], str | None]  # the text before and after; None for no file. Raises ValueError.


@dataclass
class Problem:
    what: str
    fix: str


@dataclass
class Inspection:
    is_installed: bool
    problems: list[Problem] = field(default_factory=list)
    notes: list[Problem] = field(default_factory=list)  # it is guarded, but could be more


def other_hook_problem(host: str) -> Problem:
    return Problem("the hook was edited, or calls a vz that is missing or is not this one", f"vz install {host}")


def no_after_hook(host: str) -> Problem:
    """vz 0.1 installed none."""
    what = "it does not say when an edit has ended, so your next change to that file can count as its own"
    return Problem(what, f"vz install {host}")


def shim_path(host: str) -> Path:
    return Path(shim_file(host))


def make_shim(host: str) -> Path:
    """A script named `bash` that is vz, and that tells vz by its folder which host calls it."""
    shim = shim_path(host)
    if shim.is_symlink() or shim_problems(host):
        write_script(shim, os.fsdecode(_shim_script()))
    return shim


def write_script(path: Path, text: str) -> None:
    """In one step, since another run may be using it."""
    make_private_folder(state_folder())
    make_private_folder(str(path.parent))
    draft = path.with_name(f"{path.name}.{os.getpid()}")
    draft.write_bytes(os.fsencode(text))
    draft.chmod(0o700)
    draft.replace(path)


def take_over_bash(start: Start, host: str, is_command: str) -> None:
    """Have each `bash -c` of the host's give way to the shim if `is_command`, a condition in bash, holds for it.

    The host's rules and prompts then see the model's own text, and its hooks and servers get the real bash.
    """
    environment, script = start.environment, start.folder / f"{host}-{TAKEOVER}"
    lines = [
        f'if [ $# = 0 ] && [ -n "${{BASH_EXECUTION_STRING-}}" ] && {is_command}; then',
        f'  exec {shlex.quote(shim_file(host))} -c "$BASH_EXECUTION_STRING"; exit 126',
        "fi",
        *([f". {shlex.quote(environment['BASH_ENV'])}"] if environment.get("BASH_ENV") else []),
    ]
    script.write_bytes(os.fsencode("\n".join([*lines, ""])))
    for name in SKIP_BASH_ENV:
        environment.pop(name, None)
    # A first-level bash that finds itself under sshd reads ~/.bashrc in its place.
    environment |= {"BASH_ENV": str(script), "SHLVL": "2"}


def shim_problems(host: str) -> list[Problem]:
    """vz 0.1 made a link to the launcher, which still works."""
    shim = shim_path(host)
    if os.access(shim, os.X_OK) and (shim.is_symlink() or shim.read_bytes() == _shim_script()):
        return []
    return [Problem(f"its shell {shim} is missing, or is not this vz", f"vz install {host}")]


def _shim_script() -> bytes:
    python, flags, code = isolated_python(_ENTRY_POINT)
    first_line = os.fsencode(f"#!{python} {flags}")
    if len(first_line.split()) == 2 and len(first_line) <= _LONGEST_FIRST_LINE:
        return first_line + f"\n{code}\n".encode()
    return os.fsencode(f'#!/bin/sh\nexec {shlex.join(isolated_command(_ENTRY_POINT))} "$0" "$@"\n')


def vz_words() -> list[str]:
    """How a hook starts vz."""
    return isolated_command(_ENTRY_POINT, "vz")


def sound_vz_words() -> list[list[str]]:
    """Each way that an installed hook may start this vz. vz 0.1 named the launcher, which still works."""
    launchers = (os.path.abspath(sys.argv[0]), Path(sys.executable).with_name("vz"))
    return [vz_words(), *([str(path)] for path in launchers)]


def hook_words(vz: list[str], host: str, *, with_shell: bool) -> list[str]:
    """`with_shell`: the host's commands also pass vz's shell, which then runs and records them."""
    return [*vz, "hook", host, *([WITH_SHELL] if with_shell else [])]


def hook_line(vz: list[str], host: str, *, with_shell: bool) -> str:
    """For hosts that run a tool when its hook crashes or is missing, and block it on status 2 with a message."""
    words = shlex.join(hook_words(vz, host, with_shell=with_shell))
    return f"{words} || {{ echo 'the vz hook failed; ask the user to run: vz doctor' >&2; exit 2; }}"


def after_line(host: str, *, with_shell: bool) -> str:
    """How a host says that it has run a call itself."""
    return f"{shlex.join([*hook_words(vz_words(), host, with_shell=with_shell), AFTER])} || true"
