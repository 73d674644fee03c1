"""Whether two keys name one field, and whether two values of it agree."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from scibench_physci.checker import Outcome, Verdict, check

_TOLERANCE = 0.001  # an extracted number is copied, so little more than rounding may change it
_BRACKETED_UNIT = re.compile(r"(.{1,200}?)[\s_]*(?:\((.{1,30})\)|\[(.{1,30})\]|\s/\s(.{1,30}))")
_INTEGER = re.compile(r"[-+]?\d{1,100}")
_NUMBER = re.compile(r"[-+−]?[\d.,]+(?:[eE][-+]?\d+)?")
_NOTHING = {"", "null", "none", "n/a", "na", "nan", "-", "—", "not reported", "not given", "not stated"}
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}


@dataclass(frozen=True)
class Key:
    name: str
    """Without its unit or punctuation. Case matters only in a symbol: `T` is not `t`."""
    unit: str
    """From `mass (g)`. It may be something else in brackets."""
    suffix: str
    """From `mass_g` or `energy_kJ_per_mol`. It may be no unit at all."""

    @staticmethod
    @lru_cache(maxsize=4_096)
    def of(key: str) -> "Key":
        bracketed = _BRACKETED_UNIT.fullmatch(key.strip(" *"))
        words = re.findall(r"[^\W_]+|[-+%]$", bracketed[1] if bracketed else key)
        name = "".join(words)
        suffix = words[-3:] if len(words) > 3 and words[-2] == "per" else words[1:][-1:]
        unit = bracketed[bracketed.lastindex or 0] if bracketed else ""
        return Key(name.lower() if len(name) > 2 else name, unit, " ".join(suffix).replace("pct", "percent"))


def compare_values(expected: Any, given: Any, keys: tuple[Key, Key], tolerance: float | None) -> Verdict:
    own, other = _text(expected), _text(given)
    if keys[1].unit not in ("", keys[0].unit) and _NUMBER.fullmatch(other) and (keys[0].unit or own != other):
        other = f"{other} {keys[1].unit}"
    same = own == other or _same_literal(own, other)
    if same is not None:
        return Verdict(Outcome.RIGHT, "equal") if same else Verdict(Outcome.WRONG, f"{other!r} is not {own!r}")
    question = f"Give it in {keys[0].unit or keys[0].suffix}."
    return check(own, other, question=question, tolerance=_TOLERANCE if tolerance is None else tolerance)


def _text(value: Any) -> str:
    return "" if value is None else " ".join(str(value).split())


def _same_literal(own: str, other: str) -> bool | None:
    """Decides what needs no parser: blanks, truth values, whole numbers and numbered labels."""
    first, second = own.lower(), other.lower()
    if first in _TRUTH and own != "NO":
        return (
            _TRUTH[first] == _TRUTH.get(second) if second in _TRUTH or _NUMBER.fullmatch(other) or not other else None
        )
    is_blank = [text.lower() in _NOTHING and text != "Na" for text in (own, other)]
    if any(is_blank):
        return all(is_blank)
    if _INTEGER.fullmatch(own) and _INTEGER.fullmatch(other):
        return int(own) == int(other)
    labels = [re.fullmatch(r"([A-Za-z]+[- ]?)(\d+)", text) for text in (own, other)]
    if labels[0] and labels[1] and labels[0][1] == labels[1][1]:
        return labels[0][2].lstrip("0") == labels[1][2].lstrip("0")
    return None
