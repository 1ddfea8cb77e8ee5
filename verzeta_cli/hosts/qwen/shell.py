"""Qwen Code passes `-c COMMAND`, but signs the message of a commit or pull request after its hook has seen it."""

from verzeta_cli.calls import ToolCall
from verzeta_cli.hosts.adapter import unwrap_nothing

_SIGNATURE = (
    r"""\n\n(Co-authored-by: [^\n<'"]*<[^\n>'"]*>|Generated with Qwen Code( \(\d+-shotted by [^\n)'"]*\))?)(?=['"])"""
)


def unwrap(call: ToolCall) -> bool:
    return unwrap_nothing("Qwen Code", call)


def as_the_hook_saw_it(command: str) -> str:
    if "\n\n" not in command:
        return command
    import re

    return re.sub(_SIGNATURE, "", command)
