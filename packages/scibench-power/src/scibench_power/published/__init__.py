"""PE-Bench's own rules: formulas of the distance from a hidden reference design."""
