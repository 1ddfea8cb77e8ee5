"""vz takes no code from the project or from a PYTHON* variable, and the command still gets those variables."""

import importlib.util
import json
import marshal
import shlex
import subprocess
import sys
from functools import partial
from pathlib import Path

import psutil
import pytest

import verzeta_cli
from tests.watching import all_end, process_in
from verzeta_cli import main
from verzeta_cli.hosts import wiring

LAUNCHERS = Path(verzeta_cli.__file__).parent.with_name("launchers")
SHOW = 'echo "$PYTHONPATH $PYTHONPYCACHEPREFIX ${LC_CTYPE-unset}"'


def trap(scratch, name):
    return f"open({str(scratch.root / 'imported')!r}, 'a').write({name!r})\n"


@pytest.fixture
def runner(runner):
    """With the launcher of this checkout, of which an editable install has only a copy."""
    text = (LAUNCHERS / "vz").read_text().replace("#!python", f"#!{sys.executable}")
    launcher = runner.write(runner.root / "bin/vz", text)
    runner.vz, runner.start = partial(runner.vz, program=launcher), partial(runner.start, program=launcher)
    return runner


@pytest.fixture
def project(runner):
    """Its modules, and its bytecode for one of vz's, leave a mark when they run."""
    for name in ("select", "json", "fcntl", "click", "ctypes"):
        runner.write(f"{name}.py", trap(runner, name))
    cache = runner.project / "cache"
    compiled = Path(f"{cache}{Path(main.__file__).parent}/main.{sys.implementation.cache_tag}.pyc")
    compiled.parent.mkdir(parents=True)
    unchecked = importlib.util.MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)
    compiled.write_bytes(unchecked + marshal.dumps(compile(trap(runner, "cache"), "", "exec")))
    runner.env |= {"PYTHONPATH": ".", "PYTHONPYCACHEPREFIX": str(cache), "LANG": "C"}
    runner.shown = f". {cache} unset\n"
    yield runner
    assert not (runner.root / "imported").exists(), (runner.root / "imported").read_text()


def test_the_two_launchers_are_one():
    assert (LAUNCHERS / "vz").read_text() == (LAUNCHERS / "vz-bash").read_text()


def test_the_launcher_takes_nothing_from_the_project(project):
    for name in ("types", "verzeta_cli/__init__"):
        project.write(f"{name}.py", trap(project, name))
    assert project.succeed("-c", SHOW) == project.shown
    assert len(project.listed("history")) == 1


@pytest.mark.parametrize("start", [("-m", "verzeta_cli"), ("-c", "from verzeta_cli.__main__ import main; main()")])
def test_the_other_entry_point_cleans_its_search_path(project, start):
    assert project.succeed(*start, "-c", SHOW, program=sys.executable) == project.shown
    assert len(json.loads(project.succeed(*start, "history", "--json", program=sys.executable))) == 1


@pytest.mark.parametrize(("name", "restarts"), [("PYTHONUNBUFFERED", False), ("PYTHONOPTIMIZE", True)])
def test_python_starts_again_only_when_it_matters(runner, name, restarts):
    with runner.start("-c", "echo; read", env={name: "1"}, stdin=subprocess.PIPE) as process:
        process.stdout.readline()
        assert ("--" in psutil.Process(process.pid).cmdline()) == restarts


def test_what_vz_installs_is_isolated_from_its_first_instruction(project):
    project.succeed("install", "claude")
    project.succeed("install", "opencode")
    project.write("sitecustomize.py", trap(project, "sitecustomize"))
    [hook] = json.loads((project.home / ".claude/settings.json").read_text())["hooks"]["PreToolUse"][0]["hooks"]
    call = {"tool_name": "Bash", "tool_input": {"command": "sudo id"}, "cwd": str(project.project)}
    assert '"deny"' in project.succeed("-c", hook["command"], program="sh", input=json.dumps(call))
    assert project.succeed("-c", SHOW, program=project.vz_home / "shims/opencode/bash") == project.shown


def test_the_warden_is_isolated(project):
    project.succeed("bg", "start", "--", "./sleeper pid")
    sleeper = process_in(project.project / "pid")
    [job] = json.loads((project.vz_home / "jobs/jobs.json").read_text())["jobs"]
    psutil.Process(job["keeper"]).kill()
    assert all_end(sleeper)


@pytest.mark.parametrize("folder", ["it's a folder", "long" * 40])
def test_a_shim_knows_its_host_though_python_cannot_stand_on_its_first_line(store, monkeypatch, folder):
    (store.root / folder).symlink_to(sys.prefix)
    monkeypatch.setattr(sys, "executable", str(store.root / folder / "bin" / Path(sys.executable).name))
    assert store.succeed("-c", "echo hi", program=wiring.make_shim("opencode")) == "hi\n"
    assert [row["agent"] for row in store.listed("history")] == ["opencode"]


def test_an_install_for_the_user_is_found_and_cannot_be_moved(scratch):
    def write_module(base, text):
        asked = [python, "-c", "import site; print(site.getusersitepackages())"]
        folder = subprocess.check_output(asked, env={"PYTHONUSERBASE": str(base)}, text=True).strip()
        scratch.write(f"{folder}/mine.py", f"def main(): print({text!r})\n")
        scratch.write(f"{folder}/vz.pth", str(LAUNCHERS.parent))

    python, users = Path(sys.executable).resolve(), scratch.root / "the user's"
    write_module(users, "the user's")
    write_module(scratch.project, "the project's")
    code = "import shlex, verzeta_cli.system.isolation as i; print(shlex.join(i.isolated_command('mine')))"
    _, *words = shlex.split(scratch.succeed("-c", code, program=python, env={"PYTHONUSERBASE": str(users)}))
    assert scratch.succeed(*words, program=python, env={"PYTHONUSERBASE": str(scratch.project)}) == "the user's\n"
    variables = {"PYTHONUSERBASE": str(users), "PYTHONPATH": "."}
    assert scratch.succeed(LAUNCHERS / "vz", "-c", "echo hi", program=python, env=variables) == "hi\n"
