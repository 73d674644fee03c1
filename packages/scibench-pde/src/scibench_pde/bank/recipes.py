"""What the bank holds: twenty plans, and for each type the parameters of a plain and of a hard case."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from scibench_pde.bank.shapes import Between

Parameters = Callable[[Between], dict[str, Any]]


@dataclass(frozen=True)
class Plan:
    domain: str
    manufactured: bool
    boundary: str = "dirichlet"
    """A type that does not take this kind gets the plain one."""
    hard: bool = False
    quadrilaterals: bool = False


PLANS = (
    Plan("unit_square", manufactured=True),
    Plan("unit_square", manufactured=False),
    Plan("unit_square", manufactured=True, boundary="neumann"),
    Plan("unit_square", manufactured=True, boundary="robin", quadrilaterals=True),
    Plan("periodic_square", manufactured=True, boundary="periodic"),
    Plan("unit_cube", manufactured=True),
    Plan("unit_square", manufactured=True, hard=True),
    Plan("unit_square", manufactured=False, hard=True),
    Plan("l_shape", manufactured=False),
    Plan("l_shape", manufactured=True, hard=True),
    Plan("circle", manufactured=True),
    Plan("annulus", manufactured=True),
    Plan("eccentric_annulus", manufactured=True),
    Plan("square_with_hole", manufactured=True),
    Plan("multi_hole", manufactured=False),
    Plan("t_junction", manufactured=False),
    Plan("sector", manufactured=False),
    Plan("star", manufactured=False),
    Plan("gear", manufactured=False),
    Plan("dumbbell", manufactured=False),
)


@dataclass(frozen=True)
class Recipe:
    math_type: str
    plain: Parameters
    """Keys of `pde_params`, with `kappa` for the coefficient and `t_end` for a transient case."""
    hard: Parameters
    difficulty: str
    """The tag of its hard cases."""
    hard_strength: float = 1
    """Of their data, in the type's own amplitude."""
    refinement: float = 1
    """Of its baselines, where the usual mesh would set a loose target."""
    replacements: Mapping[str, str] = field(default_factory=dict)
    """For domains that do not suit it."""


def _gentle_kappa(between: Between) -> dict[str, Any]:
    return {"kappa": f"{between(1, 2)} + {between(0.2, 0.6)}*sin({between(2, 4)}*x)*cos({between(2, 4)}*y)"}


def _contrasting_kappa(between: Between) -> dict[str, Any]:
    """From one side of a slanted front to the other, it grows a thousandfold or more."""
    return {
        "kappa": f"exp({between(3.5, 4.2)}*tanh({between(4, 6)}*(x + {between(0.2, 0.5)}*y - {between(0.5, 0.7)})))"
    }


def _flow(between: Between, epsilon: float) -> dict[str, Any]:
    return {"epsilon": epsilon, "beta": [between(0.6, 1.2), between(0.3, 0.9)]}


def _reaction(between: Between) -> dict[str, Any]:
    kinds = [
        {"type": "cubic", "alpha": between(0.5, 2), "beta": between(4, 10)},
        {"type": "allen_cahn", "lambda": between(2, 5)},
        {"type": "logistic", "rho": between(1, 3)},
    ]
    return {"epsilon": between(0.05, 0.2), "reaction": kinds[int(between(0, 2.9))], "t_end": 0.4}


_NO_REENTRANT_CORNERS = {
    "l_shape": "circle",
    "t_junction": "sector",
    "star": "annulus",
    "gear": "square_with_hole",
    "dumbbell": "eccentric_annulus",
}

RECIPES = {
    "poisson": Recipe("elliptic", _gentle_kappa, _contrasting_kappa, "high_contrast"),
    "heat": Recipe(
        "parabolic",
        lambda between: {"kappa": between(0.2, 1.5), "t_end": 0.2},
        lambda between: _contrasting_kappa(between) | {"t_end": 0.3},
        "high_contrast",
    ),
    "wave": Recipe(
        "hyperbolic",
        lambda between: {"c": between(0.7, 1.2), "t_end": 0.4},
        lambda between: {"c": between(1.4, 1.7), "t_end": 0.7},
        "many_reflections",
    ),
    "helmholtz": Recipe(
        "elliptic", lambda between: {"k": between(3, 8)}, lambda between: {"k": between(15, 22)}, "high_frequency"
    ),
    "convection_diffusion": Recipe(
        "mixed_type",
        lambda between: _flow(between, between(0.08, 0.2)),
        lambda between: _flow(between, between(0.8, 1.5) / 100),
        "boundary_layer",
    ),
    "reaction_diffusion": Recipe(
        "reaction_diffusion",
        _reaction,
        lambda between: {
            "epsilon": between(1, 3) / 1000,
            "reaction": {"type": "allen_cahn", "lambda": between(4, 6)},
            "t_end": 0.5,
        },
        "boundary_layer",
        hard_strength=2,
    ),
    "burgers": Recipe(
        "parabolic",
        lambda between: {"nu": between(0.05, 0.1), "t_end": 0.2},
        lambda between: {"nu": between(0.8, 1.5) / 100, "t_end": 0.3},
        "boundary_layer",
        hard_strength=4,
    ),
    "biharmonic": Recipe("elliptic", lambda _: {}, lambda _: {}, "plain"),
    "linear_elasticity": Recipe(
        "elliptic",
        lambda between: {"E": between(1, 5), "nu": between(0.2, 0.38)},
        lambda between: {"E": between(1, 5), "nu": 0.499},
        "nearly_incompressible",
    ),
    "hyperelasticity": Recipe(
        "elliptic",
        lambda between: {"E": between(1, 5), "nu": between(0.2, 0.35)},
        lambda between: {"E": between(1, 5), "nu": 0.4},
        "large_strain",
        hard_strength=2.5,
    ),
    "stokes": Recipe(
        "incompressible_flow",
        lambda between: {"nu": between(0.3, 2)},
        lambda between: {"nu": between(1, 3) / 1000},
        "pressure_dominated",
    ),
    "navier_stokes": Recipe(
        "incompressible_flow",
        lambda between: {"nu": between(0.05, 0.1)},
        lambda between: {"nu": between(0.8, 1.2) / 100},
        "convection_dominated",
        hard_strength=6,
    ),
    "cahn_hilliard": Recipe(
        "parabolic",
        lambda between: {"epsilon": between(0.1, 0.14), "mobility": between(0.1, 0.2), "t_end": 0.05},
        lambda between: {"epsilon": between(0.05, 0.07), "mobility": between(0.1, 0.15), "t_end": 0.1},
        "thin_interface",
    ),
    # Its flux is unbounded at a re-entrant corner, where values on a grid say little.
    "mixed_poisson": Recipe(
        "elliptic",
        _gentle_kappa,
        _contrasting_kappa,
        "high_contrast",
        refinement=1.5,
        replacements=_NO_REENTRANT_CORNERS,
    ),
}
