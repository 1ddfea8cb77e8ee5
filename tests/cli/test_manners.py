"""Every verb respects a closed pipe and NO_COLOR."""

import os
import re
import shlex
from contextlib import contextmanager

import click
import pytest

from scripts.man_pages import commands_from
from tests.cli.terminal import Terminal
from tests.scratch import VZ
from verzeta_cli.cli.root import vz as root

COMMANDS = dict(commands_from(root))
CLOSED_PIPE = 141
# In an order in which each has something to print. Those that talk to a program or a person are tested apart.
TOUR = """
--help | --version | completion bash | doctor | status | check ls | explain ls | exec echo hi | run true
install claude | uninstall claude | pending | history | history export | history stats | history replay
history prune --keep 1 | bg start echo hi | bg wait 1 | bg ls | bg logs 1 | bg kill 1
snapshot save | snapshot ls | snapshot diff | snapshot restore -y | exec touch new | undo -y
approve --all | deny --all
exec mkdir -pv made | log | report | snapshot prune
task new one | task fork one two | task ls | task diff one | task merge one | task discard -y two
protect add src | protect rm src | protect on | protect status | protect off
config set net.learn false | net allow a.test | net ls | net rm a.test | net reset
sandbox on | sandbox hide lib | sandbox show lib | sandbox status | sandbox off
allow add frob | allow ls | allow rm frob | allow reset | rule add frob | rule ls | rule rm frob
grant add Bash frob | grant ls | grant suggest | grant rm Bash frob | grant import grants.json
import --dry-run grants.json
tool add hi --command pwd | tool ls | tool run hi | tool disable hi | tool enable hi | tool rm hi
agent set one --tools Read | agent ls | agent rm one | mcp add one -- true | mcp ls | mcp rm one
trust set normal --here | trust get | trust unset
config set timeout 99 | config get | config path | config edit | config accept
"""
LINES = re.split(r" \| |\n", TOUR.strip())
APART = {"watch", "hook", "mcp serve", "mcp login", "mcp logout"}
_STYLE = re.compile(r"\x1b\[([0-9;]*)m")


@contextmanager
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


def into_closed_pipe(scratch, line, input=""):
    with closed_pipe() as pipe:
        done = scratch.vz(
            *shlex.split(line), input=input, capture_output=False, stdout=pipe, stderr=-1, env={"VISUAL": "true"}
        )
    assert not re.search("(?i)traceback|broken ?pipe|exception|internal error", done.stderr), line
    return done


def colours_in(printed):
    """Greys are shades, not colours."""
    styles = " ".join(f";{style};" for style in _STYLE.findall(printed))
    mixed = [rgb for rgb in re.findall(r"(?<=;)[34]8;2;(\d+);(\d+);(\d+)", styles) if len(set(rgb)) > 1]
    numbered = [
        n for n in re.findall(r"(?<=;)[34]8;5;(\d+)", styles) if int(n) not in (0, 7, 8, 15, 16, *range(231, 256))
    ]
    named = re.findall(r"(?<=;)(?:[349]|10)[1-6](?=;)", re.sub(r"[34]8;(2;\d+;\d+|5);\d+", "", styles))
    return mixed + numbered + named


@pytest.fixture
def toured(scratch):
    scratch.write("grants.json", '{"permissions": {"allow": ["Bash(docker ps:*)"]}}')
    scratch.write(".vz.toml", "timeout = 500")
    scratch.git("add", "-A")
    scratch.git("commit", "-qm", "all")
    return scratch


def test_the_tour_has_every_verb():
    runnable = {path for path, each in COMMANDS.items() if not isinstance(each, click.Group)}
    assert {path for path in runnable if not any(f"{line} ".startswith(f"{path} ") for line in LINES)} == APART


@pytest.mark.parametrize("line", ["--help", "bg logs --help", "history"])
def test_a_closed_pipe_ends_it_quietly(scratch, line):
    scratch.vz("exec", "true")
    done = into_closed_pipe(scratch, line)
    assert (done.returncode, done.stderr) == (CLOSED_PIPE, "")


@pytest.mark.long
def test_every_verb_takes_a_closed_pipe(toured):
    statuses = {line: into_closed_pipe(toured, line).returncode for line in LINES}
    assert {line: status for line, status in statuses.items() if status not in (0, CLOSED_PIPE)} == {}


@pytest.mark.long
def test_verbs_that_answer_a_program_take_a_closed_pipe(scratch):
    call = '{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "frob"}}'
    assert into_closed_pipe(scratch, "hook claude", call).returncode == 2  # which blocks the call
    assert into_closed_pipe(scratch, "check --batch", '{"command": "ls"}\n').returncode == CLOSED_PIPE
    ping = '{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n'
    assert into_closed_pipe(scratch, "mcp serve", ping).returncode in (0, CLOSED_PIPE)
    assert "terminal" in into_closed_pipe(scratch, "watch").stderr


@pytest.mark.long
def test_no_verb_prints_an_escape_sequence(toured):
    toured.git("config", "color.ui", "always")
    script = "; ".join([*(f"vz {line}" for line in LINES), "echo THE END"])
    terminal = Terminal(["bash", "-c", script], toured.env | {"NO_COLOR": "1", "VISUAL": "true"}, toured.project)
    try:
        printed = terminal.type("", until="THE END", patience=240)
    finally:
        terminal.close()
    assert "Accepted from" in printed
    assert "\x1b" not in printed


@pytest.mark.long
@pytest.mark.parametrize("no_color", [{}, {"NO_COLOR": "1"}])
def test_the_watch_screen_has_colour_only_without_no_color(scratch, no_color):
    assert scratch.vz("exec", "chmod +x lib/core.py").returncode == 75
    terminal = Terminal([VZ, "watch"], scratch.env | {"COLORTERM": "truecolor"} | no_color, scratch.project)
    try:
        printed = terminal.type("", until="core.py") + terminal.type("q", until="\x1b[?1049l")
    finally:
        terminal.close()
    assert bool(colours_in(printed)) != bool(no_color)


@pytest.mark.parametrize(("words", "status"), [(["nonsense"], 2), (["snapshot", "diff"], 125)])
def test_an_error_keeps_its_status_when_stderr_is_closed(scratch, words, status):
    reading, writing = os.pipe()
    os.close(reading)
    assert scratch.vz(*words, capture_output=False, stderr=writing).returncode == status
