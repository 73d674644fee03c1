"""Numbers, with or without a unit."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from scibench_physci.checker.budget import Budget
from scibench_physci.checker.kinds.closeness import Figure, Target, compare_figures
from scibench_physci.checker.kinds.numbers_in_prose import amounts_in
from scibench_physci.checker.kinds.reference import Fit, Mention
from scibench_physci.checker.notation.amounts import Amount
from scibench_physci.checker.notation.numerals import Numeral
from scibench_physci.checker.notation.trees import Tree, UndefinedError, evaluate, negative
from scibench_physci.checker.notation.unit_phrases import Readings
from scibench_physci.checker.notation.units import ONE, Unit, pint_unit
from scibench_physci.checker.question import Question
from scibench_physci.checker.verdict import Verdict, undecided, wrong

_SYMBOL = re.compile(r"[^\W\d](?![a-z]{2})")
_SPACED_LIST = re.compile(r"\d[^,\n]{0,8}(?:, |; | and |\n)[-+]?\d")
_CHANGE = r"(change|rise|difference|increase|decrease|drop|depression|elevation)"
_ASKS_CHANGE = rf"(temperature|point) {_CHANGE}\b(?! of \d| by \d)|{_CHANGE} (in|of) (\w+ )?temperature|by how|ΔT"
_ASKS_DIGITS = r"significant|decimal places?|s\.f\.|sig\.? ?fig"
_VAGUE = 0.1  # an uncertainty above this share of the value is a range, not an answer
# Constants by which physicists quote one quantity as another: eV as cm^-1, K, Hz or kJ/mol; MeV as a mass.
_BRIDGES = ("mole", "avogadro_constant", "planck_constant", "planck_constant*c", "boltzmann_constant", "c**2")


@dataclass
class Quantity:
    amount: Amount
    question: Question
    budget: Budget
    tolerance: float | None = None
    is_list_item: bool = False
    unit: Readings = field(init=False)
    """The reference's own unit, or else the one that the question asks for."""

    def __post_init__(self) -> None:
        self.unit = self.amount.unit or (() if self.amount.label else self.question.unit)

    def mentions(self, text: str) -> Iterator[Mention[Amount]]:
        # In a list, 1,000 is one number only if something else parts the items.
        commas = not self.is_list_item or bool(_SPACED_LIST.search(text))
        for span, amount, is_whole in amounts_in(text, commas=commas):
            yield Mention(span.start, span.stop, amount if is_whole else None, self._fit(amount))

    def _fit(self, amount: Amount) -> Fit:
        if not amount.unit:
            return Fit.WEAK if self.amount.unit and self.unit[0].dimension else Fit.KIND
        if any(unit.converts_to(own) for unit in amount.unit for own in self.unit or (ONE,)):
            return Fit.UNIT if self.unit else Fit.KIND
        return Fit.NONE

    def compare(self, value: Amount) -> Verdict:
        try:
            verdict = self._compare_units(value)
            if verdict.is_wrong:
                return self._benefit_of_doubt(value) or verdict
            return (self._reservation(value) or verdict) if verdict.is_right else verdict
        except UndefinedError:
            return wrong("the value is undefined, not real, or beyond any physical size")

    def _compare_units(self, given: Amount) -> Verdict:
        if not given.unit:
            return self._compare_bare(given)
        own = self.unit[0] if self.unit else ONE
        if unit := next((unit for unit in given.unit if unit.converts_to(own)), None):
            verdict = self._in_units(given, unit, own)
            if not verdict.is_wrong or self.unit or not self._in_units(given, ONE, ONE).is_right:
                return verdict
        if not self.unit:
            return self._compare_with_unknown_unit(given)
        if any(not self._in_units(given, unit, mine).is_wrong for unit, mine in self._related_units(given)):
            return undecided("the unit is of another dimension, but a physical constant relates the two")
        return wrong("the unit measures something else")

    def _compare_bare(self, given: Amount) -> Verdict:
        own = self.unit[0] if self.unit else ONE
        as_written = self._in_units(given, own, own)
        if not self.amount.unit:
            is_share = own.counts == "share" and as_written.is_wrong and self._in_units(given, ONE, own).is_right
            return undecided("a fraction, where a percentage is asked for") if is_share else as_written
        implied = self.question.unit[0] if self.question.unit else ONE
        verdict = self._in_units(given, implied, own) if implied.converts_to(own) else None
        if verdict and (verdict.is_right or as_written.is_wrong):
            return verdict
        if as_written.is_right and self._figure(given.tree).value == 0 and not own.offset:
            return as_written
        if as_written.is_wrong and self._in_units(given, replace(own, size=1, offset=0), own).is_wrong:
            return as_written
        return undecided("the answer has no unit that is recognised")

    def _compare_with_unknown_unit(self, given: Amount) -> Verdict:
        """Neither the reference nor the question names a unit, and the response does."""
        verdict = self._in_units(given, ONE, ONE)
        is_count_per_mole = given.unit[0] == pint_unit("mole") ** -1
        if is_count_per_mole or (verdict.is_wrong and self.question.asks("how many|fraction|ratio")):
            return verdict
        return undecided("the reference has no unit to compare with")

    def _related_units(self, given: Amount) -> Iterator[tuple[Unit, Unit]]:
        bridges = [pint_unit(name) ** power for name in _BRIDGES for power in (1, -1)]
        for own in self.unit:
            for unit in given.unit:
                related = [unit, *(unit * bridge for bridge in bridges)]
                if {unit.counts, own.counts} == {"angle", "cycle"}:
                    turn = math.tau if unit.counts == "cycle" else 1 / math.tau
                    related.append(replace(unit, size=unit.size * turn, counts=own.counts))
                if own.offset and unit == pint_unit("degree"):
                    related.append(own)
                yield from ((other, own) for other in related if other.converts_to(own))

    def _in_units(self, given: Amount, unit: Unit, own: Unit) -> Verdict:
        if unit.offset != own.offset and self.question.asks(_ASKS_CHANGE):
            unit, own = replace(unit, offset=0), replace(own, offset=0)
        figure, ratio = self._figure(given.tree), unit.size / own.size
        converted = Figure(figure.value * ratio + (unit.offset - own.offset) / own.size, figure.step * ratio)
        target = self._target()
        is_converted = unit.offset != own.offset or abs(math.log10(ratio) - round(math.log10(ratio))) > 1e-9
        scale = abs(target.value + own.offset / own.size) if unit.offset != own.offset else 0
        verdict = compare_figures(target, converted, converted=is_converted, scale=scale)
        is_rounder = converted.step > 1.5 * target.step > 0 and not math.isclose(converted.value, target.value)
        if verdict.is_right and is_rounder and self.question.asks(_ASKS_DIGITS):
            return undecided("fewer digits than the question asks for")
        return verdict

    def _target(self) -> Target:
        figure, tree = self._figure(self.amount.tree), self.amount.tree
        is_count = isinstance(tree, Numeral) and tree.is_integer and not self.unit
        stated = None if self.tolerance is None else self.tolerance * abs(figure.value)
        return Target(figure.value, figure.step, is_count, float(self.amount.uncertainty) or stated)

    def _figure(self, tree: Tree) -> Figure:
        value = evaluate(tree, {}, self.budget)
        if value.imag:
            raise UndefinedError
        return Figure(value.real, tree.step if isinstance(tree, Numeral) and value else 0)

    def _reservation(self, given: Amount) -> Verdict | None:
        """Why a matching number might still not be the reference."""
        own = self.amount.label
        if given.uncertainty > _VAGUE * abs(self._figure(given.tree).value) > 0:
            return undecided("the uncertainty is too wide to commit to a value")
        if own and given.label != own and (given.label or own.lower() not in self.question.words):
            return undecided(f"the reference says {own!r}, and the answer does not")
        is_new = given.label not in ("", own) and given.label.lower() not in self.question.words
        if is_new and (not given.unit or (_SYMBOL.match(given.label) and len(given.label) < 3)):
            return undecided(f"{given.label!r} may be a unit or a factor")
        return None

    def _benefit_of_doubt(self, given: Amount) -> Verdict | None:
        """Why a number that does not match might still be the reference."""
        if any(self._compare_units(replace(given, tree=tree)).is_right for tree in given.other_trees):
            return undecided("the arithmetic is ambiguous")
        if given.label != self.amount.label and not given.unit and (self.amount.unit or self.amount.label):
            return undecided(f"{given.label!r} may be a unit") if given.label else None
        if given.is_directed and self._compare_units(replace(given, tree=negative(given.tree))).is_right:
            return undecided("the sign may be given in words")
        return None
