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
