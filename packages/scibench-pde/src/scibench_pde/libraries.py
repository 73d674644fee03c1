"""The finite-element libraries that a solver can be asked to use."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from scibench_pde.runtimes import Installed, dolfinx_runtime


@dataclass(frozen=True)
class SolverLibrary:
    name: str
    """Also the module that a solver must load, and the name of its guide among the resources."""
    title: str
    runtime: Callable[[Path | None], Installed]
    """Finds the runtime that the user named, or builds ours."""


LIBRARIES = {library.name: library for library in [SolverLibrary("dolfinx", "DOLFINx", dolfinx_runtime)]}
