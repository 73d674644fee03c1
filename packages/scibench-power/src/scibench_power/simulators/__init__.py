"""Simulators behind one interface: the built-in solver, ngspice, and PLECS."""

from scibench_power.simulators.base import Simulator
from scibench_power.simulators.builtin import Builtin

__all__ = ["Builtin", "Simulator"]
