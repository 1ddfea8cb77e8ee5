"""git: the paths that its verbs name, and the forms that run other commands."""

import os

from verzeta_cli.shell.effects import DELETE, MOVE, WRITE, WRITE_INTO, Call
from verzeta_cli.shell.options import Options, parse_options, run_joined, split_words
from verzeta_cli.shell.values import FOUND, base_name, derive, is_known, join_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from verzeta_cli.shell.effects import AccessKind

_COMMAND_SETTINGS = frozenset(
    "core.pager core.editor core.sshcommand core.fsmonitor core.askpass sequence.editor diff.external "
    "gpg.program credential.helper interactive.difffilter".split()
)
_SETTING_OF_VARIABLE = {
    **dict.fromkeys(("GIT_PAGER", "PAGER"), "core.pager"),
    **dict.fromkeys(("GIT_EDITOR", "VISUAL", "EDITOR"), "core.editor"),
    **dict.fromkeys(("GIT_SSH_COMMAND", "GIT_SSH"), "core.sshcommand"),
    **dict.fromkeys(("GIT_ASKPASS", "SSH_ASKPASS"), "core.askpass"),
    "GIT_SEQUENCE_EDITOR": "sequence.editor",
    "GIT_EXTERNAL_DIFF": "diff.external",
}
_COMMAND_SUFFIXES = (
    ".textconv", ".cmd", ".command", ".clean", ".smudge", ".process", ".driver", ".helper", ".program", ".uploadpack",
    ".receivepack", ".gitproxy",
)  # fmt: skip
# No alias can take the name of one of git's own verbs.
_COMMON_VERBS = """
add branch checkout commit config diff fetch grep log ls-files merge pull push rebase remote reset restore rev-parse rm
show stash status switch tag
""".split()
_CONFIG_VALUED = "-f --file --blob --type --default --comment --value"
_FILTERS = "--setup --env-filter --tree-filter --index-filter --parent-filter --msg-filter --commit-filter"
_CODE_OPTIONS = {
    "rebase": "-x --exec",
    "difftool": "-x --extcmd",
    "filter-branch": f"{_FILTERS} --tag-name-filter",
    "fetch": "--upload-pack",
    "pull": "--upload-pack",
    "ls-remote": "--upload-pack",
    "push": "--receive-pack --exec",
}
_OUTPUT_OPTIONS = {"diff": "--output", "log": "--output", "show": "--output", "archive": "-o --output"}
_CLONE_VALUED = (
    "-b --branch -o --origin -c --config -j --jobs -u --upload-pack --depth --filter --reference --reference-if-able "
    "--template --separate-git-dir --shallow-since --shallow-exclude --revision --bundle-uri"
)
_CONFIG_CHANGES = "--add --replace-all --unset --unset-all --rename-section --remove-section -e --edit"
_CONFIG_QUERIES = "--get --get-all --get-regexp --get-urlmatch --get-color --get-colorbool -l --list"


def git(call: Call, name: str) -> None:
    options = parse_options(call.args, "-C -c --git-dir --work-tree --namespace --config-env", stop_at_operand=True)
    if not options.operands or options.has("--help", "--version") or options.operands[1:2] in (["--help"], ["-h"]):
        return
    verb, *args = options.operands
    folder = _folder(call, options.values("-C"))
    places = [word for name in ("--git-dir", "--work-tree") for path in options.values(name) for word in (name, path)]
    settings = _settings_in_variables({**call.environment(False), **call.variables}) + options.values("-c")
    if verb not in _COMMON_VERBS and not any(each.lower().startswith(f"alias.{verb.lower()}=") for each in settings):
        from verzeta_cli.shell.programs.git_aliases import stored_aliases

        settings += stored_aliases(call, folder, verb)
    for setting in settings:
        _setting(call, folder, setting, verb, args, places)
    if verb == "init":
        _touch(call, WRITE_INTO, folder, options.values("--git-dir"))
    if names := _CODE_OPTIONS.get(verb):
        for code in parse_options(args, names).values(*names.split()):
            call.runs_shell(code, cwd=folder, embedded=True)
    elif names := _OUTPUT_OPTIONS.get(verb):
        _touch(call, WRITE, folder, parse_options(args, names).values(*names.split()))
    elif handler := _VERBS.get(verb):
        handler(call, folder, args)


def _settings_in_variables(variables: dict[str, str]) -> list[str]:
    """What the variables configure, in the form that -c takes."""
    keys = {
        name.replace("_KEY_", "_VALUE_"): key for name, key in variables.items() if name.startswith("GIT_CONFIG_KEY_")
    }
    settings = [
        f"{key}={variables[name]}" for name, key in (_SETTING_OF_VARIABLE | keys).items() if variables.get(name)
    ]
    return settings + split_words(variables.get("GIT_CONFIG_PARAMETERS", ""))


def _folder(call: Call, changes: list[str]) -> str:
    steps = [call.cwd]
    for change in changes:
        if change.startswith("/") or not is_known(change[:1]):
            steps.clear()
        steps.append(change)
    return derive("/".join(steps), *steps)


def _touch(call: Call, kind: "AccessKind", folder: str, paths: list[str]) -> None:
    call.touches(kind, *(join_path(folder, path) for path in paths))


def _setting(call: Call, folder: str, setting: str, verb: str, args: list[str], places: list[str]) -> None:
    key, _, value = setting.partition("=")
    key = key.lower()
    if key == "alias." + verb.lower() and len(call.steps) < 8:  # more is repetition, and each copies `args`
        from verzeta_cli.shell.quoting import quote

        if value.startswith("!"):
            call.runs_shell(derive(" ".join([value[1:], *map(quote, args)]), setting), cwd=folder, embedded=True)
        else:
            call.runs(["git", *places, *split_words(value), *args], cwd=folder, runner=True)
    elif names_a_command(key, value):
        call.runs_shell(derive(value.removeprefix("!"), setting), cwd=folder, embedded=True)


def names_a_command(key: str, value: str) -> bool:
    """For a key in lower case. The ssh that git runs anyway, with other options, is no other command."""
    if key == "core.sshcommand":
        return not _is_plain_ssh(value)
    return key in _COMMAND_SETTINGS or key.startswith("pager.") or key.endswith(_COMMAND_SUFFIXES)


def stored_setting(args: list[str]) -> tuple[str, str] | None:
    """The key, in lower case, and the value that `git config ARGS` sets."""
    options = parse_options(args, _CONFIG_VALUED, stop_at_operand=args[:1] != ["set"])
    words = options.operands[args[:1] == ["set"] :]
    is_set = len(words) > 1 and _changes_config(options) and not options.has("--unset", "--unset-all")
    return (words[0].lower(), words[1]) if is_set else None


def _is_plain_ssh(command: str) -> bool:
    return base_name(command.partition(" ")[0]) == "ssh" and not any(mark in command for mark in ";&|`(<>\n")


def _grep(call: Call, folder: str, args: list[str]) -> None:
    options = parse_options(args, "-e -f -A -B -C -m", "--open-files-in-pager", attached="-O")
    for pager in filter(None, options.values("-O", "--open-files-in-pager")):
        call.runs_shell(pager, cwd=folder, embedded=True)


def _clone(call: Call, folder: str, args: list[str]) -> None:
    options = parse_options(args, _CLONE_VALUED)
    for code in options.values("-u", "--upload-pack"):
        call.runs_shell(code, cwd=folder, embedded=True)
    for setting in options.values("-c", "--config"):
        _setting(call, folder, setting, "clone", [], [])
    default = [base_name(url).rpartition(":")[2].removesuffix(".git") for url in options.operands[:1]]
    _touch(call, WRITE_INTO, folder, options.operands[1:2] or default)


def _init(call: Call, folder: str, args: list[str]) -> None:
    options = parse_options(args, "-b --initial-branch --template --separate-git-dir --object-format --ref-format")
    _touch(call, WRITE_INTO, folder, options.operands[:1] or ["."])


def _worktree(call: Call, folder: str, args: list[str]) -> None:
    paths = parse_options(args[1:], "-b -B --reason").operands
    if args[:1] == ["add"]:
        _touch(call, WRITE_INTO, folder, paths[:1])
    elif args[:1] == ["move"]:
        _touch(call, WRITE_INTO, folder, paths[1:2])


def _config(call: Call, folder: str, args: list[str]) -> None:
    options = parse_options(args, _CONFIG_VALUED, "--global --system")
    if not _changes_config(options):
        return
    if setting := stored_setting(args):  # it is judged now, as whoever runs it later may not be
        key = setting[0]
        _setting(call, folder, derive("=".join(setting), setting[1]), key.removeprefix("alias."), [], [])
    if options.has("--global"):
        home = call.variables.get("HOME") or os.path.expanduser("~")
        _touch(call, WRITE, folder, [call.variables.get("GIT_CONFIG_GLOBAL") or join_path(home, ".gitconfig")])
    elif options.has("--system"):
        call.touches(WRITE, "/etc/gitconfig")
    _touch(call, WRITE, folder, options.values("-f", "--file"))


def _changes_config(options: Options) -> bool:
    if options.has(*_CONFIG_QUERIES.split()) or options.operands[:1] in (["get"], ["list"]):
        return False
    return len(options.operands) > 1 or options.operands == ["edit"] or options.has(*_CONFIG_CHANGES.split())


def _rm(call: Call, folder: str, args: list[str]) -> None:
    options = parse_options(args, "--pathspec-from-file", "--cached --dry-run")
    if not options.has("--cached", "-n", "--dry-run"):
        _touch(call, DELETE, folder, options.operands)


def _mv(call: Call, folder: str, args: list[str]) -> None:
    options = parse_options(args, flags="--dry-run")
    if len(options.operands) < 2 or options.has("-n", "--dry-run"):
        return
    *sources, destination = (join_path(folder, path) for path in options.operands)
    call.touches(MOVE, *sources)
    if destination.endswith("/") or os.path.isdir(destination):
        _touch(call, WRITE, destination, [base_name(source) for source in sources])
    else:
        call.touches(WRITE, destination)


def _apply(call: Call, folder: str, args: list[str]) -> None:
    from verzeta_cli.shell.programs.patches import git_apply

    git_apply(call, folder, args)


def _format_patch(call: Call, folder: str, args: list[str]) -> None:
    _touch(call, WRITE_INTO, folder, parse_options(args, "-o --output-directory").values("-o", "--output-directory"))


def _bundle(call: Call, folder: str, args: list[str]) -> None:
    if args[:1] == ["create"]:
        _touch(call, WRITE, folder, parse_options(args[1:]).operands[:1])


def _bisect(call: Call, folder: str, args: list[str]) -> None:
    if args[:1] == ["run"]:
        call.runs(args[1:], cwd=folder, runner=True)


def _submodule(call: Call, folder: str, args: list[str]) -> None:
    words = parse_options(args, stop_at_operand=True).operands
    if words[:1] == ["foreach"]:
        command = parse_options(words[1:], stop_at_operand=True).operands
        if len(command) > 1:
            call.runs(command, cwd=join_path(folder, FOUND), runner=True)
        else:
            run_joined(call, command, cwd=join_path(folder, FOUND), runner=True)


def _rev_parse(call: Call, folder: str, args: list[str]) -> None:
    if args != ["--show-toplevel"] or not is_known(folder):
        return
    top = os.path.realpath(folder)
    while top != os.path.dirname(top):
        if os.path.exists(top + "/.git"):
            call.prints(top + "\n")
            return
        top = os.path.dirname(top)


_VERBS = {
    "grep": _grep,
    "clone": _clone,
    "init": _init,
    "worktree": _worktree,
    "config": _config,
    "rm": _rm,
    "mv": _mv,
    "apply": _apply,
    "am": _apply,
    "format-patch": _format_patch,
    "bundle": _bundle,
    "bisect": _bisect,
    "submodule": _submodule,
    "rev-parse": _rev_parse,
}
