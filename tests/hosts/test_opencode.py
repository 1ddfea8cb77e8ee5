import json
import shutil
import subprocess
from pathlib import Path

import pytest

from verzeta_cli.errors import VzError
from verzeta_cli.hosts.adapter import BOOKKEEPING
from verzeta_cli.hosts.opencode import hook, setup
from verzeta_cli.hosts.wiring import Start

PATCH = "*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@\n-x\n+y\n*** Delete File: c\n*** End Patch"
PLUGIN = ".config/opencode/plugins/vz.js"


def payload(tool, args, directory="/app"):
    return {"tool": tool, "args": args, "directory": str(directory), "servers": ["my", "my.db"]}


@pytest.mark.parametrize(
    ("tool", "args", "expected"),
    [
        ("bash", {"command": "ls"}, {"tool": "Bash", "input": "ls", "cwd": "/app", "timeout": None}),
        ("bash", {"command": "ls", "workdir": "../lib", "timeout": 300_000}, {"cwd": "/lib", "timeout": 300}),
        ("read", {"filePath": "a"}, {"tool": "Read", "paths": ["a"]}),
        ("edit", {"filePath": "a"}, {"tool": "Edit", "paths": ["a"]}),
        ("write", {"filePath": "a"}, {"tool": "Write", "paths": ["a"]}),
        ("glob", {"pattern": "*"}, {"tool": "Glob", "paths": ["/app"]}),
        ("grep", {"pattern": "x", "path": "/etc"}, {"tool": "Grep", "paths": ["/etc"]}),
        ("apply_patch", {"patchText": PATCH}, {"tool": "Edit", "paths": ["a", "b"], "removed": ["a", "c"]}),
        ("webfetch", {"url": "https://example.com"}, {"tool": "WebFetch", "input": "https://example.com"}),
        ("my_db_query", {"n": 1}, {"tool": "my.db:query", "input": '{"n": 1}'}),
        ("read_mcp_resource", {"server": "my"}, {"tool": "my:read_mcp_resource"}),
        ("todowrite", {"todos": []}, {"tool": BOOKKEEPING}),
        ("deploy", {}, {"tool": "deploy", "input": "{}"}),
    ],
)
def test_a_call_is_put_in_our_terms(tool, args, expected):
    call = hook.read_call(payload(tool, args))
    assert {field: getattr(call, field) for field in expected} == expected


@pytest.mark.parametrize(
    ("tool", "args", "decision"),
    [
        ("read", {"filePath": "../.local/share/opencode/auth.json"}, "block"),
        ("read", {"filePath": "HOME/.local/share/opencode/tool-output/tool_1"}, "pass"),
        ("write", {"filePath": "HOME/.local/share/opencode/tool-output/tool_1"}, "block"),
        ("write", {"filePath": f"HOME/{PLUGIN}"}, "block"),
        ("apply_patch", {"patchText": PATCH}, "pass"),
        ("apply_patch", {"patchText": PATCH.replace("File: c", "File: \ufeffHOME/c")}, "block"),
        ("apply_patch", {"patchText": PATCH.replace("File: c", "File:HOME/c")}, "block"),
        ("bash", {}, "block"),
        ("", {}, "block"),
    ],
)
def test_the_hook_answers(scratch, tool, args, decision):
    text = json.dumps(payload(tool, args, scratch.project)).replace("HOME", str(scratch.home))
    assert json.loads(scratch.vz("hook", "opencode", input=text).stdout)["decision"] == decision


def test_the_shell_takes_only_a_bare_command(scratch):
    scratch.vz("install", "opencode")
    shim = scratch.vz_home / "shims/opencode/bash"
    assert scratch.vz("-c", "echo hi", program=shim).stdout == "hi\n"
    other = scratch.vz("-l", "-c", "echo hi", program=shim)
    assert (other.returncode, other.stdout, "vz doctor" in other.stderr) == (126, "", True)


def test_a_run_keeps_the_users_inline_config(at_home):
    start = Start("opencode", [], {"OPENCODE_CONFIG_CONTENT": '{"model": "m", "plugin": ["mine"]}'}, at_home.root)
    setup.SETUP.wire(start)
    config = json.loads(start.environment["OPENCODE_CONFIG_CONTENT"])
    assert (config["model"], config["plugin"]) == ("m", ["mine", (at_home.root / "vz.js").as_uri()])
    assert not (at_home.home / ".config").exists()


@pytest.mark.parametrize(
    ("args", "environment"), [(["--pure"], {}), ([], {"OPENCODE_PURE": "1"}), ([], {"OPENCODE_CONFIG_CONTENT": "{"})]
)
def test_a_run_that_would_not_load_the_plugin_is_refused(at_home, args, environment):
    with pytest.raises(VzError, match="plugin"):
        setup.SETUP.wire(Start("opencode", args, environment, at_home.root))


def test_install_inspect_and_uninstall(at_home):
    at_home.vz("install", "opencode")
    assert (setup.SETUP.inspect().is_installed, setup.SETUP.inspect().problems) == (True, [])
    (at_home.vz_home / "shims/opencode/bash").unlink()
    assert [problem.fix for problem in setup.SETUP.inspect().problems] == ["vz install opencode"]
    at_home.vz("uninstall", "opencode")
    assert not setup.SETUP.inspect().is_installed


def test_another_plugin_of_the_same_name_is_left_alone(scratch):
    theirs = scratch.write(scratch.home / PLUGIN, "// mine\n")
    statuses = [scratch.vz(verb, "opencode").returncode for verb in ("install", "uninstall")]
    assert (statuses, theirs.read_text()) == ([125, 0], "// mine\n")


PASSES = """echo '{"decision": "pass"}'"""
CALL_PLUGIN = """
const hooks = await VzGuard({ directory: "." })
await hooks.config({})
await hooks["tool.execute.before"]({ tool: "bash" }, { args: {} })
  .then(() => console.log("ran"), (e) => console.log(e.message))
"""


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
@pytest.mark.parametrize(
    ("hook_script", "shell", "printed"),
    [
        (PASSES, "/bin/sh", "ran\n"),
        (PASSES, "/missing", "vz doctor\n"),
        ("""echo '{"decision": "block", "reason": "why"}'""", "/bin/sh", "why\n"),
        (f"{PASSES}; exit 1", "/bin/sh", "vz doctor\n"),
        ("echo '{broken'", "/bin/sh", "vz doctor\n"),
        ("true", "/bin/sh", "vz doctor\n"),
        ("exec sleep 20", "/bin/sh", "vz doctor\n"),
        (None, "/bin/sh", "vz doctor\n"),
    ],
)
def test_the_plugin_throws_unless_the_hook_clearly_passes(hook_script, shell, printed):
    wiring = {"hook": ["sh", "-c", hook_script] if hook_script else ["/missing"], "shell": shell, "deadline": 2}
    wiring["changing"] = "edit"
    source = "".join((Path(setup.__file__).parent / name).read_text() for name in ("../plugin_core.js", "plugin.js"))
    program = f"{source}\nObject.assign(WIRING, {json.dumps(wiring)})\n{CALL_PLUGIN}"
    output = subprocess.check_output(["node", "--input-type=module"], input=program, text=True, timeout=15)
    assert output.endswith(printed)
