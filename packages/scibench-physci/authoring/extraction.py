"""Questions whose answer is a JSON document or a table. The passages are invented."""

from authoring import logbooks as log
from authoring.forms import document, table

PHYSICS = {
    "laser-settings": document(
        "A Ti:sapphire oscillator centred at 0.795 µm delivered 120 fs pulses at 80 MHz. Of its 1.6 W, 350 mW reached "
        "the sample, which was held at 4.2 K. An earlier set-up had used 150 fs pulses.\n\nFor the present set-up, "
        "give a JSON object with the numbers `wavelength_nm`, `pulse_fs`, `repetition_MHz`, `power_at_sample_W` and "
        "`temperature_K`.",
        {"wavelength_nm": 795, "pulse_fs": 120, "repetition_MHz": 80, "power_at_sample_W": 0.35, "temperature_K": 4.2},
    ),
    "superconductors": table(
        "Film S1, 40 nm thick, became superconducting at 8.9 K. S2 was twice as thick, and its transition was 0.3 K "
        "higher. S3 (0.12 µm) matched the transition of S2. S4, the thinnest at 10 nm, had its transition 2.4 K below "
        "that of S1.\n\nTabulate the four films.",
        ("film", "thickness_nm", "tc_K"),
        [
            ("S1", 40, 8.9),
            ("S2", 2 * 40, f"{8.9 + 0.3:.1f}"),
            ("S3", 120, f"{8.9 + 0.3:.1f}"),
            ("S4", 10, f"{8.9 - 2.4:.1f}"),
        ],
    ),
    "gamma-lines": document(
        "The spectrum, taken over 2.5 hours, shows lines at 661.7 keV (48,200 counts), 1.1732 MeV (9,150 counts) and "
        "1.3325 MeV (8,070 counts). A bump near 200 keV is backscatter, not a line. No shielding was used.\n\nGive a "
        "JSON object with `duration_s`, the boolean `shielded`, and `lines`: a list of objects with `energy_keV` and "
        "`counts`.",
        {
            "duration_s": int(2.5 * 3600),
            "shielded": False,
            "lines": [{"energy_keV": kev, "counts": n} for kev, n in ((661.7, 48200), (1173.2, 9150), (1332.5, 8070))],
        },
    ),
    "void-runs": table(
        "List the void runs of the attached log.",
        ("run", "film", "temperature_K", "field_T"),
        [row[:4] for row in log.HALL_RUNS if row[0] in log.VOID_RUNS],
        "hall-log.pdf",
    ),
    "film-thicknesses": document(
        "From the attached log, give a JSON object that maps the name of each film to its true thickness in nm.",
        {film: nanometres for film, (nanometres, _) in log.FILMS.items()},
        "hall-log.pdf",
    ),
}

CHEMISTRY = {
    "reduction": document(
        "NaBH4 (0.57 g) was added to the ketone (10.0 mmol) in CH3OH (40 mL) at 0 °C. After an hour and a half the "
        "mixture was quenched with NH4Cl and extracted with CH2Cl2. The alcohol (8.7 mmol) needed no "
        "chromatography.\n\nGive a JSON object with the formulae `reductant` and `reaction_solvent`, the numbers "
        "`temperature_K`, `time_min` and `yield_percent`, and the boolean `chromatography`.",
        {
            "reductant": "NaBH4",
            "reaction_solvent": "CH3OH",
            "temperature_K": 273.15,
            "time_min": 90,
            "yield_percent": round(100 * 8.7 / 10.0),
            "chromatography": False,
        },
    ),
    "nmr-signals": table(
        "1H NMR (400 MHz, CDCl3): δ 7.26 (residual solvent), 4.12 (q, J = 7.1 Hz, 2H), 2.05 (s, 3H), 1.56 (water), "
        "1.26 (t, J = 7.1 Hz, 3H).\n\nTabulate the compound's own signals. Give the number of lines in each signal, "
        "and leave the coupling empty for a singlet.",
        ("shift_ppm", "lines", "coupling_Hz", "protons"),
        [(4.12, 4, 7.1, 2), (2.05, 1, "", 3), (1.26, 3, 7.1, 3)],
    ),
    "oxide-catalysts": document(
        "TiO2, calcined at 450 °C, had a surface area of 52 m²/g. CeO2 was calcined 50 °C hotter and had 88 m²/g. ZnO "
        "was used as received; its area was a quarter of that of the titania.\n\nGive a JSON list with one object for "
        "each oxide: `formula`, `calcination_celsius` (null if it was not calcined) and `area` in m²/g.",
        [
            {"formula": "TiO2", "calcination_celsius": 450, "area": 52},
            {"formula": "CeO2", "calcination_celsius": 450 + 50, "area": 88},
            {"formula": "ZnO", "calcination_celsius": None, "area": 52 // 4},
        ],
    ),
    "high-yields": table(
        "List the entries of the attached screen that still stand and have a yield of at least 80%.",
        ("entry", "base", "yield_percent"),
        [(entry, base, share) for entry, _, base, _, share in log.SCREEN if share >= 80 and entry not in log.WITHDRAWN],
        "coupling-screen.pdf",
    ),
    "bath-temperatures": document(
        "From the attached log, give a JSON object that maps the letter of each series to its true temperature in °C.",
        log.BATH_CELSIUS,
        "hydrolysis-log.pdf",
    ),
}
