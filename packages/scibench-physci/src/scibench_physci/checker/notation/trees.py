"""Expression trees, and their value at a point.

SymPy does the arithmetic, one node at a time and on floats only. It is never asked to simplify or to
parse, since neither can be bounded and its parser calls `eval`.
"""

import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import sympy

from scibench_physci.checker.budget import Budget
from scibench_physci.checker.notation.numerals import Numeral

_DIGITS = 20
_LARGEST = 1e300
_CONSTANTS = {"π": sympy.pi, "i": sympy.I}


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
    return _as_float(tree) if isinstance(tree, Numeral) else complex(_value(tree, point, budget))


def _as_float(numeral: Numeral) -> float:
    value = float(numeral.value)
    if numeral.value and not 1 / _LARGEST < abs(value) < _LARGEST:
        raise UndefinedError
    return value


def _value(tree: Tree, point: Mapping[str, complex], budget: Budget) -> Any:
    if isinstance(tree, str):
        return sympy.N(_CONSTANTS[tree] if tree in _CONSTANTS else point[tree], _DIGITS)
    if isinstance(tree, Numeral):
        return sympy.Float(_as_float(tree), _DIGITS)
    arguments = [_value(argument, point, budget) for argument in tree.arguments]
    # Complex arithmetic costs SymPy about ten times as much.
    budget.spend(1 if all(argument.is_Number for argument in arguments) else 10)
    try:
        return _bounded(tree.function(*arguments).evalf(_DIGITS))
    except (ArithmeticError, ValueError, TypeError) as error:
        raise UndefinedError from error


def _bounded(value: Any) -> Any:
    """Refuse a huge or tiny value before it can become the exponent of the next power."""
    size = abs(float(value)) if value.is_Number else abs(complex(value))
    if not (1 / _LARGEST < size < _LARGEST or value.is_zero):
        raise UndefinedError
    return value
