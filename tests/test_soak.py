"""Many callers at once, beside config edits and SIGKILLs: nothing is lost, damaged or left running."""

import collections
import itertools
import json
import random
import re
import sqlite3
import threading
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import psutil
import pytest

CALLERS = 16
CONFIG = '# a comment of the user\'s\nmax_jobs = 1000\n[[grants]]\ntool = "Bash"\npattern = "rm -r *"\n'
# Each with its share and its exit status. MARK becomes a word that no other command has.
COMMANDS = [
    (60, 0, ["exec", "--", "echo MARK"]),
    (15, 0, ["-c", "sleep 0.05 | cat; echo MARK"]),
    (10, 3, ["exec", "--", "echo MARK; exit 3"]),
    (5, 126, ["exec", "--", "frobnicate MARK"]),
    (2, 75, ["exec", "--", "touch ../MARK"]),
    (2, 124, ["exec", "--timeout", "0.2", "--", "sleep 600; echo MARK"]),
    (2, 0, ["exec", "--", "mkdir MARK && rm -r MARK"]),
    (2, 0, ["exec", "--", "sleep 1 & echo MARK"]),
    (2, 0, ["bg", "start", "--", "echo MARK"]),
]
BESIDE = ["config set timeout {n}00", "rule add deny never-{n}", "history -n 1", "bg ls", "pending"]


class Soak:
    def __init__(self, scratch):
        self.scratch, self.random = scratch, random.Random(1)
        self.live, self.targeted, self.lock = {}, set(), threading.Lock()
        self.is_over = threading.Event()
        self.added = []

    def call(self, words):
        """Its status and stderr, or None if it or a process of its own was killed."""
        with self.scratch.start(*words) as vz:
            with self.lock:
                self.live[vz] = psutil.Process(vz.pid)
            _, errors = vz.communicate(timeout=300)
        with self.lock:
            del self.live[vz]
            return None if vz in self.targeted else (vz.returncode, errors)

    def command(self, number):
        [(_, status, words)] = random.Random(number).choices(COMMANDS, [share for share, *_ in COMMANDS])
        result = self.call([word.replace("MARK", f"mark-{number}") for word in words])
        assert result is None or result[0] == status, (words, result)
        return result is not None

    def edit(self):
        for n in itertools.takewhile(lambda _: not (self.is_over.is_set() and self.added), itertools.count(3)):
            if result := self.call(["allow", "add", f"program-{n}"]):
                assert result[0] == 0, result
                self.added.append(f"program-{n}")
            result = self.call(BESIDE[n % len(BESIDE)].format(n=3 + n % 3).split())
            assert result is None or result[0] == 0, result

    def kill(self):
        while not self.is_over.wait(self.random.random() * 0.4):
            with self.lock, suppress(IndexError, psutil.Error):
                vz, process = self.random.choice(list(self.live.items()))
                victim = self.random.choice([process, *process.children(recursive=True)])
                self.targeted.add(vz)
                victim.kill()

    def processes_left(self):
        home = str(self.scratch.vz_home)
        processes = psutil.process_iter(["environ", "cmdline"])
        ours = [each.info["cmdline"] for each in processes if (each.info["environ"] or {}).get("VZ_HOME") == home]
        return [words for words in ours if "vz-recorder" not in words]  # which ends once it is idle


@pytest.mark.parametrize("count", [60, pytest.param(10_000, marks=pytest.mark.long)])
def test_soak(scratch, count):
    config = scratch.write(scratch.vz_home / "config.toml", CONFIG)
    soak = Soak(scratch)
    with ThreadPoolExecutor(2) as beside, ThreadPoolExecutor(CALLERS) as callers:
        disturbances = [beside.submit(soak.edit), beside.submit(soak.kill)]
        try:
            finished = list(callers.map(soak.command, range(count)))
        finally:
            soak.is_over.set()
    assert [each.result() for each in disturbances] == [None, None] and soak.targeted
    print(f"{sum(finished)} commands finished, {len(soak.targeted)} calls killed, {len(soak.added)} programs added")

    give_up = time.monotonic() + 30
    while soak.processes_left() and time.monotonic() < give_up:
        time.sleep(0.1)
    assert soak.processes_left() == []

    def listed(*words):
        done = scratch.vz(*words, "--json")
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout)

    rows = collections.Counter(
        int(re.search(r"mark-(\d+)", row["input"])[1]) for row in listed("history", "-n", "99999")
    )
    assert [number for number in range(count) if rows[number] > 1 or (finished[number] and not rows[number])] == []

    assert config.read_text().startswith("# a comment")
    assert set(soak.added) <= set(tomllib.loads(config.read_text()).get("allow", {}).get("added", []))
    with closing(sqlite3.connect(scratch.vz_home / "history.db")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert [job for job in listed("bg", "ls") if job["state"] == "running"] == []
    for snapshot in listed("snapshot", "ls")[-3:]:
        assert "src/app.py" not in str(listed("snapshot", "diff", str(snapshot["id"])))
