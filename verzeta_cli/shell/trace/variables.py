"""Assignments, and the builtins that set variables or shell options."""

from verzeta_cli.shell.effects import BUILT_CODE, FILE, READ, Call, Channel
from verzeta_cli.shell.options import parse_options
from verzeta_cli.shell.syntax import Assignment
from verzeta_cli.shell.trace.expansion import Expander
from verzeta_cli.shell.trace.frame import Frame, Outcome
from verzeta_cli.shell.trace.world import Value, World
from verzeta_cli.shell.values import FOUND, SOME_NUMBER, UNKNOWN, derive, is_exact, is_name, is_number, shown

_DECLARING = ("declare", "typeset", "local", "export", "readonly")
_NUMERIC = ("RANDOM", "SRANDOM", "OPTIND", "HISTCMD", "SECONDS")  # bash evaluates what is assigned to these
_OPTIONS_THAT_HIDE_STATE = "lastpipe cdable_vars localvar_inherit xpg_echo nocasematch allexport failglob".split()
# With any other flag, the builtin fails and changes nothing.
_FLAGS = {"export": "fnp", "readonly": "aAfp", "unset": "fv", "set": "abefhkmnoptuvxBCEHPT"}
_DECLARE_FLAGS = "aAcfFgilnprtux"
_SET_OPTIONS = ("", "errexit", "pipefail", "nounset", "xtrace", "allexport", "errtrace", "noglob", "noclobber")


def apply_assignments(assignments: list[Assignment], call: "Call", expander: Expander) -> None:
    for assignment in assignments:
        value = _value(assignment, expander)
        _store(assignment.name, value, assignment.append, call, expander)


def declared_word(assignment: Assignment, expander: Expander, arrays: dict[str, tuple[str, ...]]) -> str:
    """An assignment after `declare` and its kin, as an argument. An array's items go into `arrays`."""
    value = _value(assignment, expander)
    if isinstance(value, tuple):
        arrays[assignment.name], value = value, ""
    return derive(f"{assignment.name}{'+=' if assignment.append else '='}{value}", value)


def assign_named(name: str, value: Value, call: "Call", world: World, at: Frame) -> World:
    """Assign to a variable that is named by an argument, which may have a subscript or be unknown."""
    expander = Expander(world.mark(name, "unpredictable") if name in at.temporary else world, at)
    if not name.isidentifier():
        expander.evaluate(name)
        name, value = name.partition("[")[0], UNKNOWN
    if UNKNOWN in name or not is_exact(name.partition("=")[0]):
        return expander.world.forget_variables()
    _store(name, value, False, call, expander)
    return expander.world


def assign_in_passing(name: str, value: str, expander: Expander) -> None:
    """An assignment that is no command of its own."""
    call = Call([], expander.world.cwd, f"{name}={shown(value)}")
    _store(name, value, False, expander.at.tracer.record(call, expander.at), expander)


def _value(assignment: Assignment, expander: Expander) -> str | tuple[str, ...]:
    if assignment.value is not None:
        value = expander.string(assignment.value, assigned=True)
        if assignment.index is None:
            return value
        expander.arithmetic(assignment.index)
        if expander.world.lookup(assignment.name) == UNKNOWN:
            expander.evaluate(UNKNOWN)  # the array may be one of integers
        return (UNKNOWN, value)
    if assignment.index is not None:  # a[1]=(b) is an error
        expander.at.may_abort(expander.world)
    items = tuple(field for item in assignment.items or () for field in expander.fields(item))
    keyed = [item for item in items if item.startswith("[") and "=" in item]
    for item in keyed:
        expander.evaluate(item[1 : item.rfind("]")])
    return (UNKNOWN, *items) if keyed else items


def _store(name: str, value: Value, append: bool, call: "Call", expander: Expander) -> None:
    current = expander.world.lookup(name)
    if append and current is not None and value is not None:
        if isinstance(value, tuple):
            value = (current if isinstance(current, tuple) else (current,)) + value
        else:
            value = UNKNOWN if isinstance(current, tuple) else derive(current + value, current, value)
    elif isinstance(current, tuple) and isinstance(value, str):
        value = (value, *current[1:])
    texts = value if isinstance(value, tuple) else () if value is None else (value,)
    if name in _NUMERIC or not expander.world.trusts(name):  # it may have been declared an integer
        for text in texts:
            expander.evaluate(text)
    if name == "PS4" or name == "BASH_ENV":
        from verzeta_cli.shell.trace.reevaluation import expand_again

        expand_again("".join(texts), expander, prompt=name == "PS4")
    if name in ("BASH_CMDS", "BASH_ALIASES"):
        call.doubt(BUILT_CODE, f"{name} changes what a program's name means")
    if isinstance(value, str):
        call.variables[name] = value
    if expander.world.has(name, "read-only"):
        expander.at.may_abort(expander.world)
        value = UNKNOWN
    elif isinstance(value, tuple) and expander.world.has(name, "associative"):
        value = (UNKNOWN, *value)
    expander.world = expander.world.assign(name, value)


def run_variable_builtin(call: "Call", world: World, at: Frame, arrays: dict[str, tuple[str, ...]]) -> Outcome:
    may_list = call.name in ("export", "declare", "typeset") and call.args[:1] in ([], ["-p"], ["-x"], ["-px"])
    if may_list or call.argv == ["set"]:
        names = [arg for arg in call.args[1:] if "=" not in arg] if call.args[1:] else world.exported(True)
        lists = not call.args[1:] or call.args[0] != "-x"
        call.shown = {name: world.text(name) for name in names if lists}
    elif call.shown:
        call.shown = {}
    if call.name in _DECLARING:
        after = [_declare(call, world, at, arrays)]
        refused = [world] if _may_be_refused(call, at) else []
        return after, refused + (after if _may_fail_in_part(call, world) else [])
    after = [_BUILTINS[call.name](call, world, at)]
    unchanged = [world] if call.name in _FLAGS and _may_be_refused(call, at) else []
    return (after, unchanged) if call.name == "set" else (after + unchanged, after + unchanged)


def _may_be_refused(call: "Call", at: Frame) -> bool:
    if call.name == "local" and at.local_names is None:
        return True
    known = _FLAGS.get(call.name, _DECLARE_FLAGS)
    for arg, following in zip(call.args, [*call.args[1:], ""], strict=False):
        if arg == "--":
            break
        if arg.startswith(("-", "+")) and (arg[1:].strip(known) or ("o" in arg and following not in _SET_OPTIONS)):
            return True
    return False


def _may_fail_in_part(call: "Call", world: World) -> bool:
    """A declaration fails on a bad or read-only name, a query that finds nothing, or a change of kind."""
    flags = [arg for arg in call.args if arg.startswith(("-", "+"))]
    names = [arg.partition("=")[0].removesuffix("+") for arg in call.args if not arg.startswith(("-", "+"))]
    return any(flag[1:].strip("-grx") for flag in flags) or not all(
        is_name(name) and not (world.is_unpredictable or world.has(name, "read-only")) for name in names
    )


def _is_shadowed(name: str, at: Frame) -> bool:
    """It has another value beneath that of an A=1 or of a caller's `local`."""
    return name in at.temporary or any(name in names for names in at.outer_locals)


def _declare(call: "Call", world: World, at: Frame, arrays: dict[str, tuple[str, ...]]) -> World:
    options = parse_options([arg for arg in call.args if not arg.startswith("+")], stop_at_operand=True)
    exports = call.name == "export" or options.has("-x")
    if options.has("-f", "-F", "-p"):
        for name in options.operands if exports else ():
            world = world.mark(name, "exported function")
        return world
    call.prints("")
    local = call.name in ("local", "declare", "typeset") and not options.has("-g") and at.local_names is not None
    for operand in options.operands:
        name, equals, text = operand.partition("=")
        append, name = name.endswith("+"), name.removesuffix("+")
        is_hidden = options.has("-g") and (_is_shadowed(name, at) or name in (at.local_names or ()))
        if is_hidden or name in at.temporary:  # which of its values changes, and for how long, depends on much
            world = world.mark(name, "unpredictable")
        if options.has("-A"):
            world = world.mark(name, "associative")
        if local and at.local_names is not None:
            at.local_names.add(name)
            world = world.enter_local(name, len(at.outer_locals))
        if options.has("-i", "-l", "-u", "-c") or (options.has("-n") and not exports):
            world = world.distrust_all() if options.has("-n") else world.mark(name, "unpredictable")
        if equals:
            world = _declare_value(name, arrays.get(name, derive(text, operand)), append, call, Expander(world, at))
        if (exports and options.has("-n")) or any(arg.startswith("+") and "x" in arg for arg in call.args):
            world = world.mark(name, "unpredictable")  # a child no longer gets it
        elif exports:
            world = world.mark(name, "exported")
        if call.name == "readonly" or options.has("-r"):
            world = world.mark(name, "read-only")
    return world


def _declare_value(name: str, value: str | tuple[str, ...], append: bool, call: "Call", expander: Expander) -> World:
    if isinstance(value, str) and value.startswith("(") and value.endswith(")"):
        from verzeta_cli.shell.trace.reevaluation import expand_again

        expand_again(value.replace("<(", "$(").replace(">(", "$("), expander)  # declare -a 'x=(…)' reads it as code
        value = UNKNOWN
    if not name.isidentifier():
        return assign_named(f"{name}={value}", UNKNOWN, call, expander.world, expander.at)
    _store(name, value, append, call, expander)
    return expander.world


def _unset(call: "Call", world: World, at: Frame) -> World:
    options = parse_options(call.args, stop_at_operand=True)
    for name in options.operands:
        if not options.has("-v") and (name in world.functions or UNKNOWN in name):
            kept = {each: body for each, body in world.functions.items() if each != name and is_exact(name)}
            world = world.but(functions=kept)
        if not options.has("-f"):
            variable = name.partition("[")[0]  # x[0] is all of an x that is no array
            if world.passes_on(variable):
                world = world.mark(variable, "maybe not exported")
            if _is_shadowed(variable, at):
                world = world.mark(variable, "unpredictable")
            world = assign_named(name, None, call, world, at)
    return world


def _read(call: "Call", world: World, at: Frame) -> World:
    options = parse_options(call.args, "-a -d -i -n -N -p -t -u", stop_at_operand=True)
    lines = set(call.stdin.text.splitlines())
    names = [*options.values("-a"), *options.operands]
    # In `find … | while read f`, f is one of the files found.
    found = len(lines) == 1 == len(names) and FOUND in call.stdin.text and not options.has("-a", "-n", "-N", "-u")
    value = lines.pop() if found else UNKNOWN
    for name in names:
        world = assign_named(name, None, call, world, at)
        world = assign_named(name, value, call, world, at)
    if call.stdin.source == FILE and not call.accesses:  # the redirect of a loop around it
        call.touches(READ, call.stdin.path)
    # What it reads goes on to whoever uses the variables. Split at `=`, the first of them holds only a name.
    call.outlet = Channel(is_words=True)
    holders = names[1:] if names[1:] and "=" in world.text("IFS") else names or ["REPLY"]
    at.tracer.sources.update({name: [] for name in names} | {name: [call.outlet] for name in holders})
    return world


def _mapfile(call: "Call", world: World, at: Frame) -> World:
    options = parse_options(call.args, "-d -n -O -s -u -C -c", stop_at_operand=True)
    for callback in options.values("-C"):
        from verzeta_cli.shell.trace.code import run_callback

        world = run_callback(callback, call, world, at)
    return assign_named(options.operands[0], (UNKNOWN,), call, world, at) if options.operands else world


def _getopts(call: "Call", world: World, at: Frame) -> World:
    world = world.assign("OPTIND", SOME_NUMBER)
    return assign_named(call.args[1], UNKNOWN, call, world, at) if len(call.args) > 1 else world


def _wait(call: "Call", world: World, at: Frame) -> World:
    name = parse_options(call.args, "-p").value("-p")
    return world if name is None else assign_named(name, UNKNOWN, call, world, at)


def _evaluate(call: "Call", world: World, at: Frame) -> World:
    """`let`, and the -v of `test`."""
    expander = Expander(world, at)
    for previous, arg in zip(call.argv, call.args, strict=False):
        if call.name == "let" or previous == "-v":
            expander.evaluate(arg)
    return expander.world


def _set(call: "Call", world: World, at: Frame) -> World:
    call.prints("" if call.args else UNKNOWN)
    args = call.args[::-1]
    while args and args[-1].startswith(("-", "+")):
        flag = args.pop()
        if flag in ("--", "-"):
            return world.with_arguments(tuple(args[::-1]) if args or flag == "--" else world.arguments)
        option = args.pop() if "o" in flag and args else ""
        if "e" in flag or option == "errexit":
            world = world.but(errexit=flag.startswith("-"))
        if "a" in flag or option == "allexport":
            world = world.but(allexport=flag.startswith("-"))
        if flag.startswith("-") and ("k" in flag or "H" in flag or option in ("keyword", "histexpand")):
            call.doubt(BUILT_CODE, "this option changes how bash reads the rest of the line")
    return world.with_arguments(tuple(args[::-1])).but(errexit=world.errexit and is_exact(args[-1])) if args else world


def _shift(call: "Call", world: World, at: Frame) -> World:
    count, arguments = call.args[0] if call.args else "1", world.arguments
    if arguments is None or not is_number(count) or not all(map(is_exact, arguments[: int(count)])):
        return world.with_arguments(None)
    return world if int(count) > len(arguments) else world.with_arguments(arguments[int(count) :])


def _shopt(call: "Call", world: World, at: Frame) -> World:
    if "errexit" in call.args:
        world = world.but(errexit=False)
    hides_state = "-u" not in call.args and any(arg in _OPTIONS_THAT_HIDE_STATE for arg in call.args)
    return world.distrust_all() if hides_state else world


_BUILTINS = {
    "unset": _unset,
    "read": _read,
    "mapfile": _mapfile,
    "readarray": _mapfile,
    "getopts": _getopts,
    "wait": _wait,
    "let": _evaluate,
    "test": _evaluate,
    "[": _evaluate,
    "set": _set,
    "shift": _shift,
    "shopt": _shopt,
}
