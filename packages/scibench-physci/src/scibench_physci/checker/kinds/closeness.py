"""When two numbers are the same answer, going by the digits that each was written to."""

from dataclasses import dataclass

from scibench_physci.checker.verdict import Verdict, right, undecided, wrong

_ROUNDOFF = 1e-9
# Shares of the reference. A difference that rounding explains is accepted up to the first three: the
# reference may be the coarser figure (1.2 for 1.22), or the response may be (9.8 for 9.81).
# A figure of one digit, such as 0.5, may well be exact.
_COARSE_REFERENCE = 0.025
_COARSE_RESPONSE = 0.015
_ONE_DIGIT = 0.005
_TOO_COARSE = 0.15
# Other constants, or rounding along the way, can move a sound result this far. A judge decides.
_NEAR = 0.01
_NEAR_STEPS, _NEAR_STEPS_AT_MOST = 3, 0.05


@dataclass(frozen=True)
class Figure:
    value: float
    step: float
    """The worth of the last written digit. Zero for an exact value."""


@dataclass(frozen=True)
class Target(Figure):
    is_count: bool = False
    tolerance: float | None = None
    """An absolute margin that the task states. It replaces the band of doubt."""


def compare_figures(target: Target, given: Figure, *, converted: bool = False, scale: float = 0) -> Verdict:
    """`given` is in the target's unit. `scale` is the target's size where its own zero is arbitrary (°C)."""
    size = max(abs(target.value), scale)
    gap = max(0, abs(given.value - target.value) - _ROUNDOFF * size)
    if gap == 0:
        return right("the values are equal")
    if target.tolerance is not None and gap <= target.tolerance:
        return right("within the stated tolerance")
    own_step = 0 if target.is_count else target.step
    # Across units both figures may have been rounded, from a value that is neither.
    rounding = (own_step + given.step if converted else max(own_step, given.step)) / 2
    coarser, limit = (target, _COARSE_REFERENCE) if gap <= own_step / 2 else (given, _COARSE_RESPONSE)
    if abs(coarser.value) < 9.5 * coarser.step and not scale:
        limit = _ONE_DIGIT
    if gap <= rounding and gap <= limit * size:
        return right("equal to the digits given")
    difference = f"{given.value:.6g} is not {target.value:.6g}"
    if target.tolerance is not None:
        return wrong(f"{difference} within the stated tolerance")
    if gap <= rounding and (gap <= _TOO_COARSE * size or gap <= own_step / 2):
        return undecided("too few digits to tell whether the values agree")
    if target.is_count and given.step == 1:
        return wrong(difference)
    if gap <= max(_NEAR * abs(target.value), min(_NEAR_STEPS * own_step, _NEAR_STEPS_AT_MOST * abs(target.value))):
        return undecided(f"{difference}, but is near it")
    return wrong(difference)
