"""Reads Gemini CLI's settings, and finds in them what the user has it run through `bash`."""

import json
import os
import re
import shutil
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from verzeta_cli.errors import VzError
from verzeta_cli.hosts.gemini.shell import HOME_VARIABLE
from verzeta_cli.hosts.json_settings import without_comments
from verzeta_cli.hosts.wiring import Document
from verzeta_cli.text.terminal import visible

_SYSTEM_FOLDER = "/Library/Application Support/GeminiCli" if sys.platform == "darwin" else "/etc/gemini-cli"
_VARIABLE = re.compile(r"\$(?:(\w+)|\{([^}]+?)(?::-([^}]*))?\})", re.ASCII)
_PROJECT_VARIABLE = re.compile(r"\$(?:GEMINI_PROJECT_DIR|GEMINI_CWD|CLAUDE_PROJECT_DIR)")


def home() -> Path:
    return Path(os.environ.get(HOME_VARIABLE) or Path.home()).absolute()


def user_file() -> Path:
    return home() / ".gemini/settings.json"


def files() -> list[Path]:
    """A later one overrides an earlier one."""
    system = Path(os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or f"{_SYSTEM_FOLDER}/settings.json")
    defaults = Path(os.environ.get("GEMINI_CLI_SYSTEM_DEFAULTS_PATH") or system.with_name("system-defaults.json"))
    return [defaults, user_file(), Path.cwd() / ".gemini/settings.json", system]


def read(path: Path) -> Document:
    """As Gemini does, with comments. Empty if there is no such file."""
    try:
        document = json.loads(without_comments(path.read_text(encoding="utf-8-sig")))
        if not isinstance(document, dict):
            raise ValueError("it does not hold a JSON object")
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError) as error:
        raise VzError(f"{visible(str(path))} cannot be read: {visible(str(error))}") from None
    return document


def hooks_in(document: Document) -> Iterator[Document]:
    for groups in document.get("hooks", {}).values():
        for group in groups if isinstance(groups, list) else []:
            yield from group.get("hooks", []) if isinstance(group, dict) else []


def registered(run_home: Path, environment: Mapping[str, str]) -> tuple[set[str], set[str]]:
    """The `-c` texts and the script files of hooks and MCP servers, as Gemini will pass them."""
    paths = [run_home / ".gemini/settings.json", *files()]
    sources: list[tuple[Document, Mapping[str, str]]] = [(read(path), environment) for path in paths]
    sources += _extensions(run_home, environment)
    texts, scripts = set(), set()
    for document, values in sources:
        for hook in hooks_in(document):
            text = _resolved(hook.get("command", ""), values)
            texts.add(_PROJECT_VARIABLE.sub(lambda _: _quoted(os.getcwd()), text))
        for server in document.get("mcpServers", {}).values():
            program, *args = (_resolved(word, values) for word in (server.get("command", ""), *server.get("args", [])))
            folder = _resolved(server.get("cwd", "."), values)
            if program != "bash":
                scripts.add(os.path.realpath(os.path.join(folder, shutil.which(program) or program)))
            elif operand := next((word for word in args if not word.startswith("-")), None):
                texts.add(operand)
                scripts.add(os.path.realpath(os.path.join(folder, operand)))
    return texts - {""}, scripts


def _extensions(run_home: Path, environment: Mapping[str, str]) -> Iterator[tuple[Document, Mapping[str, str]]]:
    for folder in run_home.glob(".gemini/extensions/*"):
        try:
            origin = read(folder / ".gemini-extension-install.json")
            root = Path(origin["source"]) if origin.get("type") == "link" else folder
            documents = [read(root / "gemini-extension.json"), read(root / "hooks/hooks.json")]
        except VzError:
            continue  # Gemini starts without it too
        own = {"extensionPath": str(root), "workspacePath": os.getcwd(), "/": "/", "pathSeparator": "/"}
        yield from ((document, {**environment, **own}) for document in documents)


def _resolved(text: str, values: Mapping[str, str]) -> str:
    def value_of(found: re.Match[str]) -> str:
        value = values.get(found[1] or found[2])
        if found[3] is not None:
            return value or found[3]
        return found[0] if value is None else value

    return _VARIABLE.sub(value_of, text)


def _quoted(word: str) -> str:
    """The spelling that Gemini gives a word in a hook's text."""
    if "'" in word:
        return '"' + re.sub(r'["\\$`]', r"\\\g<0>", word) + '"'
    if re.search(r'["\s\\]', word):
        return f"'{word}'"
    return re.sub(r"[#!$&()*,:;<=>?@\[\]^`{|}~]", r"\\\g<0>", word)
