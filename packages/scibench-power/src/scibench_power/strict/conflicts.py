"""Proofs, from a task's public figures alone, that some of its limits cannot hold together.

Each bound is that of a lossless circuit. Losses raise currents, and lower a blocked voltage only by a drop.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from scibench_power.strict.spec import InverterSpec, Spec, StageSpec

_SLACK = 0.95  # covers the output's 1% tolerance and the drops that can lower a stress


@dataclass(frozen=True)
class Conflict:
    limits: frozenset[str]
    reason: str


def conflicts(spec: Spec) -> list[Conflict]:
    """Every proved conflict that does not merely contain a smaller one."""
    found = [
        Conflict(
            frozenset([name]),
            f"{name} is {spec.limits[name]:g}, but no design stays below {bound:.4g}: {why}.",
        )
        for name, (bound, why) in lower_bounds(spec).items()
        if spec.limits.get(name, math.inf) < _SLACK * bound
    ]
    if spec.targets["efficiency_percent"] >= 100:
        found.append(Conflict(frozenset(["efficiency_percent"]), "Every converter has losses."))
    if isinstance(spec, StageSpec):
        found += [*_duty_against_current(spec), *_switch_against_diode(spec)]
    return [conflict for conflict in found if not any(other.limits < conflict.limits for other in found)]


def lower_bounds(spec: Spec) -> dict[str, tuple[float, str]]:
    """The least value that a limit could take, and why."""
    if isinstance(spec, InverterSpec):
        return _inverter_bounds(spec)
    assert isinstance(spec, StageSpec)
    low_v, high_v = spec.supply.crest("minimum"), spec.supply.crest("maximum")
    output_v, output_a = spec.output.voltage_v, spec.output.current_a
    input_a = output_v * output_a / low_v
    if spec.topology == "flyback":
        return {
            "max_mosfet_voltage_v": (high_v, "the switch blocks the input and more"),
            "max_diode_reverse_voltage_v": (output_v, "the diode blocks the output and more"),
            "max_primary_peak_current_a": (input_a, "the primary carries the input current"),
        }
    blocked_v, mean_a, what = {
        "buck": (high_v, output_a, "the input"),
        "boost": (output_v, input_a, "the output"),
        "buck_boost": (high_v + output_v, input_a + output_a, "input plus output"),
    }[spec.topology]
    return {
        "max_mosfet_voltage_v": (blocked_v, f"the switch blocks {what}"),
        "max_diode_reverse_voltage_v": (blocked_v, f"the rectifier blocks {what}"),
        "max_inductor_peak_current_a": (mean_a, "that is the inductor's mean current"),
    }


def _inverter_bounds(spec: InverterSpec) -> dict[str, tuple[float, str]]:
    line_v = spec.output.line_line_rms_v
    bounds = {
        "max_device_voltage_v": (spec.supply.max, "each switch blocks the link"),
        "max_phase_current_rms_a": (
            spec.output.power_w / (math.sqrt(3) * line_v),
            "less cannot carry the power",
        ),
    }
    if spec.output.mode == "grid_tied":  # an LC filter near resonance can raise the voltage; an L filter cannot
        bounds["max_modulation_index"] = (
            math.sqrt(2) * line_v / spec.supply.min,
            "the bridge must match the grid",
        )
    return bounds


def peak_current_limit(spec: Spec) -> str:
    return "max_primary_peak_current_a" if spec.topology == "flyback" else "max_inductor_peak_current_a"


def _duty_against_current(spec: StageSpec) -> Iterator[Conflict]:
    names = "max_duty_cycle", peak_current_limit(spec)
    allowed_a = math.prod(spec.limits.get(name, math.inf) for name in names)
    needed_a = spec.output.voltage_v * spec.output.current_a / spec.supply.crest("minimum")
    if spec.topology == "boost":
        needed_a -= spec.output.current_a / _SLACK
    if allowed_a < _SLACK * needed_a:
        yield Conflict(
            frozenset(names),
            f"The switch must pass a mean of {needed_a:.4g} A at minimum input, "
            f"but duty cycle times peak current allows only {allowed_a:.4g} A.",
        )


def _switch_against_diode(spec: StageSpec) -> Iterator[Conflict]:
    if spec.topology != "flyback":
        return
    names = "max_mosfet_voltage_v", "max_diode_reverse_voltage_v"
    input_v, output_v = _SLACK * spec.supply.crest("maximum"), _SLACK * spec.output.voltage_v
    switch_v, diode_v = (spec.limits.get(name, math.inf) for name in names)
    if switch_v >= input_v and diode_v >= output_v and (switch_v - input_v) * (diode_v - output_v) < input_v * output_v:
        yield Conflict(
            frozenset(names),
            "The switch blocks Vin + n·Vout and the diode Vout + Vin/n: no turns ratio n keeps both within limits.",
        )
