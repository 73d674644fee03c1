"""The default simulator: exact between switching events, and needing only numpy and scipy."""

from scibench_power.physics.circuits import Inverter, Stage
from scibench_power.physics.equations import Cycle, exact_cycle
from scibench_power.physics.pwm import exact_line_cycle
from scibench_power.physics.waveforms import Waveforms
from scibench_power.simulators.base import Simulator


class Builtin(Simulator):
    name = "builtin"
    tolerance = 1e-5

    def probe(self, topology: str | None = None) -> str:
        return "needs no other program"

    def cycle(self, stage: Stage) -> Cycle:
        return exact_cycle(stage)

    def line_cycle(self, inverter: Inverter) -> Waveforms:
        return exact_line_cycle(inverter)
