"""The SQLite database: opening it, its schema and the migrations between versions."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from verzeta_cli.errors import VzError
from verzeta_cli.state.locations import state_folder
from verzeta_cli.state.private_files import make_private_folder

Migrations = tuple[tuple[str, ...], ...]

PATIENCE = 30.0  # seconds to wait for another process's lock

# Entry N takes the schema from version N to N + 1. Add to the end; never edit one that has been released.
MIGRATIONS: Migrations = (
    (
        """CREATE TABLE history (
            id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, agent TEXT, project TEXT, folder TEXT, tool TEXT,
            decision TEXT NOT NULL, rule TEXT, class TEXT, exit_status INTEGER, duration REAL, tokens INTEGER,
            cost REAL, request INTEGER, grant TEXT, snapshot TEXT, reason TEXT, input TEXT NOT NULL
        )""",
        # It holds every column that a filter tests, so a search that finds nothing never reads the table.
        "CREATE INDEX history_by_time ON history (time, id, decision, tool, agent, project)",
        "CREATE INDEX history_still_asked ON history (request) WHERE decision = 'asked'",
        "CREATE TABLE folded_spools (name TEXT PRIMARY KEY)",
    ),
    (
        "ALTER TABLE history ADD COLUMN call TEXT",
        "ALTER TABLE history ADD COLUMN run TEXT",
        "ALTER TABLE history ADD COLUMN hosts TEXT",  # this and the next hold a JSON list, or null for an empty one
        "ALTER TABLE history ADD COLUMN refusals TEXT",
    ),
    (
        "ALTER TABLE history ADD COLUMN not_recorded TEXT",
        """CREATE TABLE runs (
            id TEXT PRIMARY KEY, project TEXT, agent TEXT, trust TEXT, sandbox INTEGER, started REAL NOT NULL,
            pid INTEGER, pid_start TEXT, not_recorded TEXT, ended REAL, exit_status INTEGER
        )""",
    ),
)


class DatabaseBusyError(VzError):
    """Another process kept the database locked for longer than the caller would wait."""


class DatabaseDamagedError(VzError):
    pass


def database_path() -> str:
    return os.path.join(state_folder(), "history.db")


@contextmanager
def open_database(
    patience: float = PATIENCE, path: str = "", migrations: Migrations = MIGRATIONS, pragmas: tuple[str, ...] = ()
) -> Iterator[sqlite3.Connection]:
    """A connection to the current schema. Any failure inside the block becomes a VzError that names the file."""
    path = path or database_path()
    try:
        if not os.path.exists(path):
            make_private_folder(state_folder())
            os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))  # SQLite would make it readable by all
        with closing(sqlite3.connect(path, timeout=patience, isolation_level=None)) as connection:
            for pragma in pragmas:
                connection.execute(f"PRAGMA {pragma}").fetchall()
            _migrate(connection, path, migrations)
            yield connection
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_BUSY:
            raise DatabaseBusyError(f"{path} is locked by another process. Try again.") from None
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise DatabaseDamagedError(f"cannot use {path}: {error}. Move it aside, and vz starts a new one.") from None
        raise VzError(f"cannot use {path}: {error}.") from None


def open_read_only(path: str, patience: float) -> "closing[sqlite3.Connection]":
    """It neither makes nor migrates the file, and leaves SQLite's errors as they are."""
    return closing(sqlite3.connect(f"{Path(path).as_uri()}?mode=ro", timeout=patience, uri=True))


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """Be the only writer, and commit all or nothing."""
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield


def to_column(value: object) -> object:
    """Text that is not valid Unicode, such as a command with stray bytes, is kept as a blob."""
    if isinstance(value, str):
        try:
            value.encode()
        except UnicodeEncodeError:
            return value.encode(errors="surrogatepass")
    return value


def from_column(value: object) -> object:
    return value.decode(errors="surrogatepass") if isinstance(value, bytes) else value


def _migrate(connection: sqlite3.Connection, path: str, migrations: Migrations) -> None:
    if _schema_version(connection, path, migrations) == len(migrations):
        return
    with transaction(connection):
        version = _schema_version(connection, path, migrations)  # again: another may have migrated meanwhile
        for migration in migrations[version:]:
            for statement in migration:
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {len(migrations)}")


def _schema_version(connection: sqlite3.Connection, path: str, migrations: Migrations) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > len(migrations):
        raise VzError(f"{path} is from a newer vz (version {version}; this one reads {len(migrations)}). Upgrade vz.")
    return version
