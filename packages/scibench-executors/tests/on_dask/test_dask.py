"""On a real scheduler and worker processes."""

import re
import signal
from contextlib import closing

import pytest

from scibench_core import HarnessError, InputError, Limits, Runtime
from scibench_core.testing import check_executor
from scibench_executors.dask.executor import DaskExecutor, DaskOptions

pytestmark = pytest.mark.slow


def flags(cluster):
    return f"--executor dask --scheduler {cluster.address}"


def connected(cluster, **options):
    return closing(DaskExecutor(DaskOptions(scheduler=str(cluster.file), **options)))


def sandboxes(worker):
    return list(worker.home.glob("scibench-*"))


def test_conformance(cluster):
    worker = cluster.add_worker()
    with connected(cluster) as executor:
        check_executor(executor)
    assert not sandboxes(worker)


def test_attempts_are_spread_and_each_stays_on_its_worker(cluster):
    workers = [cluster.add_worker() for _ in range(2)]
    with connected(cluster, workers=2) as executor, executor.pinned() as first, executor.pinned() as second:
        assert (executor.slots, first.slots) == (2, 1)
        python = Runtime.python()
        with first.open(python), first.open(python), first.open(python), second.open(python):
            assert sorted(len(sandboxes(worker)) for worker in workers) == [1, 3]


def test_a_runtime_is_found_on_the_worker_and_its_refusal_reaches_the_user(cluster, tmp_path):
    (tmp_path / "finder.py").write_text(
        "import os, scibench_core as core\n"
        "def find(name):\n"
        "    if name not in os.environ: raise core.InputError('Run `make runtime`.')\n"
        "    return core.Runtime(name='found', environment={'PLACE': os.environ[name]})\n"
    )
    cluster.add_worker(PYTHONPATH=str(tmp_path), WHERE="the worker")
    with connected(cluster) as executor:
        with executor.open(Runtime(name="any", locator=("finder:find", "WHERE"))) as sandbox:
            assert sandbox.run(["sh", "-c", "echo $PLACE $WHERE"], Limits()).stdout == "the worker\n"
        for locator, fix in {
            ("finder:find", "NOWHERE"): "Run `make runtime`",
            ("absent:find",): "lacks absent",
        }.items():
            with (
                pytest.raises(InputError, match=f"On the Dask worker .*{fix}"),
                executor.open(Runtime(name="any", locator=locator)),
            ):
                pass


def test_a_lost_workers_jobs_are_run_again_and_counted_once(cli, cluster, until, tmp_path):
    doomed, _ = (cluster.add_worker(without=tmp_path) for _ in range(2))
    programs = [f"import time; open('started', 'w'); time.sleep(1.5); assert {n} % 3" for n in range(6)]
    process = cli.start_scoring(programs, f"{flags(cluster)} --executor-option workers=2")
    until(lambda: list(doomed.home.glob("*/job/started")))
    doomed.kill()
    cli.finish(process)
    assert [status for status, _ in cli.verdicts()] == ["fail", "pass", "pass"] * 2
    assert {row["attempt"] for row in cli.results()} == {1}
    until(lambda: not sandboxes(doomed))


@pytest.mark.parametrize("lost", ["worker", "scheduler"])
def test_losing_the_whole_cluster_is_an_error(cli, cluster, sleeper, until, lost):
    worker = cluster.add_worker()
    with connected(cluster):  # once the worker has joined
        process = cli.start_scoring([sleeper.code] * 2, f"{flags(cluster)} --executor-option wait_s=1 lease_s=15")
    until(sleeper.running)
    {"worker": worker, "scheduler": cluster.scheduler}[lost].kill()
    cli.finish(process, 1)
    assert cli.verdicts() == [("error", "sandbox")] * 2
    until(lambda: not sleeper.running())


@pytest.mark.parametrize(("ending", "lease_s"), [(signal.SIGINT, 600), (signal.SIGKILL, 15)])
def test_a_harness_that_is_ended_leaves_nothing_on_a_worker(cli, cluster, sleeper, until, ending, lease_s):
    worker = cluster.add_worker()
    process = cli.start_scoring([sleeper.code], f"{flags(cluster)} --executor-option lease_s={lease_s} --timeout 500")
    until(sleeper.running)
    process.send_signal(ending)
    cli.finish(process, 130 if ending == signal.SIGINT else -ending)
    until(lambda: not sleeper.running() and not sandboxes(worker), 45)


def test_a_command_may_outlast_a_lease(cluster):
    cluster.add_worker()
    with connected(cluster, lease_s=15) as executor, executor.open(Runtime.python()) as sandbox:
        assert sandbox.run(["sleep", "20"], Limits()).ok


def test_a_cluster_with_no_workers_is_said_so(cli, cluster, monkeypatch):
    with pytest.raises(HarnessError, match="0 of 1 workers"):
        connected(cluster, wait_s=0)
    monkeypatch.setenv("DASK_SCHEDULER_ADDRESS", cluster.address)
    assert re.search(r"executor dask +not set up +0 workers", cli("doctor"))
    cluster.close()
    assert "No Dask scheduler answers" in cli.score(["pass"], "--executor dask", status=2)
