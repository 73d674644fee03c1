"""Shows a run's progress on standard error."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from scibench_core.cli.tables import money
from scibench_core.models import Usage
from scibench_core.store.records import Result

_LINE_EVERY_S = 10


class Watcher:
    """A bar on a terminal, and a line now and then in a log. It keeps the command's results."""

    def __init__(self) -> None:
        self.results: list[Result] = []
        self._counts: Counter[str] = Counter()
        self._usage = Usage()

    def __call__(self, path: Path, kept: Sequence[Result], count: int, coming: Iterable[Result]) -> None:
        from rich import progress as bars
        from rich.console import Console

        for result in kept:
            self._add(result)
        if kept:
            click.echo(f"Resuming {path}: {len(kept)} finished, {count} to do.", err=True)
        console = Console(stderr=True)
        columns = (
            bars.BarColumn(),
            bars.MofNCompleteColumn(),
            "{task.description}",
            bars.TimeRemainingColumn(),
        )
        start = printed = time.monotonic()
        with bars.Progress(
            *columns,
            console=console,
            transient=True,
            disable=not console.is_terminal,
            speed_estimate_period=600,
        ) as progress:
            bar = progress.add_task(self._tally(), total=len(kept) + count, completed=len(kept))
            for done, result in enumerate(coming, start=1):
                self._add(result)
                progress.update(bar, advance=1, description=self._tally())
                if not console.is_terminal and (now := time.monotonic()) - printed > _LINE_EVERY_S:
                    printed, left_s = now, (now - start) / done * (count - done)
                    click.echo(f"{done}/{count}: {self._tally()}, about {left_s:.0f} s left", err=True)

    def _add(self, result: Result) -> None:
        self.results.append(result)
        self._counts[result.status] += 1
        self._usage += result.usage + result.scoring_usage

    def _tally(self) -> str:
        others = [f"{self._counts[status]} {status}" for status in ("fail", "error", "skipped") if self._counts[status]]
        return ", ".join([f"{self._counts['pass']} pass", *others, f"cost {money(self._usage.cost_usd)}"])
