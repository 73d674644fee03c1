"""Compares two documents value by value. Keys are matched by name and rows by content."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from scibench_physci.checker import Outcome
from scibench_physci.structured.fields import Key, compare_values

_NO_KEYS = (Key.of(""), Key.of(""))
_ASKS_ORDER = re.compile(r"(?<!any )\border\b|\bsequence\b|\bsteps\b|\brank", re.IGNORECASE)
_SPARE_ROWS = 20  # rows past the reference's length and this many more are surplus, and are not tried
_SHOWN_CHARACTERS = 200


@dataclass(frozen=True)
class Finding:
    path: str
    expected: str | None
    given: str | None
    outcome: Outcome
    reason: str


@dataclass
class Comparison:
    question: str
    tolerance: float | None
    _known: dict[tuple[Any, ...], tuple[Outcome, str]] = field(default_factory=dict)

    def findings(self, expected: Any, given: Any) -> list[Finding]:
        """One finding for each value of the reference, and for each value of a surplus row."""
        found = list(self._compare(expected, _unwrapped(given, expected), "", _NO_KEYS))
        vocabulary = {(_column(each.path), each.expected) for each in found}
        return [
            replace(each, outcome=Outcome.WRONG, reason="the value of another row")
            if each.outcome is Outcome.UNDECIDED
            and each.given != each.expected
            and (_column(each.path), each.given) in vocabulary
            and "order" not in each.reason
            else each
            for each in found
        ]

    def _compare(self, expected: Any, given: Any, path: str, keys: tuple[Key, Key]) -> Iterator[Finding]:
        if isinstance(expected, dict) and isinstance(given, dict) and expected:
            yield from self._objects(expected, given, path)
        elif isinstance(expected, list) and isinstance(given, list) and (expected or given):
            yield from self._lists(expected, given, path, keys)
        elif isinstance(expected, dict | list) or isinstance(given, dict | list):
            yield from _other_shape(expected, given, path)
        else:
            if (expected, given, keys) not in self._known:
                verdict = compare_values(expected, given, keys, self.tolerance)
                self._known[expected, given, keys] = verdict.outcome, verdict.reason
            yield Finding(path, _shown(expected), _shown(given), *self._known[expected, given, keys])

    def _objects(self, expected: dict[str, Any], given: dict[str, Any], path: str) -> Iterator[Finding]:
        spare = [key for key in given if key not in expected]
        for key, value in expected.items():
            inner = f"{path}.{key}" if path else key
            match = (
                key if key in given else next((each for each in spare if Key.of(each).name == Key.of(key).name), None)
            )
            if match is not None:
                spare = [each for each in spare if each != match]
                yield from self._compare(value, given[match], inner, (Key.of(key), Key.of(match)))
            elif renamed := [each for each in spare if given[each] == value]:
                yield Finding(inner, _shown(value), _shown(value), Outcome.UNDECIDED, f"under the key {renamed[0]!r}")
            else:
                yield from _absent(value, inner)

    def _lists(self, expected: list[Any], given: list[Any], path: str, keys: tuple[Key, Key]) -> Iterator[Finding]:
        def compare(row: int, other: int) -> Iterator[Finding]:
            return self._compare(expected[row], given[other], f"{path}[{row}]", keys)

        pairs = _pair_rows(expected, given[: len(expected) + _SPARE_ROWS], compare)
        matched = [pairs[row] for row in sorted(pairs)]
        found = [
            each
            for row in range(len(expected))
            for each in (compare(row, pairs[row]) if row in pairs else _absent(expected[row], f"{path}[{row}]"))
        ]
        if matched != sorted(matched) and self._order_may_matter(expected):
            found = [
                replace(each, outcome=Outcome.UNDECIDED, given=_shown(given), reason="in another order")
                if each.outcome is Outcome.RIGHT
                else each
                for each in found
            ]
        yield from found
        for other in sorted(set(range(len(given))) - set(matched)):
            for inner, value in _leaves(given[other], f"{path}[+{other}]"):
                yield Finding(inner, None, _shown(value), Outcome.WRONG, "not in the reference")

    def _order_may_matter(self, rows: list[Any]) -> bool:
        """It never does for records. It may for a vector, a matrix, or steps that are asked for in order."""
        if all(isinstance(row, dict) for row in rows) or "any order" in self.question.lower():
            return False
        is_numeric = all(re.match(r"[-+.]?\d", str(value)) for _, value in _leaves(rows, ""))
        return is_numeric or bool(_ASKS_ORDER.search(self.question))


def _pair_rows(
    expected: list[Any], given: list[Any], compare: Callable[[int, int], Iterator[Finding]]
) -> dict[int, int]:
    """Identical rows first, then rows that agree, then whichever have the most in common."""
    pairs: dict[int, int] = {}
    free = list(range(len(given)))
    tests: list[Callable[[int, int], bool]] = [
        lambda row, other: bool(expected[row] == given[other]),
        lambda row, other: all(each.outcome is Outcome.RIGHT for each in compare(row, other)),
    ]
    for test in tests:
        for row in (row for row in range(len(expected)) if row not in pairs):
            nearest_first = sorted(free, key=lambda other: abs(other - row))  # noqa: B023 - used at once
            if (match := next((other for other in nearest_first if test(row, other)), None)) is not None:
                pairs[row] = match
                free.remove(match)
    merits = []
    for row in (row for row in range(len(expected)) if row not in pairs):
        for other in free:
            outcomes = Counter(each.outcome for each in compare(row, other))
            merits.append((-outcomes[Outcome.RIGHT], outcomes[Outcome.WRONG], abs(row - other), row, other))
    for *_, row, other in sorted(merits):
        if row not in pairs and other in free:
            pairs[row] = other
            free.remove(other)
    return pairs


def _unwrapped(given: Any, expected: Any) -> Any:
    """`{"rows": [...]}` for a list, and a table of one row for an object."""
    if isinstance(given, dict) and len(given) == 1 and type(inner := next(iter(given.values()))) is type(expected):
        is_expected_key = isinstance(expected, dict) and Key.of(*given).name in {Key.of(key).name for key in expected}
        return given if is_expected_key else inner
    is_one_row = isinstance(expected, dict) and isinstance(given, list) and len(given) == 1
    return given[0] if is_one_row else given


def _other_shape(expected: Any, given: Any, path: str) -> Iterator[Finding]:
    """`{"value": 3, "unit": "g"}` may be `3 g`, so a judge decides."""
    if not expected and not given:
        yield Finding(path, _shown(expected), _shown(given), Outcome.RIGHT, "both are empty")
    elif not expected or not given:
        yield from (
            Finding(inner, _shown(value), _shown(given), Outcome.WRONG, "one is empty")
            for inner, value in _leaves(expected, path)
        )
    else:
        yield from (
            Finding(inner, _shown(value), _shown(given), Outcome.UNDECIDED, "another structure")
            for inner, value in _leaves(expected, path)
        )


def _absent(expected: Any, path: str) -> Iterator[Finding]:
    for inner, value in _leaves(expected, path):
        yield Finding(inner, _shown(value), None, Outcome.RIGHT if value is None else Outcome.WRONG, "absent")


def _leaves(value: Any, path: str, depth: int = 20) -> Iterator[tuple[str, Any]]:
    if not (depth and value and isinstance(value, dict | list)):
        yield path, value
        return
    members = (
        [(f".{key}", each) for key, each in value.items()]
        if isinstance(value, dict)
        else [(f"[{n}]", each) for n, each in enumerate(value)]
    )
    for step, member in members:
        yield from _leaves(member, path + step, depth - 1)


def _column(path: str) -> str:
    return re.sub(r"\[\+?\d+\]", "[]", path)


def _shown(value: Any) -> str:
    return (value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))[:_SHOWN_CHARACTERS]
