"""What follows from a host's declaration, in this process."""

import json
import os
import subprocess

import pytest

from verzeta_cli.errors import VzError
from verzeta_cli.hosts import installing, wiring
from verzeta_cli.hosts.setups import setup_of

pytestmark = pytest.mark.usefixtures("at_home")
USERS = [{"hooks": [{"type": "command", "command": "mine"}]}]


def apply(host, install=True):
    for edit in installing.plan(setup_of(host).changes(install)):
        edit.apply()


def wired(scratch, host, *args, **variables):
    start = wiring.Start(host, list(args), scratch.env | variables, scratch.vz_home / "runs/1")
    start.folder.mkdir(parents=True, exist_ok=True)
    setup_of(host).wire(start)
    return start


@pytest.mark.parametrize(
    ("host", "file", "settings"),
    [
        ("copilot", ".github/copilot/settings.local.json", {"disableAllHooks": True}),
        ("copilot", ".claude/settings.local.json", {"disableAllHooks": True}),
        ("copilot", "../.copilot/config.json", {"disableAllHooks": True}),
        ("qwen", ".qwen/settings.json", {"tools": {"executionSandbox": {"filesystem": "read-only"}}}),
        ("droid", ".factory/hooks.json", {"hooksDisabled": True}),
    ],
)
def test_a_setting_that_switches_hooks_off_is_a_problem_and_stops_a_run(scratch, monkeypatch, host, file, settings):
    apply(host)
    path = scratch.write(file, f"// a comment\n{json.dumps(settings)}").resolve()
    monkeypatch.chdir("src")
    assert [problem.fix.split()[-1] for problem in setup_of(host).inspect().problems] == [str(path)]
    with pytest.raises(VzError, match="was not started"):
        wired(scratch, host)


@pytest.mark.parametrize(
    ("host", "args"), [("qwen", ["--safe-mode"]), ("copilot", ["-C", "../other"]), ("droid", ["--settings=off.json"])]
)
def test_an_option_that_leads_to_no_hooks_stops_a_run(scratch, host, args):
    scratch.write("../other/.github/copilot/settings.json", '{"disableAllHooks": true}')
    scratch.write("off.json", '{"hooks": {"hooksDisabled": true}}')
    with pytest.raises(VzError, match="hook from running"):
        wired(scratch, host, *args)


def test_a_run_adds_only_the_hooks_that_an_earlier_install_lacks(scratch):
    line = wiring.hook_line(wiring.vz_words(), "copilot", with_shell=False)
    released = {"preToolUse": [{"type": "command", "bash": line, "timeoutSec": 600}]}
    scratch.merge(scratch.home / ".copilot/hooks/vz.json", version=1, hooks=released)
    found = setup_of("copilot").inspect()
    assert (found.problems, [note.fix for note in found.notes]) == ([], ["vz install copilot"])
    added = json.loads((wired(scratch, "copilot").folder / "plugin/hooks.json").read_text())["hooks"]
    assert list(added) == ["postToolUse", "postToolUseFailure"]


def test_droids_hook_goes_into_the_file_that_decides_its_event(scratch):
    before = {"hooks.json": {"PreToolUse": USERS}, "settings.json": {"hooks": {"PostToolUse": USERS}}}
    paths = [scratch.merge(scratch.home / ".factory" / name, **document) for name, document in before.items()]
    apply("droid")
    hooks, settings = (json.loads(path.read_text()) for path in paths)
    assert [{event: len(table[event]) for event in table} for table in (hooks, settings["hooks"])] == [
        {"PreToolUse": 2},
        {"PostToolUse": 2},
    ]
    apply("droid", install=False)
    assert [json.loads(path.read_text()) for path in paths] == list(before.values())


@pytest.mark.parametrize(("host", "mark"), [("qwen", {"QWEN_CODE": "1"}), ("droid", {"SUDO_ASKPASS": ""})])
def test_only_a_marked_bash_gives_way_to_vz(scratch, host, mark):
    own = scratch.write("own", "MINE=kept\n")
    environment = wired(scratch, host, BASH_ENV=str(own), SSH_CLIENT="a", SHLVL="0", POSIXLY_CORRECT="1").environment
    command = ["bash", "-c", "frobnicate; echo $MINE"]
    hook, model = (subprocess.run(command, env=environment | it, capture_output=True, text=True) for it in ({}, mark))
    assert (hook.stdout, model.returncode, "vz allow add frobnicate" in model.stderr) == ("kept\n", 126, True)


def test_doctor_tells_of_a_command_that_went_past_the_takeover(scratch):
    environment = wired(scratch, "qwen").environment
    call = {"cwd": os.getcwd(), "tool_name": "run_shell_command", "tool_input": {"command": "ls"}}
    for options in ([], ["--after"]):
        scratch.succeed("hook", "qwen", *options, input=json.dumps(call), env=environment)
    assert "ran without vz's shell" in scratch.vz("doctor").stdout
