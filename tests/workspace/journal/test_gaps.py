"""What the journal could not read or hold is caught up with, or else named."""

import os
from contextlib import contextmanager

import pytest

from verzeta_cli.system import HAS_INOTIFY
from verzeta_cli.workspace import journal
from verzeta_cli.workspace.journal import recording, snapshots, survey
from verzeta_cli.workspace.journal.reaching import warning_for
from verzeta_cli.workspace.journal.store import opened_store
from verzeta_cli.workspace.undo.undoing import last_worth_undoing, planned, snapshot_wish


@pytest.fixture
def project(net, monkeypatch):
    monkeypatch.setenv("VZ_HOME", str(net.scratch.vz_home))
    return str(net.project)


@contextmanager
def as_the_recorder_has_it(project):
    if not HAS_INOTIFY:
        pytest.skip("there is no recorder here")
    from verzeta_cli.system.inotify import FolderWatch

    with opened_store(project) as store:
        recorded = recording.Journal(store, watch := FolderWatch())
        yield recorded
        recorded.selection.forget_rules()
        os.close(watch.descriptor)


def test_late_files_get_read_even_if_looking_at_them_outlasts_a_slice(net, project, monkeypatch):
    for number in range(30):
        net.write(f"many/{number}", str(number))
    monkeypatch.setattr(recording, "_LATE_AT_ONCE", 10)
    with as_the_recorder_has_it(project) as recorded:
        with monkeypatch.context() as patch:
            patch.setattr(recording, "_LEAST_COPYING", 0)
            assert recorded.carry_out({"seconds": 0})["late"] > 30
        recorded.late.add("never there")
        for _slice in range(100):
            recorded.read_late(0)
        assert not recorded.late and recorded.store.state()["many/7"].content


def test_a_file_that_a_look_found_no_room_for_is_held_by_the_next_order(net, project):
    net.configure("snapshot.max_store_mb = 4")
    with as_the_recorder_has_it(project) as recorded:
        for order in ({}, {}, {"never_prunes": True}):
            (net.project / "data").write_bytes(os.urandom(1_100_000))
            recorded.carry_out(order)
        assert recorded.store.state()["data"].gap
        recorded.carry_out({})
        assert not recorded.store.state()["data"].gap


def test_a_warning_of_late_files_does_not_silence_one_of_unrecorded_steps(project):
    replies = [{"late": 3}, {"late": 2}, {"error": "too slow"}, {"error": "too slow"}, {"late": 1}]
    assert [bool(warning_for(project, reply)) for reply in replies] == [True, False, True, False, False]


def test_a_folder_with_too_many_files_is_named_in_the_plan(net, project, monkeypatch):
    monkeypatch.setattr(survey, "MOST_IGNORED", 2)
    net.write(".gitignore", "data\n")
    for name in "abc":
        net.write(f"data/part/{name}", name)
    saved = snapshots.take(project, "by hand", "saved")
    fields = {"kind": "destructive", "label": "rm -r data/part/a", "call": "1", "doomed": ["data/part/a"]}
    journal.send(project, {"snapshot": fields, "doomed": fields["doomed"]})
    with opened_store(project) as store:
        named = {"data/part/": "ignored, with too many files"}
        assert planned(store, snapshot_wish(saved)).left == named
        assert last_worth_undoing(store, False).never_held == named


def test_an_empty_store_folder_does_not_stop_the_daily_pruning(net, project):
    (net.scratch.vz_home / "snapshots/left-by-a-kill").mkdir(parents=True)
    assert "error" not in journal.send(project, {})


@pytest.mark.long
def test_large_files_that_fill_the_store_do_not_crowd_out_a_small_ignored_one(net):
    net.configure("[snapshot]\nmax_store_mb = 10\n")
    net.write(".gitignore", ".env\n")
    net.write(".env", "KEY=1")
    for number in range(8):
        net.write(f"large{number}", str(number) * 1_500_000)
    assert net.run("rm .env") == ""
    net.undo(".env")
    assert (net.project / ".env").read_text() == "KEY=1"
