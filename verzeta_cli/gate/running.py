"""Running an admitted command, in the foreground or as a job."""

import os
import time

from verzeta_cli import gate, runner, system
from verzeta_cli.errors import TIME_LIMIT, VZ_FAILED, VzError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from verzeta_cli.calls import Admission, Caller, Confinement, ToolCall
    from verzeta_cli.gate.confined import ConfinedRun
    from verzeta_cli.runner import Answer
    from verzeta_cli.runner.jobs_file import Job


def execute(call: "ToolCall", caller: "Caller") -> int:
    """Run or refuse the command, as a shell would. Returns the exit status."""
    admission = gate.admit(call, caller)
    if not admission.is_admitted:
        return refuse(admission)
    if not call.background:
        return TIME_LIMIT if (status := run(admission)) is None else status
    from verzeta_cli.runner.job_control import describe_start, follow

    job = start_job(admission)
    if call.follows_job:
        return follow(job)
    text, status = describe_start(job)
    with open(1, "w", encoding="utf-8", errors="backslashreplace", closefd=False) as stdout:
        print(text, file=stdout)
    return status


def refuse(admission: "Admission") -> int:
    """Tell why, and return the exit status."""
    system.tell(admission.refusal)
    return VZ_FAILED if admission.verdict.deciding.rule is gate.INTERNAL_ERROR else admission.refusal_status


def run(admission: "Admission") -> int | None:
    """The exit status, or None if the time limit ended it."""
    call, clock = admission.call, time.monotonic()
    time_limit = gate.time_limit_of(call, admission.context)

    def finish(status: int | None) -> None:
        status = TIME_LIMIT if status is None else status
        try:
            if confined and (hints := confined.review(status)):  # first: the journal must see the guards put back
                system.tell(hints)
        finally:
            gate.finish(admission, status, time.monotonic() - clock)

    status: int | None = VZ_FAILED
    mark = confined = None
    try:
        plan, confined = _plan(admission)
        mark = _mark_agent(admission)
        status = runner.supervise(plan, time_limit, finish, lambda: _load_history(call))
    finally:
        if mark is not None:
            system.unmark(mark)
        finish(status)
    if status is None:
        system.tell(_time_limit_advice(admission, time_limit, plan.was_starved))
    return status


def _load_history(call: "ToolCall") -> None:
    """While bash starts, so that neither the command nor its record waits for the spool and the masker."""
    from verzeta_cli.history.spool import without_secrets

    without_secrets(call.input[:1024])


def start_job(admission: "Admission") -> "Job":
    from verzeta_cli.runner.jobs import start_detached

    try:
        return start_detached(_plan(admission)[0], on_registered=lambda: gate.finish(admission))
    except VzError as error:
        gate.finish(admission, error.exit_code)
        raise


def _time_limit_advice(admission: "Admission", time_limit: float, was_starved: bool) -> str:
    call, settings = admission.call, admission.context.settings
    advice = (
        f"To run longer, ask the user to raise the timeout of the tool {call.tool}."
        if call.is_custom
        else f"To run longer: vz exec --timeout SECONDS -- COMMAND (at most {settings.max_timeout:g}), "
        "or ask the user for: vz config set timeout SECONDS"
    )
    if time_limit >= settings.floors.get("max_timeout", float("inf")):
        advice = "No command may run longer here. Do the work in smaller parts."
    if was_starved:
        advice = "It was waiting for input on stdin. Give it its input, or none with: < /dev/null"
    advice = "\n".join([advice, *gate.notes_on(admission.context, lambda other: other.timeout > time_limit)])
    return f"\nvz: the command was stopped at its time limit of {time_limit:g} s; its output so far is above.\n{advice}"


def _mark_agent(admission: "Admission") -> int | None:
    """So that a vz beneath the command is held to this agent's whitelist."""
    agent = admission.caller.agent
    if not agent or agent.lower() not in admission.context.settings.agent_tools:
        return None
    from verzeta_cli.runner.outer_agents import mark_as_running_for

    return mark_as_running_for(agent)


def _plan(admission: "Admission") -> "tuple[runner.RunPlan, ConfinedRun | None]":
    call, caller, context = admission.call, admission.caller, admission.context
    plan = runner.RunPlan(call.wrapped or call.input, dict(context.environment), lambda pid: _register(admission, pid))
    plan.options, plan.arguments, plan.is_script = call.bash_options, call.arguments, call.is_script
    plan.folder = None if context.cwd == caller.folder else context.cwd
    if not (caller.confinement or context.settings.protect or context.settings.sandbox):
        return plan, None
    from verzeta_cli.gate.confined import ConfinedRun

    confined = ConfinedRun(admission, plan)
    plan.review, plan.answer = confined.review_job, _answer_for(caller, confined.confinement)
    return plan, confined


def _answer_for(outer: "Caller", confinement: "Confinement") -> "Answer":
    """How the keeper serves the confined command, which chooses only its words, folder and environment."""

    def answer(words: list[str], folder: str, environment: dict[str, str]) -> int:
        if outer.serve is None:
            raise VzError("this command was not started by vz's command line, so it cannot call vz")
        inner = outer.replace(folder=folder, environment=environment, pid=os.getpid())
        limits = confinement.for_nested_call(environment)
        return outer.serve(inner.replace(project=limits.project or "/", confinement=limits), words)

    return answer


def _register(admission: "Admission", pid: int | None) -> "Job":
    from verzeta_cli.runner.jobs_file import register

    call, caller, context = admission.call, admission.caller, admission.context
    return register(
        command=call.input, name=call.name, project=context.project, folder=context.cwd, agent=caller.agent,
        run=caller.run, keeper=os.getpid(), pid=pid, limit=context.settings.max_jobs,
    )  # fmt: skip
