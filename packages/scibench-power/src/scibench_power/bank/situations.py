"""Draws a task's operating conditions. Harder tiers have wider inputs and more power."""

import random
from typing import Any

from scibench_power.bank.sizing import draw
from scibench_power.record import Tier
from scibench_power.strict.spec import InverterSpec, Spec, StageSpec

# For each tier: the input's spread about its nominal value, and the range of power relative to the family's.
_DEMANDS = {
    "easy": (0.1, (0.5, 1.0)),
    "medium": (0.2, (0.8, 1.8)),
    "hard": (0.3, (1.5, 2.8)),
    "boundary": (0.25, (1.2, 2.5)),
    "stress": (0.4, (2.2, 3.6)),
}
_RAILS_V = (3.3, 5, 9, 12, 15, 18, 24, 28, 36, 48, 60)


def situation(topology: str, tier: Tier, catalog_version: str, rng: random.Random) -> Spec:
    """A specification whose targets are still placeholders."""
    spread, power = _DEMANDS[tier]
    shared = {"topology": topology, "component_catalog_version": catalog_version}
    if topology == "three_phase_inverter":
        return InverterSpec.model_validate(shared | _inverter(spread, draw(rng, *power), rng))
    return StageSpec.model_validate(shared | _stage(topology, spread, draw(rng, *power), rng))


def _stage(topology: str, spread: float, power: float, rng: random.Random) -> dict[str, Any]:
    while True:
        supply, output_v = _supply(topology, spread, rng), rng.choice(_RAILS_V)
        if {
            "buck": supply["max"] / 12 <= output_v <= 0.75 * supply["min"],
            "boost": 1.2 * supply["max"] <= output_v <= 4.5 * supply["min"],
            "buck_boost": 0.4 * supply["min"] <= output_v <= 2.2 * supply["min"],
            "flyback": 5 <= output_v <= 48,
        }[topology]:
            break
    current_a = float(f"{min(power * (12 if topology == 'flyback' else 16) / output_v, 8):.2g}")
    frequencies = [(50, 130), (60, 150), (70, 180)] if topology == "flyback" else [(120, 400), (150, 500), (200, 700)]
    return {
        "input_range_volts": supply,
        "output": {
            "voltage_v": output_v,
            "current_a": current_a,
            "power_w": round(output_v * current_a, 3),
            "polarity": "negative" if topology == "buck_boost" else "positive",
        },
        "switching_frequency_khz": dict(zip(("min", "max"), rng.choice(frequencies), strict=True)),
        "targets": {"efficiency_percent": 80, "ripple_mv": 1e6},
    }


def _supply(topology: str, spread: float, rng: random.Random) -> dict[str, Any]:
    if topology == "flyback" and rng.random() < 0.53:
        narrow = [(100, 132, 115, 60), (195, 265, 230, 50)]
        low, high, nominal, line_hz = rng.choice(narrow if spread < 0.15 else [(85, 265, 230, 50), (90, 264, 115, 60)])
        return {"min": low, "max": high, "nominal": nominal, "domain": "ac", "line_frequency_hz": line_hz}
    nominal = rng.choice((24, 48, 72, 110) if topology == "flyback" else (9, 12, 15, 24, 28, 36, 48))
    return {"min": round(nominal * (1 - spread)), "max": round(nominal * (1 + spread)), "nominal": nominal}


def _inverter(spread: float, power: float, rng: random.Random) -> dict[str, Any]:
    line_v, line_hz = rng.choice([(208, 60), (380, 50), (400, 50), (480, 60), (600, 60)])
    low_v = round(line_v * rng.uniform(1.52, 1.7), -1)
    return {
        "dc_link_voltage_v": {"min": low_v, "max": round(low_v * (1 + 0.7 * spread), -1)},
        "output": {
            "line_line_rms_v": line_v,
            "power_w": round(power * 70 * line_v, -3),
            "frequency_hz": line_hz,
            "mode": rng.choice(("grid_tied", "grid_tied", "standalone")),
        },
        "switching_frequency_khz": dict(zip(("min", "max"), rng.choice([(4, 16), (6, 24), (8, 30)]), strict=True)),
        "targets": {"efficiency_percent": 90, "thd_percent": 100},
    }


def describe(spec: Spec) -> str:
    """The task in a sentence or two. It reads the same whether or not the task can be done."""
    supply, efficiency = spec.supply, spec.targets["efficiency_percent"]
    if isinstance(spec, InverterSpec):
        output, mode = spec.output, spec.output.mode.replace("_", "-")
        return (
            f"Design a {mode} three-phase inverter that delivers {output.power_w / 1e3:g} kW at "
            f"{output.line_line_rms_v:g} V line to line and {output.frequency_hz:g} Hz from a DC link of "
            f"{supply.min:g} to {supply.max:g} V. It must be at least {efficiency:g}% efficient, with at most "
            f"{spec.targets['thd_percent']:g}% current THD."
        )
    assert isinstance(spec, StageSpec)
    kind = {"buck_boost": "an inverting buck-boost", "flyback": "an isolated flyback"}.get(
        spec.topology, f"a {spec.topology}"
    )
    return (
        f"Design {kind} converter that delivers {spec.output.current_a:g} A at {spec.output.voltage_v:g} V from "
        f"{supply.min:g} to {supply.max:g} V {supply.domain.upper()}. It must be at least {efficiency:g}% efficient, "
        f"with at most {spec.targets['ripple_mv']:g} mV of output ripple."
    )
