"""The client of any hosted service, known to vz or not: destroying, acting for others and printing secrets."""

import os

from verzeta_cli.policy.rules import Use
from verzeta_cli.policy.rules.actions import DESTROYING, Action, parts_of
from verzeta_cli.policy.rules.verbs import changes_nothing, find_phrase
from verzeta_cli.policy.verdict import REMOTE, RISKY, Finding, Rule
from verzeta_cli.shell.values import is_within

DESTROY = Rule(
    "service.destroy",
    RISKY,
    REMOTE,
    "By its words this destroys, revokes or mirrors over something that a service holds, where there is no undo",
    "List or describe it, or use a dry run, and give the user the command that does it.",
    matches=("npx queuectl topics delete orders", "npx kafka-topics --delete --topic a", "celery -A app purge"),
    misses=("npx queuectl topics list", "npx notetool add delete", "npx queuectl purge --dry-run", "npx tool clean"),
)
CLOUD_DELETE = Rule(
    "infrastructure.cloud-delete",
    RISKY,
    REMOTE,
    "This deletes something in a cloud account, where there is no undo",
    "List or describe it, and give the user the command that deletes it.",
    matches=("aws --region x s3 rb s3://demo", "gcloud sql instances delete demo", "az group delete -n demo"),
    misses=("aws s3 ls", "aws s3 rm s3://demo/a --dryrun", "az vm show --name delete", "aws ec2 delete-vpc help"),
)
FORGE_DELETE = Rule(
    "forge.delete",
    RISKY,
    REMOTE,
    "This deletes a repository, a release or other data on the server for everyone",
    "Tell the user what should be deleted; closing an issue or a pull request can be undone.",
    matches=("gh repo delete acme/demo --yes", "gh release delete v1.0", "gh api -X DELETE repos/acme/demo"),
    misses=("gh release list", "gh repo delete --help", "gh issue create --title delete", "gh api repos/acme/demo"),
)
MERGE = Rule(
    "service.merge",
    RISKY,
    REMOTE,
    "Merging a pull request changes a shared branch for everyone, and may deploy it",
    "Leave the pull request open, and tell the user that it is ready.",
    matches=("gh pr merge 12 --squash", "glab mr merge 3", "gh api -X PUT repos/acme/demo/pulls/1/merge"),
    misses=("gh pr create --title merge", "gh pr view 12 --json mergeable", "gh pr merge 12 --disable-auto"),
)
DEPLOY = Rule(
    "service.deploy",
    RISKY,
    REMOTE,
    "This deploys, so other people get the change at once",
    "Build it or use a dry run, and leave the deployment to the user.",
    matches=(
        "vercel --prod",
        "npx wrangler deploy",
        "gcloud run deploy web",
        "railway up",
        "gh workflow run deploy.yml",
    ),
    misses=(
        "wrangler deploy --dry-run",
        "vercel ls",
        "gcloud deploy releases list",
        "gh repo deploy-key list",
        "gh workflow run ci.yml",
    ),
)
TAKE_DOWN = Rule(
    "service.take-down",
    RISKY,
    REMOTE,
    "This stops a machine or a service in a cloud account, so whoever uses it is cut off",
    "Describe it or read its logs, and give the user the command that stops it.",
    matches=("gcloud compute instances stop web", "az vm deallocate -n web", "heroku ps:scale web=0"),
    misses=("gcloud compute instances start web", "heroku ps:scale web=2", "supabase stop", "aws logs stop-query"),
)
MAKE_PUBLIC = Rule(
    "service.make-public",
    RISKY,
    REMOTE,
    "This makes something public, and what others have seen cannot be taken back",
    "Keep it private or a draft, and leave opening it to the user.",
    matches=("gh repo create demo --public", "aws s3 cp a s3://demo --acl public-read", "gh release create v1"),
    misses=("gh repo create demo --private", "gh repo list --visibility public", "gh release create v1 --draft"),
)

FORGES = ("gh", "glab")
_CLOUDS = (
    "aws gcloud gsutil bq az doctl eksctl heroku fly flyctl vercel netlify wrangler firebase railway supabase".split()
)
_LEFT_TO_STACK_RULES = ("pulumi", "cdk", "cdktf", "sam", "serverless", "sls", "sst")
_DRY_RUNS = ("--simulate", "--noop", "--preview", "--validate-only", "--generate-cli-skeleton", "--plan-only")
_MIRRORING = ("sync", "rsync", "mirror")
# The few commands whose words do not say what they do.
_UNTELLING = {
    DESTROY: {
        "rclone": "sync, bisync, move, moveto, dedupe, cleanup",
        "aws": "* close-account, ec2 release-*",
        "heroku": "pg:copy, pg:push",
        "deck": "sync, gateway sync",
        "stripe": "refunds create",
        "dnscontrol": "push",
        "supabase": "migration down",
        "borg": "compact, recreate",
    },
    DEPLOY: {
        "railway": "up, down",
        "az": "** up",
        "aws": "lambda update-function-code",
        "wrangler": "publish, pages publish",
        "fastly": "compute publish, service-version activate",
        "mkdocs": "gh-deploy",
        "quarto": "publish",
        "supabase": "db push",
        "eas": "submit, update",
        "amplify": "push, publish",
        "fastlane": "deliver, supply, pilot upload",
    },
    MAKE_PUBLIC: {"ngrok": "http, tcp", "mc": "anonymous set public, anonymous set download"},
}
_DEPLOYING_WITH_NO_VERB = ("vercel", "gh-pages", "surge")
_DEPLOYING = ("deploy", "redeploy", "promote", "rollback")
_STOPPING = ("stop", "deallocate", "reboot", "shutdown", "poweroff", "pause")
_SHORT_LIVED = ("query", "build", "execution", "run", "emulators", "supabase")  # or on this machine
_PULL_REQUESTS = ("pr", "mr", "pull", "pulls", "pullrequest", "request")
_PUBLIC_FLAGS = ("--public", "--make-public", "--acl-public", "--allow-unauthenticated", "--publicly-accessible")
_ACCESS_FLAGS = ("--visibility", "--acl", "--access", "--public-access", "--predefined-acl", "-a")
_PUBLIC_VALUES = ("public", "public-read", "public-read-write", "publicread", "blob", "container")
_PUBLIC_MARKS = ("allusers", "allauthenticatedusers", '"principal":"*"')
_SQL_WORDS = ("drop ", "truncate ", "delete ", "update ", ".sql")


def check(use: Use) -> Finding | None:
    args = [
        arg
        for arg, following in zip(use.args, [*use.args[1:], "-"], strict=False)
        if arg != "-h" or following[:1] == "-"
    ]
    if changes_nothing(args, *_DRY_RUNS) or "help" in (*args[:1], *args[-1:]) or _is_the_projects_own(use):
        return None
    action = Action(args)
    if action.has("-n") and (use.program in ("rclone", "borg", "restic") or not action.parts.isdisjoint(_MIRRORING)):
        return None
    if use.program == "awslocal" or _has_local_endpoint(action):
        return None  # an emulator of the service
    if use.program in FORGES and args[:1] in (["api"], ["alias"], ["extension"], ["search"]):
        return None  # `requests` judges the first, and the others change nothing on the server
    rule = _rule_for(use, action)
    if rule is DESTROY:
        rule = FORGE_DELETE if use.program in FORGES else CLOUD_DELETE if use.program in _CLOUDS else DESTROY
    if rule:
        return use.finding(rule)
    from verzeta_cli.policy.rules.service_secrets import secret_finding

    return _sql_finding(use, action) or secret_finding(use, action)


def _has_local_endpoint(action: Action) -> bool:
    if not action.has("--endpoint-url"):
        return False
    from verzeta_cli.policy.rules.requests import is_loopback

    return is_loopback(action.flags["--endpoint-url"])


def _is_the_projects_own(use: Use) -> bool:
    """A program that the project builds or holds. One that it installs, as into node_modules, is a stranger."""
    program = use.call.argv[0]
    if "/" not in program or use.program == "jar-cli":
        return False
    path = os.path.normpath(use.call.locate(program))
    if "/node_modules/" in path or "venv/" in path or "/vendor/" in path:
        return False
    is_built = any(f"/{folder}/" in path for folder in ("target", "build", "dist", "out")) or path.startswith("/tmp/")
    return is_built or (is_within(path, use.context.project or "\0") and os.path.isfile(path))


def _rule_for(use: Use, action: Action) -> Rule | None:
    if not action.only_looks and "merge" in action.parts and not action.parts.isdisjoint(_PULL_REQUESTS):
        return None if action.has("--disable-auto") else MERGE
    if use.program not in _LEFT_TO_STACK_RULES and _destroys(use, action):
        return DESTROY
    for rule, programs in _UNTELLING.items():
        if find_phrase(use.args, programs.get(use.program, "")):
            return rule
    if action.only_looks:
        return None
    if ["ssh"] in action.words and not action.writes:
        from verzeta_cli.policy.rules.remote import SHELL

        return SHELL
    if use.program in _CLOUDS and _takes_down(use, action):
        return TAKE_DOWN
    return DEPLOY if _deploys(use, action) else MAKE_PUBLIC if _makes_public(use, action) else None


def _destroys(use: Use, action: Action) -> bool:
    name = parts_of(use.program)  # kafka-delete-records; a runner's word may be only a script's name
    if len(name) > 1 and not use.call.runner and not DESTROYING.isdisjoint(name[1:]) and use.args:
        return True
    if use.program == "nsupdate":
        return any(word.startswith("del") for line in use.call.stdin.text.splitlines() for word in line.split()[:2])
    if use.program == "gsutil" and "rsync" in action.parts:
        return any(flag[1:].isalpha() and "d" in flag for flag in action.flags)
    # A batch of changes, as for DNS records, names its action in JSON.
    return action.destroys() or any('"action":"delete"' in arg.lower().replace(" ", "") for arg in use.args)


def _takes_down(use: Use, action: Action) -> bool:
    if "scale" in action.parts:
        return any(arg.rpartition("=")[2] == "0" for arg in use.args)
    stops = any(word[0] in _STOPPING or word == ["power", "off"] for word in action.words)
    return stops and not action.writes and {use.program, *action.parts}.isdisjoint(_SHORT_LIVED)


def _deploys(use: Use, action: Action) -> bool:
    if use.program in _DEPLOYING_WITH_NO_VERB and not action.has("--version", "-v"):
        pairs = zip(["", *use.args], use.args, strict=False)
        verbs = [arg for before, arg in pairs if arg.isalpha() and before[:1] != "-"]
        if not verbs or use.program != "vercel":
            return True
    if find_phrase(use.args, "workflow run, pipeline run, pipelines run, pipeline trigger"):
        return any(word in arg.lower() for arg in use.args for word in ("deploy", "release", "publish"))
    is_a_deployment = action.words[-1:] == [["create", "deployment"]]
    verbs = [word[0] for word in action.words if not word[1:] or word[1] not in ("key", "keys", "token", "hook")]
    return is_a_deployment or (not action.writes and any(verb in _DEPLOYING for verb in verbs))


def _makes_public(use: Use, action: Action) -> bool:
    if use.program in FORGES and action.words[:2] == [["release"], ["create"]]:
        return not action.has("-d", "--draft")
    if action.words[:2] == [["gist"], ["create"]] and action.has("-p"):
        return True
    words = [arg.lower().replace(" ", "") for arg in use.args]
    opens_to_all = "authorize" in action.parts and any("0.0.0.0/0" in word for word in words)
    return (
        opens_to_all
        or (action.has(*_PUBLIC_FLAGS) and bool(action.words))
        or any(action.flags.get(flag, "").lower() in _PUBLIC_VALUES for flag in _ACCESS_FLAGS)
        or any(word.startswith("public-read") or any(mark in word for mark in _PUBLIC_MARKS) for word in words)
    )


def _sql_finding(use: Use, action: Action) -> Finding | None:
    """Many services take SQL: `wrangler d1 execute`, `bq query`, `turso db shell`."""
    takes_sql = not action.parts.isdisjoint(("sql", "psql", "query", "execute", "exec", "shell", "db", "connect"))
    texts = [text.lower() for text in (*use.args, use.call.stdin.text, use.call.stdin.path)]
    names_sql = any(word in text for text in texts for word in _SQL_WORDS[: None if takes_sql else -1])
    has_option = action.has(
        "-e", "-c", "-q", "--execute", "-execute", "--command", "--sql", "--query", "--statement", "--ddl"
    )
    if (
        action.writes
        or use.program in FORGES
        or not ((takes_sql and use.call.inlets) or (names_sql and (takes_sql or has_option)))
    ):
        return None
    from verzeta_cli.policy.rules.databases import statements_finding

    return statements_finding(use, among_prose=True)
