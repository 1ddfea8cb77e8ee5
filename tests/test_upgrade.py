"""What the release installed and stored still works after an upgrade in place. This needs a package index.

Each story has a scratch home of its own. Its part before `yield` runs with the release, and the rest with this
checkout. To cover a new feature, add a story, or add to one how the feature meets the old state.
"""

import json
import shlex
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from functools import partial

import pytest

from tests.conftest import scratch_world
from tests.scratch import BIN
from tests.test_install import CHECKOUT, run
from tests.watching import SLEEPER, all_end, process_in
from tests.workspace.net import Net
from tests.workspace.undo.test_random_trees import random_project

pytestmark = pytest.mark.long

RELEASE = "104db6e"
STORIES = {}


def story(function):
    STORIES[function.__name__] = function
    return function


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    """Each story, at its `yield`."""
    folder = tmp_path_factory.mktemp("upgrade")
    archive = ["git", "archive", "--output", folder / "release.tar.gz", "--prefix", "release/", RELEASE]
    if subprocess.run(archive, cwd=CHECKOUT, capture_output=True).returncode:
        pytest.skip(f"the released commit {RELEASE} is not in this clone; run: git fetch --unshallow")
    programs = folder / "venv/bin"
    run(BIN / "uv", "venv", "--python", sys.executable, programs.parent)
    install = partial(run, BIN / "uv", "pip", "install", "--python", programs / "python", "--compile-bytecode")
    install(folder / "release.tar.gz")
    with ExitStack() as stack:
        stories = {}
        for name, function in STORIES.items():
            world = stack.enter_context(contextmanager(scratch_world)())
            world.env["PATH"] = f"{programs}:/usr/local/bin:/usr/bin:/bin"
            world.vz = partial(world.vz, program="vz")
            stack.callback(world.vz, "bg", "kill", "--all")
            stories[name] = function(world)
            next(stories[name])
        install("--reinstall-package", "verzeta-cli", CHECKOUT)
        yield stories


def call(world, line, status=0):
    done = world.vz(*shlex.split(line))
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def assert_kept(old, new):
    """A listing may gain fields, and loses nothing."""
    assert old
    assert [{name: now[name] for name in then} for then, now in zip(old, new, strict=True)] == old


@story
def config(world):
    call(world, "config set timeout 45")
    call(world, "allow add frob")
    call(world, "allow rm curl")
    call(world, "rule add deny 'git tag*'")
    call(world, "grant add Bash 'chmod 600 *'")
    call(world, "tool add greet --command 'echo hello {{name}}'")
    world.write(".vz.toml", 'version = 1\n[allow]\nadded = ["zork"]\n')
    call(world, "config accept")
    call(world, "exec true")  # which caches it all
    text = (world.vz_home / "config.toml").read_text()
    listings = {verb: world.listed(verb, "ls") for verb in ("rule", "grant", "tool")}
    yield
    assert call(world, "config get timeout") == "45\n"
    statuses = {"frob": 0, "zork": 0, "chmod 600 src/app.py": 0, "chmod 644 src/app.py": 3, "curl x": 1, "git tag x": 1}
    assert {command: world.vz("check", "--", command).returncode for command in statuses} == statuses
    assert call(world, "tool run greet name=you") == "hello you\n"
    for verb, old in listings.items():
        assert_kept(old, world.listed(verb, "ls"))
    assert (world.vz_home / "config.toml").read_text() == text
    call(world, "allow add quux")
    call(world, "check -- 'quux; frob; zork'")


@story
def an_accepted_digest(world):
    text = 'timeout = 900\n[allow]\nadded = ["zork", "frob"]\n'
    world.write(".vz.toml", text)
    call(world, "config accept")
    assert "sha256:" in (world.vz_home / "config.toml").read_text()
    yield
    call(world, "check -- 'zork; frob'")
    world.write(".vz.toml", "# ours\n" + text.replace("900", "600").replace("frob", "quux"))
    assert call(world, "config get timeout") == "600\n"
    assert world.listed("status")["waiting"] == ["allow the program quux"]
    call(world, "allow add --shared blip")
    assert "sha256:" not in (world.vz_home / "config.toml").read_text()
    assert [world.vz("check", "--", name).returncode for name in ("zork", "blip", "quux")] == [0, 0, 1]


@story
def history(world):
    call(world, "exec --reason why --tokens 7 -- 'echo folded'")
    old = world.listed("history")
    call(world, "exec -- 'exit 3'", 3)
    assert (world.vz_home / "history.spool").stat().st_size
    yield
    call(world, "exec -- 'echo new'")
    rows = world.listed("history")
    assert_kept(old, [row for row in rows if row["input"] == "echo folded"])
    assert {row["input"]: row["exit_status"] for row in rows} == {"echo folded": 0, "exit 3": 3, "echo new": 0}
    assert [each["input"] for each in world.listed("report")["failed"]] == ["exit 3"]


@story
def requests(world):
    call(world, "config set ask.timeout 3600")
    for folder in ("build", "lib"):
        call(world, f"exec -- rm -r {folder}", 75)
    call(world, "approve 2")
    old = world.listed("pending")
    del old[0]["seconds_left"]
    yield
    assert_kept(old, world.listed("pending"))
    call(world, "approve 1")
    for folder in ("build", "lib"):
        call(world, f"exec -- rm -r {folder}")
        assert not (world.project / folder).exists()


@story
def jobs(world):
    world.write("sleeper", SLEEPER.replace("sleep 40", "sleep 600"))
    call(world, "bg start --name done -- 'echo said; exit 4'", 4)
    call(world, "bg start --name stopped -- 'echo up; ./sleeper pid'")
    call(world, "bg start --name ending -- 'for _ in {1..6000}; do test -e go && exit 5; sleep 0.1; done'")
    sleeper = process_in(world.project / "pid")
    yield
    assert [job["state"] for job in world.listed("bg", "ls")] == ["exited", "running", "running"]
    assert (call(world, "bg logs done"), call(world, "bg logs stopped")) == ("said\n", "up\n")
    world.write("go", "")
    call(world, "bg wait ending --timeout 20", 5)
    call(world, "bg kill stopped")
    assert all_end(sleeper)
    assert json.loads(call(world, "bg start --json -- true"))["id"] == 4


@story
def snapshots(world):
    call(world, "trust set full_auto")
    world.write("src/app.py", "unsaved\n")
    call(world, "exec -- git checkout .")
    old = world.listed("snapshot", "ls")
    yield
    assert_kept(old, world.listed("snapshot", "ls"))
    call(world, "undo --yes")
    assert (world.project / "src/app.py").read_text() == "unsaved\n"


def old_snapshot_of_a_random_tree(seed, world):
    net = Net(world)
    line = random_project(net, seed)()
    before = net.state()
    net.scratch.vz("exec", "--", line, errors="replace")
    after = net.state()
    yield
    for state in (before, after)[: 1 + (before != after)]:
        net.undo()
        assert net.state() == state, ascii(line)


STORIES |= {f"random_tree_{seed}": partial(old_snapshot_of_a_random_tree, seed) for seed in range(25)}


@story
def task(world):
    call(world, "task new login --trust supervised")
    world.write(".vz/worktrees/login/login.py", "new\n")
    world.git("add", "login.py", cwd=world.project / ".vz/worktrees/login")
    world.git("commit", "-qm", "login", cwd=world.project / ".vz/worktrees/login")
    old = world.listed("task", "ls")
    yield
    assert_kept(old, world.listed("task", "ls"))
    call(world, "task merge login")
    call(world, "task discard login --yes")
    assert (world.project / "login.py").read_text() == "new\n"


def installed_hooks(world):
    """For each host, the words that start its hook, and a call of `frob` in its format."""

    def read(name):
        return json.loads((world.home / name).read_text())["hooks"]

    plugin = (world.home / ".config/opencode/plugins/vz.js").read_text().partition("const WIRING = ")[2]
    [claude] = read(".claude/settings.json")["PreToolUse"][0]["hooks"]
    lines = {
        "codex": read(".codex/hooks.json")["PreToolUse"][0]["hooks"][0]["command"],
        "gemini": read(".gemini/settings.json")["BeforeTool"][0]["hooks"][0]["command"],
        "cursor": read(".cursor/hooks.json")["beforeShellExecution"][0]["command"],
        "copilot": read(".copilot/hooks/vz.json")["preToolUse"][0]["bash"],
    }
    words = {host: ["sh", "-c", line] for host, line in lines.items()} | {
        "claude": [claude["command"], *claude["args"]] if "args" in claude else ["sh", "-c", claude["command"]],
        "opencode": json.loads(plugin.splitlines()[0])["hook"],
    }
    frob, folder = {"command": "frob"}, str(world.project)
    calls = {
        "claude": {"tool_name": "Bash", "tool_input": frob},
        "codex": {"tool_name": "Bash", "tool_input": frob, "turn_id": "1"},
        "gemini": {"hook_event_name": "BeforeTool", "tool_name": "run_shell_command", "tool_input": frob},
        "cursor": {"hook_event_name": "beforeShellExecution", **frob},
        "copilot": {"toolName": "bash", "toolArgs": json.dumps(frob)},
        "opencode": {"tool": "bash", "args": frob, "directory": folder, "servers": []},
    }
    return {host: (words[host], json.dumps({"cwd": folder, **calls[host]})) for host in calls}


def assert_guarded(world):
    assert [check for check in world.listed("doctor") if check["status"] == "problem"] == []
    for (program, *words), payload in installed_hooks(world).values():
        assert "vz allow add frob" in world.succeed(*words, program=program, input=payload)
    wrapper = "\\builtin shopt -u extglob failglob 2>/dev/null || true && eval 'echo hi' < /dev/null && pwd -P >| "
    forms = {
        "claude": [f"{wrapper}{world.root}/claude-0a1b-cwd"],
        "codex": ["echo hi"],
        "gemini": ["echo hi", "gemini-command"],
        "opencode": ["echo hi"],
    }
    for host, words in forms.items():
        assert world.succeed("-c", *words, program=world.vz_home / f"shims/{host}/bash") == "hi\n"
    assert {row["agent"] for row in world.listed("history") if row["input"] == "echo hi"} == set(forms)


@story
def agents(world):
    hosts = ("claude", "codex", "gemini", "opencode", "cursor", "copilot")
    for host in hosts:
        call(world, f"install {host}")
    released = installed_hooks(world)
    yield
    world.env["PYTHONPATH"] = "."
    world.write("select.py", "raise SystemExit('imported from the project')\n")
    assert_guarded(world)
    assert {check["id"] for check in world.listed("doctor") if "an edit has ended" in check["detail"]} == set(hosts)

    # Claude Code runs two hooks as one only if they are equal.
    claude = world.write("bin/claude", '#!/bin/sh\ncat "$2"\n')
    installed = json.loads((world.home / ".claude/settings.json").read_text())
    assert json.loads(world.succeed("run", claude))["hooks"]["PreToolUse"] == installed["hooks"]["PreToolUse"]

    for host in hosts:
        assert "is now wired" in call(world, f"install {host}")
    assert [host for host, hook in installed_hooks(world).items() if hook == released[host]] == []
    assert [shim for shim in world.vz_home.glob("shims/*/bash") if shim.is_symlink()] == []
    assert_guarded(world)
    for host in hosts:
        call(world, f"uninstall {host}")
    assert "; installed" not in call(world, "doctor")


@pytest.mark.parametrize("name", STORIES)
def test_it_works_after_the_upgrade(upgraded, name):
    assert next(upgraded[name], "its end") == "its end"
