"""Change a config file, keeping its comments and layout. Every change passes `refuse_if_guarded`."""

import os
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any

import tomlkit
from tomlkit.items import Array, InlineTable, Table

from verzeta_cli.config.cache import PROJECT_CONFIG_LIMIT, USER_CONFIG_LIMIT, read_configs
from verzeta_cli.config.file import project_folder, read_config_file
from verzeta_cli.config.loosening import HOSTS, Term, term_of, terms_for
from verzeta_cli.config.machine import machine_policy
from verzeta_cli.config.schema import FORMAT_VERSION, read_host
from verzeta_cli.config.toml_source import TomlSource
from verzeta_cli.errors import VzError
from verzeta_cli.policy.settings import USER, Grant, UserRule
from verzeta_cli.state.ancestry import refuse_if_guarded
from verzeta_cli.state.locations import config_path
from verzeta_cli.state.private_files import locked, replace_file

_NEW_FILE = f"# Settings for vz. `vz config get` lists them.\nversion = {FORMAT_VERSION}\n".encode()
_DROPPED = "vz drops this line"


def create_config(path: str) -> None:
    """Make a file to start from, unless there is one."""
    with locked(path):
        if not os.path.lexists(path):
            replace_file(path, _NEW_FILE)


@contextmanager
def editing_config() -> Iterator["ConfigEditor"]:
    """Edit under the lock. The file is replaced only if it was valid, has changed and is still valid."""
    refuse_if_guarded()
    path = config_path()
    read_configs(None)  # so that a dangling link is an error before the lock makes folders for it
    with locked(path):
        editor = ConfigEditor(path, read_configs(None)[0] or _NEW_FILE)
        yield editor
        if changed := editor.result():
            replace_file(path, changed)


class ConfigEditor:
    def __init__(self, path: str, content: bytes, layer: str = USER) -> None:
        self.layer = layer
        self.before = read_config_file(path, content, layer=layer)
        self.asked_for: list[Term] = []  # by the edits so far, whether or not the file already said it
        self._source = TomlSource(path, content)
        self._document: Any = tomlkit.parse(self._source.text.removesuffix("\n") + "\n")
        self._unchanged = self.text

    def result(self) -> bytes | None:
        """None if nothing has changed. Raises VzError if it is invalid, or asks for what the machine's policy bars."""
        if machine := machine_policy():
            machine.require(self.asked_for)
        if self.text == self._unchanged:
            return None
        content = self._source.encode(self.text)
        try:
            if len(content) > (USER_CONFIG_LIMIT if self.layer == USER else PROJECT_CONFIG_LIMIT):
                raise VzError("it would be too large")
            read_config_file(self._source.path, content, layer=self.layer)
        except VzError as error:
            cause = str(error).partition("\n")[0]
            raise VzError(f"nothing was changed, since the result would be invalid: {cause}") from None
        return content

    @property
    def text(self) -> str:
        return re.sub(rf"(?m)(^\n)?^.*# {_DROPPED}(\n|\Z)", "", self._document.as_string())

    def set(self, key: str, value: object) -> None:
        self.asked_for += terms_for(key, value)
        table, name = self._place_of(key)
        if table.get(name) != value:
            table[name] = value

    def unset(self, key: str) -> None:
        *parents, name = key.split(".")
        table = self._document.get(parents[0], {}) if parents else self._document
        if name in table:
            del table[name]

    def add_to_list(self, key: str, item: str) -> None:
        self.asked_for.append(Term(key, item))
        self._append_to_list(key, item)

    def _append_to_list(self, key: str, item: str) -> None:
        table, name = self._place_of(key)
        if name not in table:
            table[name] = tomlkit.array().multiline(True)
        if item not in table[name]:
            table[name].append(item)

    def remove_from_list(self, key: str, unwanted: str | Callable[[str], bool]) -> None:
        *parents, name = key.split(".")
        items = (self._document.get(parents[0], {}) if parents else self._document).get(name, [])
        for index in reversed(range(len(items))):
            if unwanted(items[index]) if callable(unwanted) else items[index].strip() == unwanted:
                del items[index]

    def set_rules(self, rules: list[UserRule], *, clears_message: bool = False) -> None:
        """There is one rule for a target. With no message, an existing one stays unless it is cleared."""
        wanted = {rule.target: rule for rule in rules}
        for index, old in enumerate(self.before.rules):
            if rule := wanted.get(old.target):
                fields = {"action": rule.action} | ({"message": rule.message} if rule.message or clears_message else {})
                table = self._document["rules"][index]
                table.update({name: value for name, value in fields.items() if table.get(name) != value})
        known = {rule.target for rule in self.before.rules}
        if new := [_rule_fields(rule) for target, rule in wanted.items() if target not in known]:
            self._append_entries("rules", new)

    def remove_rules(self, ids: Collection[str]) -> None:
        self._remove_entries("rules", [rule.id in ids for rule in self.before.rules])

    def add_grants(self, grants: list[Grant]) -> list[Grant]:
        """Returns those that are new."""
        self.asked_for += map(term_of, grants)
        known = {grant.id for grant in self.before.all_grants}
        new = list({grant.id: grant for grant in grants if grant.id not in known}.values())
        hosts = [grant for grant in new if self.layer != USER and term_of(grant).key == HOSTS and not grant.rules]
        for host in hosts:
            self._append_to_list(HOSTS, host.pattern)
        if tables := [grant_fields(grant) for grant in new if grant not in hosts]:
            self._append_entries("grants", tables)
        return new

    def remove_grants(self, ids: Collection[str]) -> None:
        self._remove_entries("grants", [grant.id in ids for grant in self.before.grants])
        hosts = {host.pattern for host in self.before.hosts if host.id in ids}
        self.remove_from_list(HOSTS, lambda item: read_host(item) in hosts)

    def set_for_project(self, project: str, name: str, value: object) -> None:
        self.asked_for += [Term(name, value)] * (name == "trust")
        projects, keys = self._document.get("projects"), self._project_keys(project)
        for key in keys:
            projects[key][name] = value
        if keys:
            return
        if isinstance(projects, InlineTable):
            projects[project] = {name: value}
        else:
            self._append_table({"projects": {project: {name: value}}})

    def unset_for_project(self, project: str, name: str) -> None:
        for key in self._project_keys(project):
            projects = self._document["projects"]
            if list(projects[key]) == [name]:
                _remove_table(projects, key)
            else:
                projects[key].pop(name, None)

    def set_named(self, key: str, name: str, fields: dict[str, object]) -> None:
        """Make the table [key.name] hold just these fields."""
        self.remove_named(key, name)
        self._document = tomlkit.parse(self.text)
        if isinstance(self._document.get(key), InlineTable):
            self._document[key][name] = _inline(fields)
        else:
            self._append_table({key: {name: {field: _inline(value) for field, value in fields.items()}}})

    def remove_named(self, key: str, name: str) -> bool:
        """Whether the table [key.name] was there, in upper or lower case."""
        found = [each for each in self._document.get(key, {}) if each.strip().lower() == name.lower()]
        for each in found:
            _remove_table(self._document[key], each)
        return bool(found)

    def _append_entries(self, key: str, entries: list[dict[str, Any]]) -> None:
        if isinstance(self._document.get(key), Array):
            self._document[key].extend(entries)
        else:
            self._append_table({key: entries})

    def _append_table(self, table: dict[str, Any]) -> None:
        """At the very end. Where tomlkit would put it, its heading can capture the dotted keys that follow."""
        self._document = tomlkit.parse(f"{self._document.as_string().rstrip()}\n\n{tomlkit.dumps(table)}")

    def _project_keys(self, project: str) -> list[str]:
        require_utf8(project)
        return [key for key in self._document.get("projects", {}) if project_folder(key) == project]

    def _remove_entries(self, key: str, unwanted: list[bool]) -> None:
        for index in reversed(range(len(unwanted))):
            if unwanted[index]:
                _remove_table(self._document[key], index)

    def _place_of(self, key: str) -> tuple[Any, str]:
        *parents, name = key.split(".")
        if not parents:
            return self._document, name
        if parents[0] not in self._document:
            self._document[parents[0]] = tomlkit.table()
        return self._document[parents[0]], name


def require_utf8(project: str) -> None:
    if re.search("[\ud800-\udfff]", project):
        raise VzError(f"TOML cannot hold the path {project!a}, which is not UTF-8. Rename the folder.")


def _inline(value: object) -> object:
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update({key: _inline(item) for key, item in value.items()})
    return table


def _rule_fields(rule: UserRule) -> dict[str, object]:
    require_utf8(rule.project or "")
    exceptions = tomlkit.array().multiline(True)
    exceptions.extend(rule.exceptions)
    fields = {
        "action": rule.action, "tool": rule.tool, "path" if rule.access else "pattern": rule.pattern,
        "access": rule.access != "any" and rule.access, "except": exceptions, "message": rule.message,
        "project": rule.project,
    }  # fmt: skip
    return {name: value for name, value in fields.items() if value}


def grant_fields(grant: Grant) -> dict[str, object]:
    require_utf8(grant.project or "")
    fields = {"tool": grant.tool, "pattern": grant.pattern, "project": grant.project, "rules": list(grant.rules)}
    return {name: value for name, value in fields.items() if value}


def _remove_table(parent: Any, key: str | int) -> None:
    """For tomlkit a table owns the comments above the next heading. To keep them, its lines are dropped as text."""
    table = parent[key]
    if not isinstance(table, Table) or table.is_super_table():
        del parent[key]
        return
    table.comment(_DROPPED)
    for name in list(table):
        if isinstance(table[name], Table):
            _remove_table(table, name)
            continue
        table[name] = tomlkit.item("").comment(_DROPPED)  # now it is one line
