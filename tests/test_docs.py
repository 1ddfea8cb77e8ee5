import re
import shutil
import subprocess
from pathlib import Path

import pytest

from scripts.generate_docs import PAGES
from scripts.man_pages import commands_from, escaped
from verzeta_cli import errors
from verzeta_cli.cli.root import vz
from verzeta_cli.config import file as config_file

REPOSITORY = Path(__file__).resolve().parent.parent
MAN_PAGES = ("man/vz.1", "man/vz.toml.5")
# vz sets these only for itself.
INTERNAL_VARIABLES = {
    "VZ_ANSWER",
    "VZ_MCP_SERVERS",
    "VZ_UNWRAPPED",
    "VZ_BEHIND_GATEWAY",
    "VZ_FILE",
    "VZ_REPLACED_SHELL",
    "VZ_SHIM_ON_PATH",
}


@pytest.mark.parametrize("name", PAGES)
def test_generated_pages_are_current(name):
    assert (REPOSITORY / name).read_text(encoding="utf-8") == PAGES[name](), "run: python scripts/generate_docs.py"


def test_the_readme_lists_every_page():
    readme = (REPOSITORY / "README.md").read_text()
    assert [page.name for page in REPOSITORY.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize(
    "page", [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))], ids=lambda p: p.name
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([\w./-]+\.(?:md|svg))[)#]", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def section(page, title):
    return (REPOSITORY / page).read_text().partition(f"\n.SH {title}\n")[2].partition("\n.SH ")[0]


def test_the_man_page_has_every_verb_and_exit_code():
    verbs, statuses = section("man/vz.1", "VERBS"), section("man/vz.1", "EXIT STATUS")
    assert [path for path, _ in commands_from(vz) if path and f"\n\\fBvz {path}\\fR" not in verbs] == []
    codes = [value for name, value in vars(errors).items() if name.isupper() and isinstance(value, int)]
    assert [code for code in codes if f"\n.B {code}\n" not in statuses] == []


def test_the_man_page_has_every_public_variable():
    source = "".join(path.read_text(encoding="utf-8") for path in REPOSITORY.glob("verzeta_cli/**/*.py"))
    used = set(re.findall(r'"(VZ_[A-Z_]+)"', source))
    assert set(re.findall(r"\.TP\n\.B (VZ_\w+)", section("man/vz.1", "ENVIRONMENT"))) == used - INTERNAL_VARIABLES


def test_the_config_page_has_every_key():
    headings = " ".join(re.findall(r"\.TP\n(.*)", (REPOSITORY / "man/vz.toml.5").read_text()))
    assert [key for key in config_file._KEYS if key not in headings] == []


def test_the_config_pages_example_is_valid():
    example = section("man/vz.toml.5", "EXAMPLES").removeprefix(".nf\n").removesuffix(".fi")
    config = config_file.read_config_file("example", example.replace("\\-", "-").replace("\\(ti", "~").encode())
    assert (config.values["ask.wait"], list(config.servers)) == ("always", ["wiki"])


def test_text_never_becomes_a_roff_request():
    assert escaped(r".so \fB-'é") == r"\&.so \efB\-\(aq\[u00E9]"


@pytest.mark.skipif(not shutil.which("mandoc"), reason="mandoc is not installed")
def test_the_man_pages_are_well_formed():
    done = subprocess.run(["mandoc", "-T", "lint", *MAN_PAGES], cwd=REPOSITORY, capture_output=True, text=True)
    assert [
        line for line in done.stdout.splitlines() if not re.search("date in the future|manual not found", line)
    ] == []
