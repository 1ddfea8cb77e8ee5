"""A host's tools as a table: for each name, how its arguments become a call in vz's terms."""

import json
import os

from verzeta_cli.frozen import Frozen
from verzeta_cli.hosts.adapter import BOOKKEEPING, NEVER, HostCall
from verzeta_cli.shell.values import is_within
from verzeta_cli.system import real_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    # The folders outside the project that a host has its model read, and those where it may also write notes.
    OwnFolders = Callable[[HostCall], tuple[list[str], list[str]]]

# The names under which vz expects a command, paths or an address, or judges nothing.
_RESERVED = ("Bash", "Read", "Glob", "Grep", "LSP", "Edit", "Write", "WebFetch", "WebSearch", "Network", BOOKKEEPING)
_EDITORS = ("Edit", "Write")
_LONGEST_WAIT = 10**9  # seconds; any more could overflow


class Reading(Frozen):
    """This one takes a tool by its own name, so the policy asks about it as about any that it does not know."""

    changes_files: bool = True

    def is_changing(self) -> bool:
        return self.changes_files

    def read(self, call: HostCall, arguments: "Any") -> None:
        call.input = arguments if isinstance(arguments, str) else json.dumps(arguments)


class Harmless(Reading):
    """Plans, questions, and subagents, whose own calls are judged one by one."""

    changes_files: bool = False
    needs_person: bool = False

    def read(self, call: HostCall, arguments: "Any") -> None:
        call.tool, call.needs_person = BOOKKEEPING, self.needs_person


class ShellCommand(Reading):
    """Each field but `per_second` names an argument."""

    text: str = "command"
    folder: str = ""
    reason: str = "description"
    timeout: str = "timeout"
    per_second: int = 1000  # of the timeout's unit
    background: "Callable[[Any], object]" = staticmethod(lambda arguments: False)

    def read(self, call: HostCall, arguments: "Any") -> None:
        call.tool, call.input, call.reason = "Bash", text_in(arguments[self.text]), arguments.get(self.reason)
        call.background = self.background(arguments) is True
        if self.folder and arguments.get(self.folder):
            call.cwd = os.path.normpath(os.path.join(call.cwd, arguments[self.folder]))
        if arguments.get(self.timeout):
            call.timeout = seconds(arguments[self.timeout], self.per_second)


class OnFile(Reading):
    tool: str
    path: str = "file_path"

    def is_changing(self) -> bool:
        return self.tool in _EDITORS

    def read(self, call: HostCall, arguments: "Any") -> None:
        set_paths(call, self.tool, [text_in(arguments[self.path])])


class InFolders(Reading):
    """A search. Both arguments may be absent, or lists."""

    tool: str
    folders: str = "path"
    globs: str = ""
    changes_files: bool = False

    def read(self, call: HostCall, arguments: "Any") -> None:
        folders, globs = texts_in(arguments.get(self.folders)) or [call.cwd], texts_in(arguments.get(self.globs))
        reached = [path for folder in folders for glob in globs for path in reach_of(glob, folder)]
        if self.tool == "Grep":  # its globs match at any depth, so they can only widen it
            reached = folders + [path for path in reached if ".." in path or not path.startswith(tuple(folders))]
            call.globs = globs if len(globs) == 1 and not _may_be_a_list(globs[0]) else []
        set_paths(call, self.tool, reached or folders)


class OnTheWeb(Reading):
    tool: str
    text: str
    changes_files: bool = False

    def read(self, call: HostCall, arguments: "Any") -> None:
        call.tool, call.input = self.tool, arguments[self.text]


class PatchText(Reading):
    """In the format that Codex brought in. It is the whole input, or else the first of these arguments."""

    texts: str

    def read(self, call: HostCall, arguments: "Any") -> None:
        from verzeta_cli.hosts.patch import files_in

        given = [arguments] if isinstance(arguments, str) else [arguments.get(name) for name in self.texts.split()]
        written, call.removed = files_in(text_in(next(filter(None, given), None)))
        set_paths(call, "Edit", written)


class ReadBy(Reading):
    """For a tool that fits none of the others."""

    function: "Callable[[HostCall, Any], None]"

    def read(self, call: HostCall, arguments: "Any") -> None:
        self.function(call, arguments)


ASKS, HARMLESS = Reading(), Harmless()
FOR_A_PERSON = Harmless(needs_person=True)  # also the way into a mode that only a person's answer ends
FETCH, WEB_SEARCH = OnTheWeb(tool="WebFetch", text="url"), OnTheWeb(tool="WebSearch", text="query")


class Toolbox:
    def __init__(self, tools: dict[str, Reading], mcp: str = "", own_folders: "OwnFolders | None" = None) -> None:
        """A key of `tools` may hold several names. `mcp` is a regular expression for the names of MCP tools."""
        self.tools = {name: reading for names, reading in tools.items() for name in names.split()}
        self._mcp, self._own_folders = mcp, own_folders

    def read(self, name: str, arguments: object, cwd: str, payload: "dict[str, Any]", mcp: str | None) -> HostCall:
        """`mcp` is `server:tool`, if the name is that of an MCP tool."""
        if not text_in(name):
            raise ValueError("the tool has no name")
        plain = name if mcp is None else mcp
        call = HostCall(f"other.{plain}" if plain in _RESERVED else plain, "", text_in(cwd), payload)
        (self.tools.get(name, ASKS) if mcp is None else ASKS).read(call, arguments)
        if self._own_folders and call.paths and not call.removed and _are_own(call, *self._own_folders(call)):
            call.tool = BOOKKEEPING
        return call

    def changing(self, *, with_commands: bool) -> str:
        """A regular expression for the tools that can change files."""
        readings = {name: each for name, each in self.tools.items() if each.is_changing()}
        names = [name for name, each in readings.items() if with_commands or not isinstance(each, ShellCommand)]
        return f"^({'|'.join([*names, *filter(None, [self._mcp])])})$"


def mcp_name(name: str, prefix: str = "mcp__", separator: str = "__") -> str | None:
    """`server:tool`, for a host whose names tell where the server's ends."""
    is_mcp = name.startswith(prefix) if prefix else separator in name
    return name.removeprefix(prefix).replace(separator, ":", 1) if is_mcp else None


def mcp_name_among(name: str, servers: "Iterable[str]", separator: str) -> str | None:
    """For a host whose names do not. It writes the separator for each odd character in a server's name."""
    for server in sorted(servers, key=len, reverse=True):
        prefix = "".join(c if c.isascii() and (c.isalnum() or c in "-_") else separator for c in server) + separator
        if name.startswith(prefix):
            return f"{server}:{name.removeprefix(prefix)}"
    return None


def set_paths(call: HostCall, tool: str, paths: list[str]) -> None:
    call.tool, call.paths = tool, list(dict.fromkeys(paths))
    call.input = ", ".join(dict.fromkeys(paths + call.removed))


def reach_of(glob: str, folder: str) -> list[str]:
    """The path up to a glob's first wildcard; also the root, if what follows could lead out of that."""
    wildcard = min((glob.index(mark) for mark in "*?[{(" if mark in glob), default=None)
    if wildcard is None:
        return [os.path.join(folder, os.path.expanduser(glob)) if glob else folder]
    fixed, rest = os.path.dirname(glob[:wildcard]), glob[wildcard:]
    return reach_of(fixed, folder) + (["/"] if ".." in rest or "{/" in rest or ",/" in rest else [])


def leave_worktree(call: HostCall, arguments: "Any") -> None:
    """A host that removes its worktree does so with no shell."""
    if arguments.get("action") != "remove":
        call.tool = BOOKKEEPING
        return
    from verzeta_cli.shell.quoting import join

    call.tool, call.input, call.reaches_shell = "Bash", join(["git", "worktree", "remove", call.cwd]), NEVER


def seconds(amount: float | str, per_second: int) -> float:
    return max(0, min(float(amount) if isinstance(amount, str) else amount, _LONGEST_WAIT * per_second)) / per_second


def text_in(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"expected text, but found {type(value).__name__}")
    return value


def texts_in(value: object) -> list[str]:
    return [text_in(each) for each in (value if isinstance(value, list) else [value] if value else [])]


def slug_of(folder: str) -> str:
    """How hosts name the folder in which they keep their files for a project."""
    return "".join(c if c.isascii() and c.isalnum() else "-" for c in folder)


def _are_own(call: HostCall, readable: list[str], writable: list[str]) -> bool:
    """A host may run other files than notes that lie in its folders. One that ends with a slash takes any file."""
    for path in call.paths:
        real = real_path(os.path.join(call.cwd, os.path.expanduser(path)))
        folders = readable + writable
        if call.tool in _EDITORS:
            folders = [folder for folder in writable if real.endswith(".md") or folder.endswith("/")]
        if ".." in path or not any(is_within(real, folder.rstrip("/")) for folder in folders):
            return False
    return True


def _may_be_a_list(glob: str) -> bool:
    """A host may split one at a space, or at a comma outside braces."""
    return " " in glob or "," in glob.partition("{")[0] + glob.partition("}")[2]
