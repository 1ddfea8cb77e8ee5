"""Which paths git ignores, and which can be made again and so are left out."""

import os
import subprocess
import zlib
from bisect import bisect_left
from contextlib import suppress
from fnmatch import fnmatchcase

from verzeta_cli import system
from verzeta_cli.policy.settings import Settings
from verzeta_cli.state.locations import config_folder, state_folder
from verzeta_cli.state.private_files import make_private_folder, replace_file
from verzeta_cli.workspace.git import (
    GIT_FAILURES,
    NO_DEADLINE,
    excludes_file,
    open_repository,
    read_settings,
    start_git,
)
from verzeta_cli.workspace.journal.entries import folders_above
from verzeta_cli.workspace.journal.layout import GIT, Layout

_FOLDERS = frozenset(
    "node_modules bower_components __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .gradle .parcel-cache "
    ".turbo .next .nuxt .svelte-kit .pnpm-store".split()
)
_FOLDERS_IF_IGNORED = frozenset(
    "build _build dist target obj .cache .direnv .hypothesis coverage htmlcov DerivedData .dart_tool .zig-cache".split()
)
_ENDINGS_IF_IGNORED = (".o", ".pyc", ".class", ".tsbuildinfo", ".eslintcache", ".DS_Store", ".coverage")
MARKERS = ("CACHEDIR.TAG", "pyvenv.cfg", "conda-meta")  # a folder that has one is a cache or an environment
_OF_A_VENV = frozenset("bin lib lib64 include share etc man Scripts Lib Include pyvenv.cfg CACHEDIR.TAG".split())
_LARGEST_RULES = 1 << 24
_QUESTION_SIZE = 2048  # bytes. They fit any pipe, so git and vz never both wait to write.


class Selection:
    """A store's folder serves as git's, so nothing that the project's repository names can run."""

    def __init__(self, layout: Layout, store_folder: str) -> None:
        self.layout = layout
        self._folder = store_folder
        self._settings = Settings()
        self._git: subprocess.Popen[bytes] | None = None
        self._tracked: dict[str, list[str]] = {}  # by repository
        try:
            self._gits_settings = read_settings(layout.project, NO_DEADLINE)
        except GIT_FAILURES:
            self._gits_settings = {}
        own_folders = (system.real_path(folder) for folder in (state_folder(), config_folder()))
        self.never = {folder.removeprefix(f"{layout.project}/") for folder in own_folders}

    def follow(self, settings: Settings) -> int:
        """Returns a digest of all that decides, but for the project's own .gitignore files and its index."""
        self._settings = settings
        users_rules = os.path.join(self.layout.project, excludes_file(self._gits_settings))
        # Later rules win, and git ranks the repository's above the user's.
        self._rules = b"\n".join(map(_rules_in, (users_rules, self.layout.locate(f"{GIT}/info/exclude"))))
        return zlib.crc32(ascii((self._rules, settings.snapshot_leave_out, settings.snapshot_keep)).encode())

    def forget_rules(self) -> None:
        if self._git:
            self._git.kill()
            self._git.communicate()
        self._git = None

    def forget_index(self) -> None:
        self._tracked = {}

    def ignored_among(self, paths: list[str]) -> set[str]:
        """Tracked ones never count. Where git is missing, nothing does."""
        with suppress(FileNotFoundError):
            for _attempt in range(3):  # git gives up on a path whose folder has just become a link
                with suppress(BrokenPipeError):
                    return {path for path in self._ask_git(paths) if not self.is_tracked(path)}
                self.forget_rules()
                paths = [path for path in paths if self._lies_in_a_real_folder(path)]
            raise OSError("git cannot tell which files are ignored")
        return set()

    def is_tracked(self, path: str, repository: str = "") -> bool:
        """Whether the index has it, or something below it. `repository` is the folder of one inside the project."""
        if repository not in self._tracked:
            self._tracked[repository] = _read_index(os.path.join(self.layout.project, repository))
        tracked, path = self._tracked[repository], path.removeprefix(f"{repository}/")
        itself, below = bisect_left(tracked, path), bisect_left(tracked, f"{path}/")
        return tracked[itself : itself + 1] == [path] or "".join(tracked[below : below + 1]).startswith(f"{path}/")

    def is_regenerable(self, path: str, is_folder: bool, is_ignored: bool) -> bool:
        name = path.rpartition("/")[2]
        if is_folder:
            is_output = name in _FOLDERS_IF_IGNORED or name.endswith(".egg-info") or name.startswith("cmake-build-")
            is_usual = name in _FOLDERS or (is_ignored and is_output) or self._is_marked(path)
        else:
            is_usual = is_ignored and name.endswith(_ENDINGS_IF_IGNORED)
        is_chosen = is_usual or _matches(self._settings.snapshot_leave_out, path, name)
        if not is_chosen or _matches(self._settings.snapshot_keep, path, name) or self.is_tracked(path):
            return False
        # The project's ignore rules also match in a submodule, which may well track its `build`.
        inner = is_ignored and next((each for each in folders_above(path) if self._has(each, GIT)), "")
        return not (inner and name not in _FOLDERS and self.is_tracked(path, inner))

    def _is_marked(self, folder: str) -> bool:
        """`python -m venv app` also works on a folder with work in it. Then only the environment's own parts count."""
        parent, _, name = folder.rpartition("/")
        if self._has(folder, "pyvenv.cfg"):
            with suppress(OSError):
                return all(each in _OF_A_VENV or each[0] == "." for each in os.listdir(self.layout.locate(folder)))
        is_part = bool(parent) and name in _OF_A_VENV and self._has(parent, "pyvenv.cfg")
        return is_part or any(self._has(folder, marker) for marker in MARKERS)

    def _has(self, folder: str, name: str) -> bool:
        return os.path.lexists(self.layout.locate(f"{folder}/{name}"))

    def _lies_in_a_real_folder(self, path: str) -> bool:
        folder = os.path.dirname(self.layout.locate(path))
        return system.real_path(folder) == folder

    def _ask_git(self, paths: list[str]) -> set[str]:
        ignored, waiting = set(), paths[::-1]
        while waiting:
            git = self._git = self._git or self._start_git()
            assert git.stdin and git.stdout
            question, asked, answer = bytearray(), [], bytearray()
            while waiting and len(question) < _QUESTION_SIZE:
                asked.append(waiting.pop())
                question += os.fsencode(f"./{asked[-1]}\0")  # a leading colon would be pathspec magic
            os.write(git.stdin.fileno(), question)
            fields = 0
            while fields < 4 * len(asked):  # for each: the file of rules, the line, the pattern and the path
                if not (more := os.read(git.stdout.fileno(), 65536)):
                    raise BrokenPipeError
                answer += more
                fields += more.count(0)
            patterns = bytes(answer).split(b"\0")[2::4]
            ignored |= {path for path, pattern in zip(asked, patterns, strict=True) if pattern[:1] not in (b"", b"!")}
        return ignored

    def _start_git(self) -> "subprocess.Popen[bytes]":
        folder = f"{self._folder}/ignoring"
        for name in ("objects", "refs"):
            make_private_folder(f"{folder}/{name}")
        replace_file(f"{folder}/HEAD", b"ref: refs/heads/none\n", durable=False)
        replace_file(f"{folder}/rules", self._rules, durable=False)
        variables = {"GIT_DIR": folder, "GIT_WORK_TREE": self.layout.project, "GIT_FLUSH": "1"}
        variables |= {"GIT_CONFIG_NOSYSTEM": "1", "HOME": folder, "XDG_CONFIG_HOME": folder}
        ignores_case = self._gits_settings.get("core.ignorecase") == "true"
        settings = ["-c", f"core.excludesFile={folder}/rules", "-c", f"core.ignoreCase={ignores_case}"]
        words = [*settings, "check-ignore", "--no-index", "--stdin", "-z", "--verbose", "--non-matching"]
        return start_git(self.layout.project, words, variables, stderr=subprocess.DEVNULL)


def _read_index(top: str) -> list[str]:
    """If it is damaged, the paths of HEAD."""
    if os.path.lexists(os.path.join(top, GIT)):
        for listing in (("ls-files", "-z"), ("ls-tree", "-r", "--name-only", "-z", "HEAD")):
            with suppress(*GIT_FAILURES), open_repository(top, NO_DEADLINE) as repository:
                return sorted(repository.entries(*listing))
    return []


def _matches(patterns: tuple[str, ...], path: str, name: str) -> bool:
    """As in .gitignore: with a slash before its end, a pattern is for the whole path."""
    return any(fnmatchcase(path if "/" in each.rstrip("/") else name, each.strip("/")) for each in patterns)


def _rules_in(path: str) -> bytes:
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read(min(os.fstat(file.fileno()).st_size, _LARGEST_RULES))
    return b""
