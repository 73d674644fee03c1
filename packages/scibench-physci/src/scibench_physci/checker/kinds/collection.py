"""Lists, sets, tuples and rankings whose items are all of one kind."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from scibench_physci.checker.kinds.reference import Fit, Mention, Reference
from scibench_physci.checker.kinds.series import Series, series_in
from scibench_physci.checker.question import Question
from scibench_physci.checker.verdict import Verdict, right, undecided, wrong


@dataclass(frozen=True)
class Collection:
    items: Sequence[Reference[Any]]
    written: Series
    """The reference, read as a response would be."""
    question: Question

    def mentions(self, text: str) -> Iterator[Mention[Series]]:
        for mention in series_in(text, self.items[0]):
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
        names = self.written.names
        if all(names) and len(set(names)) == len(names) and set(value.names) == set(names):
            return self._in_order([value.values[value.names.index(name)] for name in names])
        return self._compare_sequence(value)

    def _compare_sequence(self, value: Series) -> Verdict:
        own = self.written.direction or self._asked_direction()
        if value.direction and own not in ("<", ">"):
            return undecided("a ranking, where the reference's direction is not known")
        values = value.values[::-1] if value.direction not in ("", own) else value.values
        in_order, in_any_order = self._in_order(values), self._in_any_order(values)
        if self._is_unordered or in_any_order.is_wrong:
            return in_any_order
        is_renamed = any(self.written.names) or not self._are_in_order(value.names)
        if any(value.names) and value.names != self.written.names and is_renamed:
            return undecided("the names of the items do not show which is which")
        is_ordered = own or self.written.brackets or self.question.asks_order
        return in_order if is_ordered or in_order.is_right else undecided("the same items in another order")

    def _are_in_order(self, names: tuple[str, ...]) -> bool:
        return ", ".join(names) in self.question.text or list(names) == sorted(names)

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

        if _can_pair(len(values), lambda item, value: verdict(item, value).is_right):
            return right("the same items")
        if _can_pair(len(values), lambda item, value: not verdict(item, value).is_wrong):
            return undecided("some items could not be compared")
        return wrong("the items differ")


def _can_pair(size: int, matches: Callable[[int, int], bool]) -> bool:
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
