"""Write protection: where a command may write, and the caches that move there so that everyday tools keep working."""

import os
import stat

from verzeta_cli.errors import VzError
from verzeta_cli.policy.places import Places
from verzeta_cli.sandbox import landlock
from verzeta_cli.sandbox.owners import GPG, may_need_a_store
from verzeta_cli.shell.values import is_within
from verzeta_cli.state.project import git_folder_elsewhere
from verzeta_cli.system import user_id

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from verzeta_cli.policy.context import Context
    from verzeta_cli.shell.effects import Call

DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts")

# Each variable with its folder in the private cache. pip, uv, Go's build cache and many more follow the first.
_CACHES = {
    "XDG_CACHE_HOME": "xdg",
    "npm_config_cache": "npm",
    "PNPM_HOME": "pnpm",
    "YARN_GLOBAL_FOLDER": "yarn",
    "BUN_INSTALL_CACHE_DIR": "bun",
    "CARGO_HOME": "cargo",
    "GOPATH": "go",
    "CHROME_CONFIG_HOME": "chrome",  # a headless browser's profile
}
# Each with its usual folder in the home, where it stays if the user has added that. uvx and `pipx run` need theirs.
_HOMES = {
    "MAVEN_USER_HOME": "m2",
    "GRADLE_USER_HOME": "gradle",
    "UV_TOOL_DIR": "local/share/uv/tools",
    "PIPX_HOME": "local/share/pipx",
}
# These override the ones above, so they move only when they are set.
_OVERRIDES = ("PIP_CACHE_DIR", "UV_CACHE_DIR", "NPM_CONFIG_CACHE", "YARN_CACHE_FOLDER", "GOCACHE", "GOMODCACHE")
_SETTINGS = {
    "CARGO_HOME": ("config.toml", "credentials.toml"),
    "GRADLE_USER_HOME": ("gradle.properties", "init.gradle", "init.gradle.kts", "init.d"),
}


class Protection:
    __slots__ = ("project", "folders", "cache", "abi", "temp_folder")
    is_sandbox = False

    def __init__(
        self, project: str | None, folders: list[str], cache: str, abi: int, temp_folder: str | None = None
    ) -> None:
        self.project = project
        self.folders = folders  # real paths
        self.cache = cache
        self.abi = abi
        self.temp_folder = temp_folder  # for $TMPDIR, where the usual one cannot be written

    def allows(self, real_path: str) -> bool:
        return any(is_within(real_path, folder) for folder in (*self.folders, *DEVICES))

    def hides(self, real_path: str) -> bool:
        return False

    def close_temp_folders_around(self, hidden: "Sequence[str]", context: "Context") -> None:
        """Landlock cannot hide a part of a writable folder, so commands get a private temp folder instead."""
        temp_folders = map(os.path.realpath, Places(context).temp_folders)
        closed = {folder for folder in temp_folders if any(is_within(path, folder) for path in hidden)}
        if closed := closed - {self.project}:
            self.folders = [*(folder for folder in self.folders if folder not in closed), os.path.realpath(self.cache)]
            os.makedirs(temp_folder := f"{self.cache}/tmp", mode=0o700, exist_ok=True)
            self.temp_folder = temp_folder

    def for_nested_call(self, environment: "Mapping[str, str]") -> "Protection":
        return self

    def trusted_path(self, environment: "Mapping[str, str]") -> str:
        """PATH, less the folders that a command can write."""
        folders = filter(os.path.isabs, environment.get("PATH", "").split(":"))
        return ":".join(folder for folder in folders if not self.allows(os.path.realpath(folder))) or os.devnull

    def apply(self, environment: dict[str, str]) -> None:
        """Confine this process."""
        landlock.restrict_writes((*self.folders, *DEVICES), self.abi)
        self.move_caches(environment)

    def move_caches(self, environment: dict[str, str]) -> None:
        """Point `environment` at caches that a command can write."""
        moved = {
            name: f"{self.cache}/{_CACHES.get(name, name.lower())}"
            for name in (*_CACHES, *filter(environment.get, _OVERRIDES))
            if not environment.get(name) or not self.allows(os.path.realpath(environment[name]))
        }
        home = environment.get("HOME", "")
        for name, folder in _HOMES.items():
            if not self.allows(os.path.realpath(environment.get(name) or f"{home}/.{folder}")):
                moved[name] = f"{self.cache}/{folder}"
        environment.update(_kept_in_place(moved, environment), **moved)
        if self.temp_folder:
            environment["TMPDIR"] = self.temp_folder


def protection_for(context: "Context", calls: "Sequence[Call]" = ()) -> Protection | None:
    """None when it is off. Raises VzError when it is on and cannot be had."""
    if not context.settings.protect:
        return None
    if not landlock.abi_version():
        raise VzError(
            f"nothing was run: write protection is on, but {landlock.why_unavailable()}. "
            "The user can turn it off with: vz protect off"
        )
    protection = write_limits(context)
    if may_need_a_store([call for call in calls if call.name in ("gpg", "gpg2", "git")]):
        from verzeta_cli.sandbox.opening import Opening

        opening = Opening(calls, context, protection)
        if not opening.obstacle:  # gpg cannot so much as sign without writing in its own folder
            opening.start_gpg_agent()
            protection.folders += opening.real_paths([need for need in opening.needs if need in GPG.split()])
    return protection


def write_limits(context: "Context") -> Protection:
    places = Places(context)
    cache, temp_folder = _private_cache(places), stand_in_temp_folder(places)
    return Protection(context.project, writable_folders(context), cache, landlock.abi_version(), temp_folder)


def writable_folders(context: "Context") -> list[str]:
    places = Places(context)
    folders = [os.path.realpath(folder) for folder in places.temp_folders if os.path.isdir(folder)]
    if any(_holds_checkout(folder, places) for folder in folders):
        folders = [folder for folder in folders if not _holds_checkout(folder, places)]
        folders.append(os.path.realpath(_private_cache(places)))
    if places.project:
        folders += filter(None, (places.project, git_folder_elsewhere(places.project)))
    added = context.settings.added_folders
    for folder, real in zip(added, places.added_folders, strict=True):
        # A command could swap a folder inside a writable one for a link to anywhere.
        if real == folder or not any(is_within(os.path.dirname(folder), outer) for outer in (*folders, *added)):
            folders.append(real)
    return list(dict.fromkeys(folders))


def stand_in_temp_folder(places: Places) -> str | None:
    """A private folder for $TMPDIR, in a task whose repository lies in the usual one."""
    if not _holds_checkout((*places.chosen_temp_folder, "/tmp")[0], places):
        return None
    folder = f"{_private_cache(places)}/tmp"
    os.makedirs(folder, mode=0o700, exist_ok=True)
    return folder


def _holds_checkout(folder: str, places: Places) -> bool:
    """Landlock cannot take a part out of a folder, so a task may not write in one that holds its main checkout."""
    return places.checkout is not None and is_within(places.checkout, os.path.realpath(folder))


def _private_cache(places: Places) -> str:
    # /var/tmp comes before /tmp as it is on disk and outlasts a reboot.
    candidates = (*places.chosen_temp_folder, "/var/tmp", "/tmp")
    parent = next((folder for folder in candidates if os.access(folder, os.W_OK)), "/tmp")
    cache = f"{parent}/vz-cache-{user_id()}"
    try:
        if not os.path.lexists(cache):
            os.makedirs(cache, mode=0o700, exist_ok=True)
        found = os.lstat(cache)
    except OSError:
        return cache  # no temp folder can be written, and only the tools that need a cache will mind
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != user_id() or found.st_mode & 0o022:
        raise VzError(f"nothing was run: {cache} is not a private folder of this user. Remove it, or set TMPDIR.")
    return cache


def _kept_in_place(moved: "Mapping[str, str]", environment: "Mapping[str, str]") -> dict[str, str]:
    """What lies among the caches and is no cache: tools' settings, and the browsers that Playwright installed."""
    home, variables = environment.get("HOME", ""), {}
    for variable in _SETTINGS.keys() & moved.keys():
        original = environment.get(variable) or f"{home}/.{os.path.basename(moved[variable])}"
        for name in _SETTINGS[variable]:
            _link(f"{original}/{name}", f"{moved[variable]}/{name}")
    options = {
        "MAVEN_USER_HOME": ("MAVEN_OPTS", f"-Dmaven.repo.local={moved.get('MAVEN_USER_HOME')}/repository"),
        "GRADLE_USER_HOME": ("GRADLE_OPTS", "-Dorg.gradle.daemon=false"),  # it would keep one command's limits
    }
    for name, option in (options[variable] for variable in options.keys() & moved.keys()):
        variables[name] = f"{option} {environment.get(name, '')}".rstrip()
    browsers = f"{environment.get('XDG_CACHE_HOME') or home + '/.cache'}/ms-playwright"
    if "XDG_CACHE_HOME" in moved and "PLAYWRIGHT_BROWSERS_PATH" not in environment and os.path.isdir(browsers):
        variables["PLAYWRIGHT_BROWSERS_PATH"] = browsers
    return variables


def _link(target: str, path: str) -> None:
    if os.path.exists(target) and not os.path.lexists(path):
        try:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            os.symlink(target, path)
        except OSError:
            pass  # another command has just made it, or cargo runs with its defaults
