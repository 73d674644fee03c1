import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

TOY = Path(__file__).parents[2] / "scibench-core" / "tests" / "toy"
sys.path.insert(0, str(Path(__file__).parent / "rigs"))


@pytest.fixture(autouse=True)
def _toy_suite(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(TOY), prepend=os.pathsep)


class Cli:
    SCORE = "score sums --protocol executed --submissions work.jsonl --count 9 -o A"

    def start(self, line, *more):
        command = [sys.executable, "-m", "scibench_core", *line.split(), *map(str, more)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        # A shell's background job, as the tests may be, hands down an ignored Ctrl-C.
        return subprocess.Popen(command, **pipes, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))

    def finish(self, process, status=0):
        said = process.communicate(timeout=1500)[0]
        assert process.returncode == status, said
        assert "\nTraceback" not in f"\n{said}", said
        return said

    def __call__(self, line, *more, status=0):
        return self.finish(self.start(line, *more), status)

    def start_scoring(self, programs, flags):
        """The toy suite passes a Python program that runs to its end."""
        lines = [json.dumps({"id": f"t{n}", "response": program}) for n, program in enumerate(programs)]
        Path("work.jsonl").write_text("\n".join(lines))
        return self.start(f"{self.SCORE} {flags}")

    def score(self, programs, flags, status=0):
        return self.finish(self.start_scoring(programs, flags), status)

    def results(self, run="A"):
        rows = map(json.loads, self(f"results {run} --format jsonl").splitlines())
        return sorted(rows, key=lambda row: row["task_id"])

    def verdicts(self, run="A"):
        return [(row["status"], row["failure"]) for row in self.results(run)]


@pytest.fixture
def cli():
    return Cli()


@pytest.fixture(scope="session")
def until():
    def wait(condition, timeout_s=120):
        deadline = time.monotonic() + timeout_s
        while not (found := condition()):
            assert time.monotonic() < deadline, "It never happened."
            time.sleep(0.05)
        return found

    return wait


@pytest.fixture
def sleeper(tmp_path):
    """A program that does not end, and a way to see it from outside any sandbox."""

    class Sleeper:
        code = f"import time; time.sleep(600)  # {tmp_path} sleeps"

        def running(self):
            for path in Path("/proc").glob("[0-9]*/cmdline"):
                with suppress(OSError):
                    if path.read_bytes() == f"python\0-c\0{self.code}\0".encode():
                        return True
            return False

    return Sleeper()


@pytest.fixture(scope="session")
def registry():
    from registry import Registry

    with Registry() as server:
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def podman(registry):
    from podman import Podman, python_files

    if missing := [name for name in ("podman", "busybox") if not shutil.which(name)]:
        pytest.fail(f"These tests need {' and '.join(missing)}: apt-get install podman runc busybox-static")
    with closing(Podman(registry.host)) as engine:
        engine.add_image("localhost/python", python_files(), "ENV PATH=/opt/python/bin:/bin", "ENV COLOUR=blue")
        yield engine


@pytest.fixture
def engine(podman, monkeypatch, until):
    """Every test must leave it with no container."""
    monkeypatch.setenv("DOCKER_HOST", podman.address)
    yield podman
    until(lambda: not podman.containers(), 30)


@pytest.fixture
def cluster(tmp_path_factory):
    from cluster import Cluster

    with closing(Cluster(tmp_path_factory.mktemp("cluster"))) as started:
        yield started
