import subprocess
import sys
from importlib.metadata import requires

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def with_dependencies(name, extras=()):
    yield canonicalize_name(name)
    for needed in map(Requirement, requires(name) or ()):
        if not needed.marker or any(needed.marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            yield from with_dependencies(needed.name, needed.extras)


def test_core_alone_is_at_most_twenty_packages():
    installed = set(with_dependencies("scibench-core"))
    assert "pydantic-core" in installed
    assert len(installed) <= 20, sorted(installed)


def test_a_case_is_freed_when_its_last_trial_ends():
    """In a new process, since pydantic keeps a copy of the locals of whichever function first uses a model."""
    program = """
import gc, scibench_core, toy_suite
toy_suite.Sums.finish = lambda *_: print(sum(type(each) is scibench_core.Case for each in gc.get_objects()))
scibench_core.run("sums", "reference", count=200, concurrency=1)
"""
    assert int(subprocess.check_output([sys.executable, "-c", program])) <= 1  # the worker may still hold its last
