"""Finds runs of values that only separators part: `1, 2 and 3`, `(3, 4) N`, `Li < Na < K`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from scibench_physci.checker.kinds.reference import Fit, Mention, Reference
from scibench_physci.checker.notation.amounts import Amount
from scibench_physci.checker.notation.cursor import Cursor
from scibench_physci.checker.notation.unit_phrases import read_unit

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
    is_part_of_a_list = _GOES_ON.match(text, end) or _BEGUN.search(text[max(0, start - 30) : start])
    brackets, start, end = _brackets_around(text, start, end)
    values, end = _share_unit([item.value for item in run], text, end)
    gaps = (_GAP.fullmatch(text, first.end, second.start) for first, second in pairwise(run))
    separators = frozenset(gap["separator"].strip(", \n") for gap in gaps if gap)
    series = Series(tuple(values), tuple(_name_of(item, text) for item in run), brackets, separators)
    is_read = None not in values and len(run) <= _MAX_ITEMS and len(series.direction) < 2 and not is_part_of_a_list
    return Mention(start, end, series if is_read else None, min(Fit.KIND, max(item.fit for item in run)))


def _brackets_around(text: str, start: int, end: int) -> tuple[str, int, int]:
    opened = re.search(r"([(\[{⟨]) ?$", text[max(0, start - 2) : start])
    closed = re.match(r" ?([)\]}⟩])", text[end : end + 2])
    if opened and closed:
        return opened[1] + closed[1], start - len(opened[0]), end + len(closed[0])
    is_bracketed_number = re.fullmatch(r"[(\[][\d,]+[)\]]", text[start:end])
    return text[start] + text[end - 1] if is_bracketed_number else "", start, end


def _name_of(item: Mention[Any], text: str) -> str:
    named = _NAMED.search(text[max(0, item.start - 16) : item.start])
    return re.sub(r"[_{}]", "", named[1]) if named else ""


def _share_unit(values: list[Any], text: str, end: int) -> tuple[list[Any], int]:
    """`(3, 4) N` and `3 and 4 N` give every number the unit."""
    if not all(isinstance(value, Amount) for value in values) or any(value.unit for value in values[:-1]):
        return values, end
    cursor = Cursor(text)
    cursor.position = end
    unit = values[-1].unit or read_unit(cursor)
    return [replace(value, unit=unit) for value in values], cursor.position
