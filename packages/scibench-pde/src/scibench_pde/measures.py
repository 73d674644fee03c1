"""How far an answer is from a reference, and at which points that is judged."""

import itertools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scibench_pde.execution import Fields
from scibench_pde.geometry import Disk, Domain, Points
from scibench_pde.problem import ON_SIDE, Data, Problem, values

_ZERO_NORM = 1e-15
_CURVE_MARGIN = 0.02
"""Of the radius: how far inside a circle the chords of a 16-sided mesh lie."""


def relative_error(answer: Fields, reference: Fields) -> float:
    """The published measure, over the points where neither is NaN; of several fields, the worst. NaN if none."""
    errors: list[Any] = []
    for name, expected in reference.items():
        kept = ~(np.isnan(answer[name]) | np.isnan(expected))
        with np.errstate(all="ignore"):
            distance, norm = np.linalg.norm((answer[name] - expected)[kept]), np.linalg.norm(expected[kept])
        errors.append((distance if norm < _ZERO_NORM else distance / norm) if kept.any() else math.nan)
    return float(np.max(errors))


def surely_inside(domain: Domain, points: Points) -> NDArray[np.bool_]:
    """The points that any reasonable mesh contains: not on a slanted edge, nor just inside a curve."""
    if domain.is_box:
        return domain.depth(points) > -ON_SIDE
    solids = [Disk(s.centre, s.radius * (1 - _CURVE_MARGIN)) if isinstance(s, Disk) else s for s in domain.solids]
    shrunk = Domain(tuple(solids), domain.holes)
    # A point on the seam between two solids has no depth itself, but its neighbours have.
    nudges = itertools.product((-1e-7, 1e-7), (-1.7e-7, 1.7e-7))
    depths = [shrunk.depth(np.array([points[0] + dx, points[1] + dy])) for dx, dy in nudges]
    return np.asarray(np.min(depths, axis=0) > 0)


def masked(fields: Fields, kept: NDArray[np.bool_]) -> Fields:
    return {name: np.where(kept, array, np.nan) for name, array in fields.items()}


def as_scored(problem: Problem, data: Data, time: float | None = None) -> Points:
    """Formulae on the grid as `u` is returned: a vector by its length."""
    found = values(data, problem.grid, problem.end_time if time is None else time)
    return np.asarray(np.linalg.norm(found, axis=0) if len(found) > 1 else found[0])
