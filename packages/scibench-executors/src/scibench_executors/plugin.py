"""Announces the executors. Every command loads this module, so it imports no SDK."""

from scibench_core import Component, hookimpl


@hookimpl
def scibench_executors() -> list[Component]:
    return []
