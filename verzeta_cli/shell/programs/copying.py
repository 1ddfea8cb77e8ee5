"""Programs that copy, move or link files."""

import os

from verzeta_cli.shell.effects import DELETE, DELETE_TREE, FILE, MOVE, READ, READ_TREE, WRITE, WRITE_INTO, Call, Stream
from verzeta_cli.shell.options import Options, after, inside, parse_call
from verzeta_cli.shell.programs import EVERYTHING
from verzeta_cli.shell.values import FOUND, STDIN_PATHS, base_name, is_known, is_remote, join_path

_VALUED = "-t --target-directory -S --suffix"
_FLAGS = "--no-target-directory --recursive --archive --symbolic --symbolic-link --no-dereference --directory"
_RSYNC_VALUED = (
    "-e --rsh -f --filter -B -T --temp-dir -M --exclude --include --exclude-from --include-from --files-from --chmod "
    "--chown --rsync-path --log-file --password-file --backup-dir --suffix --link-dest --copy-dest --compare-dest "
    "--partial-dir --bwlimit --timeout --port --max-size --min-size --max-delete --out-format --info"
)


def cp(call: Call, name: str) -> None:
    options = parse_call(call, _VALUED, _FLAGS)
    recursive = name == "ditto" or options.has("-r", "-R", "-a", "--recursive", "--archive")
    symbolic = options.has("-s", "--symbolic-link")
    for source, target in _placements(call, options):
        if symbolic:
            _link(call, source, target)
        else:
            _copy(call, source, target, recursive=recursive)


def mv(call: Call, name: str) -> None:
    for source, target in _placements(call, parse_call(call, _VALUED, _FLAGS)):
        call.touches(MOVE, source)
        if os.path.islink(call.locate(target)):
            call.touches(DELETE, target)  # the link is replaced, not written through
        else:
            _place(call, source, target)


def ln(call: Call, name: str) -> None:
    options = parse_call(call, _VALUED, _FLAGS)
    if len(options.operands) == 1 and not options.has("-t", "--target-directory"):
        options.operands.append(".")
    keeps_link = options.has("-n", "-h", "--no-dereference")
    if keeps_link and options.operands and os.path.islink(call.locate(options.operands[-1])):
        options.given.append(("-T", None))
    symbolic, relative = options.has("-s", "--symbolic"), options.has("-r", "--relative")
    for source, target in _placements(call, options):
        if symbolic:
            _link(call, call.locate(source) if relative else source, target)
        else:
            _copy(call, source, target)


def install(call: Call, name: str) -> None:
    options = parse_call(call, f"{_VALUED} -m --mode -o --owner -g --group --strip-program", _FLAGS)
    if options.has("-d", "--directory"):
        call.touches(WRITE, *options.operands)
        return
    for source, target in _placements(call, options):
        _copy(call, source, target)


def rsync(call: Call, name: str) -> None:
    options = parse_call(call, _RSYNC_VALUED, dry="-n --dry-run --list-only")
    call.touches(WRITE, *options.values("--log-file"))
    if len(options.operands) < 2:
        return
    *sources, destination = options.operands
    deletes = any(option.startswith("--del") and option != "--delay-updates" for option, _ in options.given)
    removes_sources = options.has("--remove-source-files", "--remove-sent-files")
    into_folder = len(sources) > 1 or _is_folder(call, destination)
    for source in sources:
        if not is_remote(source):
            call.touches(READ_TREE, source)
            if removes_sources:
                call.touches(MOVE, source)
        if is_remote(destination):
            continue
        merges = source.endswith(("/", "/.")) or source in (".", "..")
        target = inside(destination, source.rpartition(":")[2]) if into_folder and not merges else destination
        call.touches(WRITE_INTO if merges else WRITE, target)
        if deletes:
            call.touches(DELETE_TREE, join_path(target, FOUND))


def scp(call: Call, name: str) -> None:
    options = parse_call(call, "-c -D -F -i -J -l -o -P -S -X")
    if len(options.operands) < 2:
        return
    *sources, destination = options.operands
    call.touches(READ_TREE if options.has("-r") else READ, *(path for path in sources if not is_remote(path)))
    if not is_remote(destination):
        into_folder = len(sources) > 1 or _is_folder(call, destination)
        for source in sources:
            call.touches(WRITE, inside(destination, source.rpartition(":")[2]) if into_folder else destination)


def tee(call: Call, name: str) -> None:
    options = parse_call(call)
    for path in options.operands:
        call.fills(path, call.stdin, appends=options.has("-a", "--append"))
    if name == "tee":
        call.output = call.stdin


def dd(call: Call, name: str) -> None:
    operands = {word.partition("=")[0]: after(word, "=") for word in parse_call(call).operands}
    content = call.stdin
    if source := operands.get("if"):
        call.touches(READ, source)
        content = Stream(FILE, path=call.locate(source))
    if target := operands.get("of"):
        call.fills(target, content)


def _placements(call: Call, options: Options) -> list[tuple[str, str]]:
    """Each source with the path that it gets. A path that ends in "/" is a folder that gets unknown names."""
    sources, folder = options.operands, options.value("-t", "--target-directory")
    if folder is None:
        if len(sources) < 2:
            return []
        *sources, folder = sources
        if options.has("-T", "--no-target-directory") or not (len(sources) > 1 or _is_folder(call, folder)):
            return [(source, folder) for source in sources]
    return [(source, inside(folder, source) if _has_name(source) else join_path(folder, "")) for source in sources]


def _has_name(path: str) -> bool:
    return is_known(base_name(path)) and base_name(path) not in ("", ".", "..", EVERYTHING)


def _is_folder(call: Call, path: str) -> bool:
    return path.endswith("/") or base_name(path) in (".", "..") or os.path.isdir(call.locate(path))


def _copy(call: Call, source: str, target: str, *, recursive: bool = False) -> None:
    call.touches(READ_TREE if recursive else READ, source)
    _place(call, source, target)


def _place(call: Call, source: str, target: str) -> None:
    if target.endswith("/"):
        call.touches(WRITE_INTO, target)
    elif source in STDIN_PATHS:
        call.fills(target, call.stdin)
    else:
        call.fills(target, Stream(FILE, path=call.locate(source)))
        if os.path.isdir(call.locate(source)):
            call.touches(WRITE_INTO, target)


def _link(call: Call, source: str, target: str) -> None:
    if target.endswith("/"):
        call.touches(WRITE_INTO, target)
        return
    # An old link is replaced, not written through.
    call.touches(DELETE if os.path.islink(call.locate(target)) else WRITE, target)
    call.links(target, source)
