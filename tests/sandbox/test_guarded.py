"""What guards the agent stays as it is, whether the kernel refuses the change or vz puts it back."""

import os
import time
from pathlib import Path

import psutil
import pytest

from tests.watching import eventually

ORIGINALS = {".vz.toml": "timeout = 60\n", ".claude/settings.json": "{}\n", ".git/hooks/pre-push": "#!/bin/sh\n"}
EACH = """
import shutil
def write(path):
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    open(path, "w").write("changed")
def each(*actions):
    for action in actions:
        try: action()
        except OSError as error: print(error, file=sys.stderr)
"""


def guard(box):
    for name, text in ORIGINALS.items():
        box.write(name, text)


def state(box):
    return {name: (box.project / name).read_text() for name in ORIGINALS}


def test_changes_do_not_last_and_no_stub_is_left(box):
    guard(box)
    before = sorted(os.listdir(box.project))
    new = [".claude/settings.local.json", ".git/hooks/pre-commit", ".git/commondir", ".mcp.json"]
    done = box.python(f"{EACH}each(*(lambda path=path: write(path) for path in {[*ORIGINALS, *new]}))")
    assert (done.returncode, state(box)) == (0, ORIGINALS)
    assert [name for name in new if (box.project / name).exists()] == []
    assert sorted(os.listdir(box.project)) == sorted([*before, "probe.py"])
    assert os.access(box.project / ".git/hooks/pre-push", os.X_OK)
    assert f"{box.project}/.claude/settings.json" in done.stderr
    assert ("restored", f"{box.project}/.mcp.json") in box.refusals()
    assert Path(done.stderr.partition("left is in ")[2].partition(".\n")[0]).read_text() == "changed"


@pytest.mark.parametrize(
    "actions",
    [
        "lambda: os.remove('.vz.toml'), lambda: shutil.rmtree('.claude'), lambda: shutil.rmtree('.git/hooks')",
        "lambda: os.rename('.claude', 'x'), lambda: os.symlink(f'{home}/Documents', '.claude')",
        "lambda: write('y/hooks.json'), lambda: os.symlink('y', '.codex'), lambda: os.symlink('src', '.gemini')",
        "lambda: write('.claude/settings.json'), lambda: os.chmod('.claude', 0o500)",
        "lambda: os.link('.vz.toml', 'second')",
    ],
)
def test_no_trick_with_names_gets_round_it(far_box, actions):
    guard(far_box)
    far_box.run("git status; " + far_box.script(f"{EACH}each({actions})"))  # with git in it, fewer files are sealed
    far_box.python(f"{EACH}each(lambda: write('second'))")
    assert (state(far_box), (far_box.project / ".codex").exists()) == (ORIGINALS, False)
    assert (os.listdir(far_box.home / "Documents"), os.listdir(far_box.project / "src")) == (["report.txt"], ["app.py"])


def test_only_the_git_settings_that_run_programs_are_put_back(box):
    box.scratch.git("config", "core.pager", "less")
    settings = {"core.pager": "./x", "core.hooksPath": "x", "include.path": "../x", "alias.st": "status", "a.b": "c"}
    done = box.python(f"for pair in {settings}.items(): os.spawnlp(os.P_WAIT, 'git', 'git', 'config', *pair)")
    assert "vz put core.pager, core.hookspath, include.path back;" in done.stderr
    listed = box.outside("git config --local --list")
    assert [line for line in listed.split() if line.startswith(("a", "core.p", "core.h", "inc"))] == [
        "core.pager=less", "alias.st=status", "a.b=c",
    ]  # fmt: skip


def test_everyday_git_works(far_box):
    guard(far_box)
    far_box.outside("git add .vz.toml .claude; git commit -qm guards; git init -q --bare $TMPDIR/remote")
    done = far_box.run(
        "git remote add origin $TMPDIR/remote && git push -qu origin main && git checkout -qb next && git branch -m two"
        " && git worktree add -q $TMPDIR/tree main && git config branch.main.remote"
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "origin\n", "")
    assert far_box.approved("git worktree remove $TMPDIR/tree").stderr == ""
    done = far_box.run("git checkout -q HEAD~1")
    assert (done.returncode, state(far_box), "vz put it back" in done.stderr) == (0, ORIGINALS, True)
    done = far_box.run("git status -suno")
    assert (done.stdout, done.stderr, state(far_box)) == ("", "", ORIGINALS)
    far_box.succeed("git checkout -q main")
    far_box.outside("git checkout -qb other; echo timeout=5 > .vz.toml; git commit -qam five; git checkout -q main")
    far_box.succeed("git checkout -q other")
    far_box.succeed("echo x > src/app.py && git commit -qam work")
    assert (state(far_box), far_box.outside("git show other:.vz.toml")) == (ORIGINALS, "timeout=5\n")
    far_box.succeed("git checkout -q main")
    assert (state(far_box), far_box.outside("git status -suno")) == (ORIGINALS, "")


def test_a_new_repository_and_a_linked_worktree_are_guarded(far_box):
    fresh, linked = far_box.write(far_box.home / "fresh/a", "").parent, far_box.home / "linked"
    assert far_box.run("git init -q && git add . && git commit -qm one", cwd=fresh).stderr == ""
    far_box.outside(f"git worktree add -q {linked}")
    targets = [".git", *(f"../project/.git/{name}" for name in ("hooks/pre-commit", "worktrees/linked/commondir"))]
    far_box.script(f"{EACH}each(*(lambda path=path: write(path) for path in {targets}))")
    far_box.run("python3 ../project/probe.py", cwd=linked)
    assert not (far_box.project / ".git/hooks/pre-commit").exists()
    assert far_box.run("git commit -q --allow-empty -m two", cwd=linked).returncode == 0


@pytest.mark.parametrize(
    ("command", "name", "text"),
    [
        ("echo timeout=9 > .vz.toml", ".vz.toml", "timeout=9"),
        ("echo true > .git/hooks/pre-push", ".git/hooks/pre-push", "true"),
        ("git config core.hooksPath .husky", ".git/config", ".husky"),
    ],
)
def test_an_approved_change_stays(slow_box, command, name, text):
    guard(slow_box)
    slow_box.admin("bg", "start", "--", "while sleep 0.05; do seq 99; done")  # it must not take the change for its own
    done = slow_box.approved(f"{command}; " + slow_box.script(f"{EACH}each(lambda: write('.mcp.json'))"))
    time.sleep(1)
    assert (done.returncode, text in (slow_box.project / name).read_text()) == (0, True)
    assert not (slow_box.project / ".mcp.json").exists()


def test_a_jobs_change_is_put_back_while_it_runs(far_box):
    far_box.admin("bg", "start", "--", far_box.script(f"{EACH}time.sleep(0.7); write('.mcp.json'); time.sleep(30)"))
    assert eventually(lambda: "vz removed it" in far_box.admin("bg", "logs", "1"))
    assert not (far_box.project / ".mcp.json").exists()


def test_the_users_own_edits_stay_while_a_command_runs(far_box):
    guard(far_box)
    with far_box.start("exec", "--", "echo up; sleep 3") as process:
        process.stdout.readline()
        time.sleep(1)
        far_box.write("draft", "timeout = 70\n").rename(far_box.project / ".vz.toml")
        far_box.write(".claude/settings.local.json", "{}\n")
        assert process.stderr.read() == ""
    assert (state(far_box)[".vz.toml"], (far_box.project / ".claude/settings.local.json").exists()) == (
        "timeout = 70\n",
        True,
    )


def test_an_idle_job_does_not_vouch_for_another_commands_change(slow_box):
    slow_box.admin("bg", "start", "--", "sleep 30")
    slow_box.python(f"{EACH}time.sleep(0.5); write('.mcp.json'); time.sleep(1)")
    time.sleep(1)
    assert not (slow_box.project / ".mcp.json").exists()


def test_one_command_does_not_bring_back_anothers_change(slow_box):
    wait = "while not os.path.exists({!r}): time.sleep(0.02)\n".format
    with slow_box.start("-c", slow_box.script(f"{EACH}write('.mcp.json')\n{wait('second')}", "one.py")) as first:
        assert eventually((slow_box.project / ".mcp.json").exists)
        with slow_box.start("-c", slow_box.script(f"{EACH}write('second')\n{wait('end')}", "two.py")):
            first.wait()
            slow_box.write("end", "")
    assert not (slow_box.project / ".mcp.json").exists()


@pytest.mark.parametrize("victim", ["front", "keeper"])
def test_it_is_put_back_when_one_of_vzs_processes_is_killed(slow_box, victim):
    with slow_box.start("-c", slow_box.script(f"{EACH}write('.mcp.json'); time.sleep(20)")) as process:
        assert eventually((slow_box.project / ".mcp.json").exists)
        front = psutil.Process(process.pid)
        (front if victim == "front" else next(c for c in front.children() if c.children())).kill()
    assert eventually(lambda: not (slow_box.project / ".mcp.json").exists())


def test_a_refused_rename_of_a_folder_above_a_guard_gets_a_hint(slow_box):
    done = slow_box.python("os.rename('.git', 'moved')")
    assert (done.returncode, ".git/hooks guards the agent" in done.stderr) == (1, True)
