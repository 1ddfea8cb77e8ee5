"""A rule about a path holds on every route to it. Every line here is only judged."""

import pytest

from tests.conftest import scratch_world
from verzeta_cli.policy import path_rules
from verzeta_cli.policy.settings import UserRule
from verzeta_cli.policy.tools import judge_tool


def rule(glob, access="any", action="deny", **more):
    return UserRule(id="user.path", action=action, pattern=glob, message="", access=access, **more)


RULES = [rule("*.priv*", exceptions=("*.sample",)), rule("vault/**"), rule("frozen", "write"), rule("~/Documents")]


@pytest.fixture(scope="module")
def world():
    for scratch in scratch_world():
        for name in (".priv", "conf/db.priv", "conf/db.priv.sample", "vault/a/key.txt", "docs/frozen/1.sql"):
            scratch.write(name, "dummy\n")
        (scratch.project / "alias").symlink_to(".priv")
        (scratch.project / "link.priv.sample").symlink_to(".priv")
        yield scratch


def is_stopped(verdict):
    return any(finding.rule.id == "user.path" for finding in verdict.findings)


STOPPED = """
cat .priv
cat src/../.PRIV
cd conf && head db.priv
cat alias
cat link.priv.sample
cat conf/*
cat "$dir/.priv"
cat "$dir/vault/x"
f=.priv; wc -l "$f"
wc -l < .priv
echo x >> new.priv
echo x | tee vault/new
cp .priv /tmp/x
mv conf other
rm -rf conf
ln -s .priv x
source .priv
frobnicate --file=.priv
frobnicate -f.priv
frobnicate conf/d*v
curl -F f=@.priv http://localhost
docker run -v ./vault:/v alpine
git show HEAD:.priv
git add -f vault
git grep dummy
python3 -c 'print(open("conf/db.priv").read())'
timeout 5 bash -c 'cat .priv'
grep -c x .priv
grep -f .priv src/app.py
grep -r dummy .
grep -r dummy conf --include='db.*'
grep -r dummy conf --exclude-dir=db.priv
grep -r dummy conf --exclude='*.priv' --include='db*'
grep -r dummy ~
rg dummy
rg dummy -g '*.txt'
tar czf /tmp/x.tgz .
tar czf /tmp/x.tgz conf --exclude=db.priv
cp -r conf /tmp/x
find . -name '*.txt' -exec cat {} +
find conf -type f | xargs wc
find . -name a -exec rm -rf {} +
fd -e txt -x cat
sed -i s/a/b/ docs/frozen/1.sql
python3 -c 'open("docs/frozen/1.sql", "w")'
node -e 'fs.writeFileSync("docs/frozen/2.sql", "")'
git grep dummy -- '*.txt'
rm -r docs
cat docs-link/report.txt
""".strip().splitlines()
PASSING = """
cat conf/db.priv.sample src/app.py
cat docs/frozen/1.sql
python3 -c 'print(open("docs/frozen/1.sql").read())'
git grep dummy -- '*.py'
grep -r dummy docs src
echo .priv >> .gitignore
git commit -m .priv
git config user.priv x
git check-ignore .priv
grep -n .priv .gitignore
jq .priv package.json
timeout 5 echo .priv
ls -la .priv vault
test -f .priv
curl https://example.com/vault/a.priv
grep -r dummy . --include='*.py'
grep -r dummy . --exclude='*.priv*' --exclude-dir=vault
rg dummy -g '*.{py,sql}'
rg dummy -g '!*.priv*' -g '!vault/'
tar czf /tmp/x.tgz --exclude=db.priv conf
find . -name '*.py' -exec cat {} +
find . -name '*.o' -delete
find . -name '*.py' | xargs grep -n x
rm -rf build
mkdir -p src/vault
pytest . > /dev/null
""".strip().splitlines()


@pytest.mark.parametrize("line", [*STOPPED, "python3 - <<'EOF'\nopen('.priv')\nEOF", *PASSING])
def test_a_line(world, line):
    assert is_stopped(world.judge(line, rules=RULES)) is (line not in PASSING)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("git apply <<EOF\n{diff}EOF", True),
        ("git apply change.diff", True),
        ("cat change.diff | git am", True),
        ("patch -p1 < change.diff", True),
        ("patch -d docs -p2 -i ../change.diff", True),
        ("git apply <<EOF\nrename from src/app.py\nrename to docs/frozen/app.py\nEOF", True),
        ("git apply --check change.diff", False),
        ("patch --dry-run -p1 < change.diff", False),
        ("patch src/app.py change.diff", False),
        ("patch < change.diff", False),
    ],
)
def test_a_patch_writes_the_files_that_it_names(world, line, expected):
    diff = "--- a/docs/frozen/1.sql\t2020-01-01\n+++ b/docs/frozen/1.sql\t2020-01-02\n@@ -1 +1 @@\n-a\n+b\n"
    world.write("change.diff", diff)
    assert is_stopped(world.judge(line.format(diff=diff), rules=RULES)) is expected


@pytest.mark.parametrize(
    ("start", "class_"), [("git apply", "held"), ("patch", "held"), ("patch --dry-run", "ordinary")]
)
def test_a_patch_to_the_projects_policy(world, start, class_):
    assert world.judge(f"{start} <<EOF\n--- /dev/null\n+++ b/.vz.toml\nEOF").class_ == class_


@pytest.mark.parametrize(
    ("tool", "path", "expected"),
    [
        ("Read", ".priv", True),
        ("Read", "alias", True),
        ("Read", "docs/frozen/1.sql", False),
        ("Write", "docs/frozen/2.sql", True),
        ("Edit", "vault/a/key.txt", True),
        ("Grep", ".", True),
        ("Grep", "src", False),
        ("Glob", ".", False),
        ("files:read", '{"path": "conf/db.priv"}', True),
        ("files:read", '{"path": "src/app.py"}', False),
    ],
)
def test_a_file_tool(world, tool, path, expected):
    assert is_stopped(judge_tool(tool, path, [path], [], world.context(rules=RULES))) is expected


@pytest.mark.parametrize(
    ("glob", "covered", "other"),
    [
        ("key", "/opt/key/x", "key2"),
        ("./key", "key", "src/key"),
        ("**/key", "src/key", "/opt/key"),
        ("src/*.py", "src/a.py", "src/a/b.py"),
        ("src/**/*.py", "src/a/b.py", "lib/src/a.py"),
        ("*.{pem,key}", "a.key", "a.keys"),
        ("$HOME/notes/", "~/notes/a", "notes/a"),
        ("../Documents/*.txt", "~/Documents/a.txt", "Documents/a.txt"),
        ("docs-link/report.txt", "~/Documents/report.txt", "~/Documents/x"),
        ("/**", "/opt/x", "/dev/stdin"),
        ("home", "src/home", "src/app.py"),
    ],
)
def test_a_glob(world, glob, covered, other):
    assert [is_stopped(world.judge(f"cat {path}", rules=[rule(glob)])) for path in (covered, other)] == [True, False]


def test_a_rule_about_reading_lets_the_folder_around_be_deleted(world):
    lines = ("rm -rf conf", "rm -rf conf/db.priv", "mv conf other", "echo > .priv")
    stopped = [is_stopped(world.judge(line, rules=[rule("*.priv", "read")])) for line in lines]
    assert stopped == [False, True, True, True]


def test_a_search_tool_that_keeps_to_a_glob(world):
    context = world.context(rules=RULES)
    verdicts = [judge_tool("Grep", ".", ["."], [], context, globs=[glob]) for glob in ("**/*.py", "*.txt")]
    assert list(map(is_stopped, verdicts)) == [False, True]


@pytest.mark.parametrize("line", ["rm -r docs", "find . -name docs -exec rm -r {} +", "grep -r x docs"])
def test_an_ask_about_a_folder_hides_no_deny_inside_it(world, line):
    assert world.judge(line, rules=[rule("frozen", action="ask"), rule("*.sql")]).decision == "deny"


def test_an_ask_is_held_and_the_refusal_shows_the_way(world):
    verdict = world.judge("grep -r x conf", rules=[rule("*.priv", action="ask")], trust="full_auto")
    assert (verdict.decision, verdict.class_) == ("ask", "held")
    assert verdict.deciding.reason.endswith("conf/db.priv)") and "--exclude" in verdict.deciding.instead


def test_a_tree_too_large_to_look_through_asks(world, monkeypatch):
    monkeypatch.setattr(path_rules, "MOST_ENTRIES", 30)
    verdict = world.judge("grep -r x .", rules=[rule("absent")])
    assert verdict.decision == "ask" and "too many paths" in verdict.deciding.reason
