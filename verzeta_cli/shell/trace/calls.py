"""One simple command: expand it, apply its redirects, and follow it into the function, builtin or program."""

from verzeta_cli.shell import effects, syntax
from verzeta_cli.shell.effects import DOWNLOADED, FILE, INLINE, PIPE, PRINTED_INSIDE, Call, Channel, Stream
from verzeta_cli.shell.syntax.scanner import MAX_DEPTH
from verzeta_cli.shell.trace.expansion import Expander
from verzeta_cli.shell.trace.frame import Capture, Frame, Outcome
from verzeta_cli.shell.trace.world import World, merge
from verzeta_cli.shell.values import (
    DOWNLOAD,
    FOUND,
    STDIN_PATHS,
    UNKNOWN,
    derive,
    is_exact,
    is_glob,
    is_literal,
    is_numeric,
)

SHELLS = frozenset("bash sh dash zsh ksh mksh ash rbash fish csh tcsh".split())
_NOT_IN_DASH = frozenset("builtin declare let mapfile popd pushd readarray shopt source typeset".split())
_NAVIGATION = frozenset(
    "cd pushd popd dirs pwd echo printf mktemp exit return break continue command builtin exec".split()
)
_VARIABLES = frozenset(
    "declare typeset local export readonly unset read mapfile readarray getopts let set shift shopt wait test [".split()
)
_CODE = frozenset("eval source . trap alias hash enable compgen fc jobs".split())
# In sh and in bash's POSIX mode these come before a function of their name, and keep the A=1 in front of them.
_SPECIAL = frozenset(
    ": . source break continue eval exec exit export readonly return set shift times trap unset".split()
)
# Wrappers that run their command once and print nothing of their own.
_TRANSPARENT = frozenset("env timeout gtimeout nice ionice nohup setsid stdbuf flock time busybox".split())
_MAX_SEARCHED = 1 << 14


def run_simple(node: syntax.Simple, world: World, at: Frame) -> Outcome:
    tracer = at.tracer
    tracer.burn(1 + (len(node.words) + len(node.redirects) + len(node.assignments)) // 8)
    expander = Expander(world, at)
    argv: list[str] = []
    arrays: dict[str, tuple[str, ...]] = {}
    for word in node.words:
        if isinstance(word, syntax.Word):
            argv += expander.fields(word)
        else:
            from verzeta_cli.shell.trace.variables import declared_word

            argv.append(declared_word(word, expander, arrays))
    call = Call(argv, world.cwd, at.source[node.start : node.end])
    redirection = Redirection(node.redirects, call, expander, may_fork=argv != ["exec"])
    if expander.channels or expander.shown:
        _connect(call, expander)
    before = expander.world
    if argv:
        at.may_trap(before)
    if node.assignments:
        from verzeta_cli.shell.trace.variables import apply_assignments

        apply_assignments(node.assignments, call, expander)
    if not argv:
        place(tracer.record(call, at), at)
        redirection.frame.print(Stream(PIPE, UNKNOWN if node.redirects else ""))
        at.may_trap(expander.world)
        passed = [expander.world]
        failed = passed if expander.substituted else []
        if at.maybe_dash and any(assignment.append for assignment in node.assignments):  # to dash, a missing program
            failed = [*failed, before]
    else:
        if argv[-1] == "exec":  # its redirects hold for all that follows
            at.may_lose_output()
        start = expander.world.with_exported(call.variables)
        if assigned := [assignment.name for assignment in node.assignments]:
            passed, failed = _dispatch_with_temporary(assigned, before, call, start, redirection.frame, arrays)
        else:
            passed, failed = dispatch(call, start, redirection.frame, arrays=arrays)
        if tracer.tracks_last_word:
            passed, failed = ([each.assign("_", argv[-1]) for each in worlds] for worlds in (passed, failed))
    if call.name != "read":  # which notes its own
        tracer.sources.update(dict.fromkeys(call.variables, expander.channels))
    passed, failed = redirection.finish((passed, failed), world)
    if not at.tested and failed and failed[0].errexit:
        at.shell.exited = tracer.join(at.shell.exited, failed) if at.shell.traps else []
        failed = []
    return passed, failed


def _connect(call: Call, expander: Expander) -> None:
    """Note where its words come from: substitutions, also by way of a variable, and values from outside the line."""
    at, sources = expander.at, expander.at.tracer.sources
    call.inlets = (*expander.channels, *(channel for name in expander.shown for channel in sources.get(name, ())[:8]))
    for channel in call.inlets:
        channel.readers.append(call)
    line = at.source[:_MAX_SEARCHED]
    own = {name for name, value in expander.shown.items() if name in expander.world.variables and value in line}
    call.shown = {name: value for name, value in expander.shown.items() if name not in own and not sources.get(name)}


def _dispatch_with_temporary(
    names: list[str], before: World, call: Call, world: World, at: Frame, arrays: dict[str, tuple[str, ...]]
) -> Outcome:
    """`A=1 command`: A gets its old value back however the command is left, by a `break` or `return` too."""

    def restored(worlds: list[World]) -> list[World]:
        kept = worlds if call.argv[0] in _SPECIAL else []
        return at.tracer.join([each.restore(names, before) for each in worlds], kept)

    returned: list[World] | None = None if at.returned is None else []
    inside = at.but(temporary=(*at.temporary, *names), loops=tuple([] for _ in at.loops), returned=returned)
    passed, failed = dispatch(call, world, inside, arrays=arrays)
    for outer, inner in zip([*at.loops, at.returned], [*inside.loops, returned], strict=True):
        if outer is not None and inner:
            outer[:] = at.tracer.join(outer, restored(inner))
    return restored(passed), restored(failed)


class Redirection:
    """A command's redirects: the files that they open, and the frame that the command runs in."""

    __slots__ = ("at", "frame", "outputs", "may_fail", "is_diverted")

    def __init__(self, redirects: list[syntax.Redirect], call: Call, expander: Expander, may_fork: bool) -> None:
        self.at = self.frame = expander.at
        self.outputs: list[tuple[str, bool]] = []  # the files that stdout goes to, and whether it is appended
        self.may_fail = False
        self.is_diverted = False  # stdout goes to a file, where the caller does not see it
        call.stdin = self.at.stdin
        before = expander.world
        for redirect in redirects:
            self._apply(redirect, call, expander)
        if may_fork and expander.world is not before:  # what they assign may stay in the child
            expander.world = merge([before, expander.world])
        if redirects:
            capture = Capture(self.at.branches) if self.outputs else self.at.capture
            outlet = Channel() if self.is_diverted else self.at.outlet
            self.frame = self.at.but(stdin=call.stdin, capture=capture, outlet=outlet)

    def _apply(self, redirect: syntax.Redirect, call: Call, expander: Expander) -> None:
        operator, descriptor = redirect.operator, redirect.descriptor
        if descriptor.startswith("{"):
            expander.evaluate(descriptor[1:-1] + "=0")  # {name}>file sets a variable to a number
        stdin = call.stdin
        if operator == "<<<":
            text = expander.string(redirect.target)
            stdin = Stream(INLINE, derive(text + "\n", text), downloaded=DOWNLOAD in text)
        elif operator.startswith("<<"):
            text = expander.string(redirect.body) if redirect.body else ""
            stdin = Stream(INLINE, text, downloaded=DOWNLOAD in text)
        else:
            for target in expander.fields(redirect.target):
                stdin = self._open(operator, descriptor, target, call)
        if descriptor == "0" or (not descriptor and operator.startswith("<")):
            call.stdin = stdin

    def _open(self, operator: str, descriptor: str, target: str, call: Call) -> Stream:
        if operator == "<&" or (operator == ">&" and (target == "-" or is_numeric(target.rstrip("-")))):
            if descriptor in ("", "1") and operator == ">&":
                self.outputs.append(("/dev/null" if target in ("2", "-") else "/dev/stdout", False))
            return call.stdin if target == "0" else Stream(PIPE)
        path = call.locate(target)
        self.may_fail |= path != "/dev/null"
        call.touches(effects.READ if operator == "<" else effects.WRITE, target, keeps_content=">>" in operator)
        if not operator.startswith("<") and descriptor in ("", "1"):
            self.outputs.append((path, ">>" in operator))
            self.is_diverted = not path.startswith(("/dev/std", "/dev/tty", "/dev/fd/"))
        if path in STDIN_PATHS:
            return call.stdin
        files = self.at.tracer.files
        if path.startswith("/dev/fd/"):
            return files.piped(files.versions(path)[0][0])
        remote = path.startswith(("/dev/tcp/", "/dev/udp/"))
        return DOWNLOADED if remote else Stream(FILE, path=path, downloaded=files.is_download(path))

    def finish(self, outcome: Outcome, before: World) -> Outcome:
        tracer = self.at.tracer
        if self.may_fail and not self.outputs:
            self.at.may_lose_output()
        if self.outputs and self.frame.capture is not None:
            for path, append in self.outputs:
                tracer.files.fill(path, self.frame.capture.stream(), append=append, certain=not self.at.branches)
                if path.startswith(("/dev/stdout", "/dev/fd/", "/proc/")):  # it may lead back to where stdout went
                    self.at.print(tracer.files.piped(self.frame.capture.stream(), blur=True))
        return (outcome[0], tracer.join(outcome[1], [before])) if self.may_fail else outcome


def dispatch(
    call: Call, world: World, at: Frame, *, functions: bool = True, arrays: dict[str, tuple[str, ...]] | None = None
) -> Outcome:
    """Follow a call as the shell looks it up: a function, then a builtin, then a program."""
    at.tracer.record(call, at)
    program = call.argv[0]
    if at.depth > MAX_DEPTH:  # wrappers and functions nest with no text for the reader to count
        call.doubt(effects.OVER_LIMIT, f"commands are nested more than {MAX_DEPTH} deep")
        return [world], [world]
    outcome: Outcome = ([world], [world])
    if functions and program in world.functions:
        call.is_function = True
        place(call, at)
        outcome = world.functions[program].call(call, world, at.but(origin=at.origin or call.text))
        if program in _SPECIAL:
            return at.tracer.combine([outcome, follow(call, call.argv, world, at.in_branch())])
        return outcome
    if program in _NAVIGATION:
        from verzeta_cli.shell.trace.builtins import BUILTINS

        outcome = BUILTINS[program](call, world, at)
    elif program in _VARIABLES:
        from verzeta_cli.shell.trace.variables import run_variable_builtin

        outcome = run_variable_builtin(call, world, at, arrays or {})
    elif program in _CODE:
        from verzeta_cli.shell.trace.code import run_code_builtin

        outcome = run_code_builtin(call, world, at)
    else:
        _run_program(call, world, at)
    if at.maybe_dash and program in _NOT_IN_DASH:
        outcome = (outcome[0], at.tracer.join(outcome[1], [world]))
    place(call, at)
    if call.output is not PRINTED_INSIDE:
        output = call.output or Stream(PIPE)
        at.print(DOWNLOADED if call.stdin.downloaded else output)
    return outcome


def follow(call: Call, argv: list[str], world: World, at: Frame) -> Outcome:
    """`call` runs `argv` in its place, past any function of that name."""
    call.output = PRINTED_INSIDE
    inner = Call(argv, world.cwd, call.text, at.stdin)
    return dispatch(inner, world, at.but(depth=at.depth + 1), functions=False)


def _run_program(call: Call, world: World, at: Frame) -> None:
    from verzeta_cli.shell import programs

    program = call.argv[0]
    if call.name == "git":  # exported earlier in the line, these aim it at another worktree
        names = [name for name in ("GIT_DIR", "GIT_WORK_TREE") if world.variables.get(name) and world.passes_on(name)]
        call.variables = {name: world.text(name) for name in names} | call.variables
    # In `for t in build/test_*; do ./$t; done`, each match is a program of its own.
    is_each_match = is_glob(program) and not is_literal(program) and "/" in program and is_exact(str(program))
    if is_each_match and not program.startswith("/"):
        from verzeta_cli.shell.trace.scripts import run_each_match

        run_each_match(call, world, at)
    elif UNKNOWN in program or FOUND in program or is_glob(program) or _is_named_by_a_number(call, at):
        call.doubt(effects.DOWNLOADED_PROGRAM if DOWNLOAD in program else effects.UNKNOWN_PROGRAM)
    if "/" in program or call.name in SHELLS:
        from verzeta_cli.shell.trace import scripts

        if call.name in SHELLS:
            scripts.run_shell_program(call, world, at)
        # Outside a script a glob's doubt decides, so its many matches are not worth reading.
        if "/" in program and UNKNOWN not in program and not (is_glob(program) and at.script is None):
            scripts.run_program_file(call, world, at)
    call.environment = world.exported
    programs.describe(call)
    call.environment = effects.no_environment  # the calls of a long line must not keep all of its worlds
    place(call, at)
    for step in call.steps:
        _take_step(step, call, world, at)


def _is_named_by_a_number(call: Call, at: Frame) -> bool:
    """base$((64)) could be any program. /tmp/job$$ is known, if the line made it."""
    if is_exact(call.name):
        return False
    files = at.tracer.files
    return "/" not in call.argv[0] or files.resolve(call.locate(call.argv[0])) not in files.changed


def _take_step(step: "effects.Step", call: Call, world: World, at: Frame) -> None:
    files = at.tracer.files
    if isinstance(step, effects.RunProgram):
        _run_inner(step, call, world, at)
    elif isinstance(step, effects.RunShell):
        from verzeta_cli.shell.trace.scripts import run_shell_text

        run_shell_text(step, call, world, at)
    elif isinstance(step, effects.Interpret):
        from_stdin = step.path == "-" or step.path in STDIN_PATHS
        if call.stdin.downloaded if from_stdin else files.is_download(step.path):
            call.doubt(effects.DOWNLOADED_PROGRAM)
    elif isinstance(step, effects.Fill):
        files.fill(step.path, step.content)
    elif isinstance(step, effects.Link):
        files.links[files.resolve(step.path, follow_last=False)] = step.target


def _run_inner(step: effects.RunProgram, call: Call, world: World, at: Frame) -> None:
    inner = step.inner
    at.tracer.burn(1 + len(inner.argv) // 16)
    child = world.for_child(inner.cwd)
    if step.clean_environment:
        child.variables, child.environment = {}, {}
    if step.clean_environment or any(name.startswith("BASH_FUNC_") for name in inner.variables):
        child.functions = {}
    capture = Capture(at.branches)
    runner = call.name if step.runner else at.runner
    inside = at.in_subshell(depth=at.depth + 1, stdin=inner.stdin, runner=runner, capture=capture)
    dispatch(inner, child.with_exported(inner.variables), inside, functions=False)
    printed = at.tracer.files.piped(capture.stream())
    if printed.downloaded or (call.name in _TRANSPARENT and len(call.steps) == 1):
        call.output = printed


def place(call: Call, at: Frame) -> None:
    """Work out where each path leads, before the call's own links change that."""
    for access in call.accesses:
        if not access.places:
            at.tracer.files.place(access)
            if access.kind not in (effects.READ, effects.READ_TREE, effects.ALTER):
                at.tracer.files.changed.update(access.places)
    at.tracer.burn(len(call.accesses) // 8)
