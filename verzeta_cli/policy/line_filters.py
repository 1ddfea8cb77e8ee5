"""Which of some NAME=VALUE lines a program still prints with their values. Where that is unsure, they stay."""

from verzeta_cli.shell.effects import Call
from verzeta_cli.shell.options import parse_options
from verzeta_cli.shell.programs.reading import GREP_VALUED, RIPGREP_VALUED
from verzeta_cli.shell.values import is_known

_PRINTING = frozenset(
    """
    cat type less more most bat batcat nl od xxd hexdump hd strings paste fold fmt rev expand column pr comm join diff
    sdiff colordiff base64 base32 head tail tac sort uniq tr tee echo printf iconv perl ruby json.tool findstr read
    """.split()
)
_GREPS = ("grep", "egrep", "fgrep", "ggrep", "zgrep", "rg", "ag", "ack")
_SPECIAL = frozenset(".*+?[](){}\\^$")


def passed_by(call: Call, lines: list[str]) -> list[str]:
    """None at all for a program that uses its input and does not print it."""
    name = call.name
    if name in _GREPS:
        return _grep(call, lines)
    if name in ("sed", "gsed"):
        return _sed(call, lines)
    if name == "cut":
        options = parse_options(call.args, "-d --delimiter -f --fields -c -b")
        hides = options.value("-d", "--delimiter") in ("=", ":") and options.value("-f", "--fields") == "1"
        hides |= (options.value("-c", "-b") or "").removeprefix("1") in [f"-{count}" for count in range(13)]
    elif name.endswith("awk"):
        hides = _awk_prints_names(call)
    elif name in ("jq", "yq", "gojq"):
        hides = any(arg.rpartition("|")[2].strip().startswith(("keys", "length", "has(", "type")) for arg in call.args)
    elif name == "head":
        hides = (parse_options(call.args, "-c -n").value("-c") or "") in [str(count) for count in range(13)]
    elif not name and call.tool == "Bash":
        hides = not (call.outlet and call.outlet.is_words and call.accesses)  # $(< file)
    elif name in ("tar", "zip", "gzip"):
        hides = not (call.outlet and call.outlet.readers)
    elif name == "dd":
        hides = any(arg.startswith("of=") for arg in call.args)
    elif name == "xargs":
        hides = bool(call.steps)  # with no command of its own, it echoes
    else:
        hides = name not in _PRINTING and call.tool not in ("Read", "Grep")
    return [] if hides else lines


def _awk_prints_names(call: Call) -> bool:
    options = parse_options(call.args, "-F -v", stop_at_operand=True)
    program = "".join(options.operands[:1]).replace(" ", "").replace("length($2)", "").replace("($2", "(")
    printed = program.partition("print")[2]
    return "=" in (options.value("-F") or "") and "$1" in printed and "$" not in printed.replace("$1", "")


def _sed(call: Call, lines: list[str]) -> list[str]:
    options = parse_options(call.args, "-e --expression")
    for script in options.values("-e", "--expression") or options.operands[:1]:
        for command in map(str.strip, script.split(";")):
            _, pattern, replacement, *_ = *command.split(command[1:2] or "/"), "", ""
            name, equals, value = pattern.removesuffix("$").rpartition("=")
            # s/=.*/=***/ drops all that follows the name, or all but a few characters of it.
            if command[:1] == "s" and equals and value.endswith((".*", ".+", ".\\+")) and "&" not in replacement:
                lines = [line for line in lines if not _surely_matches(name.removesuffix("[^"), line)]
            elif command.startswith("/") and command.endswith("/p") and options.has("-n"):
                return [line for line in lines if _may_match(command[1:-2], line)]
    return lines


def _surely_matches(name_pattern: str, line: str) -> bool:
    """Whether a pattern for the part before `=` fits. One that names no variable fits all."""
    alternatives = [_literal_runs(each) for each in _alternatives(name_pattern)]
    return any(all(run in line for run in runs if run.strip("=")) for runs in alternatives)


def _grep(call: Call, lines: list[str]) -> list[str]:
    options = parse_options(call.args, GREP_VALUED if call.name.endswith("grep") else RIPGREP_VALUED)
    patterns = options.values("-e", "--regexp") or options.operands[:1]
    if options.has("-q", "--quiet", "-c", "--count", "-l", "-L", "--files-with-matches", "--files-without-match"):
        return []
    if options.has("-f", "-A", "-B", "-C", "--context") or any(name[1:].isdigit() for name, _ in options.given):
        return lines if call.name != "grep" or not options.has("-r", "-R") else _matching(patterns, lines)
    if options.has("-v", "--invert-match"):
        plain = [
            each for pattern in patterns for each in _alternatives(pattern) if _SPECIAL.isdisjoint(each.lstrip("^"))
        ]
        fold = str.lower if options.has("-i") else str
        return [line for line in lines if not any(fold(each) in fold(f"^{line}") for each in plain)]
    if options.has("-o", "--only-matching") and all(map(_matches_only_names, patterns)):
        return []
    return _matching(patterns, lines, options.has("-i", "--ignore-case") or not call.name.endswith("grep"))


def _matching(patterns: list[str], lines: list[str], ignores_case: bool = True) -> list[str]:
    fold = str.lower if ignores_case else str
    return [line for line in lines if any(_may_match(fold(pattern), fold(line)) for pattern in patterns)]


def _matches_only_names(pattern: str) -> bool:
    name, _, value = pattern.replace("[^=]", "N").replace("(?==)", "").partition("=")
    return not value and "." not in name and "[^" not in name and (name[:1] == "^" or _SPECIAL.isdisjoint(name))


def _may_match(pattern: str, line: str) -> bool:
    """The agent's pattern is never run, since it may take any time. A line must hold its literal parts."""
    if not is_known(pattern + line):
        return True
    return any(all(run in line for run in _literal_runs(each)) for each in _alternatives(pattern))


def _alternatives(pattern: str) -> list[str]:
    """`a(b|c)d` gives `a(b` and `c)d`, and each of those asks for no more than the whole does."""
    return pattern.replace("\\|", "|").replace("\n", "|").split("|")


def _literal_runs(pattern: str) -> list[str]:
    if ")?" in pattern or ")*" in pattern or "(?" in pattern:
        return []
    runs, characters = [""], iter(pattern)
    for char in characters:
        if char == "\\":
            char = next(characters, "")
            char = char if char in _SPECIAL and char not in "[]" else "."
        if char in "*?{":
            runs[-1] = runs[-1][:-1]
        if char in "[{":
            for inside in characters:
                if inside in "]}":
                    break
        if char in _SPECIAL:
            runs.append("")
        else:
            runs[-1] += char
    return [run for run in runs if run]
