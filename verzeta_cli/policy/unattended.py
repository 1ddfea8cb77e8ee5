"""The level `unattended`: what the journal and the sandbox make safe runs, and what would be lost for good asks."""

import os
from itertools import islice, pairwise

from verzeta_cli.policy.allow_list import AllowList
from verzeta_cli.policy.judge import decide
from verzeta_cli.policy.places import PROJECT, TEMP, places_of
from verzeta_cli.policy.verdict import ALLOW, ASK, FILES, GIT, GUARDED, NOTHING, RISKY, Finding, Verdict
from verzeta_cli.shell.effects import ALTER, DELETE, DELETE_TREE, MOVE, READ_TREE, WRITE, WRITE_INTO
from verzeta_cli.shell.globbing import glob_matches
from verzeta_cli.shell.values import FOUND, SOME_NUMBER, UNKNOWN, is_exact, is_known, is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from verzeta_cli.policy.context import Context
    from verzeta_cli.policy.places import Places
    from verzeta_cli.shell.effects import Call

# No work needs these, and they take away git's own means of recovery.
_ALWAYS_ASK = ("git.erase-history", "path.git-data", "path.move-project")
_DELETES = (DELETE, DELETE_TREE)
_NAME_THEM = "Name the files, or give a glob: vz cannot tell which ones this means."
_MOST_COPIED = 20_000  # files of a copied folder that are looked for in its target
_SHORTEST_NAME = 3  # letters before a wildcard, for /tmp/job-* to name something and /tmp/a* not


def reconsider(verdict: Verdict, context: "Context") -> Verdict:
    """`verdict` is what `normal` would decide."""
    places, relying = places_of(context), []
    for finding in verdict.findings:
        if finding.decision == ALLOW:
            continue
        zones = {_zone_of(path, places) for path in _places_at_stake(finding, context)}
        if _risks_nothing(finding, context, places) or zones == {TEMP}:
            finding.decision = ALLOW
        elif zones and zones <= {PROJECT, TEMP}:
            relying.append(finding)
    plain = plain_destructions(verdict, context)
    losses = context.losses([*relying, *plain]) if relying or plain else None
    if losses is None:
        return Verdict(verdict.findings)
    for finding in relying:
        finding.unheld, finding.instead = losses[finding], "Leave out what the journal does not hold."
        finding.decision = ASK if finding.unheld else ALLOW
    for finding in plain:
        finding.unheld, finding.detail = losses[finding], ", ".join(losses[finding][:3])
    losing = [finding for finding in plain if finding.unheld]
    return Verdict([*verdict.findings, *(decide(losing, context.settings, context.project).findings if losing else ())])


def plain_destructions(verdict: Verdict, context: "Context") -> list[Finding]:
    """The deletes and overwrites in the project that no rule minds. Each stands only if the journal lacks a file."""
    places, calls = places_of(context), dict.fromkeys(finding.call for finding in verdict.findings)
    ruled = (each for each in verdict.findings if each.stake in (FILES, GIT) and each.rule.id != "journal.not-held")
    judged = {path for finding in ruled for path in finding.paths}
    deleted = [path for call in calls for path in call.places(*_DELETES)]
    return [found for call in calls if (found := _plain_destruction(call, places, judged, deleted))]


def _risks_nothing(finding: Finding, context: "Context", places: "Places") -> bool:
    settings, rule = context.settings, finding.rule.id
    if rule == "allow-list.unlisted":
        if not settings.sandbox or context.is_hosts_shell or "unlisted" in vars(settings):
            return False
        return settings.allow_defaults and not AllowList(settings).rules_out(finding.call, context, places.temp_folders)
    if not _is_rules_own_ask(finding):
        return False
    if rule == "tool.read-outside":
        return settings.sandbox and settings.confine_secrets  # which then refuses what is hidden
    return finding.stake == NOTHING or (rule == "tool.web" and finding.call.tool == "WebSearch")


def _is_rules_own_ask(finding: Finding) -> bool:
    """Not so for what would be refused, were it not in a script."""
    return finding.class_ in (RISKY, GUARDED) and finding.rule.class_ in (RISKY, GUARDED)


def _places_at_stake(finding: Finding, context: "Context") -> list[str]:
    """Of a delete, a git discard or a change of mode that this level may let run. Of anything else, none."""
    call, settings = finding.call, context.settings
    if not _is_rules_own_ask(finding) or finding.rule.id in _ALWAYS_ASK or finding.stake not in (FILES, GIT):
        return []
    if finding.rule.id == "delete.recursive" and vars(settings).get("recursive_delete") == ASK:
        return []
    if finding.rule.id == "permissions.mode":
        return call.places(ALTER)
    if finding.stake == FILES:
        return finding.paths
    from verzeta_cli.policy.path_patterns import real_path
    from verzeta_cli.policy.rules.git_syntax import read_command

    targets = read_command(call.args, call).targets(context.environment)
    return [real_path(target) if is_exact(target) else target for target in targets]


def _zone_of(path: str, places: "Places") -> str | None:
    """PROJECT, TEMP for what has a name of its own under a temp folder, or None."""
    spelling = places.comparable(path)
    zone = places.zone(spelling) if is_known(path.replace(FOUND, "")) else None
    if zone != TEMP:
        return zone if zone == PROJECT else None
    folder = max((each for each in places.temp_folders if is_within(spelling, each)), key=len)
    name = start = spelling[len(folder) + 1 :].partition("/")[0]
    for mark in (FOUND, "*", "?", "["):
        start = start.partition(mark)[0]
    return (
        TEMP if name and (start == name or len(start) >= _SHORTEST_NAME) and not places.holds_work(spelling) else None
    )


def _plain_destruction(call: "Call", places: "Places", judged: set[str], deleted: list[str]) -> Finding | None:
    paths = [
        path
        for access in call.accesses
        if access.destroys or (access.kind == MOVE and _moves_out_of_reach(call, places, deleted))
        for path in (_from_its_folder(place, call, places) for place in access.places if place not in judged)
        if places.project and is_within(places.comparable(path), places.project)
        if _may_be_a_file(path, access.kind, call, places.project) or (access.kind == MOVE and os.path.isdir(path))
    ]
    paths += [path for path in _copied_over(call) if is_within(places.comparable(path), places.project or "\0")]
    if not paths:
        return None
    from verzeta_cli.policy.rules.journal import NOT_HELD

    finding = Finding(NOT_HELD, call, instead="" if all(map(is_known, paths)) else _NAME_THEM)
    finding.paths = paths
    return finding


def _copied_over(call: "Call") -> "Iterator[str]":
    """The files that a folder's copy replaces. Its handler reports each source, and then that source's target."""
    for source, target in pairwise(call.accesses):
        if source.kind == READ_TREE and target.kind in (WRITE, WRITE_INTO) and os.path.isdir(into := target.places[0]):
            tree = source.places[0]
            files = (f"{folder}/{name}" for folder, _, names in os.walk(tree) for name in names)
            copies = (into + file.removeprefix(tree) for file in islice(files, _MOST_COPIED))
            yield from filter(os.path.isfile, copies)


def _moves_out_of_reach(call: "Call", places: "Places", deleted: list[str]) -> bool:
    """To a temp folder, where a delete runs unasked, or to a place that the same line deletes."""
    targets = call.places(WRITE, WRITE_INTO)
    return any(
        places.zone(places.comparable(target)) == TEMP
        or any(is_within(target, path) or is_within(path, target) or glob_matches(path, target) for path in deleted)
        for target in targets
    )


def _from_its_folder(path: str, call: "Call", places: "Places") -> str:
    """A name that cannot be worked out is taken to be relative, as those from `ls` are."""
    if not path.startswith(UNKNOWN):
        return path
    return f"{call.cwd if is_known(call.cwd) else places.project}/{path}"


def _may_be_a_file(path: str, kind: str, call: "Call", project: str) -> bool:
    """`data/$name` may. In a script or a write, a bare `$name` is mostly scratch, and would make too much ask."""
    start, is_unknown, _ = path.partition(UNKNOWN)
    if is_unknown:
        return (kind == DELETE and call.script is None) or "/" in start[len(project) + 1 :]
    if FOUND in path:
        from verzeta_cli.policy.selection import searches_behind

        return bool(searches_behind(call)[0])  # what a grep selects is not known, and is seldom a large file
    return SOME_NUMBER in path or os.path.isfile(path)
