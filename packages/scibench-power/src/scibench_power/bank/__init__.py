"""Generates strict tasks, each with a reference that has passed or a conflict that is proved."""
