"""`export-bank`, for each suite."""

import csv
import json
import socket
import subprocess
import sys

import pytest

import scibench_core as scibench
from scibench_core.engine.selection import Selection


@pytest.fixture(scope="module", params=["pde", "power", "physci"])
def bank(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bank") / request.param
    subprocess.run([sys.executable, "-m", "scibench_core", "export-bank", request.param, "--out", folder], check=True)
    return folder


def rows_of(bank):
    return [row for _, row in scibench.read_json_lines(bank / "tasks.jsonl")]


def test_the_records_are_the_bundled_tasks(bank):
    records = [row["record"] for row in rows_of(bank)]
    is_array = bank.name == "physci"
    data = bank / ("again.json" if is_array else "again.jsonl")
    data.write_text(f"[{','.join(records)}]" if is_array else "\n".join(records), encoding="utf-8")
    again, bundled = (Selection(bank.name, options, (), None).cases for options in ({"data": data}, {}))
    assert len(again) > 60
    assert [(each.digest, len(each.task.attachments)) for each in again] == [
        (each.digest, len(each.task.attachments)) for each in bundled[: len(again)]
    ]


def test_the_csv_is_the_json_lines_with_no_formula(bank):
    with (bank / "tasks.csv").open(encoding="utf-8", newline="") as file:
        table = list(csv.DictReader(file))
    assert [{name: cell.removeprefix("'") for name, cell in row.items()} for row in table] == rows_of(bank)
    assert not any(cell.startswith(tuple("=+-@")) for row in table for cell in row.values())


@pytest.mark.slow
def test_mlcroissant_validates_and_loads_it_offline(bank, monkeypatch):
    import mlcroissant

    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("It reached for the network."))
    dataset = mlcroissant.Dataset(bank / "croissant.json")
    assert not dataset.metadata.issues.errors | dataset.metadata.issues.warnings
    loaded = [
        {name.removeprefix("tasks/"): cell.decode() for name, cell in row.items()} for row in dataset.records("tasks")
    ]
    assert loaded == rows_of(bank)
    stated = json.loads((bank / "croissant.json").read_text())
    assert dataset.metadata.data_collection == stated["rai:dataCollection"]
    assert dataset.metadata.data_limitations == [stated["rai:dataLimitations"]]
