"""Replace the secrets in a command with `***` and leave the rest, its quoting included, readable.

It runs on the lean path, so it scans by hand: `re` takes longer to import than a verdict does. Each search moves
only forward, which keeps the time linear.
"""

from verzeta_cli.policy.secret_names import HARMLESS_KEYS, SECRET_ENDINGS, is_secret_variable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    Spans = Iterator[tuple[int, int]]

MASK = "***"
STAND_IN = "X0" * 24  # a plain word that has the form of any secret

_UPPER, _LOWER = "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "abcdefghijklmnopqrstuvwxyz"
_LOWER_ASCII = str.maketrans(_UPPER, _LOWER)  # str.lower can change the length
_ALPHANUMERIC = frozenset(_UPPER + _LOWER + "0123456789")
_NAME = _ALPHANUMERIC | frozenset("_-")
_TOKEN = _NAME | frozenset(".")
_ENCODED = _TOKEN | frozenset("+/=~")
_BLANK = frozenset(" \t")
_ENDS_WORD = frozenset(" \t\r\n;&|<>()`'\"")
_ENDS_AUTHORITY = frozenset(" \t\r\n/'\"")
_SHORTEST_TOKEN = 16  # after its prefix

TOKEN_PREFIXES = (
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- sk- gsk_ sk_live_ sk_test_ rk_live_ rk_test_ whsec_ xoxb- xoxp- xoxa- "
    "xoxs- xoxr- xapp- AKIA ASIA AIza ya29. eyJ npm_ pypi- hf_ dop_v1_ dckr_pat_ shpat_ hvs. SG. AGE-SECRET-KEY-"
).split()
# Every name that `_is_secret_name` accepts holds one of these.
NAME_HINTS = "pass secret token key auth cookie credential pwd _pat signature sig=".split()
_NOT_SECRETS = frozenset(("true", "false", "none", "null", "str", "string", "int", "bool"))
_SCHEMES = ("bearer ", "basic ", "token ", "digest ")
# Program, the options that take a password, and whether a separate word counts (`mysql -p db` prompts).
PASSWORD_OPTIONS = (
    ("curl", ("--user", "--proxy-user", "-u", "-U"), True),
    ("mysql", ("-p",), False),
    ("mariadb", ("-p",), False),
    ("sshpass", ("-p",), True),
    ("login", ("-p",), True),
    ("redis-cli", ("-a",), True),
)


def mask_secrets(text: str) -> str:
    lowered = text.lower() if text.isascii() else text.translate(_LOWER_ASCII)
    spans = [
        *_prefixed_tokens(text),
        *_named_values(text, lowered),
        *_after_marker(lowered, "bearer ", shortest=8),
        *_after_marker(lowered, "hooks.slack.com/services/", shortest=1),
        *_url_passwords(text),
        *_password_options(text),
        *_private_keys(text),
    ]
    pieces: list[str] = []
    done = 0
    for start, end in sorted([(start, end) for start, end in spans if end > start]):
        if start > done or not pieces:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def with_stand_ins(text: str) -> str:
    """Bash would read a mask as a glob, so it becomes a plain word. Stars where no secret can stand are the agent's."""
    if MASK not in text:
        return text
    masked_again = mask_secrets(text.replace(MASK, STAND_IN))
    return MASK.join(piece.replace(MASK, STAND_IN) for piece in masked_again.split(STAND_IN))


def _skip(text: str, at: int, characters: frozenset[str]) -> int:
    while at < len(text) and text[at] in characters:
        at += 1
    return at


def _skip_until(text: str, at: int, characters: frozenset[str]) -> int:
    while at < len(text) and text[at] not in characters:
        at += 1
    return at


def _prefixed_tokens(text: str) -> "Spans":
    """The prefix stays, to show what kind of token it was."""
    for prefix in TOKEN_PREFIXES:
        end = 0
        while (at := text.find(prefix, end)) >= 0:
            start = end = at + len(prefix)
            if text[at - 1 : at] not in _ALPHANUMERIC or text[at - 2 : at] == "\\n":
                end = _skip(text, start, _TOKEN if prefix in ("eyJ", "ya29.", "SG.") else _NAME)
                if end - start >= _SHORTEST_TOKEN and not _reads_as_words(text[start:end]):
                    yield start, end


def _reads_as_words(text: str) -> bool:
    words = text.replace("-", "_").split("_")
    return len(words) > 1 and all(word.isalpha() and word.islower() and len(word) < 16 for word in words)


def _after_marker(lowered: str, marker: str, shortest: int) -> "Spans":
    end = 0
    while (at := lowered.find(marker, end)) >= 0:
        start = at + len(marker)
        end = _skip(lowered, start, _ENCODED)
        is_prose = lowered[start:end].rstrip(".").isalpha() and end - start < _SHORTEST_TOKEN
        if end - start >= shortest and not is_prose:
            yield start, end


def _named_values(text: str, lowered: str) -> "Spans":
    """NAME=value, --name value, Header: value and "field": "value"."""
    for ending in NAME_HINTS:
        end = 0
        while (at := lowered.find(ending, end)) >= 0:
            start = at
            while start > end and text[start - 1] in _NAME:
                start -= 1
            end = _skip(text, at, _NAME)
            name, after = text[start:end], text[end : end + 1]
            if _is_secret_name(name, text[start - 1 : start], after) or _sets_a_secret(name, text[end : end + 64]):
                value_start, value_end = _value_after_name(text, lowered, start, end)
                if lowered[value_start:value_end] not in _NOT_SECRETS:
                    yield value_start, value_end
                end = max(end, value_end)


def _is_secret_name(name: str, before: str, after: str) -> bool:
    words = name.lower().replace("-", "_").rstrip("0123456789_").strip("_").split("_")
    if words[0] == "no" or name.startswith(("--ask", "--with-")):  # switches, which take no value
        return False
    if "".join(words).endswith(SECRET_ENDINGS):
        return True
    if len(words) > 1 and words[-2] in HARMLESS_KEYS:
        return False
    if words[-1] in ("key", "pwd", "pat", "signature", "sig"):
        is_variable = name.isupper() and name != "PWD" and name[0] != "-"
        return before in ("?", "&") or is_variable or (len(words) > 1 and words[-1] in ("key", "pwd"))
    is_assigned = after == "=" and (name.isupper() or before in ("?", "&"))  # unlike a test's "PASS: it works"
    return words[-1] in ("pass", "auth") and (len(words) > 1 or name[0] in "-_" or is_assigned)


def _sets_a_secret(name: str, rest: str) -> bool:
    """A variable such as DB_PASSWORD_PROD, whose name tells only together with its value."""
    if not (name.isupper() and rest[:1] == "=") or is_secret_variable(name):
        return False
    value = rest[slice(*_word(rest, 1))]
    return "://" not in value and is_secret_variable(name, value)  # a URL loses only its password


def _value_after_name(text: str, lowered: str, name_start: int, name_end: int) -> tuple[int, int]:
    """An empty span if no value follows."""
    name = lowered[name_start:name_end]
    closer = _skip(text, name_end, frozenset("\\\"']"))
    sign = _skip(text, closer, _BLANK)
    opener = text[name_start - 1 : name_start]
    if text[sign : sign + 1] in ("=", ":") and text[sign + 1 : sign + 2] not in ("=", ":"):
        start = _skip(text, sign + 1, _BLANK)
        is_quoted = text[start : start + 1] in ("'", '"', "\\")
        if text[sign] == ":" and name.endswith(("authorization", "cookie")) and not is_quoted:
            return _header_value(lowered, start)
        if text[sign] == "=" and sign == name_end and start > sign + 1:  # `TOKEN= make` sets it to nothing
            return name_end, name_end
        if opener in ("'", '"') and closer == name_end:  # "NAME=a b", or grep 'token:' file
            return _quoted(text, start, opener) if not is_quoted or text[start] == opener else _word(text, start)
        return _word(text, start, also_ends="" if text[sign] == "=" else ",}")
    takes_next_word = name.startswith("--") or name.endswith(("_secret_access_key", "_authtoken"))
    if takes_next_word and closer == name_end < sign and text[sign : sign + 1] != "-":
        return _word(text, sign)
    return name_end, name_end


def _header_value(lowered: str, start: int) -> tuple[int, int]:
    start += next((len(scheme) for scheme in _SCHEMES if lowered.startswith(scheme, start)), 0)
    return start, _skip_until(lowered, start, frozenset("\r\n'\"\\$`"))


def _word(text: str, start: int, also_ends: str = "") -> tuple[int, int]:
    """The literal part of a value. A variable or substitution is no secret, and the history must show what ran."""
    for quote in ("'", '"', '\\"', "$'"):
        if text.startswith(quote, start):
            return _quoted(text, start + len(quote), quote.lstrip("$"))
    end = start
    if not text.startswith(("$", "{", "["), start):
        while end < len(text) and text[end] not in _ENDS_WORD and text[end] not in also_ends:
            if text.startswith("$(", end):
                break
            end += 2 if text[end] == "\\" and text[end + 1 : end + 2] not in ("", '"', "\n") else 1
    return start, end


def _quoted(text: str, start: int, quote: str) -> tuple[int, int]:
    expands = quote != "'"
    end = start
    if not (expands and text.startswith("$", start)):
        while end < len(text) and text[end] != "\n" and not text.startswith(quote, end):
            if expands and text.startswith(("$(", "`"), end):
                break
            end += 2 if expands and text[end] == "\\" else 1
    return start, min(end, len(text))


def _url_passwords(text: str) -> "Spans":
    end = 0
    while (at := text.find("://", end)) >= 0:
        start = at + len("://")
        end = _skip_until(text, start, _ENDS_AUTHORITY)
        user, _, password = text[start:end].rpartition("@")[0].partition(":")
        if password and not password.startswith("$"):
            yield start + len(user) + 1, start + len(user) + 1 + len(password)
        if len(user) >= 2 * _SHORTEST_TOKEN and user.isalnum():
            yield start, start + len(user)  # a token in place of the user's name


def _password_options(text: str) -> "Spans":
    for program, options, takes_next_word in PASSWORD_OPTIONS:
        at = 0
        while (at := text.find(program, at)) >= 0:
            at = _skip(text, at, _NAME)
            while (at := _skip(text, at, _BLANK)) < len(text) and text[at] not in "\n;&|":
                start = _after_option(text, at, options, takes_next_word)
                if start is None:
                    at = _end_of_argument(text, at)
                    continue
                start, at = _word(text, start)
                if program == "curl":  # user:password; the user stays, unless it is all there is
                    user, colon, password = text[start:at].partition(":")
                    start = at if not colon or password.startswith("$") else start + (len(user) + 1 if password else 0)
                yield start, at
                at += text[at : at + 1] in ("'", '"')
                if program == "sshpass":  # later options are ssh's own
                    break


def _after_option(text: str, at: int, options: tuple[str, ...], takes_next_word: bool) -> int | None:
    """Where the value starts, if one of the options stands here."""
    end = _skip(text, at, _NAME)
    word = text[at:end]
    is_bundle = "-u" in options and word[:1] == "-" and word[1:].isalpha() and word.endswith("u")  # curl -su
    if word in options or is_bundle:
        if word.startswith("--") and text.startswith("=", end):
            return end + 1
        return _skip(text, end, _BLANK) if takes_next_word else end
    return at + 2 if word[:2] in options else None


def _end_of_argument(text: str, at: int) -> int:
    if text[at] in "'\"":
        return max(text.find(text[at], at + 1), at) + 1
    return at + 2 if text[at] == "\\" else _skip_until(text, at + 1, _ENDS_WORD)


def _private_keys(text: str) -> "Spans":
    body = _ENCODED | frozenset(" \t\r\n\\:,")
    end = 0
    while (at := text.find("-----BEGIN ", end)) >= 0:
        end = at + len("-----BEGIN ")
        title, dashes, _ = text[end : end + 64].partition("-----")
        if dashes and "PRIVATE KEY" in title:
            start = end = end + len(title) + len(dashes)
            while end < len(text) and text[end] in body and not text.startswith("-----END", end):
                end += 1
            key = text[start:end]
            yield start + len(key) - len(key.lstrip()), start + len(key.rstrip())
