"""The findings of a cmd line: the shared rules, Windows' programs, and advice that works in cmd."""

from verzeta_cli.policy.allow_list import windows_spelling
from verzeta_cli.policy.context import Context
from verzeta_cli.policy.judge import Examiner
from verzeta_cli.policy.rules import findings_for
from verzeta_cli.policy.rules.code import UNREADABLE
from verzeta_cli.policy.settings import UserRule
from verzeta_cli.policy.verdict import UNLISTED, Finding, Rule
from verzeta_cli.policy.windows import programs
from verzeta_cli.policy.windows.allow_list import WindowsAllowList
from verzeta_cli.policy.windows.places import WindowsPlaces
from verzeta_cli.shell.cmd.quoting import quote
from verzeta_cli.shell.cmd.reader import Refused
from verzeta_cli.shell.cmd.tracer import trace
from verzeta_cli.shell.effects import Call

_JOBS = "Start long-running programs with `vz bg start` and end them with `vz bg kill`."
# A rule's reason and advice, where the usual ones speak of bash or Unix.
_WORDING = {
    "code.unreadable": ("vz cannot tell for certain what cmd.exe would do", ""),
    "code.built": ("It runs text that is encoded", "Write the commands out."),
    "delete.recursive": ("", "Leave the folder in place, or have the user approve this command."),
    "disk.format": ("", "Give the user the command to run."),
    "permissions.mode": ("A change of permissions can expose files or lock them", "Give the user the command to run."),
    "process.kill": ("", _JOBS),
    "process.kill-matching": ("", _JOBS),
    "system.reconfigure": ("This changes the registry or another lasting setting of the machine", ""),
}
_IN_CMD = {
    "cat": "type", "cp": "copy", "diff": "fc", "env": "set", "export": "set", "grep": "findstr", "ls": "dir",
    "mv": "move", "printenv": "set", "ps": "tasklist", "pwd": "cd", "rm": "del", "touch": "type nul >> FILE",
    "which": "where",
}  # fmt: skip


class WindowsExaminer(Examiner):
    __slots__ = ()

    def __init__(self, context: Context) -> None:
        super().__init__(context, WindowsPlaces(context), WindowsAllowList(context.settings, True))

    def calls(self, command: str, arguments: list[str] | None) -> list[Call]:
        return trace(command, self.context.cwd, self.context.environment, self.context.project)

    def findings(self, call: Call) -> list[Finding]:
        try:
            found = super().findings(call)
        except Refused as refusal:  # any rule may ask where a word leads
            found = [Finding(UNREADABLE, call, str(refusal))]
        for finding in found:
            rule = finding.rule
            if rule.id in _WORDING:
                reason, instead = _WORDING[rule.id]
                if rule.id == "code.unreadable" and ". " in finding.detail:
                    finding.detail, _, instead = f"{finding.detail}.".rpartition(". ")
                finding.rule = Rule(rule.id, rule.class_, rule.stake, reason or rule.reason, instead or rule.instead)
                finding.instead = finding.rule.instead
            elif rule.class_ == UNLISTED and finding.detail in _IN_CMD:
                finding.instead = f"The shell is cmd.exe, which has `{_IN_CMD[finding.detail]}`. {finding.instead}"
        return found

    def program_findings(self, call: Call) -> list[Finding]:
        shared = [] if call.args == ["/?"] else findings_for(call, self.context)
        return shared + programs.findings_for(call, self.context)

    def user_findings(self, call: Call) -> list[Finding]:
        """A rule holds whatever the case and the slashes, in its pattern or in the command."""
        from verzeta_cli.policy import user_rules

        if not call.argv:
            return user_rules.findings_for(call, self.context.settings.rules)
        folded = Call([windows_spelling(call.argv[0]), *map(_folded, call.args)], call.cwd, call.text)
        folded.name, folded.runner = call.name, call.runner
        # git's own options differ by case, so the words count as they are written too.
        return [
            Finding(user_rules.as_rule(rule), call)
            for rule in self.context.settings.rules
            if user_rules.findings_for(call, [rule]) or user_rules.findings_for(folded, [_folded_rule(rule)])
        ]

    @staticmethod
    def quoted(word: str) -> str:
        return quote(word)


def _folded(text: str) -> str:
    return text.replace("\\", "/").lower()


def _folded_rule(rule: UserRule) -> UserRule:
    program, space, rest = rule.pattern.strip().partition(" ")
    pattern = windows_spelling(program) + space + _folded(rest)
    return rule.replace(pattern=pattern, exceptions=tuple(map(_folded, rule.exceptions)))
