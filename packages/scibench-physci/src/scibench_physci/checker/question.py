"""What the question says about the form of its answer: a unit, an order, options to choose from."""

import re
from functools import cached_property

from scibench_physci.checker.notation.cursor import Cursor
from scibench_physci.checker.notation.markup import plain
from scibench_physci.checker.notation.unit_phrases import Readings, read_unit
from scibench_physci.checker.notation.units import pint_unit

_MAX_CHARACTERS = 4_000  # instructions come at the end of a long question
_SENTENCE = re.compile(r"(?<=[.?!])\s+")
_ASKS = re.compile(
    r"\?|\b(what|which|how|give|find|calculate|compute|determine|estimate|state|report|express|list|answer)\b",
    re.IGNORECASE,
)
_UNIT_INTRODUCTION = re.compile(r"\b[iI]n (?:units of )?(?=\S)|\b[hH]ow many |(?<=[a-z] )\(|(?= per mole?\b)")
_UNIT_END = re.compile(r" ?(?:[,.?;:)]|$)| (?:to|and|with|of|for|at|is|are|does|do|when|if|from|will|that)\b")
_PERCENTAGE = re.compile(r"\bper ?cent(age)?\b|\bin %|\(%\)", re.IGNORECASE)
_OPTION = re.compile(r"(?:^|(?<=\s))(?:\(([A-Ja-j])\)|([A-Ja-j])\)|([A-J])[.:])\s")
_ORDERED = r"(?<!any )\border(ed)?\b|\brank|\barrange|sequence|respectively|(in|de)creasing|(a|de)scending"
_UNORDERED = r"\b(all|which|set|roots|solutions|eigenvalues|list|name)\b"
_NUMBER = re.compile(r"(?<![\w.^(])\d+(?:\.\d+)?")


class Question:
    def __init__(self, source: str = "") -> None:
        self._source = source[-_MAX_CHARACTERS:]

    @cached_property
    def text(self) -> str:
        return plain(self._source)

    @cached_property
    def request(self) -> str:
        """The sentences that ask for something, without those that set the scene."""
        return " ".join(filter(_ASKS.search, _SENTENCE.split(self.text))) or self.text

    def asks(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.request, re.IGNORECASE))

    @property
    def asks_order(self) -> bool:
        return self.asks(_ORDERED)

    @property
    def allows_any_order(self) -> bool:
        return self.asks("any order") or (self.asks(_UNORDERED) and not self.asks_order)

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(re.findall(r"[a-z]{3,}", self.request.lower()))

    @cached_property
    def numbers(self) -> frozenset[str]:
        return frozenset(_NUMBER.findall(self.text))

    @cached_property
    def unit(self) -> Readings:
        """The unit that the answer is asked in. Empty unless there is exactly one."""
        found: set[Readings] = {(pint_unit("percent"),)} if _PERCENTAGE.search(self.request) else set()
        cursor = Cursor(self.request)
        for introduction in _UNIT_INTRODUCTION.finditer(self.request):
            cursor.position = introduction.end()
            is_given = re.search(r"\d \S+$", cursor.behind(introduction.start()))  # 5 kJ per mole
            if (unit := read_unit(cursor)) and cursor.peek(_UNIT_END) and not is_given:
                found.add(unit)
        if len(found) > 1:  # "in kJ per mole" also holds "per mole"
            found.discard((pint_unit("mole") ** -1,))
        return found.pop() if len(found) == 1 else ()

    @cached_property
    def options(self) -> dict[str, str]:
        """The text of each option of a multiple-choice question, by its capital letter."""
        marks: list[re.Match[str]] = []
        for mark in _OPTION.finditer(self.text):
            letter = mark[mark.lastindex or 0].upper()
            if letter == "A":
                marks = [mark]
            elif letter == chr(ord("A") + len(marks)):
                marks.append(mark)
        if len(marks) < 2:
            return {}
        ends = [mark.start() for mark in marks[1:]] + [len(self.text)]
        texts = (self.text[mark.end() : end].strip() for mark, end in zip(marks, ends, strict=True))
        return {chr(ord("A") + n): text.split("\n")[0].strip(" ,;.") for n, text in enumerate(texts)}
