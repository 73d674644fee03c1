"""The letter, or letters, of a multiple-choice question."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from scibench_physci.checker.kinds.reference import Fit, Mention
from scibench_physci.checker.verdict import Verdict, right, wrong

_ONE = r"(?:\([A-Ja-j]\)|\[[A-J]\]|[A-J]\b(?:\)(?= |$))?)"
_LETTERS = re.compile(
    rf"(?<![\w°/^'-])(?<!\d )(?:{_ONE}(?:(?:, and |, ?| and | ?[&/] ?){_ONE})*|[A-J]{{2,5}}\b"
    r"|(?:^|(?<=: )|(?<=is )|(?<=option ))[a-j](?=[.)]?$|\)))(?![\w'^/]| ?=|-\w)"
)
_ENGLISH = re.compile(r"(?:A (?!is\b|and\b|or\b|because\b|since\b|seems\b|would\b|was\b|has\b)[a-z\d]|I [a-z])")
_AFTER_LETTER = re.compile(r"[.:,;)]? ?[-(]? ?(?:the )?")
_AND = re.compile(r",? and |, ")
_CLAUSE_END = re.compile(r" ?(?:[.,;)\n]|$)")


@dataclass(frozen=True)
class Choice:
    letters: frozenset[str]
    options: dict[str, str]
    """Empty when the options are not in the question's text, for example in a figure."""

    def mentions(self, text: str) -> Iterator[Mention[frozenset[str]]]:
        found: list[Mention[frozenset[str]]] = []
        for mention in self._by_letter(text):
            if found and found[-1].value and mention.value and _AND.fullmatch(text, found[-1].end, mention.start):
                found[-1] = Mention(found[-1].start, mention.end, found[-1].value | mention.value)
            else:
                found.append(mention)
        taken = {position for mention in found for position in range(mention.start, mention.end)}
        for mention in self._by_text(text):
            if taken.isdisjoint(span := range(mention.start, mention.end)):
                found.append(mention)
                taken.update(span)
        return iter(sorted(found, key=lambda mention: mention.start))

    def _by_letter(self, text: str) -> Iterator[Mention[frozenset[str]]]:
        for found in _LETTERS.finditer(text):
            written = re.findall("[A-J]", found[0].replace("and", "").upper())
            is_offered = set(written) <= set(self.options or "ABCDEFGHIJ")
            if _ENGLISH.match(text, found.start()) or not is_offered or len(set(written)) < len(written):
                continue
            letters, (named, end) = frozenset(written), self._option_after(text, found.end())
            yield Mention(found.start(), end, letters if not named or named in letters else None)

    def _option_after(self, text: str, position: int) -> tuple[str | None, int]:
        """The option whose text follows a letter, as in `B) neutron`, and where that text ends."""
        start = gap.end() if (gap := _AFTER_LETTER.match(text, position)) else position
        for letter, option in sorted(self.options.items(), key=lambda item: -len(item[1])):
            found = _whole_phrase(option).match(text, start) if option else None
            if found and (_CLAUSE_END.match(text, found.end()) or text[position:start] in (" ", ") ")):
                return letter, found.end()
        return None, position

    def _by_text(self, text: str) -> Iterator[Mention[frozenset[str]]]:
        for letter, option in sorted(self.options.items(), key=lambda item: -len(item[1])):
            for found in _whole_phrase(option).finditer(text) if option else ():
                is_whole = _CLAUSE_END.match(text, found.end())
                yield Mention(found.start(), found.end(), frozenset(letter) if is_whole else None, Fit.WEAK)

    def compare(self, value: frozenset[str]) -> Verdict:
        chosen = ", ".join(sorted(value))
        return right(f"chose {chosen}") if value == self.letters else wrong(f"chose {chosen}")


def _whole_phrase(option: str) -> re.Pattern[str]:
    flags = re.IGNORECASE if re.fullmatch("[A-Za-z][a-z ]{3,}", option) else re.NOFLAG  # mW is not MW
    return re.compile(rf"(?<![\w.^/-]){re.escape(option)}(?!\w|\.\d)", flags)
