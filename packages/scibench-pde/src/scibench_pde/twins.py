"""A case's hidden twin: the same problem with other forcing, which only a solver can answer."""

import dataclasses
import math
from collections.abc import Iterator
from random import Random

import numpy as np

from scibench_core import HarnessError
from scibench_pde.bundle import oracle_solver
from scibench_pde.calibration import Gates
from scibench_pde.cases import PdeCase
from scibench_pde.equation import Term
from scibench_pde.execution import Bench, Fields
from scibench_pde.geometry import Points
from scibench_pde.measures import as_scored, masked, relative_error, surely_inside
from scibench_pde.oracle.settings import Discretisation
from scibench_pde.oracles import OracleRun, affordable
from scibench_pde.problem import Problem, Spec
from scibench_pde.random_fields import RandomFields, short
from scibench_pde.repairs import USUAL_MULTIPLIER, with_boundary_values
from scibench_pde.symbolic import Manufactured, written

TARGET_FLOOR = 0.01
"""The twin asks whether the code solves the equation; the shown case has asked how well. Below this, a correct
solver could fail on a corner or a curve that the shown case's data happen to spare it."""
_TARGET_CAP = 0.1
_MARGIN = 3
"""No shortcut may come within this multiple of the target, and the baseline must be as far inside it."""
_DRAWS = 8
_THIN_LAYER = 0.1
"""Of the domain's size."""
_NARROWING = 2.5
"""A bump this much narrower than its distance from the boundary is 0.2% of its height there."""
_HIDDEN_SHARE = 7
"""In targets: how much of a matched twin's solution its boundary formula leaves out."""


def make_twin(case: PdeCase, shown: Gates, shown_answer: Fields, seed: int, bench: Bench) -> Gates:
    """The first draw that the oracle solves well, and that no shortcut answers."""
    floor = min(max(shown.target_error, TARGET_FLOOR), _TARGET_CAP)
    random, rejections = Random(seed), []
    for draw in range(_DRAWS):
        spec = draw_spec(case, shown.baseline.spec, random, floor, draw)
        try:
            twin = _calibrated(case, spec, shown, floor, bench)
        except HarnessError as error:
            if error.code != "oracle":
                raise
            rejections.append(str(error))
            continue
        nearest = min(_distance(shortcut, twin.reference["u"]) for shortcut in _shortcuts(twin, shown_answer))
        if _MARGIN * twin.baseline_error <= twin.target_error and nearest > _MARGIN * twin.target_error:
            return twin
        rejections.append(f"The baseline's error was {twin.baseline_error:.2g}, and a shortcut's {nearest:.2g}.")
    raise HarnessError(f"No fair twin was found in {_DRAWS} draws. {rejections[-1]}", code="twin")


def finest_length(problem: Problem) -> float:
    """About the width of the twin's narrowest feature."""
    clearance = 0.8 * RandomFields(problem, Random(0)).clearance
    return min(clearance / (_NARROWING if _forms_layers(problem) else 1), problem.domain.size / 6)


def draw_spec(case: PdeCase, spec: Spec, random: Random, floor: float, draw: int = 0) -> Spec:
    """Each later draw has weaker boundary data, so that more of the solution is the answer to the source."""
    problem = case.problem(spec)
    fields = RandomFields(problem, random)
    amplitude = problem.equation.amplitude(problem.domain.size, problem.duration) * 0.85**draw
    background = fields.scaled(fields.shaped(fields.waves) * fields.swell(), amplitude * 0.7**draw)
    frame = _solution(problem, background)
    if _forms_layers(problem):
        share = min(_HIDDEN_SHARE * floor * 1.4**draw, 3)
        initial = _solution(problem, background + _hidden_part(fields, background, share))
        source = initial.source()
    else:
        initial, source = frame, _free_source(problem, fields, amplitude)
    data = {"source_term": written(source)}
    for order, key in enumerate(("initial_condition", "initial_velocity")[: problem.time_order]):
        data[key] = written(initial.initial(order))
    # A flux on the whole boundary has no one normal, so it gets the background's own values.
    values = [
        written(frame.boundary_value(each) if each.plane or each.kind == "laplacian" else background)
        for each in problem.conditions
    ]
    return with_boundary_values(spec | {"pde": spec["pde"] | data}, values)


def _solution(problem: Problem, u: Term) -> Manufactured:
    """With any further field, such as a pressure, zero."""
    others = [field for field in problem.equation.fields[1:] if not field.derived]
    return Manufactured(problem, [u, *(("0",) * (problem.domain.dimension if each.vector else 1) for each in others)])


def _forms_layers(problem: Problem) -> bool:
    """Whether arbitrary data would make the twin harder than a smooth case."""
    width = problem.equation.layer_width(problem.domain.size, problem.duration)
    return bool(problem.conditions) and width < _THIN_LAYER * problem.domain.size


def _hidden_part(fields: RandomFields, background: Term, share: float) -> Term:
    """Bumps that the boundary does not show. With the source matched to them, no layer forms."""
    bumps = fields.shaped(lambda: fields.bumps(_NARROWING)) * (0.25 + 0.75 * fields.ramp() ** 2)
    return bumps * short(share * fields.norm(background) / fields.norm(bumps))


def _free_source(problem: Problem, fields: RandomFields, amplitude: float) -> Term:
    """Unrelated to the boundary data, so that the solution has no closed form; as strong as it takes to matter."""
    walled = problem.conditions and not problem.periodic_axes
    shape = fields.shaped((lambda: fields.bumps(1)) if walled else fields.waves)
    probe = 1e-3 * amplitude * shape
    stiffness = fields.norm(_solution(problem, probe).operator()) / fields.norm(probe)
    inertia = math.factorial(problem.time_order + 1) / problem.duration**problem.time_order if problem.interval else 0
    return short(amplitude * (0.5 * stiffness + inertia)) * shape * fields.ramp()


def _calibrated(case: PdeCase, spec: Spec, shown: Gates, floor: float, bench: Bench) -> Gates:
    problem = case.problem(spec)
    baseline = OracleRun(shown.baseline.solver, spec, problem)
    finer = OracleRun(oracle_solver(case.equation_type, _reference_settings(case, problem)), spec, problem)
    reference = masked(finer.fresh(bench).fields, surely_inside(problem.domain, problem.grid))
    answer = baseline.fresh(bench)
    error = relative_error(answer.fields, reference)
    target = max(floor, min(USUAL_MULTIPLIER * error, _TARGET_CAP))
    return Gates(baseline, reference, error, max(answer.time_s, shown.baseline_time_s), target, shown.time_multiplier)


def _reference_settings(case: PdeCase, problem: Problem) -> Discretisation:
    """Far more accurate than the floor, and never the baseline's own, so that their agreement means something."""
    own = case.baseline
    if problem.domain.dimension == 3:
        degree, resolution = 2, 11 + (own.resolution == 11)
    else:
        wanted = max(32 / problem.domain.size, 2 / finest_length(problem), min(own.resolution * own.degree / 3, 64))
        degree, resolution = 3, math.ceil(wanted) + (own.resolution == math.ceil(wanted))
    step = own.time_step and min(own.time_step * 0.7, problem.duration / 24)
    settings = dataclasses.replace(
        own, resolution=resolution, degree=degree, time_step=step, upwinding=own.upwinding / degree, published=False
    )
    return affordable(problem, settings)


def _shortcuts(twin: Gates, shown_answer: Fields) -> Iterator[Points]:
    """What can be had without solving. Zeros are a multiple of any of them."""
    problem = twin.baseline.problem
    yield shown_answer["u"]
    yield as_scored(problem, problem.source)
    yield from (as_scored(problem, condition.value) for condition in problem.conditions)
    yield from (as_scored(problem, data, problem.start_time) for data in (problem.initial, problem.initial_rate))


def _distance(shortcut: Points, reference: Points) -> float:
    """The error of its best-fitting multiple."""
    kept = np.isfinite(reference)
    guess, wanted = np.nan_to_num(shortcut[kept], posinf=0, neginf=0), reference[kept]
    multiple = guess @ wanted / (guess @ guess) if guess @ guess else 0
    return relative_error({"u": multiple * guess}, {"u": wanted})
