"""Real DOLFINx solves on two workers that cannot see the harness's folder, beside the same run on this machine."""

import json
from pathlib import Path

import pytest

from scibench_core import cache_folder

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[4] / "examples" / "pde"
GOOD = (EXAMPLES / "finite_elements.py").read_text()
SOLVERS = {
    "good": GOOD,
    "wrong": f"{GOOD}\n_solve = solve\ndef solve(case): return (out := _solve(case)) | {{'u': 1.5 * out['u']}}\n",
    "broken": (EXAMPLES / "outdated_api.py").read_text(),
}


def accuracy(cli, run):
    """What does not depend on the clock."""
    rows = cli.results(run)
    assert len(rows) == len({(row["task_id"], row["agent"]) for row in rows})
    assert {row["status"] for row in rows} <= {"pass", "fail"}
    keys = ("accurate", "error", "target_error", "oracle_error")
    found = {(row["task_id"], row["agent"], key): row["details"][key] for row in rows for key in keys}
    return {key: float(value) for key, value in found.items() if value is not None}


def test_two_workers_give_the_local_verdicts_even_if_one_is_killed(cli, cluster, until, tmp_path, monkeypatch):
    cli("pde setup dolfinx")
    shared_cache = cache_folder()
    lines = [{"id": "warm_plate", "agent": name, "response": f"```python\n{code}```"} for name, code in SOLVERS.items()]
    Path("work.jsonl").write_text("\n".join(map(json.dumps, lines)))
    on_dask = f"--executor dask --scheduler {cluster.address} --executor-option workers=2"

    def add_worker():
        return cluster.add_worker(without=tmp_path, SCIBENCH_CACHE=str(shared_cache))

    def grade(run, flags="", meanwhile=lambda: None):
        """With a cache of its own, so that the oracle runs too."""
        monkeypatch.setenv("SCIBENCH_CACHE", str(tmp_path / f"{run}-cache"))
        for command in ("score pde --submissions work.jsonl", "run pde --agent reference"):
            process = cli.start(f"{command} -o {run} {flags}", "--data", EXAMPLES / "cases.jsonl")
            meanwhile()
            cli.finish(process)
        return accuracy(cli, run)

    def kill_a_worker_in_a_solve():
        doomed = add_worker()
        until(lambda: list(doomed.home.glob("*/job/solver.py")), 600)
        doomed.kill()

    (tmp_path / "local-cache").mkdir()
    (tmp_path / "local-cache" / "runtimes").symlink_to(shared_cache / "runtimes")
    expected = grade("local")
    assert [expected["warm_plate", agent, "accurate"] for agent in SOLVERS] == [True, False, False]
    assert expected["cooling_plate", "reference", "accurate"]

    add_worker()
    assert grade("wounded", on_dask, kill_a_worker_in_a_solve) == pytest.approx(expected, rel=1e-6)
    add_worker()
    assert grade("healthy", on_dask) == pytest.approx(expected, rel=1e-6)
    assert not (tmp_path / "healthy-cache" / "runtimes").exists()
