"""What a command would destroy that the journal does not hold."""

import os

from verzeta_cli.shell.values import FOUND, SOME_NUMBER, UNKNOWN, is_within
from verzeta_cli.workspace import journal
from verzeta_cli.workspace.journal.doomed import Doomed, destroyed_by, doomed_by_request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from verzeta_cli.policy.selection import FindCommand
    from verzeta_cli.policy.subject import Subject

TIME_LIMIT = 5.0


def losses_of(subjects: "list[Subject]", project: str) -> list[dict[str, str]] | None:
    """For each subject, by path in the project, why it is not held. None if the journal cannot tell."""
    doomed = [doomed_by_request([subject], project) for subject in subjects]
    order: journal.Order = {"asks_gaps": sorted({path for each in doomed for path in each.paths})}
    order |= {"asks_own_gaps": any(each.discards for each in doomed), "seconds": TIME_LIMIT}
    gaps = journal.send(project, order).get("gaps")
    if gaps is None:
        return None
    lost = [_hit_by(subject, each, list(gaps)) if gaps else [] for subject, each in zip(subjects, doomed, strict=True)]
    return [{path: gaps[path] for path in sorted(paths)} for paths in lost]


def lasting(lost: dict[str, str]) -> list[str]:
    """Less what can be made again, and what the journal will still read before the command runs."""
    if not lost:
        return []
    from verzeta_cli.workspace.journal.entries import NEVER_MISSED, UNREAD

    return [path for path, why in lost.items() if why not in (*NEVER_MISSED, UNREAD)]


def _hit_by(subject: "Subject", doomed: Doomed, gaps: list[str]) -> set[str]:
    project = doomed.project
    hit = {gap for gap in gaps if any(_overlap(gap, path) for path in doomed.paths)}
    named = destroyed_by(subject)
    if hit and not doomed.discards and any(UNKNOWN in path or SOME_NUMBER in path for path in named):
        hit = {gap for gap in hit if any(_may_mean(path, f"{project}/{gap}") for path in named)}
    if hit and subject.searches:
        from verzeta_cli.policy.selection import read_searches

        if finds := read_searches(subject.searches):
            hit = {
                gap
                for gap in hit
                for find in finds
                if any(_overlap(f"{project}/{gap}", path) for path, _ in _selected_near(find, f"{project}/{gap}"))
            }
    if doomed.discards:
        from verzeta_cli.workspace.committed import has_changes, is_untracked

        own = (gap for gap in gaps if not _overlap(gap, ".git"))
        for gap in (gap for gap in own if any(_overlap(f"{project}/{gap}", path) for path in doomed.discards_in)):
            spec = [f":(literal){gap}"]
            if is_untracked(project, spec) if doomed.discards == "untracked" else has_changes(project, spec):
                hit.add(gap)
    return hit


def _may_mean(path: str, place: str) -> bool:
    """`$name.tmp` cannot mean model.bin. Of a folder that is not held, no names are known."""
    import re
    from fnmatch import fnmatchcase

    anything = rf"(?s){UNKNOWN}(.*/\.{{0,2}}/|‹\w+›)?|{SOME_NUMBER}|{FOUND}|\[.*\]"
    pattern = re.sub(anything, "*", path.rstrip("/."))
    return os.path.isdir(place) or fnmatchcase(f"{place}/", f"{pattern}/*")


def _selected_near(find: "FindCommand", place: str) -> "Iterator[tuple[str, bool]]":
    return find.select(lambda: True, lambda path: _overlap(path, place))


def _overlap(one: str, other: str) -> bool:
    return not other or is_within(one, other) or is_within(other, one)
