"""The figures, each drawn from the parameters that its question's answer is computed from."""

from dataclasses import dataclass

import numpy as np
from scipy.constants import R, e, h
from scipy.optimize import brentq

VELOCITY = ([0, 4, 10, 14, 16], [0, 12, 12, -4, -4])  # s, m/s
RC_TIME_MS = 25
WORK_FUNCTION_EV = 2.3
CYCLE = ([1, 4, 4, 1], [100, 100, 200, 400])  # L, kPa, at the corners A to D
RESONANCE_HZ, WIDTH_HZ = 500, 40
PKA, ACID_ML, BASE_MOLAR, EQUIVALENCE_ML = 4.2, 25.0, 0.100, 30.0
ACTIVATION_J = 75e3
ABSORPTIVITY = 12_500  # L/(mol cm)
MASS_PEAKS = {50: 12, 51: 19, 74: 5, 75: 6, 77: 52, 112: 100, 113: 7, 114: 32, 115: 2}  # chlorobenzene, schematic
PROFILE = [20, 95, 55, 145, -30]  # kJ/mol: reactants, first barrier, intermediate, second barrier, products


@dataclass
class Figure:
    x_label: str
    y_label: str
    x: object
    y: object
    style: str = "line"
    x_ticks: object = None
    y_ticks: object = None
    point_labels: tuple = ()


def _titration_ph(base_ml):
    """From the charge balance of a weak acid and a strong base."""
    acid, sodium = (BASE_MOLAR * ml / (ACID_ML + base_ml) for ml in (EQUIVALENCE_ML, base_ml))
    return brentq(lambda ph: sodium + 10**-ph - 10 ** (ph - 14) - acid / (1 + 10 ** (PKA - ph)), 0, 14)


def _smooth(levels):
    x = np.linspace(0, len(levels) - 1, 200)
    return x, np.interp(np.floor(x) + (1 - np.cos(np.pi * (x % 1))) / 2, range(len(levels)), levels)


_ms = np.linspace(0, 100, 200)
_terahertz = np.arange(600, 1201, 100)
_hertz = np.linspace(400, 600, 400)
_ml = np.linspace(0, 50, 501)
_per_kilokelvin = np.arange(2.8, 3.41, 0.1)
_micromolar = np.arange(0, 81, 10)

FIGURES = {
    "velocity.png": Figure("Time (s)", "Velocity (m/s)", *VELOCITY, x_ticks=range(0, 17, 2), y_ticks=range(-6, 15, 2)),
    "discharge.png": Figure(
        "Time (ms)", "Capacitor voltage (V)", _ms, 10 * np.exp(-_ms / RC_TIME_MS), "line", range(0, 101, 10), range(11)
    ),
    "photoelectric.png": Figure(
        "Frequency (THz)", "Stopping potential (V)", _terahertz, h * _terahertz * 1e12 / e - WORK_FUNCTION_EV, "points"
    ),
    "cycle.png": Figure(
        "Volume (L)",
        "Pressure (kPa)",
        *([*corners, corners[0]] for corners in CYCLE),
        x_ticks=range(6),
        y_ticks=range(0, 501, 100),
        point_labels=tuple("ABCD"),
    ),
    "resonance.png": Figure(
        "Frequency (Hz)",
        "Absorbed power (mW)",
        _hertz,
        8 / (1 + (2 * (_hertz - RESONANCE_HZ) / WIDTH_HZ) ** 2),
        x_ticks=range(400, 601, 20),
        y_ticks=range(10),
    ),
    "titration.png": Figure(
        "NaOH added (mL)", "pH", _ml, [_titration_ph(ml) for ml in _ml], "line", range(0, 51, 5), range(2, 14)
    ),
    "arrhenius.png": Figure(
        "1000 K / T", "ln(k / s⁻¹)", _per_kilokelvin, 24 - ACTIVATION_J / R * _per_kilokelvin / 1e3, "points"
    ),
    "calibration.png": Figure(
        "Concentration (µmol/L)", "Absorbance", _micromolar, ABSORPTIVITY * _micromolar * 1e-6, "points"
    ),
    "mass-spectrum.png": Figure(
        "m/z", "Relative abundance (%)", list(MASS_PEAKS), list(MASS_PEAKS.values()), "sticks", range(40, 131, 10)
    ),
    "profile.png": Figure(
        "Reaction coordinate", "Energy (kJ/mol)", *_smooth(PROFILE), x_ticks=(), y_ticks=range(-40, 161, 20)
    ),
}
