"""A recursive-descent parser for arithmetic and algebra set in prose. It reads as far as it can.

sum     = term {("+" | "-") term}
term    = signed {("*" | "/") signed | power}       two factors side by side are a product
signed  = ["+" | "-"] power
power   = atom ["!"] ["^" signed]
atom    = numeral | symbol | "(" sum ")" | "|" sum "|" | function argument
"""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, auto
from typing import Any

from scibench_physci.checker.budget import TooMuchWorkError
from scibench_physci.checker.notation.cursor import Cursor
from scibench_physci.checker.notation.numerals import Numeral, read_numeral
from scibench_physci.checker.notation.symbols import FUNCTIONS, read_symbol
from scibench_physci.checker.notation.trees import MATHS, Call, Tree, negative

_PLUS = re.compile(r" ?([-+]) ?")
_SPACED_PLUS = re.compile(r"(?!(?<=\d)-[\d.]) ?([-+]) ?")  # 3-5 is a range
_SIGN = re.compile(r" ?([-+]|(?i:minus|negative) ) ?")
_TIMES = re.compile(r" ?([*×·/]) ?")
_TIMES_OR_X = re.compile(r" ?([*×·/]|x(?= ?[\d(])) ?")
_RAISE = re.compile(r" ?\^ ?")
_FACTORIAL = re.compile(r"!(?= ?[-+*/)=])")
_SPACE = re.compile(r" ?")
_OPEN = re.compile(r" ?([(\[|]) ?")
_CLOSE = {"(": re.compile(r" ?\)"), "[": re.compile(r" ?\]"), "|": re.compile(r" ?\|")}
_BRACKET = re.compile(r" ?[(\[]")
_FUNCTION = re.compile(rf" ?(?:(?:np|math)\.)?({'|'.join(sorted(FUNCTIONS, key=len, reverse=True))})")
_LOG_BASE = re.compile(r"_\{(\d{1,2})\}|(10|2)(?=\()")
_PI = re.compile(r" ?(?:π|(?:(?:np|math)\.)?pi\b)")
_EULER = re.compile(r" ?e ?\^ ?")
_EULER_NOT_CHARGE = re.compile(_EULER.pattern + r"(?!\d|\(\d\))")
# A numeral is no factor, so that `2s^2 2p^6` is not a product; nor is the fraction of a mixed number.
_NO_FACTOR = r"(?! ?[\d.|]|(?<=\d) ?\(\(?\d+\)?/\(?\d+\)?\))"
_ANY_FACTOR = re.compile(_NO_FACTOR + r"(?P<gap> ?)(?=[\w(\[√])")
_NUMERIC_FACTOR = re.compile(_NO_FACTOR + r"(?P<gap> ?)(?=π|pi\b|√|sqrt|ln|log|sin|cos|tan|exp|e\^|(?<! )\()")
_DEGREES = re.compile(r" ?°")
_MAX_DEPTH = 30
_MAX_OPERANDS = 60


class Convention(Enum):
    """How to read what writers leave ambiguous: `a/bc`, and `log` with no base."""

    USUAL = auto()  # a/bc is a/(bc), but a/b c and 1/2mv are not; log is decimal
    GREEDY = auto()  # every factor after a slash divides; log is natural
    LITERAL = auto()  # only the first does; log is natural


def integer(value: int) -> Numeral:
    return Numeral(Decimal(value), 0, is_integer=True)


@dataclass
class Parser:
    cursor: Cursor
    letters: frozenset[str] | None = None
    """Letters that are expected as symbols. None reads arithmetic alone, and leaves letters to be units."""
    commas: bool = False
    convention: Convention = Convention.USUAL
    _depth: int = 0

    def sum(self) -> Tree | None:
        tree = self._term()
        for _ in range(_MAX_OPERANDS):
            step = tree and self._after(_SPACED_PLUS if self._is_bare_arithmetic else _PLUS, self._term)
            if not tree or not step:
                return tree
            tree = Call(operator.add if step[0] == "+" else operator.sub, (tree, step[1]))
        raise TooMuchWorkError

    @property
    def _is_bare_arithmetic(self) -> bool:
        return self.letters is None and self._depth == 0

    def _after(self, sign: re.Pattern[str], operand: Callable[[], Tree | None]) -> tuple[str, Tree] | None:
        """Read a sign and its operand, or neither."""
        start = self.cursor.position
        if (found := self.cursor.take(sign)) and (tree := operand()):
            return found[found.lastindex or 0], tree
        self.cursor.position = start
        return None

    def _factor(self) -> tuple[str, Tree] | None:
        return self._after(_NUMERIC_FACTOR if self.letters is None else _ANY_FACTOR, self._power)

    def _term(self) -> Tree | None:
        tree = last = self._signed()
        if not tree:
            return None
        for _ in range(_MAX_OPERANDS):
            step = self._after(_TIMES_OR_X if self.letters is None else _TIMES, self._signed) or self._factor()
            if not step:
                return tree
            if step[0] == "/":
                is_fraction = isinstance(last, Numeral) and isinstance(step[1], Numeral)
                tree = Call(operator.truediv, (tree, self._denominator(step[1], is_fraction)))
            else:
                tree = Call(operator.mul, (tree, step[1]))
            last = step[1]
        raise TooMuchWorkError

    def _denominator(self, tree: Tree, is_fraction: bool) -> Tree:
        if self.convention is Convention.GREEDY:
            return self._product(tree, across_spaces=True)
        if self.convention is Convention.LITERAL or (is_fraction and not self.cursor.peek(_PI)):
            return tree
        return self._product(tree, across_spaces=False)

    def _product(self, tree: Tree, *, across_spaces: bool) -> Tree:
        for _ in range(_MAX_OPERANDS):
            is_spaced = self.cursor.text.startswith(" ", self.cursor.position)
            step = None if is_spaced and not across_spaces else self._factor()
            if not step:
                return tree
            tree = Call(operator.mul, (tree, step[1]))
        raise TooMuchWorkError

    def _signed(self) -> Tree | None:
        step = self._after(_SIGN, self._power)
        if not step:
            return self._power()
        return step[1] if step[0] == "+" else negative(step[1])

    def _power(self) -> Tree | None:
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise TooMuchWorkError
        start = self.cursor.position
        tree = self._atom()
        if not tree:
            self.cursor.position = start
        elif self.cursor.take(_FACTORIAL):
            tree = Call(MATHS.gamma, (Call(operator.add, (tree, integer(1))),))
        elif step := self._after(_RAISE, self._signed):
            tree = Call(operator.pow, (tree, step[1]))
        self._depth -= 1
        return tree

    def _atom(self) -> Tree | None:
        if opened := self.cursor.take(_OPEN):
            inner = self.sum()
            if not inner or not self.cursor.take(_CLOSE[opened[1]]):
                return None
            return Call(abs, (inner,)) if opened[1] == "|" else inner
        if self.cursor.take(_PI):
            return "π"
        if step := self._after(_EULER if self.letters is None else _EULER_NOT_CHARGE, self._signed):
            return Call(MATHS.exp, (step[1],))
        if function := self.cursor.take(_FUNCTION):
            return self._application(function[1])
        self.cursor.take(_SPACE)
        if numeral := read_numeral(self.cursor, commas=self.commas):
            return self._maybe_degrees(numeral)
        return None if self.letters is None else self._symbol(self.letters)

    def _maybe_degrees(self, numeral: Numeral) -> Tree:
        if self._depth > 1 and self.cursor.take(_DEGREES):
            return Call(operator.truediv, (Call(operator.mul, (numeral, "π")), integer(180)))
        return numeral

    def _symbol(self, letters: frozenset[str]) -> Tree | None:
        name = read_symbol(self.cursor, letters)
        if name == "ħ":
            return Call(operator.truediv, ("h", Call(operator.mul, (integer(2), "π"))))
        return name

    def _application(self, name: str) -> Tree | None:
        base = self.cursor.take(_LOG_BASE) if name == "log" else None
        exponent = self._after(_RAISE, self._signed)
        argument = self._argument(name)
        if not argument:
            return None
        function: Callable[..., Any] = FUNCTIONS[name]
        if exponent and isinstance(exponent[1], Numeral) and exponent[1].value == -1:  # sin^-1 is arcsin
            return Call(FUNCTIONS[f"arc{name}"], (argument,)) if f"arc{name}" in FUNCTIONS else None
        tree = Call(function, (argument,))
        if base or (name == "log" and self.convention is Convention.USUAL):
            radix = integer(int(base[1] or base[2]) if base else 10)
            tree = Call(operator.truediv, (tree, Call(MATHS.ln, (radix,))))
        return Call(operator.pow, (tree, exponent[1])) if exponent else tree

    def _argument(self, function: str) -> Tree | None:
        if self.cursor.peek(_BRACKET):
            return self._atom()
        tree = self._power()
        is_greedy = function != "√" or self.convention is Convention.GREEDY  # sin 2θ, but √2π
        return self._product(tree, across_spaces=False) if tree and is_greedy else tree
