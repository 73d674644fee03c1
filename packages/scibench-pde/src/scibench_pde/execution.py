"""Runs one solver file on one case in a fresh sandbox. Baselines and candidates alike come through here."""

import json
import math
import signal
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from pydantic import BaseModel

from scibench_core import Context, Execution, Limits, Sandbox, SandboxFileError
from scibench_pde.bundle import resource
from scibench_pde.failures import crash_class
from scibench_pde.geometry import Points
from scibench_pde.problem import Problem, Spec
from scibench_pde.runtimes import Installed

Fields = dict[str, Points]
"""The scored arrays by name: `u`, and whatever else the type scores."""

_LOG_CHARS = 3000
_MAX_REPORT_BYTES = 2**20


@dataclass(frozen=True)
class Answer:
    fields: Fields
    time_s: float
    cpu_s: float = 0
    peak_memory_bytes: int = 0
    solver_info: Mapping[str, Any] = field(default_factory=dict)
    loaded_library: bool = True
    compiled_a_form: bool = True
    log: str = ""


@dataclass(frozen=True)
class Crash:
    failure_class: str
    message: str
    time_s: float
    log: str
    """The end of its output, where a traceback's cause is."""


class _Report(BaseModel):
    solver_info: dict[str, Any] = {}
    loaded: bool = False
    compiled: bool = False
    failure_class: str | None = None
    message: str | None = None


def output_shapes(problem: Problem) -> dict[str, tuple[int, ...]]:
    grid = problem.grid.shape
    others = [each for each in problem.equation.fields[1:] if each.scored]
    return {"u": grid[1:], **{each.name: grid if each.vector else grid[1:] for each in others}}


@dataclass(frozen=True)
class Bench:
    """Where solvers run."""

    context: Context
    installed: Installed

    def run(self, files: Mapping[str, bytes], spec: Spec, problem: Problem, limits: Limits) -> Answer | Crash:
        """The sandbox's home, and so its compiler cache, starts empty."""
        shapes = output_shapes(problem)
        arrays = [f"{name}={','.join(map(str, shape))}" for name, shape in shapes.items()]
        ours = {"runner.py": resource("runner.py.txt").encode(), "case_spec.json": json.dumps(spec).encode()}
        with self.context.sandbox(self.installed.runtime) as sandbox:
            for name, content in {**files, **ours}.items():
                sandbox.write(name, content)
            ran = sandbox.run([self.installed.python, "runner.py", self.installed.runtime.name, *arrays], limits)
            return _outcome(sandbox, ran, shapes, limits)


def _outcome(sandbox: Sandbox, ran: Execution, shapes: Mapping[str, tuple[int, ...]], limits: Limits) -> Answer | Crash:
    time_s = max(ran.wall_s, ran.cpu_s)  # on one thread the first is larger; more threads gain nothing
    log = (ran.stdout[-_LOG_CHARS:] + ran.stderr)[-_LOG_CHARS:].strip()
    if ran.exceeded:
        return Crash("timeout" if ran.exceeded == "time" else ran.exceeded, _excess(ran, limits), time_s, log)
    try:
        report = _Report.model_validate_json(sandbox.read("report.json", _MAX_REPORT_BYTES))
        if report.message is not None:
            named = report.failure_class if report.failure_class in ("wrong_shape", "contract_error") else None
            return Crash(named or crash_class(report.message), report.message[:500], time_s, log)
        fields = _fields(sandbox, shapes)
    except (SandboxFileError, ValueError):
        return Crash("other", f"The solver's process {_ending(ran)} without a readable answer.", time_s, log)
    return Answer(
        fields, time_s, ran.cpu_s, ran.peak_memory_bytes, report.solver_info, report.loaded, report.compiled, log
    )


def _fields(sandbox: Sandbox, shapes: Mapping[str, tuple[int, ...]]) -> Fields:
    ends = np.cumsum([math.prod(shape) for shape in shapes.values()])
    flat = np.frombuffer(sandbox.read("answer.bin", 8 * int(ends[-1])), dtype="<f8")
    parts = np.split(flat, ends[:-1])
    return {name: part.reshape(shape) for (name, shape), part in zip(shapes.items(), parts, strict=True)}


def _excess(ran: Execution, limits: Limits) -> str:
    return {
        "time": f"The solver timed out after {limits.timeout_s:g} s.",
        "memory": f"The solver passed the memory limit of {limits.memory_bytes / 2**30:g} GiB.",
        "processes": f"The solver passed the limit of {limits.processes} processes and threads.",
        "output": f"The solver passed the output limit of {limits.output_bytes / 2**20:g} MiB.",
        "disk": f"The solver passed the disk limit of {limits.disk_bytes / 2**20:g} MiB.",
    }[str(ran.exceeded)]


def _ending(ran: Execution) -> str:
    with suppress(ValueError):
        return f"was ended by {signal.Signals(ran.exit_code - 128).name}"
    return f"exited with status {ran.exit_code}"
