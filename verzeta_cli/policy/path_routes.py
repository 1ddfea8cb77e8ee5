"""The ways to a path that a call's accesses do not tell: words that may name a file, and what a search leaves out."""

import os

from verzeta_cli.policy.path_globs import alternatives
from verzeta_cli.shell.effects import Call, Interpret, RunProgram
from verzeta_cli.shell.globbing import glob_matches
from verzeta_cli.shell.options import parse_options
from verzeta_cli.shell.values import FOUND, UNKNOWN, is_glob

# These take text, show only names, or start a command that is judged by itself.
_OPEN_NO_ARGUMENT = frozenset(
    """
    echo printf : true false test [ export local declare readonly unset set alias command builtin exec eval trap
    cd pushd ls dir tree stat du realpath readlink basename dirname which type find fd fdfind
    """.split()
)
_GIT_LISTINGS = ("status", "check-ignore", "ls-files")
_GREPS = ("grep", "egrep", "fgrep", "zgrep")
_TAKE_AN_EXPRESSION = (*_GREPS, "rg", "ag", "ack", "sed", "awk", "jq", "yq")
_TEXT_OPTIONS = ("-m", "-am", "--message", "--title", "--body", "-g", "--glob", "--iglob", "--include", "--ignore")
_SEPARATORS = str.maketrans("=:@,<", "\n" * 5)
_LONGEST_PATH = 1024
_SIGNS_OF_WRITING = """
,'w' ,'wb' ,'w+' ,'a') ,'a',enc ,'r+' ('w' mode='w mode='a write_text write_bytes writeFile appendFile File.write
file_put_contents unlink os.remove
""".split()


def named_paths(call: Call) -> list[str]:
    """The words, and parts of words, that a program may open: `x .env`, `--file=.env`, `@.env`, `open(".env")`."""
    if not call.argv:
        return _quoted_in(call.text) if ":" in call.tool else []
    if call.is_function or call.name in _OPEN_NO_ARGUMENT or (call.name == "git" and _git(call)[0] in _GIT_LISTINGS):
        return []
    passed_on = {word for step in call.steps if isinstance(step, RunProgram) for word in step.inner.args}
    words = [
        (before, word)
        for before, word in zip(call.argv, call.args, strict=False)
        if word not in passed_on and not (_is_text_option(before) or _is_text_option(word.partition("=")[0]))
    ]
    if call.name in _TAKE_AN_EXPRESSION or (call.name == "git" and _git(call)[0] == "grep"):
        is_operand = [not word.startswith("-") and not word.isdigit() and word != "grep" for _, word in words]
        first = next((at for at, (before, _) in enumerate(words) if is_operand[at] or before == "-f"), None)
        words = [pair for at, pair in enumerate(words) if at != first or pair[0] == "-f"]
    paths = [part for _, word in words for part in _parts(word)]
    if any(isinstance(step, Interpret) and step.path == "-" for step in call.steps):
        paths += _quoted_in(call.stdin.text)
    return list(dict.fromkeys(paths))


def writes_inline(call: Call) -> bool:
    """Whether its inline code changes some file. Which of those that it names is not worked out."""
    code = call.code[1].replace(" ", "").replace('"', "'") if call.code else ""
    return any(sign in code for sign in _SIGNS_OF_WRITING)


def may_be_a_file(word: str, path: str) -> bool:
    """Not so the `user.key` of `git config user.key`, or the `/repos/x` of `gh api /repos/x`."""
    if FOUND in path or (UNKNOWN in path and "/" in word):
        return True
    if UNKNOWN in path:
        return word.startswith(".")
    folder = os.path.dirname(path)
    return os.path.lexists(path) or (("/" in word or word.startswith(".")) and folder != "/" and os.path.isdir(folder))


def searched_by_git(call: Call) -> list[str]:
    """The folders of a `git grep`."""
    name, args, folder = _git(call) if call.name == "git" else ("", [], "")
    if name != "grep":
        return []
    options = parse_options(args, "-e -f -A -B -C -m")
    named = [os.path.join(folder, word) for word in options.operands[not options.has("-e", "-f") :]]
    return [path for path in named if UNKNOWN not in path and os.path.exists(path)] or [folder]


class TreeFilter:
    """The include and exclude options of a program that reads a tree. As in grep and rg, the last match decides."""

    __slots__ = ("for_files", "for_folders", "reads_others")

    def __init__(self, call: Call) -> None:
        self.for_files: list[tuple[str, bool]] = []  # a glob, and whether what fits it is read
        self.for_folders: list[tuple[str, bool]] = []
        self.reads_others = True
        given = parse_options(call.args, "-e -f -g --glob --include --exclude --exclude-dir").given
        values = [(name, value) for name, value in given if value is not None]
        if call.name in _GREPS:
            self.for_files = [
                (glob, name == "--include") for name, glob in values if name in ("--include", "--exclude")
            ]
            self.for_folders = [(glob, False) for name, glob in values if name == "--exclude-dir"]
            self.reads_others = not (self.for_files and self.for_files[0][1])
        elif call.name == "rg" and not any(name in ("--iglob", "--glob-case-insensitive") for name, _ in given):
            globs = [each for name, glob in values if name in ("-g", "--glob") for each in alternatives(glob)]
            self.for_files = self.for_folders = [(glob.removeprefix("!"), glob[:1] != "!") for glob in globs]
            self.reads_others = not any(is_read for _, is_read in self.for_files)
        elif call.name == "git" and "--" in call.args:
            globs = call.args[call.args.index("--") + 1 :]
            if globs and all(glob.startswith("*.") and glob[2:].isalnum() for glob in globs):
                self.for_files, self.reads_others = [(glob, True) for glob in globs], False
        elif call.name in ("rsync", "tar") and not any(name.startswith(("--include", "--filter")) for name, _ in given):
            is_in_force = not call.args[-1].startswith("-") and not (call.name == "rsync" and "-f" in call.args)
            excluded = [(glob, False) for name, glob in values if name == "--exclude" and is_in_force]
            self.for_files = self.for_folders = excluded

    def reads(self, name: str, is_folder: bool) -> bool:
        for glob, is_read in reversed(self.for_folders if is_folder else self.for_files):
            glob = glob.removeprefix("**/")
            if is_read and (UNKNOWN in glob or "\\" in glob or glob_matches(glob.rpartition("/")[2] or "*", name)):
                return True
            if not is_read and glob_matches(glob.removesuffix("/") if is_folder else glob, name):
                return False
        return is_folder or self.reads_others


def _git(call: Call) -> tuple[str, list[str], str]:
    from verzeta_cli.policy.rules.git_syntax import read_command

    command = read_command(call.args, call)
    return command.name, command.args, command.folder


def _is_text_option(word: str) -> bool:
    return word in _TEXT_OPTIONS or word in ("--exclude", "--exclude-dir")


def _parts(word: str) -> list[str]:
    if "(" in word and not is_glob(word):
        return [word[:_LONGEST_PATH], *_quoted_in(word)]
    if len(word) > _LONGEST_PATH or "://" in word.replace("file://", ""):
        return []
    is_bundle = word.startswith("-") and not word.startswith("--")
    parts = [word, *word.translate(_SEPARATORS).split("\n"), *([word[2:]] if is_bundle else [])]
    return [part for part in parts if part and not part.startswith(("-", "!"))]


def _quoted_in(code: str) -> list[str]:
    strings = [text for quote in "'\"" for text in code.split(quote)[1::2]]
    return [text for text in strings if 0 < len(text) <= _LONGEST_PATH]
