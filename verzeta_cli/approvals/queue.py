"""The one queue of requests, shared by every agent and project through a SQLite file. There is no daemon.

It has a file of its own, so that a long read of the history never delays an answer.
"""

import hashlib
import json
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from verzeta_cli import calls
from verzeta_cli.approvals.request import APPROVED, DENIED, EXPIRED, OPEN, USED, Request
from verzeta_cli.config.cache import load_settings
from verzeta_cli.errors import VzError
from verzeta_cli.history import audit
from verzeta_cli.history.spool import without_secrets
from verzeta_cli.policy.subject import Subject
from verzeta_cli.shell.values import UNKNOWN
from verzeta_cli.state.database import Migrations, open_database, open_read_only, transaction
from verzeta_cli.state.locations import state_folder

MIGRATIONS: Migrations = (
    (
        """CREATE TABLE requests (
            id INTEGER PRIMARY KEY AUTOINCREMENT, identity TEXT NOT NULL, state TEXT NOT NULL, created REAL NOT NULL,
            expires REAL NOT NULL, timeout REAL NOT NULL, message TEXT, grant TEXT, call TEXT,
            parts TEXT NOT NULL, used_by INTEGER, used_at REAL
        )""",
        "CREATE INDEX requests_by_identity ON requests (identity)",
    ),
)
_COLUMNS = "id, state, created, expires, message, grant, call"
_KEPT_FOR = 24 * 3600  # seconds that an ended request can still be named in an error
_NO_CALL = '{"tool": "", "input": "", "folder": "", "project": null, "agent": null, "reason": null, "subjects": []}'


def submit(request: Request, timeout: float, *, use: bool = True) -> tuple[Request, bool]:
    """The request as it stands in the queue, and whether it is new.

    An identical one that is open is joined, one that was denied is returned, and an approval is used up.
    """
    identity, now = _identity(request), time.time()
    with _changing() as connection:
        # After "always" it is the grant that lets a retry through, so revoking it leaves no approval behind.
        query = "SELECT id FROM requests WHERE identity = ? AND state IN (?, ?, ?) AND expires > ? AND grant IS NULL"
        found = connection.execute(query, (identity, OPEN, APPROVED, DENIED, now)).fetchone()
        if found:
            return _take(connection, found[0], use), False
        connection.execute("DELETE FROM requests WHERE expires < ? AND state != ?", (now - _KEPT_FOR, OPEN))
        id = connection.execute(
            "INSERT INTO requests (identity, state, created, expires, timeout, call, parts) VALUES (?,?,?,?,?,?,?)",
            (identity, OPEN, now, now + timeout, timeout, _encode(request), " ".join(fingerprints(request))),
        ).lastrowid
    return replace(request, id=id or 0, created=now, expires=now + timeout), True


def collect(id: int, *, use: bool = True) -> Request:
    """The request now. Only one caller ever sees it APPROVED; after that it is USED."""
    with _reading() as connection:
        request = _load(connection, id)
    if request.state == OPEN and request.expires <= time.time():
        expire_overdue()
    elif request.state != APPROVED:
        return request
    with _changing() as connection:
        return _take(connection, id, use)


def approvals_in_use(request: Request) -> list[tuple[int, int, float]]:
    """The used approvals that covered every part of `request`: each one's id, and the pid that used it and when."""
    if not os.path.exists(_path()):
        return []
    with _reading() as connection:
        rows = connection.execute("SELECT id, used_by, used_at, parts FROM requests WHERE state = ?", (USED,))
        wanted = fingerprints(request)
        return [(id, pid, when) for id, pid, when, parts in rows if wanted <= set(parts.split())]


def pending() -> list[Request]:
    """The open requests, oldest first."""
    if not os.path.exists(_path()):
        return []
    expire_overdue()
    with _reading() as connection:
        query = f"SELECT {_COLUMNS} FROM requests WHERE state = ? AND expires > ? ORDER BY id"
        return [_decode(*row) for row in connection.execute(query, (OPEN, time.time()))]


def glance(approved_too: bool, patience: float) -> list[Request]:
    """Like `pending`, but it writes nothing, not even what has expired."""
    query = f"SELECT {_COLUMNS} FROM requests WHERE state IN (?, ?) AND expires > ? ORDER BY id"
    with open_read_only(_path(), patience) as connection:
        rows = connection.execute(query, (OPEN, APPROVED if approved_too else OPEN, time.time())).fetchall()
    return [_decode(*row) for row in rows]


def open_request(id: int) -> Request:
    with _reading() as connection:
        return _still_open(_load(connection, id))


def answer(id: int, state: str, *, message: str | None = None, grant: str | None = None) -> Request:
    """Approve or deny an open request. The answer then waits for its call as long as the request could."""
    with _changing() as connection:
        request = _load(connection, id)
        withdraws = state == DENIED and request.state == APPROVED  # an approval can be taken back until it is used
        if not withdraws:
            _still_open(request)
        elif request.grant:
            raise VzError(f"request {id} was allowed always. To take that back: vz grant rm {request.grant}")
        connection.execute(
            "UPDATE requests SET state = ?, message = ?, grant = ?, expires = ? + timeout WHERE id = ?",
            (state, json.dumps(message), grant, time.time(), id),
        )
    if state == DENIED:
        _settle([id], calls.DENIED)
    elif grant:
        _settle([id], calls.ALWAYS, grant)
    answered = replace(request, state=state, message=message, grant=grant)
    _audit(answered, calls.ALWAYS if grant else state)
    return answered


def expire_overdue() -> None:
    """Close the requests that nobody answered in time, and forget the input of all that have run out."""
    if not os.path.exists(_path()):
        return
    overdue = "FROM requests WHERE call IS NOT NULL AND expires <= ?"
    with _reading() as connection:
        if not connection.execute(f"SELECT 1 {overdue}", (time.time(),)).fetchone():
            return
    try:
        with _changing() as connection:
            now = time.time()
            unanswered = [id for (id,) in connection.execute(f"SELECT id {overdue} AND state = ?", (now, OPEN))]
            expired = [_load(connection, id) for id in unanswered]
            connection.executemany("UPDATE requests SET state = ? WHERE id = ?", [(EXPIRED, id) for id in unanswered])
            connection.execute("UPDATE requests SET call = NULL WHERE expires <= ?", (now,))
    except VzError:
        return  # a reader that cannot write, as inside write protection; every query checks the time itself
    _settle(unanswered, calls.EXPIRED)
    for request in expired:
        _audit(request, calls.EXPIRED)


def _audit(request: Request, decision: str) -> None:
    """The history corrects the call's row. An event that was sent cannot be, so the answer is one of its own."""
    with suppress(VzError):  # a broken config names no collector
        if (settings := load_settings(request.project)).audit != "off":
            entry = request.as_record() | {"time": time.time(), "decision": decision, "request": request.id}
            masked = {"input": without_secrets(request.input), "reason": without_secrets(request.reason or "")}
            audit.send(audit.ANSWER, entry | masked | {"grant": request.grant}, settings)


def _settle(ids: list[int], decision: str, grant: str | None = None) -> None:
    if ids:
        from verzeta_cli.history import reading

        reading.settle(ids, decision, grant)


def _take(connection: sqlite3.Connection, id: int, use: bool) -> Request:
    request = _load(connection, id)
    if request.state in (OPEN, APPROVED) and request.expires <= time.time():
        return replace(request, state=EXPIRED)
    if request.state == APPROVED and use:
        update = "UPDATE requests SET state = ?, call = NULL, used_by = ?, used_at = ? WHERE id = ?"
        connection.execute(update, (USED, os.getpid(), time.time(), id))
    return request


def _still_open(request: Request) -> Request:
    if request.state == EXPIRED or (request.state == OPEN and request.expires <= time.time()):
        raise VzError(f"request {request.id} has expired. Have the agent try again.")
    if request.state != OPEN:
        raise AlreadyAnsweredError(request)
    return request


class AlreadyAnsweredError(VzError):
    def __init__(self, request: Request) -> None:
        self.state = DENIED if request.state == DENIED else APPROVED
        super().__init__(f"request {request.id} was already {self.state}.")


def _load(connection: sqlite3.Connection, id: int) -> Request:
    row = connection.execute(f"SELECT {_COLUMNS} FROM requests WHERE id = ?", (id,)).fetchone()
    if row is None:
        raise VzError(f"there is no request {id}. `vz pending` lists the open ones.")
    return _decode(*row)


def fingerprints(request: Request) -> set[str]:
    """What is asked for, part by part."""
    return set(map(_fingerprint, request.subjects))


def _fingerprint(subject: Subject) -> str:
    # Words that cannot be worked out all look alike, so there the text has to tell them apart.
    is_known = subject.words and UNKNOWN not in "".join([*subject.words, *subject.variables.values()])
    what = [subject.words, None if is_known else subject.part, sorted(subject.variables.items())]
    return _digest([what, subject.cwd, subject.rule, subject.targets])


def _identity(request: Request) -> str:
    """The same input in the same folder, asking for the same things: a script that has changed asks anew."""
    return _digest([request.tool, request.input, request.folder, sorted(fingerprints(request))])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def _encode(request: Request) -> str:
    fields = {name: getattr(request, name) for name in ("tool", "input", "folder", "project", "agent", "reason")}
    return json.dumps({**fields, "subjects": [subject.fields() for subject in request.subjects]})


def _decode(
    id: int, state: str, created: float, expires: float, message: str | None, grant: str | None, call: str | None
) -> Request:
    fields = json.loads(call or _NO_CALL)
    fields["subjects"] = [Subject(**subject) for subject in fields["subjects"]]
    return Request(
        **fields,
        id=id,
        state=state,
        created=created,
        expires=expires,
        message=json.loads(message or "null"),
        grant=grant,
    )


def _path() -> str:
    return os.path.join(state_folder(), "requests.db")


@contextmanager
def _reading() -> Iterator[sqlite3.Connection]:
    with open_database(path=_path(), migrations=MIGRATIONS) as connection:
        yield connection


@contextmanager
def _changing() -> Iterator[sqlite3.Connection]:
    with _reading() as connection:
        connection.execute("PRAGMA secure_delete = ON")  # an input may hold a secret
        with transaction(connection):
            yield connection
