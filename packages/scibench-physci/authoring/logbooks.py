"""Four simulated logbooks. In each, notes far from the tables change how the tables must be read."""

import math
import random
from dataclasses import dataclass
from itertools import product

from scipy.constants import R, e

_noise = random.Random(2026)


@dataclass
class Logbook:
    title: str
    sections: list
    """Each is a heading, then paragraphs and tables."""


def _jitter(value, share):
    return value * (1 + share * (2 * _noise.random() - 1))


FILMS = {"F1": (220, 3.1e24), "F2": (480, 8.4e23), "F3": (150, 6.2e24), "F4": (350, 1.7e24)}  # nm, carriers per m³
HALL_CURRENT_A = 2e-3
GAIN_ERROR, FIRST_RUN_WITH_GAIN, VOID_RUNS, MISLABELLED_THICKNESS = 1.25, 49, (7, 22, 23, 58), {"F2": 840}


def _hall_reading_mv(run, film, tesla):
    nanometres, density = FILMS[film]
    true_mv = 1e3 * HALL_CURRENT_A * tesla / (density * e * nanometres * 1e-9)
    return round(_jitter(true_mv * (GAIN_ERROR if run >= FIRST_RUN_WITH_GAIN else 1), 0.002), 3)


HALL_RUNS = [
    (run, film, kelvin, tesla, _hall_reading_mv(run, film, tesla))
    for run, (kelvin, film, tesla) in enumerate(product((300, 200, 77), FILMS, (0.2, 0.4, 0.6, 0.8, 1.0, 1.2)), 1)
]

HALF_LIFE_MIN, FIRST_RATE_PER_S, BACKGROUND_PER_S, EFFICIENCY = 37.0, 900, 4.0, 0.12
COUNTING_S = {"early": 30, "late": 120}


def _counts(minute):
    rate = FIRST_RATE_PER_S * 0.5 ** (minute / HALF_LIFE_MIN) + BACKGROUND_PER_S
    return round(rate * COUNTING_S["early" if minute < 120 else "late"])


COUNTS = [(minute, _counts(minute)) for minute in range(0, 240, 3)]

_LIGANDS = {"PPh3": 0.45, "XPhos": 0.9, "SPhos": 1.0, "dppf": 0.7, "PCy3": 0.6}
_BASES = {"K2CO3": 0.85, "K3PO4": 1.0, "Cs2CO3": 0.93, "NaOH": 0.55}
_SOLVENTS = {"toluene": 0.9, "dioxane": 1.0, "DMF": 0.65, "THF": 0.78}
SCREEN = [
    (entry, ligand, base, solvent, round(_jitter(90 * _LIGANDS[ligand] * _BASES[base] * _SOLVENTS[solvent], 0.05)))
    for entry, (ligand, base, solvent) in enumerate(product(_LIGANDS, _BASES, _SOLVENTS), 1)
]
WITHDRAWN = sorted(row[0] for row in sorted(SCREEN, key=lambda row: -row[4])[:2])
HALIDE_MMOL, PRODUCT_G_PER_MOL, CATALYST_MOL_PERCENT = 0.50, 184.24, 2.0

ESTER_ACTIVATION_J, BATH_CELSIUS = 62e3, {"A": 25, "B": 35, "C": 45, "D": 55}
RATE_PER_MIN = {
    series: 0.006 * math.exp(-ESTER_ACTIVATION_J / R * (1 / (celsius + 273.15) - 1 / 298.15))
    for series, celsius in BATH_CELSIUS.items()
}


def _series(name):
    rows = [(minute, f"{50 * math.exp(-RATE_PER_MIN[name] * minute):.2f}") for minute in range(0, 61, 3)]
    return [("Time (min)", "Ester (mmol/L)"), *rows]


LOGBOOKS = {
    "hall-log.pdf": Logbook(
        "Hall measurements on four oxide films",
        [
            (
                "1. Method",
                "Each film was patterned as a Hall bar and driven with a direct current of 2.00 mA. The field was "
                "normal to the film. Every voltage below is half the difference of the readings at the two field "
                "directions, so contact misalignment is already removed. One kind of carrier dominates in every film.",
            ),
            (
                "2. Films",
                "Thicknesses were copied from the deposition sheets.",
                [
                    ("Film", "Thickness (nm)"),
                    *((film, MISLABELLED_THICKNESS.get(film, nm)) for film, (nm, _) in FILMS.items()),
                ],
            ),
            ("3. Readings", [("Run", "Film", "Temperature (K)", "Field (T)", "Hall voltage (mV)"), *HALL_RUNS]),
            (
                "4. Notes added afterwards",
                f"A contact lifted during runs {VOID_RUNS[1]} and {VOID_RUNS[2]}. Both are void.",
                f"The preamplifier was replaced just before run {FIRST_RUN_WITH_GAIN}. A later check showed that the "
                f"new one reads {GAIN_ERROR} times the true voltage. The table has not been corrected.",
                f"A profilometer gave {FILMS['F2'][0]} nm for F2: two digits were swapped in section 2. The other "
                "thicknesses were confirmed.",
                f"The magnet had not settled in runs {VOID_RUNS[0]} and {VOID_RUNS[3]}, which are void too. The room "
                "lights were on during run 31; a repeat in the dark agreed, so that run stands.",
            ),
        ],
    ),
    "counting-log.pdf": Logbook(
        "Decay of an activated foil",
        [
            (
                "1. Method",
                "The foil was placed under a scintillation counter at time zero and was not moved again. One nuclide "
                "dominates its activity. Dead time is negligible. Each count is centred on the time listed and lasted "
                f"{COUNTING_S['early']} s, except as noted in section 3.",
            ),
            ("2. Counts", [("Time (min)", "Counts"), *COUNTS]),
            (
                "3. Notes added afterwards",
                f"From the reading at 120 min onward, each count lasted {COUNTING_S['late']} s.",
                f"With the foil removed, the counter registered {BACKGROUND_PER_S * 600:.0f} counts in 10 minutes.",
                f"A calibrated source at the foil's position showed that the counter registers {EFFICIENCY:.1%} of "
                "all decays.",
            ),
        ],
    ),
    "coupling-screen.pdf": Logbook(
        "Screen of conditions for a Suzuki coupling",
        [
            (
                "1. Procedure",
                f"Each vial held 4-bromoanisole ({HALIDE_MMOL:.2f} mmol), phenylboronic acid (0.75 mmol), "
                f"palladium(II) acetate ({CATALYST_MOL_PERCENT} mol% of the bromide), a ligand, a base (1.0 mmol) and "
                "a solvent (2 mL). Vials were stirred at 80 °C for 16 h. Yields of 4-methoxybiphenyl "
                f"({PRODUCT_G_PER_MOL} g/mol) were measured by gas chromatography against dodecane.",
            ),
            ("2. Results", [("Entry", "Ligand", "Base", "Solvent", "Yield (%)"), *SCREEN]),
            (
                "3. Notes added afterwards",
                f"Entries {WITHDRAWN[0]} and {WITHDRAWN[1]} received too little internal standard, which inflates a "
                "yield. They are withdrawn.",
                "The vials with dppf received half the stated amount of palladium. Their yields stand as measured.",
            ),
        ],
    ),
    "hydrolysis-log.pdf": Logbook(
        "Hydrolysis of an ester at four temperatures",
        [
            (
                "1. Method",
                "The ester was hydrolysed in a large excess of aqueous acid, so the reaction is first order in the "
                "ester. Samples were quenched and analysed by liquid chromatography. The baths were set to 25, 35, 40 "
                "and 55 °C for series A, B, C and D.",
            ),
            *((f"{number}. Series {name}", _series(name)) for number, name in enumerate(BATH_CELSIUS, 2)),
            (
                "6. Notes added afterwards",
                f"A reference thermometer showed that the bath of series C had really been at {BATH_CELSIUS['C']} °C. "
                "The other three baths were at their set temperatures.",
            ),
        ],
    ),
}
