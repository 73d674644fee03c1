"""Announces the executors. Every command loads this module, so it imports no SDK."""

from scibench_core import Component, hookimpl


@hookimpl
def scibench_executors() -> list[Component]:
    return [
        _executor("docker", "Containers, on Docker or Podman", "DockerExecutor", sdk="docker"),
        _executor("e2b", "Virtual machines at the E2B service", "E2bExecutor", sdk="e2b"),
        _executor("dask", "The workers of a Dask cluster", "DaskExecutor", sdk="distributed"),
    ]


def _executor(name: str, summary: str, class_name: str, sdk: str) -> Component:
    return Component(name, summary, f"scibench_executors.{name}.executor:{class_name}", requires=(sdk,), extra=name)
