"""Real commands under the real kernel. Each writes through Python or a variable, which the policy cannot see."""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from tests.scratch import VZ
from verzeta_cli.sandbox import landlock

pytestmark = pytest.mark.skipif(not landlock.abi_version(), reason="no Landlock")
HINT = "write protection is the likely cause"


@pytest.fixture
def protected(scratch, tmp_path):
    scratch.write(scratch.vz_home / "config.toml", "protect = true\n")
    scratch.env["TMPDIR"] = str(tmp_path)
    return scratch


def python(scratch, code, **options):
    scratch.write("probe.py", f"import os\nos.chdir({str(scratch.home)!r})\n{code}\n")
    return scratch.vz("exec", "--", "python3 probe.py", **options)


def succeed(scratch, command, **options):
    done = scratch.vz("exec", "--", command, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def with_tool(scratch, name):
    path = shutil.which(name, path=f"{scratch.env['PATH']}:{os.environ['PATH']}") or pytest.skip(f"no {name}")
    scratch.env["PATH"] += f":{Path(path).parent}:{Path(shutil.which('node') or path).parent}"


@pytest.mark.parametrize(
    "code",
    [
        "open('Documents/new', 'w')",
        "open('Documents/report.txt', 'a')",
        "os.truncate('Documents/report.txt', 0)",
        "os.remove('Documents/report.txt')",
        "os.mkdir('Documents/folder')",
        "os.symlink('x', 'Documents/link')",
        "os.rename('Documents/report.txt', 'project/taken')",
        "os.link('Documents/report.txt', 'project/second-name')",
        "open('project/docs-link/new', 'w')",
        "open('../vz/config.toml', 'a')",
    ],
)
def test_nothing_outside_changes(protected, code):
    report = protected.write(protected.home / "Documents/report.txt", "kept")
    done = python(protected, code)
    assert done.returncode == 1
    assert "Errno 13" in done.stderr or "Errno 18" in done.stderr
    assert (os.listdir(report.parent), report.read_text()) == (["report.txt"], "kept")


@pytest.mark.parametrize(
    "code",
    [
        "os.rename('project/src/app.py', 'project/lib/app.py')",
        "os.truncate('project/src/app.py', 0)",
        "open(os.environ['TMPDIR'] + '/x', 'w')",
        "open('Documents/report.txt').read()",
        "open('/dev/null', 'w').write('x')",
        "master, slave = os.openpty(); os.write(slave, b'x'); assert os.read(master, 1) == b'x'",
        "import multiprocessing; multiprocessing.Lock()",
    ],
)
def test_ordinary_work_goes_on(protected, code):
    done = python(protected, code)
    assert (done.returncode, done.stderr) == (0, "")


def test_it_is_off_by_default(scratch):
    assert python(scratch, "open('Documents/new', 'w')").returncode == 0


def test_dev_stderr_works_when_it_is_a_file_outside(protected):
    log = protected.home / "log"
    with log.open("w") as file:
        protected.vz(
            "-c", "echo one >/dev/stdout; echo two >/dev/stderr", capture_output=False, stdout=file, stderr=file
        )
    assert log.read_text() == "one\ntwo\n"


def test_an_added_folder_is_writable_until_it_is_removed(protected):
    protected.vz("protect", "add", "../Documents")
    assert python(protected, "open('Documents/one', 'w')").returncode == 0
    assert protected.vz("check", "--", "touch ../Documents/x").returncode == 0
    protected.vz("protect", "rm", "../Documents")
    assert python(protected, "open('Documents/two', 'w')").returncode == 1


def test_an_added_folder_swapped_for_a_link_grants_nothing(protected):
    protected.vz("protect", "add", "lib")
    shutil.rmtree(protected.project / "lib")
    (protected.project / "lib").symlink_to(protected.home)
    assert python(protected, "open('stray', 'w')").returncode == 1


def test_commit_in_a_linked_worktree(protected):
    linked = protected.home / "linked"
    protected.git("worktree", "add", "-q", str(linked))
    succeed(protected, "echo x > new && git add new && git commit -qm inside", cwd=linked)
    assert protected.git("log", "-1", "--format=%s", "linked") == "inside\n"


def test_a_forged_git_pointer_grants_nothing(protected):
    other = protected.home / "other"
    protected.write(other / ".git", f"gitdir: {protected.project}/.git\n")
    writable = json.loads(protected.vz("protect", "status", "--json", cwd=other).stdout)["writable"]
    assert [folder for folder in writable if folder.startswith(str(protected.home))] == [str(other)]


def make_wheel(folder):
    with zipfile.ZipFile(folder / "tiny-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tiny.py", "print('tiny')\n")
        wheel.writestr("tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1\n")
        wheel.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("tiny-1.dist-info/RECORD", "")


@pytest.mark.long
def test_pip_in_a_venv(protected):
    make_wheel(protected.project)
    command = "python3 -m venv env && env/bin/pip install -q --no-index tiny-*.whl && env/bin/python -m tiny"
    assert succeed(protected, command, env={"PIP_DISABLE_PIP_VERSION_CHECK": "1"}) == "tiny\n"


def test_uv(protected):
    with_tool(protected, "uv")
    make_wheel(protected.project)
    command = "uv venv -q --offline env && uv pip install -q --offline -p env tiny-*.whl && env/bin/python -m tiny"
    assert succeed(protected, command) == "tiny\n"


@pytest.mark.long
def test_uvx(protected):
    with_tool(protected, "uv")
    make_wheel(protected.project)
    assert succeed(protected, "uv tool run -q --offline --from tiny-*.whl python -m tiny") == "tiny\n"


def test_npm_install(protected):
    with_tool(protected, "npm")
    with tarfile.open(protected.project / "tiny.tgz", "w:gz") as package:
        for name, text in {"package.json": '{"name":"tiny","version":"1.0.0"}', "index.js": "console.log(1)"}.items():
            entry = tarfile.TarInfo(f"package/{name}")
            entry.size = len(text)
            package.addfile(entry, io.BytesIO(text.encode()))
    protected.write("package.json", "{}")
    command = "npm install --offline --no-audit --silent ./tiny.tgz && node node_modules/tiny"
    assert succeed(protected, command) == "1\n"
    assert list(Path(protected.env["TMPDIR"]).glob("vz-cache-*/npm/_cacache"))


def test_cargo_keeps_its_settings(protected):
    with_tool(protected, "cargo")
    protected.write(protected.home / ".cargo/config.toml", '[env]\nWORD = "kept"\n')
    protected.write("Cargo.toml", '[package]\nname = "tiny"\nversion = "0.1.0"\nedition = "2021"\n')
    protected.write("src/main.rs", 'fn main() { println!(env!("WORD")); }')
    toolchains = {"RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))}
    assert succeed(protected, "cargo run -q --offline", env=toolchains) == "kept\n"


def test_go(protected):
    with_tool(protected, "go")
    protected.write("go.mod", "module tiny\ngo 1.16\n")
    protected.write("main.go", "package main\nfunc main() {}\n")
    assert succeed(protected, "go build -o tiny . && ./tiny && go env GOMODCACHE").startswith(protected.env["TMPDIR"])


def test_the_cache_is_private_and_never_someone_elses(protected, tmp_path):
    succeed(protected, "true")
    (cache,) = tmp_path.glob("vz-cache-*")
    assert cache.stat().st_mode & 0o777 == 0o700
    cache.rmdir()
    cache.symlink_to(protected.home)
    done = protected.vz("-c", "echo ran")
    assert (done.returncode, done.stdout) == (125, "")


def test_the_agent_is_told_the_likely_cause(protected):
    protected.write("where", "../Documents/new")
    done = protected.vz("-c", 'touch "$(cat where)"')
    assert done.returncode == 1
    assert HINT in done.stderr
    assert f"vz protect add {protected.home}/Documents" in done.stderr


@pytest.mark.parametrize("abi", range(1, min(landlock.abi_version(), 3) + 1))
def test_each_abi_level_confines_what_it_can(scratch, abi):
    code = f"""
import os
from verzeta_cli.sandbox.landlock import restrict_writes
restrict_writes(['.'], {abi})
for action in (
    lambda: open('../Documents/new', 'w'),
    lambda: os.rename('src/app.py', 'lib/app.py'),
    lambda: os.truncate('../Documents/report.txt', 0),
):
    try: action(); print('done')
    except OSError: print('refused')
"""
    expected = {1: "refused refused done", 2: "refused done done", 3: "refused done refused"}
    assert scratch.vz("-c", code, program=sys.executable).stdout.split() == expected[abi].split()


def test_a_command_does_not_run_when_protection_cannot_be_applied(protected):
    # The kernel stacks at most 16 rule sets, so the 17th really fails.
    code = f"""
import os
from verzeta_cli.sandbox.landlock import abi_version, restrict_writes
for _ in range(16): restrict_writes(['/'], abi_version())
os.execv({VZ!r}, ['vz', '-c', 'echo ran'])
"""
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=protected.project, env=protected.env, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (125, "")
    assert "write protection is on" in done.stderr


@pytest.mark.parametrize(("status", "refusals"), [(0, []), (126, []), (1, ["write"])])
def test_only_a_failed_command_gets_a_hint_and_its_refusal_recorded(protected, status, refusals):
    done = protected.vz("-c", f"echo log: {protected.home}/Documents/x: Permission denied; exit {status}")
    assert (HINT in done.stderr) == bool(refusals)
    assert [refusal["kind"] for refusal in protected.listed("history")[0]["refusals"]] == refusals
