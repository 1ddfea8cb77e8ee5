"""Random projects are destroyed through vz by real commands, and come back byte for byte."""

import os
import random
import shlex
import subprocess

import pytest

NAMES = [
    "a", "b.txt", "B.TXT", "with space", " lead", "-rf", "new\nline", "tab\there", 'quo"te', "it's", "back\\slash", "*",
    "[x]", "?", ":(top)", "é", "e\u0301", "☃", os.fsdecode(b"\xff\xfe"), "#hash", "!bang", "$(x)", "\x1b[31m", "git~1",
    ".GIT", ".hidden", "x" * 200, "a.log", "b.log", "cache", ".env", "cr\r",
]  # fmt: skip
CONTENTS = [b"", b"one\n", b"dos\r\nlines\r\n", b"$Id$\n", b"\0\xff" * 50, b"no newline"]
RULES = "*.log\n!b.log\ncache/\n.env\n"
ATTRIBUTES = "* text=auto ident\n*.txt eol=crlf\n"
COMMANDS = [
    "git reset -q --hard",
    "git reset -q --hard HEAD~1",
    "git clean -qfd",
    "git clean -qffdx",
    "git clean -qfX",
    "git checkout -qf HEAD~1",
    "git checkout -qf -B main HEAD~1",
    "git restore -SW .",
    "git stash clear",
    "git branch -qD side",
    "git reset -q --hard HEAD~1; git reflog expire --expire=now --all; git gc -q --prune=now",
    "rm -rf {folder}",
    "rm -rf {folder} && ln -s nowhere {folder}",
    "rm -rf {folder} && echo file >{folder}",
    "find . -path ./.git -prune -o -name '*.log' -exec rm -rf {{}} +",
]


class Gardener:
    def __init__(self, seed, top):
        self.random, self.top = random.Random(seed), top
        self.folders, self.files = [top], []

    def grow(self, count):
        for _ in range(count):
            path, chance = self.random.choice(self.folders) / self.random.choice(NAMES), self.random.random()
            if os.path.lexists(path):
                continue
            if chance < 0.25:
                path.mkdir()
                path.chmod(self.random.choice([0o755, 0o755, 0o700, 0o2775]))
                self.folders.append(path)
                continue
            self.files.append(path)
            if chance < 0.4:
                path.symlink_to(self.random.choice([*NAMES, "..", "."]))
            else:
                self.fill(path)

    def fill(self, path):
        path.write_bytes(self.random.choice([*CONTENTS, self.random.randbytes(self.random.choice([9, 70_000]))]))
        path.chmod(self.random.choice([0o644, 0o644, 0o755, 0o600, 0o750, 0o666]))

    def disturb(self):
        for path in self.random.sample(self.files, len(self.files) // 3):
            path.unlink()
            if self.random.random() < 0.7:
                self.fill(path)
            else:
                self.files.remove(path)

    def some(self):
        return [f":(literal){path}" for path in self.random.sample(self.files, min(4, len(self.files)))]


def build(net, gardener):
    def git(*words):  # git refuses some of the names, and takes the rest
        subprocess.run(["git", *words], cwd=net.project, env=net.scratch.env, capture_output=True)

    net.git("init", "-qb", "main")
    net.write(".gitignore", RULES)
    net.write(".gitattributes", ATTRIBUTES)
    for message in ("first", "second"):
        gardener.grow(20)
        git("add", "--all", "--ignore-errors")
        git("add", "--force", "--ignore-errors", *gardener.some())
        net.git("commit", "--allow-empty", "-qm", message)
        gardener.disturb()
    net.git("branch", "side", net.git("commit-tree", "-p", "HEAD", "-m", "side", "HEAD^{tree}").strip())
    net.write("stashed", "kept aside")
    net.git("add", "stashed")
    git("stash", "store", "-m", "aside", net.git("commit-tree", "-p", "HEAD", "-p", "side", "-m", "s", "HEAD:").strip())
    gardener.grow(20)
    git("add", "--ignore-errors", *gardener.some())
    git("add", "--intent-to-add", "--ignore-errors", *gardener.some())
    gardener.disturb()
    gardener.grow(15)


def random_project(net, seed):
    """Returns a function that gives a random line to destroy it with."""
    net.move_to("random")
    gardener = Gardener(seed, net.project)
    (net.project / "folder").mkdir()
    gardener.folders.append(net.project / "folder")
    build(net, gardener)

    def line():
        folder = shlex.quote(f"./{gardener.random.choice(gardener.folders[1:]).relative_to(net.project)}")
        return "; ".join(gardener.random.sample(COMMANDS, 3)).format(folder=folder)

    return line


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.long) for seed in range(1, 300))])
def test_undo_brings_back_everything(net, seed):
    next_line = random_project(net, seed)
    before = net.state()
    for _ in range(2):  # the second round starts from what the first has left in the store
        line = next_line()
        assert net.scratch.vz("exec", "--", line, errors="replace").returncode not in (75, 125, 126), ascii(line)
        if net.state() != before:
            net.undo()
        assert net.state() == before, ascii(line)
    net.git("fsck", "--connectivity-only", "--no-dangling", "--no-progress")
