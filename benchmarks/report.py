"""Times `scibench report` on many results, and the page in Chromium.

    python benchmarks/report.py runs/demo/pde-strict runs/demo/power-short runs/demo/physci

Each run's trials are repeated under new task ids, files and all, up to an equal share of --results.
"""

import argparse
import json
import math
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from scibench_core import Run, safe_name

OFFLINE = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"


def enlarge(run: Run, into: Path, results: int) -> int:
    into.mkdir()
    shutil.copy(run.path / "manifest.json", into)
    records = [json.loads(line) for line in (run.path / "records.jsonl").read_text("utf-8").splitlines()]
    folders = {run.folder(result).parents[1]: result.task_id for result in run.results()}
    copies = math.ceil(results / len(run.results()))
    with (into / "records.jsonl").open("w") as log:
        for n in range(copies):
            log.writelines(json.dumps(each | {"task_id": f"{each['task_id']}-{n}"}) + "\n" for each in records)
            for folder, task in folders.items():
                copy = into / folder.parent.relative_to(run.path) / safe_name(f"{task}-{n}")
                shutil.copytree(folder, copy, copy_function=os.link)
    return copies * len(run.results())


def build(runs: list[Path], out: Path, max_size: str) -> None:
    command = [sys.executable, "-m", "scibench_core", "report", *runs, "--out", out, "--max-size", max_size]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    size = f"{out.stat().st_size / 1e6:.1f} MB, and {used.ru_maxrss / 1e3:.0f} MB of memory"
    print(f"build: {used.ru_utime + used.ru_stime:.1f} s of CPU, {size}")


def browse(file: Path) -> None:
    with sync_playwright() as driver:
        flags = [*OFFLINE.split(), "--disable-sync"]
        page = driver.chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page()
        counters = page.context.new_cdp_session(page)
        counters.send("Performance.enable", {"timeDomain": "threadTicks"})

        def busy_s() -> float:
            return next(
                m["value"] for m in counters.send("Performance.getMetrics")["metrics"] if m["name"] == "TaskDuration"
            )

        steps = {
            "open": (lambda: page.goto(file.as_uri()), ".leaderboard"),
            "leaderboard": (lambda: page.locator(".top a").nth(1).click(), "#tasks"),
            "search": (lambda: page.locator("input").fill("-1"), ".pager .link"),
            "task": (lambda: page.locator(".verdict-link").first.click(), ".verdict"),
        }
        for name, (act, outcome) in steps.items():
            start, before = time.perf_counter(), busy_s()
            act()
            page.wait_for_selector(outcome)
            print(f"{name}: {busy_s() - before:.2f} s of the page's CPU, {time.perf_counter() - start:.2f} s in all")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", type=Run)
    parser.add_argument("--results", type=int, default=10_000)
    parser.add_argument("--max-size", default="15")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.runs[0].path.parent) as scratch:
        large = [Path(scratch, run.name).resolve() for run in options.runs]
        share = options.results // len(large)
        print(sum(enlarge(run, into, share) for run, into in zip(options.runs, large, strict=True)), "results")
        build(large, Path(scratch, "report.html").resolve(), options.max_size)
        browse(Path(scratch, "report.html").resolve())


if __name__ == "__main__":
    main()
