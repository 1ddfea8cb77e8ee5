"""Strings as far as they can be worked out before the line runs."""

import sys

_HAS_DRIVES = sys.platform == "win32"

MAX_BYTES = 1024 * 1024  # of a line, and of the scripts that it runs
STDIN_PATHS = ("/dev/stdin", "/dev/fd/0", "/proc/self/fd/0")

# Stands in a string for any text that cannot be worked out. No command may hold a NUL, so it is never data.
UNKNOWN = "\0"

# Stands in a path for whichever entries a filtered search finds below a folder: src/‹found›.
FOUND = "‹found›"

# Stands for a download in a word. It starts with UNKNOWN, so it is unknown too.
DOWNLOAD = UNKNOWN + "‹download›"

# Stands for the code with which a known program sets up a shell. It starts with UNKNOWN too.
SETUP = UNKNOWN + "‹setup›"

# Stands for UNKNOWN in text that is about to be read as code.
HOLE = "‹unknown›"

# These stand for numbers that only the run decides, which are harmless inside a file name. Unicode keeps the two
# characters for a program's own use, and `as_data` respells them where they come from outside.
OWN_PID = "\ufdd0"  # $$, $!
SOME_NUMBER = "\ufdd1"  # $RANDOM, $?, $((…))


class Arg(str):
    """An expanded word. A plain `str`, such as a slice of one, is no glob and counts as literal."""

    __slots__ = ("glob", "literal")
    glob: bool  # holds an unquoted *, ? or [, which bash will match against files
    literal: bool  # no variable or substitution went into it


def make_arg(text: str, *, glob: bool = False, literal: bool = True) -> Arg:
    arg = Arg(text)
    arg.glob = glob
    arg.literal = literal
    return arg


def derive(text: str, *sources: str) -> Arg:
    """`text`, cut or joined from `sources`, with their marks kept."""
    return make_arg(text, glob=any(map(is_glob, sources)), literal=all(map(is_literal, sources)))


def is_known(text: str) -> bool:
    return UNKNOWN not in text


def is_exact(text: str) -> bool:
    """Known to the letter, with no stand-in for a number, a search or a glob's matches."""
    return not (UNKNOWN in text or FOUND in text or SOME_NUMBER in text or OWN_PID in text or is_glob(text))


def is_name(text: str) -> bool:
    return text.isascii() and text.isidentifier()


def is_number(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 19


def is_numeric(text: str) -> bool:
    """A number, known or not."""
    return is_number(with_digits(text))


def with_digits(text: str) -> str:
    """`text` as it may turn out, with a digit for each number that the run decides."""
    return text.replace(OWN_PID, "1").replace(SOME_NUMBER, "1")


def as_data(text: str) -> str:
    """Outside text, with a character that would pass for a stand-in spelled as its bytes. The system sees no change."""
    for mark in (OWN_PID, SOME_NUMBER):
        text = text.replace(mark, mark.encode().decode("ascii", "surrogateescape"))
    return text


def is_glob(text: str) -> bool:
    return isinstance(text, Arg) and text.glob


def is_literal(text: str) -> bool:
    return UNKNOWN not in text and (not isinstance(text, Arg) or text.literal)


def join_path(folder: str, path: str) -> str:
    """`path` as seen from `folder`. `..` is kept, since links decide what it means."""
    if path.startswith(("/", UNKNOWN)) or (_HAS_DRIVES and path[1:2] == ":"):
        return path
    return derive(folder.rstrip("/") + "/" + path, folder, path)


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it. Both are normalised."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def is_remote(operand: str) -> bool:
    """`host:path`, `host::module` or `rsync://host`: a colon before any slash."""
    return ":" in operand.partition("/")[0]


def base_name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


def shown(text: str) -> str:
    """`text` for a message."""
    for mark in (DOWNLOAD, SETUP, UNKNOWN, HOLE, FOUND):
        text = text.replace(mark, "…")
    return text.replace(OWN_PID, "<pid>").replace(SOME_NUMBER, "<n>")
