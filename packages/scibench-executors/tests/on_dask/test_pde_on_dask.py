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
    return {(row["task_id"], row["agent"], key): row["details"][key] for row in rows for key in keys}


def test_two_workers_give_the_local_verdicts_even_if_one_is_killed(cli, cluster, until, tmp_path, monkeypatch):
    runtimes = cache_folder() / "runtimes"
    cli("pde setup dolfinx")
    lines = [
        json.dumps({"id": case, "agent": agent, "response": f"```python\n{code}```"})
        for case in ("warm_plate", "cooling_plate")
        for agent, code in SOLVERS.items()
    ]
    Path("work.jsonl").write_text("\n".join(lines))
    doomed, _ = (cluster.add_worker(without=tmp_path) for _ in range(2))

    def start(run, flags=""):
        """With an empty cache, so that the oracle runs too. Only the local run has DOLFINx in it."""
        (tmp_path / f"{run}-cache").mkdir()
        if not flags:
            (tmp_path / f"{run}-cache" / "runtimes").symlink_to(runtimes)
        monkeypatch.setenv("SCIBENCH_CACHE", str(tmp_path / f"{run}-cache"))
        return cli.start(f"score pde --submissions work.jsonl -o {run} {flags}", "--data", EXAMPLES / "cases.jsonl")

    cli.finish(start("local"))
    expected = accuracy(cli, "local")
    assert [expected["warm_plate", agent, "accurate"] for agent in SOLVERS] == [True, False, False]

    on_dask = f"--executor dask --scheduler {cluster.address} --executor-option workers=2"
    cli.finish(start("healthy", on_dask))
    assert accuracy(cli, "healthy") == pytest.approx(expected, rel=1e-6)
    assert not (tmp_path / "healthy-cache" / "runtimes").exists()

    process = start("wounded", on_dask)
    until(lambda: list(doomed.home.glob("*/job/solver.py")), 600)
    doomed.kill()
    cli.finish(process)
    assert accuracy(cli, "wounded") == pytest.approx(expected, rel=1e-6)
