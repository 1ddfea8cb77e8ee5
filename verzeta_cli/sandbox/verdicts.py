"""The sandbox's limits as verdicts: for a host's own tools, which no kernel confines, and for changes to the guards."""

import os

from verzeta_cli.policy.judge import NOTHING_FOUND, decide
from verzeta_cli.policy.settings import MACHINE
from verzeta_cli.policy.verdict import ALLOW, DENY, Finding, Verdict
from verzeta_cli.sandbox.limits import folders_above, innermost
from verzeta_cli.shell.effects import READ, READ_TREE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from verzeta_cli.policy.context import Context
    from verzeta_cli.shell.effects import Call

_GIT_GUARDS = ("/config", "/config.worktree", "/commondir")
_LOOPBACK = ("localhost", "*.localhost", "127.0.0.0/8", "0.0.0.0")


def for_command(verdict: Verdict, context: "Context") -> Verdict:
    """What would be put back has to ask, even at full_auto, or nobody could approve it."""
    calls = verdict.deciding.call.line if context.settings.confine_guards else []
    return _with([finding for call in calls for finding in _guard_changes(call, context, [])], verdict, context)


def for_tool(verdict: Verdict, context: "Context", paths: list[str], globs: list[str]) -> Verdict:
    """`paths` are as the agent wrote them, and `globs` are those that a search keeps to."""
    call = verdict.deciding.call
    if call.tool == "WebFetch":
        return _for_fetch(verdict, call, context)
    if not (context.settings.sandbox and call.accesses):
        return verdict
    from verzeta_cli.policy.rules import sandbox as rules
    from verzeta_cli.policy.secret_names import leads_through_a_process
    from verzeta_cli.sandbox.guarded import Guarded
    from verzeta_cli.sandbox.protection import write_limits
    from verzeta_cli.sandbox.secrets import hiding

    limits, protection, found = hiding(context), write_limits(context), []
    for kind, path in ((access.kind, path) for access in call.accesses for path in access.places):
        beneath = [each for each in limits.hidden if kind == READ_TREE and innermost(each, [path])]
        beneath = [each for each in beneath if os.path.lexists(each) and not _is_passed_over(each, context, globs)]
        if limits.hides(path) or beneath:
            hidden = innermost(path, limits.hidden) or beneath[0]
            found.append(Finding(rules.READ_HIDDEN if kind in (READ, READ_TREE) else rules.WRITE_OUTSIDE, call, hidden))
        elif kind not in (READ, READ_TREE) and not protection.allows(path):
            found.append(Finding(rules.WRITE_OUTSIDE, call, path))
    if context.settings.confine_secrets and not found:  # a command can read only the sandbox's own processes
        prying = [path for path in paths if leads_through_a_process(_real_steps(path, context))]
        found += [Finding(rules.READ_HIDDEN, call, path) for path in prying]
    if context.project and context.settings.confine_guards and call.tool in ("Edit", "Write"):
        guarded = Guarded(context.project, protection.allows, [], can_seal=False, runs_git=False)
        if not any(finding.rule.id == "path.guard-settings" for finding in verdict.findings):
            found += _guard_changes(call, context, guarded.places)
    return _with(found, verdict, context)


def _real_steps(path: str, context: "Context") -> list[str]:
    path = os.path.join(context.cwd, path)
    return [os.path.realpath(step) for step in (*folders_above(path), path)]


def _with(findings: list[Finding], verdict: Verdict, context: "Context") -> Verdict:
    if not findings:
        return verdict
    return Verdict([*decide(findings, context.settings, context.project).findings, *verdict.findings])


def _guard_changes(call: "Call", context: "Context", guarded: list[str]) -> "Iterator[Finding]":
    from verzeta_cli.state.project import git_folder_elsewhere

    if not context.project:
        return
    repository = git_folder_elsewhere(context.project) or f"{context.project}/.git"
    paths = [
        path
        for access in call.accesses
        for path in access.places
        if access.kind not in (READ, READ_TREE)
        and (innermost(path, guarded) or (innermost(path, [repository]) and _is_gits_guard(path[len(repository) :])))
    ]
    if call.name == "git" and "config" in call.args and _sets_a_program(call):
        paths += [f"{repository}/config"]
    if paths:
        from verzeta_cli.policy.rules.sandbox import CHANGE_GUARD

        finding = Finding(CHANGE_GUARD, call, paths[0])
        finding.paths = paths
        yield finding


def _is_gits_guard(path: str) -> bool:
    return not path.startswith(("/refs/", "/logs/")) and (path.endswith(_GIT_GUARDS) or "/hooks/" in f"{path}/")


def _sets_a_program(call: "Call") -> bool:
    from verzeta_cli.policy.rules.git_syntax import read_command
    from verzeta_cli.sandbox.git_settings import runs_a_program

    command = read_command(call.args, call)
    options = command.options("-f --file --type --comment --value")
    verb = options.operands[0] if options.operands[:1] in (["set"], ["unset"], ["get"]) else ""
    key, *values = options.operands[bool(verb) :] or [""]
    is_elsewhere = options.has("--global", "--system", "-f", "--file", "--get", "--get-all", "--get-regexp")
    is_change = verb != "get" and bool(values or verb or options.has("--unset", "--unset-all"))
    return command.name == "config" and is_change and not is_elsewhere and runs_a_program(key, (*values, "!")[0])


def _is_passed_over(path: str, context: "Context", globs: list[str]) -> bool:
    """The hosts' searches pass over what git ignores, unless a glob asks for it."""
    from verzeta_cli.sandbox.git_settings import run_outside
    from verzeta_cli.sandbox.protection import write_limits
    from verzeta_cli.shell.globbing import glob_matches

    is_asked_for = any(glob_matches(each, os.path.basename(path)) for glob in globs for each in _choices(glob))
    if is_asked_for or not innermost(path, [context.project or ""]):
        return False
    environment = {**context.environment, "PATH": write_limits(context).trusted_path(context.environment)}
    argv = ["git", "-C", context.project or "", "-c", "core.fsmonitor=false", "check-ignore", "--no-index", "--", path]
    return run_outside(argv, environment) is not None


def _choices(glob: str) -> list[str]:
    """The last part of `src/*.{js,ts}` stands for `*.js` and `*.ts`."""
    start, _, rest = glob.partition("{")
    choices, _, end = rest.partition("}")
    return [(start + each + ("*" if "{" in end else end)).rpartition("/")[2] for each in choices.split(",")]


def _for_fetch(verdict: Verdict, call: "Call", context: "Context") -> Verdict:
    from urllib.parse import urlsplit

    from verzeta_cli.policy.network import covers, join_port
    from verzeta_cli.policy.patterns import host_of
    from verzeta_cli.policy.rules.sandbox import BARRED_HOST, UNLISTED_HOST
    from verzeta_cli.sandbox.network.listing import entries_for

    settings, host = context.settings, host_of(call.text)
    try:
        url = urlsplit(call.text.strip())
        port = url.port or (443 if url.scheme == "https" else 80)
    except ValueError:
        host, port = "", 0
    entries = entries_for(settings if settings.sandbox else settings.replace(net_learn=False), context.project)
    entry = next((entry for entry in entries if host and covers(entry.host, host, port)), None)
    others = [finding for finding in verdict.findings if finding.rule.id != "tool.web"]
    if verdict.decision == DENY:
        return verdict
    if entry and "grants" in settings.floors and entry.source != MACHINE:
        return verdict  # a user's host may be reached, but it answers no ask where their grants do not
    if entry or (settings.sandbox and any(covers(each, host, port) for each in _LOOPBACK)):
        (listed,) = decide([Finding(NOTHING_FOUND, call)], settings, context.project).findings
        if entry and entry.grant:
            listed.decision, listed.grant = ALLOW, entry.grant
        return Verdict([listed, *others])
    is_closed = "net.hosts" in settings.floors
    if not (settings.sandbox and settings.confine_network) or (verdict.grant and not is_closed):
        return verdict
    return _with(
        [Finding(BARRED_HOST if is_closed else UNLISTED_HOST, call, host and join_port(host, port))], verdict, context
    )
