"""Platform code stays in `system/` and `runner/`, and what only Linux has stays in its Linux modules."""

import ast
import re
from pathlib import Path

import pytest

PACKAGE = Path(__file__).resolve().parents[2] / "verzeta_cli"
# These describe what a command would do on a system, and so name its paths. They call nothing of it.
DESCRIBING = ("shell/", "policy/", "hosts/claude/shell.py")
# How a program or a value is spelled, and where two hosts keep their settings.
SPELLING = (
    "cli/allow.py",
    "tools/templates.py",
    "hosts/gemini/settings.py",
    "hosts/qwen/setup.py",
    "workspace/search_path.py",
)
LINUX = ("system/linux.py", "sandbox/landlock.py", "sandbox/linux/")
VARIANTS = ("system/", "runner/__init__.py", "runner/jobs.py", "runner/windows/", "sandbox/")
RECORDER = ("workspace/journal/__init__.py", "workspace/journal/recorder.py")  # only Linux has one


@pytest.fixture(scope="module")
def sources():
    """Without comments and docstrings."""
    prose = re.compile(r'""".*?"""|(?:^|  )# [^\n]*', re.DOTALL | re.MULTILINE)
    return {path.relative_to(PACKAGE).as_posix(): prose.sub("", path.read_text()) for path in PACKAGE.rglob("*.py")}


@pytest.mark.parametrize(
    ("pattern", "homes"),
    [
        (r"/proc\b", (*LINUX, *DESCRIBING)),
        (r"prctl|prlimit64|\.prlimit|memfd_create|os\.O_PATH|\.syscall\(", LINUX),
        (r"(import|from) (fcntl|termios|resource)\b", ("system/posix.py", "runner/posix/", *LINUX)),
        (r"(import|from) (msvcrt|_winapi|winreg)\b|WinDLL", ("system/windows/",)),
        (r"system\.(linux|macos|windows)\b|system import .*\b(linux|macos|windows)\b", (*VARIANTS, *RECORDER)),
        (r"sys\.platform|os\.name\b", (*VARIANTS, *DESCRIBING, *SPELLING)),
    ],
)
def test_it_appears_only_where_it_belongs(sources, pattern, homes):
    found = {name for name, code in sources.items() if re.search(pattern, code)}
    assert found
    assert {name for name in found if not name.startswith(homes)} == set()


@pytest.mark.parametrize("package", ["system", "runner"])
def test_both_variants_give_every_name(sources, package):
    used = set(re.findall(r"\bnative\.(\w+)", sources[f"{package}/__init__.py"]))
    listed = re.search(r"__all__ = (\[.*?\])", sources[f"{package}/windows/__init__.py"], re.DOTALL)[1]
    assert set(ast.literal_eval(listed)) == used
