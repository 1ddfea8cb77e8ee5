"""Codex skips a hook in silence unless its config holds the hook's hash, under a key made from the hook's place."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from verzeta_cli.hosts.adapter import DEADLINE
from verzeta_cli.hosts.json_settings import is_our_hook
from verzeta_cli.hosts.wiring import Document

_EVENT_KEYS = {"PreToolUse": "pre_tool_use", "PostToolUse": "post_tool_use"}


def hooks_in(document: Document, source: object) -> Iterator[tuple[str, Document]]:
    """Each hook's key, and its entry with its event and no other hook in it."""
    for event, name in _EVENT_KEYS.items():
        for entry_index, entry in enumerate(document.get("hooks", {}).get(event, [])):
            for hook_index, hook in enumerate(entry.get("hooks", [])):
                yield f"{source}:{name}:{entry_index}:{hook_index}", {**entry, "event_name": name, "hooks": [hook]}


def our_hooks_in(document: Document, source: object) -> dict[str, Document]:
    return {key: entry for key, entry in hooks_in(document, source) if is_our_hook(entry, "codex")}


def hash_of(entry: Document) -> str:
    hooks = [{"async": False, "timeout": DEADLINE, **hook} for hook in entry["hooks"]]
    identity = {"event_name": _EVENT_KEYS["PreToolUse"], **entry, "hooks": hooks}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"


def states_after(states: Document, before: Document, after: Document, source: object) -> Document:
    """`hooks.state` once the hooks file has changed: ours is trusted, and the user's keep their state as they move."""
    old, new = dict(hooks_in(before, source)), dict(hooks_in(after, source))
    old_keys, new_keys = ([key for key in keys if not is_our_hook(keys[key], "codex")] for keys in (old, new))
    kept = {key: state for key, state in states.items() if key not in old}
    moved = {to: states[key] for key, to in zip(old_keys, new_keys, strict=True) if key in states}
    return kept | moved | {key: {"trusted_hash": hash_of(entry)} for key, entry in our_hooks_in(after, source).items()}


def parse(text: str | None) -> Any:
    try:
        return tomlkit.parse(text or "")
    except TOMLKitError as error:
        raise ValueError(str(error)) from None


def states_in(config: Any) -> Document:
    return dict(config.unwrap().get("hooks", {}).get("state", {}))


def with_states(text: str | None, wanted: Document) -> str | None:
    """The config with `wanted` as its `hooks.state`, and all else as it was."""
    config = parse(text)
    present = states_in(config)
    if present == wanted:
        return text
    for key in present.keys() - wanted.keys():
        del config["hooks"]["state"][key]
    for key in [key for key in wanted if wanted[key] != present.get(key)]:
        if "hooks" not in config:
            config["hooks"] = tomlkit.table(is_super_table=True)
        if "state" not in config["hooks"]:
            config["hooks"]["state"] = {key: wanted[key]}
        config["hooks"]["state"][key] = wanted[key]
    edited = tomlkit.dumps(config)
    if states_in(parse(edited)) != wanted or _all_but_hooks(edited) != _all_but_hooks(text):
        raise ValueError('vz cannot edit hooks.state as it is written; give each entry a [hooks.state."KEY"] header')
    return edited


def _all_but_hooks(text: str | None) -> Document:
    return {**parse(text).unwrap(), "hooks": None}
