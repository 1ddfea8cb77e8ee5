"""Where a repository's journal is kept: one SQLite file, which its tasks share, in a folder in vz's state.

Each version of a path is a row that counts from the step that made it until the step that replaced it. So a step costs
only its changes, and the state after any step is one query.
"""

import hashlib
import json
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from verzeta_cli import system
from verzeta_cli.errors import VzError
from verzeta_cli.policy.places import checkout_of_task
from verzeta_cli.state.database import Migrations, open_database, to_column
from verzeta_cli.state.locations import state_folder
from verzeta_cli.state.private_files import make_private_folder, replace_file
from verzeta_cli.system.waiting import wait_until
from verzeta_cli.text.terminal import visible
from verzeta_cli.workspace.journal.chunks import Chunks
from verzeta_cli.workspace.journal.entries import Difference, Entry, State
from verzeta_cli.workspace.journal.layout import Layout
from verzeta_cli.workspace.journal.reaching import is_stopped

FORMAT_VERSION = 1  # of the folder; the database counts its own migrations
DATABASE, DAMAGED_DATABASE = "journal.db", "damaged.db"
STILL_THERE = 2**62  # the `until` of a current version
LONGEST_WAIT = 120  # seconds, for the lock
_ENTRY = ", ".join(Entry._fields)
# Wiping what is deleted would take as much room as it frees; the file is cut short instead.
_PRAGMAS = ("journal_mode = WAL", "synchronous = NORMAL", "secure_delete = OFF")

MIGRATIONS: Migrations = (
    (
        # `first_step` is the oldest after which the state is known, and `git_since` the same for this layout of git's.
        """CREATE TABLE projects (
            id INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB UNIQUE NOT NULL, revision INTEGER NOT NULL DEFAULT 0,
            first_step INTEGER, rules INTEGER, layout TEXT NOT NULL DEFAULT '[]', git_since INTEGER NOT NULL DEFAULT 0
        )""",
        """CREATE TABLE steps (
            id INTEGER PRIMARY KEY AUTOINCREMENT, project INTEGER NOT NULL, time REAL NOT NULL, call TEXT, agent TEXT,
            run TEXT, tool TEXT, input TEXT, is_shared INTEGER NOT NULL
        )""",
        """CREATE TABLE versions (
            project INTEGER, path BLOB, until INTEGER, since INTEGER, mode INTEGER, size INTEGER, content BLOB,
            gap TEXT, is_ignored INTEGER, stamp INTEGER, is_fresh INTEGER, PRIMARY KEY (project, path, until)
        ) WITHOUT ROWID""",
        "CREATE INDEX versions_by_beginning ON versions (since)",
        f"CREATE INDEX versions_by_end ON versions (until) WHERE until < {STILL_THERE}",
        "CREATE TABLE chunks (id BLOB UNIQUE NOT NULL, checksum INTEGER, data BLOB)",
        "CREATE TABLE open_calls (id TEXT PRIMARY KEY, project INTEGER NOT NULL, fields TEXT NOT NULL)",
        """CREATE TABLE snapshots (
            id INTEGER PRIMARY KEY, project INTEGER, step INTEGER, kind TEXT, time REAL, fields TEXT
        )""",
        "CREATE TABLE runs (id TEXT PRIMARY KEY, project INTEGER, step INTEGER, time REAL)",
    ),
)


def stores_folder() -> str:
    return f"{state_folder()}/snapshots"


def store_folder_of(project: str) -> str:
    return f"{stores_folder()}/{hashlib.sha256(os.fsencode(checkout_of_task(project) or project)).hexdigest()[:20]}"


@contextmanager
def opened_store(project: str) -> Iterator["Store"]:
    folder = store_folder_of(project)
    _prepare_folder(folder, checkout_of_task(project) or project)
    path = f"{folder}/{DATABASE}"
    first = () if os.path.exists(path) and os.path.getsize(path) else ("auto_vacuum = INCREMENTAL",)  # it is a write
    with open_database(path=path, migrations=MIGRATIONS, pragmas=first + _PRAGMAS) as database:
        yield Store(database, folder, project)


@contextmanager
def glanced_store(project: str) -> Iterator["Store"]:
    """It makes no file, not even SQLite's log. Raises sqlite3.Error where there is no database."""
    path = Path(store_folder_of(project), DATABASE)
    mode = "mode=ro" if os.path.exists(f"{path}-wal") else "immutable=1"
    with closing(sqlite3.connect(f"{path.as_uri()}?{mode}", timeout=1, uri=True)) as database:
        yield Store(database, store_folder_of(project), project)


def has_store(project: str) -> bool:
    return os.path.exists(f"{store_folder_of(project)}/store.json")


class Store:
    """As one project sees it."""

    def __init__(self, database: sqlite3.Connection, folder: str, project: str) -> None:
        self.database, self.folder, self.project = database, folder, project
        self.chunks = Chunks(database)
        self._inode = os.stat(f"{folder}/{DATABASE}").st_ino

    def of(self, project: str) -> "Store":
        """As another of the repository's work trees sees it."""
        return Store(self.database, self.folder, project)

    def is_in_place(self) -> bool:
        with suppress(OSError):
            return os.stat(f"{self.folder}/{DATABASE}").st_ino == self._inode
        return False

    def value(self, query: str, *values: object) -> Any:
        """The first field of the first row, if there is one."""
        return (self.database.execute(query, values).fetchone() or [None])[0]

    def own(self, column: str) -> Any:
        """From the project's row. None until something has been recorded."""
        return self.value(f"SELECT {column} FROM projects WHERE path = ?", os.fsencode(self.project))

    def set_own(self, **values: object) -> None:
        path, changes = os.fsencode(self.project), ", ".join(f"{column} = ?" for column in values)
        if self.own("id") is None:
            self.database.execute("INSERT INTO projects (path) VALUES (?)", (path,))
        self.database.execute(f"UPDATE projects SET {changes} WHERE path = ?", (*values.values(), path))

    @property
    def layout(self) -> Layout:
        return Layout(self.project, *json.loads(self.own("layout") or "[]"))

    @property
    def last_step(self) -> int:
        """Of any of the repository's projects."""
        return int(self.value("SELECT seq FROM sqlite_sequence WHERE name = 'steps'") or 0)

    @property
    def size(self) -> int:
        pages = self.value("PRAGMA page_count") - self.value("PRAGMA freelist_count")
        return int(pages * self.value("PRAGMA page_size"))

    def state(self, after_step: int = STILL_THERE - 1) -> State:
        query = f"SELECT path, {_ENTRY} FROM versions WHERE project = ?1 AND +since <= ?2 AND +until > ?2"
        rows = self.database.execute(query, (self.own("id"), after_step))
        return {os.fsdecode(row[0]): Entry(*row[1:]) for row in rows}

    def changes_of(self, step: int) -> dict[str, Difference]:
        before, after = (
            {
                os.fsdecode(row[0]): Entry(*row[1:])
                for row in self.database.execute(f"SELECT path, {_ENTRY} FROM versions WHERE {condition}", (step,))
            }
            for condition in (f"until = ? AND until < {STILL_THERE}", "since = ?")
        )
        return {path: Difference(before.get(path), after.get(path)) for path in sorted(before.keys() | after.keys())}

    def add_step(self, changes: Mapping[str, Entry | None], call: Mapping[str, object], is_shared: bool) -> int:
        """`call` is empty for a change from outside."""
        project = self.own("id")
        fields = [to_column(call.get(name)) for name in ("id", "agent", "run", "tool", "input")]
        insert = "INSERT INTO steps VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)"
        step = self.database.execute(insert, (project, time.time(), *fields, is_shared)).lastrowid or 0
        self.database.executemany(
            f"UPDATE versions SET until = ? WHERE project = ? AND path = ? AND until = {STILL_THERE}",
            ((step, project, os.fsencode(path)) for path in changes),
        )
        self.database.executemany(
            f"INSERT INTO versions VALUES (?, ?, {STILL_THERE}, ?{', ?' * len(Entry._fields)})",
            ((project, os.fsencode(path), step, *entry) for path, entry in changes.items() if entry),
        )
        return step

    def amend(self, entries: Iterable[tuple[str, Entry]]) -> None:
        """What is now known of versions that are otherwise the same."""
        project, marks = self.own("id"), ", ".join("?" * len(Entry._fields))
        self.database.executemany(
            f"UPDATE versions SET ({_ENTRY}) = ({marks}) WHERE project = ? AND path = ? AND until = {STILL_THERE}",
            ((*entry, project, os.fsencode(path)) for path, entry in entries),
        )

    def commit_so_far(self) -> None:
        """And move it from SQLite's log into the database, since the log counts towards the cap too."""
        self.database.commit()
        self.database.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
        self.database.execute("BEGIN IMMEDIATE")

    @contextmanager
    def reading(self) -> Iterator[None]:
        """See one moment of the store, whatever is recorded or pruned meanwhile."""
        self.database.execute("BEGIN")
        try:
            yield
        finally:
            self.database.rollback()

    @contextmanager
    def writing(self, deadline: float = float("inf")) -> Iterator[None]:
        """Be the only writer, even across commits."""
        with held_lock(self.folder, deadline):
            self.database.execute("BEGIN IMMEDIATE")
            with self.database:
                yield


@contextmanager
def held_lock(folder: str, deadline: float) -> Iterator[None]:
    """The file names its holder, for whoever has to wait."""
    with open(os.open(f"{folder}/lock", os.O_RDWR | os.O_CREAT, 0o600), "r+b", buffering=0) as lock:
        give_up = min(deadline, time.monotonic() + LONGEST_WAIT)
        while not wait_until(lambda: system.try_lock(lock.fileno()), 0.5, 0.002):
            holder = int(lock.seek(0) or lock.read(20).strip(b"\0 ") or 0)
            if holder and is_stopped(holder):
                raise VzError(f"the store is held by process {holder}, which is stopped. Resume or end it")
            if time.monotonic() > give_up:
                raise VzError(f"the store is held by process {holder}, which is still busy")
        with suppress(OSError):
            lock.write(b"%-20d" % os.getpid())
        yield


def _prepare_folder(folder: str, repository: str) -> None:
    path = f"{folder}/store.json"
    try:
        with open(path, "rb") as file:
            version = json.load(file)["version"]
    except FileNotFoundError:
        make_private_folder(state_folder())
        replace_file(path, json.dumps({"version": FORMAT_VERSION, "repository": repository}).encode())
        return
    except (ValueError, LookupError, TypeError):
        raise VzError(f"{visible(path)} is damaged. Remove that one file, and vz writes it anew") from None
    if version != FORMAT_VERSION:
        raise VzError(
            f"the snapshots in {visible(folder)} have format {visible(repr(version))}, and this vz reads "
            f"format {FORMAT_VERSION}. Upgrade vz."
        )
