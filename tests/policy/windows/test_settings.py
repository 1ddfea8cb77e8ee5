"""Trust, the allow-list, rules, grants, snapshots and other tools, for cmd lines."""

import pytest

from verzeta_cli.policy.allow_list import AllowList
from verzeta_cli.policy.grants import suggest_pattern
from verzeta_cli.policy.refusal import refusal_text
from verzeta_cli.policy.settings import Grant, Settings, UserRule
from verzeta_cli.policy.subject import asking_subjects
from verzeta_cli.policy.tools import judge_tool
from verzeta_cli.workspace.journal.doomed import doomed_by

PROJECT = "C:/Users/me/app"


@pytest.mark.parametrize(
    ("line", "decisions"),
    [
        ("dir", "ask allow allow"),
        ("Git.exe push --force", "ask ask allow"),
        ("git reset --hard", "ask ask allow"),
        ("rd /s build", "ask ask ask"),
        ("off.bat", "ask ask ask"),
        (r"wipe.bat ..\Documents", "ask ask ask"),
        ("shutdown /s", "deny deny deny"),
    ],
)
def test_trust(windows, line, decisions):
    levels = ("supervised", "normal", "full_auto")
    assert [windows.judge(line, trust=level).decision for level in levels] == decisions.split()


def test_the_default_list_is_windows_own():
    entries = set(AllowList(Settings(), is_windows=True).entries())
    assert entries >= {"dir", "type", "findstr", "where", "echo", "cd", "python", "git", "cmake", "ninja", "taskkill"}
    assert not entries & {"node", "npm", "ls", "bash", "powershell"}


@pytest.mark.parametrize(
    ("line", "settings", "decision"),
    [
        ("NPM test", {"allow_added": ["Npm.CMD"]}, "allow"),
        (r"c:\tools\npm test", {"allow_added": ["npm"]}, "allow"),
        (r"..\Documents\git", {"allow_added": [r"C:\Users\me\Documents\git.exe"]}, "allow"),
        (r"..\Documents\git", {"allow_added": ["~/Documents/*"]}, "allow"),
        ("curl.exe -V", {"allow_removed": ["CURL"]}, "deny"),
        (r"build\app", {"allow_removed": ["./*"]}, "deny"),
        ("dir", {"allow_defaults": False}, "deny"),
        (r"echo x > d:\DATA\a", {"added_folders": ["D:\\data"]}, "allow"),
        (r"echo x > C:\Windows\a", {"env": {"TEMP": r"C:\Windows"}}, "deny"),
        ("echo x > a", {"project": "//server/share/app"}, "deny"),
        ("echo x > a", {"project": "C:/Windows"}, "deny"),
        ("echo x > a", {"project": "C:/Program Files/app"}, "allow"),
        ("GIT.EXE push origin", {"rules": [UserRule(id="1", action="deny", pattern="git push", message="")]}, "deny"),
        ("DEL/Q src\\App.py", {"rules": [UserRule(id="1", action="ask", pattern="Del /q src/*", message="")]}, "ask"),
        ("git pull", {"rules": [UserRule(id="1", action="deny", pattern="git push", message="")]}, "allow"),
    ],
)
def test_setting(windows, line, settings, decision):
    assert windows.judge(line, **settings).decision == decision


@pytest.mark.parametrize(
    ("asked", "same", "other"),
    [
        ("rd /s /q build", r"RD /s /q .\BUILD", "rd /s /q src"),
        (r"rd /s build\out", r"cd src && rd /s ..\build\out", r"cd src && rd /s build\out"),
        ("git push --force", "GIT.exe push --force origin", "git reset --hard"),
        (r"echo x > ..\a.txt", r"echo y > C:\Users\me\A.txt", r"echo x > ..\b.txt"),
    ],
)
def test_a_suggested_grant_answers_its_like_and_no_more(windows, asked, same, other):
    pattern = suggest_pattern(asking_subjects(windows.judge(asked))[0], PROJECT)
    grants = [Grant(id="1", tool="Bash", pattern=pattern, project=PROJECT)]
    assert [windows.judge(line, grants=grants).decision for line in (asked, same, other)] == ["allow", "allow", "ask"]


def test_a_snapshot_learns_what_is_deleted(windows):
    doomed = doomed_by(windows.judge(r"rd /s /q c:\users\me\APP\build"), PROJECT)
    assert (doomed.is_destructive, doomed.paths, doomed.outside) == (True, {"build"}, set())


@pytest.mark.parametrize(
    ("tool", "path", "rule"),
    [
        ("Write", r"C:\USERS\me\app\a.py", "ordinary"),
        ("Read", r"src\app.py", "ordinary"),
        ("Write", r"C:\Windows\a", "path.system"),
        ("Read", r"~\.ssh\id_ed25519", "path.credentials"),
    ],
)
def test_other_tools(windows, tool, path, rule):
    assert judge_tool(tool, path, [path], [], windows.context()).deciding.rule.id == rule


def test_a_refusal_says_what_to_write_instead(windows):
    text = refusal_text(windows.judge("if exist a del a"))
    assert "cmd.exe would do (vz does not read `if`).\n  instead: Use && and ||, or check" in text
    assert "vz allow add node\n" in refusal_text(windows.judge("Node.exe x.js"))


@pytest.mark.parametrize(
    ("glob", "stopped"),
    [
        ("*.PY", r"type src\App.py"),
        (r"src\**", r"echo x > SRC\a"),
        ("~/Documents", r"type ..\documents\a"),
        (r"D:\data", r"copy a d:\Data\b"),
    ],
)
def test_a_path_rule_holds_in_any_case_and_with_either_slash(windows, glob, stopped):
    rules = [UserRule(id="1", action="deny", pattern=glob, message="", access="any")]
    assert [windows.judge(line, rules=rules).decision for line in (stopped, "type README")] == ["deny", "allow"]


@pytest.mark.parametrize("line", [r"...\aa", r"frobnicate ...\aa", r"git log ...\aa"])
def test_a_word_that_no_path_rule_can_place_is_refused(windows, line):
    rules = [UserRule(id="1", action="deny", pattern="src/**", message="", access="read")]
    assert windows.rule(line, rules=rules) == "code.unreadable"
