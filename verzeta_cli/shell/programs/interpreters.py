"""Interpreters of languages other than shell: where their program comes from, and the files that they edit."""

from verzeta_cli.shell.effects import DOWNLOADED_PROGRAM, READ, WRITE, Call
from verzeta_cli.shell.options import files, joined, parse_options
from verzeta_cli.shell.values import DOWNLOAD, STDIN_PATHS, derive


class Interpreter:
    __slots__ = ("language", "code", "valued", "attached", "idle")

    def __init__(self, language: str, code: str, valued: str = "", *, attached: str = "", idle: str = "") -> None:
        self.language = language
        self.code = code.split()  # options whose value is the program
        self.valued = f"{code} {valued}"
        self.attached = attached
        self.idle = idle.split()  # options with which it runs no program from a file or stdin


_NODE = Interpreter(
    "javascript",
    "-e --eval -p --print",
    "-r --require --import --loader --experimental-loader -C --conditions --input-type --env-file --tsconfig --cwd",
    idle="-c --check -v --test --run",
)
_LUA = Interpreter("lua", "-e", "-l", idle="-v")
INTERPRETERS = {
    **dict.fromkeys(("node", "nodejs", "tsx", "ts-node", "bun"), _NODE),
    "perl": Interpreter("perl", "-e -E", "-I", attached="-i -M -m -F -x -C -d -D -V", idle="-c -v -V"),
    "ruby": Interpreter("ruby", "-e", "-r -I -C -E", attached="-i -F -x -W -K", idle="-c"),
    "php": Interpreter("php", "-r -B -R -E", "-c -d -z -S -t", idle="-l -v -i -m -S"),
    "lua": _LUA,
    "luajit": _LUA,
    "osascript": Interpreter("applescript", "-e", "-l -s"),
    "rscript": Interpreter("r", "-e"),
    "julia": Interpreter("julia", "-e --eval -E --print", "-t --threads -p --procs -L --load"),
}

# Code without one of these cannot start a command or delete a tree, so the scanner need not be loaded for it.
_HINTS = {
    "python": "system popen subprocess rmtree os.exec spawn",
    "javascript": "exec spawn recursive $`",
    "perl": "system exec ` qx rmtree remove_tree",
    "ruby": "system exec spawn popen ` %x Open3 FileUtils",
    "php": "system exec passthru popen proc_open `",
    "lua": "execute popen",
    "applescript": "shell",
    "r": "system",
    "julia": "`",
    "awk": 'system getline |" >"',
}


def python(call: Call, name: str) -> None:
    args, position = call.args, 0
    while position < len(args) and args[position].startswith("-") and args[position] not in ("-", "--"):
        # One option at a time, since all that follows -c or -m belongs to the program.
        valued = "-c -m -W -X --check-hash-based-pycs"
        option, value = parse_options([args[position]], valued).given[-1]
        position += 1
        if value is None and option in valued.split() and position < len(args):
            value = args[position]
            position += 1
        if option in ("-V", "-h", "--version", "--help"):
            return
        if option == "-c":
            _scan(call, "python", value or "")
            return
        if option == "-m":
            if value:
                call.runs([derive(value.removesuffix(".__main__"), value), *args[position:]], runner=True)
            return
    _program_from(call, "python", [arg for arg in args[position : position + 2] if arg != "--"])


def interpreter(call: Call, name: str) -> None:
    spec = INTERPRETERS[name]
    args = ["-p" if arg == "-pe" else arg for arg in call.args] if spec is _NODE else call.args
    options = parse_options(args, spec.valued, attached=spec.attached, stop_at_operand=True)
    operands = options.operands[1:] if name == "bun" and options.operands[:1] == ["run"] else options.operands
    if pieces := options.values(*spec.code):
        if spec is _NODE and options.has("-p", "--print") and pieces[-1].startswith("process.env"):
            pieces[-1] = derive(f"console.log({pieces[-1]})", pieces[-1])
        _scan(call, spec.language, joined(pieces, "\n"))
    elif not options.has(*spec.idle):
        _program_from(call, spec.language, operands)
        operands = operands[1:]
    if name in ("perl", "ruby") and options.has("-i", "-n", "-p"):
        call.touches(WRITE if options.has("-i") else READ, *files(operands))


def deno(call: Call, name: str) -> None:
    words = parse_options(call.args, "-c --config --import-map --lock --cert --ext --seed -L --log-level").operands
    if words[:1] == ["eval"]:
        _scan(call, "javascript", joined(words[1:2]))
    elif any(word.startswith(("http://", "https://")) for word in words[: 2 if words[:1] == ["run"] else 1]):
        call.doubt(DOWNLOADED_PROGRAM)
    elif words[:1] == ["run"]:
        _program_from(call, "javascript", words[1:])
    elif not words or words[0] == "-" or "." in words[0]:
        _program_from(call, "javascript", words)


def awk(call: Call, name: str) -> None:
    valued = "-F --field-separator -v --assign -f --file -e --source -i --include -l --load -E --exec -W"
    options = parse_options(call.args, valued, stop_at_operand=True)
    sources, operands = options.values("-e", "--source"), options.operands
    programs = options.values("-f", "--file", "-E", "--exec")
    if not sources and not programs:
        sources, operands = operands[:1], operands[1:]
    for path in dict.fromkeys(programs):
        _program_from(call, "awk", [path])
    _scan(call, "awk", joined(sources, "\n"))
    in_place = any(library.startswith("inplace") for library in options.values("-i", "--include"))
    paths = [path for path in files(operands) if not ("=" in path and path.partition("=")[0].isidentifier())]
    call.touches(WRITE if in_place else READ, *paths)


def _program_from(call: Call, language: str, operands: list[str]) -> None:
    if operands and operands[0] not in ("-", *STDIN_PATHS):
        call.interprets(operands[0])
    else:
        call.interprets("-")
        _scan(call, language, call.stdin.text)


def _scan(call: Call, language: str, code: str) -> None:
    call.code = (language, code)
    if code.lstrip().startswith(DOWNLOAD):
        call.doubt(DOWNLOADED_PROGRAM)
    text = code.replace(" ", "")
    if any(hint in text for hint in _HINTS[language].split()):
        from verzeta_cli.shell.programs.inline_code import report_commands

        report_commands(call, language, code)
