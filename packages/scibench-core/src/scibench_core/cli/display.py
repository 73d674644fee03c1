"""What the commands print for people."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import click

from scibench_core.cli.tables import money, print_table
from scibench_core.store.records import Result
from scibench_core.store.run import Run
from scibench_core.summary import Summary, summarise

_MOST_ROWS = 40
_STATUSES = ("pass", "fail", "error", "skipped")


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
    summary(every)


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


def summary(every: Sequence[Result]) -> None:
    groups = summarise(every)
    headers = ["agent", "suite", "protocol", *_STATUSES, "pass rate", "score", "cost"]
    print_table(headers, map(_summary_row, groups))
    notes = [(group, label, value) for group in groups for label, value in _notes(group).items()]
    if notes:
        rows = ([_name(group) if len(groups) > 1 else "", label, value] for group, label, value in notes)
        print_table(["agent", "figure", "value"], rows)


def _name(group: Summary) -> str:
    first = group.results[0]
    note = "a check" if first.is_check else first.model
    return first.agent if note in (None, first.agent) else f"{first.agent} ({note})"


def _summary_row(group: Summary) -> list[object]:
    first, rate, score = group.results[0], group.pass_rate, group.mean_score
    return [
        _name(group),
        "/".join(filter(None, (first.suite, first.variant))),
        first.protocol,
        *(group.counts[status] for status in _STATUSES),
        "-" if rate is None else f"{rate:.1%}",
        "-" if score is None else f"{score:.3f}",
        money(group.usage.cost_usd) if group.usage.model_calls else "",
    ]


def _notes(group: Summary) -> dict[str, str]:
    warnings = ", ".join(f"{code} ({count})" for code, count in group.warnings.most_common())
    return {**group.figures, **({"warnings": warnings} if warnings else {})}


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
    click.echo("References: " + ", ".join(f"{counts[status]} {status}" for status in _STATUSES) + ".")
    if warned:
        click.echo("Warnings: " + ", ".join(f"{count} {code}" for code, count in warned.most_common()) + ".")
