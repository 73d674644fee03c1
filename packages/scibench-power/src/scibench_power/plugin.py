"""Announces the power suite. Every command loads this module, so it imports nothing heavy."""

from scibench_core import Component, hookimpl


@hookimpl
def scibench_task_sources() -> list[Component]:
    return [
        Component(
            "power", "Power-converter design: PE-Bench, and our own bank", "scibench_power.suite.source:PowerSource"
        )
    ]


@hookimpl
def scibench_scorers() -> list[Component]:
    return [
        Component("power/published", "PE-Bench's formula evaluator", "scibench_power.suite.scorers:PublishedScorer"),
        Component("power/strict", "Gates on a simulation of the circuit", "scibench_power.suite.scorers:StrictScorer"),
    ]
