"""Tools that build and tear down whole stacks of infrastructure."""

from verzeta_cli.policy.rules import Use
from verzeta_cli.policy.rules.verbs import changes_nothing, find_phrase
from verzeta_cli.policy.secret_names import is_secret_variable
from verzeta_cli.policy.verdict import REMOTE, RISKY, Finding, Rule

DESTROY = Rule(
    "infrastructure.destroy",
    RISKY,
    REMOTE,
    "This tears down live infrastructure, with the data in it",
    "Show what would go (`terraform plan -destroy`, `pulumi preview`) and leave the rest to the user.",
    matches=("terraform destroy", "tofu -chdir=infra apply -destroy", "pulumi destroy --yes", "cdk destroy"),
    misses=("terraform plan -destroy", "terraform destroy -help", "pulumi destroy --preview-only"),
)
APPLY = Rule(
    "infrastructure.apply",
    RISKY,
    REMOTE,
    "Applying a plan destroys whatever it replaces or no longer lists",
    "Show the changes (`terraform plan`, `pulumi preview`) and leave applying them to the user.",
    matches=("terraform apply -auto-approve", "pulumi up --yes"),
    misses=("terraform plan -out apply", "pulumi preview"),
)

_TERRAFORM = {DESTROY: "destroy, state rm, state push, workspace delete", APPLY: "apply, taint, force-unlock"}
_SERVERLESS = {DESTROY: "remove"}
_STACK_TOOLS = {
    "terraform": _TERRAFORM,
    "tofu": _TERRAFORM,
    "terragrunt": {DESTROY: "destroy*, run* destroy, state rm", APPLY: "apply*, run* apply"},
    "pulumi": {DESTROY: "destroy, down, stack rm, state delete", APPLY: "up, update"},
    "cdk": {DESTROY: "destroy"},
    "cdktf": {DESTROY: "destroy"},
    "sam": {DESTROY: "delete"},
    "serverless": _SERVERLESS,
    "sls": _SERVERLESS,
    "sst": _SERVERLESS,
    "vagrant": {DESTROY: "destroy"},
}


def check(use: Use) -> Finding | None:
    # Terragrunt puts terraform's own arguments after `--`.
    args = [arg for arg in use.args if arg != "--"] if use.program == "terragrunt" else use.args
    if changes_nothing(args):
        return None
    for rule, phrases in _STACK_TOOLS[use.program].items():
        if find_phrase(args, phrases):
            return use.finding(DESTROY if "-destroy" in args or "--destroy" in args else rule)
    if use.program in ("terraform", "tofu", "terragrunt") and _unmasks_values(args):
        from verzeta_cli.policy.leaks import is_seen
        from verzeta_cli.policy.rules.secrets import PRINT_FROM_SERVICE

        return use.finding(PRINT_FROM_SERVICE) if is_seen(use.call) else None
    return None


def _unmasks_values(args: list[str]) -> bool:
    """Terraform masks sensitive values in its listings, but not in JSON, in the raw state, or when asked by name."""
    words = [arg for arg in args if not arg.startswith("-")]
    if words in (["output"], ["show"]):
        return "-json" in args or "--json" in args
    return words == ["state", "pull"] or (words[:1] == ["output"] and is_secret_variable(words[-1]))
