"""What `approve` and `deny` share: which requests they mean, and that one failure does not stop the rest."""

from collections.abc import Callable

import click

from verzeta_cli.approvals import queue
from verzeta_cli.cli.output import say
from verzeta_cli.errors import VzError
from verzeta_cli.state.ancestry import refuse_if_guarded

ids_argument = click.argument("ids", metavar="ID...", nargs=-1, type=click.IntRange(0, 2**62))
all_option = click.option("--all", "everything", is_flag=True, help="Every open request, of every project.")


def answer_each(ids: tuple[int, ...], everything: bool, state: str, answer: Callable[[int], None]) -> None:
    refuse_if_guarded()
    if bool(ids) == everything:
        raise click.UsageError("Give the ids from `vz pending`, or --all.")
    chosen = ids or [request.id for request in queue.pending()]
    if not chosen:
        say("No request is waiting.")
    failures = []
    for id in chosen:
        try:
            answer(id)
        except VzError as error:
            if isinstance(error, queue.AlreadyAnsweredError) and error.state == state:
                say(f"Request {id} was already {state}.")
            else:
                failures.append(str(error))
    if failures:
        raise VzError("\nvz: ".join(failures))
