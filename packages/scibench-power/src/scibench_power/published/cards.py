"""Published cards and catalogs: reading, validation, and the reference as a candidate."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import create_model

from scibench_core import InputError, parse
from scibench_power.documents import read_document
from scibench_power.published.families import DC_DC, FAMILIES, FLYBACK, INVERTER, Family
from scibench_power.published.formats import Catalog, PublishedCard, Section, with_numbers
from scibench_power.schemas import plain_word

_LIMITED_METRICS = {
    "max_mosfet_voltage_v": "mosfet_voltage_stress_v",
    "max_inductor_peak_current_a": "inductor_peak_current_a",
    "max_device_voltage_v": "device_stress_v",
    "max_phase_current_rms_a": "phase_current_rms_a",
}


def parse_card(document: dict[str, Any], place: str) -> PublishedCard:
    reference = document.get("reference_design")
    named = str(plain_word(document.get("topology") or (isinstance(reference, dict) and reference.get("topology"))))
    topology = named if named in FAMILIES else "flyback"
    family = FAMILIES[topology]
    card = parse(family.card_model, document | {"topology": topology}, place)
    if sorted(item.name for item in card.evaluation_rubric) != sorted(family.rubric):
        raise InputError(f"{place}: evaluation_rubric must name {', '.join(family.rubric)}.")
    if abs(sum(card.weights.values()) - 100) > 1e-6:
        raise InputError(f"{place}: the weights of evaluation_rubric must add up to 100.")
    spec = card.structured_spec
    if min(spec.input_range.min, *(spec.output[field] for field in family.output)) <= 0:
        raise InputError(f"{place}: the input and output of structured_spec must be positive.")
    return card


class _Row(Section):
    model_config = {"extra": "allow"}

    part_id: str


def read_catalog(path: Path, family: Family) -> Catalog:
    categories = {slot.name: slot.name + ("es" if slot.name == "switch" else "s") for slot in family.slots}
    fields: dict[str, Any] = {}
    for slot in family.slots:
        row = with_numbers(_Row, ["cost_usd", *(rule.rating for rule in slot.deratings)])
        fields[categories[slot.name]] = (list[row], ...)  # type: ignore[valid-type]
    lists = parse(create_model("Catalog", **fields), read_document(path), str(path)).model_dump()
    return {slot: {row["part_id"]: row for row in lists[category]} for slot, category in categories.items()}


def defects(card: PublishedCard, catalog: Catalog) -> Iterator[str]:
    """Where a card contradicts itself, by the published validation. It can still be scored."""
    family, spec, reference = FAMILIES[card.topology], card.structured_spec, card.reference_design
    if family is FLYBACK:
        return
    for slot in catalog:
        if reference.selected_components.get(slot) not in catalog[slot]:
            yield f"the reference's {slot} is not in the catalog"
    expected, quality = reference.expected_metrics, family.metrics[1]
    limits = {metric: spec.constraints[name] for name, metric in _LIMITED_METRICS.items() if name in family.limits}
    for metric, limit in (limits | {quality: spec.targets[quality]}).items():
        if expected[metric] > limit:
            yield f"the reference's {metric} is above its limit"
    if expected["efficiency_percent"] < (spec.targets["efficiency_percent"] if family is INVERTER else 1e-9):
        yield "the reference's efficiency is too low"
    control, highest = ("duty_cycle_nominal", 0.92) if family is DC_DC else ("modulation_index", 1)
    if not 0.05 <= reference[control] <= highest:
        yield f"the reference's {control} is outside 0.05 to {highest}"
    if family is DC_DC:
        watts = spec.output["voltage_v"] * spec.output["current_a"]
        if abs(spec.output["power_w"] - watts) > max(0.25, 0.05 * watts):
            yield "power_w is not voltage_v times current_a"


def envelope(card: PublishedCard, name: str, seed: int) -> dict[str, Any]:
    """The keys of a candidate that are bookkeeping, and no part of the design."""
    return {
        "task_id": card.task_id,
        "baseline_name": name,
        "model_name": name,
        "seed": seed,
        "simulation_config": {"mode": "stub"},
        "metadata": {},
    }


def reference_candidate(card: PublishedCard) -> dict[str, Any]:
    """Without the marker that makes the published evaluator skip every check."""
    family, spec, reference = FAMILIES[card.topology], card.structured_spec, card.reference_design
    input_key = "dc_link_voltage_v" if family is INVERTER else "input_range_volts"
    return envelope(card, "reference_design", 0) | {
        "parsed_spec": {input_key: spec.input_range.model_dump(), **spec.model_dump(include={"output", "targets"})},
        "design_rationale": "The card's own reference design.",
        "topology_decision": {"selected_topology": card.topology},
        "theoretical_design": reference.model_dump(include={"topology", *family.design}),
        "bom": [{"category": slot, "part_id": part} for slot, part in reference.selected_components.items()],
        "final_claimed_metrics": reference.expected_metrics.model_dump()
        | {"estimated_cost_usd": reference.cost_proxy_usd},
        "uncertainty_or_escalation_flag": {},
    }
