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
        results = _checked(list(lines.values()), options)
        for slot, line in lines.items():
            if objection := _objection(results[line["id"]]):
                say(f"Drawing {line['id']} again. {objection}")
            else:
                accepted[slot] = line
        if len(accepted) == len(slots):
            return [accepted[slot] for slot in slots]
    missing = ", ".join(f"{name} {slot}" for name, slot in slots if (name, slot) not in accepted)
    raise HarnessError(f"No sound case was found in {_DRAWS} draws for: {missing}. Try another seed.")


def as_json_lines(lines: Sequence[Line]) -> str:
    return "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)


def _checked(lines: Sequence[Line], options: dict[str, Any]) -> dict[str, Result]:
    with tempfile.TemporaryDirectory(prefix="scibench-generate-") as folder:
        data = Path(folder, "cases.jsonl")
        data.write_text(as_json_lines(lines), encoding="utf-8")
        run = scibench_core.run("pde", "reference", data=data, output=Path(folder, "run"), **options)
        return {result.task_id: result for result in run.results()}


def _objection(result: Result) -> str | None:
    """Time is never one: the set must not depend on how busy the machine was."""
    if result.status == "error" and result.failure not in ("oracle", "twin"):
        raise HarnessError(f"{result.task_id}: {result.reason}")
    if not result.details.get("accurate"):
        return result.reason
    if result.warnings:
        return f"It has the warning {result.warnings[0]}."
    if result.details["target_error"] > _LOOSEST_TARGET:
        return f"Its target is {result.details['target_error']:.2g}."
    return None
