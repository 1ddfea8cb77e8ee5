"""Which entries a `find` selects. The tracer only knows that something is found; this reads the tests and the disk."""

import math
import os
import stat
import time

from verzeta_cli.policy.path_patterns import place_of
from verzeta_cli.shell.effects import Call, RunProgram
from verzeta_cli.shell.globbing import entries_of, expand_glob, glob_matches, has_wildcard
from verzeta_cli.shell.programs.searches import EXEC_ACTIONS, FILE_ACTIONS, VALUED_TESTS, split_find
from verzeta_cli.shell.values import FOUND, is_exact, join_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

FINDERS = ("find", "gfind", "bfs")
NO, MAYBE, YES = range(3)  # so `and` is min, and `or` is max
_MOST_WORDS = 200
_MOST_CALLS = 500
_GLOB_ENTRIES = 100_000
_PRINTS = ("-print", "-print0", "-printf", "-ls")
_ACTIONS = (*_PRINTS, "-delete", *EXEC_ACTIONS, *FILE_ACTIONS)
_PATH_TESTS = ("-path", "-ipath", "-wholename", "-iwholename")
_TRUE_FOR_ALL = ("-true", "-depth", "-d", "-maxdepth", "-mindepth", "-noleaf", "-regextype", *_PRINTS, "-delete")
_VALUED = (
    *VALUED_TESTS, *_PATH_TESTS, *FILE_ACTIONS,
    *"-name -iname -regex -iregex -type -xtype -maxdepth -mindepth -regextype -printf -newer -newermt".split(),
)  # fmt: skip
_BARE = (*_TRUE_FOR_ALL, *"-false -prune -empty -executable -readable -writable -nouser -nogroup".split())
_TYPES = {stat.S_IFREG: "f", stat.S_IFDIR: "d", stat.S_IFLNK: "l", stat.S_IFIFO: "p", stat.S_IFSOCK: "s"}
_SIZE_UNITS = {"": 512, "b": 512, "c": 1, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30}


class FindTerm:
    """A test, an action, or `-a`, `-o` or `!` over other terms."""

    __slots__ = ("name", "operand", "terms")

    def __init__(self, name: str, operand: str = "", terms: "list[FindTerm] | None" = None) -> None:
        self.name, self.operand, self.terms = name, operand, terms or []


class Visit:
    """One entry on its way through the expression."""

    __slots__ = ("spelling", "path", "status", "selected", "pruned")

    def __init__(self, spelling: str, path: str) -> None:
        self.spelling, self.path, self.status = spelling, path, os.lstat(path)
        self.selected = self.pruned = NO


class FindCommand:
    """Raises ValueError for one whose selection cannot be worked out."""

    def __init__(self, args: list[str], cwd: str) -> None:
        self.cwd = cwd
        self.starts, follows, self.words = split_find(args)
        if follows or len(self.words) > _MOST_WORDS or not all(is_exact(str(word)) for word in (cwd, *self.starts)):
            raise ValueError
        self.actions: list[list[str]] = []
        self.spans: list[range] = []  # of the actions, in `words`
        self.options: dict[str, str] = {}
        self._at = 0
        self.expression = self._any_of()
        if self._at < len(self.words):
            raise ValueError
        if not self.actions:
            self.expression = FindTerm("-a", terms=[self.expression, FindTerm("-print")])

    @property
    def has_one_purpose(self) -> bool:
        """It does one thing to all that it selects, besides printing it."""
        in_a_row = all(one.stop == other.start for one, other in zip(self.spans, self.spans[1:], strict=False))
        return in_a_row and sum(action[0] not in _PRINTS for action in self.actions) <= 1

    def with_action(self, action: list[str]) -> list[str]:
        """The expression, with `action` in place of its own."""
        if self.spans:
            return [*self.words[: self.spans[0].start], *action, *self.words[self.spans[-1].stop :]]
        has_branches = self.expression.terms[0].name == "-o"
        return ["(", *self.words, ")", *action] if has_branches else [*self.words, *action]

    def names(self) -> set[str] | None:
        """Globs, one of which fits the name of each selected entry. None if it may have any name."""
        at_actions: list[set[str] | None] = []
        _names_after(self.expression, None, at_actions)
        return _union(at_actions)

    def select(
        self, goes_on: "Callable[[], bool]", matters: "Callable[[str], bool]" = bool
    ) -> "Iterator[tuple[str, bool]]":
        """Each entry that an action may get, and whether it surely does. Only paths that matter are looked at."""
        least, most = int(self.options.get("-mindepth", 0)), int(self.options.get("-maxdepth", 1 << 30))
        prunes = self.options.keys().isdisjoint(("-depth", "-d", "-delete"))
        pending = [(start, place_of(start, self.cwd), 0, YES) for start in self._expanded_starts()]
        while pending and goes_on():
            spelling, path, depth, reached = pending.pop()
            try:
                visit = Visit(spelling, path)
            except OSError:
                continue
            if depth >= least:
                _evaluate(self.expression, visit, reached)
            if visit.selected:
                yield path, visit.selected == YES
            reached = min(reached, YES - visit.pruned) if prunes else reached
            if reached and depth < most and stat.S_ISDIR(visit.status.st_mode):
                below = spelling.removesuffix("/")
                names = [name for name in entries_of(path) if matters(f"{path}/{name}")]
                pending += [(f"{below}/{name}", f"{path}/{name}", depth + 1, reached) for name in names]

    def _expanded_starts(self) -> list[str]:
        """A start point does not say whether it was quoted, so a glob is taken both ways."""
        return self.starts + [
            path if start.startswith("/") else path.removeprefix(f"{self.cwd}/")
            for start in filter(has_wildcard, self.starts)
            for path in expand_glob(join_path(self.cwd, start), _GLOB_ENTRIES)[0]
        ]

    def _takes(self, *words: str) -> bool:
        found = self._at < len(self.words) and self.words[self._at] in words
        self._at += found
        return found

    def _next(self) -> str:
        if self._at == len(self.words):
            raise ValueError
        self._at += 1
        return self.words[self._at - 1]

    def _any_of(self) -> FindTerm:
        terms = [self._all_of()]
        while self._takes("-o", "-or"):
            terms.append(self._all_of())
        return FindTerm("-o", terms=terms) if terms[1:] else terms[0]

    def _all_of(self) -> FindTerm:
        terms = []
        while self._at < len(self.words) and self.words[self._at] not in (")", "-o", "-or"):
            self._takes("-a", "-and")
            terms.append(self._term())
        return FindTerm("-a", terms=terms)

    def _term(self) -> FindTerm:
        start, name = self._at, self._next()
        if name in ("!", "-not"):
            return FindTerm("!", terms=[self._term()])
        if name == "(":
            inner = self._any_of()
            self._next()
            return inner
        if name in EXEC_ACTIONS:
            while not (self._takes(";") or (self._next() == "{}" and self._takes("+"))):
                pass
        elif name not in _VALUED and name not in _BARE:
            raise ValueError
        operand = self.options[name] = self._next() if name in _VALUED else ""
        if name.endswith("depth") and operand:
            int(operand)
        if name in _ACTIONS:
            self.actions.append(self.words[start : self._at])
            self.spans.append(range(start, self._at))
        return FindTerm(name, operand)


def searches_behind(call: Call) -> tuple[list[list[str]], bool]:
    """The finds that `call` gets its paths from, each as its folder and arguments; none if vz cannot tell.

    And whether it gets all that the one find selects, with no filter or condition in between.
    """
    line = call.line if len(call.line) <= _MOST_CALLS else []
    parent = next((each for each in line if _starts(each, call)), call)
    for finder in (call, parent):
        if finder.name in FINDERS:
            return [[str(finder.cwd), *map(str, finder.args)]], True
    sources = [
        each
        for each, following in zip(line, [*line[1:], call], strict=False)
        if _hands_on_found(each) and not (following is not parent and _is_piped_to_xargs(each, following))
    ]
    finders = [each for each in sources if FOUND not in each.stdin.text or any(FOUND in word for word in each.argv)]
    if not all(each.name in FINDERS and not any(FOUND in word for word in each.argv) for each in finders):
        return [], False
    is_whole = len(sources) == 1 and (_is_piped_to_xargs(sources[0], parent) or sources[0].text in call.text)
    return [[str(each.cwd), *map(str, each.args)] for each in finders], is_whole


def read_searches(searches: list[list[str]]) -> list[FindCommand]:
    """None of them, unless each can be worked out."""
    try:
        return [FindCommand(args, cwd) for cwd, *args in searches]
    except ValueError:
        return []


def _starts(outer: Call, inner: Call) -> bool:
    return any(isinstance(step, RunProgram) and step.inner is inner for step in outer.steps)


def _hands_on_found(call: Call) -> bool:
    if call.steps:  # a wrapper only passes on what its inner calls print
        return call.name in (*FINDERS, "fd", "fdfind", "rg")
    return call.output is not None and FOUND in call.output.text


def _is_piped_to_xargs(call: Call, reader: Call) -> bool:
    return reader.name == "xargs" and call.output is not None and call.output.text == reader.stdin.text


def _union(bounds: list[set[str] | None]) -> set[str] | None:
    return None if None in bounds else {name for bound in bounds for name in bound or ()}


def _names_after(term: FindTerm, names: set[str] | None, at_actions: list[set[str] | None]) -> set[str] | None:
    """What is known of an entry's name if `term` is true, given what was known before."""
    if term.name in _ACTIONS:
        at_actions.append(names)
    if term.name == "-o":
        return _union([_names_after(each, names, at_actions) for each in term.terms])
    after = {term.operand} if term.name == "-name" and names is None and _is_plain(term.operand) else names
    for each in term.terms:
        after = _names_after(each, after, at_actions)
    return names if term.name == "!" else after


def _is_plain(glob: str) -> bool:
    return is_exact(str(glob)) and "\\" not in glob


def _evaluate(term: FindTerm, visit: Visit, reached: int) -> int:
    if term.name == "!":
        return YES - _evaluate(term.terms[0], visit, reached)
    if term.name in ("-a", "-o"):
        open_ = YES  # whether the terms so far leave the outcome to the next
        for each in term.terms:
            truth = _evaluate(each, visit, min(reached, open_))
            if not (open_ := min(open_, truth if term.name == "-a" else YES - truth)):
                break
        return open_ if term.name == "-a" else YES - open_
    if term.name == "-prune":
        visit.pruned = max(visit.pruned, reached)
        return YES
    if term.name in _ACTIONS:
        visit.selected = max(visit.selected, reached)
    passes = _test(term.name, term.operand, visit) if _is_plain(term.operand) else None
    return MAYBE if passes is None else YES if passes else NO


def _test(name: str, operand: str, visit: Visit) -> bool | None:
    status, kind = visit.status, _TYPES.get(stat.S_IFMT(visit.status.st_mode))
    if name in ("-name", "-iname", *_PATH_TESTS):
        text = visit.spelling if name in _PATH_TESTS else os.path.basename(visit.spelling.rstrip("/"))
        return glob_matches(operand.lower(), text.lower()) if name[1] == "i" else glob_matches(operand, text)
    if name == "-type" and kind:
        return kind in operand.split(",")
    if name == "-empty" and kind != "d":
        return kind == "f" and not status.st_size
    if name == "-mtime":
        return _compare(operand, (time.time() - status.st_mtime) // 86400)
    if name == "-mmin" and operand.startswith(("+", "-")):
        return _compare(operand, (time.time() - status.st_mtime) / 60)
    if name == "-size" and (unit := operand.lstrip("+-0123456789")) in _SIZE_UNITS:
        return _compare(operand.removesuffix(unit), math.ceil(status.st_size / _SIZE_UNITS[unit]))
    return True if name in _TRUE_FOR_ALL else False if name == "-false" else None


def _compare(operand: str, value: float) -> bool | None:
    digits = operand[operand.startswith(("+", "-")) :]
    if not (digits.isdecimal() and len(digits) < 19):
        return None
    return {"+": value > int(digits), "-": value < int(digits)}.get(operand[0], value == int(digits))
