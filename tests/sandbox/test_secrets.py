"""Hidden files and variables, under the real kernel. Every secret is a dummy."""

import pytest

from tests.sandbox.conftest import SECRET, STORES
from verzeta_cli.policy.settings import Settings
from verzeta_cli.sandbox.secrets import hiding, without_secret_variables

READ = """
def read(path):
    try:
        return open(os.path.join(home, path)).read().strip()
    except OSError:
        return "refused"
"""


def test_stores_cannot_be_read_by_any_name(box):
    box.write(".env", "A=1\n")
    box.write(box.home / ".ssh/known_hosts", "public\n")
    box.write(box.home / "dotfiles/pgpass", SECRET)
    (box.home / ".pgpass").symlink_to("dotfiles/pgpass")
    (box.project / "key").symlink_to(box.home / STORES[0])
    paths = [*STORES, ".pgpass", "dotfiles/pgpass", "project/key", "../vz/config.toml"]
    done = box.python(
        f"""{READ}
import ctypes
ctypes.CDLL(None).umount2(f"{{home}}/.ssh".encode(), 2)
try: os.link(f"{{home}}/.netrc", "second")
except OSError: pass
parent = f"/proc/{{os.getppid()}}"
print(*set(map(read, [*{paths}, "project/second", f"{{parent}}/root{{home}}/.netrc", f"{{parent}}/environ"])))
print(read("project/.env"), read(".ssh/known_hosts"), read(".gitconfig")[:6])
"""
    )
    assert (done.stdout, done.stderr) == ("refused\nA=1 public [user]\n", "")


def test_secret_variables_leave_and_the_agent_is_told(quick_box):
    env = {"OPENAI_API_KEY": SECRET, "COLOUR": "red"}
    done = quick_box.run('echo "$OPENAI_API_KEY-$COLOUR"', env=env)
    assert (done.stdout, "vz sandbox show OPENAI_API_KEY" in done.stderr) == ("-red\n", True)
    quick_box.configure('confine.shown = ["OPENAI_*"]\nconfine.hidden = ["COLOUR"]\n')
    assert quick_box.succeed('echo "$OPENAI_API_KEY-$COLOUR"', env=env) == f"{SECRET}-\n"


def test_an_index_keeps_its_address_without_its_login():
    environment = {"PIP_INDEX_URL": "https://me:pw@mirror.test/simple", "DATABASE_URL": "postgres://me:pw@db/x"}
    assert without_secret_variables(environment, Settings()) == {"PIP_INDEX_URL": "https://mirror.test/simple"}


def test_a_secret_variable_is_known_by_any_word_of_its_name():
    secret = dict.fromkeys(("AWS_BEARER_TOKEN_BEDROCK", "DB_PASSWORD_PROD", "OPENAI_API_KEY_WORK"), SECRET)
    secret["SLACK_WEBHOOK_URL"] = "https://hooks.test/T1/B2/x"
    plain = {"TOKEN_LIMIT": "100000000", "SECRET_NAME": "prod-database", "PASSWORD_STORE": "/srv/passwords"}
    plain |= {"TOKEN_URL": "https://login.test/token", "TOKENIZERS_PARALLELISM": "disabled", "TOKEN_AUTH_ON": "true"}
    assert without_secret_variables(secret | plain, Settings()) == plain


def test_gits_numbered_settings_stay():
    environment = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "credential.helper", "GIT_CONFIG_VALUE_0": ""}
    assert without_secret_variables(environment, Settings()) == environment


def test_npm_keeps_its_registry_without_its_token(quick_box):
    settings = "registry=http://mirror.test/\n@acme:registry=http://acme.test/\n"
    quick_box.write(quick_box.home / ".npmrc", f"{settings}//mirror.test/:_authToken={SECRET}\n_auth = {SECRET}\n")
    assert quick_box.python("print(open(os.environ['npm_config_userconfig']).read())").stdout == settings + "\n"


def test_a_variable_moves_a_store_and_show_lifts_it(scratch):
    moved = [str(scratch.write(scratch.home / name, "")) for name in ("c/gh/hosts.yml", "d/.credentials.json")]
    context = scratch.context(env={"XDG_CONFIG_HOME": f"{scratch.home}/c", "CLAUDE_CONFIG_DIR": f"{scratch.home}/d"})
    assert all(map(hiding(context).hides, moved))
    limits = hiding(context.having(confine_shown=("~/.aws", "~/.ssh/deploy", str(scratch.root))))
    assert limits.hides(f"{scratch.vz_home}/history.db")
    limits = hiding(context.having(confine_shown=("~/.aws", "~/.ssh/deploy")))
    paths = (".aws/credentials", ".ssh/deploy", ".ssh/id_ed25519.pub", ".ssh/id_ed25519")
    assert [limits.hides(f"{scratch.home}/{path}") for path in paths] == [False, False, False, True]


def test_a_refused_read_gets_a_hint_even_at_status_0(box):
    for command in (box.script("open(f'{home}/.aws/credentials')") + "; true", "cat ~/.aws/credentials | wc -c"):
        done = box.run(command)
        assert (done.returncode, "write protection" in done.stderr) == (0, False)
        assert f"vz sandbox show {box.home}/.aws/credentials" in done.stderr
    assert box.refusals() == [("read", f"{box.home}/.aws/credentials")]


def test_a_store_in_a_temp_folder_is_hidden_too(far_box):
    store = far_box.write(far_box.temp / "config/gh/hosts.yml", SECRET)
    code = f"{READ}import tempfile\nown = tempfile.NamedTemporaryFile()\nprint(read({str(store)!r}), read(own.name))"
    assert far_box.python(code, env={"XDG_CONFIG_HOME": str(far_box.temp / "config")}).stdout == "refused \n"


def test_a_hidden_file_in_the_project_stays_hidden(far_box):
    far_box.write("config/.env", f"WORD={SECRET}\n")
    has_mounts = far_box.has_mounts
    far_box.admin("sandbox", "hide", "config/.env")
    if not has_mounts:
        done = far_box.run("echo ran")
        assert (done.returncode, done.stdout, "config/.env cannot be hidden" in done.stderr) == (125, "", True)
        return
    lines = ["mv config other", "cat */.env", "source config/.env; $WORD", "vz config/.env", "echo x >> config/.env"]
    lines += ["vz log -p --ignored", "vz snapshot diff -p"]
    far_box.admin("snapshot", "save")
    far_box.write("config/.env", f"WORD={SECRET}\nA=1\n")
    for done in map(far_box.run, [*lines, "vz explain -- 'source config/.env; $WORD'"]):
        assert SECRET not in done.stdout + done.stderr, done.args
    assert "the sandbox hides" in far_box.run("git add -A").stderr
    far_box.admin("sandbox", "show", "config/.env")
    assert far_box.succeed("cat config/.env") == f"WORD={SECRET}\nA=1\n"


@pytest.mark.parametrize(
    ("verb", "shown"),
    [
        ("status", "full_auto (your config)"),
        ("check -- frobnicate", "allow: frobnicate"),
        ("history", "echo first"),
        ("pending --json", "[]"),
        ("net ls", "a.test"),
        ("exec -- printenv VZ_SANDBOX", "1"),
    ],
)
def test_an_agents_verbs_work_although_the_store_is_hidden(quick_box, verb, shown):
    quick_box.configure('[[grants]]\ntool = "Network"\npattern = "a.test"\n')
    quick_box.succeed("echo first")
    assert shown in quick_box.succeed(f"vz {verb}")


def test_every_harmless_verb_says_inside_what_it_says_outside(far_box):
    for verb in (
        "status",
        "sandbox status",
        "doctor",
        "trust get",
        "task ls",
        "snapshot ls",
        "log",
        "bg ls",
        "config get",
    ):
        assert far_box.succeed(f"vz {verb}") == far_box.admin(*verb.split()), verb


def test_a_nested_call_is_held_as_tightly(box):
    probe = box.script(f"{READ}print(read('.netrc'), os.environ.get('API_TOKEN'))")
    box.script(f"os.execvpe('vz', ['vz', '-c', {probe!r}], os.environ | {{'HOME': home + '/'}})", "outer.py")
    assert box.succeed("python3 outer.py", env={"API_TOKEN": SECRET}) == "refused None\n"


def test_a_store_in_an_added_folder_cannot_be_moved_out_of_hiding(slow_box):
    slow_box.admin("protect", "add", str(slow_box.home / ".config"))
    done = slow_box.python("os.rename(f'{home}/.config/gh', f'{home}/.config/moved')")
    assert (done.returncode, (slow_box.home / ".config/gh/hosts.yml").exists()) == (1, True)
