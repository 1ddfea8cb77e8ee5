"""Reads and checks the values of the settings that `policy.settings` declares."""

import json
import math
import os
import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from verzeta_cli.policy.network import is_host_name, join_port, split_port
from verzeta_cli.policy.settings import DECLARATIONS, TABLES, Declaration, Settings
from verzeta_cli.policy.verdict import ASK, DENY
from verzeta_cli.system import with_slashes

Effect = Literal["opens", "closes"]

FORMAT_VERSION = 1
_LONGEST_SHOWN = 60
_LONGEST_TIME = 365 * 24 * 3600


class BadValueError(ValueError):
    """Its message completes a sentence that starts with the key: "must be true or false"."""


class Kind(Protocol):
    """The values that a setting takes."""

    @property
    def expected(self) -> str: ...

    def read(self, value: object) -> Any:
        """The value in its one spelling, or BadValueError."""

    def loosens(self, value: Any, current: Any) -> bool:
        """Whether the first lets more happen."""


@dataclass(frozen=True)
class Choice:
    strictest_first: tuple[str, ...]

    @property
    def expected(self) -> str:
        return f"{', '.join(self.strictest_first[:-1])} or {self.strictest_first[-1]}"

    def read(self, value: object) -> str:
        for choice in self.strictest_first:
            if isinstance(value, str) and _letters(value) == _letters(choice):
                return choice
        raise bad_value(self.expected, value, suggestion(str(value), self.strictest_first))

    def loosens(self, value: str, current: str) -> bool:
        return value not in self.strictest_first[: self.strictest_first.index(current) + 1]


@dataclass(frozen=True)
class Switch:
    strict_value: bool
    expected = "true or false"

    def read(self, value: object) -> bool:
        if not isinstance(value, bool):
            raise bad_value(f"{self.expected}, without quotes", value)
        return value

    def loosens(self, value: bool, current: bool) -> bool:
        return current == self.strict_value != value


class Seconds:
    expected = "a number of seconds"

    def read(self, value: object) -> float:
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise bad_value(f"{self.expected}, without quotes or a unit", value)
        if not 0 < value <= _LONGEST_TIME:
            raise bad_value(f"{self.expected} above 0 and up to a year", value)
        return int(value) if value == math.floor(value) else value

    def loosens(self, value: float, current: float) -> bool:
        return not value <= current


@dataclass(frozen=True)
class Count:
    least: int
    most: int
    effect: Effect  # of a higher one
    expected = "a whole number"

    def read(self, value: object) -> int:
        least, most = self.least, self.most
        if isinstance(value, bool) or not isinstance(value, int | float) or not least <= value <= most or value % 1:
            raise bad_value(f"{self.expected} from {least} to {most}, without quotes", value)
        return int(value)

    def loosens(self, value: int, current: int) -> bool:
        return not (value <= current if self.effect == "opens" else value >= current)


class CommandText:
    expected = "a shell command"

    def read(self, value: object) -> str:
        return read_text(value)

    def loosens(self, value: str, current: str) -> bool:
        return value not in ("", current)


class FullPath(CommandText):
    expected = "a full path"

    def read(self, value: object) -> str:
        if (path := read_text(value)) and not os.path.isabs(path):
            raise bad_value(f'{self.expected}, such as "/run/vz-audit"', value)
        return path

    def loosens(self, value: str, current: str) -> bool:
        return value != current


@dataclass(frozen=True)
class Names:
    effect: Effect  # of each entry
    expected = "a list of names or globs"

    def read(self, value: object) -> tuple[str, ...]:
        if not isinstance(value, list):
            raise bad_value(f'{self.expected}, such as ["data", "*.log"]', value)
        return tuple(filter(None, map(read_text, value)))

    def loosens(self, value: tuple[str, ...], current: tuple[str, ...]) -> bool:
        return not (set(value) <= set(current) if self.effect == "opens" else set(value) >= set(current))


@dataclass(frozen=True)
class Setting:
    key: str  # a dot puts it in a table
    kind: Kind
    help: str
    personal: bool
    loosens: Callable[[Any, Any], bool]  # whether the first value lets more happen than the second

    @property
    def attribute(self) -> str:
        """Its name in `Settings`."""
        return self.key.replace(".", "_")

    def value_in(self, settings: Settings) -> Any:
        return getattr(settings, self.attribute)

    def is_loosest(self, value: Any) -> bool:
        """Then it limits nothing."""
        others = self.kind.strictest_first if isinstance(self.kind, Choice) else (True, False)
        return isinstance(self.kind, Choice | Switch) and not any(self.loosens(other, value) for other in others)

    def read_typed(self, text: str) -> Any:
        """Read a value from the command line, where everything is text."""
        word = text.strip().lower()
        if isinstance(self.kind, CommandText):
            return self.kind.read(text)
        if isinstance(self.kind, Names):
            return self.kind.read(
                re.findall(r"[\"']([^\"']*)[\"']", text) if re.match(r"\[\s*[]\"']", text) else text.split(",")
            )
        if word in _TYPED_BOOLEANS and isinstance(self.kind, Switch):
            return _TYPED_BOOLEANS[word]
        return self.kind.read(float(word) if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", word) else text)


_TYPED_BOOLEANS = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}
_KINDS: dict[str, Callable[..., Kind]] = {
    "choice": lambda *values: Choice(values), "switch": Switch, "seconds": Seconds, "count": Count,
    "command": CommandText, "path": FullPath, "names": Names,
}  # fmt: skip
RULE_ACTION = Choice((DENY, ASK))
PATH_ACCESS = Choice(("any", "read", "write"))


def _setting_of(attribute: str, declared: Declaration) -> Setting:
    key = attribute.replace("_", ".", 1) if attribute.partition("_")[0] in TABLES else attribute
    kind = _KINDS[declared.kind](*declared.limits)
    return Setting(key, kind, declared.help, declared.personal, declared.loosens or kind.loosens)


SETTINGS = {setting.key: setting for setting in map(_setting_of, DECLARATIONS, DECLARATIONS.values())}


def read_text(value: object) -> str:
    if not isinstance(value, str):
        raise bad_value("text in quotes", value)
    if re.search("[\0\ud800-\udfff]", value):
        raise bad_value("UTF-8 text without a NUL", value)
    return value.strip()


def read_texts(value: object) -> list[str]:
    if not isinstance(value, list) or not all(map(read_text, value)):
        raise bad_value('a list such as ["a", "b"]', value)
    return [read_text(item) for item in value]


def read_pattern(value: object) -> str:
    pattern = read_text(value)
    if not pattern:
        raise bad_value('a command pattern such as "pip install*"', value)
    return pattern


def read_path_glob(value: object) -> str:
    glob = read_text(value)
    if not glob or glob.startswith("!") or re.fullmatch(r"(Read|Edit|Write)\(.*\)", glob):
        raise bad_value('a glob over paths, such as ".env*" or "secrets/**"', value)
    return glob


def read_tool(value: object) -> str:
    tool = read_text(value)
    if not re.fullmatch(r"[^\s()]+", tool) or not tool.isprintable():
        raise bad_value("a tool's name such as Bash, Edit or mcp__server__*", value)
    return "Bash" if tool.lower() == "bash" else tool


def read_program(value: object) -> str:
    name = read_text(value)
    if not name or not name.isprintable() or ("/" not in name and re.search(r"[ ,;]", name)):
        raise bad_value("one program's name, path or glob", value)
    return name


def read_programs(value: object) -> list[str]:
    if not isinstance(value, list):
        raise bad_value('a list such as ["make", "just"]', value)
    return [read_program(item) for item in value]


def read_folder(value: object) -> str:
    folder = os.path.expanduser(read_text(value))
    if not os.path.isabs(folder):
        raise bad_value('a full path such as "~/data"', value)
    try:
        os.fsencode(folder)
    except UnicodeEncodeError:  # an ASCII locale; names on disk are UTF-8 all the same
        folder = os.fsdecode(folder.encode(errors="surrogateescape"))
    return with_slashes(os.path.normpath(folder))


def read_folders(value: object) -> list[str]:
    if not isinstance(value, list):
        raise bad_value('a list such as ["~/data"]', value)
    return [read_folder(item) for item in value]


def read_host(value: object) -> str:
    """In its one spelling. Of a URL, the host and port count."""
    import ipaddress

    scheme, _, rest = read_text(value).rpartition("://")
    host, port = split_port(rest.partition("/")[0].rpartition("@")[2] if scheme else rest)
    if host == "*":
        raise BadValueError("cannot be every host. For that, run: vz config set confine.network false")
    if port is None or 0 < port < 2**16:
        with suppress(ValueError):
            return join_port(
                str(ipaddress.ip_network(host, False) if "/" in host else ipaddress.ip_address(host)), port
            )
        with suppress(UnicodeError):
            if is_host_name((host := host.encode("idna").decode()).removeprefix("*.")):
                return join_port(host, port)
    raise bad_value("a host such as example.com, *.example.com, example.com:443 or 10.0.0.0/8", value)


def read_hosts(value: object) -> list[str]:
    if not isinstance(value, list):
        raise bad_value('a list such as ["example.com"]', value)
    return [read_host(item) for item in value]


def bad_value(expected: str, value: object, hint: str = "") -> BadValueError:
    return BadValueError(f"must be {expected}, not {as_toml(value)}.{hint}")


def as_toml(value: object, *, whole: bool = False) -> str:
    """A value as a message shows it."""
    if isinstance(value, dict):
        return "a table"
    text = json.dumps(value, default=str, ensure_ascii=False)
    return text if whole or len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}..."


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence to append that names the nearest known word, if one is near."""
    import difflib  # with a machine's policy, every command imports this module

    typed, names = word[:_LONGEST_SHOWN].lower(), list(known)
    nearest = difflib.get_close_matches(typed, names, n=1) or [name for name in names if typed and typed in name]
    return f" Did you mean {nearest[0]}?" if nearest else ""


def _letters(text: str) -> str:
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFKC", text)).lower()
