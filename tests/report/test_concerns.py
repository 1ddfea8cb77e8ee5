"""What needs a person, and whether the line that comes with it really works."""

import time

import pytest

from verzeta_cli.approvals import queue
from verzeta_cli.calls import BY_HOST
from verzeta_cli.history import spool
from verzeta_cli.workspace import journal

PUSH = "git push --force origin main"


@pytest.fixture
def hours_later(monkeypatch):
    now = time.time
    return lambda: monkeypatch.setattr(time, "time", lambda: now() + 7200)


def test_an_ask_stays_after_it_has_expired(night, hours_later):
    night.begin().call(PUSH)
    night.call(PUSH)
    night.end()
    assert night.needs("kind", "subject", "times", "now") == [("ask", PUSH, 2, "vz approve 1")]
    hours_later()
    assert night.needs("subject", "now") == [(PUSH, None)]
    assert (queue.pending(), night.report()["decisions"]["expired"]) == ([], 2)


@pytest.mark.parametrize(
    ("config", "tool", "text"),
    [
        ("", "Bash", f"{PUSH} && chmod 600 src/app.py"),
        ("", "Bash", "docker compose up --api-token abcdef0123456789"),
        ('unlisted = "ask"', "Bash", "frobnicate --all"),
        ('trust = "supervised"', "Bash", "ls src"),
        ('trust = "supervised"', "Write", "src/new.py"),
        ("", "WebFetch", "https://example.com/page"),
        ("", "wiki:delete_page", '{"id": 1}'),
        ('trust = "supervised"\ntools.recent.command = "git log"', "recent", "git log"),
    ],
)
def test_the_line_allows_it_next_time(night, config, tool, text):
    night.configure(config)
    fields = {"tool": tool, "is_custom": tool == "recent"}
    assert night.begin().call(text, **fields).decision == "asked"
    [(fix,)] = night.needs("fix")
    night.follow(fix)
    assert night.call(text, **fields).decision == "auto"
    [(fix, note)] = night.needs("fix", "note")
    assert fix is None and note.endswith(("allows it now.", "would run."))


def test_the_line_is_for_the_level_that_the_run_had(night):
    night.configure('trust = "supervised"')
    night.begin().call("ls src")
    night.configure("")
    [(why, fix)] = night.needs("why", "fix")
    assert (why, fix) == ("The trust level asks about every call.", "vz grant add Bash 'ls *' --rule ordinary")


def test_an_ask_that_no_grant_answers_says_so(night):
    night.begin().call("cp src/app.py .vz.toml")
    assert night.needs("fix", "note") == [(None, "No grant can allow it, so it asks each time.")]


@pytest.mark.parametrize("answer", ["approve", "deny"])
def test_an_answer_settles_it_even_in_a_later_run(night, answer):
    first = night.begin().run.id
    night.call(PUSH)
    night.end()
    night.vz(f"{answer} 1")
    if answer == "approve":
        assert "not tried again" in night.needs("why")[0][0]
        assert night.begin().call(PUSH).is_admitted
    report = night.report(first)
    assert report["needs_you"] == []
    assert [each["decision"] for each in report["refused"]] == ["denied"] * (answer == "deny")


def test_an_ask_at_the_hosts_prompt_is_listed_unless_it_ran(night):
    night.configure('trust = "supervised"')
    night.begin()
    for name in ("ignored.txt", "allowed.txt"):
        night.call(str(night.project / name), tool="Write", run_by=BY_HOST, can_prompt=True)
    night.write("allowed.txt", "x")
    night.end()
    [(subject, why)] = night.needs("subject", "why")
    assert subject == "Write ignored.txt" and "own prompt" in why


def test_refusals_are_grouped_and_a_host_that_was_reached_later_is_settled(night):
    def row(text, hosts=(), *refused):
        refusals = [{"kind": kind, "target": target, "fix": fix, "request": None} for kind, target, fix in refused]
        place = {"project": str(night.project), "folder": str(night.project), "run": night.run.id, "tool": "Bash"}
        spool.record(time=time.time(), input=text, decision="auto", hosts=hosts, refusals=refusals, **place)

    night.begin()
    row("npm ci", (), ("host", "a.test:443", "allow a"), ("host", "b.test:443", "allow b"), ("browser", "c:1", "c"))
    row("npm ci", ["b.test:443"], ("host", "a.test:443", "allow a"))
    row("make", ["b.test:443"], ("write", "/srv/a", "add /srv"), ("write", "/srv/b", "add /srv"), ("udp", "d:53", None))
    assert night.needs("kind", "subject", "times", "fix") == [
        ("host", "a.test:443", 2, "allow a"), ("write", "/srv/a, /srv/b", 2, "add /srv"), ("udp", "d:53", 1, None),
    ]  # fmt: skip
    assert night.report()["hosts"] == [{"host": "b.test:443", "calls": 2}]


@pytest.mark.parametrize(("tool", "name", "kind"), [("Write", "Documents/a.txt", "write"), ("Read", ".netrc", "read")])
def test_a_file_tool_that_the_sandbox_stops_gets_its_line(night, tool, name, kind):
    night.configure('sandbox = true\ntrust = "full_auto"')
    path = str(night.write(night.scratch.home / name, ""))
    stopped = night.begin().call(path, tool=tool, run_by=BY_HOST)
    [(found, subject, fix)] = night.needs("kind", "subject", "fix")
    assert (stopped.decision, found, subject, night.report()["refused"]) == ("refused", kind, path, [])
    night.follow(fix)
    assert night.call(path, tool=tool).decision != "refused"


def test_a_lost_file_is_named_once_with_the_cap_that_would_hold_it(night):
    night.configure("snapshot.max_file_mb = 1")
    night.write("data.bin", "x" * 1_500_000)
    night.write("node_modules/a.js", "")
    night.begin()
    night.edit("node_modules/a.js", "changed")
    for filler in "yz":
        night.edit("data.bin", filler * 1_500_000)
    [(kind, subject, why, fix)] = night.needs("kind", "subject", "why", "fix")
    assert (kind, subject, fix) == ("lost", "data.bin", "vz config set snapshot.max_file_mb 3")
    assert "changed by step 2" in why and night.report()["destroyed"] == []


@pytest.mark.parametrize("failing", ["begins", "ends"])
def test_a_call_whose_step_failed_says_so_in_its_row(night, monkeypatch, failing):
    night.begin()
    with monkeypatch.context() as patch:
        patch.setattr(journal, "send", lambda project, order, *_: {"error": "no room"} if failing in order else {})
        night.call("touch a")
    night.call("touch b")
    assert [row["not_recorded"] for row in night.vz.json("history")] == ["no room", None]
    assert night.needs("kind", "subject") == [("not_recorded", "touch a")]


@pytest.mark.parametrize("config", ["journal = false", 'snapshots = "off"'])
def test_a_run_with_no_journal_is_no_quiet_night(night, config):
    night.configure(config)
    night.begin().edit("a", "x")
    night.end()
    report = night.report()
    assert (report["changes"], report["undo"], report["calls"]) == (None, [], 1)
    assert "Not known." in night.vz("report")
    night.follow(report["needs_you"][0]["fix"])
    assert night.begin().run.not_recorded is None


@pytest.mark.parametrize("trouble", ["pruned", "damaged"])
def test_a_journal_that_cannot_tell_is_a_concern(night, trouble):
    night.begin().edit("a", "x")
    night.end()
    if trouble == "pruned":
        night.vz("snapshot prune --all")
    else:
        next(night.scratch.vz_home.glob("snapshots/*/journal.db")).write_bytes(b"no database" * 500)
    assert (night.needs("kind"), night.report()["changes"]) == ([("not_recorded",)], None)


def test_a_span_names_the_steps_that_went_with_a_damaged_journal(night):
    night.begin().edit("a.txt", "x")
    next(night.scratch.vz_home.glob("snapshots/*/journal.db")).write_bytes(b"no database" * 500)
    night.edit("b.txt", "x")
    assert [each["kind"] for each in night.report("--since 1h")["needs_you"]] == ["not_recorded"]


def test_asks_are_listed_though_the_queue_cannot_be_read(night):
    night.begin().call("git push -f")
    (night.scratch.vz_home / "requests.db").write_bytes(b"no database" * 500)
    assert night.needs("kind", "now") == [("ask", None)]


def test_pruning_keeps_the_start_of_the_last_run_of_each_work_tree(night):
    night.vz("task new a")
    night.begin().edit("a.txt", "x")
    night.begin(night.vz.json("task ls")[0]["path"])
    for text in "abcdef":
        night.edit("b.txt", text)
    night.vz("snapshot prune")
    night.vz(f"undo --yes --run {night.report('--list')[0]['id']}")
    assert not (night.project / "a.txt").exists()


def test_an_unattended_run_is_judged_again_as_one(night):
    night.configure('trust = "unattended"\njournal = false\nsnapshot.max_file_mb = 1')
    night.write("data.bin", "x" * 1_500_000)
    night.begin().edit("a.txt", "x")
    assert night.call("chmod +x a.txt && rm data.bin").decision == "asked"
    [(kind, why, fix)] = night.needs("kind", "why", "fix")
    assert (kind, "data.bin" in why, "chmod" in (fix or "")) == ("ask", True, False)
    assert [each["kind"] for each in night.report("--since 1h")["needs_you"]] == ["ask"]


@pytest.mark.parametrize("command", ["rm data/big.csv", "rm -r data", "git clean -fd"])
def test_an_ask_names_the_file_that_the_journal_lacks(night, command):
    night.configure('trust = "unattended"\nsnapshot.max_file_mb = 1\n')
    night.write("data/big.csv", "x" * 1_100_000)
    night.begin().call(command)
    assert night.needs("why") == [("No undo would bring back data/big.csv.",)]


def test_refused_writes_in_one_folder_are_told_apart(night):
    night.configure("sandbox = true\n")
    night.begin()
    for name in "ab":
        night.call(str(night.scratch.home / f"Documents/{name}.txt"), tool="Write")
    [(subject,)] = night.needs("subject")
    assert "Documents/a.txt, " in subject and subject.endswith("Documents/b.txt")
