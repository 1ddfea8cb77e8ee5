"""Programs that show or search the content of files."""

from verzeta_cli.shell.effects import FILE, INHERITED, READ, READ_TREE, Call, Stream
from verzeta_cli.shell.options import Options, files, parse_options
from verzeta_cli.shell.programs import EVERYTHING
from verzeta_cli.shell.values import FOUND, is_glob, join_path

_SEARCH_VALUED = (
    "-e --regexp -f --file -m --max-count -A --after-context -B --before-context -C --context -d --directories"
)
GREP_VALUED = f"{_SEARCH_VALUED} -D --devices --include --exclude --exclude-dir --exclude-from --label --binary-files"
RIPGREP_VALUED = (
    f"{_SEARCH_VALUED} -g --glob --iglob -t --type -T --type-not --type-add -r --replace -j --threads -E --encoding "
    "-M --max-columns --max-depth --max-filesize --color --colors --sort --sortr --pre --pre-glob --ignore-file"
)


def cat(call: Call, name: str) -> None:
    options = parse_options(call.args)
    paths = options.operands
    call.touches(READ, *files(paths))
    if options.given:
        return
    if paths in ([], ["-"]):
        call.output = call.stdin
    elif len(paths) == 1 and not is_glob(paths[0]):
        call.output = Stream(FILE, path=call.locate(paths[0]))


def viewer(call: Call, name: str) -> None:
    call.touches(READ, *files(parse_options(call.args).operands))


def line_filter(call: Call, name: str) -> None:
    paths = parse_options(call.args, "-n --lines -c --bytes -s --pid").operands
    call.touches(READ, *files(paths))
    if not paths:
        pass_found_lines(call, narrowed=name != "tac")


def diff(call: Call, name: str) -> None:
    options = parse_options(call.args, "-x --exclude -I --ignore-matching-lines -U -C --label", "--recursive")
    if not options.has("-q", "--brief"):
        call.touches(READ_TREE if options.has("-r", "--recursive") else READ, *files(options.operands))


def jq(call: Call, name: str) -> None:
    options = parse_options(call.args, "-f --from-file -L --indent --arg --argjson --slurpfile --rawfile")
    call.touches(READ, *files(options.operands if options.has("-f", "--from-file") else options.operands[1:]))
    # It can print the environment, or one variable of it. What it gets through --arg is only in use.
    source, _, variable = "".join(options.operands[:1]).strip().partition(".")
    variables = call.environment(True) if source in ("env", "$ENV") else {}
    call.shown = {key: value for key, value in variables.items() if variable in ("", key)}


def grep(call: Call, name: str) -> None:
    options = parse_options(call.args, GREP_VALUED, "--recursive --dereference-recursive --files-with-matches")
    paths = _searched(options)
    recursive = options.has("-r", "-R", "--recursive", "--dereference-recursive") or options.value("-d") == "recurse"
    _search(call, options, paths or (["."] if recursive else []), recursive)


def ripgrep(call: Call, name: str) -> None:
    options = parse_options(call.args, RIPGREP_VALUED, "--files")
    if options.has("--files"):
        found = FOUND if options.has("-g", "--glob", "--iglob", "-t", "--type") else EVERYTHING
        call.prints("".join(join_path(path, found) + "\n" for path in options.operands or ["."]))
        return
    paths = _searched(options) or (["."] if call.stdin.source == INHERITED else [])
    _search(call, options, paths, recursive=True)
    if preprocessor := options.value("--pre"):
        call.runs([preprocessor, *(join_path(path, FOUND) for path in paths)])


def pass_found_lines(call: Call, *, narrowed: bool) -> None:
    """Keep what a search found through a program that only picks or orders lines."""
    text = call.stdin.text
    if FOUND in text:
        call.prints(text.replace(EVERYTHING, FOUND) if narrowed else text)


def _searched(options: Options) -> list[str]:
    return options.operands if options.has("-e", "--regexp", "-f", "--file") else options.operands[1:]


def _search(call: Call, options: Options, paths: list[str], recursive: bool) -> None:
    if not paths:
        if not options.has("-c", "--count", "-o", "--only-matching", "-n", "--line-number"):
            pass_found_lines(call, narrowed=not options.has("-v", "--invert-match"))
    elif options.has("-l", "--files-with-matches"):
        if recursive or all(FOUND in path for path in paths):
            lines = (path.replace(EVERYTHING, FOUND) if FOUND in path else join_path(path, FOUND) for path in paths)
            call.prints("".join(line + "\n" for line in lines))
    elif not options.has("-q", "--quiet", "-c", "--count"):
        call.touches(READ_TREE if recursive else READ, *files(paths))
