"""`vz history`: what was asked for, and what came of it."""

import sys
from collections.abc import Iterator

import click

from verzeta_cli.cli import history_export, history_replay
from verzeta_cli.cli.history_selection import MOMENT, bring_up_to_date, filter_options, with_local_time
from verzeta_cli.cli.output import Record, cell, json_option, say, show, show_listing, warn
from verzeta_cli.cli.verb_group import VerbGroup
from verzeta_cli.errors import VzError
from verzeta_cli.history import pruning, reading
from verzeta_cli.history import stats as history_stats
from verzeta_cli.state.ancestry import refuse_if_guarded
from verzeta_cli.text.phrases import first_few

_ON_A_TERMINAL, _ELSEWHERE = 20, 1000
_SANDBOXED = ("hosts", "refusals")
_COLUMNS = ("id", "time", "agent", "tool", "decision", "exit_status", "rule", "grant", "snapshot", *_SANDBOXED, "input")
_PIPED_COLUMNS = [column for column in _COLUMNS if column not in ("snapshot", *_SANDBOXED)]
_IF_USED = ("grant", "snapshot", *_SANDBOXED)
_COUNT = click.IntRange(0, 2**62)


@click.group("history", cls=VerbGroup, invoke_without_command=True)
@click.option(
    "-n",
    "--limit",
    type=_COUNT,
    metavar="N",
    help=f"Show the last N. Default: {_ON_A_TERMINAL} on a terminal, else {_ELSEWHERE}.",
)
@filter_options
@json_option
def command(filter: reading.Filter, limit: int | None, as_json: bool) -> None:
    """List the latest decisions, oldest first."""
    context = click.get_current_context()
    if context.invoked_subcommand is None:
        _list(filter, limit, as_json)
    elif filter != reading.EVERYTHING or limit is not None or as_json:
        context.fail(f"Put the options after the verb: vz history {context.invoked_subcommand} [OPTIONS]")


command.add_command(history_export.command)
command.add_command(history_replay.command)


def _list(filter: reading.Filter, limit: int | None, as_json: bool) -> None:
    count = limit if limit is not None else _ON_A_TERMINAL if sys.stdout.isatty() else _ELSEWHERE
    bring_up_to_date()
    entries = reading.latest(count, filter)
    records = [with_local_time(entry, "milliseconds" if as_json else "seconds") for entry in entries]
    if not as_json:
        records = [{**record, **_in_brief(record)} for record in records]
    has_grants = any(entry["grant"] for entry in entries)
    columns = [column for column in _COLUMNS if column not in _IF_USED or any(entry[column] for entry in entries)]
    nothing = "Nothing has been recorded yet." if filter == reading.EVERYTHING else "No entry matches."
    show_listing(records, columns, as_json, when_empty=nothing, piped_columns=_PIPED_COLUMNS)
    if has_grants and sys.stdout.isatty() and not as_json:
        say("To revoke a grant: vz grant rm GRANT")
    if limit is None and len(entries) == count:
        click.echo(f"These are the last {count}. -n shows more.", err=True)


def _in_brief(entry: Record) -> Record:
    refusals = [f"{refusal['kind']} {refusal['target']}" for refusal in entry["refusals"]]
    return {"hosts": first_few(entry["hosts"]), "refusals": first_few(refusals)}


@command.command()
@filter_options
@json_option
def stats(filter: reading.Filter, as_json: bool) -> None:
    """Count decisions, interruptions, tokens and cost."""
    bring_up_to_date()
    show(history_stats.summarise(filter), as_json, _stats_lines)


def _stats_lines(summary: Record) -> Iterator[str]:
    yield f"Calls: {summary['calls']}"
    for decision, count in summary["decisions"].items():
        yield f"  {decision:<9}{count:>8}"
    if summary["rules"]:
        yield "Rules that interrupt most:"
        width = max(len(cell(rule["rule"])) for rule in summary["rules"])
        for rule in summary["rules"]:
            yield f"  {cell(rule['rule']):<{width}}  {rule['asked']} asked, {rule['refused']} refused"
    for answer in ("approved", "denied", "expired"):
        spending = summary[answer]
        yield f"{answer.capitalize()} calls: {spending['calls']}"
        for measure in ("tokens", "cost") if spending["calls"] else ():
            amount = "unknown" if spending[measure] is None else spending[measure]
            yield f"  {measure:<7}{amount} (known for {spending[f'calls_with_{measure}']} of {spending['calls']})"


@command.command()
@click.option("--older-than", type=MOMENT, help="Remove what is older than this: 30d, or a date.")
@click.option("--keep", type=_COUNT, metavar="N", help="Keep the newest N, however old they are.")
@click.option("--all", "everything", is_flag=True, help="Remove every entry.")
def prune(older_than: float | None, keep: int | None, everything: bool) -> None:
    """Remove old entries and give their space back."""
    refuse_if_guarded()
    if everything == (older_than is not None or keep is not None):
        raise click.UsageError("Give --older-than, --keep or both, or else --all.")
    bring_up_to_date()
    removed = pruning.remove(older_than, keep or 0)
    say(f"Removed {removed} {'entry' if removed == 1 else 'entries'}.")
    try:
        pruning.shrink()
    except VzError as error:
        warn(f"the file keeps its size until the next prune: {error}")
