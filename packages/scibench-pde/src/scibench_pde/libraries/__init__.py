"""The finite-element libraries that a solver can be asked to use."""

from scibench_pde.libraries.base import SolverLibrary
from scibench_pde.libraries.dolfinx import Dolfinx
from scibench_pde.libraries.firedrake import Firedrake

LIBRARIES: dict[str, type[SolverLibrary]] = {library.name: library for library in (Dolfinx, Firedrake)}
