"""Questions answered by a program. The reference is one too, so its answer is computed when it is graded."""

from authoring.forms import program

PHYSICS = {
    "large-swing": program(
        "Print the period in seconds, to four decimals, of a simple pendulum of length 1.5 m released from rest at 120 "
        "degrees from the downward vertical. Take a rigid rod and g = 9.81 m/s².",
        """
        import numpy as np
        from scipy.special import ellipk

        print(f"{4 * np.sqrt(1.5 / 9.81) * ellipk(np.sin(np.radians(60)) ** 2):.4f}")
        """,
    ),
    "drag-range": program(
        "A ball leaves level ground at 40 m/s and 35 degrees above the horizontal. Besides gravity (9.81 m/s²) it has "
        "a drag acceleration of -k|v|v, with k = 0.012 per metre. Print its range in metres, to two decimals.",
        """
        import numpy as np
        from scipy.integrate import solve_ivp

        def motion(t, state):
            drag = 0.012 * np.hypot(*state[2:])
            return [*state[2:], -drag * state[2], -9.81 - drag * state[3]]

        def height(t, state):
            return state[1]

        height.terminal, height.direction = True, -1
        start = [0, 0, 40 * np.cos(np.radians(35)), 40 * np.sin(np.radians(35))]
        print(f"{solve_ivp(motion, (0, 20), start, events=height, rtol=1e-10, atol=1e-10).y[0, -1]:.2f}")
        """,
    ),
    "quartic-levels": program(
        "Print the three lowest eigenvalues of H = p²/2 + x⁴, with ħ = 1, one on each line, to four decimals.",
        """
        import numpy as np

        lowering = np.diag(np.sqrt(np.arange(1, 120)), 1)
        x, ip = (lowering + lowering.T) / 2, lowering - lowering.T
        for energy in np.linalg.eigvalsh(-ip @ ip / 2 + np.linalg.matrix_power(x, 4))[:3]:
            print(f"{energy:.4f}")
        """,
    ),
    "heisenberg-ring": program(
        "Print the ground-state energy, to four decimals, of a ring of eight spins 1/2 with H = sum of S_i · S_(i+1), "
        "where S is half the vector of Pauli matrices.",
        """
        import numpy as np

        hamiltonian = np.zeros((256, 256))
        for state in range(256):
            for site in range(8):
                pair = 1 << site | 1 << (site + 1) % 8
                aligned = state & pair in (0, pair)
                hamiltonian[state, state] += 0.25 if aligned else -0.25
                hamiltonian[state ^ pair, state] += 0 if aligned else 0.5
        print(f"{np.linalg.eigvalsh(hamiltonian)[0]:.4f}")
        """,
    ),
    "visible-share": program(
        "Print the share of a black body's radiant power at 3200 K that lies between 380 nm and 750 nm, as a fraction "
        "to five decimals.",
        """
        import math

        from scipy.constants import c, h, k
        from scipy.integrate import quad

        low, high = (h * c / (metres * k * 3200) for metres in (750e-9, 380e-9))
        print(f"{15 / math.pi**4 * quad(lambda x: x**3 / math.expm1(x), low, high)[0]:.5f}")
        """,
    ),
}

CHEMISTRY = {
    "phosphate-ph": program(
        "Print the pH, to three decimals, of 1.0 mmol/L NaH2PO4 in water. Use pKa values of 2.15, 7.20 and 12.35 and "
        "pKw = 14.00, and take activities as concentrations.",
        """
        import numpy as np
        from scipy.optimize import brentq

        def net_charge(ph):
            forms = np.cumprod([1, *(10 ** (ph - pka) for pka in (2.15, 7.20, 12.35))])
            return 1e-3 + 10**-ph - 10 ** (ph - 14) - 1e-3 * (forms @ np.arange(4)) / forms.sum()

        print(f"{brentq(net_charge, 0, 14):.3f}")
        """,
    ),
    "huckel-naphthalene": program(
        "In Hückel theory the total π energy of naphthalene is 10α + xβ. Print x to four decimals.",
        """
        import numpy as np

        bonds = np.zeros((10, 10))
        for first, second in [*((atom, (atom + 1) % 10) for atom in range(10)), (0, 5)]:
            bonds[first, second] = bonds[second, first] = 1
        print(f"{2 * np.linalg.eigvalsh(bonds)[5:].sum():.4f}")
        """,
    ),
    "real-gas-volume": program(
        "Print the molar volume in L/mol, to four decimals, of carbon dioxide at 320 K and 60 bar, from the van der "
        "Waals equation with a = 3.640 L² bar/mol² and b = 0.04267 L/mol.",
        """
        import numpy as np

        a, b, pressure, rt = 3.640, 0.04267, 60, 0.0831446 * 320
        roots = np.roots([pressure, -(pressure * b + rt), a, -a * b])
        print(f"{roots[abs(roots.imag) < 1e-9].real.max():.4f}")
        """,
    ),
    "intermediate-peak": program(
        "A forms B at the rate 0.30[A] per second, and B is consumed as d[B]/dt = -0.80[B]², with concentrations in "
        "mol/L. At first [A] = 1.0 and [B] = 0. Print the highest [B] that is reached, to four decimals.",
        """
        import numpy as np
        from scipy.integrate import solve_ivp

        def rate(t, b):
            return 0.30 * np.exp(-0.30 * t) - 0.80 * b**2

        solution = solve_ivp(rate, (0, 30), [0], events=lambda t, b: rate(t, b[0]), rtol=1e-10, atol=1e-12)
        print(f"{solution.y_events[0][0, 0]:.4f}")
        """,
    ),
    "balance-redox": program(
        "Balance KMnO4 + HCl -> KCl + MnCl2 + H2O + Cl2 by linear algebra. Print the six smallest whole coefficients "
        "in that order, on one line, separated by spaces.",
        """
        import sympy

        # Rows: K, Mn, O, H, Cl.
        atoms = [[1, 0, -1, 0, 0, 0], [1, 0, 0, -1, 0, 0], [4, 0, 0, 0, -1, 0]]
        atoms += [[0, 1, 0, 0, -2, 0], [0, 1, -1, -2, 0, -2]]
        solution = sympy.Matrix(atoms).nullspace()[0]
        print(*solution * sympy.ilcm(*(share.q for share in solution)))
        """,
    ),
}
