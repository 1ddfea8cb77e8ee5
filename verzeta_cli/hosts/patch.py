"""Codex's patches, which other hosts have taken over: the files that one touches, and Codex's own shell form."""

import os

from verzeta_cli.errors import VzError
from verzeta_cli.state.locations import state_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from verzeta_cli.hosts.adapter import HostCall

_ADD, _UPDATE, _DELETE, _MOVE = "*** Add File", "*** Update File", "*** Delete File", "*** Move to"
_MARKERS = ("*** Begin Patch", "*** End Patch", "*** End of File")
_HEREDOC = (
    r"""[ \n]*(?:cd +(?P<folder>[\w./][\w./+-]*|'[^'\n]+'|"[^"$`\\\n]+") *&& *)?"""
    r"""apply_?patch *<< *(?P<quote>['"]?)(?P<end>\w+)(?P=quote) *\n(?P<patch>.*)\n(?P=end)(?:\n[ \n]*)?"""
)


def files_in(patch: str) -> tuple[list[str], list[str]]:
    """Those written, and those deleted or moved away."""
    written: list[str] = []
    removed: list[str] = []
    for line in patch.split("\n"):
        header, _, path = line.strip().partition(": ")  # Codex takes an indented header too
        if header not in (_ADD, _UPDATE, _DELETE, _MOVE):
            if line.startswith("***") and header not in _MARKERS:
                raise VzError(f"the patch has a line that vz does not know: {line[:80]!r}")
            continue
        if path != path.lstrip():
            raise VzError(f"a path in the patch starts with a space: {path[:80]!r}")
        # JavaScript trims some invisible characters that Python keeps, which could turn a relative path absolute.
        if not path.isprintable():
            raise VzError(f"a path in the patch has an invisible character: {path[:80]!a}")
        if header == _MOVE:
            removed += written[-1:]
        (removed if header == _DELETE else written).append(path)
    if not (written or removed):
        raise VzError("the patch names no file")
    return written, removed


def in_heredoc(command: str) -> tuple[str, str] | None:
    """The folder and the patch, if the whole command is `[cd FOLDER &&] apply_patch <<EOF … EOF`."""
    import re

    form = re.fullmatch(_HEREDOC, command, re.DOTALL)
    if form is None or form["end"] in form["patch"].split("\n"):
        return None
    if not form["quote"] and re.search(r"[$`\\]", form["patch"]):
        raise VzError("a shell would expand parts of this patch. Write <<'EOF', or use the apply_patch tool")
    folder = form["folder"] or "."
    return folder[1:-1] if folder[0] in "'\"" else folder, form["patch"]


def remember_admitted(call: "HostCall", patch: str) -> None:
    """Codex shows a heredoc's patch to the hook twice, as a command and then as a patch. It counts once."""
    from verzeta_cli.state.private_files import make_private_folder, replace_file

    note = _note_path(call.payload.get("tool_use_id"))
    make_private_folder(os.path.dirname(note))
    replace_file(note, _identity(call, patch), durable=False)


def was_admitted(call: "HostCall", patch: str) -> bool:
    """True once after `remember_admitted`, for the same patch in the same folder and tool call."""
    try:
        with open(_note_path(call.payload["parent_tool_use_id"]), "rb") as note:
            identity = note.read()
        os.unlink(note.name)
    except (KeyError, OSError):
        return False
    return identity == _identity(call, patch)


def _note_path(call_id: object) -> str:
    name = "".join(filter(str.isalnum, str(call_id)))
    return f"{state_folder()}/handoff/codex-patch-{name[:160]}"


def _identity(call: "HostCall", patch: str) -> bytes:
    return ascii({"format": 1, "folder": os.path.realpath(call.cwd), "patch": patch.strip()}).encode()
