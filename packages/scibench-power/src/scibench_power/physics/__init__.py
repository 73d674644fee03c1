"""Circuits as plain numbers in SI units, and their mathematics. Nothing here knows of tasks or parts."""
