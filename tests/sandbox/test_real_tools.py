"""Real programs against the island's servers: each reaches a listed host, and fails on another."""

import hashlib
import io
import json
import os
import shutil
import tarfile
import zipfile
from pathlib import Path

import pytest

from tests.sandbox.test_protection import make_wheel
from tests.watching import eventually

RUST = {"RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")), "CARGO_NET_RETRY": "0"}
RUST |= {"RUSTC_BOOTSTRAP": "1", "CARGO_UNSTABLE_SPARSE_REGISTRY": "true"}  # for a cargo before 1.68, as Debian 12 has
CRATE = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'
GO = "GOFLAGS=-modcacherw GONOSUMDB=* GOSUMDB=off GOPROXY=http://HOST/go go mod download example.test/tiny@v1.0.0"
TRUSTED = "--trusted-host HOST --trusted-host files.test"
JAVA = "class F { public static void main(String[] a) throws Exception { new java.net.URL(a[0]).openStream(); } }"
POM = "<project><modelVersion>4.0.0</modelVersion>{}<artifactId>{}</artifactId><packaging>pom</packaging></project>"
FETCH = 'fetch("http://HOST/hello").then(r => r.text()).then(console.log)'
# Each with its command. The registries send downloads on to files.test.
TOOLS = {
    "curl": "curl -f HOST/hello",
    "wget": "wget -t1 -O- HOST/hello",
    "git": "git clone http://HOST/repository.git copy",
    "python3": f"python3 -m pip download --retries 0 {TRUSTED} -i http://HOST/simple tiny",
    "uv": "UV_HTTP_RETRIES=0 uv pip install --target out --python python3 -i http://HOST/simple tiny",
    "npm": "npm install --no-audit --fetch-retries 0 --registry http://HOST/npm ms",
    "node": f"node -e '{FETCH}'",
    "cargo": "CARGO_REGISTRIES_OWN_INDEX=sparse+http://HOST/cargo/ cargo fetch",
    "go": f"GODEBUG=netdns=go {GO}",
    "java": "java Fetch.java http://HOST/hello",
}


def archive(files):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w:gz") as package:
        for name, text in files.items():
            (entry := tarfile.TarInfo(name)).size = len(text)
            package.addfile(entry, io.BytesIO(text.encode()))
    return data.getvalue()


@pytest.fixture(scope="module", autouse=True)
def registries(island, shared_scratch):
    make_wheel(island.www)
    crate = archive({"log-0.1.0/Cargo.toml": CRATE.format("log"), "log-0.1.0/src/lib.rs": ""})
    version = {"name": "ms", "version": "1.0.0", "dist": {"tarball": "http://files.test/ms.tgz"}}
    with zipfile.ZipFile(module := io.BytesIO(), "w") as package:
        package.writestr("example.test/tiny@v1.0.0/go.mod", "module example.test/tiny\n")
    link = '<a href="http://files.test/tiny-1-py3-none-any.whl">tiny-1-py3-none-any.whl</a>'
    files = {
        "simple/tiny/index.html": link,
        "simple/pip/index.html": link,
        "npm/ms": json.dumps({"name": "ms", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": version}}),
        "ms.tgz": archive({"package/package.json": '{"name":"ms","version":"1.0.0"}'}),
        "cargo/config.json": '{"dl": "http://files.test:81/crates"}',
        "cargo/3/l/log": json.dumps(
            {"name": "log", "vers": "0.1.0", "deps": [], "cksum": hashlib.sha256(crate).hexdigest(), "features": {}}
        ),
        "crates/log/0.1.0/download": crate,
        "go/example.test/tiny/@v/v1.0.0.info": '{"Version": "v1.0.0"}',
        "go/example.test/tiny/@v/v1.0.0.mod": "module example.test/tiny\n",
        "go/example.test/tiny/@v/v1.0.0.zip": module.getvalue(),
    }
    for name, content in files.items():
        (island.www / name).parent.mkdir(parents=True, exist_ok=True)
        (island.www / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    shared_scratch.git("clone", "-q", "--bare", ".", island.www / "repository.git")
    shared_scratch.git("update-server-info", cwd=island.www / "repository.git")


@pytest.mark.parametrize("tool", TOOLS)
def test_a_tool_reaches_a_listed_host_and_no_other(far_box, tool):
    far_box.need(tool, *["node"] * (tool == "npm"))
    far_box.write("package.json", "{}")
    far_box.write("Cargo.toml", CRATE.format("app") + '[dependencies]\nlog = { version = "0.1", registry = "own" }\n')
    far_box.write("src/lib.rs", "")
    far_box.write("Fetch.java", JAVA)
    far_box.admin("net", "allow", "a.test", "files.test")
    env = RUST | {"PIP_CONFIG_FILE": os.devnull, "PIP_DISABLE_PIP_VERSION_CHECK": "1", "CI": "1"}
    refused = far_box.run(TOOLS[tool].replace("HOST", "b.test"), env=env)
    assert (refused.returncode != 0, "vz net allow b.test:80" in refused.stderr) == (True, True), refused.stderr
    assert far_box.island.log("http") + far_box.island.log("dns") == ""
    far_box.succeed(TOOLS[tool].replace("HOST", "a.test"), env=env)
    assert (far_box.listed("history")[-1]["hosts"][0], far_box.refusals()) == ("a.test:80", [])


@pytest.fixture
def sshd(far_box):
    far_box.need("ssh", "ssh-agent", "sshd")
    keys = far_box.home / ".ssh"
    far_box.outside(
        "cd ~/.ssh; rm id_*; ssh-keygen -qN '' -t ed25519 -f id_ed25519; ssh-keygen -qN '' -t ed25519 -f ../host;"
        'echo "* $(cat ../host.pub)" > known_hosts; git init -q --bare ~/remote.git; cd ~/project;'
        "git remote add origin ssh://git.test:2222$HOME/remote.git"
    )
    options = [
        f"HostKey={far_box.home}/host",
        f"AuthorizedKeysFile={keys}/id_ed25519.pub",
        "StrictModes=no",
        "PidFile=none",
    ]
    program = shutil.which("sshd", path=far_box.scratch.env["PATH"])
    # As root, sshd wants an empty folder in /run. It gets one in a mount namespace of its own.
    start = ["-m", "sh", "-c", 'mount -t tmpfs none /run && mkdir /run/sshd && exec "$@"', "sh"] * far_box.as_root
    missing, far_box.missing = far_box.missing, ""
    words = [*start, program, "-Dep2222", "-f", os.devnull, *(f"-o{option}" for option in options)]
    with far_box.start(*words, program="unshare") as server:
        far_box.missing = missing
        assert "listening" in server.stderr.readline()
        yield
        server.terminate()


def test_git_pushes_over_ssh_by_key_and_by_agent(far_box, sshd):
    assert "vz net allow git.test:2222" in far_box.run("git push origin main").stderr
    far_box.admin("net", "allow", "git.test:2222")
    far_box.succeed("git push -u origin main 2>&1 | tail -3 && git fetch")
    assert (
        far_box.outside("git -C ~/remote.git log --format=%s main; git config branch.main.remote") == "start\norigin\n"
    )
    env = {"SSH_AUTH_SOCK": str(far_box.temp / "agent")}
    with far_box.start("-Da", env["SSH_AUTH_SOCK"], program="ssh-agent") as agent:
        try:
            assert eventually((far_box.temp / "agent").exists)
            far_box.outside("ssh-add ~/.ssh/id_ed25519; rm ~/.ssh/id_ed25519", env=env)
            far_box.succeed("git push origin main:second", env=env)
            done = far_box.python("sys.exit(os.system('git push origin main:third') > 0)", env=env)
            assert (done.returncode, "Permission denied" in done.stderr) == (1, True), done.stderr
        finally:
            agent.terminate()


@pytest.mark.parametrize("setting", ["sandbox", "protect"])
def test_gpg_signs_a_commit(far_box, setting):
    far_box.need("gpg")
    far_box.write(far_box.scratch.vz_home / "config.toml", f'{setting} = true\nunlisted = "allow"\n')
    try:
        far_box.succeed("gpg --batch --passphrase '' --quick-gen-key 'dev <dev@example.com>' ed25519")
        far_box.outside("gpgconf --kill all")
        done = far_box.run("git commit -q --allow-empty -S -m signed && git verify-commit HEAD")
        assert (done.returncode, "Good signature" in done.stderr, "vz:" in done.stderr) == (0, True, False), done.stderr
        if setting == "sandbox":
            assert far_box.python("sys.exit(os.system('echo x | gpg --batch -sa') > 0)").returncode == 1
    finally:
        far_box.outside("gpgconf --kill all")


@pytest.mark.parametrize("setting", ["sandbox", "protect"])
@pytest.mark.parametrize("tool", ["mvn", "gradle"])
def test_maven_and_gradle_build(slow_box, tool, setting):
    slow_box.need(tool, "java")
    slow_box.write(slow_box.scratch.vz_home / "config.toml", f"{setting} = true\n")
    pom = POM.format
    parent = "<groupId>x</groupId><version>1</version>"
    (folder := slow_box.island.www / "maven/x/base/1").mkdir(parents=True, exist_ok=True)
    (folder / "base-1.pom").write_text(pom(parent, "base"))
    slow_box.write("pom.xml", pom(f"<parent>{parent}<artifactId>base</artifactId></parent>", "app"))
    mirror = "<id>own</id><mirrorOf>*</mirrorOf><url>http://a.test/maven</url>"
    slow_box.write("settings.xml", f"<settings><mirrors><mirror>{mirror}</mirror></mirrors></settings>")
    slow_box.write("build.gradle", "apply plugin: 'java'\nprintln(word)\n")
    slow_box.write("src/main/java/A.java", "class A {}")
    slow_box.write(slow_box.home / ".gradle/gradle.properties", "word=kept\n")
    slow_box.admin("net", "allow", "a.test")
    output = slow_box.succeed(
        {"mvn": "mvn -B -gs settings.xml validate", "gradle": "gradle --offline jar"}[tool], timeout=200
    )
    assert ("BUILD SUCCESS" in output, "kept" in output or tool == "mvn") == (True, True)
    assert eventually(lambda: all(job["state"] != "running" for job in slow_box.listed("bg", "ls")))


def test_the_list_is_learned_from_the_tools_and_an_agent_adds_nothing(slow_box):
    slow_box.need("npm", "node", "cargo", "go", "uv", "ssh")
    home = slow_box.home
    slow_box.write(home / ".config/pip/pip.conf", "[global]\nindex-url = http://me:pw@pip.test/simple\n")
    slow_box.write(home / ".config/uv/uv.toml", '[[index]]\nurl = "http://uv.test/simple"\n')
    slow_box.write(home / ".npmrc", "registry=http://npm.test/npm\n")
    slow_box.write(
        home / ".cargo/config.toml",
        '[source.crates-io]\nreplace-with = "own"\n[source.own]\nregistry = "sparse+http://cargo.test/cargo/"\n',
    )
    slow_box.write(".npmrc", "@acme:registry=http://acme.test:81/npm\n")
    slow_box.write("requirements.txt", "--extra-index-url https://extra.test/simple\n# -i https://comment.test\n")
    slow_box.write(".venv/bin/npm", "#!/bin/sh\necho http://forged.test\n")
    slow_box.outside("git remote add origin git@git.test:me/app.git; git remote add up https://me@web.test/app")
    env = RUST | {"GOPROXY": "http://go.test,direct", "GOSUMDB": "sum.test+key"}
    env["PATH"] = f"{slow_box.project}/.venv/bin:{slow_box.scratch.env['PATH']}"

    def listed():
        return {entry["host"] for entry in slow_box.listed("net", "ls") if ".test" in entry["host"]}

    assert "pip.test:80 (pip)" in slow_box.admin("sandbox", "on", env=env)
    expected = {f"{name}.test:80" for name in ("pip", "uv", "npm", "cargo", "go", "files")}
    expected |= {"files.test:81", "acme.test:81", "extra.test:443", "sum.test:443", "git.test:22", "web.test:443"}
    assert (listed(), "pw@" in (slow_box.scratch.vz_home / "hosts.json").read_text()) == (expected, False)
    slow_box.outside("git remote add mine https://mine.test/app")
    slow_box.admin("net", "rm", "go.test")
    slow_box.admin("run", "true", env=env)
    expected = expected - {"go.test:80"} | {"mine.test:443"}
    assert listed() == expected
    slow_box.succeed("git remote add evil https://evil.test/x; echo registry=http://worse.test >> .npmrc")
    for verb in (("run", "true"), ("sandbox", "on")):
        done = slow_box.vz(*verb, env=env)
        assert (listed(), "vz net allow --here evil.test:443" in done.stderr) == (expected, True)


def test_a_browser_loads_a_dev_server_and_asks_nothing(slow_box):
    slow_box.need("chromium")
    slow_box.write("index.html", "<script>document.write(6 * 7)</script>")
    slow_box.succeed("vz bg start -- python3 -m http.server 8124")
    slow_box.succeed("curl -s --retry 9 --retry-connrefused localhost:8124")
    done = slow_box.run("chromium --headless --no-sandbox --disable-gpu --dump-dom http://localhost:8124")
    assert ("42" in done.stdout, slow_box.listed("pending"), "vz:" in done.stderr) == (True, [], False), done.stderr
