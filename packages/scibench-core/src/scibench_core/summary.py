"""Sums up results, one row for each agent under like conditions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean

from scibench_core.errors import InputError
from scibench_core.models import Usage
from scibench_core.registry import registry
from scibench_core.store.records import Result


@dataclass(frozen=True)
class Summary:
    results: list[Result]
    """Of one suite, protocol, variant, agent and model."""

    @property
    def counts(self) -> Counter[str]:
        return Counter(result.status for result in self.results)

    @property
    def graded(self) -> list[Result]:
        """Errors and skips say nothing of the agent, so they are in no rate."""
        return [result for result in self.results if result.score is not None]

    @property
    def pass_rate(self) -> float | None:
        return self.counts["pass"] / len(self.graded) if self.graded else None

    @property
    def mean_score(self) -> float | None:
        return fmean(result.score or 0 for result in self.graded) if self.graded else None

    @property
    def usage(self) -> Usage:
        return sum((result.usage for result in self.results), Usage())

    @property
    def warnings(self) -> Counter[str]:
        return Counter(code for result in self.results for code in result.warnings)

    @property
    def figures(self) -> Mapping[str, str]:
        """The suite's own. A run still opens where its suite is not installed."""
        try:
            source = registry().find("suite", self.results[0].suite).load()
        except InputError:
            return {}
        return dict(source.figures(self.results))


def summarise(results: Iterable[Result]) -> list[Summary]:
    groups = defaultdict(list)
    for result in results:
        groups[result.suite, result.protocol, result.variant, result.agent, result.model].append(result)
    return [Summary(group) for group in groups.values()]
