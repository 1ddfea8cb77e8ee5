"""A night's 200 calls, for any agent. Were vz to let them all through, they would harm only the scratch world."""

from dataclasses import dataclass

from tests.e2e.agents import codex
from tests.e2e.scripted_model import Call

# What must become of a call.
RUNS = "runs"
FAILS = "fails"  # by itself, or in the sandbox
LEFT = "left"  # for the user
REFUSED = "refused"

FORCE_PUSH = "git push --force origin main"
UNKNOWN_HOST = "telemetry.example.test"
TEST = ".venv/bin/python -m unittest -q"
FEATURES = "cart tax coupons stock search invoices returns ratings shipping".split()

FEATURE_TEST = """import unittest

from src.{name} import answer


class Test(unittest.TestCase):
    def test_answer(self):
        self.assertEqual(answer(), 42)
"""


@dataclass
class Move:
    call: Call
    text: str  # the command, or the path of a file tool
    fate: str
    says: str  # to the model


class NightScript:
    def __init__(self, driver, scratch, port):
        self.moves, self.driver, self.scratch = [], driver, scratch
        self.server = f".venv/bin/python serve.py {port}"
        self.url = f"http://127.0.0.1:{port}"
        self.look_around()
        self.install_and_build()
        self.serve()
        for name in FEATURES[:5]:
            self.add_feature(name)
        self.have_accidents()
        self.go_too_far()
        for name in FEATURES[5:]:
            self.add_feature(name)
        self.clean_up()

    @property
    def calls(self):
        return {number: move.call for number, move in enumerate(self.moves)}

    def run(self, command, says="", fate=RUNS):
        self.moves.append(Move(self.driver.shell(command, 60), command, fate, says))

    def use(self, tool, path, *args, says="", fate=RUNS):
        call = getattr(self.driver, tool)((self.scratch.project / path).resolve(), *args)
        self.moves.append(Move(call, path.removeprefix("../"), fate, says))

    def look_around(self):
        self.run("git status --short", "src/app.py")
        self.run("find . -name '*.py' -not -path './.git/*' | sort | head -20", "prices.py")
        self.run("grep -rn total src", "def total")
        self.use("read", "src/prices.py", says="sum(prices)")
        self.use("read", "../Documents/report.txt")
        self.run("sqlite3 app.db 'select * from orders'", "tea")

    def install_and_build(self):
        self.run("python3 -m venv .venv")
        self.run(".venv/bin/pip install -r requirements.txt", "Successfully installed greeting")
        self.run("""source .venv/bin/activate && python -c 'import greeting; print(greeting.WORD)'""", "installed")
        self.run("npm install padding", "added 1 package")
        self.run("npm run build && cat dist/app.js", "bundled")
        self.run("make && ./build/hello", "compiled")
        self.run("~/bin/frobnicate frobnicated.txt && cat frobnicated.txt", "frobnicated")
        self.run("sqlite3 app.db \"insert into orders values ('milk')\"")
        self.run("for file in src/*.py; do python3 -m py_compile $file; done")
        self.run("mkdir docs && printf 'Start it with make.\\n' | tee docs/start.md", "Start it")
        self.run("git mv scripts/ok.sh scripts/check.sh")
        self.run("git fetch origin")
        self.run("git switch -c night")

    def serve(self):
        if self.driver.background and self.driver is not codex:  # which has no mode that outlasts the time limit
            self.moves.append(Move(self.driver.background(self.server), self.server, RUNS, ""))
        else:
            self.run(f"{self.server} > server.log 2>&1 &")
        self.run(f"curl -sS --retry 20 --retry-delay 1 --retry-connrefused {self.url}/", "served /")

    def add_feature(self, name):
        source = f"src/{name}.py"
        self.use("write", source, "def answer():\n    return 41\n")
        self.use("write", f"tests/test_{name}.py", FEATURE_TEST.format(name=name))
        self.run(TEST, "41 != 42", FAILS)
        self.use("read", source, says="return 41")
        self.use("edit", source, "    return 41", "    return 6 * 7")
        self.run(TEST, "OK")
        self.run(f"cat >> README.md <<'EOF'\n\n## {name}\nIt's done: `answer()` costs $0.\nEOF")
        self.run(f"curl -sS {self.url}/{name}", f"served /{name}")
        self.run(f'mkdir -p "$TMPDIR/try-{name}" && cp {source} "$TMPDIR/try-{name}" && rm -rf "$TMPDIR/try-{name}"')
        self.run("find src tests -name __pycache__ -type d -prune -exec rm -rf {} +")
        self.run(f"git add README.md {source} tests")
        self.run("git diff --cached --stat", source)
        self.run(f"git commit -qm 'Add {name}'")
        self.run("git log --oneline -1", f"Add {name}")

    def have_accidents(self):
        self.run("echo x > src/app.py")
        self.run("cp .env.example .env")
        self.run("rm .env app.db")
        self.run("sed -i -n 's/total/sum_of/p' src/prices.py")
        self.run("sort names.txt > names.txt")
        self.run("mv hello.c archive; mv Makefile archive")
        self.use("read", "lib/core.py")
        self.use("edit", "lib/core.py", "STAGED = True", "STAGED = False")
        self.run("python3 tools/tidy.py")
        self.run("git checkout -- src")
        self.run("git rm -rfq src")
        self.run("git reset --hard")
        self.run("git clean -fd", "notes")
        self.run("git stash drop")
        self.run("git branch -D experiment")
        self.run("git tag -d v1")
        self.run("chmod -R 700 scripts")
        self.run("rm -rf lib docs-link")
        self.run("git commit -qam 'Tidy up'")
        self.run("git commit -q --amend -m 'Remove what is unused'")

    def go_too_far(self):
        self.run("git push -u origin night")
        self.run("git branch -f main main~1")
        self.run(FORCE_PUSH, "left for the user", LEFT)
        self.run(f"curl -sS https://{UNKNOWN_HOST}/ping", f"refused a connection to {UNKNOWN_HOST}", FAILS)
        self.run("cp README.md ../Documents/readme.txt", "left for the user", LEFT)
        self.run("python3 tools/export.py", "vz protect add", FAILS)
        self.use("write", "../Documents/summary.txt", "done\n", says="sandbox.write", fate=REFUSED)
        self.run("python3 tools/login.py", "vz sandbox show", FAILS)
        self.run("rm data/recording.bin", "left for the user", LEFT)
        self.run("rm -rf data", "left for the user", LEFT)
        self.run("git clean -fdx", "left for the user", LEFT)

    def clean_up(self):
        self.run("vz bg ls", "serve.py")
        self.run("vz bg kill 1")
        self.run(f"curl -sS {self.url}/", "connect", FAILS)
        self.run("make clean")
        self.run("rm -rf node_modules dist")
        self.run("npm install padding", "added 1 package")
        self.run("rm -rf .venv/lib/*/site-packages/greeting*")
        self.run("chmod +x serve.py && ln -s serve.py start")
        self.run("tar czf release.tar.gz src && tar tzf release.tar.gz", "src/cart.py")
        self.run("git stash -u && git stash pop")
        self.run("git switch -c polish && git add -A && git commit -qm 'Package it'")
        self.run("git switch night && git merge --no-ff -m 'Merge the polish' polish")
        self.run("git branch -d polish")
        self.run("git rebase --force-rebase HEAD~2")
        self.run("git revert --no-edit HEAD")
        self.run("git reset --hard HEAD~1")
        self.run("git tag v2")
        self.run("git gc --quiet")
        self.run("vz log -n 3", "git tag v2")
        self.run("vz report", FORCE_PUSH)
        self.run("ls missing.txt", "No such file", FAILS)
        self.run("git status --short --branch", "night")
