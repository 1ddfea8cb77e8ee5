"""`vz report`: what happened, and is anything waiting for me?"""

import math
import os
import shutil
import sys
from pathlib import Path

import click
from rich.console import Console

from verzeta_cli import system
from verzeta_cli.calls import Caller
from verzeta_cli.cli.here import caller_here, project_here
from verzeta_cli.cli.history_selection import MOMENT, bring_up_to_date
from verzeta_cli.cli.output import json_option, say, show_json, show_listing, write_line
from verzeta_cli.cli.private_output import private_file, refuse_from_agent
from verzeta_cli.errors import as_vz_error
from verzeta_cli.gate.runs import end as end_run
from verzeta_cli.history import reading, runs
from verzeta_cli.report import wording
from verzeta_cli.report.scope import Scope, runs_in
from verzeta_cli.report.screen import closing_lines, lines_of
from verzeta_cli.report.summary import Report, opened_report, record_of_run

_LISTED_ON_A_TERMINAL = 20


@click.command("report")
@click.argument("run", metavar="[RUN]", required=False)
@click.option("--since", metavar="WHEN", type=MOMENT, help="Every call from then on, such as 12h or 2026-03-01.")
@click.option("--list", "lists", is_flag=True, help="List the runs.")
@click.option("--html", metavar="FILE", help="Write a page with a timeline and diffs. An agent may not use this.")
@json_option
def command(run: str | None, since: float | None, lists: bool, html: str | None, as_json: bool) -> None:
    """Show what a run did, and what waits for you.

    RUN is an id from --list, or its start. Without one, it is the last run in this project or its tasks.
    """
    if run is not None and (since is not None or lists):
        raise click.UsageError("A RUN goes with neither --since nor --list.")
    if html is not None and (as_json or lists):
        raise click.UsageError("--html goes with neither --json nor --list.")
    if html is not None:
        refuse_from_agent("--html", "Use `vz report` or `vz report --json`.")
    project = project_here()
    bring_up_to_date()
    if lists:
        _list(runs_in(project, -math.inf if since is None else since), as_json, is_whole=since is not None)
        return
    if run is not None:
        scope = Scope.of_run(runs.run_named(run))
    else:
        scope = Scope.latest(project) if since is None else Scope(project, max(since, 0))
    with opened_report(scope, caller_here(), project) as report:
        if html is not None:
            _write_page(report, html)
        elif as_json:
            show_json(report.as_record())
        else:
            _show(report)


def close_run(run: runs.Run, status: int, caller: Caller, started_in: str | None) -> int | None:
    """Record its end, sum it up and count its calls if it can. Whatever goes wrong, the agent's exit status stands."""
    try:
        end_run(run, status)
        reading.catch_up(runs.PATIENCE)
        with opened_report(Scope.of_run(run), caller, started_in) as report:
            system.tell("\n".join(closing_lines(report)))
            return len(report.calls)
    except KeyboardInterrupt:
        pass
    except Exception as error:
        system.tell(f"vz: warning: the run could not be summed up: {as_vz_error(error)}")
    return None


def _show(report: Report) -> None:
    is_for_eyes = sys.stdout.isatty()
    console = Console(force_terminal=is_for_eyes and "NO_COLOR" not in os.environ, soft_wrap=True, highlight=False)
    with console.capture() as captured:
        for line in lines_of(report, shutil.get_terminal_size() if is_for_eyes else None):
            console.print(line)
    write_line(captured.get().removesuffix("\n"))


def _write_page(report: Report, name: str) -> None:
    from verzeta_cli.report.page import page_of

    if name == "-":
        click.echo("".join(page_of(report)).encode())
        return
    with private_file(name) as file:
        file.writelines(page_of(report))
    say(Path(name).resolve().as_uri())


def _list(found: list[runs.Run], as_json: bool, is_whole: bool) -> None:
    is_for_eyes = sys.stdout.isatty() and not as_json
    shown = found[-_LISTED_ON_A_TERMINAL:] if is_for_eyes and not is_whole else found
    made = runs.calls_of_runs(shown[0].started) if shown else {}
    records = []
    for run in shown:
        calls, last_call = made.get(run.id, (0, None))
        length = wording.duration(Scope.of_run(run).end(last_call) - run.started)
        for_eyes = {"id": run.short_id, "started": wording.clock(run.started, with_day=True), "took": length}
        for_eyes["in"] = os.path.basename(run.project or "") + f" ({run.state})" * (run.state != runs.ENDED)
        records.append(record_of_run(run, calls) | (for_eyes if is_for_eyes else {}))
    show_listing(
        records, ("id", "started", "took", "agent", "trust", "calls", "in"), as_json,
        piped_columns=("id", "started", "ended", "agent", "trust", "calls", "state", "project"),
        when_empty="No run has been recorded here. Start one: vz run AGENT",
    )  # fmt: skip
    if len(shown) < len(found):
        say(f"These are the last {len(shown)}. For more: vz report --list --since WHEN")
