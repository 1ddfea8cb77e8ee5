"""The files and variables that the sandbox keeps from a command."""

import os

from verzeta_cli.policy.places import checkout_of_task
from verzeta_cli.policy.secret_names import CREDENTIAL_STORES, PUBLIC_SSH_FILES, is_secret_variable
from verzeta_cli.sandbox.limits import Limits, innermost
from verzeta_cli.shell.values import is_within
from verzeta_cli.system import account_home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Mapping

    from verzeta_cli.calls import Confinement
    from verzeta_cli.policy.context import Context
    from verzeta_cli.policy.settings import Settings

# Below the home folder, beside the credential stores: browser profiles, keychains and more agents' logins.
_PROFILES = [
    *""".mozilla .thunderbird .librewolf .config/mozilla .config/google-chrome .config/chromium .config/microsoft-edge
    .config/BraveSoftware .config/vivaldi .config/opera snap/firefox snap/chromium .var/app .local/share/kwalletd
    .config/github-copilot .copilot/config.json .config/cursor/auth.json .qwen/oauth_creds.json .pi/agent/auth.json
    .factory/auth.v2.file .factory/auth.v2.key .factory/auth.encrypted
    Library/Keychains Library/Cookies Library/Safari""".split(),
    *(
        f"Library/Application Support/{browser}"
        for browser in ("Firefox", "Google/Chrome", "Chromium", "Microsoft Edge", "BraveSoftware", "Arc")
    ),
]
# A variable that moves a store, or a folder above some.
_MOVED_BY = {
    "XDG_CONFIG_HOME": ".config", "XDG_DATA_HOME": ".local/share", "GNUPGHOME": ".gnupg", "CARGO_HOME": ".cargo",
    "DOCKER_CONFIG": ".docker", "KUBECONFIG": ".kube/config", "AWS_SHARED_CREDENTIALS_FILE": ".aws/credentials",
    "GH_CONFIG_DIR": ".config/gh", "CLOUDSDK_CONFIG": ".config/gcloud", "CLAUDE_CONFIG_DIR": ".claude",
    "CODEX_HOME": ".codex", "NETRC": ".netrc", "GOOGLE_APPLICATION_CREDENTIALS": ".config/gcloud",
}  # fmt: skip
_NAMES_AN_INDEX = ("INDEX", "REGISTRY", "PROXY", "FIND_LINKS")


def hiding(context: "Context", opened: "Iterable[str]" = ()) -> Limits:
    """Limits that say only what is hidden. `opened` are the real paths of stores that this command may read."""
    settings = context.settings
    if not settings.confine_secrets:
        return Limits()
    chosen, shown = chosen_paths(settings.confine_hidden, context), chosen_paths(settings.confine_shown, context)
    stores = located((*CREDENTIAL_STORES, *_PROFILES), context.environment)
    lifted = [*shown, *opened]
    stores = [store for store in stores if not innermost(store, lifted)] if lifted else stores
    own = [os.path.realpath(folder) for folder in context.vz_folders]
    for ssh in (store for store in stores if store.endswith("/.ssh") and os.access(store, os.R_OK | os.X_OK)):
        public = [name for name in os.listdir(ssh) if name.endswith(".pub") or name.startswith(PUBLIC_SSH_FILES)]
        shown += [f"{ssh}/{name}" for name in public if not os.path.islink(f"{ssh}/{name}")]
    hidden = tuple(dict.fromkeys([*stores, *chosen, *own]))
    shown = [path for path in shown if not innermost(path, own)] + [context.project or ""]
    if settings.machine:  # inside what it hides, only the policy itself can show something
        said = settings.machine.settings
        shut, spared = chosen_paths(said.confine_hidden, context), chosen_paths(said.confine_shown, context)
        shown = [path for path in shown if path in spared or not innermost(path, shut)]
    return Limits(hidden=hidden, shown=tuple(path for path in shown if path not in hidden and innermost(path, hidden)))


def as_the_sandbox_shows(context: "Context", confinement: "Confinement | None") -> "Context":
    """A line is judged with the variables that it will have, and the judge quotes no hidden file as a script."""

    def is_hidden(path: str) -> bool:
        limits.extend([] if limits else [confinement or hiding(context)])
        return limits[0].hides(path)

    limits: list[Confinement | Limits] = []  # few lines run a script
    return context.replace(
        environment=without_secret_variables(context.environment, context.settings), is_hidden=is_hidden
    )


def located(stores: "Collection[str]", environment: "Mapping[str, str]") -> list[str]:
    """The real paths of those that exist, among stores that are named from the home folder."""
    paths = []
    for home in dict.fromkeys(filter(None, (_home(environment), account_home()))):  # ssh pays no heed to $HOME
        tops = os.listdir(home) if os.access(home, os.R_OK) and os.path.isdir(home) else None
        paths += [f"{home}/{store}" for store in stores if tops is None or store.partition("/")[0] in tops]
    for variable in _MOVED_BY.keys() & environment.keys():
        usual = _MOVED_BY[variable]
        for place in filter(os.path.isabs, environment[variable].split(":")):
            paths += [place + store.removeprefix(usual) for store in stores if is_within(store, usual)]
    return [real for path in paths if os.access(path, os.F_OK) and (real := os.path.realpath(path)) != os.devnull]


def is_variable(entry: str) -> bool:
    """Of an entry in `confine.hidden` or `confine.shown`. Any other is a path, or @ and a socket's name."""
    return entry.replace("*", "_").isidentifier()


def chosen_paths(entries: "Iterable[str]", context: "Context") -> list[str]:
    """A relative path counts in every project, and one in a main checkout counts in its tasks too."""
    project, checkout = context.project, checkout_of_task(context.project)
    paths = [
        entry.replace("~", _home(context.environment), entry.startswith("~")) for entry in entries if _is_path(entry)
    ]
    paths = [os.path.join(project or "", path) for path in paths]
    if project and checkout:
        paths += [project + path.removeprefix(checkout) for path in paths if is_within(path, checkout)]
    return [os.path.realpath(path) for path in paths if os.path.isabs(path)]


def without_secret_variables(environment: "Mapping[str, str]", settings: "Settings") -> dict[str, str]:
    kept = {}
    for name, value in environment.items():
        if is_named(name, settings.confine_hidden):
            continue
        if not is_secret_variable(name, value) or is_named(name, settings.confine_shown):
            kept[name] = value
        elif name.startswith("GIT_CONFIG_"):  # git refuses to run if one of its numbered settings is missing
            kept[name] = without_logins(value)
        elif "://" in value and any(word in name.upper() for word in _NAMES_AN_INDEX):
            kept[name] = without_logins(value)  # with no variable at all, a tool would turn to the public index
    return kept


def without_logins(text: str) -> str:
    """The same, less the user and password of each URL in it."""
    first, *urls = text.split("://")
    return "://".join([first, *(url[url.partition("/")[0].rfind("@") + 1 :] for url in urls)])


def npm_settings(limits: Limits, environment: "Mapping[str, str]") -> str | None:
    """What a hidden ~/.npmrc says besides its logins: it also names the registry."""
    path = f"{_home(environment)}/.npmrc"
    if (
        not os.path.isfile(path)
        or not limits.hides(os.path.realpath(path))
        or "NPM_CONFIG_USERCONFIG" in map(str.upper, environment)
    ):
        return None
    with open(path, "rb") as file:
        lines = os.fsdecode(file.read()).splitlines(keepends=True)
    names = [line.partition("=")[0].strip().rpartition(":")[2] for line in lines]
    return "".join(
        without_logins(line)
        for line, name in zip(lines, names, strict=True)
        if name[:1].isalpha() and line[0] not in "#;" and name not in ("key", "otp") and not is_secret_variable(name)
    )


def _home(environment: "Mapping[str, str]") -> str:
    return os.path.realpath(environment.get("HOME") or os.path.expanduser("~"))


def _is_path(entry: str) -> bool:
    return not is_variable(entry) and not entry.startswith("@")


def is_named(variable: str, entries: "Iterable[str]") -> bool:
    if not entries:
        return False
    from verzeta_cli.shell.globbing import glob_matches

    return any(glob_matches(entry, variable) for entry in entries if is_variable(entry))
