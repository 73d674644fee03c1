"""Reads case files, and splits each case into what a solver sees and what only the oracle knows."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from scibench_core import InputError, parse, read_json_lines
from scibench_pde.equation import Equation
from scibench_pde.equation_types import installed_types
from scibench_pde.oracle.settings import Discretisation
from scibench_pde.problem import Data, Problem, Spec, components, read_problem, values
from scibench_pde.schema import EXACT_WORDS, MAX_TIME_STEPS, CaseRecord, Element, Mesh, Solver

_SECRET_KNOBS = ("manufactured_solution", "manufactured_u", "exact_solution")
_UNPUBLISHED_TYPES = ("cahn_hilliard", "hyperelasticity", "mixed_poisson")


@dataclass(frozen=True)
class PdeCase:
    record: CaseRecord
    spec: Spec
    """What a solver is given, built from allowed fields."""

    @property
    def type_name(self) -> str:
        return self.record.oracle_config.pde.type

    @property
    def equation_type(self) -> type[Equation]:
        return installed_types()[self.type_name]

    def problem(self, spec: Spec | None = None) -> Problem:
        """The problem that `spec` states; by default, the case's own."""
        spec = spec or self.spec
        sides = {kind: self._resolved(entries) for kind, entries in spec["bc"].items() if kind != "periodic"}
        return read_problem(spec | {"bc": spec["bc"] | sides}, self.equation_type)

    def _resolved(self, entries: Any) -> Any:
        if isinstance(entries, list):
            return list(map(self._resolved, entries))
        return entries | {"value": self.exact[0]} if entries["value"] in EXACT_WORDS and self.exact else entries

    @property
    def exact(self) -> list[Data] | None:
        """The manufactured solution: each field that is not derived."""
        given = self.record.oracle_config.pde.manufactured_solution
        if not given:
            return None
        dimension = len(self.record.oracle_config.output.grid.bbox) // 2
        fields = [field for field in self.equation_type.fields if not field.derived]
        if fields[0].name not in given:
            raise ValueError(f"manufactured_solution lacks {fields[0].name!r}")
        return [components(given.get(field.name, 0), dimension if field.vector else 1) for field in fields]

    @property
    def published_schemes(self) -> bool:
        """A case that the published oracle could not have solved has no published scheme to keep."""
        config = self.record.oracle_config
        ours = self.record.protocol == "strict" or config.bc.neumann or config.bc.robin or config.bc.laplacian
        foreign = self.type_name in _UNPUBLISHED_TYPES or not self.equation_type.__module__.startswith("scibench_pde.")
        return config.schemes == "published" if config.schemes else not (ours or foreign)

    @property
    def accuracy_multiplier(self) -> float:
        return self.record.evaluation_config.accuracy_tolerance or self.record.evaluation_config.tolerance

    @property
    def time_multiplier(self) -> float:
        return self.record.evaluation_config.time_tolerance or self.record.evaluation_config.tolerance

    @property
    def baseline(self) -> Discretisation:
        config, interval = self.record.oracle_config, self.problem().interval
        return self._discretisation(config.mesh, config.fem, config.oracle_solver, interval.step if interval else None)

    @property
    def reference(self) -> Discretisation | None:
        """The finer solve that the file names, if it names one."""
        config, step = self.record.oracle_config, self.baseline.time_step
        if not (finer := config.reference_config):
            return None
        solver = finer.oracle_solver if finer.oracle_solver.stabilization else config.oracle_solver
        settings = self._discretisation(
            finer.mesh or config.mesh, finer.fem or config.fem, solver, step and (finer.time.dt or step / 2)
        )
        return dataclasses.replace(settings, upwinding=0) if self.published_schemes and not step else settings

    def _discretisation(self, mesh: Mesh, element: Element, solver: Solver, step: float | None) -> Discretisation:
        least = 2 if any(field.up_to_a_constant for field in self.equation_type.fields) else 1
        hint = str(self.record.oracle_config.pde.pde_params.get("stabilization")).lower()
        return Discretisation(
            resolution=mesh.resolution,
            degree=max(least, element.degree_u or element.degree or 1),
            time_step=step,
            quadrilaterals=mesh.cell_type == "quadrilateral",
            upwinding=solver.upwind_parameter if (solver.stabilization or hint) == "supg" else 0.0,
            published=self.published_schemes,
        )


def read_cases(path: Path) -> Iterator[PdeCase]:
    places: dict[str, str] = {}
    for place, line in read_json_lines(path):
        case = read_case(line, place)
        if (first := places.setdefault(case.record.id, place)) != place:
            raise InputError(f"{place}: the id {case.record.id!r} is used twice ({first}).")
        yield case
    if not places:
        raise InputError(f"{path} holds no case.")


def read_case(line: object, place: str) -> PdeCase:
    record = parse(CaseRecord, line, place)
    case = PdeCase(record, _public_view(record, line))
    try:
        _check(case)
    except (ValueError, OverflowError) as error:
        raise InputError(f"{place}, case {record.id}: {error}.") from None
    return case


def _public_view(record: CaseRecord, line: Any) -> Spec:
    config = record.oracle_config
    return {
        "id": record.id,
        "pde_classification": record.pde_classification.as_given(),
        "pde": config.pde.model_dump(exclude_unset=True, exclude={"manufactured_solution"}),
        "domain": config.domain | {"type": str(config.domain.get("type")).strip().lower()},
        "bc": {
            # Solvers tell a lone condition from a list of them, so one that was given alone stays alone.
            kind: entries[0] if isinstance(entries, list) and _alone(line, kind) else entries
            for kind, entries in config.bc.as_given().items()
        },
        "output": config.output.as_given(),
        "evaluation_config": record.evaluation_config.as_given(),
        "agent_knobs": [knob.as_given() for knob in record.agent_knobs if knob.name not in _SECRET_KNOBS],
    }


def _alone(line: Any, kind: str) -> bool:
    for key in ("oracle_config", "bc", kind):
        line = next(value for name, value in line.items() if name.strip().lower() == key)
    return not isinstance(line, list)


def _check(case: PdeCase) -> None:
    problem = case.problem()
    for kind in case.spec["bc"]:
        if kind not in problem.equation.conditions:
            raise ValueError(f"a {case.type_name} case takes {' or '.join(problem.equation.conditions)}, not {kind}")
    for settings in filter(None, (case.baseline, case.reference)):
        if settings.time_step and problem.duration / settings.time_step > MAX_TIME_STEPS:
            raise ValueError(f"more time steps than the limit of {MAX_TIME_STEPS}")
    axes = [*problem.periodic_axes, *(condition.plane[0] for condition in problem.conditions if condition.plane)]
    if any(axis >= problem.domain.dimension for axis in axes):
        raise ValueError("a boundary condition names z in two dimensions")
    if problem.periodic_axes and not problem.domain.is_box:
        raise ValueError("only a box can be periodic")
    stride = (slice(None), *(slice(None, None, 1 + count // 200) for count in problem.grid.shape[1:]))
    inside = problem.grid[stride][:, problem.domain.depth(problem.grid[stride]) > 0]
    if not inside.size:
        raise ValueError("no point of the output grid is inside the domain")
    some = inside[:, :: 1 + inside.shape[1] // 50]
    for data in (problem.source, problem.initial, *(case.exact or ())):
        if not np.isfinite(values(data, some, problem.end_time)).any():
            raise ValueError(f"{list(data)} has no finite value inside the domain")
    for condition in problem.conditions:
        values(condition.value, some)
