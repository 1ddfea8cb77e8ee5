"""What becomes a step, whose it is, and what `vz log` shows of it."""

import os
import shutil
import signal
import sys

import pytest

from tests.watching import eventually
from verzeta_cli.policy.reading import only_reads

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is no recorder")


READING = ["ls -l | grep a 2>/dev/null", "git -C src log -3", "f() { cat a; }; cd src && f", "sed -n 1p a"]
WRITING = [
    "echo >a", "sed -i s/a/b/ a", "sort -o a b", "find . -delete", "git stash", "./ls", "git diff --output=a", "awk 1",
    "ls | xargs touch", "env make", "uniq a b", "sed 'w a' b", "find . -fprint a", "tree -o a", "time -o a ls",
    "cat $(python3 x.py)",
]  # fmt: skip


@pytest.mark.parametrize("line", READING + WRITING)
def test_which_lines_only_read(shared_scratch, line):
    assert all(only_reads(finding.call) for finding in shared_scratch.judge(line).findings) == (line in READING)


@pytest.mark.parametrize(
    ("config", "line"), [("", "ls"), ("journal = false", "touch a"), ('snapshots = "off"', "touch a")]
)
def test_what_needs_no_record_makes_no_store(net, config, line):
    net.configure(config)
    net.run(line)
    assert net.log() == [] and not (net.scratch.vz_home / "snapshots").exists()


def test_each_change_goes_to_whoever_made_it(net):
    net.vz("exec", "--agent", "one", "--", "echo x >src/app.py; mkdir empty; rm lib/core.py")
    net.write("notes", "mine")
    net.edit("new/file", "x")
    net.write("new/file", "mine")
    net.edit("other", "x", tells_after=False)
    net.write("notes", "mine too")
    net.vz("bg", "start", "--", "touch made")
    net.vz("bg", "wait", "1")
    steps = net.listed("log")
    assert [(step["agent"], step["tool"]) for step in steps] == [
        ("one", "Bash"),
        (None, None),
        ("claude", "Write"),
        (None, None),
        (None, None),
        ("claude", "Write"),
        (None, None),
    ]
    assert [changes for _, changes in net.log()] == [
        {"empty/": "added", "lib/core.py": "deleted", "src/app.py": "changed"},
        {"notes": "added"},
        {"new/file": "added"},
        {"new/file": "changed"},
        {"notes": "changed"},
        {"other": "added"},
        {"made": "added"},
    ]
    assert steps[0]["call"] == net.listed("history")[0]["call"]
    assert [step["id"] for step in net.listed("log", "notes")] == [steps[1]["id"], steps[4]["id"]]


def test_two_commands_at_once_keep_what_each_is_known_to_write(net):
    with net.scratch.start("exec", "--", "echo 1 >a; echo begun; read -r; echo 2 >b", stdin=-1) as slow:
        slow.stdout.readline()
        net.run("python3 -c 'open(chr(99), \"w\")'")
        slow.communicate("\n")
    assert [(line[:4], changes) for line, changes in net.log()] == [
        ("echo", {"a": "added"}),
        ("pyth", {"c": "added"}),
        ("echo", {"b": "added"}),
    ]
    assert [step["shared"] for step in net.listed("log")] == [False, True, False]


def test_the_patch_applies_and_keeps_ignored_files_private(net):
    net.write(".gitignore", ".env\n")
    net.write(".env", "KEY=before\n")
    net.write("later.key", "soon ignored\n")
    net.run("echo KEY=after >.env; printf 'print(1)' >>src/app.py; echo >later.key")
    net.run("echo '*.key' >>.gitignore; git config remote.o.url http://u:hidden@h")
    patch = net.vz("log", "-p") + net.vz("log", "-p", "--json")
    assert "+print(1)\n\\ No newline" in patch and not any(word in patch for word in ("KEY=before", "soon", "url = "))
    (patch_of_app,) = [step["patch"] for step in net.listed("log", "-p", "src")]
    net.scratch.vz("apply", "-R", program="git", input=f"{patch_of_app}\n", check=True)
    assert (net.project / "src/app.py").read_text() == "print('hi')\n"
    assert "-KEY=before" in net.vz("log", "-p", "--ignored")
    net.write("peek.py", "import os\nos.execlp('vz', 'vz', 'log', '-p', '--ignored')")
    assert "KEY" not in net.run("vz log -p --ignored", status=126) + net.run("python3 peek.py", status=126)


def test_only_what_is_regenerable_is_left_out(net):
    net.configure('[snapshot]\nleave_out = ["*.tmp"]\nkeep = ["target"]')
    net.write(".gitignore", "dist\ndata\ntarget\nbuild\n")
    net.git("add", "-f", "build")
    held = ["data/set.csv", "target/a", "build/out/a.o", "obj/not-ignored", "app/main.py", "app/pyvenv.cfg"]
    left_out = ["node_modules/a", "env/pyvenv.cfg", "cache/CACHEDIR.TAG", "src/__pycache__/a", "dist/a", "a.tmp"]
    left_out += ["env/lib/a", "app/lib/a", "inner/dist/a"]
    held.append(net.write("inner/build/make.sh", "").relative_to(net.project).as_posix())
    for words in (("init", "-q"), ("add", "build")):
        net.git(*words, cwd=net.project / "inner")
    for name in held + left_out:
        net.write(name, "before")
    net.write("spoil.py", f"for name in {held + left_out}: open(name, 'w').write('after')")
    net.run("python3 spoil.py")
    assert net.log()[-1][1] == dict.fromkeys(sorted(held), "changed")


def test_a_folder_that_only_comes_into_view_is_not_undone_away(net):
    net.write(".gitignore", "build\n")
    net.write("notes/a", "mine")
    before = net.state() | {b"notes/CACHEDIR.TAG": ("0o100644", b"")}
    net.run(": >.gitignore; touch notes/CACHEDIR.TAG")
    assert net.log()[-1][1] == {".gitignore": "changed"}
    net.undo()
    assert net.state() == before


def test_ignored_files_are_held_smallest_first_and_a_loss_is_named(net):
    net.configure("snapshot.max_ignored_mb = 1")
    net.write(".gitignore", "data\n")
    for name, size in {"small": 100_000, "medium": 500_000, "large": 600_000}.items():
        net.write(f"data/{name}", "x" * size)
    assert "did not hold data/large" in net.run("python3 -c 'import shutil; shutil.rmtree(\"DATA\".lower())'")
    assert net.listed("log")[-1]["not_held"] == ["data/large (ignored, over snapshot.max_ignored_mb)"]
    assert "Never held 1 path:\n  data/large" in net.vz("undo", "--yes", status=1)
    assert sorted(os.listdir(net.project / "data")) == ["medium", "small"]
    assert "none of what was lost" in net.vz("undo", "data/large", "--yes", status=1)


def test_an_ask_and_the_pending_list_name_what_is_not_held(net):
    net.write(net.scratch.vz_home / "config.toml", "snapshot.max_file_mb = 1")
    net.write("build/video", "v" * 1_500_000)
    gap = "No undo for: build/video (1.5 MB, over snapshot.max_file_mb)"
    assert gap in net.run("rm -r build", status=75) and gap in net.vz("pending")
    assert net.listed("pending")[0]["no_undo"] == [gap]


def test_a_write_through_a_hard_link_changes_both_names(net):
    net.run("ln src/app.py twin; echo longer >>twin")
    assert net.log()[-1][1] == {"src/app.py": "changed", "twin": "added"}
    net.run("echo x >twin")
    assert net.log()[-1][1] == {"src/app.py": "changed", "twin": "changed"}


def test_a_change_that_keeps_size_and_time_is_seen_by_a_scan(net):
    net.configure("snapshot.recorder = false")
    net.run("cp -p src/app.py was")
    net.run("tr a-z A-Z <was >src/app.py; touch -r was src/app.py")
    assert net.log()[-1][1] == {"src/app.py": "changed"} and net.recorder() is None


@on_linux
def test_a_stopped_recorder_is_replaced(net):
    net.run("touch a")
    (first := net.recorder()).send_signal(signal.SIGSTOP)
    assert net.run("touch b") == ""
    assert net.log()[-1][1] == {"b": "added"} and net.recorder() != first


@on_linux
@pytest.mark.parametrize("gone", ["project", "state"])
def test_the_recorder_holds_nothing_of_its_caller_and_ends_with_its_folders(net, gone):
    reading, writing = os.pipe()
    net.vz("exec", "--", "touch a", pass_fds=[writing])
    os.close(writing)
    assert os.read(reading, 1) == b"" and (recorder := net.recorder()).cwd() == "/"
    shutil.rmtree(net.project if gone == "project" else net.scratch.vz_home)
    assert eventually(lambda: not recorder.is_running() or recorder.status() == "zombie")


@on_linux
def test_the_recorder_gives_way_to_another_build(net, monkeypatch):
    from verzeta_cli.workspace import journal

    net.run("touch a")
    old = net.recorder()
    monkeypatch.setenv("VZ_HOME", str(net.scratch.vz_home))
    monkeypatch.setattr(journal, "__version__", "999")
    assert "error" not in journal.send(str(net.project), {})
    assert eventually(lambda: not old.is_running() or old.status() == "zombie")


def test_files_that_there_was_no_time_for_are_read_later(net, monkeypatch):
    from verzeta_cli.workspace import journal
    from verzeta_cli.workspace.journal import holding

    monkeypatch.setenv("VZ_HOME", str(net.scratch.vz_home))
    before = net.state()
    monkeypatch.setattr(holding, "time", type("Late", (), {"monotonic": lambda: float("inf")}))
    assert journal.send(str(net.project), {"seconds": 30})["late"] > 5
    net.run("rm src/app.py")
    assert net.log() == [("rm src/app.py", {"src/app.py": "deleted"})]
    net.undo()
    assert net.state() == before
