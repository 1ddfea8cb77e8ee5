"""An option that vz does not know may take a value. Then the command starts a word later than its handler thinks."""

from verzeta_cli.shell.effects import OVER_LIMIT, Call, RunProgram, RunShell
from verzeta_cli.shell.values import is_exact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_MAX_READINGS = 32
# Everyday options that take no value. One that is missing here costs only a second reading.
_FLAGS = """
-y -q --yes --quiet --silent --verbose --frozen --locked --offline --isolated --active --dev --recursive --no-sync
--no-dev --no-project --no-cache --no-install --no-capture-output --all-extras --all-groups --all-packages
""".split()
_OWN_FLAGS = {
    "xargs": "-r -t -p -x -o -i --null --no-run-if-empty",
    "env": "-i -v --ignore-environment",
    "time": "-p -v -l",
    "timeout": "-v --foreground --preserve-status",
    "setsid": "-f -w",
    "flock": "-n -x -s",
    "strace": "-f -c",
    "watch": "-d -t -x",
    "pnpm": "-r -w -s",
}


def add_other_readings(call: Call, name: str, handler: "Callable[[Call, str], None]") -> None:
    """Also report what `call` starts if each doubtful option takes the next word. The allow-list skips these."""
    flags = _FLAGS + _OWN_FLAGS.get(name, "").split()
    reading = call
    for _ in range(_MAX_READINGS):
        position = _doubtful_option(reading, flags)
        if position is None:
            return
        argv, programs = reading.argv, _programs(reading)
        reading = Call(argv[:position] + argv[position + 2 :], call.cwd, call.text, call.stdin)
        reading.texts_of = call.texts_of
        handler(reading, name)
        if programs and _programs(reading) == programs and argv[position + 1] not in programs:
            return  # the handler knew that option
        for step in reading.steps:
            if isinstance(step, RunProgram) and is_exact(step.inner.argv[0]):
                call.steps.append(RunProgram(step.inner, True, step.clean_environment))
            elif isinstance(step, RunShell):
                call.steps.append(RunShell(step.code, step.cwd, True, step.recipe))
    call.doubt(OVER_LIMIT, f"{call.name} has more options that vz does not know than can be checked")


def _programs(reading: Call) -> list[str]:
    commands = [step for step in reading.steps if isinstance(step, RunProgram | RunShell)]
    return [step.inner.argv[0] if isinstance(step, RunProgram) else step.code.partition(" ")[0] for step in commands]


def _doubtful_option(reading: Call, flags: list[str]) -> int | None:
    """The last option in front of the command, or with no command found, the first one in front of the verb."""
    argv = reading.argv
    inner = next((step.inner.argv for step in reading.steps if isinstance(step, RunProgram)), None)
    if inner is None:
        positions = range(1, next((at for at in range(1, len(argv)) if not argv[at].startswith("-")), 0))
    else:
        positions = range(1, argv.index(inner[0], 1) if inner[0] in argv[1:] else len(argv) - len(inner) + 1)
    position = next((at for at in reversed(positions) if argv[at].startswith("-")), None)
    if position is None or position + 2 >= len(argv) or (option := argv[position]) in flags:
        return None
    may_take_value = option[1:].isalpha() or (option.startswith("--") and option != "--" and "=" not in option)
    return position if may_take_value else None
