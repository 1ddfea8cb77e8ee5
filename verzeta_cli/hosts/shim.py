"""A call that arrives through a host's `bash` shim."""

import os

from verzeta_cli import hosts
from verzeta_cli.calls import Caller
from verzeta_cli.gate.running import execute
from verzeta_cli.hosts import arrivals
from verzeta_cli.hosts.adapter import as_adapted, unwrap_nothing
from verzeta_cli.invocation.bash_forms import read_bash_form


def run_shim(host: str, words: list[str], caller: Caller) -> int:
    call = read_bash_form(words)
    if host in hosts.HOSTS and words != ["--version"]:
        from verzeta_cli.hosts import handoff

        has_adapter = os.path.exists(f"{os.path.dirname(__file__)}/{host}/shell.py")
        adapter = hosts.load(host, "shell") if has_adapter else None
        if not (adapter.unwrap(call) if adapter else unwrap_nothing(host, call)):
            _become_real_bash(words, dict(caller.environment))
        unsigned = getattr(adapter, "as_the_hook_saw_it", str)(call.input)
        caller = handoff.take(host, call, as_adapted(adapter, caller).naming(agent=caller.agent or host), unsigned)
    arrivals.note(host, arrivals.SHELL, caller.run)
    return execute(call, caller)


def _become_real_bash(words: list[str], environment: dict[str, str]) -> None:
    """For a hook or server of the user's own, which is no command of the model's."""
    from verzeta_cli.runner.environment import without_shims
    from verzeta_cli.runner.posix.bash import find_bash, restore_signals

    bash = find_bash(environment.get("PATH", ""))
    restore_signals()
    os.execve(bash, [bash, *words], without_shims(environment))
