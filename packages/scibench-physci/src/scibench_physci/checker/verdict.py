"""What the checker answers."""

from dataclasses import dataclass
from enum import StrEnum


class Outcome(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    reason: str
    answer: str | None = None
    """The part of the response that was taken as its final answer, in plain notation."""

    @property
    def is_right(self) -> bool:
        return self.outcome is Outcome.RIGHT

    @property
    def is_wrong(self) -> bool:
        return self.outcome is Outcome.WRONG


def right(reason: str) -> Verdict:
    return Verdict(Outcome.RIGHT, reason)


def wrong(reason: str) -> Verdict:
    return Verdict(Outcome.WRONG, reason)


def undecided(reason: str) -> Verdict:
    return Verdict(Outcome.UNDECIDED, reason)
