"""A host's own tools meet the sandbox's limits at the gate. Nothing is run."""

import pytest

from verzeta_cli import gate
from verzeta_cli.calls import ToolCall
from verzeta_cli.config.grants import new_grant


def verdict(scratch, tool, text, globs=(), **settings):
    call = ToolCall(text, tool)
    call.globs = list(globs)
    call.paths = [] if tool in ("Bash", "WebFetch") else [text]
    found = gate.verdict_on(call, scratch.context(**{"sandbox": True, "trust": "full_auto"} | settings))
    return f"{found.decision} {found.deciding.rule.id}"


@pytest.mark.parametrize(
    ("tool", "text", "expected"),
    [
        ("Write", "src/new.py", "allow ordinary"),
        ("Write", "/tmp/note", "allow ordinary"),
        ("Write", "~/Documents/x", "deny sandbox.write"),
        ("Edit", "docs-link/report.txt", "deny sandbox.write"),
        ("Write", ".git/hooks/pre-commit", "ask sandbox.guard"),
        ("Write", ".git/commondir", "ask sandbox.guard"),
        ("Edit", ".git/config", "ask sandbox.guard"),
        ("Write", ".vz.toml", "ask path.guard-settings"),
        ("Read", "~/.ssh/id_ed25519", "deny sandbox.read"),
        ("Read", "~/.aws/credentials", "deny sandbox.read"),
        ("Read", "../../vz/history.db", "deny sandbox.read"),
        ("Read", "~/.ssh/id_ed25519.pub", "allow tool.read-outside"),
        ("Read", "/proc/self/environ", "deny sandbox.read"),
        ("Read", "/dev/fd/../root/etc/passwd", "deny sandbox.read"),
        ("Read", "/proc/cpuinfo", "allow tool.read-outside"),
        ("Grep", "~", "deny sandbox.read"),
        ("Grep", ".", "allow ordinary"),
        ("Bash", "echo x > .git/hooks/pre-commit", "ask sandbox.guard"),
        ("Bash", "git config core.hooksPath .husky", "ask sandbox.guard"),
        ("Bash", "git config --unset core.fsmonitor", "ask sandbox.guard"),
        ("Bash", "git config core.hooksPath", "allow ordinary"),
        ("Bash", "git config user.name dev", "allow ordinary"),
    ],
)
def test_the_limits_hold_at_full_auto(shared_scratch, tool, text, expected):
    assert verdict(shared_scratch, tool, text) == expected
    if "sandbox." in expected and "vz/" not in text:
        assert verdict(shared_scratch, tool, text, sandbox=False, protect=True).startswith("allow")


def test_a_search_may_pass_a_hidden_file_only_if_git_ignores_it(scratch):
    scratch.write(".env", "A=1\n")
    assert verdict(scratch, "Grep", ".", confine_hidden=(".env",)) == "deny sandbox.read"
    scratch.write(".gitignore", ".env\n")
    assert verdict(scratch, "Grep", ".", confine_hidden=(".env",)) == "allow ordinary"
    assert verdict(scratch, "Grep", ".", ["**/*.{py,js}"], confine_hidden=(".env",)) == "allow ordinary"
    assert verdict(scratch, "Grep", ".", ["{a,.env*}"], confine_hidden=(".env",)) == "deny sandbox.read"
    assert verdict(scratch, "Write", ".env", confine_hidden=(".env",)) == "deny sandbox.write"


@pytest.mark.parametrize(
    ("url", "settings", "expected"),
    [
        ("https://docs.a.test/x", {"trust": "normal"}, "allow ordinary"),
        ("https://docs.a.test/x", {"trust": "supervised", "sandbox": False}, "allow ordinary"),
        ("http://b.test:81", {}, "allow ordinary"),
        ("http://localhost:3000", {"trust": "normal"}, "allow ordinary"),
        ("http://app.localhost:3000", {}, "allow ordinary"),
        ("http://127.0.0.1.b.test", {}, "ask sandbox.host"),
        ("http://b.test", {}, "ask sandbox.host"),
        ("https://a.test.evil.test", {}, "ask sandbox.host"),
        ("https://docs.a.test@evil.test", {}, "ask sandbox.host"),
        ("http://b.test:bad", {}, "ask sandbox.host"),
        ("https://c.test", {"trust": "normal"}, "allow tool.web"),
        ("https://c.test", {}, "allow sandbox.host"),
        ("http://b.test", {"sandbox": False}, "allow tool.web"),
    ],
)
def test_the_list_answers_web_fetch(store, url, settings, expected):
    entries = [("Network", "*.a.test"), ("Network", "b.test:81"), ("WebFetch", "domain:c.test")]
    grants = tuple(new_grant(*entry, None) for entry in entries)
    assert verdict(store, "WebFetch", url, grants=grants, **settings) == expected
