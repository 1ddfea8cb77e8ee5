"""Finding the real bash, and starting it."""

import fcntl
import os

from verzeta_cli.errors import VZ_FAILED, VzError
from verzeta_cli.system.c_modules import signal
from verzeta_cli.system.posix import kernel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from verzeta_cli.runner import RunPlan

# Searched before PATH, which may lead into the project. Newer builds come first: macOS ships bash 3.2.
BASH_FOLDERS = ("/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", "/bin")
MAX_ARGUMENT = 120 * 1024  # Linux takes 128 KiB in one argument
TEXT_DESCRIPTOR = 100  # or the first free one above it
# A script runs from the text that was judged, not from its file, so bash has to be told where that file is.
NAME_THE_SCRIPT = b"declare -a +x BASH_SOURCE; "


def spawn_bash(program: str, plan: "RunPlan", outputs: list[tuple[int, int]]) -> int:
    """Start bash in a group of its own, without the cost of copying this process. It applies no confinement."""
    copies = [(os.POSIX_SPAWN_DUP2, source, target) for source, target in outputs]
    argv, altered = _argv(program, plan), _altered_signals()
    return os.posix_spawn(
        program, argv, plan.environment, file_actions=copies, setpgroup=0, setsigdef=altered, setsigmask=()
    )


def become_bash(program: str, plan: "RunPlan") -> None:
    """Returns only by raising."""
    argv = _argv(program, plan)
    if plan.folder is not None:
        os.chdir(plan.folder)
    if confinement := plan.sentry or plan.protection:
        confinement.apply(plan.environment)
    restore_signals()
    os.execve(program, argv, plan.environment)


def _argv(program: str, plan: "RunPlan") -> list[str]:
    text = os.fsencode(plan.command)
    if plan.is_script:
        text = NAME_THE_SCRIPT + text
        plan.environment["BASH_SOURCE"] = plan.arguments[0]
    if len(text) > MAX_ARGUMENT:
        text = _loader_for(text)
    # Without --norc, bash reads ~/.bashrc when stdin is a socket or it was started by sshd.
    return [program, "--norc", *plan.options, "-c", "--", os.fsdecode(text), *plan.arguments]


def find_bash(search_path: str) -> str:
    for folder in (*BASH_FOLDERS, *search_path.split(os.pathsep)):
        path = f"{folder}/bash"
        if os.path.isabs(folder) and os.access(path, os.X_OK) and _is_binary(path):
            return path
    raise VzError(f"no real bash was found in {', '.join(BASH_FOLDERS)} or on PATH; install bash")


def _is_binary(path: str) -> bool:
    """vz's launchers are scripts, and so is any shim that leads back to one."""
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read(2) != b"#!"
    except OSError:
        return False


def _loader_for(text: bytes) -> bytes:
    """A short command that runs `text`, leaving stdin, the arguments and the open descriptors as they were."""
    with open(kernel.nameless_file(), "wb") as file:
        file.write(text + b"\0")
        file.seek(0)
        descriptor = fcntl.fcntl(file, fcntl.F_DUPFD, TEXT_DESCRIPTOR)
    return (
        f"IFS= LC_ALL=C read -r -d '' -u {descriptor} BASH_EXECUTION_STRING || exit {VZ_FAILED}; "
        f'exec {descriptor}<&-; eval -- "$BASH_EXECUTION_STRING"'
    ).encode()


def restore_signals() -> None:
    for number in _altered_signals():
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())


def _altered_signals() -> list[int]:
    """Ignored and blocked signals outlive exec, and Python itself ignores SIGPIPE and SIGXFSZ."""
    return [number for number in range(1, signal.NSIG) if signal.getsignal(number) not in (signal.SIG_DFL, None)]
