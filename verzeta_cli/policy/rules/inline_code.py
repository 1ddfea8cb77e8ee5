"""What a program that the line writes out does to a database, a server or a secret. Only literal forms are seen."""

from verzeta_cli.policy.rules import Use
from verzeta_cli.policy.verdict import Finding

# Code without one of these does none of it, so it need not be split into tokens.
_HINTS = ("delete", "drop", "truncate", "update", "destroy", "terminate", "flush", "env")
_RUNNING_SQL = frozenset(
    "execute executescript executemany exec exec_driver_sql query run raw prepare sql statement unprepared unsafe "
    "executeRawUnsafe queryRawUnsafe do".split()
)
_PRINTING = ("print", "pprint", "log", "puts", "var_dump")
_READING = ("open", "readFileSync", "Path", "read", "file_get_contents", "dotenv_values")
_ENVIRONMENT = ("environ", "getenv", "env", "ENV")
_HIDING = ("len", "bool", "length", "keys", "in", "is", "if", "!", "?", ":", "slice", "substring", "sorted", "list")
_MAX_PRINTED_TOKENS = 200

TYPE_CHECKING = False
if TYPE_CHECKING:
    from verzeta_cli.shell.programs.inline_tokens import Token


def check(use: Use) -> Finding | None:
    language, code = use.call.code or ("", "")
    return code_finding(use, language, code) if language != "awk" else None


def code_finding(use: Use, language: str, code: str) -> Finding | None:
    if not any(hint in code.lower() for hint in _HINTS):
        return None
    from verzeta_cli.policy.rules.databases import rule_for_sql
    from verzeta_cli.policy.rules.requests import request_rule
    from verzeta_cli.policy.rules.statements import rule_for_methods
    from verzeta_cli.shell.programs.inline_code import invocations, option_value, with_constants
    from verzeta_cli.shell.programs.inline_tokens import token_groups

    groups = with_constants(token_groups(language, code))
    is_lasting = ":memory:" not in code
    if is_lasting and (rule := rule_for_methods(_spelling(groups[0]))):
        return use.finding(rule)
    for function, values, arguments in invocations(groups):
        if function in _RUNNING_SQL and is_lasting:
            rule = rule_for_sql(values[0], among_prose=True)
        elif function.startswith(("delete_", "terminate_")) and _is_for_aws(code):
            from verzeta_cli.policy.rules.services import CLOUD_DELETE

            rule = CLOUD_DELETE
        elif function in _PRINTING:
            rule = None
            if finding := _printed_secret(use, _flattened([token for each in arguments for token in each])):
                return finding
        else:
            urls = [value for value in values[:2] if value.startswith(("http://", "https://"))]
            methods = [function, values[0], *option_value(arguments, "method")]
            method = "DELETE" if "DELETE" in map(str.upper, methods) else function.upper()
            rule = request_rule(method, urls, []) if urls and method in ("DELETE", "POST") else None
        if rule:
            return use.finding(rule)
    return None


def _is_for_aws(code: str) -> bool:
    """Its library has a method for each verb of `aws`. A mock or a local server is no account."""
    return "boto3" in code and not any(sign in code for sign in ("moto", "mock", "localhost", "127.0.0.1"))


def _flattened(tokens: "list[Token]") -> "list[Token]":
    flat: list[Token] = []
    pending = tokens[::-1]
    while pending and len(flat) < _MAX_PRINTED_TOKENS:
        flat.append(token := pending.pop())
        pending += token.children[::-1]
    return flat


def _spelling(tokens: "list[Token]") -> str:
    """The code with its comments and the text of its strings left out."""
    pieces: list[str] = []
    pending: list[Token | str] = [*tokens[::-1]]
    while pending:
        token = pending.pop()
        if isinstance(token, str):
            pieces.append(token)
        elif token.kind == "group":
            pending += [{"(": ")", "[": "]", "{": "}"}[token.text], *token.children[::-1], token.text]
        else:
            follows_a_word = token.kind == "name" and bool(pieces) and pieces[-1][-1:].isalnum()
            pieces.append(" " * follows_a_word + token.text if token.kind in ("name", "mark") else "0")
    return "".join(pieces)


def _printed_secret(use: Use, tokens: "list[Token]") -> Finding | None:
    from verzeta_cli.policy.leaks import inline_leak

    words = [token.text for token in tokens if token.kind in ("name", "mark")]
    if any(word in _HIDING for word in words):
        return None
    strings = [token.text for token in tokens if token.kind == "string"]
    paths = strings if any(word in _READING for word in words) else []
    names: list[str] = []
    for position, token in enumerate(tokens):
        if token.kind == "name" and token.text in _ENVIRONMENT:
            keys = [each.text for each in tokens[position + 1 : position + 5] if each.kind in ("name", "string")]
            is_whole = position > 0 and tokens[position - 1].text == "." and position == len(tokens) - 1
            names += use.context.environment if is_whole else [key for key in keys if key != "get"][:1]
    return inline_leak(use.call, paths, {name: use.context.environment.get(name, "") for name in names})
