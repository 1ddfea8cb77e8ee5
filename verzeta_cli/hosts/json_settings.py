"""Edits a host's JSON settings, keeping all else in the file."""

import copy
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from verzeta_cli.hosts.wiring import Change, Document

_BOM = "\ufeff"
_STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)


def json_change(path: Path, edit: Callable[[Document], None]) -> Change:
    """`edit` changes the document in place. A file with comments is not JSON, and is left alone."""

    def edit_text(text: str | None) -> str | None:
        before = parse(text)
        document = copy.deepcopy(before)
        try:
            edit(document)
        except (AttributeError, TypeError) as error:
            raise ValueError(f"a setting has an unexpected type ({error})") from None
        return text if document == before else _in_style_of(text or "", document)

    return Change(path, edit_text)


def parse(text: str | None) -> Document:
    document = json.loads((text or "").removeprefix(_BOM).strip() or "{}", object_pairs_hook=_without_repeats)
    if not isinstance(document, dict):
        raise ValueError("it does not hold a JSON object")
    return document


def read(path: Path, *, with_comments: bool = False) -> Document:
    """As a host does, where the last of two equal keys counts. Empty if the file is missing or cannot be parsed."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        document = json.loads(without_comments(text) if with_comments else text)
    except (OSError, ValueError):
        return {}
    return document if isinstance(document, dict) else {}


def without_comments(text: str) -> str:
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or " ", text)


def value_at(document: Any, key: str) -> Any:
    """None if the dotted key is not there. An empty one names the whole."""
    for name in filter(None, key.split(".")):
        document = document.get(name) if isinstance(document, dict) else None
    return document


def is_damaged(path: Path, host: str, with_comments: bool) -> bool:
    """Whether the file holds our hook, and is no longer JSON."""
    try:
        text = path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return False
    return not read(path, with_comments=with_comments) and _names_our_hook(text, host)


def is_our_hook(entry: object, host: str) -> bool:
    """Whether a hook entry, in any host's shape, runs `vz hook HOST`."""
    return _names_our_hook(json.dumps(entry), host)


def our_part(entry: Any, host: str) -> Any:
    """The entry less the hooks that the user has put beside ours. None if it does not run vz."""
    if not is_our_hook(entry, host):
        return None
    return (
        {**entry, "hooks": [each for each in entry["hooks"] if is_our_hook(each, host)]} if "hooks" in entry else entry
    )


def add_hooks(document: Document, entries: dict[str, list[Document]]) -> None:
    for event, ours in entries.items():
        document.setdefault("hooks", {}).setdefault(event, []).extend(ours)


def _names_our_hook(text: str, host: str) -> bool:
    words = " ".join(re.findall(r"[^\s\"',:\[\]]+", re.sub(r'"\w+":', "", text)))
    return re.search(rf"(^|[ /])vz hook {host}\b", words) is not None


def set_hook(document: Document, event: str, host: str, entry: Document | None, key: str = "hooks") -> None:
    """Make `entry` our one entry for the event, or remove ours for None. The user's own stay as they are.

    The events stand under `key`, or with an empty one at the top.
    """
    entries = (document.get(key, {}) if key else document).get(event, [])
    if not isinstance(entries, list):
        raise ValueError(f"its {event} is not a list")
    if [each for each in entries if is_our_hook(each, host)] == ([entry] if entry else []):
        return
    kept = [rest for each in entries if (rest := _without_ours(each, host))] + ([entry] if entry else [])
    hooks = document.setdefault(key, {}) if key else document
    hooks[event] = kept
    if not kept:
        del hooks[event]
    if key and not hooks:
        del document[key]


def _without_ours(entry: Any, host: str) -> Any:
    if not is_our_hook(entry, host):
        return entry
    others = [hook for hook in entry.get("hooks", []) if not is_our_hook(hook, host)]
    return {**entry, "hooks": others} if others else None


def _without_repeats(pairs: list[tuple[str, Any]]) -> Document:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a key stands twice in one object, and rewriting the file would drop one")
    return dict(pairs)


def _in_style_of(text: str, document: Document) -> str:
    indent = re.search(r"^[ \t]+(?=\")", text, re.MULTILINE)
    written = json.dumps(document, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
    written = written.encode(errors="backslashreplace").decode()  # half a surrogate pair stays an escape
    return _BOM * text.startswith(_BOM) + written.replace("\n", "\r\n" if "\r\n" in text else "\n")
