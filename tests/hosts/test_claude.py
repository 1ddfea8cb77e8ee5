import json
import os
import shlex

import pytest

from verzeta_cli.calls import ToolCall
from verzeta_cli.errors import VzError
from verzeta_cli.hosts import arrivals
from verzeta_cli.hosts.adapter import BOOKKEEPING, IF_WIRED, NEVER
from verzeta_cli.hosts.claude import hook, setup, shell
from verzeta_cli.hosts.wiring import Start, make_shim

GLOBS = r"\builtin shopt -u extglob failglob 2>/dev/null || true && "


@pytest.fixture(autouse=True)
def managed(at_home, monkeypatch):
    monkeypatch.setattr(setup, "MANAGED_FOLDERS", (at_home.root / "managed",))


@pytest.fixture
def settings(scratch):
    return scratch.write(scratch.home / ".claude/settings.json", "{}")


def wrap(command, head="", cwd_file="/tmp/claude-0a1b-cwd"):
    return f"{head}{GLOBS}eval {shlex.quote(command)} < /dev/null && pwd -P >| {shlex.quote(str(cwd_file))}"


def payload(scratch, name, **arguments):
    transcript = f"{scratch.home}/.claude/projects/here/s1.jsonl"
    common = {"cwd": str(scratch.project), "transcript_path": transcript, "permission_mode": "default"}
    return common | {"tool_name": name, "tool_input": arguments}


def through_shim(scratch, command, head=""):
    script = wrap(command, head, scratch.root / "claude-0a1b-cwd")
    return scratch.vz("-c", "-l", script, program=str(make_shim("claude")))


@pytest.mark.parametrize("command", ["pwd", "echo 'a' ''", "'", "cat <<E\n'x'\nE", wrap("ls"), f"a\n: && {wrap('b')}"])
def test_the_command_comes_out_as_the_model_wrote_it(command):
    request = ToolCall(wrap(command))
    assert shell.unwrap(request)
    assert (request.input, request.preamble) == (command, "")


@pytest.mark.parametrize(
    "script",
    [
        "ls",
        f"touch a; {wrap('ls')}",
        f"{wrap('ls')}; touch a",
        wrap("ls").replace("eval ls", "touch a && eval ls"),
        wrap("ls").replace("eval ls", "eval ls -l"),
        wrap("ls").replace("eval ls", "eval $(ls)"),
        wrap("ls").replace("eval ls", "eval 'ls"),
        wrap("ls", cwd_file="/tmp/notes.txt"),
        wrap("ls", head="source $(ls) 2>/dev/null || true && "),
    ],
)
def test_an_unknown_wrapper_is_refused(script):
    with pytest.raises(VzError, match="vz doctor"):
        shell.unwrap(ToolCall(script))


def test_a_snapshot_is_declined_without_an_alarm_and_the_profiles_path_is_kept(scratch):
    scratch.write(scratch.home / ".profile", "PATH=/early:/usr/bin:.\n")
    scratch.write(scratch.home / ".bashrc", "echo noise; PATH=$PATH:/late\n")
    os.environ["SHELL"] = "/bin/bash"
    with pytest.raises(VzError, match="none is made"):
        shell.unwrap(ToolCall("\n  \\builtin echo '--- claude-code-snapshot-started ---'\ntouch a"))
    assert arrivals.last("claude", arrivals.UNKNOWN_WRAPPER) is None
    assert through_shim(scratch, "printenv PATH").stdout == f"/early:{scratch.env['PATH']}:/late\n"


def test_neither_a_snapshot_nor_a_profile_is_read(scratch):
    snapshot = scratch.write(scratch.home / ".bash_profile", "ls() { echo shadowed; }\n")
    assert through_shim(scratch, "ls src", f"source {snapshot} 2>/dev/null || true && ").stdout == "app.py\n"


@pytest.mark.parametrize(
    ("command", "status", "folder"),
    [("cd src", 0, "src"), ("cd src; (exit 7)", 7, None), ("set -e; false; cd src", 1, None)],
)
def test_the_folder_is_passed_on_after_success(scratch, command, status, folder):
    assert through_shim(scratch, command).returncode == status
    saved = [path.read_text() for path in scratch.root.glob("*-cwd")]
    assert saved == ([f"{scratch.project / folder}\n"] if folder else [])


def test_a_hooks_exports_apply_and_are_judged(scratch):
    assert through_shim(scratch, "echo $A", "export A='b c'\n: && ").stdout == "b c\n"
    refused = through_shim(scratch, "echo ran", "frobnicate\n: && ")
    assert (refused.returncode, refused.stdout) == (126, "")


@pytest.mark.parametrize(
    ("name", "arguments", "tool", "text"),
    [
        ("Monitor", {"command": "tail -f log"}, "Bash", "tail -f log"),
        ("Monitor", {"ws": {"url": "wss://example.com"}}, "WebFetch", "wss://example.com"),
        ("NotebookEdit", {"notebook_path": "a.ipynb"}, "Edit", "a.ipynb"),
        ("Grep", {"pattern": "/etc", "path": "src"}, "Grep", "src"),
        ("Glob", {"pattern": "**/*.py", "path": "src"}, "Glob", "src"),
        ("Glob", {"pattern": "/srv/*.py", "path": "src"}, "Glob", "/srv"),
        ("Glob", {"pattern": "*/../../*", "path": "src"}, "Glob", "src, /"),
        ("WebSearch", {"query": "bash"}, "WebSearch", "bash"),
        ("mcp__db__run__query", {"n": 1}, "db:run__query", '{"n": 1}'),
        ("Agent", {"prompt": "go"}, BOOKKEEPING, ""),
        ("Agent", {"isolation": "remote"}, "Agent", '{"isolation": "remote"}'),
        ("ExitWorktree", {"action": "keep"}, BOOKKEEPING, ""),
        ("BrandNew", {}, "BrandNew", "{}"),
    ],
)
def test_tools_in_vzs_terms(scratch, name, arguments, tool, text):
    call = hook.read_call(payload(scratch, name, **arguments))
    assert (call.tool, call.input) == (tool, text)


def test_what_the_model_asks_of_a_command_is_kept(scratch):
    call = hook.read_call(
        payload(scratch, "Bash", command="a", timeout=300000, description="b", run_in_background=True)
    )
    assert (call.timeout, call.reason, call.background) == (300, "b", True)


def test_a_command_reaches_the_shell_only_through_a_shim_that_exists(scratch):
    shim = make_shim("claude")
    for program, reaches in [(shim, IF_WIRED), ("/bin/bash", NEVER), (f"/gone{shim}", NEVER)]:
        os.environ["CLAUDE_CODE_SHELL"] = str(program)
        assert hook.read_call(payload(scratch, "Bash", command="ls")).reaches_shell == reaches


@pytest.mark.parametrize(
    ("name", "path", "is_own"),
    [
        ("Write", "plans/a.md", True),
        ("Edit", "projects/here/memory/MEMORY.md", True),
        ("Read", "projects/here/s1/tool-results/a.txt", True),
        ("Read", "skills/pdf/forms.md", True),
        ("Read", f"/tmp/claude-{os.getuid()}/here/s1/tasks/a.output", True),
        ("Read", f"/tmp/claude-{os.getuid()}/here/s2/tasks/a.output", False),
        ("Write", "skills/pdf/SKILL.md", False),
        ("Write", "projects/other/memory/MEMORY.md", False),
        ("Write", "plans/../CLAUDE.md", False),
        ("Write", "plans/link.md", False),
        ("Read", ".credentials.json", False),
    ],
)
def test_only_its_own_files_pass_unjudged(scratch, settings, name, path, is_own):
    (settings.parent / "plans").mkdir()
    (settings.parent / "plans/link.md").symlink_to(settings)
    call = hook.read_call(payload(scratch, name, file_path=str(settings.parent / path)))
    assert call.tool == (BOOKKEEPING if is_own else name)


@pytest.mark.parametrize(
    ("name", "arguments", "attended", "decision"),
    [
        ("Bash", {"command": "ls"}, "1", None),
        ("Bash", {"command": "frobnicate"}, "1", "deny"),
        ("WebFetch", {"url": "https://example.com"}, "1", "ask"),
        ("WebFetch", {"url": "https://example.com"}, "0", "deny"),
        ("ExitWorktree", {"action": "remove"}, "1", "ask"),
        ("PowerShell", {"command": "ls"}, "1", "deny"),
        ("Bash", {}, "1", "deny"),
    ],
)
def test_answers(scratch, name, arguments, attended, decision):
    text = json.dumps(payload(scratch, name, **arguments))
    done = scratch.vz("hook", "claude", input=text, env={"CLAUDE_CODE_SESSION_ATTENDED": attended})
    assert (json.loads(done.stdout)["hookSpecificOutput"]["permissionDecision"] if done.stdout else None) == decision


def test_tokens_are_those_of_the_latest_turn(scratch):
    call = hook.read_call(payload(scratch, "Bash", command="ls"))
    usages = [{"input_tokens": 1}, {"input_tokens": 2, "cache_read_input_tokens": 30, "output_tokens": 400}]
    records = [*({"type": "assistant", "message": {"usage": usage}} for usage in usages), {"type": "user"}]
    scratch.write(call.payload["transcript_path"], "\n".join(map(json.dumps, records)))
    assert hook.tokens_used(call) == 432


def wire(scratch, *args):
    start = Start("claude", list(args), dict(scratch.env), scratch.root)
    setup.SETUP.wire(start)
    return start.args[2:], json.loads((scratch.root / "settings.json").read_text())


def test_a_run_adds_to_the_users_settings_option(scratch):
    scratch.write("lib/own.json", json.dumps({"env": {"A": "1"}, "permissions": {"deny": ["Read(/a)", "Read(//b)"]}}))
    args, written = wire(scratch, "-p", "--settings=lib/own.json", "--", "--settings")
    assert args == ["-p", "--", "--settings"]
    assert written["env"] == {"A": "1", "CLAUDE_CODE_SHELL": str(make_shim("claude"))}
    assert written["permissions"]["deny"] == [f"Read(/{scratch.project}/lib/a)", "Read(//b)"]
    [entry] = written["hooks"]["PreToolUse"][0]["hooks"]
    assert (entry["command"].split()[-4:], entry["onFailure"]) == (["vz", "hook", "claude", "--with-shell"], "block")


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--bare"], "turns hooks off"),
        (["--settings", "gone.json"], "cannot be read"),
        (["--settings", '{"env": 1}'], "cannot be read"),
        (["--settings", '{"disableAllHooks": true}'], "disableAllHooks"),
    ],
)
def test_a_run_that_would_be_unguarded_does_not_start(scratch, args, cause):
    with pytest.raises(VzError, match=cause):
        wire(scratch, *args)


def apply(install):
    [change] = setup.SETUP.changes(install)
    change.path.write_text(change.edit(change.path.read_text()))


@pytest.mark.parametrize("before", [{}, {"env": {"CLAUDE_CODE_SHELL": "/bin/zsh"}, "model": "opus"}])
def test_uninstall_undoes_install(settings, before):
    settings.write_text(json.dumps(before))
    apply(True)
    apply(True)
    assert (setup.SETUP.inspect().is_installed, setup.SETUP.inspect().problems) == (True, [])
    apply(False)
    assert (json.loads(settings.read_text()), setup.SETUP.inspect().is_installed) == (before, False)


@pytest.mark.parametrize(
    ("local", "cause"),
    [
        ({"disableAllHooks": True}, "disableAllHooks"),
        ({"env": {"CLAUDE_CODE_SHELL": "/bin/bash"}}, "does not name vz"),
        ({"env": {"CLAUDE_CODE_SHELL_PREFIX": "logger"}}, "CLAUDE_CODE_SHELL_PREFIX"),
    ],
)
def test_inspect_finds_a_project_setting_that_undoes_the_wiring(scratch, settings, local, cause):
    apply(True)
    path = scratch.write(".claude/settings.local.json", json.dumps(local))
    [problem] = setup.SETUP.inspect().problems
    assert cause in problem.what
    assert str(path) in problem.fix


def test_inspect_reads_the_managed_folder_in_order(scratch, settings):
    apply(True)
    files = {"managed-settings.json": False, "managed-settings.d/1.json": False, "managed-settings.d/2.json": True}
    for name, value in files.items():
        last = scratch.merge(scratch.root / "managed" / name, allowManagedHooksOnly=value)
    scratch.merge(last.with_name(".hidden.json"), disableAllHooks=True)
    assert [problem.fix for problem in setup.SETUP.inspect().problems] == [f"remove allowManagedHooksOnly from {last}"]


def test_vzs_own_tool_is_left_to_its_server_unless_it_is_switched_off(scratch):
    call = json.dumps(payload(scratch, "mcp__vz__run_shell", command="ls"))
    assert scratch.succeed("hook", "claude", input=call) == ""
    scratch.write(scratch.vz_home / "config.toml", 'disabled_tools = ["run_shell"]\n')
    assert '"deny"' in scratch.succeed("hook", "claude", input=call)


def test_inspect_finds_a_missing_vz_and_shim(settings):
    apply(True)
    settings.write_text(settings.read_text().replace("/python", "/gone/python"))
    make_shim("claude").unlink()
    assert [problem.fix for problem in setup.SETUP.inspect().problems] == ["vz install claude"] * 2
