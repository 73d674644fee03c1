"""Symbolic expressions and equations."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

from scibench_physci.checker.kinds.probing import Prober
from scibench_physci.checker.kinds.reference import Fit, Mention, is_fragment
from scibench_physci.checker.notation.algebra import Convention, Parser
from scibench_physci.checker.notation.cursor import Cursor
from scibench_physci.checker.notation.numerals import Numeral
from scibench_physci.checker.notation.trees import Call, Tree, symbols_in, walk
from scibench_physci.checker.verdict import Verdict, right, undecided, wrong

Chain = tuple[Tree, ...]
"""The sides of `a = b = c`. An expression is a chain of one."""

_START = re.compile(r"(?<![\w.'])(?:[^\W_]|[-(\[√|]|\.\d)")
_EQUALS = re.compile(r" ?[=≈] ?")
_FUNCTION_NAME = re.compile(r"([^\W\d](?:_\{\w+\})?)\([a-zθ](?:, ?[a-zθ])*\)(?= ?=)")
_DERIVATIVE = re.compile(r"\bd\S{0,12} ?/ ?\(*d\w")  # whose d the parser would cancel
_MAX_SIDES = 8


def read_chains(cursor: Cursor, letters: frozenset[str], *, commas: bool = False) -> tuple[Chain, ...]:
    """Read one chain under each convention, the usual one first. Empty if there is none here."""
    start = cursor.position
    usual = _read_chain(Parser(cursor, letters, commas))
    end = cursor.position
    chains = [usual]
    if re.search("/|log|√", cursor.text[start:end]):
        for convention in (Convention.GREEDY, Convention.LITERAL):
            cursor.position = start
            chains.append(_read_chain(Parser(cursor, letters, commas, convention)))
    cursor.position = end
    return tuple(dict.fromkeys(filter(None, chains))) if usual else ()


def _read_chain(parser: Parser) -> Chain:
    cursor = parser.cursor
    name = cursor.take(_FUNCTION_NAME)
    first = re.sub("[{}]", "", name[1]) if name else parser.sum()
    sides = [first] if first else []
    while 0 < len(sides) < _MAX_SIDES:
        end = cursor.position
        side = parser.sum() if cursor.take(_EQUALS) else None
        if not side:
            cursor.position = end
            break
        sides.append(side)
    return tuple(sides)


def is_algebra(text: str) -> bool:
    return not _DERIVATIVE.search(text)


@dataclass
class Expression:
    readings: tuple[Chain, ...]
    prober: Prober

    @cached_property
    def _symbols(self) -> frozenset[str]:
        chain = self.readings[0]
        return symbols_in(chain[-1]) if _is_definition(chain) else symbols_in(*chain)

    def mentions(self, text: str) -> Iterator[Mention[tuple[Chain, ...]]]:
        cursor = Cursor(text)
        letters = frozenset(symbol[0] for symbol in symbols_in(*self.readings[0]))
        while cursor.seek(_START):
            start = cursor.position
            chains = read_chains(cursor, letters)
            if not chains:
                cursor.position = start + 1
            elif symbols := symbols_in(*chains[0]):
                end = cursor.position
                is_read = is_algebra(text[start:end]) and not is_fragment(text, start, end)
                yield Mention(start, end, chains if is_read else None, self._fit(chains[0], symbols))

    def _fit(self, chain: Chain, symbols: frozenset[str]) -> Fit:
        is_lone_symbol = len(chain) == 1 and isinstance(chain[0], str)
        if not symbols & self._symbols or (is_lone_symbol and symbols != self._symbols):
            return Fit.NONE
        is_named_alike = len(chain) > 1 and chain[0] == self.readings[0][0]
        return Fit.KIND if is_named_alike or 2 * len(symbols & self._symbols) > len(self._symbols) else Fit.WEAK

    def compare(self, value: tuple[Chain, ...]) -> Verdict:
        verdicts = (self._compare_chains(*pair) for pair in product(self.readings, value))
        verdict = next(verdicts)
        if verdict.is_wrong and any(other.is_right for other in verdicts):
            return undecided("right under one reading of an ambiguous slash, root or logarithm")
        return verdict

    def _compare_chains(self, own: Chain, given: Chain) -> Verdict:
        # In `T = 2π√(L/g) ≈ 2.0` the symbolic side is the answer.
        while len(given) > 2 and not symbols_in(given[-1]):
            given = given[:-1]
        is_value = len(own) == 1 or _is_definition(own)
        if is_value and (len(given) == 1 or self._is_name(given[0])):
            verdict = self._compare_values(own[-1], given[-1])
            if verdict.is_right and len(own) > 1 and len(given) > 1 and not _same_name(own[0], given[0]):
                return undecided("the expression matches, but is given as the value of something else")
            if not verdict.is_right and any(self._compare_values(own[-1], side).is_right for side in given[1:-1]):
                return undecided("the expression is one step of a longer chain")
            return verdict
        if len(own) == 1 or len(given) == 1:
            return undecided("one is an equation and the other is not")
        return self._compare_equations(own, given)

    def _is_name(self, side: Tree) -> bool:
        return isinstance(side, str) and side not in self._symbols

    def _compare_values(self, own: Tree, given: Tree) -> Verdict:
        same = self.prober.same_value(own, given)
        if same:
            return right("the expressions are equivalent")
        if foreign := symbols_in(given) - symbols_in(own):
            return undecided(f"written with other symbols: {', '.join(sorted(foreign))}")
        has_decimals = any(isinstance(node, Numeral) and not node.is_integer for node in walk(given))
        if same is None or (has_decimals and symbols_in(own) - symbols_in(given)):
            return undecided("the expressions may agree approximately, or for some values only")
        return wrong("the expressions differ")

    def _compare_equations(self, own: Chain, given: Chain) -> Verdict:
        expected, sides = (own[0], own[-1]), (given[0], given[-1])
        same = self.prober.same_solutions(expected, sides)
        if same:
            return right("the equations are equivalent")
        foreign, missing = symbols_in(*sides) - symbols_in(*expected), symbols_in(*expected) - symbols_in(*sides)
        if len(foreign) == len(missing) == 1:  # perhaps one quantity under two names
            renamed = [_renamed(side, min(foreign), min(missing)) for side in sides]
            same = self.prober.same_solutions(expected, (renamed[0], renamed[1]))
        elif foreign:
            same = None
        return wrong("the equations differ") if same is False else undecided("the equations may be equivalent")


def _is_definition(chain: Chain) -> bool:
    return len(chain) > 1 and isinstance(chain[0], str) and chain[0] not in symbols_in(chain[-1])


def _same_name(own: Tree, given: Tree) -> bool:
    """`E` and `E_n` name one thing; `v_x` and `v_y` do not."""
    return own == given or str(own).partition("_")[0] == given or str(given).partition("_")[0] == own


def _renamed(tree: Tree, old: str, new: str) -> Tree:
    if isinstance(tree, Call):
        return replace(tree, arguments=tuple(_renamed(argument, old, new) for argument in tree.arguments))
    return new if tree == old else tree
