"""What the commands print for people."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import click

from scibench_core.cli.tables import money, print_table
from scibench_core.statistics import STATUSES, Entry, leaderboards
from scibench_core.store.records import Result
from scibench_core.store.run import Run

_MOST_ROWS = 40


def tasks(rows: Sequence[dict[str, Any]]) -> None:
    tags = list(dict.fromkeys(tag for row in rows for tag in row["tags"]))
    print_table(["id", "protocol", *tags], ([row["id"], row["protocol"], *map(row["tags"].get, tags)] for row in rows))


def outcome(run: Run) -> None:
    """A short run in full; of a long one, why results are missing."""
    every = run.results()
    if len(every) <= _MOST_ROWS:
        results(every)
    elif causes := Counter((each.status, each.reason) for each in every if each.score is None):
        print_table(["status", "results", "reason"], ([s, count, why] for (s, why), count in causes.most_common(5)))
    summary([run])


def results(every: Sequence[Result]) -> None:
    def varies(field: str) -> bool:
        return len({getattr(result, field) for result in every}) > 1

    fields = [
        "task_id",
        *filter(varies, ("suite", "variant", "agent", "seed", "attempts")),
        "status",
        "failure",
        "reason",
    ]
    print_table(
        [field.removesuffix("_id") for field in fields],
        ([getattr(each, f) for f in fields] for each in every),
    )


def summary(runs: Sequence[Run]) -> None:
    for board in leaderboards(runs):
        click.echo(board.title)
        print_table(
            ["rank", "agent", "pass rate", "95% interval", *STATUSES, "cost", "notes"], map(_row, board.entries)
        )
        notes = [[entry.name, *note] for entry in board.entries for note in _notes(entry).items()]
        if notes:
            print_table(["agent", "figure", "value"], notes)


def _row(entry: Entry) -> list[object]:
    rate = entry.rate
    return [
        entry.rank,
        entry.name,
        f"{rate.value:.1%}" if rate else "-",
        f"{rate.low:.1%} to {rate.high:.1%}" if rate else "-",
        *(entry.counts[status] for status in STATUSES),
        money(entry.cost_usd) if entry.usage.model_calls else "",
        ", ".join(entry.labels),
    ]


def _notes(entry: Entry) -> dict[str, str]:
    warnings = ", ".join(f"{code} ({count})" for code, count in entry.warnings.most_common())
    return {**entry.figures, **({"warnings": warnings} if warnings else {})}


def findings(run: Run, checked: Sequence[Result]) -> None:
    rows = []
    for result in sorted(checked, key=lambda each: each.key[2:]):
        if result.status != "pass":
            rows.append([result.task_id, result.status, result.failure, result.reason])
        rows += [[result.task_id, "warning", *warning] for warning in run.attempts(result)[-1].warnings.items()]
    if rows:
        print_table(["task", "finding", "code", "detail"], rows)
    counts: Counter[str] = Counter(result.status for result in checked)
    warned = Counter(code for result in checked for code in result.warnings)
    click.echo("References: " + ", ".join(f"{counts[status]} {status}" for status in STATUSES) + ".")
    if warned:
        click.echo("Warnings: " + ", ".join(f"{count} {code}" for code, count in warned.most_common()) + ".")
