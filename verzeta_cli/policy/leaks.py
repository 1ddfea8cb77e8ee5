"""Follows a secret from the call that reads it, through pipes, substitutions and copies, to the agent or beyond."""

import os

from verzeta_cli.policy.line_filters import passed_by
from verzeta_cli.policy.rules.secrets import FORCE_ADD, PRINT_FILE, PRINT_VARIABLE, UPLOAD
from verzeta_cli.policy.secret_names import is_secret_variable, is_secrets_file
from verzeta_cli.policy.verdict import Finding, Rule
from verzeta_cli.shell.effects import READ, READ_TREE, WRITE, Access, Call
from verzeta_cli.shell.globbing import entries_of, glob_matches
from verzeta_cli.shell.options import parse_options
from verzeta_cli.shell.values import FOUND, UNKNOWN, base_name, is_exact, join_path, shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

_SHOWING_VARIABLES = ("echo", "printf", "cat", "env", "printenv", "set", "export", "declare", "typeset", "jq")
_COPYING = ("cp", "install", "rsync", "dd", "tar", "zip", "gzip")
_HTTP_CLIENTS = ("curl", "wget", "http", "https", "xh")
_OTHER_SENDERS = ("nc", "ncat", "netcat", "socat", "mail", "sendmail", "mutt")
_LONGEST_PLAIN_VALUE = 19
_MAX_FOLLOWED = 256
_MAX_ENTRIES = 20_000


def leaks_of(call: Call, reads: list[Access]) -> list[Finding]:
    findings = []
    for path in _secrets_files(call, reads):
        if _sends(call):
            findings.append(_about_file(UPLOAD, call, path))
        elif rule := _fate_of_file(call, _secret_lines(call, path)):
            findings.append(_about_file(rule, call, path))
    variables = _secret_variables(call.shown) if call.name in _SHOWING_VARIABLES else {}
    if rule := _fate(call, [f"{name}={value}" for name, value in variables.items()], PRINT_VARIABLE):
        findings.append(Finding(rule, call, ", ".join(list(variables)[:3])))
    return findings[:1]


def is_seen(call: Call) -> bool:
    """Whether the values that the call prints reach the agent, or another machine."""
    return _fate(call, [UNKNOWN], PRINT_VARIABLE) is not None


def inline_leak(call: Call, paths: list[str], variables: dict[str, str]) -> Finding | None:
    """For the files and variables that inline code prints."""
    files = [path for path in map(call.locate, paths) if is_secrets_file(path) and _secret_lines(call, path)]
    names = list(_secret_variables(variables))
    if not (files or names) or not is_seen(call):
        return None
    return _about_file(PRINT_FILE, call, files[0]) if files else Finding(PRINT_VARIABLE, call, names[0])


def force_added(call: Call, folder: str, pathspecs: list[str]) -> Finding | None:
    for pathspec in pathspecs:
        path = os.path.normpath(join_path(folder, pathspec.removeprefix(":/")))
        if is_secrets_file(path) and not os.path.isdir(path):
            return _about_file(FORCE_ADD, call, path)
        start = path if "*" not in path else path.partition("*")[0].rpartition("/")[0]
        for found in _secrets_below(start):
            if start == path or glob_matches(path, found) or glob_matches(f"{path}/*", found):
                return _about_file(FORCE_ADD, call, found)
    return None


def _about_file(rule: Rule, call: Call, path: str) -> Finding:
    finding = Finding(rule, call, shown(path))
    finding.paths = [path]
    return finding


def _secret_variables(variables: "Mapping[str, str]") -> dict[str, str]:
    return {name: value for name, value in variables.items() if is_secret_variable(name, value)}


def _secrets_files(call: Call, reads: list[Access]) -> list[str]:
    paths = []
    for access in reads:
        is_named = is_secrets_file(access.path)
        paths += [path for path in access.places if (is_named or is_secrets_file(path)) and not os.path.isdir(path)]
        if access.kind == READ_TREE and _searches_ignored_files(call):
            paths += [path for place in access.places for path in _searched_by_grep(call, place)]
    return paths


def _searches_ignored_files(call: Call) -> bool:
    is_unrestricted = {"--hidden", "--no-ignore"} <= {*call.args} or any(arg.startswith("-uu") for arg in call.args)
    return call.name.endswith("grep") or (call.name == "rg" and is_unrestricted)


def _searched_by_grep(call: Call, folder: str) -> list[str]:
    """Only the top of the folder, where such files usually are, so that a search costs no walk."""
    paths = [f"{folder}/{name}" for name in entries_of(folder) if is_secrets_file(name)]
    options = parse_options(call.args, "--include --exclude -e")
    included, excluded = options.values("--include") or ["*"], options.values("--exclude")
    return [path for path in paths if _fits(path, included) and not _fits(path, excluded)]


def _fits(path: str, patterns: list[str]) -> bool:
    return any(glob_matches(pattern, base_name(path)) for pattern in patterns)


def _secrets_below(folder: str) -> list[str]:
    found, entries = [], 0
    for parent, folders, names in os.walk(folder) if is_exact(folder) else ():
        folders[:] = [name for name in folders if name not in (".git", "node_modules", "site-packages")]
        found += [f"{parent}/{name}" for name in names if is_secrets_file(name)]
        if (entries := entries + len(names) + 1) > _MAX_ENTRIES:
            break
    return found


def _secret_lines(call: Call, path: str) -> list[str]:
    """UNKNOWN stands for lines that vz cannot read. A file that is not there has none."""
    if UNKNOWN in path or FOUND in path or path.startswith("/proc/"):
        return [UNKNOWN]
    lines = (line.strip() for text in call.texts_of(path) for line in text.splitlines())
    return [line for line in lines if line and not line.startswith("#") and not _is_plain_setting(line)]


def _is_plain_setting(line: str) -> bool:
    """Such as PORT=3000 or API_URL=https://example.com."""
    name, equals, value = line.removeprefix("export ").partition("=")
    name, value = name.strip(), value.strip(" \"'")
    if not (equals and name.isidentifier()) or UNKNOWN in value:
        return False
    is_address = value.startswith(("http://", "https://")) and value.count("/") <= 4 and "?" not in value
    is_short = len(value) <= _LONGEST_PLAIN_VALUE or is_address
    return not value or (is_short and not is_secret_variable(f"some_{name}", value))


def _fate_of_file(call: Call, lines: list[str]) -> Rule | None:
    if lines and call.name in ("source", ".") and _is_traced(call):
        return PRINT_FILE
    return _fate(call, passed_by(call, lines), PRINT_FILE, lines)


def _is_traced(call: Call) -> bool:
    """After `set -x`, bash prints each assignment that it makes."""
    for earlier in call.line[call.line.index(call) :: -1][:_MAX_FOLLOWED]:
        if earlier.name == "set" and earlier.script == call.script:
            for arg in earlier.args:
                if arg.startswith(("-", "+")) and ("x" in arg or "xtrace" in earlier.args):
                    return arg[0] == "-"
    return False


def _fate(call: Call, lines: list[str], printing: Rule, read: list[str] | None = None) -> Rule | None:
    """The rule that applies if `call` prints these secret lines, out of those that it has `read`."""
    pending, followed = [(call, lines, read or lines)], 0
    while pending:
        writer, lines, read = pending.pop()
        saved = read if writer.name in _COPYING else lines
        copy_readers = _readers_of_its_files(writer) if saved else []
        readers = writer.outlet.readers if lines and writer.outlet else []
        followed += len(readers) + len(copy_readers)
        if (lines and writer.outlet is None) or followed > _MAX_FOLLOWED:
            return printing
        # One value in a header or an option is a secret in use. A whole file in a field is not.
        is_whole_file = writer is call and printing is PRINT_FILE and call.name in ("cat", "base64")
        is_in_use = bool(readers and writer.outlet and writer.outlet.is_words)
        is_in_use = is_in_use and not (is_whole_file and "=" in lines[0][:-2])
        if any(map(_sends, copy_readers if is_in_use else readers + copy_readers)):
            return UPLOAD
        pending += [(reader, passed_by(reader, lines), lines) for reader in readers]
        pending += [(reader, passed_by(reader, saved), saved) for reader in copy_readers]
    return None


def _readers_of_its_files(writer: Call) -> list[Call]:
    """The later calls of the line that read a file which this one writes."""
    written = {path for path in writer.places(WRITE) if not path.startswith("/dev/")}
    start = writer.line.index(writer) + 1 if written and writer.line else len(writer.line)
    later = writer.line[start : start + _MAX_FOLLOWED]
    return [call for call in later if not written.isdisjoint(call.places(READ, READ_TREE))]


def _sends(call: Call) -> bool:
    if call.name in _HTTP_CLIENTS:
        from verzeta_cli.policy.rules.requests import HttpRequest

        request = HttpRequest(call.name, call)
        return request.leaves_the_machine and request.methods != ["GET"]
    is_posted = call.args[1:2] in (["create"], ["comment"], ["edit"]) and call.args[0] not in ("secret", "variable")
    return call.name in _OTHER_SENDERS or (call.name in ("gh", "glab") and is_posted)
