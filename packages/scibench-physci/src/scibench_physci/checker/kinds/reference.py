"""What every kind of answer provides."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import Generic, Protocol, TypeVar

from scibench_physci.checker.verdict import Verdict

Value = TypeVar("Value")

_SIGN_BEFORE = re.compile(r"(?:[+*/^×·√∫∑∂∇⟨±→⇌]|[\d)}]-|[\d)} ][A-Za-z]? -|\\[A-Za-z]+\(?) ?$")
_SIGN_AFTER = re.compile(r" ?[+*/^×·√⟩†∞→⇌%‰\\]|[_\d]|\.\\| ?- ?(?:[\d(]|[A-Za-z]\b)")
_WORDS_AFTER = re.compile(
    r" (?:plus|minus|times (?!$)|divided by|multiplied by|squared|cubed|\w+ than)\b(?<!rather than)"
)
# A mixed number, a ratio, or indices: 2 1/2, 5:2, (1 1 0).
_NUMBERS_TOUCH = re.compile(r"\d(?: ?\(\(?\d+\)?/|[ :]\d)")


class Fit(IntEnum):
    """How much a mention looks like an answer to this question, whether or not it is the right one."""

    NONE = 0  # 12 V, when a current is wanted
    WEAK = 1  # 12
    KIND = 2  # 12, when a count is wanted
    UNIT = 3  # 12 A


@dataclass(frozen=True)
class Mention(Generic[Value]):
    start: int
    end: int
    value: Value | None
    """None when it is part of something that could not be read."""
    fit: Fit = Fit.KIND


class Reference(Protocol[Value]):
    def mentions(self, text: str) -> Iterator[Mention[Value]]:
        """Every value of this kind in a text of plain notation, from left to right."""

    def compare(self, value: Value) -> Verdict: ...


def is_fragment(text: str, start: int, end: int) -> bool:
    """Whether an operator joins this stretch to mathematics that the parser did not take in."""
    if _SIGN_BEFORE.search(text[max(0, start - 16) : start]) or _SIGN_AFTER.match(text, end):
        return True
    last_digits = (at for at in (start - 2, start - 1, end - 1) if at >= 0)
    return bool(_WORDS_AFTER.match(text, end)) or any(_NUMBERS_TOUCH.match(text, at) for at in last_digits)
