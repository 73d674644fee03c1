"""Agents that know power electronics. They get a `Task`, as any agent does: no card, no reference, no simulator."""
