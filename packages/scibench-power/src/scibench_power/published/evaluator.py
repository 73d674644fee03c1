"""The published verdict on one candidate, with its full record."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import JsonValue, ValidationError

from scibench_power.published.families import DC_DC, FAMILIES, FLYBACK, INVERTER, INVERTER_WEIGHTS, Family
from scibench_power.published.formats import Candidate, Catalog, PublishedCard
from scibench_power.published.grading import flyback_is_optimistic
from scibench_power.published.rules import Rule, Trial
from scibench_power.record import OBSERVED, Check, Result, Tag
from scibench_power.schemas import faults, schema_violations


def evaluate(card: PublishedCard, catalog: Catalog, submitted: object) -> Result:
    started = time.perf_counter()
    family = FAMILIES[card.topology]
    try:
        candidate = family.candidate_model.model_validate(submitted)
    except ValidationError as error:
        return rejected(card, faults(error))
    trial = Trial(card, candidate, family.simulate(card, candidate), catalog, _chosen(family, candidate))
    stages: dict[str, Sequence[Rule]] = {"theory": family.theory, "parts": family.slots, **family.later_stages}
    violations = [
        Check(gate=stage, **breach._asdict())
        for stage, rules in stages.items()
        for rule in rules
        for breach in rule(trial)
    ]
    grade = family.grade(trial, violations)
    failure = next((gate for gate, held in grade.gates.items() if not held), None)
    tags = [tag for tag, raised in grade.tags.items() if raised]
    digits, weights = (4, INVERTER_WEIGHTS) if family is INVERTER else (2, card.weights)
    sub_scores = {item: round(share * weights[item], digits) for item, share in grade.shares.items()}
    total = min(round(sum(sub_scores.values()), digits), 99 if family is INVERTER and failure else 100)
    return Result(
        **_identity(card),
        baseline_name=candidate.baseline_name,
        model_name=candidate.model_name,
        seed=candidate.seed,
        pass_fail=failure is None,
        score_total=total,
        sub_scores=sub_scores,
        aggregate_scores=_aggregates(card, sub_scores, total, passed=failure is None),
        gate_scores=_gate_scores(weights, sub_scores, tags),
        failure=failure,
        failure_tags=tags,
        failure_groups=_groups(family, tags, violations),
        warnings=[] if failure else list(_weaknesses(family, trial)),
        constraint_violations=violations,
        claim_errors=_claim_errors(trial) if family is DC_DC else {},
        simulation_metrics=_simulation_metrics(family, trial),
        runtime_stats=_runtime_stats(family, candidate, time.perf_counter() - started),
        execution_log=[
            {"stage": gate, "message": "passed" if held else "failed"} for gate, held in grade.gates.items()
        ],
    )


def rejected(card: PublishedCard, problems: list[str]) -> Result:
    """The record of a candidate that fails the schema."""
    is_inverter = FAMILIES[card.topology] is INVERTER
    return Result(
        **_identity(card),
        pass_fail=False,
        score_total=0,
        sub_scores=dict.fromkeys(INVERTER.rubric if is_inverter else (), 0),
        gate_scores={"schema": 0},
        failure="schema",
        failure_tags=[Tag.SPEC],
        failure_groups=["hard" if is_inverter else "runtime"],
        constraint_violations=schema_violations(problems),
        runtime_stats={"backend_used": "generation_error"},
        execution_log=[{"stage": "schema", "message": "failed"}],
    )


def _identity(card: PublishedCard) -> dict[str, Any]:
    return {"protocol": "published", **card.model_dump(include={"task_id", "topology", "difficulty_tier"})}


def _chosen(family: Family, candidate: Candidate) -> dict[str, str]:
    """The part id in each slot; the last line for a slot wins."""
    lines = [(line.category or "", line.part_id or "") for line in candidate.bom]
    if family.forgiving:
        lines = [(slot.strip(), part_id.strip()) for slot, part_id in lines]
    return {slot: part_id for slot, part_id in lines if part_id}


def _weaknesses(family: Family, trial: Trial) -> Iterator[str]:
    """The known gaps in the rules through which a passing candidate went."""
    design, claims = trial.candidate.theoretical_design, trial.candidate.final_claimed_metrics
    values = [*(design[field] for field in family.design), *(claims[metric] for metric in family.metrics)]
    if min(values) <= 0 or claims["efficiency_percent"] >= 100:
        yield "unphysical_values"
    if family is INVERTER:
        yield "claims_taken_as_measured"
    if family is FLYBACK and flyback_is_optimistic(trial):
        yield "optimistic_claim"
    if design.topology != trial.card.topology:
        yield "wrong_topology"


def _aggregates(card: PublishedCard, sub_scores: dict[str, float], total: float, passed: bool) -> dict[str, float]:
    if FAMILIES[card.topology] is INVERTER:
        return {"vtsr": passed, "partial_score": round(total / 100, 4)}
    items = ("efficiency_target", "ripple_target", "stress_margin")
    points = round(sum(sub_scores[item] for item in items), 2)
    share = points / sum(card.weights[item] for item in items)
    return {"performance_target_points": points, "performance_targets": round(share, 4)}


def _gate_scores(weights: dict[str, float], sub_scores: dict[str, float], tags: list[Tag]) -> dict[str, float]:
    shares = {item: round(points / weights[item], 4) for item, points in sub_scores.items()}
    return {
        "schema": 1,
        "theory": shares.get("theoretical_feasibility", shares.get("topology_theory", 0)),
        "component": shares.get("bom_validity", shares.get("component_grounding", 0)),
        "derating": shares["stress_margin"],
        "simulation": 1,
        "claim_consistency": shares.get("claim_consistency") or Tag.CLAIM not in tags,
        "escalation": Tag.STRESS not in tags,
    }


def _groups(family: Family, tags: list[Tag], violations: list[Check]) -> list[str]:
    if family is INVERTER:
        return sorted({violation.severity for violation in violations})
    return ["Performance Requirement Miss"] if {Tag.EFFICIENCY, Tag.RIPPLE, Tag.STRESS} & set(tags) else []


def _claim_errors(trial: Trial) -> dict[str, float]:
    claims, metrics = trial.candidate.final_claimed_metrics, trial.observed.metrics
    return {name: round(abs(claims[name] - metrics[name]), 3) for name in DC_DC.metrics[:4]}


def _backend(family: Family) -> str:
    return "stub" if family is FLYBACK else "formula_stub"


def _simulation_metrics(family: Family, trial: Trial) -> dict[str, JsonValue]:
    seen = trial.observed
    metrics: dict[str, JsonValue] = {
        f"observed_{name}" if name in OBSERVED else name: value for name, value in seen.metrics.items()
    }
    metrics |= {"startup_success": seen.started, "backend_used": _backend(family)}
    metrics["estimated_cost_usd"] = round(trial.cost_usd, 2)
    if family is not INVERTER:
        return metrics | {
            "design_error": round(seen.design_error, 4),
            "simulator_version": "pebench-v1.0 formulas",
        }
    design, expected = trial.candidate.theoretical_design, trial.card.reference_design.expected_metrics
    metrics |= {field: design[field] for field in ("dc_link_voltage_v", "modulation_index")}
    return metrics | {f"reference_{name}": expected[name] for name in family.metrics[:4]}


def _runtime_stats(family: Family, candidate: Candidate, elapsed_s: float) -> dict[str, JsonValue]:
    def declared(key: str, default: int) -> int:
        count = candidate.metadata.get(key)
        return count if isinstance(count, int) else default

    return {
        "elapsed_s": round(elapsed_s, 6),
        "backend_requested": "stub",
        "backend_used": _backend(family),
        "fallback_used": False,
        "fallback_reason": None,
        "sim_calls": declared("sim_calls_used", 0),
        "iterations": declared("iterations_used", 1),
        "claim_status": candidate.claim_status,
    }
