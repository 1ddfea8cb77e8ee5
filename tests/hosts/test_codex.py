import json
import subprocess
import tomllib

import pytest

from verzeta_cli.errors import VzError
from verzeta_cli.hosts import patch
from verzeta_cli.hosts.codex import setup, trust
from verzeta_cli.hosts.wiring import Inspection

MARKS = """echo "it's" >> marker.txt"""
OTHERS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "true"}]}


def patch_of(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])


def heredoc(text, start="apply_patch <<'EOF'"):
    return f"{start}\n{text}\nEOF\n"


def hook(scratch, tool, arguments, *, sandbox="danger-full-access", flags=("--with-shell",), **fields):
    """The answer's fields; none if the hook says nothing."""
    records = [
        {"type": "turn_context", "payload": {"cwd": str(scratch.project), "sandbox_policy": {"type": sandbox}}},
        {"type": "response_item", "payload": {"output": "x" * 300_000, "decoy": {"type": "turn_context"}}},
        {"type": "token_usage_record", "payload": {"usage": {"total_tokens": 321}}},
    ]
    lines = "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records)
    payload = {
        "turn_id": "turn", "tool_use_id": "call", "cwd": str(scratch.project), "permission_mode": "default",
        "transcript_path": str(scratch.write(scratch.root / "rollout.jsonl", lines)),
        "tool_name": tool, "tool_input": arguments, **fields,
    }  # fmt: skip
    done = scratch.vz("hook", "codex", *flags, input=json.dumps(payload))
    return json.loads(done.stdout)["hookSpecificOutput"] if done.stdout or done.returncode else {}


def rows(scratch, *columns):
    return [tuple(row[name] for name in columns) for row in scratch.listed("history")]


@pytest.fixture
def installed(scratch, monkeypatch):
    monkeypatch.delenv("CODEX_HOME", raising=False)
    for name in ("HOME", "VZ_HOME"):
        monkeypatch.setenv(name, scratch.env[name])
    assert scratch.vz("install", "codex").returncode == 0
    return scratch


@pytest.mark.parametrize("shell", ["bash", "sh"])
def test_a_rewritten_command_runs_once_in_vz(installed, shell):
    rewritten = hook(installed, "Bash", {"command": MARKS})["updatedInput"]["command"]
    subprocess.run([shell, "-c", rewritten], cwd=installed.project, env=installed.env, check=True, timeout=30)
    assert (installed.project / "marker.txt").read_text() == "it's\n"
    assert rewritten.endswith(f"\n{MARKS}")
    assert rows(installed, "input", "agent", "exit_status", "tokens") == [(MARKS, "codex", 0, 321)]


@pytest.mark.parametrize("options", [{"sandbox": "workspace-write"}, {"transcript_path": None}, {"flags": ()}])
def test_the_hook_records_a_command_that_will_not_reach_the_shell(installed, options):
    assert hook(installed, "Bash", {"command": MARKS}, **options) == {}
    assert rows(installed, "input", "decision") == [(MARKS, "auto")]


@pytest.mark.parametrize(
    ("tool", "arguments", "told"),
    [
        ("Bash", {"command": "frobnicate"}, "vz allow add frobnicate"),
        ("Bash", {"command": "chmod 600 src/app.py"}, "vz approve 1"),
        ("Bash", {"command": "true"}, "vz doctor"),  # no shim
        ("Bash", {"command": ["true"]}, "could not be judged"),
        ("Bash", {"command": heredoc(patch_of("*** Add File: a"), "cd .. && apply_patch <<EOF")}, "vz approve"),
        ("Bash", {"command": heredoc(patch_of("*** Add File: a", "+$(pwd)"), "apply_patch <<EOF")}, "<<'EOF'"),
        ("apply_patch", {"command": patch_of("*** Update File: a", "*** Move to: ../a")}, "vz approve"),
        ("apply_patch", {"command": patch_of("*** Add File: a", "*** Delete File: ../a")}, "vz approve"),
        ("view_image", {"path": "../Documents/report.txt"}, "vz approve"),
        ("mcp__notes__add", {}, "notes:add"),
        ("new_tool", {}, "vz approve"),
        ("", {}, "could not be judged"),
    ],
)
def test_what_may_not_run_is_denied_and_never_asked(scratch, tool, arguments, told):
    answer = hook(scratch, tool, arguments)
    assert answer["permissionDecision"] == "deny"
    assert told in answer["permissionDecisionReason"]


def test_the_models_folder_does_not_become_the_project(scratch):
    answer = hook(scratch, "apply_patch", {"command": patch_of("*** Add File: a")}, cwd=str(scratch.home / "Documents"))
    assert answer["permissionDecision"] == "deny"


def test_bookkeeping_passes_with_no_row(scratch):
    assert hook(scratch, "update_plan", {"plan": []}) == {}
    assert rows(scratch, "tool") == []


def test_a_heredoc_patch_is_not_rewritten_and_counts_once(scratch):
    text = patch_of("*** Add File: a", "+x")
    assert hook(scratch, "Bash", {"command": heredoc(text)}) == {}
    for count in (1, 2):
        assert hook(scratch, "apply_patch", {"command": text}, tool_use_id="next", parent_tool_use_id="call") == {}
        assert rows(scratch, "tool", "input") == [("Edit", "a")] * count


def test_every_path_of_a_patch_is_found():
    text = patch_of(
        "*** Add File: a b", "+*** Add File: text", "  *** Delete File: c\r", "*** Update File: d", "*** Move to: e"
    )
    assert patch.files_in(text) == (["a b", "d", "e"], ["c", "d"])


@pytest.mark.parametrize("lines", [[], ["*** Add File: a", "*** Copy to: b"], ["*** Add File:  a"]])
def test_an_unclear_patch_is_an_error(lines):
    with pytest.raises(VzError, match="patch"):
        patch.files_in(patch_of(*lines))


@pytest.mark.parametrize(
    "command",
    [heredoc("x") + "pwd", heredoc("x\nEOF\npwd"), "pwd; " + heredoc("x"), "cd $HOME && " + heredoc("x")],
)
def test_a_heredoc_with_more_in_it_is_a_command(command):
    assert patch.in_heredoc(command) is None


def test_install_and_uninstall_keep_the_users_settings_and_trust(scratch):
    hooks, config = scratch.home / ".codex/hooks.json", scratch.write(scratch.home / ".codex/config.toml", "# mine\n")
    scratch.vz("install", "codex")
    [ours] = json.loads(hooks.read_text())["hooks"]["PreToolUse"]
    text = config.read_text()
    states = tomllib.loads(text)["hooks"]["state"]
    assert list(states) == [f"{hooks}:pre_tool_use:0:0", f"{hooks}:post_tool_use:0:0"]
    assert states[f"{hooks}:pre_tool_use:0:0"] == {"trusted_hash": trust.hash_of(ours)}
    scratch.vz("install", "codex")
    assert config.read_text() == text

    hooks.write_text(json.dumps({"hooks": json.loads(hooks.read_text())["hooks"] | {"PreToolUse": [ours, OTHERS]}}))
    config.write_text(f'{text}\n[hooks.state."{hooks}:pre_tool_use:1:0"]\ntrusted_hash = "theirs"\n')
    scratch.vz("uninstall", "codex")
    assert json.loads(hooks.read_text()) == {"hooks": {"PreToolUse": [OTHERS]}}
    assert config.read_text().startswith("# mine\n")
    assert tomllib.loads(config.read_text()) == {
        "hooks": {"state": {f"{hooks}:pre_tool_use:0:0": {"trusted_hash": "theirs"}}}
    }


@pytest.mark.parametrize(
    "text",
    ["hooks = {}\n", "hooks = { state = { a = { enabled = false } } }\n",
     "[hooks.state.a]\nenabled = false\n[b]\n[hooks.state.c]\nenabled = false\n", "[[hooks.Stop]]\nmatcher = ''\n"],
)  # fmt: skip
def test_trust_is_added_to_any_layout(text):
    expected = tomllib.loads(text)
    states = expected["hooks"].setdefault("state", {})
    states["/a.json:0"] = {"trusted_hash": "x"}
    assert tomllib.loads(trust.with_states(text, states)) == expected


@pytest.mark.parametrize("text", ["model = ", "hooks = 1\n", "hooks.state.a.enabled = false\nb = 1\n"])
def test_a_bad_config_changes_nothing(scratch, text):
    config = scratch.write(scratch.home / ".codex/config.toml", text)
    assert "nothing was changed" in scratch.vz("install", "codex").stderr
    assert (list(config.parent.iterdir()), config.read_text()) == ([config], text)


@pytest.mark.parametrize(
    ("path", "old", "new", "told"),
    [
        ("config.toml", "sha256:", "sha256:0", "not trusted"),
        ("config.toml", "trusted_hash", "enabled = false\ntrusted_hash", "not enabled"),
        ("config.toml", "[hooks", "[features]\nhooks = false\n[hooks", "switched off"),
        ("hooks.json", "/bin/python", "/gone/python", "which is missing"),
    ],
)
def test_inspect_finds_a_hook_that_would_not_work(installed, path, old, new, told):
    file = installed.home / ".codex" / path
    assert setup.SETUP.inspect() == Inspection(True)
    file.write_text(file.read_text().replace(old, new, 1))
    assert told in setup.SETUP.inspect().problems[-1].what


def test_inspect_finds_a_missing_shim(installed):
    (installed.vz_home / "shims/codex/bash").unlink()
    assert "codex/bash is missing" in setup.SETUP.inspect().problems[-1].what


@pytest.mark.parametrize("args", [["--disable", "hooks"], ["-c", "hooks.PreToolUse=[]"], ["--remote=x"], ["--cloud"]])
def test_an_option_that_would_drop_the_hook_is_refused(scratch, args):
    program = scratch.write("bin/codex", "#!/bin/sh\n")
    assert "was not started" in scratch.vz("run", str(program), "--", *args).stderr
