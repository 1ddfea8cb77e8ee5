"""Dropping, emptying or overwriting what a database holds. `statements` reads the SQL."""

from verzeta_cli.policy.rules import Use
from verzeta_cli.policy.rules.verbs import find_phrase, only_asks_about_program
from verzeta_cli.policy.verdict import REMOTE, RISKY, Finding, Rule
from verzeta_cli.shell.effects import READ, Call
from verzeta_cli.shell.files import Files
from verzeta_cli.shell.options import parse_options
from verzeta_cli.shell.values import MAX_BYTES, is_glob, is_known

DROP = Rule(
    "database.drop",
    RISKY,
    REMOTE,
    "This drops or empties a database, a table or a column, and its data cannot be brought back",
    "Work in a new scratch database, delete only the rows that you mean with WHERE, or leave it to the user.",
    matches=("dropdb app", "psql -c 'DROP DATABASE app'", "mysql app <<< 'truncate users'", "redis-cli FLUSHALL"),
    misses=(
        "psql -c \"SELECT 'DROP TABLE x'\"",
        "sqlite3 app.db 'DELETE FROM t WHERE id = 1'",
        "redis-cli GET flushall",
    ),
)
UPDATE_ALL = Rule(
    "database.update-all",
    RISKY,
    REMOTE,
    "This overwrites every row of a table, and the old values cannot be brought back",
    "Name the rows that you mean with WHERE, or leave it to the user.",
    matches=("psql -c 'UPDATE items SET topic = NULL'", "mysql -e 'update a set b = (select 1 where c) where 1=1'"),
    misses=("psql -c 'UPDATE a SET b = 1 WHERE id = 3'", "psql -c 'INSERT INTO a ON CONFLICT DO UPDATE SET b = 1'"),
)

_SQL_CLIENTS = """
psql pgcli mysql mariadb mycli mysqlsh sqlite3 litecli duckdb sqlcmd usql clickhouse clickhouse-client cqlsh snowsql
cypher-shell
""".split()
_INCLUDING = (".read", "\\i", "\\ir", "\\include", "source", "\\.", ":r")
_FILE_OPTIONS = ("-f", "--file", "-i", "-init", "--filename", "--queries-file")
_EMPTYING_REDIS = "flushall, flushdb, function flush, cluster reset, shutdown"
_MAX_FEEDERS = 64


def check(use: Use) -> Finding | None:
    if only_asks_about_program(use.args):
        return None
    if use.program in _SQL_CLIENTS:
        return None if ":memory:" in use.args else statements_finding(use)
    if use.program in ("mongo", "mongosh"):
        from verzeta_cli.policy.rules.statements import rule_for_methods

        rule = next(filter(None, map(rule_for_methods, _texts(use, (".js",)))), None)
        return use.finding(rule) if rule else None
    return use.finding(DROP) if _drops(use) else None


def statements_finding(use: Use, *, among_prose: bool = False) -> Finding | None:
    """For the SQL that a call is given in any way. `among_prose`, an argument counts only if it starts as SQL."""
    for text in _texts(use, (".sql", ".cql")):
        if len(text) > MAX_BYTES:
            return use.finding(DROP, "it may: vz reads at most 1 MiB of SQL")
        if rule := rule_for_sql(text, use.program in ("mysql", "mariadb", "clickhouse-client"), among_prose):
            return use.finding(rule)
    return None


def rule_for_sql(text: str, has_escapes: bool = False, among_prose: bool = False) -> Rule | None:
    text = text.lower()
    if not any(word in text for word in ("drop", "truncate", "delete", "update")):
        return None
    from verzeta_cli.policy.rules.statements import rule_for_statements

    return rule_for_statements(text, has_escapes, among_prose)


def _drops(use: Use) -> bool:
    program, args = use.program, use.args
    if program.endswith("-cli"):
        commands = [args, *(line.split() for text in _input(use.call) for line in text.splitlines())]
        # The keys that `--scan | xargs redis-cli del` deletes are whichever there are.
        sweeps = find_phrase([arg.lower() for arg in args], "del, unlink") and not is_known(args[-1][:1])
        return bool(sweeps) or any(find_phrase([word.lower() for word in each], _EMPTYING_REDIS) for each in commands)
    if program == "pg_restore":
        options = parse_options(args, "-d --dbname -f -F -h -j -L -n -N -p -t -U", "--clean")
        return options.has("-c", "--clean") and options.has("-d", "--dbname")
    if program in ("pg_dump", "mysqldump"):  # the dump drops each table before it makes it again
        is_restored = use.call.outlet and any(reader.name in _SQL_CLIENTS for reader in use.call.outlet.readers)
        return bool(is_restored) and (program == "mysqldump" or "--clean" in args or "-c" in args)
    if program == "mongorestore":
        return "--drop" in args and "--dryRun" not in args
    return program in ("dropdb", "dropuser") or (program == "mysqladmin" and "drop" in map(str.lower, args))


def _texts(use: Use, suffixes: tuple[str, ...]) -> list[str]:
    """Whatever may hold statements: each argument, less an option's name in front of it, the input, and their files."""
    call = use.call
    values = [arg.partition("=")[2] if arg.startswith("--") and not arg.startswith("-- ") else arg for arg in use.args]
    texts = [value[2:] if value[:2] in ("-c", "-e", "-Q", "-q", "-f") else value for value in values]
    pairs = zip(["", *use.args], use.args, texts, strict=False)
    paths = [
        text
        for before, arg, text in pairs
        if before not in ("-o", "--output")
        and (before in _FILE_OPTIONS or arg.startswith("--file=") or text.endswith(suffixes))
    ]
    texts += _input(call)
    lines = (line.strip(" ;").partition(" ") for text in texts for line in text.splitlines())
    paths += [rest.strip(" '\"") for word, _, rest in lines if word.lower() in _INCLUDING]
    located = [call.locate(path) for path in dict.fromkeys(paths)]
    matches = [match for path in located for match in (Files().matches(path) if is_glob(path) else [path])]
    return texts + [text for path in matches for text in call.texts_of(path)]


def _input(call: Call) -> list[str]:
    """Its stdin, and what the commands that feed it read or print."""
    texts = [call.stdin.text, *(call.texts_of(call.stdin.path) if call.stdin.path else ())]
    feeders = [call]
    for fed in feeders:
        feeders += [writer for inlet in fed.inlets for writer in inlet.writers[:_MAX_FEEDERS]][
            : _MAX_FEEDERS - len(feeders)
        ]
    for feeder in feeders[1:]:
        texts += [feeder.stdin.text, feeder.output.text if feeder.output else ""]
        texts += [text for path in feeder.places(READ) for text in feeder.texts_of(path)]
    return texts
