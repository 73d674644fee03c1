"""Questions on a logbook, each of which needs a table and a note from elsewhere in it."""

import math
from statistics import mean

from authoring import logbooks as log
from authoring.forms import figures, short

_hall = {run: millivolts for run, *_, millivolts in log.HALL_RUNS}
_valid = [row for row in log.SCREEN if row[0] not in log.WITHDRAWN]
_best = max(_valid, key=lambda row: row[4])
assert [row[4] for row in _valid].count(_best[4]) == 1, "the best entry must be unique"
_dppf = max(row[4] for row in _valid if row[1] == "dppf")

PHYSICS = {
    "carrier-density": short(
        "From the attached log, what is the carrier density of film F2 at 300 K, in m^-3?",
        f"{figures(log.FILMS['F2'][1])} m^-3",
        "hall-log.pdf",
        tolerance=0.015,
    ),
    "true-hall-voltage": short(
        "From the attached log, what was the true Hall voltage of film F3 at 77 K and 1.0 T, in mV?",
        next(
            f"{figures(_hall[run] / log.GAIN_ERROR)} mV"
            for run, *conditions, _ in log.HALL_RUNS
            if conditions == ["F3", 77, 1.0]
        ),
        "hall-log.pdf",
        tolerance=0.01,
    ),
    "valid-runs": short(
        "In the attached log, how many of the runs at 300 K are not void?",
        sum(kelvin == 300 and run not in log.VOID_RUNS for run, _, kelvin, *_ in log.HALL_RUNS),
        "hall-log.pdf",
    ),
    "late-count-rate": short(
        "From the attached log, what was the count rate due to the foil alone at 180 min, in s^-1?",
        f"{figures(dict(log.COUNTS)[180] / log.COUNTING_S['late'] - log.BACKGROUND_PER_S)} s^-1",
        "counting-log.pdf",
        tolerance=0.01,
    ),
    "initial-nuclei": short(
        "From the attached log, how many radioactive nuclei did the foil hold at time zero?",
        figures(log.FIRST_RATE_PER_S / log.EFFICIENCY * log.HALF_LIFE_MIN * 60 / math.log(2)),
        "counting-log.pdf",
        tolerance=0.03,
    ),
}

CHEMISTRY = {
    "best-entry": short(
        "In the attached screen, what is the number of the entry with the highest yield that still stands?",
        _best[0],
        "coupling-screen.pdf",
    ),
    "turnover-number": short(
        "In the attached screen, what is the highest turnover number (moles of product for each mole of palladium) "
        "reached with dppf?",
        f"{_dppf / (log.CATALYST_MOL_PERCENT / 2):.1f}",
        "coupling-screen.pdf",
        tolerance=0.005,
    ),
    "mean-product-mass": short(
        "In the attached screen, take the entries with SPhos in dioxane that still stand. What is their mean mass of "
        "product, in mg?",
        figures(
            mean(row[4] for row in _valid if (row[1], row[3]) == ("SPhos", "dioxane"))
            / 100
            * log.HALIDE_MMOL
            * log.PRODUCT_G_PER_MOL
        )
        + " mg",
        "coupling-screen.pdf",
        tolerance=0.005,
    ),
    "ester-half-life": short(
        "From the attached log, what is the ester's half-life at 40 °C, in minutes?",
        figures(
            math.log(2)
            / (log.RATE_PER_MIN["A"] * math.exp(-log.ESTER_ACTIVATION_J / log.R * (1 / 313.15 - 1 / 298.15)))
        )
        + " min",
        "hydrolysis-log.pdf",
        tolerance=0.03,
    ),
    "ester-activation": short(
        "From series A and C of the attached log, what is the activation energy of the hydrolysis, in kJ/mol?",
        f"{log.ESTER_ACTIVATION_J / 1e3:.1f} kJ/mol",
        "hydrolysis-log.pdf",
        tolerance=0.02,
    ),
}
