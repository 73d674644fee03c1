"""What kind of answer a reference is. `2mg` or `C` can be several; the likeliest comes first."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from scibench_physci.checker.budget import Budget
from scibench_physci.checker.kinds.choice import Choice
from scibench_physci.checker.kinds.collection import Collection
from scibench_physci.checker.kinds.expression import Expression, is_algebra, read_chains
from scibench_physci.checker.kinds.formula import Formula
from scibench_physci.checker.kinds.phrase import Phrase
from scibench_physci.checker.kinds.probing import Prober
from scibench_physci.checker.kinds.quantity import Quantity
from scibench_physci.checker.kinds.reference import Reference
from scibench_physci.checker.kinds.series import NAME, series_in
from scibench_physci.checker.notation.amounts import Amount, read_amount
from scibench_physci.checker.notation.chemistry import read_species
from scibench_physci.checker.notation.cursor import Cursor
from scibench_physci.checker.notation.symbols import FUNCTIONS, looks_like_word
from scibench_physci.checker.notation.trees import UndefinedError, evaluate, symbols_in
from scibench_physci.checker.question import Question

_Parsed = TypeVar("_Parsed")

_NAME_OR_ABOUT = re.compile(rf"(?:{NAME} ?[=≈] ?)?(?:≈ ?|(?i:about|approximately) )?")
_CROSS_PRODUCT = re.compile(r"[^\W\d]\}? ?× ?[^\W\d]")  # which the parser would let commute
_WORDS_OR_ACRONYM = re.compile(r"[A-Z]{3,}|[A-Za-z]{2,}([ -][A-Za-z]+)+")
_RANGE = re.compile(r"-?[\d.]+ - [\d.]+")  # not a subtraction
_FRACTION_OF_SYMBOLS = re.compile(r"\d\)+(?:[A-Za-z]| \w*[A-Z]\w*[A-Z]| kT)")  # (3/2)kT is not in kilotesla
_ASKS_SYMBOLS = r"in terms of|expression|symbolic|derive"
_ASKS_CHEMISTRY = r"formula|element|symbol|compound|molecule|\bions?\b|\bgas\b|species|metal|product"


@dataclass(frozen=True)
class Reader:
    question: Question
    budget: Budget
    tolerance: float | None = None

    def readings(self, text: str) -> Iterator[Reference[Any]]:
        """Lazy, since the first reading usually settles the verdict."""
        text = text.removesuffix(".").strip()
        parsed = (reading for kind in self._kinds(text) if (reading := kind(text)))
        first: Reference[Any] | None = next(parsed, None)
        yield first or Phrase(text, self.question.allows_any_order)
        yield from parsed

    def _kinds(self, text: str) -> list[Callable[[str], Reference[Any] | None]]:
        if text in ("no", "No") and not self.question.asks(_ASKS_CHEMISTRY):
            return []
        if self.question.options and self._choice(text):
            return [self._choice]
        if _FRACTION_OF_SYMBOLS.search(text) or self.question.asks(_ASKS_SYMBOLS):
            return [self._choice, self._expression, self._quantity, self._formula, self._collection]
        return [self._choice, self._quantity, self._formula, self._collection, self._expression]

    def _choice(self, text: str) -> Choice | None:
        options = self.question.options
        if not options:
            is_letter = re.fullmatch(r"\(?[A-E]\)?", text) and not self.question.asks(_ASKS_CHEMISTRY)
            return Choice(frozenset(text.strip("()")), {}) if is_letter else None
        mention = next(Choice(frozenset(), options).mentions(text), None)
        if mention and mention.value and mention.start == 0 and not text[mention.end :].strip(")"):
            return Choice(mention.value, options)
        return None

    def _quantity(self, text: str) -> Quantity | None:
        cursor = Cursor(text)
        cursor.take(_NAME_OR_ABOUT)
        amount = None if cursor.peek(_RANGE) else read_amount(cursor)
        if not amount or text[cursor.position :].strip() != amount.label or not self._is_number(amount):
            return None
        is_algebra_instead = amount.label and (len(amount.label) < 3 or not text[cursor.position].isspace())
        return None if is_algebra_instead else Quantity(amount, self.question, self.budget, self.tolerance)

    def _is_number(self, amount: Amount) -> bool:
        try:
            return not evaluate(amount.tree, {}, self.budget).imag
        except UndefinedError:
            return False

    def _formula(self, text: str) -> Formula | None:
        readings = _whole(text, read_species)
        return Formula(readings, self.question) if readings else None

    def _expression(self, text: str) -> Expression | None:
        is_prose = _WORDS_OR_ACRONYM.fullmatch(text) or (looks_like_word(text) and len(text) > 2)
        if is_prose or not is_algebra(text) or _CROSS_PRODUCT.search(text):
            return None
        words = re.findall(r"(?<![\w{])[A-Za-z]+", re.sub("|".join(FUNCTIONS), " ", text))
        letters = frozenset("".join(word for word in words if len(word) < 4 or not looks_like_word(word)))
        chains = _whole(text, lambda cursor: read_chains(cursor, letters))
        return Expression(chains, Prober(self.budget)) if chains and symbols_in(*chains[0]) else None

    def _collection(self, text: str) -> Collection | None:
        first = re.split(r"[,;<>\n]| and | or ", text.lstrip("([{⟨± "), maxsplit=1)[0].strip()
        first = re.sub(rf"^{NAME} ?= ?", "", first)
        quantity = self._quantity(first)
        scanner = self._item(quantity.amount) if quantity else self._formula(first)
        found = list(series_in(text, scanner)) if scanner else []
        if len(found) != 1 or not found[0].value or len(found[0].value.values) < 2:
            return None
        if found[0].end < len(text) or not re.fullmatch(rf"({NAME} ?= ?)?", text[: found[0].start]):
            return None
        return Collection([self._item(value) for value in found[0].value.values], found[0].value, self.question)

    def _item(self, value: Any) -> Reference[Any]:
        if isinstance(value, Amount):
            return Quantity(value, self.question, self.budget, self.tolerance, is_list_item=True)
        return Formula(value, self.question)


def _whole(text: str, read: Callable[[Cursor], _Parsed]) -> _Parsed | None:
    cursor = Cursor(text)
    parsed = read(cursor)
    return parsed if cursor.position == len(text) else None
