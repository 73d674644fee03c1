import dataclasses
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from scibench_core import InputError
from scibench_pde.case_files import read_case
from scibench_pde.environments import built_once
from scibench_pde.libraries.base import Release
from scibench_pde.libraries.dolfinx import Dolfinx
from scibench_pde.oracles import OracleRun

RANDOM = """
import numpy as np
def solve(case):
    info = dict.fromkeys("mesh_resolution element_degree ksp_type pc_type rtol".split())
    return dict(u=np.random.rand(20, 30), solver_info=info)
"""


class Upgraded(Dolfinx):
    runtime = Dolfinx().runtime

    def probe(self, context):
        return Release("0.10.9", "other")


def test_an_oracle_run_is_kept_until_its_case_code_or_runtime_changes_or_the_entry_is_damaged(
    bench, line, tmp_path, monkeypatch
):
    Dolfinx.install()
    (tmp_path / "runtimes").symlink_to(Dolfinx.prefix().parent)
    monkeypatch.setenv("SCIBENCH_CACHE", str(tmp_path))
    case = read_case(line(), "test")

    def value(code=RANDOM, spec=case.spec, bench=bench):
        return OracleRun(code, spec, case.problem()).cached(bench).fields["u"][0, 0]

    with ThreadPoolExecutor(3) as threads:
        (first,) = set(threads.map(lambda _: value(), range(3)))
    (entry,) = tmp_path.rglob("*.npz")
    upgraded = dataclasses.replace(bench, library=Upgraded())
    assert first not in (value(code=RANDOM + "#"), value(spec=case.spec | {"id": "other"}), value(bench=upgraded))
    content = entry.read_bytes()
    for damaged in (b"", content[:999], content[:999] + bytes(8) + content[1007:]):
        entry.write_bytes(damaged)
        assert value() == value() != first


def test_a_runtime_is_built_once_by_parallel_starts_and_again_after_an_interruption(tmp_path):
    """With a stand-in for the installer. Every test that solves uses the real one's work."""
    prefix, builds = tmp_path / "runtime", []

    def install(target):
        builds.append(target.exists())
        (target / "bin").mkdir(parents=True)
        if len(builds) == 1:
            raise KeyboardInterrupt
        time.sleep(0.2)
        for name in ("python", "python3"):
            (target / "bin" / name).symlink_to(sys.executable)

    with pytest.raises(KeyboardInterrupt):
        built_once(prefix, "platform", install)
    with ThreadPoolExecutor(3) as threads:
        assert (
            len({each.python for each in threads.map(lambda _: built_once(prefix, "platform", install), range(3))}) == 1
        )
    assert builds == [False, False]


def test_an_existing_environment_can_be_named(grade, line, tmp_path):
    python = Path(Dolfinx.install())
    assert Dolfinx.locate(str(python)).paths == Dolfinx.locate().paths
    assert grade(line(), None, runtime=python.parents[1])[0].status == "pass"
    with pytest.raises(InputError, match=r"cannot load dolfinx: ModuleNotFoundError"):
        Dolfinx.locate(sys.executable)
    with pytest.raises(InputError, match="neither a Python environment nor its interpreter"):
        Dolfinx.locate(str(tmp_path))
