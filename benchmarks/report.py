"""How long the report of a long run takes to make and to open: python benchmarks/report.py [--steps N] [--keep FILE]

The run goes through the real gate and journal. Each step edits a few lines in one of 200 Python files of 400 lines,
and a read comes before every second step. Times are medians of whole processes, and of a new tab in headless Chromium
from the start of loading until a frame has been drawn. The tab's processor time is that of its main thread.
Exits 1 if opening takes over 2 s.
"""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright
from startup import enter_project

from verzeta_cli import gate
from verzeta_cli.calls import ToolCall
from verzeta_cli.gate import runs
from verzeta_cli.state.project import this_process

FILES, LINES, ROUNDS, LIMIT = 200, 400, 5, 2.0
VZ = [sys.executable, "-m", "verzeta_cli"]
NEXT_FRAME = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def line(chance: random.Random) -> str:
    return f'    value_{chance.randrange(10**6)} = compute(items[{chance.randrange(99)}], "label", scale=1.5)\n'


def make_run(steps: int) -> None:
    chance = random.Random(1)
    sources = {Path(f"src/module{number}.py"): [line(chance) for _ in range(LINES)] for number in range(FILES)}
    for path, lines in sources.items():
        path.write_text("".join(lines))
    caller = this_process().replace(environment=dict(os.environ), run=os.urandom(8).hex(), agent="agent")
    run = runs.begin(caller)
    for number in range(steps):
        path, at = chance.choice(list(sources)), chance.randrange(LINES - 2)
        if number % 2:
            gate.finish(gate.admit(ToolCall(f"grep -n value_{number} {path}"), caller), int(number % 100 == 1), 0.01)
        admission = gate.admit(ToolCall(f"sed -i '{at}s/old/new{number}/' {path}"), caller)
        sources[path][at : at + 2] = [line(chance) for _ in range(3)]
        path.write_text("".join(sources[path]))
        gate.finish(admission, 0, 0.01)
    runs.end(run, 0)


def timed(action: Callable[[], object], processor_time: Callable[[], float]) -> tuple[float, float]:
    started, used = time.perf_counter(), processor_time()
    action()
    return time.perf_counter() - started, processor_time() - used


def in_process(argv: list[str]) -> tuple[float, float]:
    return timed(lambda: subprocess.run(argv, check=True, capture_output=True), lambda: sum(os.times()[2:4]))


def in_new_tab(browser: Browser, page: Path) -> tuple[tuple[float, float], ...]:
    """Opening, and the first filtering."""
    with browser.new_page() as tab:
        session = tab.context.new_cdp_session(tab)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})

        def main_thread() -> float:
            metrics = session.send("Performance.getMetrics")["metrics"]
            return next(each["value"] for each in metrics if each["name"] == "TaskDuration")

        opening = timed(lambda: (tab.goto(page.as_uri()), tab.evaluate(NEXT_FRAME)), main_thread)
        assert tab.locator(".moment").first.is_visible()
        return opening, timed(lambda: (tab.fill("[name=words]", "module7.py"), tab.evaluate(NEXT_FRAME)), main_thread)


def show(name: str, rounds: Iterable[tuple[float, float]]) -> float:
    wall, processor = map(statistics.median, zip(*rounds, strict=True))
    print(f"{name:<20}{wall:>6.2f} s{processor:>8.2f} s of processor time")
    return wall


def measure(root: Path, steps: int, keep: Path | None) -> bool:
    chromium = shutil.which("chromium") or sys.exit("chromium is not on PATH.")
    environment, page = enter_project(root), root / "report.html"
    os.environ.update(environment)
    make_run(steps)
    subprocess.run([*VZ, "history", "-n", "0"], check=True)
    cases = {
        "python -c pass": [sys.executable, "-c", "pass"],
        "vz report": [*VZ, "report"],
        "vz report --html": [*VZ, "report", "--html", str(page)],
    }
    for name, argv in cases.items():
        show(name, (in_process(argv) for _ in range(ROUNDS)))
    assert page.read_text().partition('id="timeline"')[2].count('class="diff"') == steps
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        openings, filterings = zip(*(in_new_tab(browser, page) for _ in range(ROUNDS)), strict=True)
    opening = show("opening the page", openings)
    show("filtering it", filterings)
    print(f"{steps:,} steps, a page of {page.stat().st_size / 1e6:.1f} MB, and a load of {os.getloadavg()[0]:.1f}")
    if keep:
        shutil.copy(page, keep)
    return opening < LIMIT


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Measure the report of a long run.")
    parser.add_argument("--steps", type=int, default=5000, help="how many steps the run has (default: 5000)")
    parser.add_argument("--keep", metavar="FILE", type=lambda name: Path(name).resolve(), help="keep the page here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="vz-benchmark-") as folder:
        sys.exit(not measure(Path(folder).resolve(), options.steps, options.keep))
