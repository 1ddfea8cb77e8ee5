"""What vz answers to a shell. test_completion_shells.py presses the key."""

import click
import pytest

from scripts.man_pages import commands_from
from tests.cli.busy_home import MARKER, busy, enter, fill  # noqa: F401
from verzeta_cli.cli import run_verb
from verzeta_cli.cli.completion.parameter_values import BY_OPTION, BY_VERB, key_of
from verzeta_cli.cli.root import vz as root
from verzeta_cli.state.project import this_process

COMMANDS = dict(commands_from(root))
# A line that reaches each source of values.
EVERY_SOURCE = [
    f"vz {path} {words}"
    for path, command in COMMANDS.items()
    for words in ("", "recent ", *(f"{key_of(p)} " for p in command.params if isinstance(p, click.Option)))
]


@pytest.fixture
def tab(capfd):
    def press(line, shell="fish", word=""):
        capfd.readouterr()
        assert run_verb(["completion", shell, f"--line={line}", f"--word={word}"], this_process()) == 0
        out, err = capfd.readouterr()
        assert err == ""
        return out.splitlines()

    return press


@pytest.fixture
def offered(busy, monkeypatch, tab):  # noqa: F811
    enter(busy, monkeypatch)

    def values(line):
        kind, *lines = tab(line)
        return [line.split("\t")[0] for line in lines] if kind in ("words", "stems") else kind

    return values


def contents(folder):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


def test_every_key_names_a_real_parameter():
    real = {(path, key_of(param)) for path, command in COMMANDS.items() for param in command.params}
    assert {(path, key) for path, sources in BY_VERB.items() for key in sources} <= real
    assert BY_OPTION.keys() <= {key for _, key in real}


def test_every_option_that_names_a_path_completes_one(offered):
    for path, command in COMMANDS.items():
        for param in command.params:
            if isinstance(param, click.Option) and param.metavar in ("FILE", "DIR"):
                assert offered(f"vz {path} {key_of(param)} ") == {"FILE": "files", "DIR": "folders"}[param.metavar]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("vz hi", ["history"]),
        ("vz history --since 2h st", ["stats"]),
        ("vz history --decision=ref", ["--decision=refused"]),
        ("vz bg logs --f", ["--follow"]),
        ("vz bg logs -fn ", []),
        ("vz bg logs -fn5 d", ["done"]),
        ("vz bg logs done ", []),
        ("vz bg kill ", ["2", "web server", "3", "4", "5", "6", "7"]),
        ("vz bg wait 'web s", ["web server"]),
        ("vz approve ", ["1", "2"]),
        ("vz deny 1 ", ["2"]),
        ("vz allow rm frob", ["frob2.*", "frobnicate"]),
        ("vz allow add mkfifo", "files"),
        ("vz exec --timeout 5 -- frob", ["frobnicate"]),
        ("vz exec cat --t", "files"),
        ("vz check --trust ", ["supervised", "normal", "full_auto", "unattended"]),
        ("vz config get ask.t", ["ask.timeout"]),
        ("vz config set unlisted ", ["deny", "ask", "allow"]),
        ("vz config set protect ", ["true", "false"]),
        ("vz config set nonsense ", []),
        ("vz tool run ", ["recent"]),
        ("vz tool run recent ", ["count="]),
        ("vz tool run recent count=1 ", []),
        ("vz tool enable ", ["WebFetch"]),
        ("vz tool disable no", ["notes:*"]),
        ("vz agent set reviewer --tools Read,Gr", ["Read,Grep"]),
        ("vz agent rm ", ["reviewer"]),
        ("vz history --agent re", ["reviewer"]),
        ("vz mcp rm ", ["notes"]),
        ("vz run --task ", ["login"]),
        ("vz run c", ["claude", "codex", "copilot"]),
        ("vz report ", ["ab12"]),
        ("vz log --run a", ["ab12"]),
        ("vz task merge ", ["login"]),
        ("vz task new x --from vz", ["vz/login"]),
        ("vz task fork login x --at ", ["1"]),
        ("vz snapshot restore ", ["1"]),
        ("vz snapshot restore 1 ", "files"),
        ("vz protect rm ", ["/srv/data sets"]),
        ("vz history > ", "files"),
        ("vz ./", "files"),
        ("vz nonsense ", []),
        ("vz completion --l", []),
        ("", []),
    ],
)
def test_offers(offered, line, expected):
    assert offered(line) == expected


def test_allow_add_offers_what_is_not_listed(offered):
    assert "ssh" in offered("vz allow add ")
    assert "git" not in offered("vz allow add ")


@pytest.mark.parametrize("verb", ["grant", "rule"])
def test_ids_are_those_of_the_listing(offered, capfd, verb):
    run_verb([verb, "ls"], this_process())
    listed = capfd.readouterr().out.split("\t")[0]
    assert offered(f"vz {verb} rm ") == [listed]


@pytest.mark.parametrize(
    ("line", "word", "reply"),
    [
        ("vz bg kill we", "we", r"web\ server"),
        (r"vz bg kill web\ s", r"web\ s", r"web\ server"),
        ('vz bg kill "we', "we", "web server"),
        ("vz tool disable notes:", "", r"\*"),
        ("vz check --trust=f", "f", "full_auto"),
    ],
)
def test_bash_gets_the_quoted_rest_of_the_word(offered, tab, line, word, reply):
    assert tab(line, "bash", word) == ["words", reply]


def test_an_agents_text_stays_on_its_line(offered, tab):
    lines = tab("vz approve ", "zsh")
    assert len(lines) == 3
    assert all(line.isprintable() for line in lines)


def test_tab_changes_nothing(busy, offered):  # noqa: F811
    before = contents(busy.root)
    for line in EVERY_SOURCE:
        offered(line)
    assert contents(busy.root) == before
    assert not list(busy.root.rglob(MARKER))


def test_tab_makes_no_state_folder(scratch, monkeypatch, tab):
    enter(scratch, monkeypatch)
    for line in EVERY_SOURCE:
        tab(line)
    assert not scratch.vz_home.exists()


def test_damaged_files_get_no_error_and_no_repair(scratch, monkeypatch, tab):
    enter(scratch, monkeypatch)
    fill(scratch)
    for path in [*scratch.vz_home.rglob("*"), scratch.write(".vz.toml", "")]:
        if path.is_file():
            path.write_bytes(b"\xff[ damaged" * 20)
    before = contents(scratch.root)
    for line in EVERY_SOURCE:
        tab(line)
    assert contents(scratch.root) == before
    assert tab("vz tool disable WebF")[1].startswith("WebFetch\t")
