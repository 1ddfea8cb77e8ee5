"""`vz undo` with a step, a path, `--to` and `--run`."""

import os
import pty

import pytest

from tests.watching import eventually

ACCIDENTS = [
    "echo x > src/app.py",
    "rm .env app.db",
    "cp .env.example .env",
    "sed -i -n s/a/b/ src/app.py",
    "sort src/app.py > src/app.py",
    "mv src/app.py missing; mv lib/core.py missing",
    "python3 tidy.py src",
    "git rm -qrf src",
    "python3 tidy.py .git",
]
LINES = "".join(f"line {number}\n" for number in range(20))


@pytest.mark.parametrize("line", ACCIDENTS)
def test_an_everyday_accident_comes_back(net, line):
    files = {
        ".gitignore": ".env\n*.db\n",
        ".env": "KEY=1",
        ".env.example": "KEY=",
        "app.db": "rows",
        "src/app.py": "b\na",
    }
    for name, text in (files | {"tidy.py": "import shutil, sys\nshutil.rmtree(sys.argv[1])"}).items():
        net.write(name, text)
    net.git("tag", "-am", "first", "v1")
    net.git("branch", "side")
    before = net.state()
    net.run(line)
    assert net.state() != before
    net.undo()
    assert net.state() == before


def test_a_bare_undo_takes_the_agents_last_step_and_keeps_the_users_edit(net):
    net.edit("src/app.py", "overwritten", tells_after=False)
    net.write("notes", "mine")
    net.undo()
    assert [(net.project / name).read_text() for name in ("src/app.py", "notes")] == ["print('hi')\n", "mine"]
    net.run("rm notes")
    net.undo()
    assert [(net.project / name).read_text() for name in ("src/app.py", "notes")] == ["print('hi')\n", "mine"]


def test_one_step_is_merged_out_of_later_work(net):
    text = net.write("text", LINES)
    net.run("sed -i 's/line 2$/oops/' text; touch made; git add text")
    step = net.last_step()
    net.run("sed -i 's/line 15/good/' text; chmod 600 text; git add lib build")
    later = net.state()
    assert "Merges 1 path, keeping later edits:\n  text" in net.undo(step)
    assert (text.read_text(), text.stat().st_mode & 0o777) == (LINES.replace("line 15", "good"), 0o600)
    assert not (net.project / "made").exists() and net.git("diff", "--cached", "--name-only") == "build/out/a.o\n"
    net.undo(net.last_step())
    assert net.state() == later


def test_a_conflict_changes_nothing_and_each_way_out_works(net):
    text = net.write("text", LINES)
    net.run("sed -i 's/line 2$/oops/' text; rm src/app.py")
    step = net.last_step()
    net.write("text", LINES.replace("line 2\n", "mine\n"))
    later = net.state()
    message = net.vz("undo", step, "--yes", status=1)
    assert "text (changed since)" in message and f"vz undo --before {step} PATH" in message and net.state() == later
    net.undo(step, "src")
    assert (net.project / "src/app.py").exists() and "mine" in text.read_text()
    net.undo("--before", step, "text")
    assert text.read_text() == LINES


def test_a_path_comes_from_the_last_step_that_changed_it(net):
    net.run("echo second >src/app.py")
    net.run("rm -r src lib")
    net.run("touch later")
    net.undo("src/app.py")
    assert (net.project / "src/app.py").read_text() == "second\n" and not (net.project / "lib").exists()
    assert "no recorded step has removed or changed it" in net.vz("undo", "later", "--yes", status=1)
    assert "there is no step 99" in net.vz("undo", "99", "--yes", status=125)


@pytest.mark.parametrize(
    "line", ["git branch -qD side", "git tag -d v1", "git stash drop -q", "git commit -qm x --allow-empty"]
)
def test_a_step_in_git_is_taken_out_after_its_refs_were_packed(net, line):
    net.write("src/app.py", "aside")
    for words in ("stash -q", "branch side", "tag -am first v1"):
        net.git(*words.split())
    before = net.state()
    net.run(line)
    step = net.last_step()
    net.run("git branch later HEAD@{0}; git gc -q")
    net.undo(step)
    net.git("branch", "-D", "later")
    assert net.state() == before


def test_a_branch_that_has_moved_on_is_a_conflict(net):
    net.run("git commit -qm one --allow-empty")
    step = net.last_step()
    net.git("commit", "-qm", "two", "--allow-empty")
    assert "the branch main (moved since)" in net.vz("undo", step, "--yes", status=1)


def test_a_run_goes_back_whole(net):
    net.write(".gitignore", ".env\n")
    net.run("touch earlier")
    before = net.state()
    lines = (
        "echo 1 >.env; git switch -qc work",
        "mkdir -p node_modules/a; git commit -qam work --allow-empty; git tag v",
    )
    agent = net.write(net.scratch.home / "agent", "#!/bin/sh\n" + "".join(f"$SHELL -c '{line}'\n" for line in lines))
    net.vz("run", str(agent))
    run = net.listed("log")[-1]["run"]
    assert [line for line, _ in net.log("--run", run[:6])] == list(lines)
    net.write("src/app.py", "mine")
    after = net.state()
    assert "perhaps your own: src/app.py" in net.undo("--run")
    assert net.state() == before
    net.undo()
    assert net.state() == after


def test_a_terminal_offers_the_recent_steps(net):
    net.run("rm src/app.py")
    step = net.last_step()
    net.run("touch later")
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{step}\ny\n".encode())
    assert f"{step}  rm src/app.py  (src/app.py)" in net.vz("undo", stdin=terminal)
    assert (net.project / "src/app.py").exists() and (net.project / "later").exists()


def test_a_job_that_writes_a_file_is_named_and_loses_nothing(net):
    net.run("rm -r lib")
    net.vz("bg", "start", "--name", "web", "--", "exec >server.log; echo up; sleep 60")
    try:
        assert eventually(lambda: (net.project / "server.log").read_text())
        assert "server.log (job 1 (web) may be writing it" in net.vz("undo", "--yes", status=1)
        net.undo("lib")
    finally:
        net.vz("bg", "kill", "web")
    assert (net.project / "lib/core.py").exists() and (net.project / "server.log").read_text() == "up\n"


def test_a_linked_worktree_leaves_the_branches_of_others_alone(net):
    main, other = net.project, net.scratch.home / "other"
    net.git("worktree", "add", "-q", str(other))
    net.project = net.scratch.project = other
    before = net.files(), net.git("rev-parse", "HEAD")
    net.run("echo x >src/app.py; git commit -qam mine; git branch mine")
    step = net.last_step()
    for words in ("commit -qm theirs --allow-empty", "branch theirs"):
        net.git(*words.split(), cwd=main)
    net.run("rm .git")
    net.undo("--before", step)
    assert (net.files(), net.git("rev-parse", "HEAD"), net.git("status", "--short")) == (*before, "")
    assert net.git("branch", "--format=%(refname:short) %(subject)") == "main theirs\nother start\ntheirs theirs\n"


def test_the_other_steps_of_a_call_are_named(net):
    net.run("echo a >a; vz log; echo b >b")
    first, last = (step["id"] for step in net.listed("log"))
    assert f"The same call has more steps, which this leaves as they are: {first}" in net.undo()
    assert net.log()[-1] == (f"undo step {last}", {"b": "deleted"})
    assert "has been taken back already" in net.undo(str(last))
    assert "a path is empty" in net.vz("undo", "", "--yes", status=125)


def test_a_renamed_file_that_is_not_held_is_not_lost_and_moves_back(net):
    net.configure("[snapshot]\nmax_file_mb = 1\n")
    net.write("data/big", "x" * 1_100_000)
    before = net.files()
    assert net.run("mv data old; chmod 600 old/big; mkdir data; echo new > data/big") == ""
    assert net.listed("report")["needs_you"] == []
    assert "the same file is now old/big" in net.vz("undo", "--yes", "data/big", status=1)
    step = net.last_step()
    assert "did not change lib" in net.vz("undo", "--yes", step, "lib", status=1)
    assert "old/big to data/big" in net.undo(step)
    assert net.files() == before


@pytest.mark.long
def test_the_mode_of_a_file_that_is_not_held_comes_back_and_so_do_those_of_gits_folders(net):
    net.configure("[snapshot]\nmax_file_mb = 1\n")
    paths = [net.write("big", "x" * 1_100_000), net.project / ".git/refs/heads"]
    before = [path.stat().st_mode for path in paths]
    net.write("close.py", f"import os\nfor path in {list(map(str, paths))}: os.chmod(path, 0o700)")
    net.run("python3 close.py")
    step = net.last_step()
    net.run("echo later >>big")
    assert "big to 644" in net.undo(step)
    assert [path.stat().st_mode for path in paths] == before and paths[0].read_text().endswith("xlater\n")


def test_a_bare_undo_after_a_step_in_git_alone_does_not_redo_the_delete_before_it(net):
    net.run("rm -r src")
    net.undo()
    before = net.state()
    net.run("git commit -qm later --allow-empty")
    net.undo()
    assert net.state() == before


def test_the_last_run_is_not_mistaken_for_an_earlier_one_when_it_was_in_a_task(net):
    for options in ((), ("--task", "a")):
        net.vz("run", *options, "true")
    here, _ = net.listed("report", "--list")
    said = net.vz("undo", "--yes", "--run", status=125)
    assert ".vz-tasks/a. Change to that folder" in said and here["id"] in said


def test_a_project_that_is_gone_comes_back_as_it_last_was_and_not_as_at_its_last_snapshot(net):
    net.run("rm -r lib")
    net.run("echo later > work && git add -A && git commit -qm later")
    before = net.state()
    assert "That includes later steps" in net.undo("--dry-run")
    net.project.rename(net.project.with_name("gone"))
    net.project.mkdir()
    net.undo()
    assert net.state() == before


@pytest.mark.long
def test_a_plan_names_what_another_undo_would_still_bring_back(net):
    net.write("node_modules/patched.js", "by hand")
    net.write("src/other.py", "")
    for line in ("rm src/other.py", "rm src/app.py", "rm -r node_modules"):
        net.run(line)
    assert "unless you name it: src/other.py" in net.undo("src")
    advice = net.undo("--before", str(net.listed("log")[0]["id"])).partition(": vz undo ")[2]
    net.undo(*advice.splitlines()[0].split())
    assert (net.project / "node_modules/patched.js").read_text() == "by hand"


@pytest.mark.long
def test_the_log_shows_an_agent_no_lines_of_a_file_that_a_rule_keeps_from_it(net):
    net.run("echo private > notes; echo public > readme")
    net.configure('[[rules]]\naction = "deny"\npath = "notes"\n')
    shown = net.run("vz log -p")
    assert "+public" in shown
    assert "+private" not in shown
    assert "+private" in net.vz("log", "-p")
