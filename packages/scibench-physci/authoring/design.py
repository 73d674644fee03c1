"""Questions on planning an experiment: three plans with rubrics and two computed choices in each discipline."""

import math

from authoring.forms import essay, figures, short

PHYSICS = {
    "pendulum-plan": essay(
        "Plan a measurement of g to 0.2% with a string, a bob whose centre of mass is not known, a metre rule and a "
        "stopwatch. Say what you vary, how you analyse the data, and how you limit the main errors.",
        "Time about 50 oscillations, several times, at each of several lengths measured to a fixed mark on the bob. "
        "Keep the amplitude below about 5 degrees. Fit T² against length: the slope is 4π²/g, and the unknown offset "
        "of the centre of mass changes only the intercept. Take the uncertainty of g from that of the slope.",
        (0.25, "Times many oscillations together to dilute the reaction time"),
        (0.3, "Varies the length and takes g from the slope of T² against length, or from differences"),
        (0.25, "Explains that this removes the unknown position of the centre of mass"),
        (0.2, "Keeps the amplitude small, or corrects for it"),
    ),
    "low-resistance-plan": essay(
        "Plan a measurement of the resistance of a metal strip of about 1 mΩ to 1%. The leads and contacts have about "
        "0.1 Ω, and the junctions give microvolts of thermal voltage.",
        "Use four terminals: drive a known current through the outer pair and read the voltage on a separate inner "
        "pair with a high-impedance meter, so that lead and contact resistances drop out. Reverse the current and take "
        "half the difference of the readings, which cancels thermal voltages. Check for self-heating by repeating at "
        "several currents and confirming that V is proportional to I.",
        (0.4, "Uses separate current and voltage contacts (four terminals)"),
        (0.35, "Reverses the current, or uses AC with lock-in detection, to cancel thermal voltages"),
        (0.25, "Limits or checks for self-heating"),
    ),
    "attenuation-plan": essay(
        "Plan a measurement of the linear attenuation coefficient of lead for 662 keV photons, with a caesium-137 "
        "source, lead sheets and a scintillation spectrometer.",
        "Collimate the beam and keep the geometry fixed. Count only the 662 keV photopeak, so that scattered photons "
        "are left out. Measure the background without the source and subtract it. Record the rate behind several "
        "measured thicknesses, each long enough for a small Poisson error, and fit the logarithm of the net rate "
        "against thickness: the slope is minus the coefficient.",
        (0.25, "Rejects scattered photons by collimation or a window on the photopeak"),
        (0.25, "Measures and subtracts the background"),
        (0.3, "Fits the exponential fall of the rate over several thicknesses"),
        (0.2, "Chooses counting times with Poisson statistics in mind"),
    ),
    "counting-time": short(
        "A source is expected to add 5.0 counts/s to a background of 20 counts/s. You will count with and without the "
        "source for equal times. How long must each count last, in s, for a standard error of 2.0% in the net rate?",
        f"{(25 + 20) / (0.02 * 5) ** 2:.0f} s",
        tolerance=0.01,
    ),
    "grating-width": short(
        "You need to resolve lines at 589.00 nm and 589.59 nm in second order, by Rayleigh's criterion, with a grating "
        "of 300 lines per mm. What is the least width that you must illuminate, in mm?",
        f"{figures(589.295 / 0.59 / 2 / 300)} mm",
        tolerance=0.01,
    ),
}

CHEMISTRY = {
    "rate-law-plan": essay(
        "A and B react in solution to give a coloured product; neither reactant absorbs visible light. Plan "
        "experiments to find the order in each reactant and the rate constant.",
        "Follow the product's absorbance at its maximum, and convert it to concentration with a Beer-Lambert "
        "calibration. Hold the temperature constant. Measure initial rates while varying the concentration of one "
        "reactant at a time. The slopes of log rate against log concentration are the orders, and the rate constant is "
        "the rate divided by the concentrations raised to those orders.",
        (0.25, "Follows absorbance over time and relates it to concentration"),
        (0.3, "Varies one reactant at a time, by initial rates or a large excess"),
        (0.25, "Says how the orders and the rate constant follow from the data"),
        (0.2, "Holds the temperature constant"),
    ),
    "matrix-plan": essay(
        "Plan a determination of lead in a brine by atomic absorption. The salt suppresses the signal by an unknown "
        "factor, and no lead-free brine is available.",
        "Use standard additions. Spike equal portions of the brine with increasing known amounts of lead, one with "
        "none, and dilute all to the same volume. Stay in the linear range and correct for the reagent blank and "
        "background absorption. Fit signal against added concentration: the magnitude of the intercept on the "
        "concentration axis, times the dilution factor, is the lead in the brine.",
        (0.35, "Chooses standard additions"),
        (0.2, "Keeps the amount of brine and the final volume equal across portions"),
        (0.25, "Obtains the concentration by extrapolating the line to zero signal"),
        (0.2, "Corrects for a blank or for background absorption"),
    ),
    "separation-plan": essay(
        "Plan the separation of benzoic acid, 4-chloroaniline and naphthalene, dissolved together in diethyl ether, "
        "without chromatography. Recover each as a solid.",
        "Extract with dilute hydrochloric acid, which takes the aniline into water as its salt; make that extract "
        "basic and collect the amine. Extract the ether with aqueous sodium hydrogen carbonate or hydroxide, which "
        "takes the acid as benzoate; acidify and filter off benzoic acid. Dry and evaporate the ether to leave "
        "naphthalene.",
        (0.25, "Extracts the amine with aqueous acid"),
        (0.25, "Extracts benzoic acid with aqueous base"),
        (0.3, "Recovers both by reversing the pH of their extracts"),
        (0.2, "Recovers naphthalene by evaporating the ether"),
    ),
    "buffer-recipe": short(
        "You need a buffer of pH 5.00 from 250 mL of 0.200 M acetic acid (pKa 4.76). What volume of 1.00 M NaOH must "
        "you add, in mL? Take activities as concentrations.",
        f"{figures(50 / (1 + 10 ** (4.76 - 5.00)))} mL",
        tolerance=0.01,
    ),
    "extraction-count": short(
        "A solute has a partition coefficient of 4.0 between ether and water. You will extract 100 mL of its aqueous "
        "solution with fresh 25 mL portions of ether. How many extractions are needed to remove at least 99% of it?",
        math.ceil(math.log(0.01) / math.log(100 / (100 + 4.0 * 25))),
    ),
}
