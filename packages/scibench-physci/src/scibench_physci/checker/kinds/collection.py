"""Lists, sets, tuples and rankings whose items are all of one kind."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from scibench_physci.checker.kinds.reference import Fit, Mention, Reference
from scibench_physci.checker.notation.amounts import Amount
from scibench_physci.checker.notation.cursor import Cursor
from scibench_physci.checker.notation.unit_phrases import read_unit
from scibench_physci.checker.question import Question
from scibench_physci.checker.verdict import Verdict, right, undecided, wrong

NAME = r"[^\W\d][\w{}]{0,10}"
_GAP = re.compile(rf" ?(?P<separator>,? ?and |[,;]\n?|\n|[<>]| or |(?<=±)) ?(?:{NAME} ?= ?)?")
_NAMED = re.compile(rf"({NAME}) ?= ?$")
_GOES_ON = re.compile(r",? and (?!so\b|there\b|th[ei]s|the\b|it\b)|, ?(?:\.\.\.|etc|\w+(?:,| and\b|\.?$))")
_BEGUN = re.compile(r"(?:^|[,:] ?|\b(?:are|is) )\w+(?:,| and) $")
_MAX_ITEMS = 40


@dataclass(frozen=True)
class Series:
    values: tuple[Any, ...]
    names: tuple[str, ...]
    """What each item is said to be, as in `x = 3, y = 4`. Empty where it has no name."""
    brackets: str
    separators: frozenset[str]

    @property
    def direction(self) -> str:
        return "".join(self.separators & {"<", ">"})


@dataclass(frozen=True)
class Collection:
    items: Sequence[Reference[Any]]
    written: Series
    """The reference as the scanner reads it."""
    scanner: Reference[Any]
    question: Question

    def mentions(self, text: str) -> Iterator[Mention[Series]]:
        for mention in series_in(text, self.scanner):
            is_several = mention.value is None or len(mention.value.values) > 1
            yield mention if is_several and mention.fit > Fit.NONE else replace(mention, fit=min(mention.fit, Fit.WEAK))

    def compare(self, value: Series) -> Verdict:
        if len(value.values) == 1 and value.brackets:
            return undecided("the items may be run together, as in (110)")
        if len(value.values) != len(self.items):
            return wrong(f"{len(value.values)} items, not {len(self.items)}")
        if "or" in value.separators and not self.question.allows_any_order and "or" not in self.written.separators:
            return undecided("the items are offered as alternatives")
        brackets = {value.brackets, self.written.brackets} - {""}
        if len(brackets) > 1 and (self.question.asks("interval|range") or brackets & {"[)", "(]"}):
            return undecided("the brackets differ, which matters in an interval")
        if all(self.written.names) and sorted(value.names) == sorted(self.written.names):
            if len(set(value.names)) == len(value.names):
                return self._in_order([value.values[value.names.index(name)] for name in self.written.names])
        return self._compare_sequence(value)

    def _compare_sequence(self, value: Series) -> Verdict:
        own = self.written.direction or self._asked_direction()
        if value.direction and own not in ("<", ">"):
            return undecided("a ranking, where the reference's direction is not known")
        values = value.values[::-1] if value.direction not in ("", own) else value.values
        in_order, in_any_order = self._in_order(values), self._in_any_order(values)
        if self._is_unordered or in_any_order.is_wrong:
            return in_any_order
        is_renamed = any(self.written.names) or list(value.names) != sorted(value.names)
        if any(value.names) and value.names != self.written.names and is_renamed:
            return undecided("the names of the items do not show which is which")
        is_ordered = own or self.written.brackets or self.question.asks_order
        return in_order if is_ordered or in_order.is_right else undecided("the same items in another order")

    def _asked_direction(self) -> str:
        rising, falling = self.question.asks("increasing|ascending"), self.question.asks("decreasing|descending")
        return "<" * rising + ">" * falling

    @property
    def _is_unordered(self) -> bool:
        if self.written.brackets == "{}" or self.question.asks("any order"):
            return True
        is_marked = self.written.brackets or self.written.direction or any(self.written.names)
        return not is_marked and self.question.allows_any_order

    def _in_order(self, values: Sequence[Any]) -> Verdict:
        verdicts = [item.compare(value) for item, value in zip(self.items, values, strict=True)]
        number, worst = max(enumerate(verdicts, 1), key=lambda pair: (pair[1].is_wrong, not pair[1].is_right))
        return (
            right("every item matches") if worst.is_right else replace(worst, reason=f"item {number}: {worst.reason}")
        )

    def _in_any_order(self, values: Sequence[Any]) -> Verdict:
        @cache
        def verdict(item: int, value: int) -> Verdict:
            return self.items[item].compare(values[value])

        if pair_up(len(values), lambda item, value: verdict(item, value).is_right):
            return right("the same items")
        if pair_up(len(values), lambda item, value: not verdict(item, value).is_wrong):
            return undecided("some items could not be compared")
        return wrong("the items differ")


def pair_up(size: int, matches: Any) -> bool:
    """Whether each of `size` items can have a value of its own (Kuhn's augmenting paths)."""
    owners: dict[int, int] = {}

    def place(item: int, tried: set[int]) -> bool:
        for value in range(size):
            if value not in tried and matches(item, value):
                tried.add(value)
                if value not in owners or place(owners[value], tried):
                    owners[value] = item
                    return True
        return False

    return all(place(item, set()) for item in range(size))


def series_in(text: str, scanner: Reference[Any]) -> Iterator[Mention[Series]]:
    """Join the scanner's mentions wherever only a separator lies between them."""
    run: list[Mention[Any]] = []
    for mention in scanner.mentions(text):
        if run and not _GAP.fullmatch(text, run[-1].end, mention.start):
            yield _series(text, run)
            run = []
        run.append(mention)
    if run:
        yield _series(text, run)


def _series(text: str, run: list[Mention[Any]]) -> Mention[Series]:
    start, end = run[0].start, run[-1].end
    names = [_NAMED.search(text[max(0, item.start - 16) : item.start]) for item in run]
    gaps = (_GAP.fullmatch(text, first.end, second.start) for first, second in zip(run, run[1:], strict=False))
    separators = frozenset(gap["separator"].strip(", \n") for gap in gaps if gap)
    opened = re.search(r"([(\[{⟨]) ?$", text[max(0, start - 2) : start])
    closed = re.match(r" ?([)\]}⟩])", text[end : end + 2])
    values, brackets = [item.value for item in run], ""
    is_cut = _GOES_ON.match(text, end) or _BEGUN.search(text[max(0, start - 30) : start])
    if opened and closed:
        start, end, brackets = start - len(opened[0]), end + len(closed[0]), opened[1] + closed[1]
    elif len(run) == 1 and re.fullmatch(r"[(\[]\d+[)\]]", text[start:end]):
        brackets = text[start] + text[end - 1]
    values, end = _share_unit(values, text, end)
    series = Series(tuple(values), tuple(re.sub(r"[_{}]", "", n[1]) if n else "" for n in names), brackets, separators)
    is_read = None not in values and len(run) <= _MAX_ITEMS and len(series.direction) < 2 and not is_cut
    return Mention(start, end, series if is_read else None, min(Fit.KIND, max(item.fit for item in run)) or Fit.NONE)


def _share_unit(values: list[Any], text: str, end: int) -> tuple[list[Any], int]:
    """`(3, 4) N` and `3 and 4 N` give every number the unit."""
    if not all(isinstance(value, Amount) for value in values) or any(value.unit for value in values[:-1]):
        return values, end
    cursor = Cursor(text)
    cursor.position = end
    unit = values[-1].unit or read_unit(cursor)
    return [replace(value, unit=unit) for value in values], cursor.position
