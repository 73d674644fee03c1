"""What a strict task asks for. All of it is public, and no limit on a card goes unchecked."""

import math
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, JsonValue, model_validator

from scibench_core import Frozen
from scibench_power.record import Topology
from scibench_power.schemas import AnyCase, Positive

CORNERS = ("minimum", "nominal", "maximum")

_EVERY_FAMILY = {"efficiency_percent": "efficiency_percent", "max_cost_usd": "estimated_cost_usd"}
_EVERY_STAGE = _EVERY_FAMILY | {
    "ripple_mv": "ripple_mv",
    "max_duty_cycle": "duty_cycle",
    "max_mosfet_voltage_v": "mosfet_voltage_stress_v",
    "max_diode_reverse_voltage_v": "diode_reverse_voltage_v",
    "max_flux_density_mt": "flux_density_mt",
    "max_output_cap_ripple_current_a": "output_cap_ripple_current_a",
}
_NON_ISOLATED = _EVERY_STAGE | {
    "max_inductor_peak_current_a": "inductor_peak_current_a",
    "max_inductor_ripple_percent": "inductor_ripple_percent",
}
LIMITS: dict[str, dict[str, str]] = {
    "buck": _NON_ISOLATED,
    "boost": _NON_ISOLATED,
    "buck_boost": _NON_ISOLATED,
    "flyback": _EVERY_STAGE | {"max_primary_peak_current_a": "primary_peak_current_a"},
    "three_phase_inverter": _EVERY_FAMILY
    | {
        "thd_percent": "thd_percent",
        "max_modulation_index": "modulation_index",
        "max_phase_current_rms_a": "phase_current_rms_a",
        "max_dc_link_ripple_a": "dc_link_ripple_a",
        "max_dc_link_ripple_v": "dc_link_ripple_v",
        "max_device_voltage_v": "device_stress_v",
    },
}
"""For each family, the targets and constraints that a card may set, and the metric that each one bounds."""


class Range(Frozen):
    min: Positive
    max: Positive

    @model_validator(mode="after")
    def _is_ordered(self) -> Self:
        if self.min > self.max:
            raise ValueError("min is above max")
        return self


class Supply(Range):
    """For `ac`, RMS volts."""

    domain: Annotated[Literal["ac", "dc"], AnyCase] = "dc"
    nominal: Positive | None = None
    line_frequency_hz: Positive | None = None

    def at(self, corner: str) -> float:
        nominal = self.nominal or (self.min + self.max) / 2
        return {"minimum": self.min, "nominal": nominal, "maximum": self.max}[corner]

    def crest(self, corner: str) -> float:
        return self.at(corner) * (math.sqrt(2) if self.domain == "ac" else 1)

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if not self.min <= self.at("nominal") <= self.max:
            raise ValueError("nominal lies outside min and max")
        if self.domain == "ac" and self.line_frequency_hz is None:
            raise ValueError("an ac input needs line_frequency_hz")
        return self


class DcOutput(Frozen):
    voltage_v: Positive
    current_a: Positive
    power_w: Positive
    polarity: Annotated[Literal["positive", "negative"], AnyCase] = "positive"

    @model_validator(mode="after")
    def _power_agrees(self) -> Self:
        if not math.isclose(self.power_w, self.voltage_v * self.current_a, rel_tol=0.01):
            raise ValueError("power_w is not voltage_v times current_a")
        return self


class AcOutput(Frozen):
    line_line_rms_v: Positive
    power_w: Positive
    frequency_hz: Positive = Field(ge=10, le=400)
    phase_count: Literal[3] = 3
    mode: Annotated[Literal["grid_tied", "standalone"], AnyCase]


class Spec(Frozen):
    SUPPLY_KEY: ClassVar[str]

    topology: Topology
    output: DcOutput | AcOutput
    switching_frequency_khz: Range
    targets: dict[str, Positive]
    constraints: dict[str, Positive] = {}
    preferences: dict[str, JsonValue] = {}
    component_catalog_version: str

    @property
    def supply(self) -> Supply:
        supply: Supply = getattr(self, self.SUPPLY_KEY)
        return supply

    @property
    def limits(self) -> dict[str, float]:
        return self.targets | self.constraints

    def without(self, constraint: str) -> Self:
        kept = {name: value for name, value in self.constraints.items() if name != constraint}
        return self.model_copy(update={"constraints": kept})

    @model_validator(mode="after")
    def _limits_are_known(self) -> Self:
        constraints = [name for name in LIMITS[self.topology] if name.startswith("max_")]
        targets = [name for name in LIMITS[self.topology] if name not in constraints]
        if sorted(self.targets) != sorted(targets):
            raise ValueError(f"targets must be {' and '.join(targets)}")
        if unknown := [name for name in self.constraints if name not in constraints]:
            raise ValueError(f"constraint {unknown[0]} cannot be checked; known: {', '.join(constraints)}")
        if self.supply.domain == "ac" and self.topology != "flyback":
            raise ValueError("only a flyback takes an ac input")
        return self


class StageSpec(Spec):
    SUPPLY_KEY = "input_range_volts"

    input_range_volts: Supply
    output: DcOutput

    @model_validator(mode="after")
    def _topology_can_convert(self) -> Self:
        if self.topology == "buck" and self.output.voltage_v >= self.supply.min:
            raise ValueError("a buck's output must be below its lowest input")
        if self.topology == "boost" and self.output.voltage_v <= self.supply.max:
            raise ValueError("a boost's output must be above its highest input")
        if self.topology != "flyback" and (self.output.polarity == "negative") != (self.topology == "buck_boost"):
            raise ValueError("output.polarity must be negative for a buck_boost, and positive otherwise")
        return self


class InverterSpec(Spec):
    SUPPLY_KEY = "dc_link_voltage_v"

    dc_link_voltage_v: Supply
    output: AcOutput
