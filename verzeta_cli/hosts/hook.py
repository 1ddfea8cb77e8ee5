"""`vz hook AGENT`: one tool call in on stdin, and one answer out, in the host's own format."""

import json
import os
import time

from verzeta_cli import gate, system
from verzeta_cli.calls import ASKED, AUTO, BY_SHIM, Admission, Caller
from verzeta_cli.errors import HOOK_FAILED, VzError, as_vz_error
from verzeta_cli.hosts import HOSTS, arrivals, load
from verzeta_cli.hosts.adapter import (
    AFTER,
    AFTER_DEADLINE,
    APPROVE,
    BLOCK,
    BOOKKEEPING,
    DEADLINE,
    IF_CONFINED,
    IF_WIRED,
    PASS,
    PROMPT,
    SURELY,
    WITH_SHELL,
    as_adapted,
)
from verzeta_cli.policy.verdict import UNATTENDED
from verzeta_cli.state.project import project_around

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    from verzeta_cli.hosts.adapter import HookAdapter, HostCall

    Parsed = TypeVar("Parsed")

CURSORS_MARK = (
    "cursor_version"  # in each of Cursor's calls, also to the hooks that it takes from Claude Code's settings
)
_AFTER_EVENTS = ("PostToolUse", "PostToolUseFailure", "AfterTool", "postToolUse", "postToolUseFailure")
NOBODY_THERE = (
    "vz: this run is unattended, so nobody is there to answer or to approve a plan. Decide for yourself, go on with "
    "what you can, and say what you decided when you finish."
)
MAX_PAYLOAD = 16 * 2**20  # a Write tool's holds the whole file
BAD_INPUT = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
# Hosts run the call when a hook times out. These are shares of the host's deadline.
_HOLD_SHARE, _GIVE_UP_SHARE = 0.8, 0.9


def run_hook(words: list[str], caller: Caller, text: str | None = None) -> int:
    """The exit status. A verdict is an answer on stdout with status 0, and any failure blocks.

    After a call there is nothing to block, and a failure is passed over: the call's step then ends at the next one.
    `text` is the input, if it has been read already.
    """
    adapter: HookAdapter | None = None
    is_after = False
    try:
        host = _host_named(words)
        adapter, is_after = load(host, "hook"), AFTER in words
        assert adapter is not None
        deadline = AFTER_DEADLINE if is_after else getattr(adapter, "DEADLINE", DEADLINE)
        stopped = VzError("the hook was stopped before it had an answer", HOOK_FAILED)
        system.give_up_after(deadline * _GIVE_UP_SHARE, stopped)
        payload, read = _parsed(host, json.loads, text or _input()), adapter.read_call
        if host == "claude" and isinstance(payload, dict) and CURSORS_MARK in payload:
            host, adapter = "cursor", (cursor := load("cursor", "hook"))
            read = cursor.read_borrowed_call
        arrivals.note(host, arrivals.HOOK, caller.run)
        call = _parsed(host, lambda given: _checked(read(given)), payload)
        is_after = is_after or payload.get("hook_event_name") in _AFTER_EVENTS
        if call.tool != BOOKKEEPING:
            caller = _as_host(host, call, as_adapted(adapter, caller))
            _find_runner(call, caller, is_wired=WITH_SHELL in words)
        if is_after:
            _finish(host, call, caller)
            return 0
        answer, reason = PASS, ""
        if call.needs_person or call.is_at_prompt:
            answer, reason = _in_place_of_a_person(call, _as_host(host, call, caller))
        elif call.tool != BOOKKEEPING:
            answer, reason = _answer_for(_admit(host, adapter, call, caller, deadline))
        _print(adapter.write_answer(answer, reason, call))
    except (Exception, KeyboardInterrupt) as error:
        if is_after:
            return 0
        reason = f"vz: the call was blocked, since it could not be judged: {as_vz_error(error)}"
        system.tell(reason)
        try:
            _print(adapter and adapter.write_answer(BLOCK, reason, None))
        except Exception:
            pass  # the status and stderr block it without this
        return HOOK_FAILED
    finally:
        system.cancel_giving_up()
    return 0


def _host_named(words: list[str]) -> str:
    names = [word for word in words if word not in (WITH_SHELL, AFTER)]
    if len(names) != 1 or names[0] not in HOSTS:
        raise VzError(f"usage: vz hook AGENT [{WITH_SHELL}] [{AFTER}], where AGENT is one of {', '.join(HOSTS)}")
    return names[0]


def _input() -> bytes:
    with open(0, "rb", closefd=False) as stdin:
        payload = stdin.read(MAX_PAYLOAD + 1)
    if len(payload) > MAX_PAYLOAD:
        raise VzError(f"it is over the limit of {MAX_PAYLOAD >> 20} MiB. Do the work in smaller parts.")
    return payload


def _parsed(host: str, parse: "Callable[[Any], Parsed]", given: object) -> "Parsed":
    try:
        return parse(given)
    except BAD_INPUT as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else f"{type(error).__name__}: {error}"
        raise VzError(f"the input is not a tool call from {host} ({cause})") from None


def _checked(call: "HostCall") -> "HostCall":
    if not all(isinstance(text, str) for text in (call.tool, call.input, call.cwd, *call.paths, *call.removed)):
        raise TypeError("a field that must be text is not")
    return call


def _find_runner(call: "HostCall", caller: Caller, *, is_wired: bool) -> None:
    """Will the call meet the gate again, in vz's shell or vz's MCP server?"""
    if call.tool == "Bash":
        reaches = call.reaches_shell == SURELY or (is_wired and call.reaches_shell == IF_WIRED)
        if is_wired and call.reaches_shell == IF_CONFINED:
            settings = gate.context_for(caller, as_shell=True).settings
            reaches = settings.protect or settings.sandbox
        call.run_by = BY_SHIM if reaches else call.run_by
    elif call.tool.startswith("vz:"):
        from verzeta_cli.hosts.servers import is_served_by_vz
        from verzeta_cli.policy.rules.tools import MCP

        judged = gate.judged(call, caller)
        is_unopposed = judged.is_admitted or (judged.decision == ASKED and judged.verdict.deciding.rule is MCP)
        if is_unopposed and is_served_by_vz(call.tool, judged.context.project):
            call.tool = BOOKKEEPING


def _finish(host: str, call: "HostCall", caller: Caller) -> None:
    if call.run_by != BY_SHIM and call.tool != BOOKKEEPING:
        gate.finish_hosts_call(call, caller)
    elif call.reaches_shell == SURELY and not call.background and "error" not in call.payload:
        from verzeta_cli.hosts import handoff

        if handoff.discard(host, call.input, caller.folder):
            arrivals.note(host, arrivals.PAST_SHELL)


def _admit(host: str, adapter: "HookAdapter", call: "HostCall", caller: Caller, deadline: float) -> Admission:
    call.reason = call.reason if isinstance(call.reason, str) else None
    try:
        call.tokens = tokens if isinstance(tokens := adapter.tokens_used(call), int) else None  # type: ignore[attr-defined]
    except BAD_INPUT:
        pass  # it has none, or a transcript in a new shape, which is no reason to stop the call
    hold_until = time.monotonic() + deadline * _HOLD_SHARE
    call.is_cancelled = lambda: time.monotonic() > hold_until
    if call.run_by != BY_SHIM:
        return gate.admit(call, caller)
    from verzeta_cli.hosts import handoff

    handoff.discard(host, call.input, caller.folder)
    admission = gate.admit(call, caller)
    if admission.goes_on:
        handoff.leave(host, admission)
    return admission


def _as_host(host: str, call: "HostCall", caller: Caller) -> Caller:
    """In the call's folder. The project is the one that the host was started in, so that a `cd` does not move it."""
    if not (os.path.isdir(call.cwd) and os.access(call.cwd, os.X_OK)):
        raise VzError(f"the call's folder, {call.cwd!r}, cannot be entered")
    start = call.started_in or caller.environment.get(f"{host.upper()}_PROJECT_DIR", "")
    project = caller.project or ((project_around(start) or start) if os.path.isabs(start) else None)
    return caller.replace(folder=system.real_path(call.cwd)).naming(project, caller.agent or host)


def _in_place_of_a_person(call: "HostCall", caller: Caller) -> tuple[str, str]:
    """At this level vz's own asks never go to the host's prompt, so what has come that far is allowed."""
    if gate.context_for(caller, as_shell=True).settings.trust != UNATTENDED:
        return PASS, ""
    return (BLOCK, NOBODY_THERE) if call.needs_person else (APPROVE, "")


def _answer_for(admission: Admission) -> tuple[str, str]:
    if not admission.goes_on:
        return BLOCK, admission.refusal.rstrip()
    if admission.is_prompted:
        from verzeta_cli.policy.refusal import refusal_text

        return PROMPT, refusal_text(admission.verdict, "needs approval", "\n".join(admission.no_undo)).rstrip()
    if admission.decision != AUTO:
        return APPROVE, "The user approved this in vz."
    return (APPROVE, "vz allows this.") if admission.is_unattended else (PASS, "")


def _print(answer: object) -> None:
    if answer is not None:
        with open(1, "wb", closefd=False) as stdout:
            stdout.write(f"{json.dumps(answer)}\n".encode())
