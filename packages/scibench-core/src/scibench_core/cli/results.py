"""`scibench results`."""

import csv
import json
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from scibench_core.cli import display
from scibench_core.store.records import Result
from scibench_core.store.run import open_runs

_FIRST_FIELDS = ("suite", "task_id", "agent", "seed", "protocol", "status", "score", "failure", "warnings")
_FIELDS = tuple(dict.fromkeys((*_FIRST_FIELDS, *Result.model_fields)))
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def _table(every: Sequence[Result]) -> None:
    display.results(every)


def _json_lines(every: Sequence[Result]) -> None:
    for result in every:
        fields = result.model_dump(mode="json")
        print(json.dumps({name: fields[name] for name in _FIELDS}))


def _csv(every: Sequence[Result]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(_FIELDS)
    for result in every:
        fields = result.model_dump(mode="json")
        writer.writerow(_cell(fields[name]) for name in _FIELDS)


def _cell(value: object) -> object:
    if isinstance(value, dict):
        return json.dumps(value)
    if isinstance(value, list):
        value = " ".join(value)
    if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS):
        return "'" + value  # a spreadsheet would run it
    return value


_FORMATS = {"table": _table, "jsonl": _json_lines, "csv": _csv}


@click.command()
@click.argument("runs", metavar="RUN...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--format", "style", type=click.Choice(list(_FORMATS), case_sensitive=False), default="table")
def results(runs: Sequence[Path], style: str) -> None:
    """Print the results of runs: one for each task, agent and seed."""
    opened = open_runs(runs)
    _FORMATS[style]([result for run in opened for result in run.results()])
    if style == "table":
        display.summary(opened)
