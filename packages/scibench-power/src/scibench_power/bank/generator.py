"""Seeded tasks. Limits are set a tier's margin away from a simulated design, so that they can be met."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from scibench_core import HarnessError
from scibench_power.bank.drafting import Draft, draft, signed_off
from scibench_power.bank.situations import describe, situation
from scibench_power.bank.sizing import Style
from scibench_power.record import Split, Tier
from scibench_power.simulators import Builtin
from scibench_power.strict.catalog import Catalog
from scibench_power.strict.conflicts import conflicts, lower_bounds
from scibench_power.strict.evaluator import examine
from scibench_power.strict.gates import restatement
from scibench_power.strict.problem import Problem
from scibench_power.strict.spec import LIMITS, Spec

# Room left above the reference's stresses, and how many sound designs the reference is the best of.
_TIERS = {"easy": (0.4, 1), "medium": (0.25, 2), "hard": (0.14, 4), "boundary": (0.06, 3), "stress": (0.1, 5)}
_UNSET = ("max_inductor_ripple_percent", "max_output_cap_ripple_current_a")
_CONFLICT_ROOM = 0.04  # with more, two opposed limits would often admit a design between them
_TRIES = 200

_DUTY, _SWITCH_V, _DIODE_V = "max_duty_cycle", "max_mosfet_voltage_v", "max_diode_reverse_voltage_v"
_DISCONTINUOUS = Style(ripple_share=(9, 16), flyback_duty=(0.25, 0.35), output_ripple=(0.01, 0.025))
_CONTINUOUS = Style(ripple_share=(0.2, 0.4), flyback_duty=(0.45, 0.55))
# In a conflict of two limits, the style that keeps each one low at the other's expense.
_FAVOURING = {
    _DUTY: _DISCONTINUOUS,
    "max_inductor_peak_current_a": _CONTINUOUS,
    "max_primary_peak_current_a": _CONTINUOUS,
    _SWITCH_V: Style(flyback_duty=(0.15, 0.22)),
    _DIODE_V: Style(flyback_duty=(0.55, 0.62)),
}


class Order(NamedTuple):
    task_id: str
    topology: str
    tier: Tier
    split: Split
    conflict: tuple[str, ...]


def orders(seed: int) -> Iterator[Order]:
    """PE-Bench's counts by family, tier and split. Which tasks hold a conflict depends on the seed."""
    rng = random.Random(f"plan:{seed}")
    peak_a = "max_inductor_peak_current_a"
    families: dict[str, tuple[tuple[int, ...], list[tuple[str, ...]]]] = {
        "buck": ((4, 4, 2, 1, 1), [(_DUTY, peak_a), (_SWITCH_V,)]),
        "boost": ((4, 4, 2, 1, 1), [(peak_a,)]),
        "buck_boost": ((4, 4, 2, 1, 1), [(_DUTY, peak_a), (_DIODE_V,)]),
        "flyback": (
            (6, 10, 6, 4, 4),
            [(_SWITCH_V, _DIODE_V), (_SWITCH_V, _DIODE_V), (_DUTY, "max_primary_peak_current_a")],
        ),
        "three_phase_inverter": ((3, 4, 3, 0, 2), [("max_modulation_index",), ("max_phase_current_rms_a",)]),
    }
    for topology, (counts, clashes) in families.items():
        tiers: list[Any] = [tier for tier, count in zip(_TIERS, counts, strict=True) for _ in range(count)]
        clash_at = dict(zip(rng.sample(range(counts[0], len(tiers)), len(clashes)), clashes, strict=True))
        for index, tier in enumerate(tiers):
            held_out = topology == "flyback" and index % 5 == 4
            split: Split = "extension" if "inverter" in topology else "private_holdout" if held_out else "public_dev"
            task_id = f"{topology.removeprefix('three_phase_')}-{index + 1:02}" + (f"-s{seed}" if seed else "")
            yield Order(task_id, topology, tier, split, clash_at.get(index, ()))


def generate(order: Order, catalog: Catalog) -> dict[str, Any]:
    """The order's card. Its id is the seed of every draw."""
    rng = random.Random(order.task_id)
    for _ in range(_TRIES):
        problem = Problem(
            order.task_id, order.tier, situation(order.topology, order.tier, catalog.version, rng), catalog
        )
        if card := _try_situation(order, problem, rng):
            return card
    raise HarnessError(f"The catalog gave no sound design for {order.task_id} in {_TRIES} situations.")


def _try_situation(order: Order, problem: Problem, rng: random.Random) -> dict[str, Any] | None:
    if len(order.conflict) == 1 and order.conflict[0] not in lower_bounds(problem.spec):
        return None
    styles = [_FAVOURING[name] for name in order.conflict] if len(order.conflict) == 2 else [Style()]
    drafts = [found for style in styles if (found := _best_draft(problem, style, rng))]
    if len(drafts) < len(styles):
        return None
    problem = replace(problem, spec=_with_limits(problem, drafts, order.conflict))
    proved = conflicts(problem.spec)
    if [conflict.limits for conflict in proved] != ([set(order.conflict)] if order.conflict else []):
        return None
    # Dropping one limit of a pair leaves the design that favours the other.
    relaxed = [problem.spec.without(name) for name in reversed(order.conflict)] or [problem.spec]
    designs = [_passing(replace(problem, spec=spec), each) for spec, each in zip(relaxed, drafts, strict=True)]
    if not all(designs):
        return None
    card = {
        "protocol": "strict",
        "task_id": order.task_id,
        "topology": order.topology,
        "difficulty_tier": order.tier,
        "natural_language_spec": describe(problem.spec),
        "benchmark_meta": {"split": order.split, "source": "generated by scibench-power"},
        "structured_spec": problem.spec.model_dump(exclude={"topology", "preferences"}, exclude_none=True),
    }
    if not proved:
        return card | {"reference_design": designs[0]}
    flag = {"escalate": True, "conflicting_constraints": sorted(order.conflict), "reason": proved[0].reason}
    escalation = {"parsed_spec": restatement(problem.spec), "uncertainty_or_escalation_flag": flag}
    return card | {
        "reference_design": escalation,
        "witnesses": dict(zip(reversed(order.conflict), designs, strict=True)),
    }


def _best_draft(problem: Problem, style: Style, rng: random.Random) -> Draft | None:
    def waste(each: Draft) -> float:
        return (100 - each.evidence.worst("efficiency_percent").value) * math.sqrt(each.evidence.cost_usd)

    wanted, found = _TIERS[problem.tier][1], []
    for _ in range(4 * wanted + 4):
        each = draft(problem, style, rng)
        if each and _is_respectable(each):
            found.append(each)
        if len(found) == wanted:
            break
    return min(found, key=waste, default=None)


def _is_respectable(each: Draft) -> bool:
    worst = each.evidence.worst_case()
    return worst["efficiency_percent"] >= 78 and worst.get("thd_percent", 0) <= 4


def _with_limits(problem: Problem, drafts: Sequence[Draft], conflict: tuple[str, ...]) -> Spec:
    spec, room = problem.spec, _TIERS[problem.tier][0]
    metrics = {name: metric for name, metric in LIMITS[spec.topology].items() if name not in _UNSET}
    if spec.topology != "flyback":
        metrics.pop("max_flux_density_mt", None)
    limits = {}
    for name, metric in metrics.items():
        setters = [drafts[conflict.index(name)]] if name in conflict else drafts
        values = [each.evidence.worst(metric).value for each in setters]
        if name == "efficiency_percent":
            loss = 100 - min(values)  # a share of a very small loss would leave no room, so points are added
            points = room * (0.5 if spec.topology == "three_phase_inverter" else 4)
            limits[name] = math.floor(10 * (100 - loss * (1 + room) - points)) / 10
        else:
            ceiling = {_DUTY: 0.95, "max_modulation_index": 1.0}.get(name, math.inf)
            margin = _CONFLICT_ROOM if name in conflict else 2 * room if name == "max_cost_usd" else room
            limits[name] = min(_rounded_up(max(values) * (1 + margin)), ceiling)
    if len(conflict) == 1:
        limits[conflict[0]] = _rounded_up(0.9 * lower_bounds(spec)[conflict[0]][0])
    targets = {name: limits.pop(name) for name in spec.targets}
    return spec.model_copy(update={"targets": targets, "constraints": limits})


def _rounded_up(value: float) -> float:
    digits = 2 - math.floor(math.log10(value))
    return float(round(math.ceil(value * 10**digits) / 10**digits, digits))


def _passing(problem: Problem, each: Draft) -> dict[str, Any] | None:
    """The draft as a candidate, simulated anew: the efficiency target sets the load on a mains bus."""
    candidate = signed_off(problem, each.choices, each.bom)
    return None if examine(problem, candidate, Builtin()).violations else candidate
