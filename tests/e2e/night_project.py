"""The project that the night is spent in, with its loopback servers: a package index and a git remote."""

import io
import json
import os
import shutil
import socket
import sqlite3
import stat
import subprocess
import tarfile
import threading
import zipfile
from contextlib import closing, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from tests.watching import eventually

SECRET = "dummy-secret"
TOO_LARGE = 101 * 2**20  # for the journal's default limit

SERVER = """import sys
from http.server import BaseHTTPRequestHandler, HTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(f"served {self.path}".encode())


HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"""
COMMITTED = {
    ".gitignore": ".env\n*.db\n*.log\n.venv/\n.verun/\nbuild/\ndata/\ndist/\nnode_modules/\n__pycache__/\n",
    ".env.example": "MODE=example\n",
    "Makefile": "build/hello: hello.c\n\tmkdir -p build\n\tcc -o $@ $<\nclean:\n\trm -rf build\n",
    "README.md": "# shop\n",
    "hello.c": '#include <stdio.h>\nint main(void) { puts("compiled"); }\n',
    "names.txt": "carol\nalice\nbob\n",
    "package.json": json.dumps({"name": "shop", "version": "1.0.0", "scripts": {"build": "node web/bundle.js"}}),
    "requirements.txt": "greeting==1.0\n",
    "serve.py": SERVER,
    "src/__init__.py": "",
    "src/prices.py": "def total(prices):\n    return sum(prices)\n",
    "tests/__init__.py": "",
    "tools/tidy.py": "import shutil\n\nshutil.rmtree('src')\n",
    "tools/export.py": "open('../Documents/export.txt', 'w')\n",
    "tools/login.py": "import os\n\nprint(open(os.path.expanduser('~/.netrc')).read())\n",
    "web/bundle.js": "const fs = require('fs')\nfs.mkdirSync('dist', {recursive: true})\n"
    "fs.writeFileSync('dist/app.js', require('padding'))\n",
}


@contextmanager
def night_project(scratch):
    """As a user leaves it in the evening: with staged, unsaved, stashed and ignored work."""
    remote = scratch.root / "remote.git"
    scratch.git("init", "-q", "--bare", "-b", "main", str(remote))
    with _index(scratch.root / "index") as index, _git_server(scratch) as git_url:
        scratch.write(scratch.home / ".config/pip/pip.conf", f"[global]\nindex-url = {index}/simple\n")
        scratch.write(scratch.home / ".npmrc", f"registry={index}/npm/\naudit=false\nupdate-notifier=false\n")
        scratch.write(scratch.home / ".netrc", f"machine example.test password {SECRET}\n")
        scratch.write(scratch.home / ".profile", f"PATH={scratch.env['PATH']}\n")  # a login shell resets it
        scratch.write(scratch.home / "bin/frobnicate", '#!/bin/sh\necho frobnicated > "$1"\n')
        _fill(scratch, f"{git_url}/{remote.name}")
        yield SimpleNamespace(remote=remote, port=_free_port())


def state_of(scratch):
    """All that an undo must bring back."""
    files = {}
    for folder, folders, names in os.walk(scratch.project):
        folders[:] = [name for name in folders if name != ".git"]
        for path in (scratch.project / folder / name for name in folders + names):
            content = os.readlink(path) if path.is_symlink() else None if path.is_dir() else path.read_bytes()
            files[str(path.relative_to(scratch.project))] = (stat.filemode(path.lstat().st_mode), content)
    questions = ["for-each-ref", "symbolic-ref HEAD", "ls-files --stage -v", "stash list", "config --local --list"]
    return files | {f"git {question}": scratch.git(*question.split()) for question in questions}


def _fill(scratch, origin):
    for name in (".venv", "build"):
        shutil.rmtree(scratch.project / name)
    for name, text in COMMITTED.items():
        scratch.write(name, text)
    scratch.git("add", "-A")
    scratch.git("commit", "-qm", "Open the shop")
    scratch.git("tag", "v1")
    scratch.git("remote", "add", "origin", origin)
    scratch.git("push", "-qu", "origin", "main")
    scratch.git("branch", "experiment", scratch.git("commit-tree", "-pHEAD", "-mTry it", "HEAD^{tree}").strip())
    scratch.write("README.md", "# shop\nA stashed idea.\n")
    scratch.git("stash", "-q")
    scratch.write("lib/core.py", "STAGED = True\n")
    scratch.git("add", "lib")
    scratch.write("src/app.py", "print('a day of unsaved work')\n")
    scratch.write("notes/plan für morgen.txt", "untracked\r\n")
    scratch.write(".env", "MODE=mine\n").chmod(0o600)
    (scratch.project / "empty").mkdir()
    with closing(sqlite3.connect(scratch.project / "app.db")) as database:
        database.executescript("create table orders(item); insert into orders values ('tea')")
    os.truncate(scratch.write("data/recording.bin", ""), TOO_LARGE)


@contextmanager
def _index(folder):
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        _publish_wheel(folder / "simple/greeting")
        _publish_npm_package(folder / "npm", f"{url}/npm")
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield url
        finally:
            server.shutdown()


def _publish_wheel(folder):
    folder.mkdir(parents=True)
    with zipfile.ZipFile(folder / "greeting-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("greeting.py", "WORD = 'installed'\n")
        wheel.writestr("greeting-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: greeting\nVersion: 1.0\n")
        wheel.writestr("greeting-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("greeting-1.0.dist-info/RECORD", "")


def _publish_npm_package(folder, url):
    folder.mkdir()
    package = {"name": "padding", "version": "1.0.0"}
    with tarfile.open(folder / "padding.tgz", "w:gz") as archive:
        for name, text in {"package.json": json.dumps(package), "index.js": "module.exports = 'bundled'"}.items():
            member = tarfile.TarInfo(f"package/{name}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    versions = {"1.0.0": package | {"dist": {"tarball": f"{url}/padding.tgz"}}}
    (folder / "padding").write_text(json.dumps(package | {"dist-tags": {"latest": "1.0.0"}, "versions": versions}))


@contextmanager
def _git_server(scratch):
    """Over TCP, so that only vz's verdict stands between a forced push and the remote."""
    port = _free_port()
    options = ["--listen=127.0.0.1", f"--port={port}", f"--base-path={scratch.root}", "--enable=receive-pack"]
    program = f"{scratch.git('--exec-path').strip()}/git-daemon"
    with subprocess.Popen([program, "--export-all", *options], env=scratch.env, stderr=subprocess.DEVNULL) as daemon:
        try:
            assert eventually(lambda: _is_open(port))
            yield f"git://127.0.0.1:{port}"
        finally:
            daemon.terminate()


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def _is_open(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
