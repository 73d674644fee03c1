"""Questions that need only their own text."""

import math

from scipy.constants import R, c, e, h, m_e, physical_constants

from authoring.forms import essay, figures, short

_FARADAY = physical_constants["Faraday constant"][0]
_KA, _MOLAR = 1.4e-3, 0.0100

PHYSICS = {
    "muon-range": short(
        "A muon (rest energy 105.7 MeV, mean life 2.197 µs) has a kinetic energy of 400 MeV. How far does it travel in "
        "the laboratory in one mean life, in km?",
        f"{figures(math.sqrt((1 + 400 / 105.7) ** 2 - 1) * c * 2.197e-6 / 1e3)} km",
        tolerance=0.01,
    ),
    "well-photon": short(
        "An electron in an infinite square well 1.20 nm wide drops from n = 3 to n = 2. What is the wavelength of the "
        "photon, in nm?",
        f"{figures(h * c / (5 * h**2 / (8 * m_e * 1.2e-9**2)) * 1e9)} nm",
        tolerance=0.01,
    ),
    "mixing-entropy": short(
        "1.00 kg of water at 10.0 °C is mixed with 1.00 kg at 90.0 °C in an insulated vessel. The specific heat is "
        "4186 J/(kg K). What is the total change of entropy, in J/K?",
        f"{figures(4186 * math.log(323.15**2 / (283.15 * 363.15)))} J/K",
        tolerance=0.02,
    ),
    "rolling-sphere": short(
        "A uniform solid sphere rolls from rest, without slipping, down a slope of height h in gravity g. Give its "
        "final speed in terms of g and h.",
        r"$\sqrt{10 g h / 7}$",
    ),
    "cyclotron-radius": short(
        "An electron is accelerated from rest through 500 V and enters a field of 2.00 mT at right angles. What is the "
        "radius of its orbit, in cm?",
        f"{figures(math.sqrt(2 * m_e * 500 / e) / 2e-3 * 100)} cm",
        tolerance=0.01,
    ),
    "dielectric": short(
        "A charged capacitor is disconnected, and then filled with a dielectric. Which quantity stays the same?\n"
        "(A) the voltage\n(B) the stored energy\n(C) the free charge\n(D) the electric field",
        "C",
    ),
    "coupled-spins": short(
        "Angular momenta j1 = 3/2 and j2 = 1 are coupled. List, in any order, all values of the total quantum number "
        "j.",
        "1/2, 3/2, 5/2",
    ),
    "hydrogen-heat-capacity": essay(
        "The molar heat capacity at constant volume of hydrogen gas is near 3R/2 at 50 K and near 5R/2 at 300 K, and "
        "it rises again above 1000 K. Explain why.",
        "Translation gives R/2 for each of three directions at all these temperatures. Rotation and vibration are "
        "quantised, and a mode stays frozen while kT is well below its level spacing. The two rotations become active "
        "around 100 K and add R. The vibrational spacing corresponds to about 6000 K, so vibration, worth a further R, "
        "begins to contribute only above 1000 K.",
        (0.25, "Attributes 3R/2 to the three translations"),
        (0.3, "Says that quantised modes are frozen while kT is below their spacing"),
        (0.25, "Attributes the next R to two rotations"),
        (0.2, "Attributes the rise above 1000 K to vibration"),
    ),
}

CHEMISTRY = {
    "weak-acid": short(
        "What is the pH of 0.0100 M chloroacetic acid (Ka = 1.4e-3), to two decimal places? Take activities as "
        "concentrations.",
        f"{-math.log10((-_KA + math.sqrt(_KA**2 + 4 * _KA * _MOLAR)) / 2):.2f}",
        tolerance=0.005,
    ),
    "cell-potential": short(
        "A Daniell cell (standard potential 1.100 V) at 298.15 K has 1.00 M Zn2+ and 1.00e-4 M Cu2+. What is its "
        "potential, in V?",
        f"{1.100 - R * 298.15 / (2 * _FARADAY) * math.log(1e4):.3f} V",
        tolerance=0.003,
    ),
    "boiling-point": short(
        "A liquid boils at 78.4 °C under 101.3 kPa. Its enthalpy of vaporisation is constant at 38.6 kJ/mol. At what "
        "temperature does it boil under 40.0 kPa, in °C?",
        f"{1 / (1 / 351.55 - R / 38.6e3 * math.log(40 / 101.3)) - 273.15:.1f} °C",
        tolerance=0.01,
    ),
    "combustion-analysis": short(
        f"Burning 1.000 g of a compound of C, H and O gives {4 * 44.009 / 88.106:.3f} g of CO2 and "
        f"{4 * 18.015 / 88.106:.3f} g of H2O. Its molar mass is about 88 g/mol. What is its molecular formula?",
        "C4H8O2",
    ),
    "steady-state": short(
        "A forms I with rate constant k_1; I returns to A with k_2, or goes on to P with k_3. Every step is first "
        "order. With I in a steady state, give the effective first-order rate constant for forming P in terms of k_1, "
        "k_2 and k_3.",
        r"$\frac{k_1 k_3}{k_2 + k_3}$",
    ),
    "unpaired-electrons": short("How many unpaired electrons does the high-spin ion [CoF6]3- have?", 4),
    "ionisation-order": short(
        "Rank B, Be, N and O by increasing first ionisation energy, using their symbols.", "B < Be < O < N"
    ),
    "substitution": essay(
        "2-Bromo-2-methylpropane reacts with water far faster than bromomethane does, yet with iodide in acetone the "
        "order is reversed. Explain both observations.",
        "In water the tertiary bromide reacts by SN1: it ionises to a tertiary carbocation, stabilised by its alkyl "
        "groups and by the polar protic solvent, whereas a methyl cation is far too unstable. Iodide in acetone reacts "
        "by SN2, a single step of backside attack, which three methyl groups block and which is unhindered in "
        "bromomethane.",
        (0.25, "Assigns the tertiary bromide's reaction with water to SN1"),
        (0.25, "Cites the stability of the tertiary carbocation against the methyl cation"),
        (0.25, "Assigns the reaction with iodide in acetone to SN2"),
        (0.25, "Cites steric hindrance to backside attack at the tertiary carbon"),
    ),
}
