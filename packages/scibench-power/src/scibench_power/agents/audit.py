"""The strong baseline's own examination of a draft, by the task's public rules and tools."""

import math
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from scibench_power.agents import sign_off
from scibench_power.agents.desk import Desk, RefusedError
from scibench_power.agents.drafting import look_up, section
from scibench_power.agents.sign_off import Json
from scibench_power.schemas import faults
from scibench_power.strict import description, gates
from scibench_power.strict.checks import EQUATIONS
from scibench_power.strict.problem import Problem

_RESTATED = ("input_range_volts", "dc_link_voltage_v", "output", "targets")


@dataclass(frozen=True)
class Audit:
    candidate: Json
    faults: list[str]
    supported: Json = field(default_factory=dict)
    """Sections of the candidate, with the values that the evidence supports."""
    complete: bool = False
    """Whether it got as far as the evidence."""

    @property
    def rank(self) -> float:
        return len(self.faults) if self.complete else math.inf


def grounded_requirements(desk: Desk) -> Json:
    if desk.problem:
        return gates.restatement(desk.problem.spec)
    return {name: desk.requirements[name] for name in _RESTATED if name in desk.requirements}


def audit(desk: Desk, candidate: Json, *, catalog: bool) -> Audit:
    candidate = candidate | {"parsed_spec": grounded_requirements(desk)}
    if desk.problem:
        return _simulated(desk, desk.problem, candidate)
    return _on_paper(desk, candidate) if catalog else Audit(candidate, [], complete=True)


def _simulated(desk: Desk, problem: Problem, candidate: Json) -> Audit:
    try:
        draft = problem.family.CANDIDATE.model_validate({"uncertainty_or_escalation_flag": {}} | candidate)
    except ValidationError as error:
        return Audit(candidate, faults(error))
    converter, checks = problem.assemble(draft.theoretical_design, draft.bom)
    if converter is None or not all(check.passed for check in checks):
        return Audit(candidate, [str(check) for check in checks if not check.passed])
    try:
        evidence = desk.simulate(draft.theoretical_design, draft.bom)
    except RefusedError as refusal:
        return Audit(candidate, [f"It could not be simulated: {refusal}"])
    allowed = problem.spec.switching_frequency_khz
    checks = [
        *gates.topology(problem.spec, draft),
        EQUATIONS.within("switching_frequency_khz", converter.frequency_hz / 1e3, allowed.min, allowed.max),
        *sign_off.design_checks(converter, evidence),
        *gates.protection(converter, draft, evidence),
    ]
    failed = [str(check) for check in checks if not check.passed]
    return Audit(candidate, failed, description.reported_values(converter, evidence), complete=True)


def _on_paper(desk: Desk, candidate: Json) -> Audit:
    """A published task has no simulator, so the only evidence is the catalog."""
    rows = look_up(desk, candidate)
    missing = [f"{line} is not in the catalog." for line, row in rows if row is None]
    if missing or not rows:
        return Audit(candidate, missing or ["There is no BOM."])
    claims: dict[str, Any] = {"estimated_cost_usd": round(sum(row["cost_usd"] for _, row in rows if row), 2)}
    return Audit(candidate, [], {"final_claimed_metrics": section(candidate, "final_claimed_metrics") | claims}, True)
