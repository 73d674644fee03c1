"""Compares two documents value by value. Keys are matched by name and rows by content."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from scibench_physci.checker import Outcome
from scibench_physci.structured.fields import Key, compare_values
from scibench_physci.structured.rows import pair_rows

_ASKS_ORDER = re.compile(r"\border\b|\bsequence\b|\bsteps\b|\brank", re.IGNORECASE)
_SHOWN_CHARACTERS = 200


@dataclass(frozen=True)
class Finding:
    path: str
    expected: str | None
    given: str | None
    outcome: Outcome
    reason: str


class Comparison:
    def __init__(self, question: str, tolerance: float | None) -> None:
        self._question, self._tolerance = question, tolerance
        self._compare_values = cache(compare_values)

    def findings(self, expected: Any, given: Any) -> list[Finding]:
        """One finding for each value of the reference, and for each value of a surplus row."""
        found = list(self._compare(expected, _unwrapped(given, expected), "", (Key.of(""), Key.of(""))))
        vocabulary = {(_column(each.path), each.expected) for each in found}
        return [_unless_misplaced(each, vocabulary) for each in found]

    def _compare(self, expected: Any, given: Any, path: str, keys: tuple[Key, Key]) -> Iterator[Finding]:
        if isinstance(expected, dict) and isinstance(given, dict) and expected:
            yield from self._objects(expected, given, path)
        elif isinstance(expected, list) and isinstance(given, list) and (expected or given):
            yield from self._lists(expected, given, path, keys)
        elif isinstance(expected, dict | list) or isinstance(given, dict | list):
            yield from _other_shape(expected, given, path)
        else:
            verdict = self._compare_values(expected, given, keys, self._tolerance)
            yield Finding(path, _shown(expected), _shown(given), verdict.outcome, verdict.reason)

    def _objects(self, expected: dict[str, Any], given: dict[str, Any], path: str) -> Iterator[Finding]:
        spare = {Key.of(key).name: key for key in given if key not in expected}
        for key, value in expected.items():
            inner = f"{path}.{key}" if path else key
            match = key if key in given else spare.pop(Key.of(key).name, None)
            if match is not None:
                yield from self._compare(value, given[match], inner, (Key.of(key), Key.of(match)))
            elif renamed := [other for other in spare.values() if value is not None and given[other] == value]:
                yield from _each_value(value, value, inner, Outcome.UNDECIDED, f"under the key {renamed[0]!r}")
            else:
                yield from _each_value(value, None, inner, Outcome.RIGHT if value is None else Outcome.WRONG, "absent")

    def _lists(self, expected: list[Any], given: list[Any], path: str, keys: tuple[Key, Key]) -> Iterator[Finding]:
        def compare(row: int, other: int) -> list[Finding]:
            return list(self._compare(expected[row], given[other], f"{path}[{row}]", keys))

        pairs = pair_rows(expected, given, lambda row, other: (each.outcome for each in compare(row, other)))
        order = [pairs[row] for row in sorted(pairs)]
        is_reordered = order != sorted(order) and self._order_may_matter(expected)
        for row, value in enumerate(expected):
            if row not in pairs:
                yield from _each_value(value, None, f"{path}[{row}]", Outcome.WRONG, "absent")
                continue
            for each in compare(row, pairs[row]):
                is_doubted = is_reordered and each.outcome is Outcome.RIGHT
                yield replace(each, outcome=Outcome.UNDECIDED, reason="in another order") if is_doubted else each
        for other in sorted(set(range(len(given))) - set(order)):
            for inner, value in _leaves(given[other], f"{path}[+{other}]"):
                yield Finding(inner, None, _shown(value), Outcome.WRONG, "not in the reference")

    def _order_may_matter(self, rows: list[Any]) -> bool:
        """It never does for records. It may for a vector, a matrix, or steps that are asked for in order."""
        if all(isinstance(row, dict) for row in rows) or "any order" in self._question.lower():
            return False
        is_numeric = all(re.match(r"[-+.]?\d", str(value)) for _, value in _leaves(rows, ""))
        return is_numeric or bool(_ASKS_ORDER.search(self._question))


def _unless_misplaced(finding: Finding, vocabulary: set[tuple[str, str | None]]) -> Finding:
    """A word that the reference uses for another row is no synonym of this row's."""
    is_foreign = finding.given != finding.expected and (_column(finding.path), finding.given) in vocabulary
    if finding.outcome is Outcome.UNDECIDED and is_foreign:
        return replace(finding, outcome=Outcome.WRONG, reason="the value of another row")
    return finding


def _unwrapped(given: Any, expected: Any) -> Any:
    """`{"rows": [...]}` for a list, and a table of one row for an object."""
    if isinstance(given, dict) and len(given) == 1 and type(inner := next(iter(given.values()))) is type(expected):
        is_expected_key = isinstance(expected, dict) and Key.of(*given).name in {Key.of(key).name for key in expected}
        return given if is_expected_key else inner
    is_one_row = isinstance(expected, dict) and isinstance(given, list) and len(given) == 1
    return given[0] if is_one_row else given


def _other_shape(expected: Any, given: Any, path: str) -> Iterator[Finding]:
    """`{"value": 3, "unit": "g"}` may be `3 g`, so a judge decides."""
    if expected and given:
        return _each_value(expected, given, path, Outcome.UNDECIDED, "another structure")
    if expected or given:
        return _each_value(expected, given, path, Outcome.WRONG, "only one is empty")
    return _each_value(expected, given, path, Outcome.RIGHT, "both are empty")


def _each_value(expected: Any, given: Any, path: str, outcome: Outcome, reason: str) -> Iterator[Finding]:
    shown = _shown(given)
    return (Finding(inner, _shown(value), shown, outcome, reason) for inner, value in _leaves(expected, path))


def _leaves(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if value and isinstance(value, dict):
        for key, member in value.items():
            yield from _leaves(member, f"{path}.{key}")
    elif value and isinstance(value, list):
        for position, member in enumerate(value):
            yield from _leaves(member, f"{path}[{position}]")
    else:
        yield path, value


def _column(path: str) -> str:
    return re.sub(r"\[\+?\d+\]", "[]", path)


def _shown(value: Any) -> str | None:
    text = value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text and text[:_SHOWN_CHARACTERS]
