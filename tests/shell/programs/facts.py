"""Runs the handlers on one command and writes their report as short lines. Nothing is executed."""

import shlex

from verzeta_cli.shell.effects import NO_INPUT, PIPE, Call, Interpret, Link, RunProgram, RunShell, Stream
from verzeta_cli.shell.programs import EVERYTHING, describe
from verzeta_cli.shell.values import FOUND, HOLE, SOME_NUMBER, UNKNOWN

# How the tables spell the markers.
MARKERS = {"<all>": EVERYTHING, "<found>": FOUND, "<?>": UNKNOWN, "<gap>": HOLE, "<n>": SOME_NUMBER}


def marked(text):
    for spelling, marker in MARKERS.items():
        text = text.replace(spelling, marker)
    return text


def described(command, cwd, stdin=None):
    argv = [marked(word) for word in shlex.split(command)]
    call = Call(argv, str(cwd), command, NO_INPUT if stdin is None else Stream(PIPE, marked(stdin)))
    describe(call)
    return call


def facts(command, cwd="/project", stdin=None):
    """The call's accesses, steps and output, joined by " | ", with paths relative to `cwd`."""
    call = described(command, cwd, stdin)
    lines = [f"{access.kind} {access.path}" for access in call.accesses]
    lines += filter(None, (_step(step, call) for step in call.steps))
    lines += [doubt.kind for doubt in call.doubts]
    if call.output and call.output.downloaded:
        lines.append("prints a download")
    elif call.output and call.output.text != UNKNOWN:
        lines.append("prints " + ",".join(call.output.text.splitlines()))
    text = " | ".join(lines).replace(f"{cwd}/", "")
    for spelling, marker in MARKERS.items():
        text = text.replace(marker, spelling)
    return text


def _step(step, call):
    where = step.inner if isinstance(step, RunProgram) else step
    place = f" in {where.cwd}" if getattr(where, "cwd", call.cwd) != call.cwd else ""
    if isinstance(step, RunProgram):
        words = [f"{name}={value}" for name, value in where.variables.items()] + where.argv
        return f"{'tool' if step.runner else 'run'} {','.join(words)}{place}"
    if isinstance(step, RunShell):
        return f"{'embedded' if step.embedded else 'shell'} {step.code.strip()}{place}"
    if isinstance(step, Interpret):
        return f"interpret {step.path}"
    if isinstance(step, Link):
        return f"link to {step.target}"
    return "downloaded" if step.content.downloaded else ""
