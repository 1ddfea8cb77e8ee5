"""What a host's `hook` and `shell` modules give to the shared code, and get from it."""

from verzeta_cli.calls import BY_HOST, Caller, ToolCall

# A hook's answers. PASS says nothing, so that the host's own rules and prompts still apply.
PASS, APPROVE, PROMPT, BLOCK = "pass", "approve", "prompt", "block"

# A host's to-do lists, plans and questions, which touch nothing.
BOOKKEEPING = ""

WITH_SHELL, AFTER = "--with-shell", "--after"  # the hook's options

# When a command goes on from the hook to vz's shell.
IF_WIRED = "if-wired"  # the hook was called with --with-shell
IF_CONFINED = "if-confined"  # and the kernel is to confine it: the way there makes the host prompt more
SURELY, NEVER = "surely", "never"

DEADLINE, AFTER_DEADLINE = 600, 20  # the seconds that a host is told to wait for the hook before a call, and after one

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Protocol

    from verzeta_cli.hosts.toolbox import Toolbox

    Json = dict[str, Any]

    # Either may also have `environment_of(environment)`, if commands are to get another than the host gave.
    class HookAdapter(Protocol):
        """It may also have a `DEADLINE` of its own, and `tokens_used(call)`, which reads the host's transcript."""

        TOOLS: Toolbox

        def read_call(self, payload: Json) -> "HostCall":
            """Any exception denies the call."""

        def write_answer(self, answer: str, reason: str, call: "HostCall | None") -> Json | None:
            """The JSON for stdout, if any. `call` is None when the payload could not be read."""

    class ShellAdapter(Protocol):
        """It may also have `as_the_hook_saw_it(command)`, if the host adds to a command after its hook."""

        def unwrap(self, call: ToolCall) -> bool:
            """Set `call.input` to the model's command, and `call.wrapped` to what bash must run for it.

            False: the whole text is a hook or server that the user registered, and the real bash runs it as it is.
            Raises `unknown_wrapper()` for anything else.
            """


class HostCall(ToolCall):
    """A host's tool call, in vz's terms. Its `timeout` is what the model asked its host for."""

    as_shell = True
    run_by = BY_HOST
    reaches_shell = IF_WIRED
    needs_person = False  # the tool waits for an answer
    is_at_prompt = False  # the hook has let it pass, and now the host is about to ask its user
    started_in: str | None = None  # the host's own folder, if the payload shows it

    def __init__(self, tool: str, input: str, cwd: str, payload: "Json") -> None:
        super().__init__(input, tool)
        self.cwd = cwd
        self.payload = payload


def pre_tool_use(decision: str | None, reason: str | None = None, **more: object) -> "Json":
    """An answer in the shape that Claude Code brought in, and that other hosts took over."""
    fields = {"permissionDecision": decision, "permissionDecisionReason": reason, **more}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse"} | {k: v for k, v in fields.items() if v is not None}}


def as_adapted(adapter: object, caller: Caller) -> Caller:
    adapt = getattr(adapter, "environment_of", None)
    return caller.replace(environment=adapt(caller.environment)) if adapt else caller


def unwrap_nothing(host: str, call: ToolCall) -> bool:
    if call.is_script or call.bash_options or call.arguments[1:]:
        raise unknown_wrapper(host)
    return True


def unknown_wrapper(host: str) -> Exception:
    from verzeta_cli.errors import REFUSED, VzError
    from verzeta_cli.hosts import arrivals

    arrivals.note(host.split()[0].lower(), arrivals.UNKNOWN_WRAPPER)
    return VzError(
        f"refused; nothing was run. This call does not have the form in which {host} is known to pass a command, so it "
        "cannot be judged. Retrying will not help. Ask the user to run: vz doctor",
        REFUSED,
    )
