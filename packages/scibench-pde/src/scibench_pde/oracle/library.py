"""All that the schemes ask of a finite-element library that speaks UFL."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from scibench_pde.equation import Term
from scibench_pde.geometry import Points

Vector = Any
"""A NumPy array with one entry for each degree of freedom."""


@dataclass(frozen=True)
class Nodes:
    """Where a Lagrange field's degrees of freedom are."""

    points: Points
    dofs: Any
    """Indices into a `Vector`, of shape (component, node)."""
    on_boundary: Any


class Library(Protocol):
    """A mesh, and on it the space of all of an equation's fields."""

    mesh: Any
    space: Any

    def function(self) -> tuple[Term, Vector]:
        """A new function in the space, and a view of its values."""

    def constant(self) -> tuple[Term, Any]:
        """A new scalar, and a view of its value."""

    def cellwise(self, at: Callable[[Points], Any]) -> Term:
        """A function that has, on each cell, the value at its midpoint."""

    def nodes(self, field: int) -> Nodes: ...

    def compile(self, forms: Sequence[Any]) -> list[Callable[[], Any]]:
        """For each form, a function that assembles it with no constraints: a `Vector`, or a PETSc matrix."""

    def sample(self, function: Term, fields: Sequence[int], points: Points) -> list[Points]:
        """Each field at points of shape (dimension, count), components first, and NaN outside the mesh."""
