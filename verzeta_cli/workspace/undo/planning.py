"""From a wish to a plan: which two states are compared, and which of their differences are taken back."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from shlex import quote

from verzeta_cli.errors import VzError
from verzeta_cli.text.phrases import counted, first_few
from verzeta_cli.text.terminal import visible
from verzeta_cli.workspace.git import UNFINISHED
from verzeta_cli.workspace.journal import snapshots
from verzeta_cli.workspace.journal.entries import NEVER_MISSED, Difference, State, differences, is_at_or_below, names_of
from verzeta_cli.workspace.journal.layout import GIT, POINTER, WORKTREES, git_folder_of_object, is_git_data
from verzeta_cli.workspace.journal.snapshots import Snapshot
from verzeta_cli.workspace.journal.steps import Step, find_step, steps_of
from verzeta_cli.workspace.journal.store import Store
from verzeta_cli.workspace.undo.contents import Contents
from verzeta_cli.workspace.undo.file_plan import FilePlanner
from verzeta_cli.workspace.undo.first_format import OldSnapshot
from verzeta_cli.workspace.undo.git_plan import GitPlanner, is_planned_here
from verzeta_cli.workspace.undo.plan import UndoPlan, Wish

# These tell where an operation stands, so they go with HEAD and the index.
_PROGRESS = (*UNFINISHED, "MERGE_MSG", "MERGE_MODE", "AUTO_MERGE", "REBASE_HEAD", "SQUASH_MSG", "sequencer", "reftable")
Changes = dict[str, Difference]


def empty_plan(store: Store, wish: Wish) -> UndoPlan:
    return UndoPlan(wish, store.layout, Contents(store.chunks), store.state())


def plan_for(store: Store, wish: Wish) -> UndoPlan:
    """Against the state that was last recorded."""
    plan = empty_plan(store, wish)
    if wish.kind == "snapshot":
        _plan_snapshot(store, plan, snapshots.find(store, wish.id))
    elif wish.kind == "paths":
        old, worktrees = _before_last_changes(store, plan)
        take_back(plan, worktrees | old, plan.now, differences(old, plan.now))
    else:
        step = find_step(store, wish.id) if wish.kind == "step" else None
        old, new = (store.state(wish.id - 1), store.state(wish.id)) if step else (store.state(wish.id), plan.now)
        changes = _selected(store, plan, differences(old, new), wish.id - bool(step), old)
        if step and wish.paths and not changes:
            raise VzError(f"step {step.id} did not change {visible(first_few(list(wish.paths)))}. See: vz log PATH", 1)
        later = [step] if step else list(steps_of(store, after=wish.id))
        # A linked worktree shares its refs with others, whose work reaches it as changes from outside.
        movable = None if plan.layout.own == GIT else _refs_changed_by(each for each in later if each.call)
        take_back(plan, old, new, changes, movable, keeps_later_work=bool(step))
        if step:
            _note_other_steps(store, plan, step)
        else:
            _note_outside_changes(plan, later)
            _note_unseen(plan, old, ())
            _note_later_copies(plan, later)
    return plan


def take_back(
    plan: UndoPlan, old: State, new: State, changes: Changes, movable: Collection[str] | None = None,
    *, keeps_later_work: bool = False,
) -> None:  # fmt: skip
    files, layout = FilePlanner(plan, old, keeps_later_work), plan.layout
    head = f"{layout.own}/HEAD"
    stands = all(head in state for state in (old, new, plan.now)) and f"{GIT}/refs" in plan.now
    by_meaning = {path for path in changes if stands and is_git_data(path) and is_planned_here(path, layout)}
    by_meaning -= {path for path in by_meaning if all(entry and entry.is_folder for entry in changes[path])}  # a mode
    files.take_back({path: change for path, change in changes.items() if path not in by_meaning})
    files.take_back(_of_restored_worktrees(plan, old))
    own = [path for path in (*plan.writes, *plan.removals) if _is_own_git_data(path)]
    if by_meaning:
        try:
            GitPlanner(plan, files, old, new, movable).take_back()
        except OSError as error:
            plan.failures["HEAD, the refs and the index"] = str(error)
    files.settle()
    _describe_git_files(plan, [path for path in own if path in plan.writes or path in plan.removals])


def state_of(store: Store, plan: UndoPlan, snapshot: Snapshot) -> tuple[State, set[str]]:
    """And the branches that were moved by the restore that it came before, if only its record knows them."""
    if snapshot.step is not None:
        return store.of(snapshot.project).state(snapshot.step), set()
    old = OldSnapshot(store.folder, snapshot.id, plan)
    return old.state(), set(old.record["moved_branches"])


def _plan_snapshot(store: Store, plan: UndoPlan, snapshot: Snapshot) -> None:
    """It is gentler than going back whole: other branches stay, and so does the user's own work on ignored files."""
    old, movable = state_of(store, plan, snapshot)
    is_here = snapshot.step is not None and snapshot.project == store.project
    later = list(steps_of(store, after=snapshot.step or 0)) if is_here else []
    by_calls = {path for step in later if step.call for path in step.changes}
    its_own = [step for step in later if step.call and step.call == snapshot.call]
    by_its_undo = {path for step in its_own if snapshot.kind == "undo" for path in step.changes}
    progress = {f"{plan.layout.own}/{name}" for name in _PROGRESS}
    changes = _selected(store, plan, differences(old, plan.now), snapshot.step, old)
    for path, (was, now) in list(changes.items()):
        is_git = is_git_data(path)
        if not (now and (is_git or now.is_ignored or (was and was.is_ignored))) or path in by_its_undo:
            continue
        if is_git and (is_planned_here(path, plan.layout) or is_at_or_below(path, progress)) and GIT in old:
            continue
        is_named = (
            was and not is_git and (plan.wish.paths or not was.is_ignored or is_at_or_below(path, snapshot.doomed))
        )
        if not (is_named or (was and path in by_calls)):
            del changes[path]
            if was and not (is_git or was.is_folder or was.gap):
                plan.left[path] = "ignored, and changed from outside"
    take_back(plan, old, plan.now, changes, movable | _refs_changed_by(its_own))
    if snapshot.step is None:
        plan.never_held |= dict.fromkeys(snapshot.not_covered, "")
    _note_later_calls(plan, [step for step in later if step.call and step not in its_own])
    _note_outside_changes(plan, later)
    _note_unseen(plan, old, snapshot.doomed if snapshot.kind == "destructive" else ())


def _selected(store: Store, plan: UndoPlan, changes: Changes, step: int | None, old: State) -> Changes:
    paths = plan.wish.paths
    for path in paths:
        if path and path not in old and path not in plan.now and path not in changes:
            raise VzError(f"{plan.wish.name or 'the journal'} does not hold {visible(path)}")
    if paths:
        changes = {path: change for path, change in changes.items() if is_at_or_below(path, paths)}
    has_git = not paths or any(map(_is_own_git_data, paths))
    if has_git and step is not None and store.own("first_step") <= step < store.own("git_since") and GIT in old:
        plan.failures["HEAD, the refs and the index"] = "the project has another repository now"
        has_git = False
    return changes if has_git else {path: change for path, change in changes.items() if not _is_own_git_data(path)}


def _before_last_changes(store: Store, plan: UndoPlan) -> tuple[State, State]:
    """The present state, with each path as it was before the last step that removed or changed it.

    And git's files about linked worktrees from before those steps.
    """
    old, worktrees = dict(plan.now), State()
    for wanted in plan.wish.paths:
        for step in steps_of(store, paths=[wanted], newest_first=True):
            files = {path: was for path, (was, _) in step.files.items() if was and is_at_or_below(path, [wanted])}
            if step.id <= plan.wish.id and files:
                repositories = {path for path in files if is_git_data(path)}
                inside = {path: was for path, (was, _) in step.changes.items() if is_at_or_below(path, repositories)}
                above = {path: was for path, (was, _) in step.changes.items() if wanted.startswith(f"{path}/")}
                old |= {path: was for path, was in (above | files | inside).items() if was}
                worktrees |= {path: was for path, (was, _) in step.changes.items() if was and WORKTREES in path}
                verb = "was last changed by" if all(was.gap for was in files.values()) else "comes from before"
                plan.notes.append(f"{wanted or '.'} {verb} step {step.id}: {step.title}")
                if not wanted or (wanted in old and old[wanted].is_folder):
                    _note_still_missing(store, plan, wanted, step.id, old)
                break
        else:
            why = next((entry.gap for path, entry in old.items() if entry.gap and is_at_or_below(wanted, [path])), "")
            cause = f"it is not held ({why})" if why else "no recorded step has removed or changed it"
            raise VzError(f"{visible(wanted or '.')} cannot be brought back: {cause}. See: vz log", 1)
    return old, worktrees


def _of_restored_worktrees(plan: UndoPlan, old: State) -> Changes:
    """A linked worktree inside the project is of no use without its HEAD and index, which the repository has."""
    pointers = (entry for path, entry in plan.writes.items() if path.endswith(f"/{GIT}") and not entry.is_folder)
    folders = set()
    for pointer in pointers:
        with suppress(OSError):
            folders.add(f"{WORKTREES}/{os.fsdecode(plan.contents.whole(pointer)).strip().rpartition('/')[2]}")
    folders -= plan.now.keys()
    return {path: Difference(old[path], None) for path in (old if folders else ()) if is_at_or_below(path, folders)}


def _refs_changed_by(steps: Iterable[Step]) -> set[str]:
    return {path.removeprefix(f"{GIT}/") for step in steps for path in step.changes if path.startswith(f"{GIT}/refs/")}


def _is_own_git_data(path: str) -> bool:
    return path.partition("/")[0] in (GIT, POINTER)


def _note_outside_changes(plan: UndoPlan, steps: list[Step]) -> None:
    touched = plan.overwritten | plan.removed | plan.missing
    paths = {path: touched[path] for step in steps if not step.call for path in step.files if path in touched}
    if names := list(names_of(paths).values()):
        plan.notes.append(f"That includes changes from outside any call, perhaps your own: {first_few(names)}")


def _note_still_missing(store: Store, plan: UndoPlan, folder: str, last: int, restored: State) -> None:
    earlier = (step for step in steps_of(store, paths=[folder], newest_first=True) if step.id < last)
    gone = (path for step in earlier for path, (was, now) in step.files.items() if was and not (now or was.is_folder))
    if names := [path for path in dict.fromkeys(gone) if path not in restored and is_at_or_below(path, [folder])]:
        plan.notes.append(f"Earlier steps removed more there, which stays gone unless you name it: {first_few(names)}")


def _note_later_calls(plan: UndoPlan, steps: list[Step]) -> None:
    """A snapshot may be days old, and a bare `vz undo --yes` still means it."""
    touched = plan.overwritten | plan.removed | plan.missing
    if ids := [str(step.id) for step in steps if not touched.keys().isdisjoint(step.files)]:
        plan.notes.append(f"That includes later steps, which `vz undo STEP` takes back one by one: {first_few(ids)}")


def _note_later_copies(plan: UndoPlan, steps: list[Step]) -> None:
    """A small regenerable folder is saved just before it is deleted."""
    for step in steps if plan.never_held else ():
        for path in plan.never_held.keys() & step.files.keys():
            if (was := step.files[path].before) and was.is_open_folder:
                plan.notes.append(f"To have {path} as it was before step {step.id}: vz undo {step.id} {quote(path)}")


def _note_other_steps(store: Store, plan: UndoPlan, step: Step) -> None:
    others = (each for each in steps_of(store) if step.call and each.call == step.call and each.id != step.id)
    if ids := [str(each.id) for each in others if each.is_worth_listing]:
        plan.notes.append(f"The same call has more steps, which this leaves as they are: {first_few(ids)}")


def _note_unseen(plan: UndoPlan, old: State, doomed: Collection[str]) -> None:
    """The places in which something may be lost with no step to show for it."""
    wanted = plan.wish.paths or [""]
    for path, entry in old.items():
        if entry.is_folder and entry.gap not in ("", *NEVER_MISSED) and path in plan.now and _overlaps(path, wanted):
            (plan.never_held if _overlaps(path, doomed) else plan.left)[f"{path}/"] = entry.gap
    if not plan.wish.paths and GIT in old and not old[GIT].is_folder:
        plan.left["HEAD, the refs and the index"] = "the repository is not this project's alone"


def _overlaps(folder: str, paths: Collection[str]) -> bool:
    return is_at_or_below(folder, paths) or any(is_at_or_below(path, [folder]) for path in paths)


def _describe_git_files(plan: UndoPlan, paths: list[str]) -> None:
    own = f"{plan.layout.own}/"
    if f"{own}HEAD" in paths:
        verb = "Brings back" if f"{own}HEAD" in plan.writes else "Removes"
        plan.git_lines.append(f"{verb} the repository, with its commits, branches and tags.")
        return
    files = [path for path in paths if not (plan.writes.get(path) or plan.removals[path]).is_folder]
    if objects := sum(bool(git_folder_of_object(path)) for path in files):
        plan.git_lines.append(f"Brings back {counted(objects, 'file')} of git's objects.")
    others = (path.removeprefix(own).partition("/")[0].rstrip("\0") for path in files if not git_folder_of_object(path))
    if names := sorted(set(others)):
        plan.git_lines.append(f"Puts git's own files back as they were: {first_few(names)}")
