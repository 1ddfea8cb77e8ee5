"""find and fd: what they find, and what they do with it."""

import os

from verzeta_cli.shell.effects import DELETE_TREE, OVER_LIMIT, WRITE, Call
from verzeta_cli.shell.options import parse_options
from verzeta_cli.shell.programs import EVERYTHING
from verzeta_cli.shell.values import FOUND, UNKNOWN, base_name, join_path

_NOTABLE_NAMES = (".git", ".vz", ".verun")  # folders that matter by name, so FOUND must not hide them
_NOTABLE_FILES = (".env",)
_MAX_WORK = 1 << 22  # start points times characters of expression
_MATCH_ALL = frozenset("* ** ?* *.* ./* */* */** ./** .*/.*".split())
_NAME_TESTS = frozenset("-name -iname -path -ipath -wholename -iwholename".split())
_REGEX_TESTS = ("-regex", "-iregex")
VALUED_TESTS = frozenset(
    "-amin -anewer -atime -Bmin -Bnewer -Btime -cmin -cnewer -context -ctime -flags -fstype -gid -group -ilname -inum "
    "-links -lname -mmin -mnewer -mtime -perm -samefile -size -uid -used -user".split()
)
_PLAIN_TESTS = frozenset("-empty -executable -false -nogroup -nouser".split())
FILE_ACTIONS = ("-fprint", "-fprint0", "-fls", "-fprintf")
EXEC_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
_TESTING_PROGRAMS = ("grep", "egrep", "rg", "test", "[", "cmp")
_FD_FILTERS = "-e --extension -S --size --changed-within --changed-before --newer --older -o --owner"
_FD_VALUED = (
    f"{_FD_FILTERS} -t --type -d --max-depth --min-depth --exact-depth -E --exclude -c --color -j --threads "
    "--max-results --base-directory --search-path --ignore-file --batch-size --format --and"
)


class LetThrough:
    """What the tests so far let through."""

    __slots__ = ("filtered", "notable", "only_files")

    def __init__(self, filtered: bool = False, notable: frozenset[str] = frozenset(), only_files: bool = False) -> None:
        self.filtered = filtered
        self.notable = notable  # paths below a start point that are selected by name
        self.only_files = only_files

    def both(self, other: "LetThrough") -> "LetThrough":
        return LetThrough(
            self.filtered or other.filtered, self.notable | other.notable, self.only_files or other.only_files
        )

    def either(self, other: "LetThrough") -> "LetThrough":
        return LetThrough(
            self.filtered and other.filtered, self.notable | other.notable, self.only_files and other.only_files
        )

    def below(self, start: str) -> list[str]:
        if not self.filtered:
            return [join_path(start, EVERYTHING)]
        notable = sorted(path for path in self.notable if not (self.only_files and path in _NOTABLE_NAMES))
        return [join_path(start, path) for path in (FOUND, *notable)]


class _Group:
    """One level of parentheses in find's expression."""

    __slots__ = ("outer", "negated", "branch", "earlier")

    def __init__(self, outer: LetThrough, negated: bool = False) -> None:
        self.outer = outer
        self.negated = negated
        self.branch = LetThrough()
        self.earlier: LetThrough | None = None  # the branches before the last -o

    def whole(self) -> LetThrough:
        return self.earlier.either(self.branch) if self.earlier else self.branch

    def current(self) -> LetThrough:
        return self.outer.both(self.branch)


class _Find:
    __slots__ = ("call", "starts", "follows", "words", "groups", "depths", "acted", "printed")

    def __init__(self, call: Call, starts: list[str], follows: bool, expression: list[str]) -> None:
        self.call = call
        self.starts = starts
        self.follows = follows
        self.words = iter(expression)
        self.groups = [_Group(LetThrough())]
        self.depths: dict[str, str] = {}
        self.acted = False
        self.printed: list[str] = []

    def walk(self) -> None:
        negated = False
        for word in self.words:
            group = self.groups[-1]
            if word in ("!", "-not"):
                negated = not negated
                continue
            if word == "(":
                self.groups.append(_Group(group.current(), negated))
            elif word == ")" and len(self.groups) > 1:
                self.groups.pop()
                if not group.negated:
                    self.groups[-1].branch = self.groups[-1].branch.both(group.whole())
            elif word in ("-o", "-or", ","):
                group.earlier, group.branch = group.whole(), LetThrough()
            elif (selected := self._test(word) or self._act(word)) and not negated:
                group.branch = group.branch.both(selected)
            negated = False
        printed = self.printed if self.acted else self._found(self.groups[0].whole())
        if printed:
            self.call.prints("".join(path + "\n" for path in printed))

    def _operand(self) -> str:
        return next(self.words, "")

    def _test(self, word: str) -> LetThrough | None:
        if word in _NAME_TESTS:
            return _by_name(self._operand())
        if word in _REGEX_TESTS:
            pattern = self._operand().replace("\\", "").strip("^$")
            return LetThrough() if pattern in (".*", ".+") else _by_name(pattern.replace(".*", "*"))
        if word in ("-type", "-xtype"):
            kinds = self._operand()
            return LetThrough(filtered=not {"f", "d", UNKNOWN} & set(kinds), only_files=kinds == "f")
        if word in VALUED_TESTS or word.startswith("-newer"):
            self._operand()
            return LetThrough(filtered=True)
        if word in ("-maxdepth", "-mindepth", "-regextype"):
            self.depths[word] = self._operand()
            return LetThrough()
        return LetThrough(filtered=True) if word in _PLAIN_TESTS else None

    def _act(self, word: str) -> LetThrough | None:
        if word in EXEC_ACTIONS:
            self.acted = True
            return self._execute(in_folder=word.endswith("dir"))
        if word == "-delete":
            self.call.touches(DELETE_TREE, *self._found(self.groups[-1].current()))
        elif word in ("-print", "-print0"):
            self.printed += self._found(self.groups[-1].current())
        elif word in FILE_ACTIONS:
            self.call.touches(WRITE, self._operand())
        elif word not in ("-printf", "-ls"):
            return None
        if word.endswith("printf"):
            self._operand()
        self.acted = True
        return None

    def _execute(self, in_folder: bool) -> LetThrough:
        from verzeta_cli.shell.programs.batches import fill_template

        template: list[str] = []
        for word in self.words:
            if word == ";" or (word == "+" and template[-1:] == ["{}"]):
                break
            template.append(word)
        items = self._found(self.groups[-1].current())
        if in_folder:
            items = [self.call.locate(item) for item in items]
        for item, argv in zip(items, fill_template(self.call, template, "{}", items), strict=False):
            self.call.runs(argv, cwd=item.replace(EVERYTHING, FOUND) if in_folder else "")
        return LetThrough(filtered=bool(template) and base_name(template[0]) in _TESTING_PROGRAMS)

    def _found(self, selection: LetThrough) -> list[str]:
        if self.depths.get("-mindepth", "0") not in ("0", "1"):
            selection = LetThrough(selection.filtered)
        return [path for start in self.starts for path in (selection.below(start) if self._enters(start) else [start])]

    def _enters(self, start: str) -> bool:
        return self.depths.get("-maxdepth") != "0" and (self.follows or not os.path.islink(self.call.locate(start)))


def split_find(args: list[str]) -> tuple[list[str], bool, list[str]]:
    """The start points, whether links are followed, and the expression."""
    position, follows = 0, False
    while position < len(args) and _is_leading_option(args[position]):
        follows = follows or "H" in args[position] or "L" in args[position]
        position += 2 if args[position] == "-D" else 1
    end = position
    while end < len(args) and not args[end].startswith("-") and args[end] not in ("(", "!"):
        end += 1
    expression = args[end:]
    starts = [UNKNOWN] if "-files0-from" in expression else args[position:end] or ["."]
    return starts, follows or "-follow" in expression, expression


def find(call: Call, name: str) -> None:
    starts, follows, expression = split_find(call.args)
    if sum(len(start) + 16 for start in starts) * sum(map(len, expression)) > _MAX_WORK * 16:
        call.doubt(OVER_LIMIT, "find has more start points and actions than can be checked")
    else:
        _Find(call, starts, follows, expression).walk()


def fd(call: Call, name: str) -> None:
    own, templates = _split_fd_commands(call.args)
    options = parse_options(own, _FD_VALUED)
    pattern = options.operands[0].replace("\\", "").strip("^$") if options.operands else ""
    selection = LetThrough() if pattern in ("", ".", ".*", ".+") else _by_name(pattern)
    selection = selection.both(LetThrough(filtered=options.has(*_FD_FILTERS.split())))
    base = options.value("--base-directory") or ""
    starts = options.operands[1:] + options.values("--search-path") or ["."]
    items = [path for start in starts for path in selection.below(join_path(base, start) if base else start)]
    if not templates:
        call.prints("".join(item + "\n" for item in items))
        return
    from verzeta_cli.shell.programs.batches import fill_template, with_one_placeholder

    if len(templates) * len(items) > _MAX_WORK >> 8:
        call.doubt(OVER_LIMIT, "fd has more start points and commands than can be checked")
        return
    for words in filter(None, templates):
        template = [with_one_placeholder(word) for word in words]
        if not any("{}" in word for word in template):
            template.append("{}")
        for argv in fill_template(call, template, "{}", items):
            call.runs(argv)


def _split_fd_commands(args: list[str]) -> tuple[list[str], list[list[str]]]:
    """fd's own arguments, and each command between -x and `;`."""
    own: list[str] = []
    templates: list[list[str]] = []
    current = own
    for arg in args:
        is_bundle = arg.startswith("-") and arg.endswith(("x", "X")) and not arg[1:-1].strip("HIuasiFgLp")
        if current is own and (is_bundle or arg in ("--exec", "--exec-batch")):
            current = []
            templates.append(current)
        elif current is own and arg.startswith(("--exec=", "--exec-batch=")):
            templates.append([arg.partition("=")[2]])
        elif arg == ";":
            current = own
        else:
            current.append(arg)
    return own, templates


def _is_leading_option(arg: str) -> bool:
    return arg in ("--", "-D") or arg.startswith("-O") or (arg.startswith("-") and not arg[1:].strip("HLPEXdsxf"))


def _by_name(pattern: str) -> LetThrough:
    if pattern in _MATCH_ALL:
        return LetThrough()
    last = base_name(pattern.removesuffix("/*")).lower().lstrip("*")
    stem = last.rstrip("*")
    names = [name for name in _NOTABLE_NAMES if name == stem or (stem != last and stem and name.startswith(stem))]
    names += [name for name in _NOTABLE_FILES if name == stem]
    return LetThrough(True, frozenset(f"{name}/{FOUND}" if pattern.endswith("/*") else name for name in names))
