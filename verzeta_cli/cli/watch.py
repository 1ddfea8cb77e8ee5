"""`vz watch`: answer requests on one screen."""

import os
import threading
import time

import click

from verzeta_cli.cli.here import project_here
from verzeta_cli.errors import VzError
from verzeta_cli.state.ancestry import refuse_if_guarded

_TERMINAL_CHECK_INTERVAL = 0.3  # seconds
_HUNG_UP = 129  # as a shell reports SIGHUP


@click.command("watch")
def command() -> None:
    """Answer every agent's requests on one screen.

    While it is open, a call that asks waits for your answer.
    """
    refuse_if_guarded()
    if not _has_terminal():
        raise VzError("vz watch needs a terminal. From a script, use `vz pending`, `vz approve` and `vz deny`.")
    # Textual is slow to load, and this verb's help and Tab do not need it.
    from verzeta_cli.approvals.watch.app import WatchApp
    from verzeta_cli.approvals.watchers import watching

    app = WatchApp(project_here())
    threading.Thread(target=_end_with_terminal, daemon=True).start()
    with watching():
        app.run()
    raise click.exceptions.Exit(app.return_code or 0)


def _has_terminal() -> bool:
    return os.isatty(0) and os.isatty(1)


def _end_with_terminal() -> None:
    """SIGHUP may be ignored or never sent, and calls would then wait for a screen that nobody sees."""
    while _has_terminal():
        time.sleep(_TERMINAL_CHECK_INTERVAL)
    os._exit(_HUNG_UP)
