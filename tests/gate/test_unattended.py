"""The level through the installed vz, with a real journal and a real sandbox."""

import json

import pytest

BIG = "x" * 1_100_000
ASKS = 75


@pytest.fixture
def night(scratch):
    """A project in which no file over 1 MB is held."""
    configure(scratch, 'trust = "unattended"')
    scratch.write(".gitignore", "data/\nnode_modules/\n")
    return scratch


def configure(scratch, text):
    scratch.write(scratch.vz_home / "config.toml", f"{text}\n[snapshot]\nmax_file_mb = 1\nmax_ignored_mb = 1\n")


def decisions(scratch, *commands):
    lines = "".join(json.dumps({"command": command}) + "\n" for command in commands)
    verdicts = map(json.loads, scratch.succeed("check", "--batch", input=lines).splitlines())
    return {command: verdict["decision"] for command, verdict in zip(commands, verdicts, strict=True)}


def test_only_what_would_hit_an_unheld_file_asks(night):
    night.write("data/big.csv", BIG)
    night.write("node_modules/a/index.js", BIG)
    asking = ["rm -rf data", "rm data/*.csv", "echo > data/big.csv", "git clean -xdf", "find . -name '*.csv' -delete"]
    running = ["rm -rf src node_modules", "git clean -fd", "git reset --hard", "find . -name '*.pyc' -delete"]
    asking += ["mv data old && rm -rf old", "mv data/big.csv /tmp/big.csv"]
    running += ["mv data old", "mv src /tmp/src", "mv data old && rm -rf src"]
    asking += ["rm $(ls data/*)", "cat list | xargs rm", "rm $(frob).csv", "rm data/big$((n)).csv"]
    asking += ["find . -name '*.csv' -exec truncate -s0 {} +"]
    running += ["rm $(frob).tmp", "cd src && rm $(ls)", "rm -r out.$RANDOM", "grep -rl a . | xargs sed -i s/a/b/"]
    running += ["find . -name '*.py' -exec sed -i s/a/b/ {} +"]
    night.write("old/data/big.csv", "stale")
    asking += ["cp -r old/data .", "cp -a old/. .", "rsync -a old/data/ data/"]
    running += ["cp -r src data", "cp -r old/data data", "rsync -a src/ data/", "cp -r data copy"]
    assert decisions(night, *asking, *running) == dict.fromkeys(asking, "ask") | dict.fromkeys(running, "allow")


def test_git_asks_only_if_it_would_discard_the_unheld_file(night):
    night.write("model.bin", BIG)
    lines = ("git clean -fd", "git reset --hard", "git stash clear")
    night.write("src/app.py", "")
    assert set(decisions(night, "git clean -fd src", "cd src && git clean -f").values()) == {"allow"}
    assert list(decisions(night, *lines).values()) == ["ask", "allow", "allow"]
    night.git("add", "model.bin")
    night.git("commit", "-qm", "model")
    assert list(decisions(night, *lines).values()) == ["allow", "allow", "allow"]
    night.write("model.bin", BIG + "trained")
    assert list(decisions(night, *lines).values()) == ["allow", "ask", "allow"]
    lines = ("git restore src", "git checkout -- src", "git checkout .", "git restore '*.bin'", "git checkout -f src")
    assert list(decisions(night, *lines).values()) == ["allow", "allow", "ask", "ask", "ask"]


def test_what_ran_unasked_comes_back_though_the_journal_was_off_and_the_file_over_the_cap(night):
    configure(night, 'trust = "unattended"\njournal = false')
    files = {f"data/{name}": name * 700_000 for name in "ab"} | {"src/app.py": "hours of work\n"}
    for path, text in files.items():
        night.write(path, text)
    for command in ("rm data/b", "rm data/a", "rm -r src"):
        night.succeed("-c", command)
    night.succeed("undo", "--yes", "--before", str(night.listed("log")[0]["id"]))
    assert {path: (night.project / path).read_text() for path in files} == files


@pytest.mark.parametrize("line", ['rm "$(ls data/b*)"', "rm -r build; echo >data/b"])
def test_a_file_over_the_cap_is_saved_first_whichever_way_the_line_reaches_it(night, line):
    files = {f"data/{name}": name * size for name, size in (("a", 600_000), ("b", 700_000))}
    for path, text in files.items():
        night.write(path, text)
    night.succeed("-c", line)
    night.succeed("undo", "--yes", "data/b")
    assert (night.project / "data/b").read_text() == files["data/b"]


def test_an_ask_is_left_for_the_user_at_once(night):
    configure(night, 'trust = "unattended"\nask.wait = "always"')
    night.write("data/big.csv", BIG)
    done = night.vz("-c", "rm data/big.csv")
    assert done.returncode == ASKS
    assert "No undo for: data/big.csv" in done.stderr
    assert "Go on with other work" in done.stderr
    night.succeed("approve", "1")
    night.succeed("-c", "rm data/big.csv")
    assert not (night.project / "data/big.csv").exists()


def test_an_unlisted_program_runs_in_the_sandbox(night):
    night.write(night.home / "bin/frobnicate", "#!/usr/bin/env python3\nopen('made', 'x'); open('../escaped', 'x')\n")
    night.vz("-c", "frobnicate", env={"PATH": f"{night.home}/bin:{night.env['PATH']}"})
    assert (night.project / "made").exists()
    assert not (night.home / "escaped").exists()


@pytest.mark.parametrize(
    ("target", "is_written"), [("Documents/new.txt", True), (".gitconfig", True), ("new.txt", False)]
)
def test_an_approval_opens_only_the_place_that_the_line_names(night, target, is_written):
    line = f"echo '#new' >> ~/{target}; python3 -c \"open('../' + 'other', 'x')\""
    assert night.vz("-c", line).returncode == ASKS
    night.succeed("approve", "1")
    night.vz("-c", line)
    assert ((path := night.home / target).exists() and "#new" in path.read_text()) == is_written
    assert not (night.home / "other").exists()


@pytest.mark.long
def test_the_flag_lasts_for_one_run_in_one_project(scratch):
    other = scratch.write(scratch.home / "other/.git/HEAD", "").parent.parent
    check = "vz check --json {} -- 'rm -r build' || true"
    script = f"echo $VZ_RUN; {check.format('')}; {check.format(f'--project {other}')}"
    run, *verdicts = scratch.succeed("run", "--unattended", "/bin/bash", "--", "-c", script).split("\n", 1)
    decoded, end = json.JSONDecoder().raw_decode(verdicts[0])
    assert (decoded["decision"], json.loads(verdicts[0][end:])["decision"]) == ("allow", "ask")
    assert scratch.vz("-c", "rm -r build", env={"VZ_RUN": run}).returncode == ASKS
    assert scratch.succeed("trust", "get") == "normal\n"


def test_without_a_journal_the_run_says_so_and_deletes_ask(scratch):
    scratch.write(scratch.vz_home / "config.toml", 'snapshots = "off"\n')
    done = scratch.vz("run", "--unattended", "/bin/bash", "--", "-c", "vz -c 'rm -r build'")
    assert done.returncode == ASKS
    assert "there is no journal, since snapshots are off" in done.stderr


def test_a_projects_file_cannot_switch_to_or_from_the_level_unasked(scratch):
    for own, projects in (("full_auto", "unattended"), ("unattended", "normal"), ("unattended", "full_auto")):
        scratch.write(scratch.vz_home / "config.toml", f'trust = "{own}"\n')
        scratch.write(".vz.toml", f'trust = "{projects}"\n')
        assert scratch.succeed("trust", "get") == f"{own}\n"


def claude_hook(scratch, command):
    call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}}
    payload = json.dumps({**call, "cwd": str(scratch.project), "permission_mode": "default"})
    answer = scratch.succeed("hook", "claude", "--with-shell", input=payload, env={"CLAUDE_CODE_SESSION_ATTENDED": "1"})
    return answer and json.loads(answer)["hookSpecificOutput"]["permissionDecision"]


def test_the_host_never_prompts(night):
    assert [claude_hook(night, command) for command in ("ls", "rm -r build", "kill 4242")] == ["allow", "allow", "deny"]


def test_an_ask_at_the_hosts_prompt_has_a_row(scratch):
    assert claude_hook(scratch, "rm -r build") == "ask"
    (row,) = scratch.listed("history")
    assert (row["input"], row["decision"], row["request"]) == ("rm -r build", "asked", None)
