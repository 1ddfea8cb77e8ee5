"""patch and `git apply`: the files that a unified diff names."""

from verzeta_cli.shell.effects import FILE, WRITE, Call
from verzeta_cli.shell.options import Options, parse_options
from verzeta_cli.shell.values import base_name, is_known, is_number, join_path

_RENAMES = ("rename from ", "rename to ", "copy to ")


def patch(call: Call, options: Options) -> None:
    """`options` are empty for a dry run."""
    if (options.given or not call.args) and not (options.operands or options.has("-o", "--output")):
        folder = call.locate(options.value("-d", "--directory") or ".")
        diffs = [join_path(folder, path) for path in options.values("-i", "--input")]
        _write_named(call, diffs, folder, _depth(options))


def git_apply(call: Call, folder: str, args: list[str]) -> None:
    options = parse_options(args, "-p -C --directory --exclude --include --whitespace")
    if options.has("--apply") or not options.has("--check", "--stat", "--numstat", "--summary", "--cached"):
        diffs = [join_path(folder, path) for path in options.operands if path != "-"]
        depth = _depth(options)
        _write_named(call, diffs, join_path(folder, options.value("--directory") or "."), 1 if depth is None else depth)


def _depth(options: Options) -> int | None:
    """How many folders are cut from the start of each name. Without -p, patch cuts them all."""
    value = options.value("-p", "--strip") or ""
    return int(value) if is_number(value) else None


def _write_named(call: Call, diffs: list[str], folder: str, depth: int | None) -> None:
    piped = [writer.output for inlet in call.inlets if not inlet.is_words for writer in inlet.writers]
    diffs = diffs or [stream.path for stream in (call.stdin, *piped) if stream and stream.source == FILE]
    texts = [text for path in diffs for text in call.texts_of(path)] if diffs else [call.stdin.text]
    names = [name for text in texts for name in _names_in(text) if name != "/dev/null"]
    for path in dict.fromkeys(base_name(name) if depth is None else name.split("/", depth)[-1] for name in names):
        # Both programs refuse a name that leads out of their folder.
        if path and is_known(path) and not path.startswith("/") and ".." not in path.split("/"):
            call.touches(WRITE, join_path(folder, path))


def _names_in(diff: str) -> list[str]:
    names, lines = [], diff.splitlines()
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if line.startswith("--- ") and following.startswith("+++ "):
            names += [header[4:].partition("\t")[0].strip('" ') for header in (line, following)]
        elif line.startswith(_RENAMES):
            names.append("a/" + line.split(" ", 2)[2].strip('"'))  # git writes these without their first folder
    return names
