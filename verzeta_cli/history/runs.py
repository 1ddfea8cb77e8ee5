"""Each `vz run`: who ran where, at which level, and how it ended. Its calls are the entries that carry its id."""

from dataclasses import astuple, dataclass, fields

from verzeta_cli.errors import VzError
from verzeta_cli.history.reading import query
from verzeta_cli.state.database import database_path, from_column, open_database, open_read_only, to_column
from verzeta_cli.system.identity import is_running
from verzeta_cli.text.phrases import first_few
from verzeta_cli.text.terminal import visible

RUNNING, ENDED, INTERRUPTED = "running", "ended", "interrupted"
PATIENCE = 2.0  # seconds that the start or the end of a run waits for the database
_SHORT_ID = 8


@dataclass
class Run:
    id: str
    project: str | None
    agent: str | None
    trust: str
    sandbox: bool
    started: float
    pid: int
    pid_start: str | None
    not_recorded: str | None = None  # why the journal does not know where it started
    ended: float | None = None
    exit_status: int | None = None

    @property
    def short_id(self) -> str:
        return self.id[:_SHORT_ID]

    @property
    def state(self) -> str:
        """INTERRUPTED means that vz was killed, or that the machine went down."""
        return ENDED if self.ended is not None else RUNNING if is_running(self.pid, self.pid_start) else INTERRUPTED


_COLUMNS = [field.name for field in fields(Run)]
_SELECT = f"SELECT {', '.join(_COLUMNS)} FROM runs ORDER BY started"


def save(run: Run) -> None:
    statement = f"INSERT OR REPLACE INTO runs ({', '.join(_COLUMNS)}) VALUES ({', '.join('?' * len(_COLUMNS))})"
    with open_database(PATIENCE) as connection:
        connection.execute(statement, [to_column(value) for value in astuple(run)])


def all_runs() -> list[Run]:
    """Oldest first."""
    return list(map(_run, query(_SELECT, [])))


def glance(patience: float) -> list[Run]:
    """Like `all_runs`, but it migrates nothing. Raises sqlite3.Error where there is no such table yet."""
    with open_read_only(database_path(), patience) as database:
        return list(map(_run, database.execute(_SELECT)))


def _run(row: tuple[object, ...]) -> Run:
    return Run(*map(from_column, row))  # type: ignore[arg-type]


def run_named(start_of_id: str) -> Run:
    runs = [run for run in all_runs() if start_of_id and run.id.startswith(start_of_id)]
    if not runs:
        raise VzError(f"there is no run '{visible(start_of_id)}'. See: vz report --list")
    if len(runs) > 1:
        raise VzError(f"several runs start with {start_of_id}: {first_few([run.id for run in runs])}")
    return runs[0]


def calls_of_runs(since: float) -> dict[str, tuple[int, float]]:
    """By run, how many calls it made from then on, and when the last began."""
    rows = query("SELECT run, count(*), max(time) FROM history WHERE time >= ? GROUP BY run", [since])
    return {run: (count, last) for run, count, last in rows}
