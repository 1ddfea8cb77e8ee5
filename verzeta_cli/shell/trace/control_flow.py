"""Compound commands: every branch is followed, and a loop until another round would show nothing new."""

from verzeta_cli.shell.effects import Call
from verzeta_cli.shell.syntax import Command, compound
from verzeta_cli.shell.trace.calls import Redirection, place
from verzeta_cli.shell.trace.expansion import Expander
from verzeta_cli.shell.trace.frame import Frame, Outcome
from verzeta_cli.shell.trace.world import World, merge
from verzeta_cli.shell.values import UNKNOWN, is_exact, is_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Round = Callable[[list[World], Frame], tuple[list[World], list[World]]]  # -> (going round again, leaving)


_MAX_ROUNDS = 6
_NUMERIC_TESTS = ("-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-v")


def run_compound(node: Command, worlds: list[World], at: Frame) -> Outcome:
    if node.redirects:
        return at.tracer.combine([_with_redirects(node, world, at) for world in worlds])
    return _run(node, worlds, at)


def _with_redirects(node: Command, world: World, at: Frame) -> Outcome:
    expander = Expander(world, at)
    call = Call([], world.cwd, at.source[node.redirects[0].start : node.redirects[-1].end])
    may_fork = isinstance(node, compound.Group) and node.subshell
    redirection = Redirection(node.redirects, call, expander, may_fork)
    place(at.tracer.record(call, at), at)
    return redirection.finish(_run(node, [expander.world], redirection.frame), world)


def _run(node: Command, worlds: list[World], at: Frame) -> Outcome:
    at.tracer.burn(1)
    if isinstance(node, compound.Group) and not node.subshell:
        return at.tracer.sequence(node.body, worlds, at)
    if isinstance(node, compound.If):
        return _if(node, worlds, at)
    if isinstance(node, compound.While):
        return _while(node, worlds, at)
    if isinstance(node, compound.Case):
        return _case(node, worlds, at)
    if isinstance(node, compound.For):
        return _for(node, worlds, at)
    if isinstance(node, compound.ArithmeticFor):
        return _arithmetic_for(node, worlds, at)
    after = at.tracer.join([_straight(node, world, at) for world in worlds])
    return after, [] if isinstance(node, compound.Function) else after


def _straight(node: Command, world: World, at: Frame) -> World:
    """The commands that leave one world as one world."""
    if isinstance(node, compound.Group):
        at.tracer.subshell(node.body, world, at)
        return world
    if isinstance(node, compound.Function):
        from verzeta_cli.shell.trace.functions import define

        return define(node, world, at)
    expander = Expander(world, at)
    if isinstance(node, compound.ArithmeticCommand):
        expander.arithmetic(node.expression)
    elif isinstance(node, compound.Test):
        _test([expander.string(word) for word in node.words], expander)
    elif isinstance(node, compound.Coprocess):
        if node.name:
            expander.string(node.name)
        inside = at.in_subshell(background=at.background + 1, capture=None)
        at.tracer.end_shell(at.tracer.command(node.body, [world], inside), inside)
    else:
        raise TypeError(f"the tracer does not know {type(node).__name__}")
    return expander.world


def _test(words: list[str], expander: Expander) -> None:
    for position, word in enumerate(words):
        if word in _NUMERIC_TESTS:
            for operand in words[max(position - 1, 0) : position + 2]:
                expander.evaluate(operand)


def _if(node: compound.If, worlds: list[World], at: Frame) -> Outcome:
    tracer, inside = at.tracer, at.in_branch()
    outcomes, untaken = [], worlds
    for condition, body in node.branches:
        taken, untaken = tracer.branch(condition, untaken, worlds, inside.but(tested=True))
        outcomes.append(tracer.branch(body, taken, worlds, inside))
    outcomes.append(tracer.branch(node.otherwise, untaken, worlds, inside) if node.otherwise else (untaken, []))
    return tracer.combine(outcomes)


def _case(node: compound.Case, worlds: list[World], at: Frame) -> Outcome:
    tracer, inside = at.tracer, at.in_branch()
    expanders = [Expander(world, at) for world in worlds]
    undecided = [(expander.string(node.subject), expander) for expander in expanders]
    outcomes: list[Outcome] = []
    falling: list[World] = []
    for patterns, body, terminator in node.arms:
        entering, still_undecided = falling, []
        for subject, expander in undecided:
            matches = _matches(subject, [expander.pattern(pattern) for pattern in patterns], at)
            if matches is not False:
                entering = [*entering, expander.world]
            if matches is not True or terminator == ";;&":
                still_undecided.append((subject, expander))
        undecided, falling = still_undecided, []
        if entering:
            outcomes.append(tracer.sequence(body, tracer.join(entering), inside))
            falling = [] if terminator == ";;" else tracer.join(*outcomes[-1])
    return tracer.combine([*outcomes, ([expander.world for _, expander in undecided], [])])


def _matches(subject: str, patterns: list[str], at: Frame) -> bool | None:
    """None for "maybe". Only a script's arms are ruled out: `./dev.sh test` does not run its `clean` arm."""
    if at.script is None or not is_exact(subject) or any(UNKNOWN in each or "(" in each for each in patterns):
        return None
    from verzeta_cli.shell.globbing import glob_matches

    return any(glob_matches(pattern, subject) for pattern in patterns)


def _while(node: compound.While, worlds: list[World], at: Frame) -> Outcome:
    def one_round(entering: list[World], inside: Frame) -> Outcome:
        passed, failed = at.tracer.sequence(node.condition, entering, inside.but(tested=True))
        staying, leaving = (failed, passed) if node.until else (passed, failed)
        return at.tracer.join(*at.tracer.branch(node.body, staying, entering, inside)), leaving

    return _repeat(one_round, worlds, at)


def _arithmetic_for(node: compound.ArithmeticFor, worlds: list[World], at: Frame) -> Outcome:
    def one_round(entering: list[World], inside: Frame) -> Outcome:
        expanders = [Expander(world, inside) for world in entering]
        for expander in expanders:
            expander.arithmetic(node.header)
        counted = at.tracer.join([expander.world for expander in expanders])
        return at.tracer.join(*at.tracer.sequence(node.body, counted, inside)), counted

    return _repeat(one_round, worlds, at)


def _for(node: compound.For, worlds: list[World], at: Frame) -> Outcome:
    by_items: dict[tuple[str, ...], list[World]] = {}
    for world in worlds:
        expander = Expander(world, at)
        if node.words is None:
            items = world.arguments or (UNKNOWN,)
        else:
            items = tuple(field for word in node.words for field in expander.fields(word))
        at.tracer.sources[node.name] = expander.channels
        by_items.setdefault(items or (UNKNOWN,), []).append(expander.world)
    outcomes = [_for_items(node, items, alike, at) for items, alike in by_items.items()]
    if not is_name(node.name):  # bash skips the loop
        outcomes.append(([], worlds))
    return at.tracer.combine(outcomes)


def _for_items(node: compound.For, items: tuple[str, ...], worlds: list[World], at: Frame) -> Outcome:
    tracer = at.tracer
    finished: list[World] = []
    for item in items:
        out_of_fuel = tracer.coarse
        value = UNKNOWN if out_of_fuel else item

        def one_round(entering: list[World], inside: Frame, value: str = value) -> Outcome:
            expanders = [Expander(world, inside) for world in entering]
            for expander in expanders:
                expander.assign(node.name, value)
            outcome = tracer.sequence(node.body, [expander.world for expander in expanders], inside)
            finished[:] = tracer.join(finished, inside.loops[-1])  # a `break` skips the later items
            return tracer.join(*outcome), entering

        if is_exact(value) and not node.select:
            escaped: list[World] = []
            again, _ = one_round(worlds, at.but(loops=(*at.loops, escaped), branches=at.branches + 1))
            worlds = tracer.join(again, escaped) or worlds
        else:  # a glob or an unknown word stands for any number of items
            worlds = _repeat(one_round, worlds, at)[0] or worlds
        if out_of_fuel:
            break
    finished = tracer.join(finished, worlds)
    return finished, finished


def _repeat(one_round: "Round", worlds: list[World], at: Frame) -> Outcome:
    tracer = at.tracer
    seen: list[World] = []
    left: list[World] = []
    for count in range(1, _MAX_ROUNDS + 1):
        last = count == _MAX_ROUNDS or tracer.coarse
        if last:
            worlds = [merge(seen + worlds).forget_all()]
        escaped: list[World] = []
        again, leaving = one_round(worlds, at.but(loops=(*at.loops, escaped), branches=at.branches + 1))
        left = tracer.join(left, leaving, escaped)
        seen += worlds
        worlds = _unseen(tracer.join(again, escaped), seen)
        if count > 1 and worlds:
            worlds = _unseen([merge(seen + worlds)], seen)  # what keeps changing becomes unknown, so the rounds settle
        if last or not worlds:
            break
    return left, left


def _unseen(worlds: list[World], seen: list[World]) -> list[World]:
    return [world for world in worlds if not any(world.same_as(earlier) for earlier in seen)]
