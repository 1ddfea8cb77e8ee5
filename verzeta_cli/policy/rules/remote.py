"""Reaching another machine, where nothing is checked."""

from verzeta_cli.policy.rules import Use
from verzeta_cli.policy.verdict import REMOTE, RISKY, Finding, Rule
from verzeta_cli.shell.options import parse_options
from verzeta_cli.shell.values import is_remote

SHELL = Rule(
    "remote.shell",
    RISKY,
    REMOTE,
    "This logs in to another machine, where vz checks nothing",
    "Do the work locally, or give the user the command to run there.",
    matches=("ssh build-box uptime", "ssh -p 22 build-box ls --help"),
    misses=("ssh -V", "ssh -G build-box"),
)
COPY = Rule(
    "remote.copy",
    RISKY,
    REMOTE,
    "This copies files to or from another machine",
    "Tell the user which files should go where; `rsync --dry-run` shows what would change.",
    matches=("scp src/app.py build-box:", "sftp build-box", "rsync -a src/ dev@build-box:app/"),
    misses=("rsync -a src/ build/", "rsync -an src/ build-box:app/", "rsync -a --exclude a:b src/ build/"),
)

_ANSIBLE_LOOKING = ("--check", "--syntax-check", "--list-")
_SSH_VALUED = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w"
_RSYNC_VALUED = """
-e --rsh -f --filter -B -M -T --exclude --include --exclude-from --include-from --files-from --chown --chmod --usermap
--groupmap --out-format --log-file --log-file-format --rsync-path --suffix --backup-dir --link-dest
"""


def check(use: Use) -> Finding | None:
    if use.args in (["--help"], ["--version"], ["-h"]):
        return None
    if use.program == "ssh":
        options = parse_options(use.args, _SSH_VALUED, stop_at_operand=True)
        return None if options.has("-V", "-G", "-Q") else use.finding(SHELL)
    if use.program not in ("rsync", "scp", "sftp"):
        return None if any(arg.startswith(_ANSIBLE_LOOKING) for arg in use.args) else use.finding(SHELL)
    if use.program == "rsync":
        options = parse_options(use.args, _RSYNC_VALUED, "--dry-run")
        if options.has("-n", "--dry-run", "--help") or not any(map(is_remote, options.operands)):
            return None
    return use.finding(COPY)
