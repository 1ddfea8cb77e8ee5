"""`vz run`: start an agent, guarded."""

import os

import click

from verzeta_cli import gate
from verzeta_cli.calls import Caller
from verzeta_cli.cli import parameters
from verzeta_cli.cli.here import caller_here, layers_of, project_here
from verzeta_cli.cli.output import warn
from verzeta_cli.cli.report import close_run
from verzeta_cli.config.loosening import Term
from verzeta_cli.errors import VzError
from verzeta_cli.gate.unattended import what_is_missing
from verzeta_cli.hosts import RUNNABLE
from verzeta_cli.hosts.running import ANY_PROGRAM, AgentRun, installed
from verzeta_cli.policy.verdict import UNATTENDED
from verzeta_cli.state.ancestry import refuse_if_guarded

_HELP = f"""Start an agent with every command guarded.

AGENT is one of {", ".join(RUNNABLE)}. Any other program gets vz as $SHELL and as the bash on its PATH.
"""


@click.command("run", help=_HELP, context_settings=parameters.TAKES_A_COMMAND)
@click.option("--unattended", is_flag=True, help="Use the trust level unattended, for this run alone.")
@click.option("--task", metavar="NAME", help="Run in this task's worktree, which is made if needed.")
@click.option("--keep-jobs", is_flag=True, help="Leave the jobs that this run started running when it ends.")
@click.option("--agent", "name", metavar="NAME", help="The name in the history. Default: the program's.")
@parameters.project_option
@click.argument("program", metavar="AGENT")
@click.argument("args", metavar="[-- ARG...]", nargs=-1, type=click.UNPROCESSED)
def command(
    unattended: bool, task: str | None, keep_jobs: bool, name: str | None, project: str | None, program: str,
    args: tuple[str, ...],
) -> None:  # fmt: skip
    refuse_if_guarded()
    root = project_here(project)
    caller = caller_here().replace(project=root, agent=name)
    machine = layers_of(root).machine  # a broken config is better told now than on every call
    trust = UNATTENDED if unattended else None
    if machine and trust:
        machine.require([Term("trust", trust)], "the agent was not started")
    if task is not None:
        program = os.path.abspath(installed(program))  # before the folder changes, and before a task is made for it
        caller = _enter_task(caller, task, trust)
    if caller.project is None:
        warn("/ and the home folder are never a project, so every write will ask. Start in the project's folder.")
    context = gate.context_for(caller, trust=trust)
    for sentence in what_is_missing(context):
        warn(sentence)
    if context.settings.sandbox:
        from verzeta_cli.cli.sandbox import prepare_run

        prepare_run(context)
    run = AgentRun(program, list(args[1:] if args[:1] == ("--",) else args), caller, context)
    try:
        status = run.to_its_end(warn)
    finally:
        for job in [] if keep_jobs else run.stop_jobs():
            warn(f"stopped job {job.id}, which this run started (--keep-jobs leaves them): {job.command[:80]}")
    calls = close_run(run.record, status, caller, root)  # a call of `vz exec` shows only there
    if run.host == ANY_PROGRAM and not run.had_calls and calls == 0:
        warn(f"no call from {program} reached vz. If it ran commands, they were not guarded.")
    click.get_current_context().exit(status)


def _enter_task(caller: Caller, name: str, trust: str | None) -> Caller:
    from verzeta_cli.cli.task import ready_task
    from verzeta_cli.policy.places import Places
    from verzeta_cli.sandbox.protection import stand_in_temp_folder

    if caller.project is None:
        raise VzError("tasks need a git repository, and / and the home folder never count as one. Change to it.")
    path = ready_task(caller.project, name).path
    os.chdir(path)  # the agent starts here
    variables = {"PWD": path}
    context = gate.context_for(caller := caller.replace(folder=path, project=path), trust=trust)
    # Hosts have their commands write to files in the host's own $TMPDIR.
    if (context.settings.protect or context.settings.sandbox) and (
        temp_folder := stand_in_temp_folder(Places(context))
    ):
        variables["TMPDIR"] = temp_folder
    return caller.replace(environment={**caller.environment, **variables})
