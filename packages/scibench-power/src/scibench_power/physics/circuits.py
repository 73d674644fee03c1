"""The circuits that every simulator is asked to solve."""

import math
from dataclasses import dataclass
from typing import ClassVar

from scibench_power.physics.waveforms import Waveforms


@dataclass(frozen=True, kw_only=True)
class Stage:
    """A buck, boost or inverting buck-boost stage on a resistive load. The output is a magnitude."""

    STATES: ClassVar[tuple[str, ...]] = ("winding_a", "capacitor_v")
    SIGNALS: ClassVar[tuple[str, ...]] = (
        "output_v",
        "capacitor_v",
        "winding_a",
        "switch_a",
        "rectifier_a",
        "switch_v",
        "rectifier_v",
    )

    topology: str
    input_v: float
    output_v: float
    load_ohm: float
    frequency_hz: float
    inductance_h: float
    winding_ohm: float
    capacitance_f: float
    esr_ohm: float
    switch_ohm: float
    rectifier_drop_v: float
    rectifier_ohm: float
    synchronous: bool = False

    @property
    def period_s(self) -> float:
        return 1 / self.frequency_hz

    @property
    def output_w(self) -> float:
        return self.output_v**2 / self.load_ohm

    def power_flow(self, waves: Waveforms) -> tuple[float, float]:
        """Mean watts from the source, and into the load."""
        input_a = waves["winding_a" if self.topology == "boost" else "switch_a"]
        return self.input_v * waves.mean(input_a), waves.rms(waves["output_v"]) ** 2 / self.load_ohm


@dataclass(frozen=True, kw_only=True)
class Flyback(Stage):
    """A flyback with an RCD clamp. `inductance_h` magnetises; all leakage is on the primary side."""

    STATES = (*Stage.STATES, "rectifier_a", "clamp_v")
    SIGNALS = (*Stage.SIGNALS, "clamp_v")

    topology: str = "flyback"
    turns_ratio: float
    leakage_h: float
    secondary_ohm: float
    clamp_ohm: float
    clamp_f: float
    clamp_drop_v: float


@dataclass(frozen=True, kw_only=True)
class Inverter:
    """A two-level three-phase bridge: an L filter into a grid, or an LC filter into a resistive star."""

    SIGNALS: ClassVar[tuple[str, ...]] = ("phase_a", "load_a", "load_v", "link_a")

    topology: str = "three_phase_inverter"
    input_v: float
    line_rms_v: float
    output_w: float
    line_hz: float
    frequency_hz: float
    space_vector: bool
    switch_ohm: float
    inductance_h: float
    winding_ohm: float
    capacitance_f: float  # per phase, in star; 0 when tied to the grid

    @property
    def grid_tied(self) -> bool:
        return self.capacitance_f == 0

    @property
    def period_s(self) -> float:
        return 1 / self.line_hz

    @property
    def pulses(self) -> int:
        """Carrier periods in a line period. A multiple of three makes the phases exact copies."""
        return 3 * max(1, round(self.frequency_hz / self.line_hz / 3))

    @property
    def load_ohm(self) -> float:
        return self.line_rms_v**2 / self.output_w

    @property
    def load_peak_v(self) -> float:
        return self.line_rms_v * math.sqrt(2 / 3)

    @property
    def current_phasor(self) -> complex:
        """The inductor's peak current at rated output, with the load voltage as the real axis."""
        return self.load_peak_v * complex(1 / self.load_ohm, math.tau * self.line_hz * self.capacitance_f)

    @property
    def series_impedance(self) -> complex:
        return complex(self.switch_ohm + self.winding_ohm, math.tau * self.line_hz * self.inductance_h)

    @property
    def bridge_phasor(self) -> complex:
        """The peak phase voltage that the bridge must make for rated output."""
        return self.load_peak_v + self.series_impedance * self.current_phasor

    @property
    def modulation_index(self) -> float:
        """Peak line-to-line voltage over link voltage: linear up to 1 (space vector) or 0.866 (sine)."""
        return math.sqrt(3) * abs(self.bridge_phasor) / self.input_v

    def power_flow(self, waves: Waveforms) -> tuple[float, float]:
        """Mean watts from the link, and into the load."""
        return self.input_v * waves.mean(waves["link_a"]), 3 * waves.mean_product(waves["load_v"], waves["load_a"])


Circuit = Stage | Inverter
