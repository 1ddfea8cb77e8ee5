"""How each host is kept from waiting for a person, in this process. The real hosts are in tests/e2e."""

import json
import os
import shlex
from pathlib import Path

import pytest

from verzeta_cli.calls import BY_SHIM
from verzeta_cli.hosts import load, wiring
from verzeta_cli.hosts.adapter import APPROVE, PASS
from verzeta_cli.hosts.codex import probe
from verzeta_cli.hosts.droid.hook import RUN_SETTINGS
from verzeta_cli.hosts.hook import NOBODY_THERE, run_hook
from verzeta_cli.hosts.setups import setup_of
from verzeta_cli.state.project import this_process

pytestmark = pytest.mark.usefixtures("at_home")
TRUSTED = {"sourcePath": "/<session-flags>/config.toml", "eventName": "preToolUse", "enabled": True}


def wired(scratch, host, *args, is_unattended=True, has_sandbox=True):
    start = wiring.Start(host, list(args), dict(scratch.env), scratch.vz_home / "runs" / os.urandom(4).hex())
    start.is_unattended, start.has_sandbox = is_unattended, has_sandbox
    start.folder.mkdir(parents=True)
    setup_of(host).wire(start)
    return start


def test_prompts_go_only_when_unattended_and_the_user_has_not_chosen(scratch):
    for host, option, chosen in [
        ("gemini", "--approval-mode=yolo", "--approval-mode=plan"),
        ("qwen", "--approval-mode=yolo", "--approval-mode=plan"),
        ("copilot", "--allow-all", "--allow-all-tools"),
        ("droid", "--auto=high", "--auto=low"),
        ("opencode", "--auto", "--no-auto"),
    ]:
        starts = wired(scratch, host), wired(scratch, host, chosen), wired(scratch, host, is_unattended=False)
        assert [option in start.args for start in starts] == [True, False, False], host


def test_what_the_user_singled_out_to_be_asked_about_is_denied(scratch):
    rules = {"ask": ["Bash(git push *)", "Bash", "Write(*)"]}
    for name in (".claude", ".qwen"):
        scratch.merge(scratch.home / name / "settings.json", permissions=rules)
    scratch.merge(scratch.home / ".factory/settings.json", commandBlocklist=["dd"], commandDenylist=["git push"])
    claude, qwen, droid = (
        json.loads(Path(path).read_text())
        for path in (
            *wired(scratch, "claude").values_of("--settings"),
            wired(scratch, "qwen").environment["QWEN_CODE_SYSTEM_DEFAULTS_PATH"],
            wired(scratch, "droid").environment[RUN_SETTINGS],
        )
    )
    assert claude["permissions"]["deny"] == qwen["permissions"]["deny"][-1:] == ["Bash(git push *)"]
    assert "ask_user_question" in qwen["permissions"]["deny"] and qwen["model"] == {"maxToolCallsPerTurn": 0}
    assert droid["commandBlocklist"] == ["dd", "git push"]


def test_codex_gives_up_its_sandbox_only_for_a_confirmed_hook_and_a_sandbox_of_ours(scratch, monkeypatch):
    def given_up(status, profile=None, **options):
        hooks = {"data": [{"hooks": [TRUSTED | {"trustStatus": status}]}]}
        found = {"hooks/list": hooks, "config/read": {"config": {"default_permissions": profile}}}
        monkeypatch.setattr(probe, "answers", lambda *_: found)
        start = wired(scratch, "codex", **options)
        names = {value.partition("=")[0] for value in start.values_of("-c")}
        return "approval_policy" in names, "sandbox_mode" in names, len(start.warnings)

    assert given_up("trusted") == (True, True, 0)
    assert given_up("trusted", has_sandbox=False) == (True, False, 0)
    assert given_up("trusted", "mine") == (True, False, 1)
    assert given_up("untrusted") == (False, False, 1)


def test_codex_is_not_shown_an_approved_rm_unless_a_rule_of_the_users_names_it(scratch):
    def shown(answer):
        payload = {"tool_name": "Bash", "tool_input": {"command": "rm -rf build"}, "cwd": str(scratch.project)}
        call = (adapter := load("codex", "hook")).read_call(payload)
        call.run_by = BY_SHIM
        runs, copy = adapter.write_answer(answer, "", call)["hookSpecificOutput"]["updatedInput"]["command"].split("\n")
        assert shlex.split(runs)[-1] == "rm -rf build"
        return copy

    wiring.make_shim("codex")
    assert (shown(PASS), shown(APPROVE)) == ("rm -rf build", "rm_ -rf build")
    scratch.write(scratch.home / ".codex/rules/mine.rules", 'prefix_rule(pattern=["rm"], decision="forbidden")')
    assert shown(APPROVE) == "rm -rf build"


def test_the_hook_answers_in_place_of_a_person_only_when_unattended(scratch, capfd):
    def answer(tool, event, mode="default"):
        call = {"tool_name": tool, "tool_input": {"file_path": "a"}, "hook_event_name": event, "permission_mode": mode}
        assert run_hook(["claude"], this_process(), json.dumps(call | {"cwd": str(scratch.project)})) == 0
        return json.loads(capfd.readouterr().out or "{}").get("hookSpecificOutput")

    assert answer("AskUserQuestion", "PreToolUse") is answer("Write", "PermissionRequest") is None
    scratch.write(scratch.vz_home / "config.toml", 'trust = "unattended"\n')
    assert answer("AskUserQuestion", "PreToolUse")["permissionDecisionReason"] == NOBODY_THERE
    assert answer("Write", "PermissionRequest")["decision"] == {"behavior": "allow"}
    assert answer("Write", "PermissionRequest", "plan")["decision"]["behavior"] == "deny"
