"""The project's steps, with the changed lines of the one under the cursor, and a key that takes it back."""

import asyncio
from itertools import islice
from typing import ClassVar

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import Screen
from textual.widgets import Footer, OptionList, Static
from textual.widgets.option_list import Option

from verzeta_cli.approvals.watch.dialogs import Confirmation, Page
from verzeta_cli.approvals.watch.surroundings import noting_failure
from verzeta_cli.approvals.watch.wording import ACCENT, BAD, GOOD, MUTED, short_path
from verzeta_cli.state.ancestry import refuse_if_guarded
from verzeta_cli.text.phrases import counted
from verzeta_cli.text.terminal import harmless, visible
from verzeta_cli.text.timestamps import local_time
from verzeta_cli.workspace import journal
from verzeta_cli.workspace.journal.patches import patch_lines
from verzeta_cli.workspace.journal.steps import find_step, steps_of
from verzeta_cli.workspace.journal.store import has_store, opened_store
from verzeta_cli.workspace.undo.plan import UndoPlan
from verzeta_cli.workspace.undo.undoing import carry_out, planned, step_wish, up_to_date
from verzeta_cli.workspace.undo.wording import conflict_advice, plan_lines

_MOST_STEPS, _MOST_LINES = 200, 1000
_INTERVAL = 2.0  # seconds
_STYLES = {"+": GOOD, "-": BAD, "@": ACCENT, "d": "bold"}


class TimelineScreen(Screen[None]):
    AUTO_FOCUS = "OptionList"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("u", "undo", "undo this step"),
        Binding("pagedown,space", "page(1)", "scroll", priority=True),
        Binding("pageup", "page(-1)", show=False, priority=True),
        Binding("escape,q,l", "dismiss", "back"),
    ]

    def __init__(self, project: str) -> None:
        super().__init__()
        self._project, self._list = project, OptionList(id="steps")
        self._rows: dict[int, Text] = {}  # the newest first

    def compose(self) -> ComposeResult:
        yield Static(Text.assemble(("Steps  ", "bold"), (short_path(self._project), MUTED)), id="top")
        yield self._list
        with VerticalScroll(id="patch"):
            yield Static(Text("No step has been recorded here yet.", MUTED), id="lines")
        yield Footer()

    @work
    async def on_mount(self) -> None:
        catches_up = True
        while True:
            problems: list[str] = []
            with noting_failure(problems):
                self._show(await asyncio.to_thread(self._read_rows, catches_up))
            self._complain(problems if catches_up else [])
            catches_up = False
            await asyncio.sleep(_INTERVAL)

    @work(exclusive=True, group="patch")
    async def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        problems: list[str] = []
        with noting_failure(problems):
            self.query_one("#lines", Static).update(
                await asyncio.to_thread(self._read_patch, int(event.option.id or 0))
            )
            self.query_one("#patch").scroll_home(animate=False)
        self._complain(problems)

    def action_page(self, direction: int) -> None:
        patch = self.query_one("#patch")
        patch.scroll_relative(y=direction * patch.size.height, animate=False)

    @work
    async def action_undo(self) -> None:
        if (id := self._chosen) is None:
            return
        problems: list[str] = []
        with noting_failure(problems):
            plan = await asyncio.to_thread(self._plan, id)
            text = Text("\n".join(map(visible, plan_lines(plan))))
            if plan.conflicts or plan.is_empty:
                advice = conflict_advice(plan) if plan.conflicts else "nothing can be changed back."
                await self.app.push_screen_wait(Page("Not undone", text + Text(f"\n\nvz: {advice}")))
            elif await self.app.push_screen_wait(Confirmation("Undo this step", text)):
                failures = await asyncio.to_thread(self._undo, plan)
                problems += [f"{path} was not restored: {why}" for path, why in failures.items()]
                self.notify(f"Took back step {id}{', in part' * bool(failures)}.")
        self._complain(problems)

    @property
    def _chosen(self) -> int | None:
        return None if self._list.highlighted is None else list(self._rows)[self._list.highlighted]

    def _show(self, rows: dict[int, Text]) -> None:
        """The cursor stays on its step as new ones arrive."""
        if list(rows) != list(self._rows):
            chosen, self._rows = self._chosen, rows
            self._list.clear_options().add_options(Option(row, str(id)) for id, row in rows.items())
            self._list.highlighted = list(rows).index(chosen) if chosen in rows else 0

    def _complain(self, problems: list[str]) -> None:
        for problem in problems[:3]:
            self.notify(visible(problem), severity="error", markup=False)

    def _read_rows(self, catches_up: bool) -> dict[int, Text]:
        if not has_store(self._project):
            return {}
        if catches_up:
            journal.send(self._project, {"seconds": journal.PATIENCE, "never_prunes": True})
        rows = {}
        with opened_store(self._project) as store, store.reading():
            steps = (
                each for each in steps_of(store, newest_first=True) if each.id in self._rows or each.is_worth_listing
            )
            for step in islice(steps, _MOST_STEPS):
                rows[step.id] = self._rows.get(step.id) or Text.assemble(
                    (f"{step.id:>5}  {local_time(step.time)[11:19]}  ", MUTED),
                    (f"{counted(len(step.files), 'path') if step.files else 'git':>10}  ", MUTED),
                    (f"{visible(step.agent)}  " if step.agent else "", ACCENT),
                    visible(step.title),
                )
        return rows

    def _read_patch(self, id: int) -> Text:
        with opened_store(self._project) as store, store.reading():
            step = find_step(store, id)
            lines = list(islice(patch_lines(store)(step.files, [""]), _MOST_LINES + 1))
            lines[_MOST_LINES:] = ["… and more: vz log -p"] * (len(lines) > _MOST_LINES)
            lines += [f"git: {', '.join(step.git[:20])}"] * bool(step.git)
        return Text("\n").join(Text(harmless(line[:1000]).expandtabs(), _STYLES.get(line[:1], "")) for line in lines)

    def _plan(self, id: int) -> UndoPlan:
        refuse_if_guarded()
        with up_to_date(self._project) as store:
            return planned(store, step_wish(find_step(store, id)))

    def _undo(self, plan: UndoPlan) -> dict[str, str]:
        with opened_store(self._project) as store:
            done = carry_out(store, plan)[0]
        return done.failures | done.never_held
