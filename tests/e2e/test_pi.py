import json

import pytest

from tests.e2e.agent import RUN, fresh_agent
from tests.e2e.agents.pi import ARGS, shell, write
from tests.e2e.wire_formats import TOKENS_IN, TOKENS_OUT

pytestmark = pytest.mark.e2e


@pytest.mark.parametrize("options", [[], ["--no-extensions"]], ids=str)
def test_a_run_on_top_of_an_install_keeps_its_settings_and_reads_paths_as_pi_does(scratch, options):
    scratch.merge(scratch.home / ".pi/agent/settings.json", shellCommandPrefix="export MINE=kept")
    calls = {"prefix": shell("echo $MINE"), "outside": write("@~/Documents/edited.txt", "text")}
    with fresh_agent("pi", scratch) as agent:
        agent.vz("install", "pi")
        told = agent.play(RUN, calls, args=[*ARGS, *options])
        rows = sorted((row["input"], row["decision"], row["tokens"]) for row in agent.history())
        assert "shims" not in json.dumps(agent.model.requests)  # the model still sees its own command
    tokens = TOKENS_IN + TOKENS_OUT
    assert (told["prefix"], rows) == (
        "kept\n",
        [("echo $MINE", "auto", tokens), ("~/Documents/edited.txt", "asked", tokens)],
    )
