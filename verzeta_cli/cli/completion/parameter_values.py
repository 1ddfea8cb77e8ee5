"""Which values each parameter takes. A `click.Choice` needs no entry."""

import click

from verzeta_cli.cli.completion import live_values as live
from verzeta_cli.cli.completion.live_values import Source, Values

# By the verb's path, then by an option's long name or an argument's name.
BY_VERB: dict[str, dict[str, Source]] = {
    "run": {"program": live.agents_to_run, "args": live.files, "--task": live.tasks},
    "exec": {"words": live.command},
    "check": {"words": live.command},
    "explain": {"words": live.command},
    "approve": {"ids": live.requests},
    "deny": {"ids": live.requests_and_unused_approvals},
    "history export": {"--output": live.files},
    "history replay": {"--config": live.files},
    "history prune": {"--older-than": live.ages},
    "undo": {"words": live.step_then_files, "--to": live.steps, "--before": live.steps},
    "report": {"run": live.runs, "--html": live.files},
    "log": {"words": live.files},
    "snapshot diff": {"words": live.snapshot_then_files},
    "snapshot restore": {"words": live.snapshot_then_files},
    "bg start": {"words": live.command},
    "bg kill": {"references": live.running_jobs},
    "bg logs": {"reference": live.jobs},
    "bg wait": {"references": live.jobs},
    "task new": {"--from": live.revisions},
    "task diff": {"name": live.tasks},
    "task discard": {"name": live.tasks},
    "task fork": {"name": live.tasks, "--at": live.snapshots_of_every_task},
    "task merge": {"name": live.tasks},
    "protect add": {"paths": live.files},
    "protect rm": {"paths": live.added_folders},
    "sandbox hide": {"names": live.files},
    "sandbox show": {"names": live.files},
    "net rm": {"hosts": live.listed_hosts},
    "allow add": {"programs": live.unlisted_programs},
    "allow rm": {"programs": live.listed_programs},
    "grant add": {"tool": live.tools, "--rule": live.builtin_rules},
    "grant import": {"file": live.files},
    "grant rm": {"words": live.grants},
    "tool disable": {"names": live.tools},
    "tool enable": {"names": live.disabled_tools},
    "tool rm": {"names": live.custom_tools},
    "tool run": {"name": live.custom_tools, "values": live.tool_parameters},
    "agent set": {"name": live.agents, "--tools": live.tool_list},
    "agent rm": {"names": live.whitelisted_agents},
    "mcp add": {"words": live.server_command},
    "mcp login": {"name": live.servers},
    "mcp logout": {"name": live.servers},
    "mcp rm": {"names": live.servers},
    "trust set": {"level": live.trust_levels},
    "rule add": {"words": live.rule_actions, "--path": live.files},
    "import": {"files": live.files},
    "rule rm": {"names": live.rules},
    "config get": {"setting": live.settings},
    "config set": {"setting": live.settings, "text": live.setting_values},
}
# For the options that mean the same in every verb.
BY_OPTION: dict[str, Source] = {
    "--project": live.folders,
    "--agent": live.agents,
    "--trust": live.trust_levels,
    "--tool": live.tools,
    "--run": live.runs,
    "--since": live.ages,
    "--until": live.ages,
}


def key_of(param: click.Parameter) -> str:
    return max(param.opts, key=len)


def values_of(path: str, param: click.Parameter, operands: list[str], typed: str) -> Values:
    if isinstance(param.type, click.Choice):
        return [(str(choice), "") for choice in param.type.choices]
    source = BY_VERB.get(path, {}).get(key_of(param)) or BY_OPTION.get(key_of(param))
    return source(live.Typed(operands, typed)) if source else []
