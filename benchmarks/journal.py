"""What the journal costs in a small and in a large repository: python benchmarks/journal.py [--steps N]

Each round times a bare Python start, a line that only reads, a recorded write of one file in each repository and in a
large one with the sandbox on, and the `git add -A && git write-tree` of a shadow repository. A ratio is the median of
those within a round. Exits 1 if a figure is over its limit.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import psutil
from startup import BASELINE, cache_config, enter_project, install, seconds

SMALL, LARGE, FILES_A_FOLDER, ROUNDS = 500, 50_000, 20, 100
LIMITS = {"read, large": 2.5, "write, small": 3, "write, large": 3, "write, sandbox": 3.5}
MOST_GROWTH = 1.05  # from the small repository to the large one, which is the noise of this measure
MOST_MEMORY_MB, MOST_STORE_MB = 100, 50


def path_of(number: int) -> Path:
    folder = number // FILES_A_FOLDER
    return Path(f"package{folder // 50}/module{folder % 50}/file{number % FILES_A_FOLDER}.py")


def make_repository(folder: Path, files: int, environment: dict[str, str]) -> Path:
    folder.mkdir()
    (folder / ".gitignore").write_text("*.log\n.env\n")
    (folder / ".env").touch()
    for number in range(files):
        (path := folder / path_of(number)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"value = {number}\n" * 40)
    identity = ["-c", "user.name=dev", "-c", "user.email=dev@example.com", "-c", "gc.auto=0"]
    for words in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "start"], ["gc", "-q"]):
        subprocess.run(["git", *words], cwd=folder, env=environment, check=True)
    cache_config(folder, environment)
    return folder


def megabytes_in(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


def recorder_of(project: Path) -> psutil.Process:
    everyone = psutil.process_iter(["cmdline"])
    [recorder] = [each for each in everyone if (each.info["cmdline"] or [])[-2:] == ["vz-recorder", str(project)]]
    return recorder


def measure(root: Path, steps: int) -> bool:
    python, vz = install(root / "venv")
    [packages] = root.glob("venv/lib/python*/site-packages")
    (packages / "psutil").symlink_to(Path(psutil.__file__).parent)  # the recorder needs it
    environment = enter_project(root)
    small, large = (make_repository(root / f"home/{files}", files, environment) for files in (SMALL, LARGE))
    boxed = make_repository(root / "home/boxed", LARGE, environment)
    (boxed / ".vz.toml").write_text("sandbox = true\n")
    cache_config(boxed, environment)
    shadow = f"export GIT_DIR={root}/shadow GIT_WORK_TREE=.; git init -q && git add -A && git write-tree"

    def timed(folder: Path, *argv: str) -> float:
        with chdir(folder):
            return seconds(list(argv), environment)

    def write(folder: Path, number: int) -> float:
        return timed(folder, vz, "exec", "--", f"echo {number} >> {path_of(number * 31 % SMALL)}")

    print(f"first record: {write(small, 0):.1f} s for {SMALL} files, {write(large, 0):.1f} s for {LARGE:,}")
    write(boxed, 0)
    recorder = recorder_of(large)
    while recorder.cpu_percent(2) or recorder_of(boxed).cpu_percent(
        2
    ):  # it reads what the first record had no time for
        pass
    timed(large, "bash", "-c", shadow)
    rounds = [
        {
            BASELINE: timed(large, python, "-c", "pass"),
            "read, large": timed(large, vz, "exec", "--", "cat .gitignore"),
            "write, small": write(small, number),
            "write, large": write(large, number),
            "write, sandbox": write(boxed, number),
            "shadow repository": timed(large, "bash", "-c", shadow.replace("git init -q && ", "")),
        }
        for number in range(ROUNDS)
    ]
    ratios = {name: statistics.median(each[name] / each[BASELINE] for each in rounds) for name in rounds[0]}
    for name, ratio in ratios.items():
        print(f"{name:<20}{statistics.median(each[name] for each in rounds) * 1000:>8.1f} ms{ratio:>8.2f} x python")
    growth = statistics.median(each["write, large"] / each["write, small"] for each in rounds)
    size = megabytes_in(root / "vz/snapshots")
    for number in range(steps):
        write(large, number)
    added = megabytes_in(root / "vz/snapshots") - size
    peak = int(Path(f"/proc/{recorder.pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1000
    log = [sys.executable, "-m", "verzeta_cli", "log", "--json"]
    recorded = len(json.loads(subprocess.check_output(log, cwd=large, env=environment)))
    if recorded < ROUNDS + steps:
        sys.exit(f"only {recorded:,} of {ROUNDS + steps:,} writes became steps, so the figures mean nothing")
    print(f"large against small: {growth:.2f}; the recorder's peak: {peak:.0f} MB")
    print(f"the stores: {size:.1f} MB, and {added:.1f} MB more after {steps:,} steps")
    is_quick = all(ratios[name] <= limit for name, limit in LIMITS.items()) and growth <= MOST_GROWTH
    return is_quick and peak < MOST_MEMORY_MB and added < MOST_STORE_MB


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Measure what the journal costs. Linux only.")
    parser.add_argument("--steps", type=int, default=2000, help="how many small steps fill the store (default: 2000)")
    (cache := Path.home() / ".cache").mkdir(exist_ok=True)  # not a temp folder, in which every command may write
    with tempfile.TemporaryDirectory(prefix="vz-benchmark-", dir=cache) as folder:
        sys.exit(not measure(Path(folder).resolve(), parser.parse_args().steps))
