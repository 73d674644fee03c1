"""From `--simulator-mode` to a simulator. There is no fallback: the one named is the one used."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from scibench_core import Diagnosis, InputError, ScibenchError
from scibench_power.simulators import Builtin, Simulator
from scibench_power.simulators.ngspice import Ngspice
from scibench_power.simulators.plecs import Plecs
from scibench_power.simulators.plecs_mcp import ARGUMENTS, COMMAND, McpLink
from scibench_power.simulators.plecs_rpc import RpcLink


def physical_simulator(mode: str, plecs_models: Path | None) -> Simulator:
    if mode == "stub":
        raise InputError("--simulator-mode stub names the published formulas, which cannot judge a strict task.")
    if mode in ("auto", "builtin"):
        return Builtin()
    if mode == "ngspice":
        return Ngspice()
    by_bridge = mode == "mcp" or (mode != "xmlrpc" and any(map(os.environ.get, (COMMAND, ARGUMENTS))))
    return _plecs(by_bridge, plecs_models, tuple(item for item in os.environ.items() if "PLECS" in item[0]))


@cache
def _plecs(by_bridge: bool, models: Path | None, settings: object) -> Simulator:
    """The tools and the scorer share one client for each setting, since PLECS takes one call at a time."""
    return Plecs(McpLink() if by_bridge else RpcLink(), models)


def diagnoses(plecs_models: Path | None) -> Iterator[Diagnosis]:
    for mode in ("builtin", "ngspice", "plecs"):
        ready, detail = False, "Set SCIBENCH_PLECS_MODELS to a folder of models; see docs/power-simulators.md."
        if mode != "plecs" or plecs_models:
            try:
                ready, detail = True, physical_simulator(mode, plecs_models).probe()
            except ScibenchError as error:
                detail = str(error)
        yield Diagnosis(subject=f"power simulator {mode}", ready=ready, detail=detail)
