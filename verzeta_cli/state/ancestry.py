"""Whether this process descends from a guarded command."""

import os

from verzeta_cli import system
from verzeta_cli.errors import REFUSED, VzError
from verzeta_cli.state.locations import config_folder


def is_beneath_guarded_command() -> bool:
    """Is an ancestor of this process a keeper with the same config folder?"""
    return system.is_any_marked("keeper", system.real_path(config_folder()), system.ancestors_of(os.getpid()))


def refuse_if_guarded() -> None:
    if is_beneath_guarded_command():
        raise VzError(
            "refused: a command that vz guards cannot change vz's policy. Retrying will not help. "
            "Ask the user to run this in their own terminal.",
            REFUSED,
        )
