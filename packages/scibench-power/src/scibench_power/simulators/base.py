"""What a simulator must do: run one period. Regulation and measurement are the same for all."""

from abc import ABC, abstractmethod
from typing import ClassVar

from scibench_power.physics.circuits import Circuit, Inverter, Stage
from scibench_power.physics.equations import Cycle
from scibench_power.physics.regulation import SteadyState, regulate
from scibench_power.physics.waveforms import Waveforms


class Simulator(ABC):
    """One that is missing or broken raises `HarnessError`. Threads may share a simulator."""

    name: ClassVar[str]
    tolerance: ClassVar[float] = 5e-4  # about what a time-stepping program can resolve in one period

    @abstractmethod
    def probe(self, topology: str | None = None) -> str:
        """What was found, once it is known to be ready."""

    @abstractmethod
    def cycle(self, stage: Stage) -> Cycle: ...

    @abstractmethod
    def line_cycle(self, inverter: Inverter) -> Waveforms:
        """One line period in steady state."""

    def steady_state(self, circuit: Circuit) -> SteadyState:
        if isinstance(circuit, Inverter):
            return SteadyState(circuit.modulation_index, self.line_cycle(circuit))
        return regulate(circuit, self.cycle(circuit), self.tolerance)


def line_periods(inverter: Inverter) -> int:
    """How long a transient from the fundamental's phasors must run.

    Ripple current is zero where the carrier starts, so an L filter begins settled. An LC filter's ripple
    voltage is not, and takes part of a period to die away in the load.
    """
    return 1 if inverter.grid_tied else 2
