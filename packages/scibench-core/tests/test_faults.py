"""What machines do to a run: they kill it, and they fill its disk."""

import errno
import json
import random
import resource
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pytest

import scibench_core
from scibench_core import InputError, Run, write_file

THREADS = 4
TALK = "run sums --agent talker --model http/m --agent-option turns=2 --max-attempts 2 --concurrency 4"


def learner(request):
    """Of three tasks, one passes at once, one after feedback, and one never."""
    n = int(request["messages"][0].split()[0])
    return str(n + 1 if n % 3 == 0 or (n % 3 == 1 and "Try again." in request["messages"]) else 0)


def verdicts(path):
    run = Run(path)
    return {
        result.task_id: (result.status, result.attempts, result.usage.model_calls, run.submission(result))
        for result in run.results()
        if result.score is not None
    }


def attempts_recorded(path):
    records = map(json.loads, Path(path, "records.jsonl").read_bytes().splitlines())
    return Counter((each["task_id"], each["number"]) for each in records if each["record"] == "attempt")


@pytest.mark.parametrize("kills", [4, pytest.param(50, marks=pytest.mark.slow)])
def test_kills_at_random_moments_lose_and_double_nothing(cli, serve, kills):
    rng, server, command = random.Random(kills), serve(learner), f"{TALK} --count {12 * kills}"
    cli(command, "--output", "undisturbed")
    needed, finished = len(server.requests), {}
    for _ in range(kills):
        process, calls = cli.start(command, "--output", "A"), len(server.requests) + rng.choice([0, *range(1, 12)])
        # With no call to wait for, the kill falls while the manifest and the plan are written.
        manifest, started = Path("A/manifest.json"), time.time()
        while len(server.requests) < calls or not manifest.exists() or manifest.stat().st_mtime < started:
            assert process.poll() is None, process.communicate()
            time.sleep(0.001)
        time.sleep(rng.uniform(0, 0.005))
        process.kill()
        process.communicate()
        before, finished = finished, verdicts("A")
        assert before.items() <= finished.items()
    cli(command, "--output", "A")
    assert verdicts("A") == verdicts("undisturbed")
    assert attempts_recorded("A") == attempts_recorded("undisturbed")
    assert len(server.requests) - 2 * needed <= kills * THREADS  # only a call in flight is sent again


@pytest.mark.parametrize("room_bytes", [100, 3_000, 20_000])
def test_a_full_disk_stops_the_calls_and_the_run_resumes(cli, serve, room_bytes):
    """A limit on file size stands in for the disk. It is met in the manifest, in the plan, and among the results."""
    server, command = serve(learner), f"{TALK} --count 60"
    stopped = subprocess.run(
        [sys.executable, "-B", "-m", "scibench_core", *command.split(), "--output", "A"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room_bytes, room_bytes)),
        capture_output=True,
        text=True,
    )
    assert (stopped.returncode, "Traceback" in stopped.stderr) == (1, False)
    assert "Cannot write A/" in stopped.stderr
    assert len(server.requests) < 100
    cli(command, "--output", "A")
    assert len(server.requests) <= 200 + THREADS
    assert Counter(status for status, *_ in verdicts("A").values()) == {"pass": 40, "fail": 20}
    assert set(attempts_recorded("A").values()) == {1}


def test_ids_that_differ_only_in_case_are_refused_where_the_disk_ignores_it():
    scibench_core.run("sums", "reference", prefix="t", output="A")
    Path("A/MANIFEST.JSON").touch()  # as such a disk would answer
    with pytest.raises(InputError, match=r"t0/seed-0 and .*T0/seed-0 are one folder"):
        scibench_core.run("sums", "reference", prefix="T", output="A")


def test_a_file_that_something_holds_open_is_replaced_once_it_lets_go(monkeypatch):
    refusals, replace = [PermissionError(errno.EACCES, "In use, as Windows says")] * 2, Path.replace

    def held(draft, path):
        if refusals:
            raise refusals.pop()
        return replace(draft, path)

    monkeypatch.setattr(Path, "replace", held)
    write_file(Path("manifest.json"), "new")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("manifest.json", "new")]
