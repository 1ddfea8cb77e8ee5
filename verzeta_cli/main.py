"""The entry point: picks the lean path or the click CLI."""

import gc
import os
import sys

from verzeta_cli import runner, system
from verzeta_cli.errors import HOOK_FAILED, REFUSED, VzError, as_vz_error
from verzeta_cli.state.locations import SHIMS
from verzeta_cli.state.project import this_process
from verzeta_cli.system.interrupts import die_if_interrupted, ended_by

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from verzeta_cli.calls import Caller

SHELL_NAMES = ("vz-bash", "bash", "sh")
CLI_OPTIONS = ("--help", "-h", "--version")


def main() -> "NoReturn":
    gc.disable()  # the lean path ends before a collection could pay off
    system.prepare_process()
    try:
        caller = this_process().replace(serve=serve_confined)
        status = _ask_keeper(sys.argv, caller)
        if status is None:
            status = _run_lean(sys.argv, caller)
        if status is None:
            status = _run_cli(sys.argv[1:], caller)
            die_if_interrupted()
            gc.freeze()  # the teardown then skips its search for cycles
            sys.exit(status)
    except KeyboardInterrupt:
        status = ended_by()
    except Exception as error:
        failure = as_vz_error(error)
        system.tell(f"vz: {failure}")
        status = HOOK_FAILED if sys.argv[1:2] == ["hook"] else failure.exit_code
    die_if_interrupted()
    os._exit(status)  # nothing is buffered, and the interpreter's teardown costs more than a verdict


def serve_confined(caller: "Caller", argv: list[str]) -> int:
    """Run a confined command's call of vz, in a child of its keeper."""
    argv = [os.path.basename(argv[0]), *argv[1:]]  # it is no call of the host's, whichever shim it names
    confinement = caller.confinement
    assert confinement
    if not _is_served(argv, confinement.is_sandbox):
        raise VzError(
            "from inside write protection, a keeper runs only commands and verbs that change no policy", REFUSED
        )
    for path in (text for word in argv[1:] for text in (word, word.partition("=")[2]) if os.path.isfile(text)):
        if confinement.hides(os.path.realpath(path)):  # this process could read it for the command
            raise VzError(f"the sandbox hides {path!r}, so nothing was run", REFUSED)
    status = _run_lean(argv, caller)
    return _run_cli(argv[1:], caller) if status is None else status


def _ask_keeper(argv: list[str], caller: "Caller") -> int | None:
    is_served = "VZ_KEEPER" in caller.environment and _is_served(argv, "VZ_SANDBOX" in caller.environment)
    return runner.call_keeper(caller, argv) if is_served else None


def _is_served(argv: list[str], is_in_sandbox: bool) -> bool:
    """The sandbox hides vz's store, so there even a verb that only reads it needs the keeper."""
    from verzeta_cli.verbs import ALL, VERBS

    program, verb, inner_verb, *_ = *argv, "", ""
    served = VERBS[verb].served + VERBS[verb].harmless * is_in_sandbox if verb in VERBS else ()
    return ALL[0] in served or inner_verb in served or _is_shell_name(program) or _is_bash_form(argv[1:])


def _run_lean(argv: list[str], caller: "Caller") -> int | None:
    """The exit status, or None for a call that belongs to the click CLI."""
    program, *words = argv
    named_as_shell = _is_shell_name(program)
    if named_as_shell and (host := _host_of_shim(program)):
        from verzeta_cli.hosts.shim import run_shim

        return run_shim(host, words, caller)
    if not named_as_shell and words[:1] == ["hook"] and not {"--help", "-h"} & set(words):
        from verzeta_cli.hosts.hook import run_hook

        return run_hook(words[1:], caller)
    if not named_as_shell and words[:1] == ["exec"]:
        from verzeta_cli.invocation.exec_form import read_exec_form

        if (form := read_exec_form(words[1:], caller)) is None:
            return None
        call, caller = form
    elif named_as_shell or _is_bash_form(words):
        from verzeta_cli.invocation.bash_forms import read_bash_form

        call = read_bash_form(["--login", *words] if os.path.basename(program).startswith("-") else words)
        if not (named_as_shell or words or call.input):
            return None  # a bare `vz` with nothing on stdin wants the help
        if not (named_as_shell or words) and call.input.startswith('{"') and '"cursor_version"' in call.input:
            from verzeta_cli.hosts.hook import run_hook

            return run_hook(["claude"], caller, call.input)  # vz 0.1's hook for Claude Code, whose words Cursor drops
    else:
        return None
    from verzeta_cli.gate.running import execute

    return execute(call, caller)


def _host_of_shim(program: str) -> str | None:
    """The HOST of STATE/shims/HOST/bash."""
    shims, host = os.path.split(os.path.dirname(program))
    return host if os.path.basename(shims) == SHIMS else None


def _is_shell_name(program: str) -> bool:
    return os.path.basename(program).removeprefix("-") in SHELL_NAMES


def _is_bash_form(words: list[str]) -> bool:
    """Is `vz WORDS` meant as `bash WORDS`?"""
    if not words:
        return not os.isatty(0)
    if words[0].startswith(("-", "+")):
        return words[0] not in CLI_OPTIONS
    from verzeta_cli.verbs import VERBS

    return words[0] not in VERBS and os.path.exists(words[0]) and not os.path.isdir(words[0])


def _run_cli(words: list[str], caller: "Caller") -> int:
    from verzeta_cli.cli import run_verb

    gc.set_threshold(50_000)  # or loading the verb sets off dozens of collections
    gc.enable()
    return run_verb(words, caller)
