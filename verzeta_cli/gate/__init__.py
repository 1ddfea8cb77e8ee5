"""The one way through, for a shell, a hook and the MCP server: `admit`, then run the call, then `finish`."""

from verzeta_cli import runner
from verzeta_cli.calls import AUTO, BY_HOST, BY_SHIM, BY_VZ, Admission
from verzeta_cli.config.cache import load_settings
from verzeta_cli.errors import REFUSED, VzError
from verzeta_cli.gate import recording
from verzeta_cli.policy.context import Context
from verzeta_cli.policy.verdict import (
    ALLOW,
    ANYTHING,
    ASK,
    DECISIONS,
    DENY,
    FORBIDDEN,
    UNATTENDED,
    Finding,
    Rule,
    Verdict,
)
from verzeta_cli.runner.environment import command_environment
from verzeta_cli.state.project import git_folder_elsewhere, project_around, project_of, starting_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from verzeta_cli.calls import Caller, ToolCall
    from verzeta_cli.policy.settings import Settings

INTERNAL_ERROR = Rule(
    "internal.error",
    FORBIDDEN,
    ANYTHING,
    "vz failed while checking this command",
    "Write the command in a simpler way, and tell the user that vz has a bug.",
)


def admit(call: "ToolCall", caller: "Caller") -> Admission:
    """Judge the call, put it to a person if it asks, and do what must come before it runs.

    One that vz is to run must be handed to `finish`. Any other is recorded here, unless it is sure to come again.
    """
    admission = _answered(judged(call, caller))
    if not admission.is_admitted:
        add_notes(admission.verdict, admission.context, lambda settings: judged(call, caller, settings).verdict)
    if admission.goes_on and call.run_by != BY_SHIM:
        try:
            if admission.context.settings.sandbox and (paths := approved_guard_changes(admission)):
                from verzeta_cli.sandbox.putting_back import note_approval

                note_approval(paths)
            recording.before(admission)
        except VzError as error:
            admission.failure = error
    if not admission.is_admitted or call.run_by == BY_HOST:
        _record(admission, admission.failure.exit_code if admission.failure else None)
    return admission


def finish(admission: Admission, status: int | None = None, duration: float | None = None) -> None:
    """What comes after a call that vz has run, or has started as a job."""
    recording.after(admission)
    _record(admission, status, duration)


def finish_hosts_call(call: "ToolCall", caller: "Caller") -> None:
    """A host says that it has run a call that was admitted earlier, and recorded in the history then."""
    recording.after_hosts_call(judged(call, caller))


def judged(call: "ToolCall", caller: "Caller", stored: "Settings | None" = None) -> Admission:
    """The verdict on the call, with nobody asked and nothing recorded."""
    context = context_for(caller, as_shell=call.as_shell, stored=stored)
    if call.run_by == BY_VZ and not stored:
        time_limit_of(call, context)  # a bad one is an error before anyone is asked
    verdict = _switched_off(call, caller, context) or _unconfined(call, caller, context) or verdict_on(call, context)
    return Admission(call, caller, context, verdict)


def add_notes(verdict: Verdict, context: Context, verdict_with: "Callable[[Settings], Verdict]") -> None:
    """To a verdict that is no allow. `verdict_with` judges the same call with other stored settings."""
    now = DECISIONS.index(verdict.decision)
    verdict.notes = notes_on(context, lambda settings: DECISIONS.index(verdict_with(settings).decision) < now)


def notes_on(context: Context, is_lifted_by: "Callable[[Settings], bool]") -> list[str]:
    if not (context.settings.machine or context.settings.has_waiting):
        return []
    from verzeta_cli.gate import limits

    return limits.notes_on(context, is_lifted_by)


def context_for(
    caller: "Caller", *, as_shell: bool = False, trust: str | None = None, stored: "Settings | None" = None
) -> Context:
    """What the caller's command is judged in, with the environment that bash would get.

    `stored` takes the place of what the config files say.
    """
    project = project_of(caller)
    if caller.confinement and project != caller.confinement.project:
        raise VzError("the project cannot be changed from inside write protection, so nothing was run", REFUSED)
    cwd = caller.folder if as_shell else starting_folder(project, caller.folder)
    if not cwd:
        raise VzError("the working folder no longer exists; change to one that does")
    settings = stored or load_settings(project)
    if caller.run:
        from verzeta_cli.state.runs import settings_of_run

        settings = settings.replace(**settings_of_run(caller.run, project))
    return context_in(caller, settings.replace(trust=trust) if trust else settings, project, cwd)


def context_in(caller: "Caller", settings: "Settings", project: str | None, cwd: str) -> Context:
    context = Context(
        settings=settings, project=project, cwd=cwd, environment=command_environment(cwd, caller.environment),
        vz_folders=caller.vz_folders, is_committed=_is_committed, is_job=_is_job, trust_in=_trust_in,
        has_changes=_has_changes, finds_only_jobs=_finds_only_jobs,
    )  # fmt: skip
    if UNATTENDED in (settings.trust, settings.barred_trust):  # a floor never takes the journal or the sandbox away
        from verzeta_cli.gate.unattended import covered

        context = covered(context)
    if settings.machine:  # last, since a flag or a run may have changed the level
        context = context.replace(settings=settings.machine.hold(context.settings))
    if not (context.settings.sandbox and settings.confine_secrets):
        return context
    from verzeta_cli.sandbox.secrets import as_the_sandbox_shows

    return as_the_sandbox_shows(context, caller.confinement)


def verdict_on(call: "ToolCall", context: Context) -> Verdict:
    if call.is_custom:
        unlisted = context.settings.floors.get("unlisted", ALLOW)
        return check(call.input, context.having(unlisted=unlisted), call.arguments, call.tool)
    if call.tool == "Bash":
        if call.run_by in (BY_HOST, BY_SHIM):
            runner.check_hosts_line(call.input)
        return check(call.preamble + call.input, context.replace(is_hosts_shell=call.run_by == BY_HOST), call.arguments)
    from verzeta_cli.policy.tools import judge_tool

    git_folder = context.project and git_folder_elsewhere(context.project)
    try:
        verdict = judge_tool(call.tool, call.input, call.paths, call.removed, context, git_folder, call.globs)
    except ValueError as error:
        raise VzError(str(error)) from None
    if not (context.settings.sandbox or (call.tool == "WebFetch" and context.settings.grants)):
        return verdict
    from verzeta_cli.sandbox.verdicts import for_tool

    return for_tool(verdict, context, call.paths, call.globs)


def check(command: str, context: Context, arguments: list[str] | None = None, tool: str = "Bash") -> Verdict:
    """The verdict on a command. A failure while judging is a deny."""
    try:
        from verzeta_cli.policy.judge import judge

        verdict = judge(command, context, arguments, tool)
        calls = verdict.deciding.call.line
        if not (context.settings.sandbox and any(call.accesses or "config" in call.args for call in calls)):
            return verdict
        from verzeta_cli.sandbox.verdicts import for_command

        return for_command(verdict, context)
    except VzError:
        raise
    except Exception as error:
        from verzeta_cli.shell.effects import Call

        return Verdict([Finding(INTERNAL_ERROR, Call([], context.cwd, command), f"{type(error).__name__}: {error}")])


def time_limit_of(call: "ToolCall", context: Context) -> float:
    settings = context.settings
    floor: float | None = settings.floors.get("max_timeout")
    if call.timeout is None:
        return min(settings.timeout, settings.max_timeout)
    if call.is_custom:
        from verzeta_cli.config.tool_definitions import MAX_TIMEOUT

        return min(call.timeout, MAX_TIMEOUT, floor or MAX_TIMEOUT)
    if (wanted := call.timeout) > settings.max_timeout:
        cause = f"--timeout {wanted:g} is over max_timeout, {settings.max_timeout:g} s, so nothing was run."
        way_on = "" if floor and wanted > floor else " The user can raise it with: vz config set max_timeout SECONDS"
        raise VzError("\n".join([cause + way_on, *notes_on(context, lambda other: wanted <= other.max_timeout)]))
    return call.timeout


def approved_guard_changes(admission: Admission) -> list[str]:
    """The guarded paths that a person has let this call change, or is being asked about by its host."""
    findings = [each for each in admission.verdict.findings if each.rule.id in ("path.guard-settings", "sandbox.guard")]
    return [path for each in findings if each.grant or admission.decision != AUTO for path in each.paths]


def _switched_off(call: "ToolCall", caller: "Caller", context: Context) -> Verdict | None:
    settings = context.settings
    if not (settings.disabled_tools or settings.agent_tools):
        return None
    from verzeta_cli.policy.switches import refusal_of
    from verzeta_cli.runner.outer_agents import agents_behind

    return refusal_of(call.tool, call.input, agents_behind(caller, settings.agent_tools), context)


def _unconfined(call: "ToolCall", caller: "Caller", context: Context) -> Verdict | None:
    if not context.settings.floors.keys() & {"sandbox", "protect"}:
        return None
    from verzeta_cli.gate.limits import unconfined

    return unconfined(call, caller, context)


def _answered(admission: Admission) -> Admission:
    call, decision = admission.call, admission.verdict.decision
    if call.answer and decision != DENY:
        admission.decision, admission.request_id, admission.grant = call.answer
    elif decision == ASK:
        from verzeta_cli.approvals.asking import seek_approval

        return seek_approval(admission, lambda: judged(call, admission.caller))
    return admission


def _record(admission: Admission, status: int | None = None, duration: float | None = None) -> None:
    from verzeta_cli.history.spool import record

    call, context, verdict = admission.call, admission.context, admission.verdict
    entry = record(
        time=call.started, agent=admission.caller.agent, project=context.project, folder=context.cwd, tool=call.tool,
        input=call.input, decision=admission.decision, rule=verdict.deciding.rule.id, class_=verdict.class_,
        exit_status=status, duration=duration, reason=call.reason, tokens=call.tokens, cost=call.cost,
        request=admission.request_id, grant=admission.grant, call=call.id, run=admission.caller.run,
        hosts=admission.hosts, refusals=admission.refusals, not_recorded=admission.not_recorded,
        snapshot=None if admission.snapshot is None else str(admission.snapshot),
    )  # fmt: skip
    if context.settings.audit != "off":
        from verzeta_cli.history import audit

        audit.send(audit.CALL, entry, context.settings)


def _is_job(pid: int) -> bool:
    from verzeta_cli.runner.job_control import is_job

    return is_job(pid)


def _trust_in(folder: str) -> str | None:
    try:
        return load_settings(project_around(folder)).trust
    except VzError:  # with a broken config, nothing runs there
        return None


def _finds_only_jobs(args: list[str]) -> bool:
    from verzeta_cli.runner.job_control import finds_only_jobs

    return finds_only_jobs(args)


def _has_changes(folder: str, pathspecs: list[str]) -> bool:
    from verzeta_cli.workspace.committed import has_changes

    return has_changes(folder, pathspecs)


def _is_committed(path: str) -> bool:
    from verzeta_cli.workspace.committed import is_committed

    return is_committed(path)
