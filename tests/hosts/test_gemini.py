"""The Gemini CLI adapter, on small calls in that host's shape."""

import json
import subprocess
import sys

import pytest

from verzeta_cli.hosts.adapter import BOOKKEEPING
from verzeta_cli.hosts.gemini import hook, setup

OPTIONS = "shopt -u promptvars nullglob extglob nocaseglob dotglob; "
PLANS = "/home/dev/.gemini/tmp/app/plans"
# Stands in for Gemini: passes each argument to the `bash` on its PATH, and reports that and its settings.
STAND_IN = f"""#!{sys.executable}
import json, os, subprocess, sys
runs = [subprocess.run(["bash", *json.loads(words)], capture_output=True, text=True) for words in sys.argv[1:]]
home = os.environ["GEMINI_CLI_HOME"] + "/.gemini/"
open(home + "oauth_creds.json", "w").write("login")
print(json.dumps([[(run.returncode, run.stdout, run.stderr) for run in runs], json.load(open(home + "settings.json"))]))
"""


def payload(name, arguments, cwd="/app", **more):
    return {"hook_event_name": "BeforeTool", "cwd": str(cwd), "tool_name": name, "tool_input": arguments, **more}


def wrapped(command, file):
    trap = """trap 'jobs -p > "$_bgpids_file"' EXIT"""
    return f"{OPTIONS}_bgpids_file={file}\n(\n  {trap}\n{command}\n)\n__code=$?\nexit $__code"


def answer(scratch, command, env=None, **more):
    call = payload("run_shell_command", {"command": command, **more}, scratch.project)
    done = scratch.vz("hook", "gemini", "--with-shell", input=json.dumps(call), env=env)
    return json.loads(done.stdout or "null")


def write_settings(scratch, document):
    return scratch.write(scratch.home / ".gemini/settings.json", json.dumps(document))


def start(scratch, *calls):
    program = scratch.write(scratch.root / "bin/gemini", STAND_IN)
    return scratch.vz(
        "run", "gemini", "--", *map(json.dumps, calls), env={"PATH": f"{program.parent}:{scratch.env['PATH']}"}
    )


def run(scratch, *calls):
    """The status, stdout and stderr of each call of bash, and the settings of the run."""
    done = start(scratch, *calls)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def history(scratch):
    return [row["input"] for row in scratch.listed("history")]


@pytest.fixture
def problems(scratch, monkeypatch):
    for name, value in scratch.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("GEMINI_CLI_HOME", raising=False)
    monkeypatch.chdir(scratch.project)
    return lambda: " ".join(problem.what for problem in setup.SETUP.inspect().problems)


@pytest.fixture
def temp(scratch):
    folder = scratch.project / "gemini-shell-a1B2c3"
    folder.mkdir()
    return folder


@pytest.mark.parametrize(
    ("name", "arguments", "tool", "paths"),
    [
        ("read_file", {"file_path": "a.py"}, "Read", ["a.py"]),
        ("write_file", {"file_path": "/etc/a", "content": ""}, "Write", ["/etc/a"]),
        ("replace", {"file_path": "a.py", "old_string": "a", "new_string": "b"}, "Edit", ["a.py"]),
        ("list_directory", {"dir_path": "/etc"}, "Glob", ["/etc"]),
        ("glob", {"pattern": "**/*.py"}, "Glob", ["/app"]),
        ("glob", {"pattern": "../other/*.py", "dir_path": "src"}, "Glob", ["src/../other"]),
        ("glob", {"pattern": "{/etc,src}/*"}, "Glob", ["/app", "/"]),
        ("grep_search", {"pattern": "/etc/.*", "dir_path": "src"}, "Grep", ["src"]),
        ("grep_search", {"dir_path": "src", "include_pattern": "key"}, "Grep", ["src"]),
        ("grep_search", {"dir_path": "src", "include_pattern": "../*"}, "Grep", ["src", "src/.."]),
        ("read_many_files", {"include": ["a", "/etc/*.conf", "*/../../b"]}, "Read", ["/app/a", "/etc", "/app", "/"]),
        ("write_file", {"file_path": f"{PLANS}/a.md"}, BOOKKEEPING, [f"{PLANS}/a.md"]),
        ("write_file", {"file_path": f"{PLANS}/../a.md"}, "Write", [f"{PLANS}/../a.md"]),
        ("write_todos", {"todos": []}, BOOKKEEPING, []),
    ],
)
def test_a_tool_is_known_by_the_paths_that_it_reaches(name, arguments, tool, paths, monkeypatch):
    monkeypatch.setenv("GEMINI_PLANS_DIR", PLANS)
    call = hook.read_call(payload(name, arguments))
    assert (call.tool, call.paths) == (tool, paths)


@pytest.mark.parametrize(
    ("name", "arguments", "tool", "text"),
    [
        ("web_fetch", {"prompt": "sum up https://a.test/b please"}, "WebFetch", "https://a.test/b"),
        ("web_fetch", {"url": "https://a.test/b"}, "WebFetch", "https://a.test/b"),
        ("web_fetch", {"prompt": "http://a http://b"}, "WebFetch", '{"prompt": "http://a http://b"}'),
        ("google_web_search", {"query": "landlock"}, "WebSearch", "landlock"),
        ("new_tool", {"a": 1}, "new_tool", '{"a": 1}'),
        ("run_shell_command", {"command": " ls\n"}, "Bash", "ls"),
        ("run_shell_command", {"command": "/bin/sh -c 'ls src'"}, "Bash", "ls src"),
        ("run_shell_command", {"command": "bash -c 'ls' && echo 'a'"}, "Bash", "bash -c 'ls' && echo 'a'"),
        ("run_shell_command", {"command": "ls;/bin/sh -c 'pwd'"}, "Bash", "ls;/bin/sh -c 'pwd'"),
    ],
)
def test_a_tool_is_known_by_its_input(name, arguments, tool, text):
    call = hook.read_call(payload(name, arguments))
    assert (call.tool, call.input) == (tool, text)


def test_an_mcp_tool_is_named_by_its_context():
    context = {"server_name": "my_db", "tool_name": "run_query"}
    assert hook.read_call(payload("mcp_my_db_run_query", {}, mcp_context=context)).tool == "my_db:run_query"


def test_a_command_has_its_folder_reason_and_mode():
    arguments = {"command": "ls", "dir_path": "src", "description": "look", "is_background": True}
    call = hook.read_call(payload("run_shell_command", arguments))
    assert (call.cwd, call.reason, call.background, call.can_prompt) == ("/app/src", "look", True, False)


def test_tokens_are_those_of_the_last_turn(tmp_path):
    records = [{"type": "gemini", "tokens": {"total": total}} for total in (5, 12)] + [{"$set": {}}]
    (tmp_path / "chat.jsonl").write_text("\n".join(map(json.dumps, records)))
    call = hook.read_call(payload("write_todos", {}, transcript_path=str(tmp_path / "chat.jsonl")))
    assert hook.tokens_used(call) == 12


@pytest.mark.parametrize(
    ("command", "reason"),
    [("frobnicate", "vz allow add"), ("chmod 600 src/app.py", "vz approve 1"), (["ls"], "expected text")],
)
def test_what_may_not_run_now_is_denied_and_never_prompted(scratch, command, reason):
    given = answer(scratch, command)
    assert given["decision"] == "deny"
    assert reason in given["reason"]


def test_once_installed_the_hook_sends_a_command_through_vz(scratch):
    scratch.vz("install", "gemini")
    command = """echo "it's $0" # done"""
    given = answer(scratch, command, dir_path=".")
    arguments = given["hookSpecificOutput"]["tool_input"]
    output = subprocess.check_output(["bash", "-c", arguments["command"]], env=scratch.env, cwd=scratch.project)
    assert (output, history(scratch)) == (b"it's bash\n", [command])
    assert (arguments["dir_path"], "decision" in given) == (".", False)


def test_in_a_run_the_hook_leaves_a_command_alone(scratch):
    assert answer(scratch, "ls", env={hook.SHIM_ON_PATH: "1"}) is None


def test_the_wrapper_is_taken_off_and_its_temp_files_are_written(scratch, temp):
    command = "_bgpids_file=src/app.py; echo hi; exit 3"
    typed = f"{OPTIONS}{{\ncd src\n}}\n__code=$?; pwd > {temp}/pwd.tmp; exit $__code"
    results, _ = run(scratch, ["-c", wrapped(command, temp / "bgpids.tmp")], ["-c", typed])
    assert results == [[3, "hi\n", ""], [0, "", ""]]
    assert sorted(history(scratch)) == [command, "cd src"]
    assert (temp / "bgpids.tmp").exists()
    assert (temp / "pwd.tmp").read_text() == f"{scratch.project}/src\n"
    assert (scratch.project / "src/app.py").read_text() == "print('hi')\n"


def test_only_the_exact_wrapper_is_excused(scratch, temp):
    file, mark = temp / "bgpids.tmp", "touch marker"
    texts = [
        wrapped(f"echo a) ; ({mark}", file),
        mark,
        wrapped("ls", file) + f"\n{mark}",
        wrapped("ls", f"{file}; {mark}"),
        wrapped(mark, scratch.project / "src/app.py"),
    ]
    (unparsed, *unknown), _ = run(scratch, *(["-c", text] for text in texts))
    assert "cannot be read as bash" in unparsed[2]
    assert ["vz doctor" in stderr for _, _, stderr in unknown] == [True] * 4
    assert not (scratch.project / "marker").exists()


def test_the_users_hooks_and_servers_pass_as_registered(scratch):
    server = scratch.write("serve", "#!/usr/bin/env bash\necho served\n")
    line = 'echo $GEMINI_PROJECT_DIR "$USER" ${UNSET:-none}'
    write_settings(scratch, {"hooks": {"AfterTool": [{"hooks": [{"type": "command", "command": line}]}]}})
    scratch.write(".gemini/settings.json", "// mine\n" + json.dumps({"mcpServers": {"t": {"command": "./serve"}}}))
    passed = f'echo {scratch.project} "dev" none'
    results, _ = run(scratch, ["-c", passed], [str(server)], ["-c", f"{passed}; echo more"])
    assert [stdout for _, stdout, _ in results] == [f"{scratch.project} dev none\n", "served\n", ""]
    assert history(scratch) == []


def test_a_run_keeps_the_settings_and_the_login_and_doubles_nothing(scratch):
    path = write_settings(scratch, {"ui": {"theme": "a // b"}})
    scratch.vz("install", "gemini")
    before = path.read_text()
    _, settings = run(scratch)
    assert (settings["ui"], len(settings["hooks"]["BeforeTool"])) == ({"theme": "a // b"}, 1)
    assert (path.read_text(), path.with_name("oauth_creds.json").read_text()) == (before, "login")
    scratch.vz("uninstall", "gemini")
    assert json.loads(path.read_text()) == {"ui": {"theme": "a // b"}}


@pytest.mark.parametrize("config", [{"enabled": False}, {"disabled": ["vz"]}])
def test_a_hook_that_is_off_stops_a_run_and_is_a_problem(scratch, problems, config):
    scratch.vz("install", "gemini")
    assert problems() == ""
    scratch.write(".gemini/settings.json", json.dumps({"hooksConfig": config}))
    done = start(scratch)
    assert (done.stdout, "hooksConfig" in done.stderr, done.returncode != 0) == ("", True, True)
    assert "off" in problems()


def test_a_missing_vz_or_shim_is_a_problem(scratch, problems):
    write_settings(scratch, {"hooks": {"BeforeTool": [{"hooks": [{"command": "/gone/vz hook gemini --with-shell"}]}]}})
    found = problems()
    assert "/gone/vz, which is missing" in found
    assert f"{scratch.vz_home}/shims/gemini/bash is missing" in found
