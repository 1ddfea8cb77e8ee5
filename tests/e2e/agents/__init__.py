"""One driver an agent. Each has:

- `HEADLESS` and `ON_SCREEN`: the arguments that give it a prompt, and `QUIT`, which is typed to leave its screen.
- `ARGS`: a headless run in which the agent itself asks about nothing.
- `get_acquainted(scratch)`, if its screen has first questions: answers them, as a user of it has done long ago.
- `restrict(scratch, denied, asked)`: gives it the user's own rules for two programs, and returns any options for that.
- `question()`: the call that waits for the user's answer. This and `restrict` are None where it has no such thing.
- `prepare(scratch, url)`: writes its settings into the scratch home, and returns what it needs in its environment.
- `shell(command, timeout=None)`, `background(command)`, `read(path)`, `write(path, text)` and
  `edit(path, old, new)`: the model's calls. `timeout` is in seconds.
  `background` is None where the agent has no such mode.
- `serve(scratch, name, program, *args)`: sets up an MCP server, and returns the calls that end in its tool `greet`.
- `offered(agent, play)`, if one run's requests do not name all its tools. `play` returns the names in a run's.
"""

from tests.e2e.agents import claude, codex, copilot, droid, gemini, opencode, pi, qwen

DRIVERS = {
    driver.__name__.rpartition(".")[2]: driver for driver in (claude, codex, gemini, opencode, copilot, qwen, droid, pi)
}
