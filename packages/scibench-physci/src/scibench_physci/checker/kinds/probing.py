"""Whether two expressions or equations are the same, by their values at fixed sample points."""

import cmath
import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from scibench_physci.checker.budget import Budget
from scibench_physci.checker.notation.trees import Call, Tree, UndefinedError, evaluate, symbols_in, walk

Point = dict[str, complex]
Equation = tuple[Tree, Tree]

_POINTS = 4
_TRIES = 12
_SAME = 1e-9
_ABOUT_THE_SAME = 0.02  # 1.41 x for √2 x


@dataclass(frozen=True)
class Prober:
    """Each method answers True, False, or None where the samples do not settle it."""

    budget: Budget

    def same_value(self, expected: Tree, given: Tree) -> bool | None:
        real: list[float] = []
        unreal: list[float] = []
        for point in _points(expected, given):
            with suppress(UndefinedError):
                value = evaluate(expected, point, self.budget)
                # Outside its real domain (v > c) a formula has branches on which equal forms differ.
                (unreal if value.imag else real).append(self._gap(value, given, point))
            if len(real) == _POINTS:
                break
        gaps = real if len(real) > 1 else real + unreal
        if gaps and max(gaps) <= _SAME:
            return True if len(gaps) > 1 else None
        return False if gaps and min(gaps) > _SAME and max(gaps) > _ABOUT_THE_SAME else None

    def _gap(self, value: complex, given: Tree, point: Point) -> float:
        try:
            return _relative_gap(value, evaluate(given, point, self.budget))
        except UndefinedError:
            return cmath.inf

    def same_solutions(self, expected: Equation, given: Equation) -> bool | None:
        forward = self._implies(expected, given)
        if forward is False:
            return False
        if self.same_value(*given):
            return False  # true of everything, so it says nothing
        backward = self._implies(given, expected)
        return True if forward and backward else (False if forward is None and backward is False else None)

    def _implies(self, premise: Equation, conclusion: Equation) -> bool | None:
        holds: list[bool] = []
        for point in _points(*premise, *conclusion):
            with suppress(UndefinedError):
                if solution := self._solve(premise, point):
                    holds.append(self._holds(conclusion, solution, nearby=point))
            if len(holds) == _POINTS:
                break
        return holds[0] if len(holds) > 1 and len(set(holds)) == 1 else None

    def _solve(self, equation: Equation, point: Point) -> Point | None:
        """Move one symbol in which the equation is linear until it holds, to a positive value if possible."""
        solutions = []
        for symbol in sorted(symbols_in(*equation)):
            here, there = (self._residual(equation, point | {symbol: point[symbol] + step}) for step in (0, 1))
            if abs(here - there) > _SAME * abs(here):
                root = point[symbol] + here / (here - there)
                if self._holds(equation, point | {symbol: root}, nearby=point):
                    solutions.append(point | {symbol: root})
                    if root.real > 0 and not root.imag:
                        break
        return solutions[-1] if solutions else None

    def _holds(self, equation: Equation, point: Point, nearby: Point) -> bool:
        return abs(self._residual(equation, point)) <= 1e-7 * abs(self._residual(equation, nearby))

    def _residual(self, equation: Equation, point: Point) -> complex:
        return evaluate(equation[0], point, self.budget) - evaluate(equation[1], point, self.budget)


def _relative_gap(first: complex, second: complex) -> float:
    return abs(first - second) / max(abs(first), abs(second)) if first != second else 0


def _points(*trees: Tree) -> Iterator[Point]:
    """Symbols are positive, as physical quantities mostly are, unless `|x|` shows that one need not be.

    Points come in reciprocal pairs, so that both `a > b` and `a < b` are tried.
    """
    symbols = symbols_in(*trees)
    is_signed = any(isinstance(node, Call) and node.function is abs for tree in trees for node in walk(tree))
    for number in range(_TRIES // 2):
        point = {symbol: 3 ** random.Random(f"{symbol} {number}").uniform(-1, 1) for symbol in symbols}
        yield dict(point)
        yield {symbol: (-1 if is_signed else 1) / value for symbol, value in point.items()}
