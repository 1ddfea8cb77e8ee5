"""A store opens for a line that holds only its owners and plain filters, since all of a line shares one sandbox."""

import os

from verzeta_cli.policy.rules.git_syntax import read_command
from verzeta_cli.policy.secret_names import CREDENTIAL_STORES
from verzeta_cli.sandbox import owners
from verzeta_cli.sandbox.git_settings import read_settings, run_outside, runs_a_program
from verzeta_cli.sandbox.limits import innermost
from verzeta_cli.sandbox.secrets import located
from verzeta_cli.shell.effects import WRITE
from verzeta_cli.shell.values import FOUND, is_glob, is_known
from verzeta_cli.state.project import project_around
from verzeta_cli.system import user_id

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from verzeta_cli.policy.context import Context
    from verzeta_cli.sandbox.protection import Protection
    from verzeta_cli.shell.effects import Call

_BUILTINS = frozenset("cd pushd popd echo printf true false : test [ set exit pwd export time".split())
_FILTERS = frozenset(
    "cat head tail grep egrep fgrep wc sort uniq cut tr tee jq column nl tac paste fold sleep date ls which".split()
)
_UNSAFE_FILTER_WORDS = ("--compress-program", "--files0-from", "--rawfile", "--slurpfile")
_SSH_PROGRAMS = ("proxycommand", "localcommand", "hostscommand", "provider")
_PLAIN_GIT_VERBS = frozenset(
    "add rm mv status diff log show branch rev-parse rev-list merge-base ls-files describe checkout switch stash "
    "restore reset".split()
)
_HARMLESS_VARIABLES = (
    "NO_COLOR", "LANG", "LC_", "TZ", "CI", "HUSKY", "SKIP", "GIT_AUTHOR_", "GIT_COMMITTER_", "GH_REPO", "AWS_PROFILE",
    "AWS_REGION", "AWS_DEFAULT_", "DOCKER_BUILDKIT", "COMPOSE_PRO", "PGHOST", "PGUSER", "PGDATABASE", "PGPASSWORD",
)  # fmt: skip


class Opening:
    """What a line's programs need. Where `obstacle` says what else is in the line, they get none of it."""

    def __init__(self, calls: "Sequence[Call]", context: "Context", protection: "Protection") -> None:
        self.context = context
        self.is_writable = protection.allows
        # An owner starts ssh or a credential helper by name, and an agent can put either into `.venv/bin`.
        self.environment = {**context.environment, "PATH": protection.trusted_path(context.environment)}
        self.runs_git = owners.runs_git(calls)
        self.git_settings = dict(read_settings(context.project or "/", self.environment)) if self.runs_git else {}
        self.needs = " ".join(map(self._needs_of, calls)).split()
        if "+.gnupg" in self.needs:  # gpg would make it, but cannot write beside it
            os.makedirs(self.environment.get("GNUPGHOME") or f"{self.environment.get('HOME', '')}/.gnupg", 0o700, True)
        self.paths = self.real_paths(self.needs)
        self.writable = self.real_paths([need for need in self.needs if need.startswith("+")])
        self.prefixes = tuple(need[1:] for need in self.needs if need.startswith("$"))
        self.obstacle = next((call.text for call in calls if not self._is_plain(call)), None)

    def start_gpg_agent(self) -> None:
        """Started by the command, it would live on as a job, and in the sandbox."""
        if "+.gnupg" in self.needs:
            run_outside(["gpgconf", "--launch", "gpg-agent"], self.environment)

    def real_paths(self, needs: list[str]) -> list[str]:
        environment, needs = self.context.environment, [need.removeprefix("+") for need in dict.fromkeys(needs)]
        runtime = environment.get("XDG_RUNTIME_DIR") or f"/run/user/{user_id()}"
        paths = [f"{runtime}/{need[1:]}" if need[0] == "%" else need for need in needs if need[0] in "%/"]
        for address in (environment.get(need[1:], "") for need in needs if need[0] == "@"):
            paths.append(address.removeprefix("unix://").removeprefix("unix:path=").partition(",")[0])
        folders = [need for need in needs if need[0] not in "%/@$"]
        # A store may be a link that leads out of its folder.
        stores = located(folders + [each for each in CREDENTIAL_STORES if innermost(each, folders)], environment)
        return stores + [os.path.realpath(path) for path in paths if os.path.isabs(path)]

    def _needs_of(self, call: "Call") -> str:
        if call.name != "git":
            return owners.OWNERS.get(owners.owner_of(call) or "", ("", ""))[0]
        command, settings = read_command(call.args, call), self.git_settings
        needs = owners.GIT_REMOTE if command.name in owners.GIT_REMOTE_VERBS else ""
        is_asked = any(arg.startswith(("-S", "--gpg-sign", "--verify")) or arg == "--sign" for arg in command.args)
        is_asked |= command.options("-m -F -C -c").has(*(("-s", "-u", "-v") if command.name == "tag" else ("-S",)))
        is_usual = any(key.endswith(".gpgsign") and value != "false" for key, value in settings.items())
        if command.name in owners.GIT_SIGNING_VERBS and (is_asked or is_usual or command.name.startswith("verify")):
            needs += f" {owners.SSH if settings.get('gpg.format') == 'ssh' else owners.GPG}"
        return needs

    def _is_plain(self, call: "Call") -> bool:
        if call.script is not None or call.is_function or call.runner or call.doubts:
            return False
        if not all(self._is_harmless(name, call) for name in call.variables):
            return False
        for access in call.accesses:
            if not all(is_known(path) and FOUND not in path and not self._is_opened(path) for path in access.places):
                return False
            if access.kind == WRITE and any("/.git/" in path for path in access.places):
                return False
        if not call.argv or call.argv[0] in _BUILTINS:
            return _is_plain_builtin(call)
        if not self._is_installed(call) or any(map(self._is_opened, self._paths_named(call))):
            return False
        if owner := owners.owner_of(call):
            return not _is_misused(owner, call) and (owner != "git" or self._is_plain_git(call))
        if call.name in ("vz", "env", "timeout"):  # what these start is a call of its own
            return bool(call.steps)
        if call.name == "sed":  # it can run programs and read files, so only as a way to pick lines by number
            return len(call.args) == 2 and call.args[0] == "-n" and not call.args[1].strip("0123456789,$p;")
        is_unsafe = _reads_variables(call) or any(arg.startswith(_UNSAFE_FILTER_WORDS) for arg in call.args)
        return call.name in _FILTERS and not is_unsafe

    def _is_harmless(self, variable: str, call: "Call") -> bool:
        is_shells_own = not call.argv and variable not in self.context.environment and variable != "BASH_CMDS"
        return is_shells_own or variable.startswith(_HARMLESS_VARIABLES)

    def _is_plain_git(self, call: "Call") -> bool:
        """Only the project's own repository has guarded hooks and settings. A push to a folder runs that one's."""
        command = read_command(call.args, call)
        operands = command.options("-o --push-option -t -m").operands
        if any(runs_a_program(*pair) or pair[0].startswith(("url.", "remote.")) for pair in command.settings.items()):
            return False
        if command.name != "clone" and not (
            is_known(command.folder) and project_around(command.folder) == self.context.project
        ):
            return False
        if command.name == "remote" and operands[:1] in (["add"], ["set-url"]):
            return _is_far(operands[-1])
        if command.name == "push":
            name, start = (operands[0], f"remote.{operands[0]}.") if operands else ("", "remote.")
            urls = [url for key, url in self.git_settings.items() if key.startswith(start) and key.endswith("url")]
            is_folder = name and (
                not is_known(name) or any(os.path.lexists(call.locate(name + end)) for end in ("", ".git"))
            )
            return all(map(_is_far, urls)) if urls else _is_far(name) or not (is_folder or "/" in name)
        return command.name in owners.GIT_REMOTE_VERBS | owners.GIT_SIGNING_VERBS | _PLAIN_GIT_VERBS

    def _is_installed(self, call: "Call") -> bool:
        """Whether the program is one that no command can have written."""
        name, folders = call.argv[0], self.context.environment.get("PATH", "").split(":")
        places = [call.locate(os.path.join(folder, name)) for folder in ([""] if "/" in name else folders)]
        found = next((path for path in places if is_known(path) and os.access(path, os.X_OK)), None)
        if found is None:
            return is_known(name) and "/" not in name
        return not any(self.is_writable(os.path.realpath(path)) for path in (found, os.path.dirname(found)))

    def _paths_named(self, call: "Call") -> "Iterator[str]":
        """What its words may stand for. Naming a key to log in with is no use of the key."""
        for before, word in zip(call.argv, call.args, strict=False):
            if before == "-i" or call.name in ("ssh", "ssh-add") or not is_known(word) or word == ".":
                continue
            for text in {word, word.rpartition("=")[2].removeprefix("@").removeprefix("file://")} - {""}:
                path = call.locate(os.path.expanduser(text))
                while is_glob(word) and any(mark in path for mark in "*?["):
                    path = os.path.dirname(path)
                if is_known(path) and path != "/":
                    yield os.path.realpath(path)

    def _is_opened(self, path: str) -> bool:
        """Or is a folder above something that is."""
        return bool(innermost(path, self.paths)) or any(
            innermost(store, [path]) and os.path.exists(store) for store in self.paths
        )


def _is_far(url: str) -> bool:
    return ":" in url and not url.startswith(("file:", "/", ".")) and is_known(url.partition(":")[0])


def _is_plain_builtin(call: "Call") -> bool:
    """One that neither prints the variables nor sets any that the line does not show."""
    if call.name == "set":
        return bool(call.args) and all(arg == "pipefail" or not arg.strip("-+euxo") for arg in call.args)
    if call.name == "export":
        return bool(call.args) and all("=" in arg for arg in call.args)
    return call.argv[:2] != ["printf", "-v"]


def _is_misused(owner: str, call: "Call") -> bool:
    words = {arg.partition("=")[0] for arg in call.args}
    if owner == "rsync" and any(arg.partition(" ")[0] == "ssh" and "-F" not in arg for arg in call.args):
        words.discard("-e")
    if any(words.issuperset(tell.split()) for tell in owners.OWNERS[owner][1].split("|") if tell):
        return True
    is_ssh = owners.OWNERS[owner][0] == owners.SSH
    return _reads_variables(call) or (is_ssh and any(word in " ".join(call.args).lower() for word in _SSH_PROGRAMS))


def _reads_variables(call: "Call") -> bool:
    is_jq = call.name == "jq" or any(arg.startswith(("--jq", "-q")) for arg in call.args if call.name == "gh")
    return is_jq and any("env" in arg.lower() for arg in call.args)
