"""The user's rules about paths, on every route to one that vz can see."""

import os

from verzeta_cli.policy.path_globs import PathGlob, read_globs
from verzeta_cli.policy.path_patterns import real_path
from verzeta_cli.policy.path_routes import TreeFilter, may_be_a_file, named_paths, searched_by_git, writes_inline
from verzeta_cli.policy.places import STREAM, Places
from verzeta_cli.policy.settings import MACHINE
from verzeta_cli.policy.user_rules import as_rule
from verzeta_cli.policy.verdict import DENY, FORBIDDEN, HELD, Finding
from verzeta_cli.shell.effects import DELETE_TREE, MOVE, READ, READ_TREE, WRITE, Call
from verzeta_cli.shell.globbing import expand_glob
from verzeta_cli.shell.values import FOUND, UNKNOWN, is_glob, shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from verzeta_cli.policy.context import Context
    from verzeta_cli.policy.settings import UserRule
    from verzeta_cli.shell.effects import AccessKind

MOST_ENTRIES = 300_000  # looked at for one line
_ENTRIES_A_MATCH = 4  # what one glob against one path costs, in entries
_LEAVE_OUT = "Name other folders, or leave that path out with a glob, as in `grep -r --exclude=NAME` or `rg -g '*.py'`."


class PathRule:
    __slots__ = ("source", "globs", "exceptions")

    def __init__(self, source: "UserRule", places: Places, cwd: str) -> None:
        self.source = source
        self.globs = read_globs(source.pattern, places, cwd, follows_links=True)
        # An agent can make links, so they never widen an exception.
        self.exceptions = [
            glob for each in source.exceptions for glob in read_globs(each, places, cwd, follows_links=False)
        ]

    def is_about(self, kind: "AccessKind", call: Call) -> bool:
        if self.source.pattern == "/**" and call.script is not None:
            return False  # few scripts would run
        # For "read", the folder that is named still counts: only what a deleted tree holds does not.
        return kind not in {"write": (READ, READ_TREE), "read": (DELETE_TREE,)}.get(self.source.access, ())

    def covers(self, path: str) -> bool:
        return _covers(self.globs, path) and not _covers(self.exceptions, path)

    def may_cover_below(self, folder: str) -> bool:
        return any(glob.may_cover_below(folder) for glob in self.globs) and not _covers(self.exceptions, folder)


class PathRules:
    """For the calls of one line, which share a limit on how much of the disk is looked at."""

    __slots__ = ("rules", "places", "entries_left")

    def __init__(self, context: "Context", places: Places) -> None:
        self.rules = [PathRule(rule, places, context.cwd) for rule in context.settings.rules if rule.access]
        self.places = places
        self.entries_left = MOST_ENTRIES

    def findings(self, call: Call, searches_as: Call | None = None) -> list[Finding]:
        """`searches_as` is the command that a tool's search amounts to."""
        found: dict[PathRule, Finding] = {}
        for kind, path in dict.fromkeys(self._routes(call)):
            is_reading = kind in (READ, READ_TREE)
            rules = [rule for rule in self.rules if rule not in found and rule.is_about(kind, call)]
            for reached in self._reached(searches_as or call, kind, path, rules) if rules else ():
                self.entries_left -= _ENTRIES_A_MATCH * len(rules)
                for rule in [rule for rule in rules if rule.covers(reached)]:
                    is_named = reached == path or not is_reading or rule.source.message
                    found[rule] = Finding(as_rule(rule.source), call, shown(reached), "" if is_named else _LEAVE_OUT)
                    rules.remove(rule)
                if not rules:
                    break
            if self.entries_left < 0 and rules:
                # A person may decide then, except on what the machine's policy denies.
                strict = [rule for rule in self.rules if (rule.source.source, rule.source.action) == (MACHINE, DENY)]
                doubt = f"too many paths to rule that out in {shown(path)}"
                unsure = Finding(as_rule((strict or rules)[0].source), call, doubt)
                unsure.class_, unsure.instead = FORBIDDEN if strict else HELD, "Name fewer files, or smaller folders."
                return [*found.values(), unsure]
        return list(found.values())

    def _routes(self, call: Call) -> "Iterator[tuple[AccessKind, str]]":
        """Each path both as it is written and as its links lead."""
        for access in call.accesses:
            yield from ((access.kind, path) for path in access.places)
            if ".." not in access.path.split("/") and FOUND not in access.path:
                yield READ if access.kind in (READ, READ_TREE) else WRITE, _tidy(access.path)
        yield from ((READ_TREE, real_path(folder)) for folder in searched_by_git(call))
        kind = WRITE if writes_inline(call) else READ
        for word in named_paths(call):
            located = call.locate(self.places.home + word[1:] if word.startswith("~/") else word)
            matches: list[str] = []
            if is_glob(word) and UNKNOWN not in located:
                matches, self.entries_left = expand_glob(located, self.entries_left)
            for path in (located, *matches):
                if may_be_a_file(word, path):
                    yield from ((kind, each) for each in (_tidy(path), path if UNKNOWN in path else real_path(path)))

    def _reached(self, call: Call, kind: "AccessKind", path: str, rules: list[PathRule]) -> "Iterator[str]":
        """The path, and those below it that the call gets at and a rule may cover."""
        if self.places.zone(self.places.comparable(path)) == STREAM:
            return
        folder, found, _ = path.partition(f"/{FOUND}")
        is_tree = kind in (READ_TREE, DELETE_TREE, MOVE)
        yield folder
        if UNKNOWN in folder or not (found or is_tree) or not any(rule.may_cover_below(folder) for rule in rules):
            return
        covered = self._below(folder, rules, TreeFilter(call) if kind == READ_TREE else None)
        is_found = path.endswith(FOUND) or call.name == "find"
        yield from self._selected(call, list(covered), is_tree) if is_found else covered

    def _selected(self, call: Call, covered: list[str], takes_trees: bool) -> "Iterator[str]":
        """Of the `covered` paths, those that the finds behind the call hand to it."""
        from verzeta_cli.policy.selection import read_searches, searches_behind

        searches = read_searches(searches_behind(call)[0]) if covered else []
        if not searches:
            yield from covered
        at_or_below: dict[str, list[str]] = {}
        for path in covered:
            for place in (path, *_ancestors(path)):
                at_or_below.setdefault(place, []).append(path)
        for search in searches:
            for path, _ in search.select(self._goes_on, at_or_below.__contains__):
                yield from at_or_below.get(path, ()) if takes_trees else [path]

    def _goes_on(self) -> bool:
        self.entries_left -= _ENTRIES_A_MATCH
        return self.entries_left >= 0

    def _below(self, top: str, rules: list[PathRule], filter: TreeFilter | None) -> "Iterator[str]":
        is_candidate = _name_test(rules)
        pending = [(top, False)]
        for folder, is_covered in pending:  # breadth first: what matters most lies near the top
            if self.entries_left < 0:
                return
            entries = _entries_of(folder) if any(rule.may_cover_below(folder) for rule in rules) else []
            self.entries_left -= len(entries)
            for name, is_folder in entries:
                if (is_folder or is_covered or is_candidate(name)) and (not filter or filter.reads(name, is_folder)):
                    path = f"{folder.rstrip('/')}/{name}"
                    is_hit = bool(is_covered or is_candidate(name)) and any(rule.covers(path) for rule in rules)
                    if is_hit and not (filter and is_folder):  # a reader gets nothing from a folder but its files
                        yield path
                    if is_folder:
                        pending.append((path, is_hit))


def _ancestors(path: str) -> "Iterator[str]":
    while path := path.rpartition("/")[0]:
        yield path


def _covers(globs: list[PathGlob], path: str) -> bool:
    return any(glob.covers(path) for glob in globs)


def _name_test(rules: list[PathRule]) -> "Callable[[str], object]":
    """A quick test that every name passes at which a rule begins to cover."""
    import fnmatch
    import re

    names = {glob.last_name for rule in rules for glob in rule.globs}
    return re.compile("|".join(fnmatch.translate("*" if "[" in name else name) for name in names), re.I).match


def _entries_of(folder: str) -> list[tuple[str, bool]]:
    try:
        with os.scandir(folder) as entries:
            return [(entry.name, entry.is_dir(follow_symlinks=False)) for entry in entries]
    except (OSError, ValueError):
        return []


def _tidy(path: str) -> str:
    return os.path.normpath(path).replace(os.sep, "/")
