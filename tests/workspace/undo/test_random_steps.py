"""Random steps from every source, then any state or any step is taken back, and compared byte for byte."""

import os
import random
import shlex
import signal
import sys
import threading
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import pytest

NAMES = ["a", "b c", "é", "d/a", "d/e/a", "d/e/f", "g/a", ".env", "data/x", "d", "g"]
FOLDERS = ["d", "d/e", "g", "data"]
MODES = ["recorder", "scan", "killed", "overflow"] if sys.platform == "linux" else ["scan"]
SHELL = [
    "head -c {size} /dev/urandom >{a}", "head -c 9 /dev/urandom >>{a}", "rm -f {a}", "mv -T {a} {b}", "cp -RT {a} {b}",
    "mkdir -p {folder}", "rm -rf {folder}", "mv -T {folder} {a}", "chmod {mode} {a}", "ln -sT nowhere {a}", ": >{a}",
    "git add -A", "git add -A; git commit -qm step", "git reset -q --hard", "git stash -qu", "git clean -qfdx",
    "git switch -qc branch{size}", "git tag tag{size}",
]  # fmt: skip
SCRIPT = """import os, shutil, sys
for name in sys.argv[1:]:
    if os.path.isdir(name): shutil.rmtree(name)
    elif os.path.isfile(name): open(name, "r+b").write(os.urandom(3))
"""


class Day:
    def __init__(self, net, seed, mode):
        self.net, self.random, self.mode = net, random.Random(seed), mode
        self.states = []  # the id of the last step so far, and the state then

    def step(self):
        net, chance = self.net, self.random.random()
        with self.trouble():
            if chance < 0.5:
                net.scratch.vz("exec", "--", self.line())
            elif chance < 0.6:
                net.run(shlex.join(["python3", "../spoil.py", *self.random.sample(NAMES, 3)]))
            elif chance < 0.75 and (name := self.writable()):
                net.edit(name, os.fsdecode(self.random.randbytes(40)), tells_after=chance < 0.7)
            elif chance < 0.9:
                net.scratch.vz("-c", self.line(), program="bash")
            else:
                agents = [net.scratch.start("exec", "--agent", name, "--", self.line(SHELL[:11])) for name in "xy"]
                assert all(agent.communicate() and agent.returncode not in (75, 125, 126) for agent in agents)
        self.states.append((max((step["id"] for step in net.listed("log")), default=0), net.state()))

    def line(self, forms=SHELL):
        a, b = map(shlex.quote, self.random.sample(NAMES, 2))
        size, mode = self.random.choice([1, 900, 300_000]), self.random.choice(["700", "755", "u+x"])
        return self.random.choice(forms).format(a=a, b=b, folder=self.random.choice(FOLDERS), size=size, mode=mode)

    def writable(self):
        path = self.net.project / (name := self.random.choice(NAMES))
        is_blocked = any(os.path.lexists(each) and not each.is_dir() for each in path.parents)
        return None if is_blocked or path.is_dir() or path.is_symlink() else name

    @contextmanager
    def trouble(self):
        recorder = self.net.recorder() if self.mode in ("killed", "overflow") and self.random.random() < 0.4 else None
        if recorder and self.mode == "overflow":
            recorder.send_signal(signal.SIGSTOP)
            for number in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) + 1):
                os.utime(self.net.project / (".gitignore", ".git/HEAD")[number % 2])
            self.net.scratch.vz("-c", self.line(SHELL[:11]), program="bash")  # no event tells of this
            recorder.send_signal(signal.SIGCONT)
            self.states.append((max((step["id"] for step in self.net.listed("log")), default=0), self.net.state()))
        killer = recorder and self.mode == "killed" and threading.Timer(self.random.random() * 0.08, recorder.kill)
        if killer:
            killer.start()
        yield
        if killer:
            killer.join()

    def return_to_a_step(self):
        id = self.random.choice([id for id, _ in self.states if id])
        # The first one, since `git add` from outside is a later step that the log does not list.
        state = next(state for each, state in self.states if each == id)
        now = self.net.state()
        self.net.undo("--to", str(id))
        assert self.net.state() == state
        if state != now and self.random.random() < 0.5:
            self.net.undo()
            assert self.net.state() == now

    def take_one_out(self):
        """Of the steps that changed only files, and are the only one between two states."""
        steps = {step["id"]: step for step in self.net.listed("log")}
        pairs = [
            (old, new) for old, new in pairwise(self.states) if [*steps].count(new[0]) and not steps[new[0]]["git"]
        ]
        pairs = [(old, new) for old, new in pairs if sum(old[0] < id <= new[0] for id in steps) == 1]
        if not pairs:
            return
        (_, old), (id, new) = self.random.choice(pairs)
        now, paths = self.net.state(), [path for path in old | new if old.get(path) != new.get(path)]
        done = self.net.scratch.vz("undo", str(id), "--yes")
        since = [path for path in new | now if isinstance(path, bytes) and new.get(path) != now.get(path)]
        if not any(are_related(one, other) for one in paths for other in since):
            expected = {
                path: value
                for path, value in (now | {path: old.get(path) for path in paths}).items()
                if value is not None
            }
            assert (done.returncode, self.net.state()) == (0, expected), done.stdout + done.stderr
        elif done.returncode or "Restored" in done.stdout:
            assert "conflicts" in done.stderr if done.returncode else self.net.undo()
            assert self.net.state() == now


def are_related(one, other):
    return (one + b"/").startswith(other + b"/") or (other + b"/").startswith(one + b"/")


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("seed", "steps"), [(0, 6), *(pytest.param(seed, 30, marks=pytest.mark.long) for seed in range(1, 16))]
)
def test_any_state_and_any_step_come_back(net, mode, seed, steps):
    net.move_to("random")
    net.configure(f"snapshot.recorder = {str(mode != 'scan').lower()}")
    net.write("../spoil.py", SCRIPT)
    net.write(".gitignore", ".env\ndata\n")
    for words in ("init -q", "add .", "commit -qm start"):
        net.git(*words.split())
    net.run("mkdir -p d/e g data; for name in a d/a d/e/a g/a .env data/x; do head -c 50 /dev/urandom >$name; done")
    day = Day(net, f"{seed} {mode}", mode)
    for _ in range(steps):
        day.step()
    for _ in range(steps // 5):
        day.take_one_out()
        day.return_to_a_step()
    net.git("fsck", "--connectivity-only", "--no-dangling", "--no-progress")
