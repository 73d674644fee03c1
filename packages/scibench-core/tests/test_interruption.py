import json
import signal
import threading
import time
from pathlib import Path

import pytest

TALK = "run sums --agent talker --model http/m --output A --concurrency 1"


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def running(marker):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            found += [path] * (marker.encode() in path.read_bytes())
        except OSError:
            continue
    return found


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_stopped_run_is_locked_until_then_and_resumes_with_no_repeated_call(cli, serve, stop, status):
    release = threading.Event()
    server = serve("1", lambda _: release.wait(60) and "late")
    process = cli.start(TALK)
    wait_until(lambda: len(server.requests) == 2)
    assert "in use by another process" in cli(TALK, status=2)
    process.send_signal(stop)
    assert "Traceback" not in process.communicate(timeout=30)[1]
    release.set()
    assert process.returncode == status
    assert [(r["status"], r["failure"]) for r in cli.results()] == [("pass", None), *[("error", "unfinished")] * 2]

    server = serve("2", "3")
    assert "1 finished, 2 to do" in cli(TALK)
    assert [request["messages"] for request in server.requests] == [["1 + 1"], ["2 + 1"]]
    assert [result["status"] for result in cli.results()] == ["pass"] * 3


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_stopping_the_harness_ends_the_code_and_gives_it_no_verdict(cli, tmp_path, monkeypatch, stop):
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    marker = f"sleeper in {tmp_path}"
    Path("work.jsonl").write_text(json.dumps({"id": "t0", "response": f"import time; time.sleep(100)  # {marker}"}))
    process = cli.start("score sums --submissions work.jsonl --protocol executed --output A")
    wait_until(lambda: running(marker))
    process.send_signal(stop)
    process.communicate(timeout=30)
    wait_until(lambda: not running(marker) and not any((tmp_path / "tmp").iterdir()))
    assert [(r["status"], r["failure"]) for r in cli.results()] == [("error", "unfinished")]
