"""Chemical formulae."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from scibench_physci.checker.kinds.reference import Mention, is_fragment
from scibench_physci.checker.notation.chemistry import Species, read_species
from scibench_physci.checker.notation.cursor import Cursor
from scibench_physci.checker.question import Question
from scibench_physci.checker.verdict import Verdict, right, undecided, wrong

_START = re.compile(r"(?<![A-Za-z°])(?:[A-Z(\[]|(?<![\w)}])[_^])")
_ENGLISH = re.compile(r"(?:I|In|As|At|No|He|Be)(?:,? (?!is\b|and\b|or\b)[a-z\d]|')|OK\b|\([IV]+\)")
_NAME_CONTINUES = re.compile(r"[A-Za-z]|-\w|\([IVX]+\)|[=≡][A-Z]")
_IN_BRACKETS = re.compile(r"\([^()]+\)")
_PREFIXED = re.compile(r"(?:\d ?|\w-|[A-Z}][=≡])$")  # 2 H2O, cis-N2F2, 300 K


@dataclass(frozen=True)
class Formula:
    readings: tuple[Species, ...]
    question: Question

    def mentions(self, text: str) -> Iterator[Mention[tuple[Species, ...]]]:
        cursor = Cursor(text)
        while cursor.seek(_START):
            start = cursor.position
            readings = () if cursor.peek(_ENGLISH) else read_species(cursor)
            end = cursor.position
            if not readings or _IN_BRACKETS.fullmatch(text, start, end):
                cursor.position = start + 1
            elif not text[end : end + 1].isalpha():
                is_part = cursor.peek(_NAME_CONTINUES) or _PREFIXED.search(cursor.behind(start))
                yield Mention(start, end, None if is_part or is_fragment(text, start, end) else readings)

    def compare(self, value: tuple[Species, ...]) -> Verdict:
        verdicts = [self._compare_species(*pair) for pair in product(self.readings[:1], value)]
        verdicts += [self._compare_species(own, value[0]) for own in self.readings[1:]]
        return max(verdicts, key=lambda verdict: (verdict.is_right, not verdict.is_wrong))

    def _compare_species(self, own: Species, given: Species) -> Verdict:
        if own.composition != given.composition:
            return wrong("the formulae have different atoms")
        if own.charge != given.charge:
            return wrong(f"the charge is {given.charge:+d}, not {own.charge:+d}")
        if own.mass_number != given.mass_number:
            is_stated = own.mass_number and given.mass_number
            return wrong("another isotope") if is_stated else undecided("only one formula names an isotope")
        if _ungrouped(own) == _ungrouped(given) or self.question.asks("(molecular|empirical) formula"):
            return right("the same formula")
        return undecided("the same atoms in another order, which may be an isomer")


def _ungrouped(species: Species) -> object:
    """The brackets around a whole complex ion change nothing."""
    (first, count), *rest = species.parts
    return first if isinstance(first, tuple) and count == 1 and not rest else species.parts
