"""What a line would do: its calls, and what each call touches or starts. Facts only; the policy judges them."""

from verzeta_cli.shell.values import FOUND, UNKNOWN, base_name, join_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Literal, TypeAlias

    AccessKind = Literal["read", "read tree", "write", "write into", "alter", "move", "delete", "delete tree"]
    DoubtKind = Literal[
        "unreadable", "over limit", "unread script", "piped program", "downloaded program", "built code",
        "unknown program", "fork bomb",
    ]  # fmt: skip
    Source = Literal["inherited", "pipe", "file", "inline"]
    Step: TypeAlias = "RunProgram | RunShell | Interpret | Fill | Link"  # what a call does and the tracer follows up

# How a call touches a path.
READ: "AccessKind" = "read"
READ_TREE: "AccessKind" = "read tree"  # the content of everything below it: grep -r, tar c, cp -r
WRITE: "AccessKind" = "write"  # creates, changes or replaces it
WRITE_INTO: "AccessKind" = "write into"  # puts entries with unknown names in this folder: tar x -C, git clone
ALTER: "AccessKind" = "alter"  # its mode, owner or attributes
MOVE: "AccessKind" = "move"  # takes it away under another name
DELETE: "AccessKind" = "delete"
DELETE_TREE: "AccessKind" = "delete tree"

# Why code cannot be checked.
UNREADABLE: "DoubtKind" = "unreadable"
OVER_LIMIT: "DoubtKind" = "over limit"
UNREAD_SCRIPT: "DoubtKind" = "unread script"
PIPED_PROGRAM: "DoubtKind" = "piped program"
DOWNLOADED_PROGRAM: "DoubtKind" = "downloaded program"
BUILT_CODE: "DoubtKind" = "built code"
UNKNOWN_PROGRAM: "DoubtKind" = "unknown program"
FORK_BOMB: "DoubtKind" = "fork bomb"
SCRIPTS_TOO_LONG = "the limit is 1 MiB for the scripts of one line"

# Where a stream comes from.
INHERITED: "Source" = "inherited"
PIPE: "Source" = "pipe"  # also <(…)
FILE: "Source" = "file"
INLINE: "Source" = "inline"  # a heredoc or here-string


class Stream:
    """What a call reads on stdin, or what it prints."""

    __slots__ = ("source", "text", "path", "downloaded")

    def __init__(self, source: "Source", text: str = UNKNOWN, path: str = "", downloaded: bool = False) -> None:
        self.source = source
        self.text = text
        self.path = path  # for FILE
        self.downloaded = downloaded


NO_INPUT = Stream(INHERITED)
DOWNLOADED = Stream(PIPE, downloaded=True)
PRINTED_INSIDE = Stream(PIPE)  # the output of a call whose inner commands have each reported their own


class Channel:
    """What carries output elsewhere than to the caller: a pipe, a substitution, or with no readers a file."""

    __slots__ = ("writers", "readers", "is_words")

    def __init__(self, is_words: bool = False) -> None:
        self.writers: list[Call] = []
        self.readers: list[Call] = []
        self.is_words = is_words  # the readers get it as arguments, not on stdin


class Access:
    __slots__ = ("kind", "path", "places", "fresh", "keeps_content")

    def __init__(self, kind: "AccessKind", path: str) -> None:
        self.kind = kind
        self.path = path  # absolute or starting with UNKNOWN, and not normalised
        self.places: list[str] = []  # the path with its links followed, then whatever a glob matches
        self.fresh = False  # in a folder that this line made with mktemp
        self.keeps_content = False  # a write that only appends, or sets times

    @property
    def destroys(self) -> bool:
        """Whether what the file held is gone afterwards."""
        return self.kind in (DELETE, DELETE_TREE) or (self.kind == WRITE and not self.keeps_content)


class Doubt:
    """Something that makes a call impossible to check."""

    __slots__ = ("kind", "detail")

    def __init__(self, kind: "DoubtKind", detail: str = "") -> None:
        self.kind = kind
        self.detail = detail


class RunProgram:
    __slots__ = ("inner", "runner", "clean_environment")

    def __init__(self, inner: "Call", runner: bool, clean_environment: bool) -> None:
        self.inner = inner
        self.runner = runner
        self.clean_environment = clean_environment


class Recipe:
    """Code that a package.json or a Makefile holds under a name."""

    __slots__ = ("file", "is_default")

    def __init__(self, file: str, is_default: bool = False) -> None:
        self.file = file
        self.is_default = is_default  # a bare `make` runs it


class RunShell:
    __slots__ = ("code", "cwd", "embedded", "recipe")

    def __init__(self, code: str, cwd: str, embedded: bool, recipe: Recipe | None = None) -> None:
        self.code = code
        self.cwd = cwd
        self.embedded = embedded
        self.recipe = recipe


class Interpret:
    __slots__ = ("path",)

    def __init__(self, path: str) -> None:
        self.path = path


class Fill:
    """The content that a file gets, for a later call that runs it."""

    __slots__ = ("path", "content")

    def __init__(self, path: str, content: Stream) -> None:
        self.path = path
        self.content = content


class Link:
    __slots__ = ("path", "target")

    def __init__(self, path: str, target: str) -> None:
        self.path = path
        self.target = target


def no_texts(path: str) -> list[str]:
    return []


def no_environment(inherited: bool) -> "Mapping[str, str]":
    return {}


class Call:
    """One simple command, expanded. A program's handler describes it through the methods below."""

    __slots__ = (
        "argv", "name", "cwd", "text", "stdin", "variables", "script", "origin", "runner", "is_function",
        "tool", "accesses", "doubts", "steps", "output", "outlet", "inlets", "shown", "code", "texts_of",
        "environment", "recipe", "line",
    )  # fmt: skip

    def __init__(self, argv: list[str], cwd: str, text: str, stdin: Stream = NO_INPUT) -> None:
        self.argv = argv  # empty for bare assignments and redirects
        self.name = base_name(argv[0]) if argv else ""
        self.cwd = cwd
        self.text = text  # the simple command that it came from, as written
        self.stdin = stdin
        self.variables: dict[str, str] = {}  # assigned by or for this call: A=1 make, env A=1, export A=1
        self.script: str | None = None  # the script on disk that it stands in; "" for code that the line brings
        self.origin = ""  # in a script: the part of the line that starts it
        self.runner = ""  # the npx or uv that starts it; the allow-list does not apply there
        self.recipe: Recipe | None = None  # that it stands in
        self.is_function = False
        self.tool = "Bash"  # another tool's call has no words, only its input as text and what it touches
        self.line: list[Call] = []  # every call of its line, in order
        self.accesses: list[Access] = []
        self.doubts: list[Doubt] = []
        self.steps: list[Step] = []
        self.output: Stream | None = None  # None: not known
        self.outlet: Channel | None = None  # None: the caller sees what it prints
        self.inlets: tuple[Channel, ...] = ()
        self.shown: Mapping[str, str] = {}  # the variables whose whole values it prints, if it prints its arguments
        self.code: tuple[str, str] | None = None  # the language and the text of a program that the line writes out
        self.texts_of: Callable[[str], list[str]] = no_texts  # what a file may hold, given its located path
        # For its handler: the variables that the line exports to it, or with True all of them.
        self.environment: Callable[[bool], Mapping[str, str]] = no_environment

    @property
    def args(self) -> list[str]:
        return self.argv[1:]

    def locate(self, path: str) -> str:
        return join_path(self.cwd, path)

    def places(self, *kinds: "AccessKind") -> list[str]:
        return [path for access in self.accesses if access.kind in kinds for path in access.places]

    def touches(self, kind: "AccessKind", *paths: str, keeps_content: bool = False) -> None:
        for path in paths:
            if path:
                # Deleting whatever a search finds is recursive, with or without -r.
                sweeping = kind == DELETE and FOUND in path
                self.accesses.append(Access(DELETE_TREE if sweeping else kind, self.locate(path)))
                self.accesses[-1].keeps_content = keeps_content

    def runs(
        self,
        argv: list[str],
        *,
        cwd: str = "",
        variables: dict[str, str] | None = None,
        stdin: Stream | None = None,
        runner: bool = False,
        clean_environment: bool = False,
    ) -> None:
        """It starts another program, which gets this call's folder and stdin unless told otherwise."""
        if argv:
            inner = Call(argv, self.locate(cwd) if cwd else self.cwd, self.text, stdin or self.stdin)
            inner.variables = variables or {}
            self.steps.append(RunProgram(inner, runner, clean_environment))

    def runs_shell(self, code: str, *, cwd: str = "", embedded: bool = False, recipe: Recipe | None = None) -> None:
        """It hands `code` to a shell. `embedded` code was found in another language, and counts as a script."""
        self.steps.append(RunShell(code, self.locate(cwd) if cwd else self.cwd, embedded, recipe))

    def interprets(self, path: str) -> None:
        """It runs a file, or stdin for "-", as a program in a language other than shell."""
        self.steps.append(Interpret(path if path == "-" else self.locate(path)))

    def fills(self, path: str, content: Stream, appends: bool = False) -> None:
        """It writes `content` to `path`: stdin for tee, a FILE stream for a copy, a downloaded one for curl."""
        self.touches(WRITE, path, keeps_content=appends)
        self.steps.append(Fill(self.locate(path), content))

    def links(self, path: str, target: str) -> None:
        """It makes `path` a symbolic link."""
        self.steps.append(Link(self.locate(path), target))

    def prints(self, text: str) -> None:
        self.output = Stream(PIPE, text)

    def doubt(self, kind: "DoubtKind", detail: str = "") -> None:
        self.doubts.append(Doubt(kind, detail))
