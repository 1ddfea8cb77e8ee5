import os
import stat
import sys

import pytest

from tests.scratch import VZ
from verzeta_cli.verbs import VERBS

CHANGES = [
    "allow add frob",
    "allow rm curl",
    "allow rm --all",
    "allow reset",
    "trust set supervised",
    "trust set full_auto --here",
    "trust unset",
    "rule add deny frob",
    "rule rm frob",
    "config set timeout 5",
    "config accept",
]


@pytest.mark.parametrize("verb", VERBS)
def test_each_verb_has_help(vz, verb):
    assert f"\n  {verb} " in vz("--help")
    assert vz(f"{verb} --help").startswith(f"Usage: vz {verb} ")


@pytest.mark.parametrize(("line", "meant"), [("histroy", "history"), ("allow list", "ls"), ("config est", "set")])
def test_a_mistyped_verb_gets_a_suggestion(vz, line, meant):
    vz(line, status=2)
    assert f"Did you mean {meant}?" in vz.err


@pytest.mark.parametrize("line", CHANGES)
def test_a_change_can_be_repeated(vz, scratch, line):
    scratch.write(".vz.toml", "timeout = 500")
    vz("config set max_timeout 550")
    vz(line)
    once = vz.config.read_bytes()
    vz(line)
    assert vz.config.read_bytes() == once


@pytest.mark.parametrize("line", [*CHANGES, "config edit"])
def test_nothing_changes_beneath_a_guarded_command(vz, monkeypatch, line):
    monkeypatch.setattr("verzeta_cli.state.ancestry.is_beneath_guarded_command", lambda: True)
    vz(line, status=126)
    assert not vz.config.exists()


def test_a_guarded_script_with_a_cleared_environment_cannot_change_the_policy(scratch):
    call = f"subprocess.call([{VZ!r}, 'allow', 'add', 'frob'], env={{'VZ_HOME': {str(scratch.vz_home)!r}}})"
    scratch.write("change.py", f"import subprocess; print({call})")
    assert scratch.vz("exec", "--", sys.executable, "change.py").stdout == "126\n"
    assert not (scratch.vz_home / "config.toml").exists()


@pytest.mark.parametrize("line", [*CHANGES, "status", "check ls", "check --batch", "explain ls", "allow ls"])
def test_a_broken_config_stops_the_verb_and_is_kept(vz, scratch, line):
    scratch.write(vz.config, "\ntrsut = 1\n")
    vz(line, status=125)
    assert f"{vz.config}, line 2" in vz.err
    assert vz.config.read_text() == "\ntrsut = 1\n"


def test_twenty_writers_lose_nothing(scratch):
    writers = [scratch.start("rule", "add", f"frob{number}") for number in range(20)]
    assert [writer.communicate()[1] for writer in writers] == [""] * 20
    patterns = {line.split("\t")[2] for line in scratch.vz("rule", "ls").stdout.splitlines()}
    assert patterns == {f"frob{number}" for number in range(20)}
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (scratch.vz_home, scratch.vz_home / "config.toml")]
    assert modes == [0o700, 0o600]


def test_a_closed_pipe_is_quiet(scratch):
    reader, writer = os.pipe()
    os.close(reader)
    process = scratch.start("allow", "ls", stdout=writer)
    os.close(writer)
    assert (process.communicate()[1], process.returncode) == ("", 141)


def test_a_closed_stdout_leaves_the_exit_status(scratch):
    done = scratch.vz("-c", f"{VZ} check frob >&-", program="bash")
    assert (done.stderr, done.returncode) == ("", 1)


def test_a_terminal_gets_aligned_columns(vz, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    heading, first, *_ = vz("config get").splitlines()
    assert heading.index("VALUE") == first.index("normal")
