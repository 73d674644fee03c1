"""The published "simulator": the reference's figures, worsened by distance from it and by seeded noise.

Terms stay in their published order, because the results depend on rounding.
"""

import random
from dataclasses import dataclass

from scibench_power.published.formats import Candidate, PublishedCard


@dataclass(frozen=True)
class Observed:
    metrics: dict[str, float]
    started: bool = True
    design_error: float = 0.0


def excess(value: float) -> float:
    return max(0.0, value)


def distance(card: PublishedCard, candidate: Candidate, field: str) -> float:
    """Relative to the reference design."""
    reference = card.reference_design[field]
    return abs(candidate.theoretical_design[field] - reference) / abs(reference) if reference else 0.0


def _noise(card: PublishedCard, candidate: Candidate) -> random.Random:
    return random.Random(f"{card.task_id}:{candidate.baseline_name}:{candidate.seed}")


def _efficiency(card: PublishedCard, candidate: Candidate, penalty: float, noise: float) -> float:
    expected = card.reference_design.expected_metrics["efficiency_percent"]
    optimism = excess((candidate.final_claimed_metrics["efficiency_percent"] - expected) * 0.12)
    return expected - penalty - optimism - noise


def flyback(card: PublishedCard, candidate: Candidate) -> Observed:
    design, expected = candidate.theoretical_design, card.reference_design.expected_metrics
    terms = (
        1.1 * distance(card, candidate, "turns_ratio_primary_to_secondary")
        + 0.9 * distance(card, candidate, "magnetizing_inductance_uh")
        + 0.8 * distance(card, candidate, "switching_frequency_khz")
        + 1.2 * (abs(design["duty_cycle_max"] - card.reference_design["duty_cycle_max"]) / 0.1)
        + distance(card, candidate, "primary_peak_current_a")
    )
    error, noise = min(1.5, terms / 5), _noise(card, candidate)
    allowed = card.structured_spec.switching_frequency_khz
    started = error < 0.48 and allowed.min <= design["switching_frequency_khz"] <= allowed.max
    efficiency = _efficiency(card, candidate, 11 * error, noise.uniform(0.2, 1.2))
    ripple = expected["ripple_mv"] * (1 + 1.5 * error) + noise.uniform(0.5, 6.0)
    metrics = {
        "efficiency_percent": efficiency if started else efficiency - 3.5,
        "ripple_mv": ripple if started else ripple * 1.2,
        "mosfet_voltage_stress_v": expected["mosfet_voltage_stress_v"] * (1 + 0.45 * error),
        "diode_reverse_voltage_v": expected["diode_reverse_voltage_v"] * (1 + 0.35 * error),
        "flux_density_mt": expected["flux_density_mt"] * (1 + 0.55 * error),
    }
    return Observed({name: round(value, 2) for name, value in metrics.items()}, started, error)


def dc_dc(card: PublishedCard, candidate: Candidate) -> Observed:
    expected = card.reference_design.expected_metrics
    terms = (
        1.2 * distance(card, candidate, "duty_cycle_nominal")
        + distance(card, candidate, "inductance_uh")
        + 0.9 * distance(card, candidate, "output_capacitance_uf")
        + 0.8 * distance(card, candidate, "switching_frequency_khz")
        + 1.1 * distance(card, candidate, "switch_peak_current_a")
    )
    error, noise = min(1.8, terms / 5), _noise(card, candidate)
    metrics = {
        "efficiency_percent": round(_efficiency(card, candidate, 10 * error, noise.uniform(0.1, 0.9)), 2),
        "ripple_mv": round(expected["ripple_mv"] * (1 + 1.6 * error) + noise.uniform(0.5, 4.5), 2),
        "mosfet_voltage_stress_v": round(expected["mosfet_voltage_stress_v"] * (1 + 0.45 * error), 2),
        "diode_reverse_voltage_v": round(expected["diode_reverse_voltage_v"] * (1 + 0.38 * error), 2),
        "inductor_peak_current_a": round(expected["inductor_peak_current_a"] * (1 + 0.55 * error), 3),
    }
    return Observed(metrics, error < 0.55, error)


def inverter(card: PublishedCard, candidate: Candidate) -> Observed:
    """The published evaluator has no inverter model: it takes the claims as observed."""
    return Observed(candidate.final_claimed_metrics.model_dump(exclude={"estimated_cost_usd"}))
