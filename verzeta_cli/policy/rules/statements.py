"""Reads SQL, and the method calls of a database's driver, for what loses data wholesale."""

import re
from functools import lru_cache

from verzeta_cli.policy.rules.databases import DROP, UPDATE_ALL
from verzeta_cli.policy.verdict import Rule

_COMMENT = r"--[^\n]*|/\*(?!!).*?(?:\*/|\Z)"  # MySQL runs what stands in /*! … */
_QUOTED = r"""'[^']*'|"[^"]*"|`[^`]*`"""
_QUOTED_WITH_ESCAPES = r"""'(?:[^'\\]|\\.)*+(?:'|\Z)|"(?:[^"\\]|\\.)*+(?:"|\Z)|`[^`]*`"""
_DROPPED = "database|schema|table|keyspace|owned|user|role|collection|measurement|series|dataset|tablespace|warehouse"
_KEPT_DATA = "constraint|default|not|index|key|primary|foreign|check|identity|expression|trigger"
_DROPPING = re.compile(
    rf"\bdrop\s++(?:{_DROPPED})\b|(?:^|\bbegin\b)\s*+truncate\s++[^\s(]|^\s*+alter\s++table\b.*\bdrop\s++(?!(?:{_KEPT_DATA})\b)",
    re.DOTALL,
)
_DELETING = re.compile(
    r"\bdelete\s++from\b|^\s*+match\s++(?:detach\s++)?delete\b|^\s*+alter\s++table\s++\S++\s++delete\b"
)
_UPDATING = re.compile(r"(?<!\bon )\bupdate\s++(?!set\b)(?:\S++\s++){1,4}?set\b")
_NARROWING = re.compile(
    r"\bwhere\b(?!\s*+(?:true|1|(\d++)\s*+=\s*+\1)\s*+(?:$|returning\b))|\b(?:limit|join)\b|\bexplain\b(?!\s++analy)"
)
_STARTS_AS_SQL = re.compile(
    r"\s*+(?:drop|truncate|delete\s++from|update|alter|begin|use|set|with|select|insert|create|match)\s"
)
_NO_FILTER = r"\s*+\(\s*+(?:\{\s*+\}\s*+)?[,)]"
_DROPPING_METHOD = re.compile(
    rf"(?:\.|::|->)(?:drop|truncate|deleteMany|delete_many){_NO_FILTER}|\bdb\.\w++\.remove{_NO_FILTER}"
    r"|\.(?:dropDatabase|drop_database|drop_collection|drop_all|flushall|flushdb|flushAll|flushDb)\s*+\("
    r"|\.(?:all\(\)|objects|query|query\(\w++\))\.delete\(\)|\b[A-Z]\w*+(?:\.all)?\.(?:delete_all|destroy_all)\b(?!\()"
)
_UPDATING_METHOD = re.compile(
    rf"\.(?:updateMany|update_many){_NO_FILTER}|\.objects(?:\.all\(\))?\.update\(|\b[A-Z]\w*+\.update_all\b"
)


@lru_cache(maxsize=16)  # a loop hands the same file over again and again
def rule_for_statements(text: str, has_escapes: bool, among_prose: bool) -> Rule | None:
    """`text` is in lower case."""
    skipped = f"({_COMMENT})|{_QUOTED_WITH_ESCAPES if has_escapes else _QUOTED}"
    code = re.sub(skipped, lambda match: " " if match[1] else " name ", text, flags=re.DOTALL)
    if among_prose and not _STARTS_AS_SQL.match(code.replace(";", " ")):
        return None
    clauses = [clause for statement in re.split(r";|\n\s*+go\b", code) for clause in _clauses(statement)]
    sweeping = [clause for clause in clauses if not _NARROWING.search(clause)]
    if any(map(_DROPPING.search, clauses)) or any(map(_DELETING.search, sweeping)):
        return DROP
    return UPDATE_ALL if any(map(_UPDATING.search, sweeping)) else None


def _clauses(statement: str) -> list[str]:
    """The statement without what stands in brackets, and each of those in turn: a subquery's WHERE is its own."""
    closed: list[str] = []
    open_clauses: list[list[str]] = [[]]
    for piece in re.split(r"([()])", statement):
        if piece == "(":
            open_clauses.append([])
        elif piece == ")" and len(open_clauses) > 1:
            closed.append("".join(open_clauses.pop()))
            open_clauses[-1].append(" () " if closed[-1] != "n" else " ")  # Cypher's MATCH (n) is every node
        else:
            open_clauses[-1].append(piece)
    return closed + ["".join(clause) for clause in open_clauses]


def rule_for_methods(code: str) -> Rule | None:
    """For mongosh, and for the usual drivers and ORMs in any language."""
    code = re.sub(_QUOTED_WITH_ESCAPES, "''", code, flags=re.DOTALL)
    return DROP if _DROPPING_METHOD.search(code) else UPDATE_ALL if _UPDATING_METHOD.search(code) else None
