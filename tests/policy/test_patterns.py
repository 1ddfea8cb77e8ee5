import fnmatch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verzeta_cli.policy.patterns import command_matches
from verzeta_cli.shell.effects import Call
from verzeta_cli.shell.globbing import glob_matches


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        ("python3.*", "python3.12", True),
        ("python3.*", "python3", False),
        ("a*b", "a/x\n/b", True),
        ("ab*ba", "aba", False),
        ("[a-c]x", "bx", True),
        ("[!a-c]x", "bx", False),
        ("[^a-c]x", "dx", True),
        ("[]]", "]", True),
        ("[*]", "a", False),
        ("[a-]", "-", True),
        ("[", "[", True),
        ("*[ -f*", "if [ -f x", True),
        ("*a" * 40 + "*b*", "a" * 5000, False),
    ],
    ids=lambda value: str(value)[:20],
)
def test_glob(pattern, text, expected):
    assert glob_matches(pattern, text) is expected


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(st.text("ab*?[]!", max_size=8), st.text("ab[]!", max_size=6))
def test_glob_agrees_with_fnmatch(pattern, text):
    assert glob_matches(pattern, text) == fnmatch.fnmatchcase(text, pattern)


@pytest.mark.parametrize(
    ("pattern", "command", "expected"),
    [
        ("python", "python", True),
        ("python", "python x.py", True),
        ("python", "/usr/bin/python x.py", True),
        ("python", "python3 x.py", False),
        ("python", "uv run python", False),
        ("./deploy.sh", "./deploy.sh prod", True),
        ("git  push", "git push origin", True),
        ("git push", "git pushy", False),
        ("git push", "git -C x --no-pager push", True),
        ("git push", "git -C push status", False),
        ("git push * main", "git push -u origin main", True),
        ("npm test*", "npm test:unit", True),
        ("*", "", False),
        ("terraform apply*", "terraform -chdir=infra apply", True),
        ("kubectl delete:*", "kubectl -n prod --v=2 delete pod a", True),
        ("docker compose down -v", "docker --context a compose -f b.yml down -v", True),
        ("cargo publish", "cargo +nightly publish", True),
        ("git stash drop", "git -C x stash -q drop", True),
        ("kubectl delete", "kubectl -n prod get delete", False),
        ("npm publish", "npm --tag=a run publish", False),
    ],
)
def test_command(pattern, command, expected):
    assert command_matches(pattern, Call(command.split(), "/", command)) is expected
