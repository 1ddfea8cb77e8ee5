"""Unix sockets, under the real kernel. Each daemon is a listener that the test made."""

import os
import socket
import sys

import pytest

from tests.watching import eventually

CONNECT = """
def connect(address):
    return errno.errorcode.get(socket.socket(socket.AF_UNIX).connect_ex(address), "done")
"""
LISTEN = "server = socket.create_server({}, family=socket.AF_UNIX)\n"


@pytest.fixture
def daemon():
    servers = []

    def listen(path):
        servers.append(socket.create_server(str(path), family=socket.AF_UNIX))
        os.chmod(path, 0o777)
        servers[-1].setblocking(False)
        return servers[-1]

    yield listen
    for server in servers:
        server.close()


def test_a_daemon_is_closed_by_any_name_and_the_projects_own_are_open(box, daemon):
    closed = [daemon(path) for path in (box.home / "docker.sock", box.temp / "tmux", box.scratch.vz_home / "recorder")]
    daemon(box.project / "db.sock")
    (box.project / "link").symlink_to(box.home / "docker.sock")
    done = box.python(
        f"""{CONNECT}
temp = os.environ["TMPDIR"]
print(connect(f"{{home}}/docker.sock"), connect("link"))
print("done" not in map(connect, [f"{{temp}}/tmux", "../../vz/recorder"]))
try: os.rename(f"{{temp}}/tmux", "moved"); print(connect("moved"))
except OSError: print("EACCES")
names = ("own.sock", f"{{temp}}/own", f"\\0own{{os.getpid()}}")
own = [socket.create_server(name, family=socket.AF_UNIX) for name in names]
print(connect("db.sock"), *(connect(each.getsockname()) for each in own), connect("none"))
own[1].close()
print(connect(f"{{temp}}/own"))
"""
    )
    assert done.stdout == "EACCES EACCES\nTrue\nEACCES\ndone done done done ENOENT\nECONNREFUSED\n", done.stderr
    assert f"vz sandbox show {box.home}/docker.sock" in done.stderr
    assert box.island or ("socket", f"{box.temp}/tmux") in box.refusals()  # an island does not see our listeners
    for server in closed:
        with pytest.raises(BlockingIOError):
            server.accept()


def test_an_abstract_socket_is_closed_until_it_is_shown(quick_box):
    name = f"test-bus-{os.getpid()}"
    with socket.create_server(f"\0{name}", family=socket.AF_UNIX):
        assert quick_box.python(f"{CONNECT}print(connect('\\0{name}'))").stdout == "EACCES\n"
        quick_box.configure(f'confine.shown = ["@{name}"]\n')
        assert quick_box.run("python3 probe.py").stdout == "done\n"


def test_a_socket_that_an_earlier_command_made_in_a_temp_folder_is_open(far_box):
    path = far_box.temp / "db"
    far_box.admin("bg", "start", "--", far_box.script(LISTEN.format(repr(str(path))) + "time.sleep(30)", "server.py"))
    assert eventually(path.exists)
    probe = far_box.script(f"{CONNECT}print(connect({str(path)!r}))")
    assert far_box.succeed(probe) == "done\n"
    other = far_box.write(far_box.home / "other/probe.py", (far_box.project / "probe.py").read_text()).parent
    assert far_box.succeed(probe, cwd=other) == "EACCES\n"


def test_docker_gets_its_socket(box, daemon):
    daemon(path := box.home / "docker.sock")
    box.write(
        box.home / "bin/docker", f"#!{sys.executable}\nimport errno, socket\n{CONNECT}print(connect({str(path)!r}))"
    )
    env = {"PATH": f"{box.home}/bin:{box.scratch.env['PATH']}", "DOCKER_HOST": f"unix://{path}"}
    assert box.succeed("docker ps | head -3", env=env) == "done\n"
    assert box.python("os.system('docker ps')", env=env).stdout == "EACCES\n"


def test_multiprocessing_and_tmux_work_by_themselves(far_box):
    far_box.need("tmux")
    code = (
        "import multiprocessing\nif __name__ == '__main__':\n  with multiprocessing.Manager() as m: print(m.list([1]))"
    )
    assert far_box.succeed(far_box.script(code)) == "[1]\n"
    tmux = f"tmux -S {far_box.temp}/own"
    assert far_box.succeed(f"{tmux} new -d -s one 'sleep 2' && {tmux} ls -F '#S'", env={"SHELL": "/bin/sh"}) == "one\n"


def test_outside_a_project_commands_run_and_daemons_stay_closed(box, daemon):
    daemon(path := box.home / "docker.sock")
    box.script(f"{CONNECT}print(connect({str(path)!r}))")
    assert box.succeed("python3 project/probe.py", cwd=box.home) == "EACCES\n"
