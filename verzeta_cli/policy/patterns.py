"""Globs over one simple command, for the user's rules and grants."""

from verzeta_cli.shell.globbing import glob_matches, has_wildcard
from verzeta_cli.shell.values import DOWNLOAD, FOUND, HOLE, OWN_PID, SOME_NUMBER, UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from verzeta_cli.shell.effects import Call

STAND_INS = {UNKNOWN: "$UNKNOWN", FOUND: "$FOUND"}  # as a grant's pattern writes them
_OPERATORS = ("|", "&&", ";")
_BIN_FOLDERS = ("/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin")


def command_matches(pattern: str, call: "Call") -> bool:
    """Whether `pattern` fits the call's words, or its first words: `git push` covers `git push origin`."""
    pattern = " ".join(pattern.split())
    stems = {pattern, pattern.removesuffix(" *"), pattern.removesuffix(":*")}  # Claude Code's `curl:*` is `curl *`
    texts = _spellings(call, pattern.removesuffix(":*").split()[1:])
    return any(glob_matches(stem + end, text) for text in texts for stem in stems for end in ("", " *"))


def line_matches(pattern: str, line: str) -> bool:
    """For a pattern that joins commands, such as `curl * | sh`: whether it fits a stretch of the line as written."""
    if not any(operator in pattern for operator in _OPERATORS):
        return False
    return glob_matches(f"* {_spaced(pattern.removesuffix(':*').removesuffix(' *'))} *", f" {_spaced(line)} ")


def fits(glob: str, text: str) -> bool:
    """Like `glob_matches`, but what cannot be worked out is matched only by a `*`, or by its name in STAND_INS."""
    length = len(glob) + 1  # no run of `?` or `[…]` in the glob is as long as this
    text = with_unknowns(text)
    for number, (mark, name) in enumerate(STAND_INS.items()):
        run = chr(number) * length
        glob, text = glob.replace(name, run), text.replace(mark, run)
    return glob_matches(glob, text)


def program_names(program: str) -> set[str]:
    """What a grant may call it: `./rm` is not `rm`, but `/bin/rm` is."""
    folder, _, name = program.rpartition("/")
    return {program, name} if folder in _BIN_FOLDERS else {program}


def with_unknowns(text: str) -> str:
    """`text` with every stand-in but FOUND turned into UNKNOWN."""
    for mark in (DOWNLOAD, HOLE, OWN_PID, SOME_NUMBER):
        text = text.replace(mark, UNKNOWN)
    return text


def escape(text: str) -> str:
    """A glob that matches only `text`."""
    return "".join(f"[{character}]" if character in "*?[" else character for character in text)


def is_open(glob: str) -> bool:
    """Whether it has a wildcard, besides what `escape` writes."""
    for character in "*?[":
        glob = glob.replace(f"[{character}]", "")
    return has_wildcard(glob)


def host_of(url: str) -> str:
    """Empty unless it is a web address whose host every reader would agree on."""
    scheme, _, authority = url.strip().lower().partition("://")
    for end in "/?#":
        authority = authority.partition(end)[0]
    host, _, port = authority.partition(":")
    is_plain = all(character.isalnum() or character in ".-_" for character in host + port)
    return host.rstrip(".") if scheme in ("http", "https") and is_plain else ""


def _spaced(text: str) -> str:
    for operator in (*_OPERATORS, "(", ")"):
        text = text.replace(operator, f" {operator} ")
    return " ".join(text.split())


def _spellings(call: "Call", globs: list[str]) -> set[str]:
    as_written = {" ".join(call.text.split())} - {""}  # with its quotes, its redirects and its `~`
    if not call.argv:
        return as_written if call.accesses else set()
    arguments = [call.args]
    if call.name == "git":
        from verzeta_cli.policy.rules.git_syntax import read_command

        command = read_command(call.args, call)
        arguments.append([command.name, *command.args])
    arguments.append(_options_last(arguments[-1], globs))
    return as_written | {" ".join([program, *args]) for program in (call.argv[0], call.name) for args in arguments}


def _options_last(args: list[str], globs: list[str]) -> list[str]:
    """With the options that stand before a pattern's first words moved to the end: `-n prod delete` is a `delete`."""
    words: list[str] = []
    options: list[str] = []
    may_be_value = False
    for position, arg in enumerate(args):
        if len(words) == len(globs) or globs[len(words)].startswith(("-", "*")):
            return [*words, *args[position:], *options]
        is_option = arg.startswith(("-", "+"))
        if not is_option and glob_matches(globs[len(words)], arg):
            words.append(arg)
        elif is_option or may_be_value:
            options.append(arg)
        else:
            return args
        may_be_value = arg.startswith("-") and "=" not in arg
    return [*words, *options]
