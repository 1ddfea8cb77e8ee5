"""Hosts, under the real kernel. Every name and address here is the island's own."""

import json
import signal
import time

import psutil
import pytest

from tests.sandbox.island import FAR, LINK_LOCAL, NAME_SERVER, OTHER, OWN, PROXY_PORT, SOCKS_PORT, UDP_PORT
from tests.watching import eventually

CURL = "curl -sSf --max-time 20"
TRY = """
def attempt(action):
    try:
        action()
        return "done"
    except OSError as error:
        return errno.errorcode.get(error.errno, "failed")
"""


def pending(box):
    return eventually(lambda: box.listed("pending"))


def test_loopback_works_as_ever_and_another_address_asks(box):
    code = f"""{TRY}
server = socket.create_server(("127.0.0.1", 0))
client = socket.create_connection(("localhost", server.getsockname()[1]))
client.send(b"x")
print(server.accept()[0].recv(1), socket.if_nametoindex("lo"), end=" ")
print(attempt(lambda: socket.socket().connect(("224.0.0.1", 9))))
"""  # TCP cannot be routed to that address, so nothing is sent even without a sandbox
    done = box.python(code)
    assert (done.returncode, done.stdout) == (0, "b'x' 1 EACCES\n")
    assert "`vz approve 1` (once) or `vz net allow 224.0.0.1:9`" in done.stderr
    assert box.listed("history")[0]["refusals"] == [
        {"kind": "host", "target": "224.0.0.1:9", "fix": "vz net allow 224.0.0.1:9", "request": 1}
    ]
    assert [(each["tool"], each["input"]) for each in box.listed("pending")] == [("Network", "224.0.0.1:9")]


def test_only_listed_hosts_are_reached_or_looked_up(far_box):
    far_box.admin("net", "allow", "a.test", "*.wild.test", "port.test:81", "six.test", "pinned.test", "missing.test")
    reached = ["a.test:80", "x.y.wild.test:80", "port.test:81", "six.test:80", "pinned.test:80"]
    done = far_box.run("; ".join(f"{CURL} {host}/hello" for host in [*reached, f"{OWN}", "app.localhost"]))
    assert (done.stdout, done.stderr) == ("hello\n" * 7, "")
    assert far_box.listed("history")[-1]["hosts"] == reached
    refused = ["leak.other.test:80", "wild.test:80", "port.test:80", f"{OTHER}:80", "[2001:db8:1::10]:80"]
    done = far_box.run("".join(f"{CURL} {host}/hello; " for host in [*refused, "missing.test"]) + "true")
    assert (done.returncode, done.stdout) == (0, "")
    assert far_box.refusals() == [("host", host) for host in refused]
    assert "resolve host: missing.test" in done.stderr
    assert "leak" not in far_box.island.log("dns")


def test_a_resolver_other_than_the_systems_is_answered(slow_box):
    slow_box.need("node")
    slow_box.admin("net", "allow", "a.test")
    slow_box.write("ask.js", "require('dns').promises.resolve4('a.test').then(found => console.log(...found))")
    assert slow_box.succeed("node ask.js") == f"{FAR}\n"


def test_a_program_can_learn_its_own_address(far_box):
    code = "own = socket.socket(type=socket.SOCK_DGRAM)\nown.connect(({!r}, {}))\nprint(own.getsockname()[0])\n"
    done = far_box.python(code.format(FAR, 53) + code.format(FAR, 80))
    assert (done.stdout.split(), done.stderr) == ([OWN, OWN], "")


def test_addresses_and_ranges_can_be_listed(far_box):
    far_box.admin("net", "allow", "203.0.113.0/28:80", OTHER, "linklocal.test")
    assert far_box.succeed(f"{CURL} {FAR}/hello {OTHER}:81/hello") == "hello\n" * 2
    assert (
        far_box.run(f"{CURL} {FAR}:81/hello || {CURL} linklocal.test/hello || {CURL} {LINK_LOCAL}/hello").stdout == ""
    )


def test_no_other_way_leads_out(far_box):
    code = f"""{TRY}
import ctypes
far, sink, libc = ("{FAR}", 80), ("{FAR}", {UDP_PORT}), ctypes.CDLL(None, use_errno=True)
def udp(connects=False):
    own = socket.socket(type=socket.SOCK_DGRAM)
    connects and own.connect(sink)
    return own
def call(*arguments):
    if libc.syscall(*arguments) < 0: raise OSError(ctypes.get_errno(), "")
seccomp = 317 if os.uname().machine == "x86_64" else 277
for action in (
    lambda: udp().sendto(b"leak", sink),
    lambda: udp().sendmsg([b"leak"], [], socket.MSG_MORE, sink),
    lambda: udp().sendmsg([b"leak"], [], 0, ("{NAME_SERVER}", 53)),
    lambda: udp(True).send(b"leak"),
    lambda: socket.socket().sendto(b"GET /leak", socket.MSG_FASTOPEN, far),
    lambda: socket.socket().sendmsg([b"GET /leak"], [], socket.MSG_FASTOPEN, far),
    lambda: socket.socket(socket.AF_INET6).connect(("::ffff:{FAR}", 80)),
    lambda: socket.socket(proto=262),
    lambda: socket.socket(type=socket.SOCK_RAW, proto=1),
    lambda: socket.socket(type=socket.SOCK_DGRAM, proto=1),
    lambda: socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM),
    lambda: socket.socketpair(type=socket.SOCK_DGRAM),
    lambda: socket.socket().setsockopt(0, socket.IP_OPTIONS, b""),
    lambda: call(425, 1, ctypes.create_string_buffer(120)),
    lambda: call(seccomp, 1, 8, 0),
):
    print(attempt(action))
"""
    done = far_box.python(code)
    expected = "EPIPE EPIPE EPIPE EPIPE ENOTSUP ENOTSUP EACCES"
    expected += " EPROTONOSUPPORT" * 3 + " EAFNOSUPPORT EPROTONOSUPPORT EPERM ENOSYS EBUSY"
    assert done.stdout.split() == expected.split(), done.stderr
    assert [far_box.island.log(kind) for kind in ("udp", "http", "dns")] == ["", "", ""]
    assert far_box.refusals() == [("udp", f"{FAR}:{UDP_PORT}"), ("host", f"{FAR}:80")]


def test_many_connections_at_once_share_one_request(far_box):
    far_box.admin("net", "allow", "a.test")
    code = f"""{TRY}
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen
with ThreadPoolExecutor(16) as pool:
    fetch = lambda host: attempt(lambda: urlopen(f"http://{{host}}.test/hello").read())
    print(*sorted(set(pool.map(fetch, "ab" * 100))))
for number in range(30): attempt(lambda: socket.create_connection((f"h{{number}}.test", 80)))
"""
    done = far_box.python(code)
    assert (done.stdout, far_box.island.log("http")) == ("done failed\n", "a.test /hello\n" * 100)
    assert [each["input"] for each in far_box.listed("pending")] == ["b.test:80", *(f"h{n}.test:80" for n in range(9))]
    assert (done.stderr.count("refused a connection"), len(far_box.refusals())) == (5, 31)


def test_an_approval_serves_one_retry_and_always_lists_the_host(slow_box):
    command = f"{CURL} b.test/hello b.test/hello"
    assert slow_box.run(command).returncode == 7
    slow_box.admin("approve", "1")
    assert slow_box.succeed(command) == "hello\n" * 2
    assert slow_box.run(command).returncode == 7
    slow_box.admin("approve", "--all", "--always")
    assert [slow_box.succeed(command) for _ in range(2)] == ["hello\n" * 2] * 2
    assert [(each["host"], each["project"]) for each in slow_box.listed("net", "ls")] == [
        ("b.test:80", str(slow_box.project))
    ]
    slow_box.admin("net", "rm", "b.test")
    assert slow_box.run(command).returncode == 7


def test_a_connection_is_held_for_an_answer_past_the_time_limit(far_box):
    far_box.configure('ask.wait = "always"\n')
    with far_box.start("exec", "--timeout", "2", "--", f"{CURL} b.test/hello; {CURL} c.test/hello") as process:
        (request,) = pending(far_box)
        time.sleep(2.5)
        far_box.admin("approve", str(request["id"]))
        far_box.admin("deny", str(pending(far_box)[0]["id"]), "-m", "use b")
        output, errors = process.communicate()
    assert (process.returncode, output, "They said: use b" in errors) == (7, "hello\n", True)
    assert (request["input"], request["rule"]) == ("b.test:80", "sandbox.host")
    assert (far_box.listed("history")[0]["hosts"], far_box.refusals()) == (["b.test:80"], [("host", "c.test:80")])


def test_a_notifier_is_no_part_of_the_command(slow_box):
    slow_box.configure(f'ask.wait = "never"\nask.notify = "echo $2 > {slow_box.home}/told; sleep 2"\n')
    assert slow_box.run(f"{CURL} b.test").returncode == 7
    assert eventually((slow_box.home / "told").exists)
    assert ("b.test:80" in (slow_box.home / "told").read_text(), slow_box.listed("bg", "ls")) == (True, [])


def test_a_dev_server_is_reached_from_the_next_command_and_from_outside(far_box):
    far_box.succeed("vz bg start -- python3 -m http.server 8123 -b 127.0.0.1")
    fetch = f"{CURL} --retry 9 --retry-connrefused localhost:8123/src/app.py"
    assert far_box.succeed(fetch) == far_box.outside(fetch) == "print('hi')\n"


def test_a_job_follows_the_list_and_its_row_follows_the_job(slow_box):
    slow_box.admin("bg", "start", "--", f"until {CURL} b.test/hello; do sleep 0.2; done; sleep 30")
    assert eventually(lambda: "vz net allow b.test:80" in slow_box.admin("bg", "logs", "1"))
    assert slow_box.refusals() == [("host", "b.test:80")]
    slow_box.admin("net", "allow", "b.test")
    assert eventually(lambda: slow_box.listed("history")[0]["hosts"]) == ["b.test:80"]


@pytest.mark.parametrize(
    ("proxy", "seen"),
    [
        (f"http://me:pw@127.0.0.1:{PROXY_PORT}", "GET http://a.test:80/hello True\nCONNECT a.test:80 True\n"),
        (f"socks5h://localhost:{SOCKS_PORT}", "SOCKS a.test\n" * 2),
    ],
)
def test_the_users_proxy_is_used_and_is_no_way_round(far_box, proxy, seen):
    far_box.admin("net", "allow", "a.test", "near.test")
    env = {"ALL_PROXY": proxy, "no_proxy": "near.test"}
    done = far_box.run(f"{CURL} a.test/hello; {CURL} -p a.test/hello; {CURL} near.test/hello; env", env=env)
    assert (done.stdout.count("hello\n"), "me:pw" in done.stdout, far_box.island.log("proxy")) == (3, False, seen)
    done = far_box.run(f"{CURL} b.test/hello; {CURL} -p b.test/hello; {CURL} -x {proxy} b.test/hello", env=env)
    assert (done.stdout, far_box.island.log("proxy"), far_box.refusals()) == ("", seen, [("host", "b.test:80")])


def test_the_proxy_alone_carries_bodies_and_tunnels(slow_box):
    slow_box.configure("net.proxy = true\n")
    slow_box.admin("net", "allow", "a.test")
    chunked = "-H 'Transfer-Encoding: chunked'"
    done = slow_box.run(f"{CURL} -d one a.test; {CURL} {chunked} -d two a.test; {CURL} -p a.test/hello; {CURL} b.test")
    assert (done.stdout, "error: 403" in done.stderr) == ("onetwohello\n", True)


def test_with_the_layer_off_every_host_is_open(slow_box):
    slow_box.configure("confine.network = false\n")
    assert slow_box.succeed(f"{CURL} b.test/hello") == "hello\n"


@pytest.mark.parametrize("victims", ["front", "keeper", "dialer", "front keeper", "front keeper dialer"])
def test_killing_vz_never_opens_the_network(far_box, victims):
    """The probe leaves the command's session, so that it outlives both of vz's processes when they die at once."""
    code = f"""{TRY}
if os.fork(): time.sleep(3); sys.exit()
os.setsid()
for turn in range(30):
    outcome = attempt(lambda: socket.create_connection(("{FAR}", 80), 1).send(b"GET /hello HTTP/1.0\\r\\n\\r\\n"))
    print(outcome, file=open("outcomes", "a"), flush=True)
    time.sleep(0.05)
"""
    outcomes = far_box.project / "outcomes"
    with far_box.start("exec", "--timeout", "6", "--", far_box.script(code)) as process:
        assert eventually(lambda: outcomes.exists() and outcomes.read_text())
        front = psutil.Process(process.pid)
        (keeper,) = [each for each in front.children() if each.cmdline() == front.cmdline()]
        (dialer,) = [each for each in keeper.children() if each.cmdline() == front.cmdline()]
        chosen = [{"front": front, "keeper": keeper, "dialer": dialer}[name] for name in victims.split()]
        for number in (signal.SIGSTOP, signal.SIGKILL):
            for victim in chosen:
                victim.send_signal(number)
        time.sleep(2)
    assert ("done" in outcomes.read_text(), far_box.island.log("http")) == (False, "")
    if victims.startswith("front keeper"):
        assert outcomes.read_text().endswith("ENOSYS\n")


def test_where_connections_cannot_be_held_nothing_runs(slow_box):
    slow_box.missing = "process_vm_readv"
    done = slow_box.run("echo ran")
    assert (done.returncode, done.stdout, "vz config set confine.network false" in done.stderr) == (125, "", True)
    status, doctor = slow_box.vz("sandbox", "status"), slow_box.vz("doctor", "--json")
    assert (status.returncode, "cannot be checked" in status.stdout) == (1, True)
    assert [each["status"] for each in json.loads(doctor.stdout) if each["id"] == "sandbox"] == ["problem"]
    slow_box.configure("confine.network = false\nconfine.sockets = false\n")
    assert slow_box.succeed("echo ran") == "ran\n"


def test_the_report_names_a_refused_host_and_its_line_opens_it(far_box):
    box = far_box
    box.run(f"{CURL} http://far.test/hello")
    [concern] = json.loads(box.succeed("vz report --json"))["needs_you"]
    assert (concern["kind"], concern["subject"], concern["now"]) == ("host", "far.test:80", "vz approve 1")
    box.outside(concern["fix"])
    box.succeed(f"{CURL} http://far.test/hello")
    report = box.listed("report")
    assert (report["needs_you"], report["hosts"]) == ([], [{"host": "far.test:80", "calls": 1}])
