"""What a confined command was refused, as the history keeps it and as its agent is told."""

import os

from verzeta_cli.sandbox.denials import folder_to_add
from verzeta_cli.sandbox.limits import folders_above, innermost
from verzeta_cli.shell.effects import READ, READ_TREE
from verzeta_cli.shell.quoting import quote
from verzeta_cli.text.terminal import visible

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from verzeta_cli.calls import Refusal
    from verzeta_cli.sandbox.sentry import Sentry
    from verzeta_cli.shell.effects import Call

_ASK = "Retrying will not help. If it is needed, ask the user to run: {fix}"
# By kind: the command with which the user allows it, and the words.
_KINDS = {
    "host": ("vz net allow {}", "the sandbox refused a connection to {target}, which is not on its list.{detail}"),
    "browser": ("vz net allow {}", ""),
    "udp": (
        "",
        "the sandbox refused UDP to {target}; only TCP passes, on loopback too.\nAsk the user for `vz config set "
        "net.proxy true` if that was a name lookup, or for `vz config set confine.network false` if UDP is needed.",
    ),
    "socket": ("vz sandbox show {}", f"the sandbox refused the socket {{target}}, which is not the project's.\n{_ASK}"),
    "read": ("vz sandbox show {}", f"the sandbox hides {{target}}.\n{_ASK}"),
    "variable": ("vz sandbox show {}", f"the sandbox keeps the variable {{target}} from commands.\n{_ASK}"),
    "login": (
        "",
        "the sandbox kept the logins and sockets of this line's programs shut, because of `{target}`.\n"
        "Run the program that needs them in a line of its own, with at most filters such as head and grep.",
    ),
    "write": (
        "vz protect add {}",
        "write protection is the likely cause: {target} is outside the project and the temp folders.\n"
        "Retrying will not help. Save in the project, install into a venv, or ask the user to run: {fix}",
    ),
    "guarded": (
        "",
        "{target} guards the agent, so the sandbox keeps it read-only.\n"
        "Make the change in a plain command that names the file, which a person can approve, or leave it to the user.",
    ),
    "restored": ("", "the command changed {target}, which guards the agent. {detail}.\nOnly a person may change that."),
    "memory": (
        "vz config set max_memory_mb MEGABYTES",
        f"the command was killed, since it used more than its limit of {{target}} MB of memory.\n{_ASK}",
    ),
    "processes": (
        "vz config set max_processes NUMBER",
        f"the command was killed, since it had more than its limit of {{target}} processes.\n{_ASK}",
    ),
}
_MOST_OF_A_KIND = 5
_NOT_A_FILE = ("only add regular files", "unsupported file type")  # git, of the device that covers a hidden file
_NOT_THERE = ("ermission denied", "o such file", "not exist", "ENOENT", "EACCES", "not permitted", *_NOT_A_FILE)
_PINNED = ("resource busy", "EBUSY")
_READ_ONLY = ("ead-only file system", "EROFS", "not permitted", *_PINNED)
_LOGIN_FAILED = (
    "denied", "authenti", "authoriz", "credential", "login", "log in", "to sign", "secret key", "host key", "username",
)  # fmt: skip
_FAILED = ("denied", "error", "fatal", "fail", "unable", "not ", "please", "requir", "invalid", "no ")


def refusal(kind: str, target: str, request: int | None = None) -> "Refusal":
    fix = _KINDS[kind][0].format(quote(folder_to_add(target) if kind == "write" else target))
    return {"kind": kind, "target": target, "fix": fix or None, "request": request}


def hints(refusals: "Sequence[tuple[Refusal, str]]") -> str:
    """Each refusal comes with its detail."""
    lines, counts = [], dict.fromkeys(_KINDS, 0)
    if any(each["kind"] == "login" for each, _ in refusals):  # that way out opens nothing for other programs
        refusals = [pair for pair in refusals if pair[0]["kind"] not in ("socket", "read", "variable")]
    for each, detail in refusals:
        kind, fix, request = each["kind"], visible(each["fix"] or ""), each["request"]
        counts[kind] += 1
        if kind == "host" and not detail:
            once = f"`vz approve {request}` (once) or " if request else ""
            detail = f"Have the user run {once}`{fix}` in their own terminal, then retry."
        words = _KINDS[kind][1].format(
            target=visible(each["target"][:300]) or "the path",
            fix=fix,
            detail="\n" * (kind == "host") + visible(detail),
        )
        if words and counts[kind] <= _MOST_OF_A_KIND:
            lines.append(f"vz: {words}\n")
        elif words and counts[kind] == _MOST_OF_A_KIND + 1:
            lines.append("vz: there is more of that kind; see: vz history -n 1 --json\n")
    return "".join(lines)


def seen_in_output(
    sentry: "Sentry", output: bytes, calls: "Sequence[Call]", has_failed: bool
) -> "Iterator[tuple[str, str]]":
    """The kind and target of the refusals that the kernel does not report. They are guessed from English messages."""
    sandbox, limits, text = sentry.sandbox, sentry.limits, os.fsdecode(output)
    lines = [line for line in text.splitlines() if any(sign in line for sign in (*_NOT_THERE, *_READ_ONLY))]
    read = [path for call in calls for each in call.accesses if each.kind in (READ, READ_TREE) for path in each.places]
    for path in (path for path in limits.hidden if os.path.lexists(path)):
        is_read = any(innermost(each, [path]) and limits.hides(each) for each in read)
        is_missed = has_failed or not path.endswith("/.netrc")  # wget complains of it at every start
        if is_read or (is_missed and _is_named(path, limits.project, lines, _NOT_THERE)):
            yield "read", path
    for path in limits.read_only:
        pinned = folders_above(path, limits.project or "")
        if _is_named(path, limits.project, lines, _READ_ONLY) or any(
            _is_named(folder, limits.project, lines, _PINNED) for folder in pinned
        ):
            yield "guarded", path
    written = " ".join(call.text for call in calls)
    for name in sandbox.withheld:
        if f"${name}" in written or f"${{{name}" in written or (has_failed and name in text):
            yield "variable", name
    complaints = [line for line in text.lower().splitlines() if has_failed or any(sign in line for sign in _FAILED)]
    if sandbox.kept_shut and any(sign in line for line in complaints for sign in _LOGIN_FAILED):
        yield "login", sandbox.kept_shut
    elif sandbox.npm_settings is not None and any(sign in text for sign in ("E401", "ENEEDAUTH", "FETCH_401")):
        yield "read", os.path.realpath(f"{sandbox.environment.get('HOME')}/.npmrc")


def _is_named(path: str, project: str | None, lines: list[str], signs: tuple[str, ...]) -> bool:
    name = path.removeprefix(f"{project}/")
    ends = [line.partition(name)[2] for line in lines if name in line and any(sign in line for sign in signs)]
    return any(not (end[:1].isalnum() or end.startswith((".", "_", "-"))) for end in ends)
