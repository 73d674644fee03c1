"""Expression trees, and their value at a point.

mpmath does the arithmetic, one node at a time. Nothing is simplified symbolically, since that cannot be bounded.
"""

import operator
import threading
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import mpmath

from scibench_physci.checker.budget import Budget
from scibench_physci.checker.notation.numerals import Numeral

MATHS = mpmath.MPContext()
MATHS.dps = 20  # digits: more than a float's, for differences such as γ - 1 at everyday speeds
_MATHS_LOCK = threading.Lock()  # its functions change its precision while they work
_LARGEST = 1e300
_CONSTANTS = {"π": +MATHS.pi, "i": MATHS.j}


@dataclass(frozen=True)
class Call:
    function: Callable[..., Any]
    arguments: tuple["Tree", ...]


Tree = Numeral | str | Call
"""A number, the name of a symbol, or a function of other trees."""


class UndefinedError(Exception):
    """The tree has no finite value of a size that a physical answer could have."""


def negative(tree: Tree) -> Tree:
    """A numeral stays one, so that it keeps its precision."""
    return replace(tree, value=tree.value.copy_negate()) if isinstance(tree, Numeral) else Call(operator.neg, (tree,))


def walk(tree: Tree) -> Iterator[Tree]:
    yield tree
    if isinstance(tree, Call):
        for argument in tree.arguments:
            yield from walk(argument)


def symbols_in(*trees: Tree) -> frozenset[str]:
    return frozenset(node for tree in trees for node in walk(tree) if isinstance(node, str)) - set(_CONSTANTS)


def evaluate(tree: Tree, point: Mapping[str, complex], budget: Budget) -> complex:
    if isinstance(tree, Numeral):
        return _as_float(tree)
    with _MATHS_LOCK:
        return complex(_value(tree, point, budget))


def _as_float(numeral: Numeral) -> float:
    value = float(numeral.value)
    if numeral.value and not 1 / _LARGEST < abs(value) < _LARGEST:
        raise UndefinedError
    return value


def _value(tree: Tree, point: Mapping[str, complex], budget: Budget) -> Any:
    if isinstance(tree, str):
        return _CONSTANTS[tree] if tree in _CONSTANTS else MATHS.convert(point[tree])
    if isinstance(tree, Numeral):
        return MATHS.mpf(_as_float(tree))
    arguments = [_value(argument, point, budget) for argument in tree.arguments]
    budget.spend()
    try:
        return _bounded(tree.function(*arguments))
    except (ArithmeticError, ValueError, TypeError) as error:
        raise UndefinedError from error


def _bounded(value: Any) -> Any:
    """Refuse a huge or tiny value before it can become the exponent of the next power."""
    if value and not 1 / _LARGEST < abs(complex(value)) < _LARGEST:
        raise UndefinedError
    return value if value.imag else value.real
