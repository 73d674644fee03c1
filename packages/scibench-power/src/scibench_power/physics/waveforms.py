"""One period of a circuit's signals, and exact integrals of their straight-line interpolation."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Waveforms:
    """Named signals over one period. A time may repeat, so that a jump has both of its values."""

    time_s: Array
    signals: Mapping[str, Array]

    def __getitem__(self, name: str) -> Array:
        return self.signals[name]

    @cached_property
    def _shares(self) -> Array:
        shares: Array = (self.time_s[1:] - self.time_s[:-1]) / (self.time_s[-1] - self.time_s[0])
        return shares

    def mean(self, signal: Array) -> float:
        return float(self._shares @ (signal[:-1] + signal[1:])) / 2

    def mean_product(self, a: Array, b: Array) -> float:
        return float(self._shares @ (a[:-1] * (2 * b[:-1] + b[1:]) + a[1:] * (b[:-1] + 2 * b[1:]))) / 6

    def rms(self, signal: Array) -> float:
        return math.sqrt(self.mean_product(signal, signal))

    def integral(self, signal: Array) -> Array:
        areas = np.diff(self.time_s) * (signal[:-1] + signal[1:]) / 2
        return np.concatenate(([0.0], np.cumsum(areas)))

    def fundamental(self, signal: Array) -> Array:
        """The part of the signal that makes one turn in the period."""
        cosine, sine = self._first_harmonic
        return 2 * (self.mean_product(signal, cosine) * cosine + self.mean_product(signal, sine) * sine)

    def distortion(self, signal: Array) -> float:
        """RMS of all but the fundamental, switching ripple included, over that of the fundamental."""
        fundamental = self.fundamental(signal)
        return self.rms(signal - fundamental) / self.rms(fundamental)

    @cached_property
    def _first_harmonic(self) -> tuple[Array, Array]:
        angle = math.tau * self.time_s / (self.time_s[-1] - self.time_s[0])
        return np.cos(angle), np.sin(angle)

    def between(self, start_s: float, end_s: float) -> "Waveforms":
        """The stretch between two times, with the clock restarted."""
        inside = (self.time_s > start_s) & (self.time_s < end_s)

        def cut(values: Array) -> Array:
            first, last = np.interp([start_s, end_s], self.time_s, values)
            return np.concatenate(([first], values[inside], [last]))

        time_s = np.concatenate(([start_s], self.time_s[inside], [end_s])) - start_s
        return Waveforms(time_s, {name: cut(values) for name, values in self.signals.items()})


def swing(signal: Array) -> float:
    """Peak to peak."""
    return float(signal.max() - signal.min())


def peak(signal: Array) -> float:
    return float(np.abs(signal).max())
