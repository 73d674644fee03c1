"""From results to figures. docs/results.md gives the methods."""

from scibench_core.statistics.boards import Board, leaderboards
from scibench_core.statistics.entries import Entry, Stage
from scibench_core.statistics.estimates import Estimate
from scibench_core.statistics.tallies import STATUSES, Tally

__all__ = ["STATUSES", "Board", "Entry", "Estimate", "Stage", "Tally", "leaderboards"]
