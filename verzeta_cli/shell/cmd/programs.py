"""One command of a cmd line: find its program, learn what that touches, and follow what it starts."""

import re
from typing import TYPE_CHECKING

from verzeta_cli.shell import effects, programs
from verzeta_cli.shell.cmd import file_commands, launchers, paths, scripts
from verzeta_cli.shell.cmd.quoting import runtime_quoted
from verzeta_cli.shell.cmd.reader import BUILTINS, Refused
from verzeta_cli.shell.cmd.state import CmdCall, CmdFrame, CmdWorld, joined
from verzeta_cli.shell.values import UNKNOWN, make_arg

if TYPE_CHECKING:
    from verzeta_cli.shell.cmd.tracer import CmdTracer

_UNIX_SHELLS = ("bash", "sh", "dash", "zsh", "vz-bash")
_HIDE_A_COMMAND = ("wsl", "forfiles", "mshta", "rundll32", "regsvr32", "conhost", "wt", "git-bash")
_HANDLER_NAMES = {"pythonw": "python", "pyw": "python"}


def run_program(call: CmdCall, world: CmdWorld, at: CmdFrame, tracer: "CmdTracer") -> list[CmdWorld]:
    """The worlds that it may leave behind. Only a batch file or `call` changes them."""
    worlds = [world]
    if call.argv[0] == "call":
        if (text := launchers.after_call(call.tail)) and not (text.startswith(":") and at.script is not None):
            return joined(*tracer.run_text(text, call.text, world, at))
    elif call.argv[0] == "start":
        text, folder = launchers.after_start(call.tail)
        tracer.run_text(text, call.text, world._replace(cwd=call.locate(folder)), at)
    elif call.argv[0] not in BUILTINS:
        worlds = _run_file(call, world, at, tracer)
    if call.name == "cmd":
        _run_cmd(call, world, at, tracer)
    elif call.name in _UNIX_SHELLS:
        scripts.run_unix_shell(call, world, at, tracer)
    elif call.name in ("powershell", "pwsh"):
        from verzeta_cli.shell.cmd import powershell

        powershell.describe(call)
    elif call.name in _HIDE_A_COMMAND:
        raise Refused(f"vz cannot check what {call.name} runs", "Run the command itself")
    elif not file_commands.describe(call):
        _describe_portable(call, world)
    for access in call.accesses:
        tracer.files.place(access, call.cwd)
    for step in call.steps:
        _take_step(step, call, world, at, tracer)
    return worlds


def _run_file(call: CmdCall, world: CmdWorld, at: CmdFrame, tracer: "CmdTracer") -> list[CmdWorld]:
    program = call.argv[0]
    if UNKNOWN in program or paths.has_wildcard(program):
        call.doubt(effects.UNKNOWN_PROGRAM)
        return [world]
    has_folder = any(mark in program for mark in "\\/:")
    call.argv[0] = program.replace("\\", "/") if has_folder else call.name
    found = tracer.files.find_program(program, world)
    if found or has_folder:
        call.file = paths.real(found or call.locate(program))
        paths.require_long_names(call.file)
        if "~" in call.name:
            call.name = paths.program_name(call.file)
    if tracer.files.is_download(found):
        call.doubt(effects.DOWNLOADED_PROGRAM, program)
    elif found.lower().endswith(paths.BATCH_EXTENSIONS):
        return scripts.run_batch_file(found, call, world, at, tracer)
    elif found and not found.lower().endswith(paths.PROGRAM_EXTENSIONS):
        raise Refused(f"Windows chooses the program that opens {found}", "Name that program, as in: python x.py")
    return [world]


def _run_cmd(call: CmdCall, world: CmdWorld, at: CmdFrame, tracer: "CmdTracer") -> None:
    found = launchers.after_cmd(call.tail)
    if found is None:
        call.doubt(effects.DOWNLOADED_PROGRAM if call.stdin.downloaded else effects.PIPED_PROGRAM)
        return
    line, name = found
    if name and paths.is_absolute(name) and tracer.files.find_program(name, world):
        line = f'"{name}"{line[len(name) :]}'
    tracer.run_line(line, world, at._replace(piped=False))


def _describe_portable(call: CmdCall, world: CmdWorld) -> None:
    """git, python, curl and the rest have the handlers that they have elsewhere, which expect forward slashes."""
    argv, name = call.argv, call.name
    call.name = _HANDLER_NAMES.get(name, name)
    call.argv = [_as_unix_path(word, world) for word in argv]
    written = {id(word): original for word, original in zip(call.argv, argv, strict=True)}
    try:
        programs.describe(call)
        for step in call.steps:
            if isinstance(step, effects.RunProgram):
                step.inner.argv = [written.get(id(word), word) for word in step.inner.argv]
            elif isinstance(step, effects.RunShell):
                step.code = written.get(id(step.code), step.code)
    finally:
        call.argv, call.name = argv, name


def _as_unix_path(word: str, world: CmdWorld) -> str:
    if re.search(r"[\"';]|\w\(", word):  # code
        return word
    path = word.replace("\\", "/")
    if path.partition("/")[0] == "~":  # git and its Unix tools expand it themselves
        path = world.variables.get("USERPROFILE", UNKNOWN).replace("\\", "/") + path[1:]
    return make_arg(path, glob=paths.has_wildcard(path))


def _take_step(step: "effects.Step", call: CmdCall, world: CmdWorld, at: CmdFrame, tracer: "CmdTracer") -> None:
    files = tracer.files
    if isinstance(step, effects.RunProgram):
        inner = step.inner
        variables = {**world.variables, **{name.upper(): value for name, value in inner.variables.items()}}
        inside = at._replace(stdin=inner.stdin, runner=call.name if step.runner else at.runner)
        tail = " ".join(runtime_quoted(word) if re.search(r'[\s",;=]|^$', word) else word for word in inner.argv[1:])
        first = len(tracer.calls)
        program = inner.argv[0].lower() if inner.argv[0].lower() in BUILTINS else inner.argv[0]
        tracer.run([program, *inner.argv[1:]], tail, call.text, CmdWorld(inner.cwd, variables), inside)
        tracer.calls[first].variables |= inner.variables
    elif isinstance(step, effects.RunShell):
        scripts.run_shell_text(step, call, world._replace(cwd=step.cwd), at, tracer)
    elif isinstance(step, effects.Interpret):
        if call.stdin.downloaded if step.path == "-" else files.is_download(step.path):
            call.doubt(effects.DOWNLOADED_PROGRAM)
    elif isinstance(step, effects.Fill):
        files.fill(step.path, step.content)
    elif isinstance(step, effects.Link):
        files.links.add(step.path.lower())
