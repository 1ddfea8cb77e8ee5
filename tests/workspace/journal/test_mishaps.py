"""Damaged stores and repositories, closed folders and other mishaps neither block a command nor lose work."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest


@pytest.fixture
def unprivileged(net):
    """Runs vz bound by permissions, as root otherwise is not."""
    if os.getuid():
        return net.vz
    if not shutil.which("setpriv"):
        pytest.skip("root needs setpriv to be bound by permissions")
    bound = ("--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all", "vz")
    return lambda *words, **options: net.vz(*bound, *words, program="setpriv", **options)


def flip_a_bit_in(net, content):
    """Random bytes are stored as they are."""
    with closing(sqlite3.connect(net.store / "journal.db")) as database, database:
        [(id, data)] = [row for row in database.execute("SELECT id, data FROM chunks") if content[:50] in row[1]]
        database.execute(
            "UPDATE chunks SET data = ? WHERE id = ?", (data[:99] + bytes([data[99] ^ 1]) + data[100:], id)
        )


def test_a_damaged_copy_costs_only_its_own_file(net):
    (net.project / "lib/a").write_bytes(content := os.urandom(5000))
    net.run("rm -r lib src")
    flip_a_bit_in(net, content)
    assert "lib/a (its copy in the store is damaged)" in net.vz("undo", "--yes", status=1)
    assert (net.project / "src/app.py").exists() and os.listdir(net.project / "lib") == ["core.py"]


def test_a_damaged_copy_is_stored_anew_while_its_file_exists(net):
    (net.project / "lib/a").write_bytes(content := os.urandom(5000))
    net.run("touch b")
    flip_a_bit_in(net, content)
    before = net.state()
    net.run("rm -r lib")
    net.undo()
    assert net.state() == before


@pytest.mark.parametrize("damage", [shutil.rmtree, lambda store: (store / "journal.db").write_bytes(b"junk" * 5000)])
def test_a_ruined_store_starts_anew(net, damage):
    net.vz("snapshot", "save")
    damage(net.store)
    before = net.state()
    net.run("rm -r src")
    net.undo()
    assert net.state() == before


def test_a_damaged_index_blocks_nothing(net):
    net.write(".gitignore", "*.py\n")
    net.write(".git/index", "junk")
    before = net.files()
    net.run("rm -r src")
    net.undo()
    assert net.files() == before


def test_it_works_without_git(net):
    before = net.state()
    net.vz("snapshot", "save", env={"PATH": "/nowhere"})
    shutil.rmtree(net.project / "src")
    net.vz("undo", "--yes", env={"PATH": "/nowhere"})
    assert net.state() == before


def test_a_newline_in_the_projects_path(net):
    net.move_to("two\nlines")
    net.git("init", "-q")
    net.write("a/b", "")
    net.git("add", "a")
    before = net.state()
    net.run("git rm -qrf a")
    net.undo()
    assert net.state() == before


def test_a_stopped_holder_of_the_lock_is_named(net):
    net.vz("snapshot", "save")
    code = f"from verzeta_cli.workspace.journal.store import *\nwith held_lock({str(net.store)!r}, 9e9): input('held')"
    with subprocess.Popen([sys.executable, "-uc", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.read(4)
        holder.send_signal(signal.SIGSTOP)
        try:
            assert f"process {holder.pid}, which is stopped" in net.run("rm -r src", status=125)
            assert f"process {holder.pid}, which is stopped" in net.run("touch ran")
        finally:
            holder.kill()
    assert (net.project / "src").exists() and (net.project / "ran").exists()


def test_an_ordinary_command_runs_unrecorded_with_one_warning(net):
    net.configure("snapshot.max_store_mb = 0")
    assert ["not recorded" in net.run(f"touch {name}") for name in "ab"] == [True, False]
    assert (net.project / "b").exists()


def test_a_second_undo_moves_back_a_branch_that_was_not_checked_out(net):
    first = net.git("rev-parse", "main")
    net.vz("snapshot", "save")
    net.git("commit", "-qm", "later", "--allow-empty")
    net.git("checkout", "-qb", "other", "HEAD~")
    later = net.state()
    net.undo()
    assert "Moves the branch main" in net.undo()
    assert net.state() == later
    net.undo()
    assert net.git("rev-parse", "main") == first


def test_a_file_in_a_closed_folder_is_not_overwritten_unsaved(net, unprivileged):
    net.vz("snapshot", "save")
    net.write("src/app.py", "later work")
    (net.project / "src").chmod(0)
    assert "Cannot restore 1 path" in unprivileged("undo", "--yes", status=1)
    assert (net.project / "src/app.py").read_text() == "later work"


def test_a_file_that_has_become_unreadable_gets_its_mode_back(net, unprivileged):
    before = net.state()
    unprivileged("snapshot", "save")
    (net.project / "src/app.py").chmod(0)
    unprivileged("undo", "--yes")
    assert net.state() == before


def test_a_task_with_a_read_only_folder_is_discarded(net, unprivileged):
    net.vz("task", "new", "a")
    net.write("../project.vz-tasks/a/cache/file", "").parent.chmod(0o555)
    unprivileged("task", "discard", "a", "--yes")
    assert net.listed("task", "ls") == []


def test_a_project_that_is_gone_comes_back_with_its_repository(net):
    before = net.state()
    net.vz("snapshot", "save")
    shutil.rmtree(net.project)
    net.project.mkdir()
    net.undo()
    assert net.state() == before


@pytest.mark.long
def test_a_deep_tree_gives_way_to_the_file_that_stood_there(net):
    net.write("deep", "file")
    net.vz("snapshot", "save")
    (net.project / "deep").unlink()
    os.makedirs(net.project / "deep" / ("a/" * 520))
    net.vz("undo", "--yes", timeout=300)
    assert (net.project / "deep").read_text() == "file"
