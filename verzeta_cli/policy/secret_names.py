"""Which files and variables hold secrets. The judge, the sandbox and the history's masking all go by these."""

from verzeta_cli.shell.values import is_within

# Below a home folder.
CREDENTIAL_STORES = """
    .ssh .gnupg .netrc .git-credentials .pgpass .my.cnf .npmrc .pypirc .vault-token .password-store
    .aws/credentials .aws/sso .aws/cli/cache .azure .config/gcloud .kube/config .docker/config.json .oci .s3cfg .boto
    .config/gh/hosts.yml .config/git/credentials .config/doctl .config/rclone/rclone.conf .config/sops/age
    .cargo/credentials .cargo/credentials.toml .gem/credentials .terraform.d/credentials.tfrc.json
    .local/share/keyrings .cache/huggingface/token
    .claude/.credentials.json .codex/auth.json .gemini/oauth_creds.json .local/share/opencode/auth.json
""".split()
CREDENTIAL_STORES += [  # on Windows, in lower case
    "_netrc", "appdata/roaming/gcloud", "appdata/roaming/github cli/hosts.yml", "appdata/roaming/gnupg",
    "appdata/roaming/postgresql/pgpass.conf", "appdata/roaming/rclone/rclone.conf", "appdata/local/microsoft/vault",
    "appdata/roaming/microsoft/credentials", "appdata/local/microsoft/credentials", "appdata/roaming/microsoft/protect",
]  # fmt: skip
PUBLIC_SSH_FILES = ("config", "known_hosts", "authorized_keys", "allowed_signers")
# Searching all of one of these is about something else than the one secret in it.
_MIXED_FOLDERS = (".config", ".local", ".local/share", ".cache", ".cargo", ".gem", ".claude", ".codex", ".gemini")

# A name is secret when it ends in one of these: DB_PASSWORD and apiKey, but not TOKEN_FILE or max_tokens.
SECRET_ENDINGS = tuple(
    "password passwd passphrase secret token apikey accesskey secretkey privatekey secretkeybase authorization "
    "cookie credential credentials".split()
)
HARMLESS_KEYS = frozenset("sort primary foreign cache partition public pub idempotency row hash lookup".split())
_SECRET_LAST_WORDS = ("key", "pwd", "pat", "pass", "auth", "dsn")
# One of these tells in any place, as in AWS_BEARER_TOKEN_BEDROCK, if the value could be a login.
_SECRET_WORDS = frozenset(("token", "secret", "password", "passwd", "passphrase", "apikey"))
_ABOUT_A_SECRET = ("file", "path", "dir", "name", "id", "arn", "type", "header", "command", "algorithm")
_SHORTEST_SECRET = 8
_PUBLIC_WORDS = frozenset(("pub", "public", "publishable", "anon"))

_SECRET_FILES = frozenset(
    ".dev.vars .netrc .pgpass .git-credentials .pypirc .htpasswd .vault-token kubeconfig id_rsa id_dsa id_ecdsa "
    "id_ed25519".split()
)
_KEY_SUFFIXES = ("pem", "key", "p12", "pfx", "p8", "ppk", "jks", "keystore", "tfstate")
_SECRET_STEMS = ("secret", "secrets", "credentials", "creds", "serviceaccount", "serviceaccountkey", "clientsecret")
_DATA_SUFFIXES = frozenset(
    "json yaml yml toml ini conf cfg properties txt xml csv tfvars local dev development test staging prod "
    "production".split()
)
_STAND_INS = frozenset("example examples sample template tmpl tpl dist default defaults schema".split())
_PUBLIC_PARTS = frozenset("pub public cert certs certificate crt ca cacert chain fullchain bundle csr".split())
_NOT_SECRET_SUFFIXES = frozenset("enc gpg age vault md py js mjs cjs ts sh rb go rs".split())


def is_credential_store(path_in_home: str, whole_tree: bool) -> bool:
    """`path_in_home` is "" for the home folder itself."""
    if path_in_home.startswith(".ssh/") and (
        path_in_home.endswith(".pub") or path_in_home.removeprefix(".ssh/").startswith(PUBLIC_SSH_FILES)
    ):
        return False
    if any(is_within(path_in_home, store) for store in CREDENTIAL_STORES):
        return True
    holds_one = not path_in_home or any(is_within(store, path_in_home) for store in CREDENTIAL_STORES)
    return whole_tree and holds_one and path_in_home not in _MIXED_FOLDERS


def leads_through_a_process(steps: list[str]) -> bool:
    """For the real places along a path. A process's folder holds its variables and a link to every file."""
    return steps[-1] == "/proc" or any(step.startswith("/proc/") and step.split("/")[2].isdigit() for step in steps)


def is_secrets_file(path: str) -> bool:
    """By its name alone, wherever it lies: `.env.local`, `secrets.yml` or `server.key`, but not `.env.example`."""
    folder, _, name = path.lower().rpartition("/")
    if name in _SECRET_FILES or folder == "/run/secrets" or (name == "environ" and folder.startswith("/proc/")):
        return True
    stem, dot, suffix = name.lstrip(".").rpartition(".")
    words = name.replace("-", ".").replace("_", ".").strip(".").split(".")
    if not _STAND_INS.isdisjoint(words) or suffix in _NOT_SECRET_SUFFIXES:
        return False
    if name.endswith(".env") or name.startswith((".env.", ".env-", ".env_", ".dev.vars.")):
        return True
    if dot and suffix in _KEY_SUFFIXES:
        return _PUBLIC_PARTS.isdisjoint(words) or ("key" in words and _PUBLIC_WORDS.isdisjoint(words))
    if not dot:
        return suffix in _SECRET_STEMS
    first = stem.partition(".")[0].replace("-", "").replace("_", "")
    return suffix in _DATA_SUFFIXES and (first.endswith(_SECRET_STEMS) or first.startswith(_SECRET_STEMS[-3:]))


def is_secret_variable(name: str, value: str = "") -> bool:
    """By its name, or by a password in the URL that it holds. A path to a secret is none itself."""
    user = value.partition("://")[2].partition("/")[0].rpartition("@")[0]
    if user.partition(":")[2]:
        return True
    words = name.lower().replace("-", "_").replace("api_key", "apikey").rstrip("0123456789_").strip("_").split("_")
    if value.startswith(("/", "./", "~/")) and "." in value[2:]:
        return False
    if "".join(words).endswith(SECRET_ENDINGS):
        return True
    is_harmless = len(words) < 2 or words[-2] in HARMLESS_KEYS or not _PUBLIC_WORDS.isdisjoint(words)
    if words[-1] in _SECRET_LAST_WORDS and not is_harmless:
        return True
    if "://" in value:
        return "webhook" in words and value.startswith("https:")  # whoever has the address can post to it
    is_opaque = len(value) >= _SHORTEST_SECRET and not value.isdigit() and not value.startswith(("/", ".", "~"))
    return is_opaque and not _SECRET_WORDS.isdisjoint(words) and words[-1] not in _ABOUT_A_SECRET
