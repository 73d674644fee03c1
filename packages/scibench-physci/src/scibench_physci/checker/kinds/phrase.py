"""Any other reference: words, or notation that no parser reads. It can only be recognised as written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from scibench_physci.checker.kinds.reference import Mention
from scibench_physci.checker.verdict import Verdict, right, wrong

_OPPOSITES = (
    "yes no", "true false", "increases decreases", "increase decrease", "exothermic endothermic",
    "paramagnetic diamagnetic", "spontaneous nonspontaneous", "polar nonpolar", "real virtual",
    "clockwise counterclockwise", "attractive repulsive", "oxidation reduction", "acidic basic",
)  # fmt: skip
_OPPOSITE = {word: other for pair in _OPPOSITES for word, other in (pair.split(), pair.split()[::-1])}
_INTRODUCED = re.compile(r"(?:^|[:\n]|\b(?:is|are|[Ii]t's|[Ii]t)\b) ?\"?(?:(?i:the|an?) )?$")
_ENDS_THE_REPLY = re.compile(r'[ ."!]*$')
_SEPARATOR = r"(?:,? and |, )"
_MAX_REORDERED = 8
_OPENS_A_REASON = re.compile(r"[.,;:!\n]")


@dataclass(frozen=True)
class Phrase:
    text: str
    in_any_order: bool = False
    """Whether, if it is a list, its items may be reordered."""

    def mentions(self, text: str) -> Iterator[Mention[bool]]:
        """Rival answers in other words cannot be seen, so a phrase counts only where nothing qualifies it."""
        opposite = _OPPOSITE.get(self.text.lower())
        for found in re.finditer(
            rf"(?<![\w-])(?:(?P<same>{self._pattern()})|(?i:{opposite or '(?!)'}))(?![\w-])", text
        ):
            is_closed = _ENDS_THE_REPLY.match(text, found.end()) or (
                opposite and _OPENS_A_REASON.match(text, found.end())
            )
            is_whole = is_closed and _INTRODUCED.search(text[max(0, found.start() - 12) : found.start()])
            if is_whole and self._has_each_item(found[0]):
                yield Mention(found.start(), found.end(), bool(found["same"]))
            elif found[0].lower() != "no":  # "there is no barrier"
                yield Mention(found.start(), found.end(), None)

    def _pattern(self) -> str:
        items = [_spelling(item) for item in re.split(_SEPARATOR, self.text)]
        if self.in_any_order and len(items) <= _MAX_REORDERED:
            items = [f"(?:{'|'.join(items)})"] * len(items)
        return _SEPARATOR.join(items)

    def _has_each_item(self, written: str) -> bool:
        items = re.split(_SEPARATOR, self.text)
        return len(items) == 1 or all(re.search(rf"(?<!\w){_spelling(item)}(?!\w)", written) for item in items)

    def compare(self, value: bool) -> Verdict:
        return right("the same words") if value else wrong("the opposite of the reference")


def _spelling(phrase: str) -> str:
    """Spaces around signs do not matter, nor does the case of ordinary words. That of symbols does."""
    pieces = []
    for piece in re.findall(r"\^\(\d+\)|\^\d+|[A-Za-z]+|\d+|\S", phrase):
        if piece[0] == "^" and (power := piece.strip("^()")):
            pieces.append(rf"\^(?:{power}|\({power}\))")
        elif re.fullmatch("[A-Za-z][a-z]{2,}", piece) or phrase.lower() == "no":
            pieces.append(f"(?i:{piece})")
        else:
            pieces.append(re.escape(piece))
    return r"\s?".join(pieces)
