"""Programs that create or change the files named in their arguments."""

from verzeta_cli.shell.effects import ALTER, DELETE, READ, WRITE, WRITE_INTO, Call
from verzeta_cli.shell.options import files, parse_call, parse_options, split_words
from verzeta_cli.shell.programs.reading import pass_found_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from verzeta_cli.shell.effects import AccessKind


class Usage:
    __slots__ = ("operands", "valued", "outputs", "folders", "dry")

    def __init__(
        self, *operands: "AccessKind | None", valued: str = "", outputs: str = "", folders: str = "", dry: str = ""
    ) -> None:
        self.operands = operands  # how each operand is touched, if it is a path; the last kind holds for the rest
        self.valued = f"{valued} {outputs} {folders}"
        self.outputs = outputs.split()  # options that name a file to write
        self.folders = folders.split()  # options that name a folder to write into
        self.dry = dry


_COMPILER = Usage(None, valued="-I -L -l -D -U -W -f -m -x -g -O -s -C -d -p -n", outputs="-o", folders="--out-dir")
_VIRTUAL_ENVIRONMENT = Usage(WRITE_INTO, valued="--prompt -p --python")
USAGES = {
    "touch": Usage(WRITE, valued="-d --date -r --reference -t -A"),
    "mkdir": Usage(WRITE, valued="-m --mode"),
    "mkfifo": Usage(WRITE, valued="-m --mode"),
    "mknod": Usage(WRITE, None, valued="-m --mode"),
    "truncate": Usage(WRITE, valued="-s --size -r --reference"),
    "fallocate": Usage(WRITE, valued="-l --length -o --offset"),
    "unlink": Usage(DELETE),
    "sort": Usage(READ, valued="-k --key -t --field-separator -S --buffer-size -T --parallel", outputs="-o --output"),
    "shuf": Usage(READ, valued="-n --head-count -i --input-range --random-source", outputs="-o --output"),
    "uniq": Usage(READ, WRITE, valued="-f --skip-fields -s --skip-chars -w --check-chars"),
    "split": Usage(READ, WRITE, valued="-a -b --bytes -C -l --lines -n --number -t -p --additional-suffix --filter"),
    "csplit": Usage(READ, None, valued="-b --suffix-format -n --digits", outputs="-f --prefix"),
    "xxd": Usage(READ, WRITE, valued="-c -g -l -n -o -s -R"),
    "base64": Usage(READ, valued="-w --wrap -b", outputs="-o --output"),
    "iconv": Usage(READ, valued="-f --from-code -t --to-code", outputs="-o --output"),
    "dos2unix": Usage(WRITE, valued="-c", dry="-i --info"),
    "unix2dos": Usage(WRITE, valued="-c", dry="-i --info"),
    "patch": Usage(
        WRITE,
        None,
        valued="-p --strip -i --input -F --fuzz -B -D -V -Y -z",
        outputs="-o --output -r --reject-file",
        folders="-d --directory",
        dry="--dry-run --check",
    ),
    "tree": Usage(None, valued="-I -P -L", outputs="-o"),
    "strip": Usage(WRITE, valued="-K -N -R -F -I -O", outputs="-o"),
    "setfacl": Usage(ALTER, valued="-m --modify -M -x --remove -X --set --set-file", dry="--test"),
    "xattr": Usage(ALTER, valued="-d -w", dry="-l -p"),
    "pandoc": Usage(READ, valued="-f --from -t --to -V -M", outputs="-o --output"),
    "javac": Usage(None, valued="-cp -classpath", folders="-d"),
    "gpg": Usage(READ, valued="-r --recipient -u --local-user --homedir", outputs="-o --output"),
    "cpio": Usage(None, valued="-H -F -I", outputs="-O", folders="-D --directory", dry="-t --list"),
    "rename": Usage(None, WRITE, dry="-n --no-act --nono --dry-run"),
    "json.tool": Usage(READ, WRITE, valued="--indent"),
    "nano": Usage(WRITE),
    "emacs": Usage(WRITE, valued="--eval -l --load -f --funcall -L"),
    "venv": _VIRTUAL_ENVIRONMENT,
    "virtualenv": _VIRTUAL_ENVIRONMENT,
    **dict.fromkeys("cc c++ gcc g++ clang clang++ ld as rustc swiftc gfortran".split(), _COMPILER),
}
_FORMATTER_VALUED = "--config --config-path --ignore-path --settings-path --style --plugin --stdin-filename --exclude"
# The options with which each formatter writes. The others write unless they only check.
_WRITING_OPTIONS = {
    "prettier": "-w --write",
    "biome": "--write --fix",
    "eslint": "--fix",
    **dict.fromkeys(("gofmt", "gofumpt", "goimports", "shfmt"), "-w --write"),
    **dict.fromkeys(("clang-format", "autopep8", "yapf"), "-i --in-place"),
}
_CHANGING_SQL = ("create", "insert", "update", "delete", "drop", "alter", "replace", "vacuum", ".import", ".restore")


def regular(call: Call, name: str) -> None:
    usage = USAGES[name]
    options = parse_call(call, usage.valued, dry=usage.dry)
    for position, path in enumerate(options.operands):
        kind = usage.operands[min(position, len(usage.operands) - 1)]
        if kind and path != "-":
            call.touches(kind, path, keeps_content=name == "touch")
    call.touches(WRITE, *files(options.values(*usage.outputs)))
    call.touches(WRITE_INTO, *options.values(*usage.folders))
    if name in ("sort", "uniq", "shuf") and not options.operands and not options.has("-c", "--count"):
        pass_found_lines(call, narrowed=False)
    elif name == "patch":
        from verzeta_cli.shell.programs.patches import patch

        patch(call, options)


def change_mode(call: Call, name: str) -> None:
    """chmod and its kin: the first operand is the mode or owner, unless it is spelt like an option (`-x`)."""
    options = parse_call(call, "--reference --from")
    mode_letters = {"chmod": "rwxXst", "chattr": "aAcCdDeijsStTu"}.get(name, "")
    has_mode = options.has("--reference", *("-" + letter for letter in mode_letters))
    call.touches(ALTER, *options.operands[0 if has_mode else 1 :])


def go(call: Call, name: str) -> None:
    outputs = "-o -coverprofile -cpuprofile -memprofile"
    if call.args[:1] in (["build"], ["test"], ["run"], ["install"], ["vet"]):
        args = [arg.removeprefix("-") if arg.startswith("--") and arg != "--" else arg for arg in call.args[1:]]
        options = parse_options(args, f"{outputs} -exec -toolexec", bundled=False)
        if not options.has("-n"):
            call.touches(WRITE, *(options.values(*outputs.split()) if call.args[0] != "run" else ()))
            for command in options.values("-exec", "-toolexec"):
                call.runs(split_words(command), runner=True)


def pip(call: Call, name: str) -> None:
    folders = "-t --target --prefix --root -d --dest -w --wheel-dir"
    options = parse_call(call, f"{folders} -r -e -c -i -f", "--pre", dry="--dry-run")
    if options.operands[:1] in (["install"], ["download"], ["wheel"]):
        call.touches(WRITE_INTO, *options.values(*folders.split()))


def cargo(call: Call, name: str) -> None:
    if "watch" in call.args[:2]:
        call.runs(["cargo-watch", *call.args[call.args.index("watch") + 1 :]], runner=True)
    elif "install" in call.args[:2]:
        call.touches(WRITE_INTO, *parse_call(call, "--root", dry="--dry-run --list").values("--root"))


def sqlite(call: Call, name: str) -> None:
    """The database is written unless it is opened read-only, or the line gives it nothing but queries."""
    options = parse_options(call.args, "-cmd -init -separator -nullvalue -newline -c -s -f", bundled=False)
    commands = [*options.values("-cmd", "-c", "-s"), *options.operands[1:]] or [call.stdin.text]
    lines = [line.strip() for command in commands for line in command.replace(";", "\n").splitlines()]
    changes = any(line.lower().startswith(_CHANGING_SQL) for line in lines)
    if changes and not options.has("-readonly", "--readonly"):
        call.touches(WRITE, *(path for path in options.operands[:1] if path != ":memory:"))
    for word, _, rest in (line.partition(" ") for line in lines):
        if word in (".shell", ".system"):
            call.runs_shell(rest, embedded=True)
        elif word in (".output", ".once", ".backup", ".save", ".clone"):
            call.touches(WRITE, *split_words(rest)[-1:])


def ffmpeg(call: Call, name: str) -> None:
    """An output is a word that is no option's value. The last word always is one."""
    pairs = zip(["-", *call.args], call.args, strict=False)
    outputs = [word for before, word in pairs if not before.startswith("-") or before in ("-y", "-n")]
    outputs += call.args[-1:] if call.args[-2:-1] != ["-i"] else []
    call.touches(WRITE, *(word for word in dict.fromkeys(outputs) if not word.startswith("-") and ":" not in word))


def openssl(call: Call, name: str) -> None:
    options = parse_options(call.args, "-in -out -keyout", bundled=False)
    call.touches(READ, *files(options.values("-in")))
    call.touches(WRITE, *files(options.values("-out", "-keyout")))


def ssh_keygen(call: Call, name: str) -> None:
    options = parse_call(call, "-f -t -b -C -N -P -a -E -m -F -R -O -I -n -s -V -Y", dry="-l -y -F -L -B -e -i -Y -Q")
    call.touches(WRITE, *options.values("-f"))


def editor(call: Call, name: str) -> None:
    options = parse_call(call, "-p" if name == "ed" else "-c --cmd -S -u -U -i -T -t -w -W")
    paths = [path for path in files(options.operands) if not path.startswith("+")]
    call.touches(READ if options.has("-R", "-M") else WRITE, *paths)
    commands = options.values("-c", "--cmd") + [word[1:] for word in options.operands if word.startswith("+")]
    for command in commands:
        if (text := command.removeprefix(":").removeprefix("silent").lstrip()).startswith("!"):
            call.runs_shell(text[1:], embedded=True)


def yq(call: Call, name: str) -> None:
    valued = "-o --output-format -p --input-format -I --indent --from-file --arg"
    options = parse_call(call, valued, "--inplace --in-place")
    words = (
        options.operands[1:] if options.operands[:1] in (["e"], ["eval"], ["ea"], ["eval-all"]) else options.operands
    )
    paths = files(words if len(words) == 1 or options.has("--from-file") else words[1:])
    call.touches(WRITE if options.has("-i", "--inplace", "--in-place") else READ, *paths)


def sd(call: Call, name: str) -> None:
    options = parse_call(call, "-f --flags -n --max-replacements")
    call.touches(READ if options.has("-p", "--preview") else WRITE, *options.operands[2:])


def formatter(call: Call, name: str) -> None:
    if name in _WRITING_OPTIONS and not any(arg in _WRITING_OPTIONS[name].split() for arg in call.args):
        return
    options = parse_call(
        call, f"-c {_FORMATTER_VALUED}" if name == "eslint" else _FORMATTER_VALUED, dry="--check --check-only --diff"
    )
    call.touches(WRITE, *files(options.operands))
