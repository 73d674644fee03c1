"""Questions on a figure."""

import numpy as np

from authoring import figures as plotted
from authoring.forms import figures, short

_time, _speed = plotted.VELOCITY
_litres, _kilopascals = (np.array([*corners, corners[0]]) for corners in plotted.CYCLE)

PHYSICS = {
    "displacement": short(
        "The figure shows the velocity of a cart on a straight track. What is its displacement from 0 to 16 s, in m?",
        f"{np.trapezoid(_speed, _time):.0f} m",
        "velocity.png",
        tolerance=0.01,
    ),
    "capacitance": short(
        "The figure shows a capacitor discharging through 5.0 kΩ. What is its capacitance, in µF?",
        f"{plotted.RC_TIME_MS / 5.0:.1f} µF",
        "discharge.png",
        tolerance=0.08,
    ),
    "work-function": short(
        "The figure shows stopping potentials in a photoelectric experiment. What is the cathode's work function, in "
        "eV?",
        f"{plotted.WORK_FUNCTION_EV:.2f} eV",
        "photoelectric.png",
        tolerance=0.04,
    ),
    "cycle-work": short(
        "A gas goes round the cycle in the figure in the order A, B, C, D, A. What is the net work done by the gas in "
        "one cycle, in J, with its sign?",
        f"{np.trapezoid(_kilopascals, _litres):.0f} J",
        "cycle.png",
        tolerance=0.01,
    ),
    "quality-factor": short(
        "The figure shows the power absorbed by a driven oscillator. What is its quality factor?",
        f"{plotted.RESONANCE_HZ / plotted.WIDTH_HZ:.1f}",
        "resonance.png",
        tolerance=0.08,
    ),
}

CHEMISTRY = {
    "acid-concentration": short(
        f"The figure shows the titration of {plotted.ACID_ML} mL of a monoprotic acid with {plotted.BASE_MOLAR:.3f} M "
        "NaOH. What was the acid's concentration, in mol/L?",
        f"{plotted.BASE_MOLAR * plotted.EQUIVALENCE_ML / plotted.ACID_ML:.3f} mol/L",
        "titration.png",
        tolerance=0.02,
    ),
    "arrhenius-plot": short(
        "The figure is an Arrhenius plot of a first-order reaction. What is the activation energy, in kJ/mol?",
        f"{plotted.ACTIVATION_J / 1e3:.0f} kJ/mol",
        "arrhenius.png",
        tolerance=0.05,
    ),
    "dye-stock": short(
        "The figure is the calibration of a dye. A stock solution, diluted 25-fold, has an absorbance of 0.60 in the "
        "same cell. What is the concentration of the stock, in mmol/L?",
        f"{figures(25 * 0.60 / plotted.ABSORPTIVITY * 1e3)} mmol/L",
        "calibration.png",
        tolerance=0.04,
    ),
    "mass-spectrum": short(
        "The figure is a schematic electron-impact mass spectrum of a monosubstituted benzene. What is its molecular "
        "formula?",
        "C6H5Cl",
        "mass-spectrum.png",
    ),
    "reverse-barrier": short(
        "The figure is the energy profile of a two-step reaction that runs from left to right. What is the activation "
        "energy of the step that takes the products back to the intermediate, in kJ/mol?",
        f"{plotted.PROFILE[3] - plotted.PROFILE[4]} kJ/mol",
        "profile.png",
        tolerance=0.04,
    ),
}
