"""A plan in words, for the terminal and the watch screen."""

from collections.abc import Iterator

from verzeta_cli.text.phrases import counted
from verzeta_cli.workspace.journal.entries import is_at_or_below, names_of, parent_of
from verzeta_cli.workspace.undo.plan import UndoPlan


def plan_lines(plan: UndoPlan, most_paths: int | None = 10) -> Iterator[str]:
    """They hold file names as they are, so a terminal needs them escaped."""
    yield plan.wish.title[:1].upper() + plan.wish.title[1:]
    is_step = plan.wish.kind in ("step", "paths")
    removed = {path: each for path, each in plan.removed.items() if not is_at_or_below(parent_of(path), plan.unsaved)}
    lists = {"Conflicts with later work in {}:": with_reasons(plan.conflicts)} if plan.conflicts else {
        "Brings back {}:": list(names_of(plan.missing).values()),
        "Changes back {}:" if is_step else "Overwrites {} changed since:": list(names_of(plan.overwritten).values()),
        "Moves back {}:": [f"{name} to {path}" for path, name in sorted(plan.moves.items())],
        "Changes back the mode of {}:": [f"{path} to {mode:o}" for path, mode in sorted(plan.modes.items())],
        "Merges {}, keeping later edits:": sorted(plan.merged),
        "Removes {}:" if is_step else "Removes {} made since:": list(names_of(removed).values()),
        "Leaves {}:": with_reasons(plan.left),
        "Cannot restore {}:": with_reasons(plan.failures),
        "Never held {}:": with_reasons(plan.never_held),
    }  # fmt: skip
    for heading, names in lists.items():
        if names:
            yield heading.format(counted(len(names), "path"))
            yield from (f"  {name}" for name in names[:most_paths])
        if most_paths and len(names) > most_paths:
            yield f"  and {len(names) - most_paths:,} more, which --dry-run lists"
    yield from () if plan.conflicts else (*plan.git_lines, *plan.notes)


def with_reasons(reasons: dict[str, str]) -> list[str]:
    return [f"{path} ({why})" if why else path for path, why in sorted(reasons.items())]


def conflict_advice(plan: UndoPlan) -> str:
    if plan.wish.kind != "step":
        return "nothing was changed."
    id = plan.wish.id
    ways = {
        "vz log -p PATH": "shows what has happened to a file",
        f"vz undo {id} PATH...": "takes back the step in the other files alone",
        f"vz undo --before {id} PATH...": "puts these files back as they were, without the later work",
    }
    width = max(map(len, ways))
    lines = [f"  {way:{width}}  {effect}" for way, effect in ways.items()]
    return "\n".join([f"nothing was changed, since later work conflicts with step {id}.", *lines])
