"""Finds the numbers in a text that are values, and not part of a name, a formula or a heading."""

import re
from collections.abc import Iterator
from dataclasses import replace

from scibench_physci.checker.kinds.reference import is_fragment
from scibench_physci.checker.notation.amounts import Amount, read_amount
from scibench_physci.checker.notation.cursor import Cursor
from scibench_physci.checker.notation.numerals import NUMBER_WORD
from scibench_physci.checker.notation.trees import negative

_START = re.compile(
    r"(?<![\w.^])(?<!_\{)(?<!\^\()(?<!\^-)(?<!\^\(-)(?<![A-Za-z]-)"  # not in H2O, v^2 or carbon-14
    rf"(?:(?:[-+]|(?i:minus|negative) ) ?)?(?:\.?[0-9]|[(√π]|(?:pi\b|sqrt|ln|log|exp|sin|cos|tan|e\^)|{NUMBER_WORD})"
)
_NUMBERING = re.compile(r"\b(step|eq|equation|fig|figure|table|part|case|method|section|page)\.? ?$", re.I)
_PRONOUN = re.compile(
    r"(?<=\w )(?<!\bis )one\b(?![- ](half|third|quarter|eighth))|[Oo]ne (can|may|might|must|of|gets|finds)"
)
_DASH_AS_PUNCTUATION = re.compile(r"(?<=[A-Za-z]{2} )(?<!\bis )- ")
_DIRECTION = re.compile(
    r"\b(?:releas|absorb|evolv|liberat|e[a-z]+thermic|down|to the left|leftward|below|lo(?:ss|st|se)|decreas|drop"
    r"|magnitude|opposite|attract|binding|west|south|backward|inward|inverted|virtual|on the gas)"
)
_EITHER_SIGN = re.compile(r"(?:^|[=:,({]|\b(?:is|are|and))\s?±$")
_NEARBY = 40  # characters


def amounts_in(text: str, *, commas: bool) -> Iterator[tuple[range, Amount, bool]]:
    """Each amount with its place, and whether it stands on its own."""
    cursor = Cursor(text)
    while cursor.seek(_START):
        start = cursor.position
        amount = read_amount(cursor, commas=commas)
        end = cursor.position
        if not amount:
            cursor.position += 1
        elif _EITHER_SIGN.search(cursor.behind(start, 8)):  # ±1 is two values
            yield range(start - 1, start), amount, True
            yield range(start, end), replace(amount, tree=negative(amount.tree)), True
        elif not _NUMBERING.search(cursor.behind(start)) and not _PRONOUN.match(text, start):
            is_directed = bool(_DIRECTION.search(text, max(0, start - _NEARBY), end + _NEARBY))
            is_whole = not is_fragment(text, start, end) and not _DASH_AS_PUNCTUATION.match(text, start)
            yield range(start, end), replace(amount, is_directed=is_directed), is_whole
