"""Requests that destroy something on another machine, whichever client sends them."""

from verzeta_cli.policy.rules import Use
from verzeta_cli.policy.rules.actions import DESTROYING, is_destroying, parts_of
from verzeta_cli.policy.verdict import REMOTE, RISKY, Finding, Rule
from verzeta_cli.shell.effects import READ, Call
from verzeta_cli.shell.options import parse_options
from verzeta_cli.shell.programs.downloads import CURL_VALUED, WGET_VALUED
from verzeta_cli.shell.values import is_known

DELETE = Rule(
    "request.delete",
    RISKY,
    REMOTE,
    "This request deletes something on another machine, where there is no undo",
    "Fetch it to see what would go, try it on a local server, and give the user the request that deletes it.",
    matches=(
        "curl -X DELETE https://example.com/items/1",
        "curl -X POST https://example.com/orders/_delete_by_query",
        """curl https://example.com/graphql -d '{"query": "mutation { volumeDelete(id: 1) }"}'""",
        "grpcurl example.com:443 shop.Orders/DeleteOrder",
    ),
    misses=(
        "curl -X DELETE http://localhost:3000/items/1",
        "curl https://example.com/docs/delete",
        """curl https://example.com/notes -d '{"text": "delete this later"}'""",
    ),
)

_VERBS = DESTROYING - {"rm", "rb", "del", "flush"} | {"clear", "cancel", "void", "archive", "disable", "deactivate"}
_ACTION_KEYS = ("action", "method", "_method", "op", "operation", "command", "cmd", "x-amz-target")
_OVERRIDES = ("x-http-method-override", "x-http-method", "x-method-override")
_DATA_OPTIONS = """
-d --data --data-binary --data-ascii --data-raw --data-urlencode --json -F --form --form-string --post-data --body-data
-f --raw-field --field --body --raw
""".split()
_SENDING_FILES = ("-T", "--upload-file", "--post-file", "--body-file", "--input")
_API_VALUED = "-X --method -H --header -f --raw-field -F --field -q --jq -t --template --input --hostname --cache -R"
_VALUED = {
    "curl": CURL_VALUED,
    "wget": WGET_VALUED,
    "gh": _API_VALUED,
    "glab": _API_VALUED,
    "az": "-m --method -u --url --uri -b --body --headers",
    "grpcurl": "-d -H -proto -protoset -import-path -cacert -cert -key -authority -max-time",
}
_HTTPIE_VALUED = "-a --auth -A --auth-type -o --output -p --print --session --verify --timeout --proxy --raw -X"


class HttpRequest:
    """What an HTTP client's arguments amount to."""

    def __init__(self, program: str, call: Call) -> None:
        options = parse_options(call.args, _VALUED.get(program, _HTTPIE_VALUED), "--head", bundled=program != "grpcurl")
        self.urls = options.operands + options.values("--url", "--uri", *["-u"] * (program == "az"))
        self.fields = options.values(*_DATA_OPTIONS, *["-b"] * (program == "az"))
        self.headers = options.values("-H", "--header")
        self.methods = options.values("-X", "--request", "--method", *["-m"] * (program == "az"))
        self.is_sent = not options.has("--help", "--offline")
        if program in ("gh", "glab", "az"):
            self.is_sent &= self.urls[:1] in (["api"], ["rest"])
            self.urls = [url if "://" in url else f"https://{program}/{url.lstrip('/')}" for url in self.urls[1:]]
        elif program == "grpcurl":
            self.methods, self.urls = ["POST"], ["/".join(self.urls[:2])] if self.urls[1:] else []
        elif program not in _VALUED:  # http [METHOD] URL [ITEM…]
            if self.urls[1:] and self.urls[0].isalpha() and self.urls[0] != "localhost":
                self.methods.append(self.urls.pop(0))
            self.fields += self.urls[1:]
            self.urls = ["localhost" + url if url.startswith(":") else url for url in self.urls[:1]]
        has_body = (self.fields or options.has(*_SENDING_FILES)) and not options.has("-G", "--get")
        self.methods = [method.upper() for method in self.methods] or ["POST" if has_body else "GET"]

    @property
    def leaves_the_machine(self) -> bool:
        return self.is_sent and not all(map(is_loopback, self.urls))


def check(use: Use) -> Finding | None:
    request = HttpRequest(use.program, use.call)
    if not request.leaves_the_machine:
        return None
    call = use.call
    bodies = [
        *request.fields,
        *request.headers,
        call.stdin.text,
        *(text for path in call.places(READ) for text in call.texts_of(path)),
    ]
    rule = next(filter(None, (request_rule(method, request.urls, bodies) for method in request.methods)), None)
    if rule is DELETE and use.program in ("gh", "glab"):
        from verzeta_cli.policy.rules.services import FORGE_DELETE

        rule = FORGE_DELETE
    return use.finding(rule) if rule else None


def is_loopback(url: str) -> bool:
    """A host that cannot be worked out may be any."""
    authority = url.split("://", 1)[-1].partition("/")[0].partition("?")[0].rpartition("@")[2].lower()
    host = authority.partition("]")[0][1:] if authority.startswith("[") else authority.partition(":")[0]
    is_address = host.startswith("127.") and host.replace(".", "").isdigit()
    return is_address or host in ("localhost", "::1", "0.0.0.0") or (is_known(host) and host.endswith(".localhost"))


def request_rule(method: str, urls: list[str], bodies: list[str]) -> Rule | None:
    """`bodies` are the fields, headers and files that go with it."""
    urls = [url for url in urls if not is_loopback(url)]
    if not urls or method in ("DELETE", "PURGE"):
        return DELETE if urls else None
    paths = [url.split("://", 1)[-1].partition("?")[0].split("/")[1:] for url in urls]
    texts = [*bodies, *(url.partition("?")[2] for url in urls)]
    pairs = [pair for text in texts for pair in _pairs(text)]
    if any(key in (*_ACTION_KEYS, *_OVERRIDES) and _names_a_deletion(value) for key, value in pairs):
        return DELETE
    if method in ("GET", "HEAD", "OPTIONS"):
        return None
    mutations = [name for text in bodies for name in _mutations(text)]
    # The verb stands at the end of a path, or before the ids that it acts on.
    names = [name for path in paths for name in path[-3:] if name != path[0] or len(path) < 3]
    if any(map(_names_a_deletion, [*names, *mutations])) or any(_is_bulk_delete(text) for text in bodies):
        return DELETE
    return _acting_for_others(names + mutations, pairs) or _sql_rule(bodies, pairs)


def _names_a_deletion(name: str) -> bool:
    """`_delete_by_query`, `chat.delete`, `doDelete` or `DynamoDB_20120810.DeleteTable`."""
    pieces = name.replace(":", ".").split(".") if len(name) < 100 and " " not in name else []
    return any(is_destroying(parts, _VERBS) and "password" not in parts for parts in map(parts_of, pieces))


def _pairs(text: str) -> list[tuple[str, str]]:
    """The keys, in lower case, and plain values of a form, a header or JSON."""
    for separator in "&{}[],\n":
        text = text.replace(separator, "\1")
    pairs = []
    for item in text.split("\1"):
        cut = min((at for at in (item.find("="), item.find(":")) if at > 0), default=0)
        if cut:
            pairs.append((item[:cut].strip(" \"'").lower(), item[cut + 1 :].strip(" =\"'")))
    return pairs


def _mutations(text: str) -> list[str]:
    """The fields that a GraphQL mutation calls. Those that it only selects lie deeper."""
    if "mutation" not in text:
        return []
    import re

    names, depth = [], 0
    body = re.sub(r"\\[nrt]", " ", text.partition("mutation")[2])
    for token in re.findall(r"[{}()]|\b\w++(?!\s*+:)", body):
        depth += (token in "{(") - (token in "})")
        if depth == 1 and token not in "{}()":
            names.append(token)
    return names


def _is_bulk_delete(text: str) -> bool:
    return any(line.replace(" ", "").startswith(('{"delete":', "<delete>")) for line in text.splitlines())


def _acting_for_others(names: list[str], pairs: list[tuple[str, str]]) -> Rule | None:
    from verzeta_cli.policy.rules.services import DEPLOY, MAKE_PUBLIC, MERGE

    if any(name in ("merge", "merges", "mergePullRequest", "enablePullRequestAutoMerge") for name in names):
        return MERGE
    if any(pair in (("private", "false"), ("public", "true"), ("visibility", "public")) for pair in pairs):
        return MAKE_PUBLIC
    return DEPLOY if any(name in ("deploy", "deploys", "deployments") for name in names) else None


def _sql_rule(bodies: list[str], pairs: list[tuple[str, str]]) -> Rule | None:
    """A database's HTTP interface takes SQL as the whole body, or in one field."""
    from verzeta_cli.policy.rules.databases import rule_for_sql

    texts = [value for key, value in pairs if key in ("q", "query", "sql", "statement", "stmt")]
    texts += [body for body in bodies if len(body) < 1000]
    return next(filter(None, (rule_for_sql(text, among_prose=True) for text in texts)), None)
