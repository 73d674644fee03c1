"""Our protocol: the circuit is built from the candidate's parts, simulated, and judged by gates."""
