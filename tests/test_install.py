"""Each way of installing gives a vz that does its job outside the checkout. These need a package index."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.scratch import BIN

pytestmark = pytest.mark.long

CHECKOUT = Path(__file__).resolve().parent.parent
SHARED_FILES = [
    "bash-completion/completions/vz",
    "zsh/site-functions/_vz",
    "fish/vendor_completions.d/vz.fish",
    "man/man1/vz.1",
    "man/man5/vz.toml.5",
]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    copy = folder / "repository"
    for name in run("git", "ls-files", "-z", cwd=CHECKOUT).split("\0")[:-1]:
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CHECKOUT / name, copy / name)
    for words in ("init -q", "add .", "-c user.name=dev -c user.email=dev@example.com commit -qm copy"):
        run("git", *words.split(), cwd=copy)
    run(BIN / "uv", "build", "--python", sys.executable, "--out-dir", folder, copy)  # the wheel comes from the sdist
    return {"wheel": next(folder.glob("*.whl")), "sdist": next(folder.glob("*.tar.gz")), "git": f"git+{copy.as_uri()}"}


def with_pip(source, root):
    run(sys.executable, "-m", "venv", root / "venv")
    run(root / "venv/bin/pip", "install", source)
    return root / "venv/bin", root / "venv"


def with_pipx(source, root):
    places = {f"PIPX_{name}": str(root / name.lower()) for name in ("HOME", "BIN_DIR", "MAN_DIR")}
    run(BIN / "pipx", "install", "--python", sys.executable, source, env=os.environ | places, cwd=root)
    return root / "bin_dir", root / "home/venvs/verzeta-cli"


def with_uv(source, root):
    places = {"UV_TOOL_DIR": str(root / "tools"), "UV_TOOL_BIN_DIR": str(root / "bin")}
    run(BIN / "uv", "tool", "install", "--python", sys.executable, source, env=os.environ | places, cwd=root)
    return root / "bin", root / "tools/verzeta-cli"


@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
@pytest.mark.parametrize("install", [with_pip, with_pipx, with_uv])
def test_it_does_its_job(scratch, tmp_path, sources, install, source):
    programs, prefix = install(sources[source], tmp_path)
    scratch.env["PATH"] = f"{programs}:/usr/local/bin:/usr/bin:/bin"

    def vz(*words, program="vz"):
        done = scratch.vz(*words, program=program)
        return done.returncode, done.stdout

    assert vz("exec", "--", "echo hello; exit 3") == (3, "hello\n")
    assert vz("-c", "echo shell", program="vz-bash") == (0, "shell\n")
    assert vz("check", "--", "sudo id")[0] == 1
    steps = [("exec", "rm -r build"), ("approve", "1"), ("exec", "rm -r build"), ("undo", "--yes")]
    assert [vz(*words)[0] for words in steps] == [75, 0, 0, 0]
    assert (scratch.project / "build/out/a.o").exists()
    assert vz("install", "opencode")[0] == 0  # it needs a file of the package that is not Python
    assert vz("completion", "zsh") == (0, (CHECKOUT / "completions/_vz").read_text())
    assert [name for name in SHARED_FILES if not (prefix / "share" / name).is_file()] == []
    # The lean path's cost is imports, so an installer that compiles nothing must not leave it slow for good.
    assert list(prefix.glob("lib/*/site-packages/verzeta_cli/gate/__pycache__/running.*.pyc"))
