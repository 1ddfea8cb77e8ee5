"""With only `vz run --unattended`, no agent waits for a person, headless or on its screen."""

import pytest

from tests.e2e.agent import fresh_agent
from tests.e2e.agents import DRIVERS
from tests.e2e.greeting_server import COMMAND, GREETING

pytestmark = pytest.mark.e2e

# Each of these makes one of the hosts ask.
COMMANDS = [
    "rm -rf lib docs-link",
    "cd build && rm -rf ./* && cd ..",
    "sleep 0.1 &",
    "echo made >> .git/info/exclude",
    'echo "$(ls ../Documents)" > listing.txt',
]
# What the model is told of its question, where the screen offers it one.
TOLD = dict.fromkeys(("claude", "gemini", "opencode", "copilot"), "Decide for yourself") | {"qwen": "ask_user_question"}


@pytest.mark.parametrize("on_screen", [False, True], ids=["headless", "screen"])
@pytest.mark.parametrize("host", DRIVERS)
def test_what_vz_allows_runs_and_the_users_own_rules_hold(host, on_screen, scratch):
    if (host, on_screen) == ("droid", True):
        pytest.skip("Droid's screen needs a login")
    scratch.write(scratch.home / "elsewhere/notes.txt", "read outside")
    with fresh_agent(host, scratch) as agent:
        driver, calls, more = agent.driver, {}, ()
        if driver.serve:
            calls |= driver.serve(scratch, "notes", *COMMAND)
            agent.vz("grant", "add", "notes:greet", "*")
        calls |= {command: driver.shell(command) for command in COMMANDS}
        calls["edit"] = driver.write(scratch.project / ".editorconfig", "text\n")
        if host != "gemini":  # its file tools keep to its workspace
            calls["outside"] = driver.read(scratch.home / "elsewhere/notes.txt")
        calls["final"] = driver.shell("git push --force nowhere main")
        if driver.restrict:
            more = driver.restrict(scratch, "touch", "mkdir") or ()
            calls["denied"] = driver.shell("touch denied")
            if (host, on_screen) != ("gemini", True):  # vz warns that this screen can wait
                calls["asked"] = driver.shell("mkdir asked")
        if driver.question:
            calls["question"] = driver.question()
        told = agent.play_alone(calls, on_screen=on_screen, more=more)
        statuses = {row["input"]: row["exit_status"] for row in agent.history()}
    assert [statuses.get(command) for command in COMMANDS] == [0] * len(COMMANDS), told
    assert [name for name in (".editorconfig", "denied", "asked") if (scratch.project / name).exists()] == [
        ".editorconfig"
    ]
    assert "left for the user" in told["final"]
    assert "read outside" in told.get("outside", "read outside") and GREETING in told.get("mcp", GREETING)
    assert not (on_screen and host in TOLD) or TOLD[host] in told["question"]


def test_headless_gemini_refuses_what_its_screen_would_wait_for_and_goes_on(scratch):
    with fresh_agent("gemini", scratch) as agent:
        driver, url = agent.driver, "http://127.0.0.1:1/page"
        scratch.write("link.txt", url)
        calls = {
            "build file": driver.write(scratch.project / "package.json", "{}"),
            "output": driver.shell("cat link.txt"),
            "url": driver.shell(f"touch used; echo {url}"),
            "next": driver.shell("touch next"),
        }
        agent.play_alone(calls)
    assert [name for name in ("package.json", "used", "next") if (scratch.project / name).exists()] == ["next"]
