"""Finds the model's command in the script that Claude Code hands its shell.

None of the host's own text is run. Its snapshot of the user's aliases and functions would make bash run something other
than what was judged, so the script is built anew from the command and the file that carries `cd` to the next call.
"""

import os

from verzeta_cli.calls import ToolCall
from verzeta_cli.errors import REFUSED, VzError
from verzeta_cli.hosts.adapter import unknown_wrapper
from verzeta_cli.hosts.claude.profile import learn_profiles_path, with_profiles_path
from verzeta_cli.shell.quoting import quote

HOST = "Claude Code"
_BARE = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./:=@+,-%"
_QUOTED_QUOTE = '"\'"'

_RETURN_TO_FOLDER = (
    r'${BASH_VERSINFO+false}${ZSH_VERSION+false} || { \builtin [ "$PWD" = "${__CLAUDE_CC_RETURN_TO-}" ] || '
    r'\builtin [ ! -d "${__CLAUDE_CC_RETURN_TO-}" ] || \builtin cd -P -- "$__CLAUDE_CC_RETURN_TO" >/dev/null || '
    r"\builtin exit 126; \builtin unset -v __CLAUDE_CC_RETURN_TO; }; "
)
_PLAIN_GLOBS = r"\builtin shopt -u extglob failglob 2>/dev/null || true && "
_FORGET = r"{{ \builtin unalias -- '{0}'; \builtin unset -f -- '{0}'; }} >/dev/null 2>&1 || true && "
# In these, «TEXT» stands for one word that starts with TEXT.
_SNAPSHOT = "source «/» 2>/dev/null || true && "
_CORE_DUMPS = r"{ { \builtin echo «0x» >| /proc/self/coredump_filter; } 2>/dev/null || :; } && "
_LIBRARY_PATH = """{ 'eval' «case ":${LD_LIBRARY_PATH:-/}:" in » 2>/dev/null || :; } && """
_OWN_RM = (
    r'{ { \builtin test -x «/» && PATH="«/»${PATH-}" «/» -f >/dev/null && \builtin test -x «/» && '
    r'\builtin export PATH=«/»"${PATH:+:$PATH}" && \builtin shopt -s checkhash; } 2>/dev/null || :; } && '
)
_SNAPSHOT_MAKER = r"\builtin echo '--- claude-code-snapshot-started ---'"


class _Script:
    """What is left of the text."""

    __slots__ = ("rest",)

    def __init__(self, text: str) -> None:
        self.rest = text

    def skip(self, text: str) -> bool:
        found = self.rest.startswith(text)
        self.rest = self.rest.removeprefix(text)
        return found

    def expect(self, text: str) -> None:
        if not self.skip(text):
            raise ValueError(text)

    def skip_step(self, step: str) -> None:
        first, *holes = step.split("«")
        ahead = _Script(self.rest)
        if ahead.skip(first) and all(
            ahead.word().startswith(start) and ahead.skip(after) for start, after in (h.split("»") for h in holes)
        ):
            self.rest = ahead.rest

    def word(self) -> str:
        """Bare or in single quotes, as the host writes one. Empty if there is none."""
        text = self.rest
        if not text.startswith("'"):
            self.rest = text.lstrip(_BARE)
            return text[: len(text) - len(self.rest)]
        end = text.index("'", 1) + 1
        while text.startswith(f"{_QUOTED_QUOTE}'", end):
            end = text.index("'", end + len(_QUOTED_QUOTE) + 1) + 1
        self.rest = text[end:]
        return text[1 : end - 1].replace(f"'{_QUOTED_QUOTE}'", "'")


def unwrap(call: ToolCall) -> bool:
    try:
        if call.input.lstrip().startswith(_SNAPSHOT_MAKER):
            learn_profiles_path(os.environ)
        if _is_housekeeping(call.input):
            raise VzError(f"{HOST} works without a copy of the shell's state, so none is made.", REFUSED)
        script = _Script(call.input)
        exports = _skip_preamble(script)
        command, cwd_file = _command_and_cwd_file(script)
    except ValueError:
        raise unknown_wrapper(HOST) from None
    whole = exports + command
    call.input, call.preamble = command, exports  # a command could have written them, so they are judged with it
    call.bash_options = []  # a login shell would read the user's functions too
    # Not `eval … && pwd`, which turns off a `set -e` that the verdict may rest on.
    call.wrapped = (
        f"{_bundled_ripgrep(command)}eval -- {quote(whole)} </dev/null; "
        f"case $? in 0) {{ builtin pwd -P >| {quote(cwd_file)} || :; }} 2>/dev/null;; *) builtin exit $?;; esac"
    )
    return True


environment_of = with_profiles_path


def _bundled_ripgrep(command: str) -> str:
    """The model counts on `rg`, which the host's own program becomes when it is called by that name."""
    program = os.environ.get("CLAUDE_CODE_EXECPATH", "")
    if "rg" not in command or not program.startswith("/") or "claude" not in os.path.realpath(program):
        return ""
    return f'type -P rg >/dev/null || rg() (builtin exec -a rg {quote(program)} "$@"); '


def _is_housekeeping(text: str) -> bool:
    script = _Script(text)
    script.skip_step(_LIBRARY_PATH)
    return script.rest == "env" or text.lstrip().startswith(_SNAPSHOT_MAKER)


def _skip_preamble(script: _Script) -> str:
    """Returns the lines that the user's hooks wrote to CLAUDE_ENV_FILE."""
    script.skip(_RETURN_TO_FOLDER)
    script.skip_step(_CORE_DUMPS)
    script.skip_step(_SNAPSHOT)
    exports = ""
    if not script.skip(_PLAIN_GLOBS):
        exports, script.rest = script.rest.split(f"\n: && {_PLAIN_GLOBS}", 1)
        exports += "\n"
    script.skip(_FORGET.format("which"))
    script.skip(_FORGET.format("unsetenv"))
    script.skip_step(_LIBRARY_PATH)
    script.skip_step(_OWN_RM)
    return exports


def _command_and_cwd_file(script: _Script) -> tuple[str, str]:
    script.expect("eval ")
    command = script.word()
    script.skip(" < /dev/null")
    script.expect(" && pwd -P >| ")
    path = script.word()
    host, number, suffix = path.rpartition("/")[2].split("-")
    if script.rest or not path.startswith("/") or (host, suffix) != ("claude", "cwd") or not number.isalnum():
        raise ValueError(path)
    return command, path
