"""Compares what two programs printed."""

import math
import re

from scibench_physci.checker import Outcome, Verdict, check

_NUMBER = re.compile(r"(?<![\w.])[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_NUMPY_SCALAR = re.compile(r"np\.\w+\(([^()]*)\)")
_ROUNDOFF = 1e-12  # of the largest number printed: 1e-17 beside 1.0 is zero
_TOLERANCE = 1e-6  # sound methods differ in the last of the sixteen digits that Python prints
_ROUNDED = 0.001  # Python prints an exact value as 1.0, so few digits need not mean a rough one
_MAX_DIFFERENCES = 2_000
_OTHER_LAYOUT = Verdict(Outcome.UNDECIDED, "the outputs are laid out differently")


def compare_outputs(expected: str, printed: str, tolerance: float | None) -> Verdict:
    """Number by number if the words around them agree. Otherwise as an answer, if each is one line."""
    texts = [_NUMPY_SCALAR.sub(r"\1", text) for text in (expected, printed)]
    if texts[0].split() == texts[1].split():
        return Verdict(Outcome.RIGHT, "the same output")
    own, other = (_NUMBER.findall(text) for text in texts)
    words = [re.findall(r"[^\s,:;=()\[\]]+", _NUMBER.sub(" ", text)) for text in texts]
    if own and words[0] == words[1] and len(own) == len(other):
        return _compare_numbers(own, other, tolerance)
    if not any(words) and len(other) < len(own):
        return Verdict(Outcome.WRONG, f"{len(other)} numbers were printed, not {len(own)}")
    return _OTHER_LAYOUT if "\n" in expected + printed else check(expected, printed, tolerance=tolerance)


def _compare_numbers(own: list[str], other: list[str], tolerance: float | None) -> Verdict:
    zero = _ROUNDOFF * max(abs(float(number)) for number in own)
    pairs = [(first, second) for first, second in zip(own, other, strict=True) if not _is_close(first, second)]
    doubt = _OTHER_LAYOUT if len(pairs) > _MAX_DIFFERENCES else None
    for first, second in pairs[:_MAX_DIFFERENCES]:
        verdict = check(first, second, tolerance=tolerance)
        if verdict.is_wrong and max(abs(float(first)), abs(float(second))) < zero:
            verdict = Verdict(Outcome.UNDECIDED, f"{second} and {first} may both be round-off")
        if verdict.is_right and not math.isclose(float(first), float(second), rel_tol=max(tolerance or 0, _ROUNDED)):
            verdict = Verdict(Outcome.UNDECIDED, f"{second} is {first} only if one of them was rounded")
        if verdict.is_wrong:
            return verdict
        doubt = doubt if verdict.is_right else verdict
    return doubt or Verdict(Outcome.RIGHT, "the numbers printed agree")


def _is_close(first: str, second: str) -> bool:
    if first.lstrip("+-").isdigit() and second.lstrip("+-").isdigit():
        return first.lstrip("+") == second.lstrip("+")
    return abs(float(first) - float(second)) <= _TOLERANCE * abs(float(first))
