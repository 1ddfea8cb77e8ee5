"""What a host's `setup` module declares for `vz run`, `vz install` and `vz doctor`, and all that follows from it."""

import os
import shlex
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import ClassVar

from verzeta_cli import hosts
from verzeta_cli.errors import VzError
from verzeta_cli.hosts import json_settings, wiring
from verzeta_cli.hosts.adapter import AFTER_DEADLINE, DEADLINE, WITH_SHELL
from verzeta_cli.hosts.wiring import Change, Document, Inspection, Problem, Start
from verzeta_cli.state.project import project_around
from verzeta_cli.text.terminal import visible

NO_HOOKS = "keeps vz's hook from running"


def setup_of(host: str) -> "Setup":
    setup: Setup = hosts.load(host, "setup").SETUP
    return setup


class Setup(ABC):
    host: str
    tested_version: str | None  # None: built from its docs, and not run
    after_install: str  # anything that the user must still do or know
    has_shell = True  # its commands can pass vz's shell
    # What would leave the host unguarded, each with its effect. A setting is a dotted key in `settings_files`.
    unsafe_options: ClassVar[Mapping[str, str]] = {}
    unsafe_variables: ClassVar[Mapping[str, str]] = {}
    unsafe_settings: ClassVar[Mapping[str, str]] = {}
    folder_option = ""  # that starts the host in another folder
    no_prompts = ""  # the option that an unattended run gets
    prompt_options: tuple[str, ...] = ()  # with one of these, the user has chosen

    @property
    def program(self) -> str:
        return self.host

    @property
    def reinstall(self) -> str:
        return f"vz install {self.host}"

    def settings_files(self, folder: Path) -> list[Path]:
        """All that count for a host that starts in `folder`."""
        return []

    @abstractmethod
    def add_to_run(self, start: Start) -> None:
        """May raise what a malformed setting would."""

    def leave_alone(self, start: Start) -> None:
        """Keep the host from prompting, once it is wired."""
        if self.no_prompts and not start.has(*self.prompt_options):
            start.args.insert(0, self.no_prompts)

    @abstractmethod
    def edits(self, install: bool) -> list[Change]: ...

    @abstractmethod
    def inspect_hook(self) -> Inspection: ...

    def wire(self, start: Start) -> None:
        """Change how the host is started, or raise VzError if it would not be guarded."""
        try:
            for option in (word.partition("=")[0] for word in start.options):
                if option in self.unsafe_options:
                    raise VzError(f"{self.host} was not started, since {option} {self.unsafe_options[option]}.")
            self.refuse(list(self.conflicts(start.environment, self.folder_of(start))))
            wiring.make_shim(self.host)
            self.add_to_run(start)
            if start.is_unattended:
                self.leave_alone(start)
        except (OSError, ValueError, AttributeError, TypeError) as error:
            cause = visible(str(error))
            raise VzError(f"{self.host} was not started, since its settings cannot be read: {cause}") from None

    def folder_of(self, start: Start) -> Path:
        return Path(*start.values_of(self.folder_option)[-1:]).absolute()

    def changes(self, install: bool) -> list[Change]:
        if install and self.has_shell:
            wiring.make_shim(self.host)
        return self.edits(install)

    def inspect(self) -> Inspection:
        found = self.inspect_hook()
        if found.is_installed:
            found.problems += self.conflicts(os.environ, Path.cwd())
        return found

    def conflicts(self, environment: Mapping[str, str], folder: Path) -> Iterator[Problem]:
        for name, effect in self.unsafe_variables.items():
            if is_on(environment.get(name)):
                yield Problem(f"{name} {effect}", f"unset {name}")
        for path in dict.fromkeys(self.settings_files(folder)):
            yield from self.conflicts_in(json_settings.read(path, with_comments=True), str(path))

    def conflicts_in(self, settings: Document, place: str) -> Iterator[Problem]:
        for key, effect in self.unsafe_settings.items():
            if is_on(json_settings.value_at(settings, key)):
                yield Problem(f"{key} {effect}", f"remove {key} from {visible(place)}")

    def refuse(self, problems: list[Problem]) -> None:
        if problems:
            raise VzError(f"{self.host} was not started: {problems[0].what}. To fix it, {problems[0].fix}.")

    def changing_tools(self, *, with_commands: bool) -> str:
        pattern: str = hosts.load(self.host, "hook").TOOLS.changing(with_commands=with_commands)
        return pattern


class HookSetup(Setup):
    """For a host that runs the commands that a JSON file lists by event."""

    events: tuple[str, ...] = ("PreToolUse",)
    after_events: tuple[str, ...] = ("PostToolUse",)
    runs_commands = True  # at times, it runs a command without vz's shell
    takes_comments = False  # in its JSON
    version: int | None = None  # of the file's format, if that must be stated

    @abstractmethod
    def hook_files(self) -> dict[Path, str]:
        """Each of the user's, with the key that holds the events, if any. The first to have an event decides it."""

    def entry(self, line: str, matcher: str, seconds: int) -> Document:
        return {"matcher": matcher, "hooks": [{"type": "command", "command": line, "timeout": seconds}]}

    def before_entry(self, vz: list[str]) -> Document:
        return self.entry(wiring.hook_line(vz, self.host, with_shell=self.has_shell), ".*", DEADLINE)

    def sound_entries(self, vz: list[str]) -> list[Document]:
        """Also those of earlier releases, which still work."""
        return [self.before_entry(vz)]

    def entries(self) -> dict[str, Document]:
        line = wiring.after_line(self.host, with_shell=self.has_shell)
        after = self.entry(line, self.changing_tools(with_commands=self.runs_commands), AFTER_DEADLINE)
        before = self.before_entry(wiring.vz_words())
        return dict.fromkeys(self.events, before) | dict.fromkeys(self.after_events, after)

    def entries_for_run(self) -> dict[str, list[Document]]:
        """Those that are not installed, or the host would run each twice."""
        self.refuse(self.inspect_hook().problems)
        installed = self.installed()
        return {event: [entry] for event, entry in self.entries().items() if not installed[event]}

    def installed(self) -> dict[str, list[Document]]:
        """Our entries that are in effect, by event."""
        tables, found = self._tables(), {}
        for event in (*self.events, *self.after_events):
            entries = next((table[event] for table in tables.values() if event in table), None)
            entries = entries if isinstance(entries, list) else []
            found[event] = [ours for each in entries if (ours := json_settings.our_part(each, self.host))]
        return found

    def edits(self, install: bool) -> list[Change]:
        tables, entries = self._tables(), self.entries()
        homes = {event: next((path for path in tables if event in tables[path]), [*tables][-1]) for event in entries}

        def edit(path: Path, key: str, document: Document) -> None:
            if install and self.version:
                document.setdefault("version", self.version)
            for event, entry in entries.items():
                json_settings.set_hook(
                    document, event, self.host, entry if install and homes[event] == path else None, key
                )
            self.edit_more(document, install)

        return [json_settings.json_change(path, partial(edit, path, key)) for path, key in self.hook_files().items()]

    def edit_more(self, document: Document, install: bool) -> None:
        """Whatever else the host needs in the file that holds its hooks."""

    def inspect_hook(self) -> Inspection:
        installed = self.installed()
        if not any(installed.values()):
            damaged = (
                path for path in self.hook_files() if json_settings.is_damaged(path, self.host, self.takes_comments)
            )
            problems = [
                Problem(f"{path} is not valid JSON, so vz's hook may not load", "repair the file") for path in damaged
            ]
            return Inspection(bool(problems), problems)
        found = Inspection(True, [*self.hook_problems(installed), *self.shell_problems(installed)])
        if not all(installed[event] for event in self.after_events):
            found.notes.append(wiring.no_after_hook(self.host))
        return found

    def hook_problems(self, installed: dict[str, list[Document]]) -> list[Problem]:
        if missing := [event for event in self.events if not installed[event]]:
            return [Problem(f"its {event} hook is missing", self.reinstall) for event in missing]
        sound = [[entry] for vz in wiring.sound_vz_words() for entry in self.sound_entries(vz)]
        for entries in (installed[event] for event in self.events):
            if entries not in sound:
                hook = entries[0].get("hooks", entries)[0]
                program = shlex.split(hook.get("command") or hook["bash"])[0]
                gone = Problem(f"its hook runs {visible(program)}, which is missing", self.reinstall)
                return [wiring.other_hook_problem(self.host) if shutil.which(program) else gone]
        return []

    def shell_problems(self, installed: dict[str, list[Document]]) -> list[Problem]:
        return wiring.shim_problems(self.host) if WITH_SHELL in str(installed[self.events[0]]) else []

    def _tables(self) -> dict[Path, Document]:
        documents = {path: json_settings.read(path, with_comments=self.takes_comments) for path in self.hook_files()}
        tables = {path: json_settings.value_at(documents[path], key) for path, key in self.hook_files().items()}
        return {path: table if isinstance(table, dict) else {} for path, table in tables.items()}


def is_on(value: object) -> bool:
    return bool(value) and str(value).lower() not in ("0", "false")


def singled_out(settings: Document) -> list[str]:
    """Its ask rules, in Claude Code's form, that name less than a whole tool. With nobody to ask, those must deny."""
    rules = json_settings.value_at(settings, "permissions.ask") or []
    return [rule for rule in rules if rule.startswith("mcp__") or ("(" in rule and not rule.endswith("(*)"))]


def in_project(folder: Path, *names: str) -> list[Path]:
    """Hosts differ on whether they look where they start or at the repository's top."""
    return [Path(place, name) for place in (project_around(str(folder)) or folder, folder) for name in names]
