"""What the journal is told before and after a call."""

import os

from verzeta_cli import system
from verzeta_cli.calls import BY_ANYONE, BY_VZ
from verzeta_cli.errors import VzError
from verzeta_cli.policy.places import TEMP_FOLDERS, is_system_root
from verzeta_cli.policy.reading import only_reads
from verzeta_cli.policy.verdict import ORDINARY, UNATTENDED, Verdict
from verzeta_cli.shell.effects import READ, READ_TREE
from verzeta_cli.shell.values import is_exact, is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from verzeta_cli.calls import Admission
    from verzeta_cli.policy.settings import Settings
    from verzeta_cli.workspace.journal import Actor, Order, Reply
    from verzeta_cli.workspace.journal.doomed import Doomed

JOURNAL_OFF, SNAPSHOTS_OFF = "the journal is off", "snapshots are off"  # these are stored
_READING_TOOLS = ("Read", "Glob", "Grep", "LSP", "WebFetch", "WebSearch")
_MOST_TARGETS, _LONGEST_INPUT = 200, 16 * 1024
_WAY_ON = (
    "Nothing was run, since it could not have been undone. Retrying will not help until the cause is fixed. The user "
    "can test that with `vz snapshot save`, or go without undo: vz config set snapshots off"
)


def before(admission: "Admission") -> None:
    """Raises VzError for a call that needs a snapshot and cannot have one. Any other runs even if unrecorded."""
    call, project, settings = admission.call, admission.context.project, admission.context.settings
    if project is None or settings.snapshots == "off":
        return
    doomed = None
    if any(finding.class_ != ORDINARY for finding in admission.verdict.findings):
        from verzeta_cli.workspace.journal.doomed import doomed_by

        doomed = doomed_by(admission.verdict, project)
        for other in doomed.of_other_projects():
            _take_snapshot(admission, other)
    if doomed and doomed.is_destructive:
        admission.snapshot = _take_snapshot(admission, doomed)
    elif settings.snapshots == "always" and call.is_command:
        admission.snapshot = _take_snapshot(admission, None)
    elif _is_a_step(admission, project):
        from verzeta_cli.workspace import journal

        order = _beginning(admission, project)
        order["seconds"] = journal.patience(project)
        order["doomed"] = _destroyed(admission, project)
        reply = journal.send(project, order, settings.snapshot_recorder)
        admission.not_recorded = _heed(project, reply)
        if not admission.not_recorded and "begins" in order:
            admission.recorded_in.append(project)


def after(admission: "Admission") -> None:
    for project in admission.recorded_in:
        from verzeta_cli.workspace import journal

        reply = journal.send(project, {"ends": _actor(admission, project), "seconds": journal.patience(project)})
        admission.not_recorded = _heed(project, reply) or admission.not_recorded


def after_hosts_call(admission: "Admission") -> None:
    """The call began in another process, so what was decided there is worked out again."""
    project = admission.context.project
    if project and _is_a_step(admission, project):
        admission.recorded_in.append(project)
        after(admission)


def note_run(project: str | None, settings: "Settings", run: str) -> str | None:
    """Where it starts, for `vz undo --run`. Returns why that was not recorded, if it was not."""
    from verzeta_cli.workspace import journal

    if reason := why_not_journaled(project, settings):
        return reason
    assert project
    reply = journal.send(project, {"starts_run": run, "seconds": journal.PATIENCE}, settings.snapshot_recorder)
    return _heed(project, reply)


def note_end_of_run(project: str, run: str) -> None:
    """So that its last changes count as its own, and the user's next ones do not."""
    from verzeta_cli.workspace import journal

    _heed(project, journal.send(project, {"ends_run": run, "seconds": journal.PATIENCE}))


def why_not_journaled(project: str | None, settings: "Settings") -> str | None:
    if project is None or project in TEMP_FOLDERS or is_system_root(project):
        return "this folder is never journaled"
    return SNAPSHOTS_OFF if settings.snapshots == "off" else None if settings.journal else JOURNAL_OFF


def _is_a_step(admission: "Admission", project: str) -> bool:
    call = admission.call
    if why_not_journaled(project, admission.context.settings):
        return False
    if call.is_command:
        return not all(only_reads(finding.call) for finding in admission.verdict.findings)
    return bool(_targets(admission, project)) if call.tool in ("Edit", "Write") else call.tool not in _READING_TOOLS


def _take_snapshot(admission: "Admission", doomed: "Doomed | None") -> int:
    from verzeta_cli.text.terminal import visible
    from verzeta_cli.workspace import journal

    project = doomed.project if doomed else str(admission.context.project)
    order = _beginning(admission, project)
    deleted = sorted(doomed.paths) if doomed else []
    order["doomed"] = sorted({*deleted, *_destroyed(admission, project)})
    order["snapshot"] = {
        "kind": "destructive" if doomed else "routine", "label": admission.call.input[:_LONGEST_INPUT],
        "agent": admission.caller.agent, "call": admission.call.id if "begins" in order else None,
        "doomed": deleted, "not_covered": doomed.beyond_reach() if doomed else [],
    }  # fmt: skip
    settings = admission.context.settings
    reply = journal.send(project, order, settings.snapshot_recorder and settings.journal)
    if "snapshot" not in reply:
        raise VzError(f"no snapshot could be taken: {visible(reply['error'])}.\n{_WAY_ON}")
    admission.recorded_in += [project] if "begins" in order else []
    return reply["snapshot"]


def _beginning(admission: "Admission", project: str) -> "Order":
    """A job's changes are steps of their own, and a call that was only asked about may never come."""
    call = admission.call
    is_followed = call.run_by != BY_ANYONE and not (call.background and call.run_by == BY_VZ)
    return {"begins": _actor(admission, project)} if is_followed else {}


def _actor(admission: "Admission", project: str) -> "Actor":
    call, caller = admission.call, admission.caller
    return {
        "id": call.id, "pid": caller.pid if call.run_by == BY_VZ else None, "agent": caller.agent, "run": caller.run,
        "tool": call.tool, "input": str(call.input[:_LONGEST_INPUT]), "targets": _targets(admission, project),
        "is_bounded": call.tool in ("Edit", "Write"),
    }  # fmt: skip


def _targets(admission: "Admission", project: str, only_destroyed: bool = False) -> list[str]:
    accesses = (access for finding in admission.verdict.findings for access in finding.call.accesses)
    changing = (each for each in accesses if (each.destroys if only_destroyed else each.kind not in (READ, READ_TREE)))
    places = (place for access in changing for place in access.places if not only_destroyed or os.path.isfile(place))
    inside = {place[len(project) + 1 :] for place in places if is_exact(place) and is_within(place, project)}
    return sorted(inside - {""})[: _MOST_TARGETS if admission.call.is_command and not only_destroyed else None]


def _destroyed(admission: "Admission", project: str) -> list[str]:
    """Where to hold even what is over the cap for ignored files. `unattended` lets a line run because of that."""
    paths = _targets(admission, project, only_destroyed=True)
    if admission.context.settings.trust == UNATTENDED:
        from verzeta_cli.policy.unattended import plain_destructions

        if findings := plain_destructions(admission.verdict, admission.context):
            from verzeta_cli.workspace.journal.doomed import doomed_by

            return sorted({*paths, *doomed_by(Verdict(findings), project).paths})
    return paths


def _heed(project: str, reply: "Reply") -> str | None:
    """Warn of what was not recorded. If nothing was, it returns why."""
    if reply.get("lost") or reply.get("late") or "error" in reply:
        from verzeta_cli.workspace.journal.reaching import warning_for

        if warning := warning_for(project, reply):
            system.tell(f"vz: warning: {warning}")
    return reply.get("error")
