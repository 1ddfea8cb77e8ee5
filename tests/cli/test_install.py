import json
import os

import pytest

from verzeta_cli.cli import doctor as doctor_verb
from verzeta_cli.hosts import HOSTS, installing, json_settings
from verzeta_cli.hosts.setups import setup_of
from verzeta_cli.sandbox import landlock

USERS_HOOK = {"matcher": "Edit", "hooks": [{"type": "command", "command": "my-linter"}]}


def files(scratch):
    found = (path for path in scratch.home.rglob("*") if path.is_file() and scratch.project not in path.parents)
    return {path: path.read_bytes() for path in found}


def doctor(scratch):
    done = scratch.vz("doctor", "--json")
    return done.returncode, json.loads(done.stdout)


@pytest.mark.parametrize(
    "host",
    [host if host in ("claude", "codex", "pi") else pytest.param(host, marks=pytest.mark.long) for host in HOSTS],
)
def test_install_and_uninstall_are_idempotent(scratch, host):
    before = files(scratch)
    assert "+++" in scratch.vz("install", host, "--dry-run").stdout
    assert files(scratch) == before
    assert "now wired" in scratch.vz("install", host).stdout
    installed = files(scratch)
    assert "already wired" in scratch.vz("install", host).stdout
    assert files(scratch) == installed
    status, checks = doctor(scratch)
    assert (status, any(check["id"] == host and "; installed" in check["detail"] for check in checks)) == (0, True)
    assert "no longer" in scratch.vz("uninstall", host).stdout
    assert "was not" in scratch.vz("uninstall", host).stdout


def test_all_else_in_the_file_is_kept_and_backed_up(scratch):
    original = {"model": "é", "hooks": {"PreToolUse": [USERS_HOOK]}}
    text = "\ufeff" + json.dumps(original, indent="\t", ensure_ascii=False).replace("\n", "\r\n") + "\r\n"
    path = scratch.write(scratch.home / ".claude/settings.json", "")
    path.write_bytes(text.encode())
    scratch.vz("install", "claude")
    assert USERS_HOOK in json.loads(path.read_bytes())["hooks"]["PreToolUse"]
    assert [backup.read_bytes() for backup in path.parent.glob("*.vz-backup-*")] == [text.encode()]
    scratch.vz("uninstall", "claude")
    assert path.read_bytes() == text.encode()


@pytest.mark.parametrize("text", ["{not json", "[]", '{"hooks": 3}', '{"a": 1, "a": 2}', "// mine\n{}"])
def test_a_file_that_cannot_be_parsed_is_left_alone(scratch, text):
    scratch.write(scratch.home / ".claude/settings.json", text)
    before = files(scratch)
    done = scratch.vz("install", "claude")
    assert (done.returncode, "settings.json cannot be read" in done.stderr, files(scratch)) == (125, True, before)


def test_doctor_gives_the_fix_for_a_broken_config(scratch):
    scratch.write(scratch.vz_home / "config.toml", "trsut = 1\n")
    status, checks = doctor(scratch)
    assert (status, checks[0]["status"], checks[0]["fix"]) == (1, "problem", "vz config edit")


def test_doctor_tells_of_a_wrapper_that_was_refused(scratch):
    scratch.vz("install", "claude")
    refused = scratch.vz("-c", "echo bare", program=str(scratch.vz_home / "shims/claude/bash"))
    assert (refused.returncode, refused.stdout, "vz doctor" in refused.stderr) == (126, "", True)
    assert doctor(scratch)[0] == 1


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "cursor", "copilot", "qwen", "droid"])
@pytest.mark.parametrize("damage", [("{", "{,"), ('": "/', '": "/gone/'), ('": "/', '": "\'/')])
def test_doctor_tells_of_a_hook_that_no_longer_works(tmp_path, monkeypatch, host, damage):
    monkeypatch.setattr(os, "environ", {"HOME": str(tmp_path), "VZ_HOME": str(tmp_path / "vz"), "PATH": ""})
    monkeypatch.chdir(tmp_path)
    edits = installing.plan(setup_of(host).changes(True))
    for edit in edits:
        edit.apply()
    assert "problem" not in [check["status"] for check in doctor_verb._host(host)]
    edits[0].path.write_text(edits[0].after.replace(*damage))
    assert "problem" in [check["status"] for check in doctor_verb._host(host)]


@pytest.mark.skipif(not landlock.abi_version(), reason="no Landlock")
def test_doctor_tells_when_protection_stops_every_command(scratch, tmp_path):
    scratch.write(scratch.vz_home / "config.toml", "protect = true\n")
    (tmp_path / f"vz-cache-{os.geteuid()}").touch()
    scratch.env["TMPDIR"] = str(tmp_path)
    status, checks = doctor(scratch)
    assert (status, "not a private folder" in str(checks)) == (1, True)


def test_settings_are_read_as_the_host_reads_them(tmp_path):
    (path := tmp_path / "settings.json").write_text('{"disableAllHooks": false, "disableAllHooks": true}')
    assert json_settings.read(path) == {"disableAllHooks": True}


def test_half_a_surrogate_pair_is_kept(tmp_path):
    change = json_settings.json_change(tmp_path, lambda document: document.update(b=1))
    assert json.loads(change.edit('{"a": "\\ud83d"}').encode()) == {"a": "\ud83d", "b": 1}
