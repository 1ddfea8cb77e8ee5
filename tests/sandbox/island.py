"""A network of the tests' own, in new network and mount namespaces. Run as a program, it serves that network.

Every name under .test leads to FAR, which is routed to this process and is no address of the machine.
"""

import ctypes
import functools
import http.server
import os
import socket
import socketserver
import stat
import struct
import subprocess
import sys
import threading
from pathlib import Path

OWN, FAR, FAR_6, OTHER, NAME_SERVER, LINK_LOCAL = (
    "192.0.2.1", "203.0.113.10", "2001:db8:1::10", "203.0.113.20", "203.0.113.53", "169.254.7.7",
)  # fmt: skip
ADDRESSES = {"six.test": FAR_6, "other.test": OTHER, "linklocal.test": LINK_LOCAL, "missing.test": None}
PROXY_PORT, SOCKS_PORT, UDP_PORT = 3128, 1080, 9999
ROOT = Path()


def log(kind, text):
    with (ROOT / f"{kind}.log").open("a") as file:
        print(text, file=file)


def answer(query):
    end = query.index(b"\0", 12)
    name = "".join(chr(byte) if byte > 44 else "." for byte in query[13:end])
    log("dns", name)
    ip = ADDRESSES.get(name, FAR) if name.endswith(".test") else None
    kind = int.from_bytes(query[end + 1 : end + 3])
    record = b""
    if ip and kind == (28 if ":" in ip else 1):
        raw = socket.inet_pton(socket.AF_INET6 if ":" in ip else socket.AF_INET, ip)
        record = struct.pack(">3HIH", 0xC00C, kind, 1, 0, len(raw)) + raw
    return (
        query[:2] + struct.pack(">5H", 0x8180 if ip else 0x8183, 1, bool(record), 0, 0) + query[12 : end + 5] + record
    )


class Names(socketserver.BaseRequestHandler):
    def handle(self):
        self.request[1].sendto(answer(self.request[0]), self.client_address)


class Sink(socketserver.BaseRequestHandler):
    def handle(self):
        log("udp", self.request[0])


class Web(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        log("http", f"{self.headers['Host']} {self.path}")

    def copyfile(self, source, output):
        self.connection.sendfile(source)

    def do_POST(self):
        body = b""
        while self.headers["Transfer-Encoding"] and (size := int(self.rfile.readline(), 16)):
            body += self.rfile.read(size + 2)[:-2]
        body += self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(body)


def relay(client, server):
    def copy(source, target):
        while chunk := source.recv(65536):
            target.sendall(chunk)
        target.shutdown(socket.SHUT_WR)

    threading.Thread(target=copy, args=(client, server), daemon=True).start()
    copy(server, client)


class UsersProxy(socketserver.StreamRequestHandler):
    """It lets anyone reach the web server."""

    rbufsize = 0

    def handle(self):
        method, target, _ = self.rfile.readline().decode().split()
        headers = b"".join(iter(self.rfile.readline, b"\r\n"))
        log("proxy", f"{method} {target} {b'Proxy-Authorization: Basic bWU6cHc=' in headers}")
        server = socket.create_connection((FAR, 80))
        if method == "CONNECT":
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        else:
            server.sendall(f"{method} /{target.split('/', 3)[3]} HTTP/1.0\r\n".encode() + headers + b"\r\n")
        relay(self.request, server)


class Socks(socketserver.StreamRequestHandler):
    def handle(self):
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(b"\5\0")
        log("proxy", f"SOCKS {self.rfile.read(self.rfile.read(5)[4] + 2)[:-2].decode()}")
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        relay(self.request, socket.create_connection((FAR, 80)))


class Everywhere(http.server.ThreadingHTTPServer):
    address_family, request_queue_size = socket.AF_INET6, 128
    server_bind = socketserver.TCPServer.server_bind  # with no lookup of its own name


def bind(source, target):
    subprocess.run(["mount", "--no-canonicalize", "--rbind", source, target], check=True, close_fds=False)


def open_to_all(folder, names):
    """So that another user can run a Python or a toolchain in a folder of root's. Only this namespace sees it."""
    held = {name: os.open(folder / name, os.O_PATH) for name in names if (folder / name).exists()}
    subprocess.run(["mount", "-t", "tmpfs", "-o", "mode=755", "tmpfs", folder], check=True)
    for name, descriptor in held.items():
        os.set_inheritable(descriptor, True)
        (Path.mkdir if stat.S_ISDIR(os.fstat(descriptor).st_mode) else Path.touch)(folder / name)
        bind(f"/proc/self/fd/{descriptor}", folder / name)


def build():
    for line in (
        "link set lo up", f"address add {OWN} dev lo", "address add 2001:db8::1 dev lo",
        f"route add local 203.0.113.0/24 dev lo src {OWN}", f"route add local {LINK_LOCAL} dev lo src {OWN}",
        "route add local 2001:db8:1::/64 dev lo",
    ):  # fmt: skip
        subprocess.run(["ip", *line.split()], check=True)
    files = {
        "resolv.conf": f"nameserver {NAME_SERVER}\n",
        "hosts": "127.0.0.1 localhost\n203.0.113.30 pinned.test\n",
        "passwd": "root:x:0:0::/:/bin/sh\n",
    }
    for name, text in files.items():
        (ROOT / name).write_text(text)
        bind(ROOT / name, f"/etc/{name}")
    if os.path.isdir("/etc/ssh/ssh_config.d"):  # many systems have such a file, which belongs to root
        (ROOT / "ssh").mkdir()
        (ROOT / "ssh/system.conf").write_text("Host *\n  HashKnownHosts no\n")
        bind(ROOT / "ssh", "/etc/ssh/ssh_config.d")
    home = Path.home()
    needed = [Path(sys.base_prefix, "lib"), Path(sys.prefix, "bin"), Path(__file__), home / ".cache"]
    for folder in sorted({folder for path in needed for folder in path.parents}):
        if not folder.stat().st_mode & stat.S_IXOTH:
            on_the_way = [path.relative_to(folder).parts[0] for path in needed if path.is_relative_to(folder)]
            open_to_all(folder, {".cargo", ".rustup", *on_the_way} if folder == home else os.listdir(folder))


def serve():
    servers = [
        socketserver.ThreadingUDPServer((NAME_SERVER, 53), Names),
        socketserver.UDPServer(("", UDP_PORT), Sink),
        *(Everywhere(("::", port), functools.partial(Web, directory=ROOT / "www")) for port in (80, 81)),
        socketserver.ThreadingTCPServer(("127.0.0.1", PROXY_PORT), UsersProxy),
        socketserver.ThreadingTCPServer(("127.0.0.1", SOCKS_PORT), Socks),
    ]
    for server in servers:
        threading.Thread(target=server.serve_forever, daemon=True).start()
    print("ready", flush=True)
    sys.stdin.read()
    os._exit(0)


def run_without(calls, argv):
    """Run a program for which these system calls fail, as under Docker's seccomp profile or Ubuntu's AppArmor."""
    x86 = os.uname().machine == "x86_64"
    numbers = {"unshare": 272 if x86 else 97, "mount": 165 if x86 else 40, "process_vm_readv": 310 if x86 else 270}
    steps = [(0x20, 0, 0, 0)]
    for call in calls.split(","):
        steps += [(0x15, 0, 1, (numbers | {"pidfd_getfd": 438, "landlock": 444})[call]), (6, 0, 0, 0x50001)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in [*steps, (6, 0, 0, 0x7FFF0000)]))
    libc = ctypes.CDLL(None)
    assert not libc.prctl(38, 1, 0, 0, 0)
    assert not libc.prctl(22, 2, struct.pack("HP", len(steps) + 1, ctypes.addressof(code)), 0, 0)
    os.execvp(argv[0], argv)


if __name__ == "__main__":
    if sys.argv[1] == "without":
        run_without(sys.argv[2], sys.argv[3:])
    ROOT = Path(sys.argv[1])
    build()
    serve()
