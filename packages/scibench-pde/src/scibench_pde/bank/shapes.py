"""Seeded domains of each published type, all about a unit across."""

from collections.abc import Callable
from random import Random
from typing import Any

Between = Callable[[float, float], float]
_UNIT = [0, 1, 0, 1]


def draw_domain(kind: str, random: Random) -> dict[str, Any]:
    def between(low: float, high: float) -> float:
        return round(random.uniform(low, high), 2)

    return {"type": kind} | ({"geometry_params": _PARAMETERS[kind](between)} if kind in _PARAMETERS else {})


def _l_shape(between: Between) -> dict[str, Any]:
    x, y = between(0.45, 0.65), between(0.45, 0.65)
    return {"vertices": [[0, 0], [1, 0], [1, y], [x, y], [x, 1], [0, 1]]}


def _dumbbell(between: Between) -> dict[str, Any]:
    ends = {"left_center": [0.22, 0.5], "right_center": [0.78, 0.5]}
    return ends | {"radius": between(0.19, 0.22), "bar_width": between(0.14, 0.2)}


_PARAMETERS: dict[str, Callable[[Between], dict[str, Any]]] = {
    "periodic_square": lambda _: {"extents": _UNIT},
    "l_shape": _l_shape,
    "circle": lambda between: {"center": [between(0.3, 0.6), between(0.3, 0.6)], "radius": between(0.45, 0.6)},
    "annulus": lambda between: {"center": [0, 0], "inner_r": between(0.12, 0.2), "outer_r": between(0.55, 0.65)},
    "eccentric_annulus": lambda between: {
        "outer_circle": {"c": [0.5, 0.5], "r": 0.5},
        "inner_circle": {"c": [between(0.58, 0.68), between(0.45, 0.55)], "r": between(0.12, 0.18)},
    },
    "square_with_hole": lambda between: {
        "outer": _UNIT,
        "inner_hole": {
            "type": "circle",
            "center": [between(0.35, 0.65), between(0.35, 0.65)],
            "radius": between(0.12, 0.2),
        },
    },
    "multi_hole": lambda between: {
        "outer": _UNIT,
        "holes": [{"c": centre, "r": between(0.08, 0.12)} for centre in ([0.28, 0.3], [0.72, 0.3], [0.5, 0.72])],
    },
    "t_junction": lambda between: {
        "horizontal_rect": [0, 1, between(0.55, 0.65), 1],
        "vertical_rect": [between(0.28, 0.34), between(0.66, 0.72), 0, 0.8],
    },
    "sector": lambda between: {"center": [0, 0], "radius": 1, "angle": round(between(60, 120))},
    "star": lambda between: {
        "points": round(between(5, 6)),
        "inner_r": between(0.3, 0.38),
        "outer_r": between(0.55, 0.62),
    },
    "gear": lambda between: {
        "teeth": round(between(6, 9)),
        "base_r": between(0.42, 0.48),
        "tooth_h": between(0.1, 0.15),
    },
    "dumbbell": _dumbbell,
}
