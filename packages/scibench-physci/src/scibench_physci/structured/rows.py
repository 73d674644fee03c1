"""Pairs the rows of two lists by their content."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from scibench_physci.checker import Outcome

_SPARE_ROWS = 20  # rows beyond the reference's length and this many more are surplus, and are not tried
_MAX_CANDIDATES = 20  # in a long list, a row that has no identical partner is tried with the likeliest only


def pair_rows(
    expected: Sequence[object], given: Sequence[object], outcomes: Callable[[int, int], Iterable[Outcome]]
) -> dict[int, int]:
    """The index in `given` for each index in `expected`: identical rows first, then those with most in common."""
    pairs: dict[int, int] = {}
    free = list(range(min(len(given), len(expected) + _SPARE_ROWS)))

    def take(row: int, other: int) -> None:
        if row not in pairs and other in free:
            pairs[row] = other
            free.remove(other)

    for row, (value, other_value) in enumerate(zip(expected, given, strict=False)):
        if value == other_value:
            take(row, row)
    for row, value in enumerate(expected):
        take(row, next((other for other in free if given[other] == value), -1))
    ranked = []
    for row in (row for row in range(len(expected)) if row not in pairs):
        for other in _candidates(expected[row], given, free, row):
            counts = Counter(outcomes(row, other))
            ranked.append((counts[Outcome.WRONG] > 0, -counts[Outcome.RIGHT], abs(row - other), row, other))
    for *_, row, other in sorted(ranked):
        take(row, other)
    return pairs


def _candidates(value: object, given: Sequence[object], free: list[int], row: int) -> list[int]:
    """The free rows that share the most cells with `value`, and then lie closest to it."""
    cells = _cells(value)
    return sorted(free, key=lambda other: (-len(cells & _cells(given[other])), abs(other - row)))[:_MAX_CANDIDATES]


def _cells(row: object) -> set[str]:
    """Numbers count by their digits, wherever the point is."""
    values = row.values() if isinstance(row, dict) else row if isinstance(row, list) else [row]
    return {str(value).lower().replace(".", "").strip("0")[:8] for value in values}
