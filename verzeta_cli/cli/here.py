"""Who called a verb, their project, and its settings."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from verzeta_cli import system
from verzeta_cli.calls import Caller
from verzeta_cli.cli.output import say
from verzeta_cli.config.cache import config_in_force, read_configs
from verzeta_cli.errors import REFUSED, VzError
from verzeta_cli.policy.settings import MACHINE, PROJECT
from verzeta_cli.shell.values import is_within
from verzeta_cli.state.ancestry import is_beneath_guarded_command
from verzeta_cli.state.project import project_of
from verzeta_cli.system import with_slashes
from verzeta_cli.text.terminal import visible

if TYPE_CHECKING:  # most verbs need only the cached settings, and these two load the TOML parser
    from verzeta_cli.config.editor import ConfigEditor
    from verzeta_cli.config.layers import Layers


def caller_here(project: str | None = None, agent: str | None = None) -> Caller:
    """With the verb's --project and --agent."""
    caller: Caller = click.get_current_context().obj
    return caller.naming(project, agent)


def project_here(option: str | None = None) -> str | None:
    return project_of(caller_here(option))


def required_project() -> str:
    project = project_here()
    if project is None:
        raise VzError("there is no project here: / and the home folder never count as one. Change to the project.")
    return project


def path_in_project(project: str, word: str) -> str:
    """As the journal names it."""
    if not word:
        raise VzError("a path is empty. Write . for all of this folder")
    folder, name = os.path.split(os.path.abspath(os.path.join(caller_here().folder, word)))
    path = with_slashes(os.path.join(os.path.realpath(folder), name))  # a link is itself the file that is meant
    if not is_within(path, project):
        raise VzError(f"{visible(word)} is outside the project, {visible(project)}")
    return path[len(project) + 1 :]


def scope_here(everywhere: bool) -> str | None:
    """The project that a grant or an import is for; None with --global."""
    project = None if everywhere else project_here()
    if project is None and not everywhere:
        raise VzError("there is no project here. Change to one, or add --global.")
    return project


def hidden_from_caller(project: str) -> Callable[[str], bool]:
    """For paths below a project. The journal must not show a command what the sandbox or a rule keeps from it."""
    from verzeta_cli.gate import context_for
    from verzeta_cli.policy.path_rules import PathRules
    from verzeta_cli.policy.places import places_of

    caller = caller_here()
    tests: list[Callable[[str], bool]] = []
    if caller.confinement or is_beneath_guarded_command():
        context = context_for(caller)
        tests = [rule.covers for rule in PathRules(context, places_of(context)).rules if rule.source.access != "write"]
        tests += [caller.confinement.hides] if caller.confinement else []
    return lambda path: any(hides(f"{project}/{path}") for hides in tests)


def layers_of(project: str | None) -> "Layers":
    from verzeta_cli.config.layers import combine

    return combine(project, *read_configs(project))


@contextmanager
def changing_policy(shared: bool = False) -> Iterator["ConfigEditor"]:
    """Edit the user's config or, with --shared, the project's. A broken file stops the verb before the change."""
    from verzeta_cli.config.editor import editing_config
    from verzeta_cli.config.sharing import editing_shared

    if not shared:
        with editing_config() as editor:
            layers_of(project_here())
            yield editor
        return
    with editing_shared(project := required_project()) as editor:
        yield editor
    if editor.result():
        closing = (
            f"Commit {config_in_force(project)} to share it. For others, what loosens waits for `vz config accept`."
        )
        click.get_current_context().call_on_close(lambda: say(closing))


def in_another_file(what: str, source: str) -> VzError:
    """For a verb that is to remove something from a file that does not hold it."""
    if source == MACHINE:
        message = f"{what} is in the machine's policy, {system.MACHINE_POLICY}. Only its administrator can remove it."
        return VzError(visible(message), REFUSED)
    place, way = ("this project's .vz.toml", "with") if source == PROJECT else ("your own config", "without")
    return VzError(visible(f"{what} is in {place}. Remove it {way} --shared."))
