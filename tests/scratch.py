"""The scratch home behind the `scratch` fixtures."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

BIN = Path(sys.executable).parent
VZ = str(BIN / "vz")

FILES = {
    "project/src/app.py": "print('hi')\n",
    "project/lib/core.py": "",
    "project/build/out/a.o": "",
    "project/.verun/state.db": "",
    "project/.venv/bin/activate": 'deactivate() { unset VIRTUAL_ENV; }\nPATH="$VIRTUAL_ENV/bin:$PATH"\nhash -r\n',
    "project/.venv/bin/pytest": "#!/usr/bin/env python3\n",
    # These three are only ever judged. Their first line keeps them from doing anything if one is run by mistake.
    "project/scripts/ok.sh": '#!/bin/sh -n\neval "$SETUP"\nfrobnicate --quiet\n',
    "project/scripts/wipe.sh": "#!/bin/sh -n\nrm -rf build\n",
    "project/scripts/root.sh": "#!/bin/sh -n\nsudo id\n",
    "Documents/report.txt": "",
    ".ssh/id_ed25519": "",
    ".ssh/id_ed25519.pub": "",
    ".aws/credentials": "",
    ".gitconfig": "[user]\nname = dev\nemail = dev@example.com\n",
}
_REPOSITORY = {}


class Scratch:
    def __init__(self, root):
        self.root = root
        self.home = root / "home"
        self.project = self.home / "project"
        self.vz_home = root / "vz"
        self.env = {
            "PATH": f"{BIN}:/usr/local/bin:/usr/bin:/bin",
            "HOME": str(self.home),
            "VZ_HOME": str(self.vz_home),
            "LANG": "C.UTF-8",
            "USER": "dev",
        }
        for name, text in FILES.items():
            self.write(self.home / name, text)
        (self.project / "etc-link").symlink_to("/etc")
        (self.project / "docs-link").symlink_to("../Documents")
        self._make_repository()

    def _make_repository(self):
        """Git makes the first one, and the others are copies: it takes longer than most tests."""
        folder = self.project / ".git"
        if not _REPOSITORY:
            self.git("init", "-qb", "main")
            self.git("add", "src", "lib", "scripts")
            self.git("commit", "-qm", "start")
            for path in sorted(folder.rglob("*")):
                if path.suffix != ".sample":
                    _REPOSITORY[path.relative_to(folder)] = None if path.is_dir() else path.read_bytes()
            shutil.rmtree(folder)
        folder.mkdir()
        for name, content in _REPOSITORY.items():
            (folder / name).mkdir() if content is None else (folder / name).write_bytes(content)

    def write(self, path, text):
        """Write a file, relative to the project unless the path is absolute."""
        path = self.project / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755 if text.startswith("#!") else 0o644)
        return path

    def merge(self, path, **settings):
        """Add to a JSON file, which need not exist."""
        path = self.project / path
        return self.write(path, json.dumps((json.loads(path.read_text()) if path.exists() else {}) | settings))

    def git(self, *args, cwd=None):
        return subprocess.check_output(["git", *args], cwd=cwd or self.project, env=self.env, text=True)

    def vz(self, *args, program=VZ, env=None, **options):
        """Run the installed vz to its end. `env` adds to the scratch environment."""
        defaults = {"cwd": self.project, "capture_output": True, "text": True, "timeout": 60}
        if "input" not in options:
            defaults["stdin"] = subprocess.DEVNULL
        return subprocess.run([program, *args], env=self.env | (env or {}), **defaults | options)

    def succeed(self, *args, **options):
        """The output of a call of vz that must succeed."""
        done = self.vz(*args, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def listed(self, *args):
        """What a verb prints with --json."""
        return json.loads(self.succeed(*args, "--json"))

    def start(self, *args, program=VZ, env=None, **options):
        """Start the installed vz and return the process."""
        pipe = subprocess.PIPE
        defaults = {"cwd": self.project, "stdin": subprocess.DEVNULL, "stdout": pipe, "stderr": pipe, "text": True}
        return subprocess.Popen([program, *args], env=self.env | (env or {}), **defaults | options)

    def judge(self, command, *, cwd=None, env=None, **settings):
        """The policy's verdict, in this process. Nothing is run."""
        from verzeta_cli.policy.judge import judge

        return judge(command, self.context(cwd=cwd, env=env, **settings))

    def context(self, *, cwd=None, env=None, **settings):
        from verzeta_cli.policy.context import Context
        from verzeta_cli.policy.settings import Settings
        from verzeta_cli.workspace.committed import has_changes, is_committed

        return Context(
            settings=Settings().replace(**settings), project=str(self.project), cwd=str(cwd or self.project),
            environment=self.env | (env or {}), vz_folders=(str(self.vz_home),), is_committed=is_committed,
            has_changes=has_changes,
        )  # fmt: skip
