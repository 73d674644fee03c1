"""Makes a checked set of cases: each is drawn again until its reference passes with a tight target and no warning."""

import json
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import scibench_core
from scibench_core import HarnessError, Result
from scibench_pde.bank.drawing import Line, draw_case

_DRAWS = 6
_LOOSEST_TARGET = 0.05


def generate_cases(
    types: Sequence[str], per_type: int, seed: int, say: Callable[[str], None], **options: Any
) -> list[Line]:
    """In an order in which any first few cover the most types. `options` are those of `scibench_core.run`."""
    slots = [(name, slot) for slot in range(per_type) for name in types]
    accepted: dict[tuple[str, int], Line] = {}
    for draw in range(_DRAWS):
        lines = {slot: draw_case(*slot, seed, draw) for slot in slots if slot not in accepted}
        say(f"Checking {len(lines)} cases.")
        objections = _objections(list(lines.values()), options)
        for slot, line in lines.items():
            if objection := objections.get(line["id"]):
                say(f"Drawing {line['id']} again. {objection}")
            else:
                accepted[slot] = line
        if len(accepted) == len(slots):
            return [accepted[slot] for slot in slots]
    missing = ", ".join(f"{name} {slot}" for name, slot in slots if (name, slot) not in accepted)
    raise HarnessError(f"No sound case was found in {_DRAWS} draws for: {missing}. Try another seed.")


def as_json_lines(lines: Sequence[Line]) -> str:
    return "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)


def _objections(lines: Sequence[Line], options: dict[str, Any]) -> dict[str, str | None]:
    """Grading no code at all measures a case's targets, which spares a twin for a case that they rule out."""
    with tempfile.TemporaryDirectory(prefix="scibench-generate-") as name:
        folder = Path(name)
        (data := folder / "cases.jsonl").write_text(as_json_lines(lines), encoding="utf-8")
        (nothing := folder / "nothing.py").touch()
        measured = scibench_core.score("pde", nothing, data=data, output=folder / "targets", **options)
        found = {result.task_id: _unsound(result) for result in measured.results()}
        if sound := [task_id for task_id, objection in found.items() if not objection]:
            run = scibench_core.run("pde", "reference", data=data, cases=sound, output=folder / "twins", **options)
            for result in run.results():  # time is no objection: the set must not depend on how busy the machine was
                found[result.task_id] = _unsound(result) or (None if result.details["accurate"] else result.reason)
        return found


def _unsound(result: Result) -> str | None:
    if result.status == "error" and result.failure not in ("oracle", "twin"):
        raise HarnessError(f"{result.task_id}: {result.reason}")
    if result.score is None:
        return result.reason
    if result.warnings:
        return f"It has the warning {result.warnings[0]}."
    if result.details["target_error"] > _LOOSEST_TARGET:
        return f"Its target is {result.details['target_error']:.2g}."
    return None
