"""The published C++ contract: a program that is given the case's JSON file and an output folder."""

import json
import re
import threading
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from string import Template

import click

from scibench_core import Context, HarnessError, InputError, Limits, Runtime, digest
from scibench_pde.cases import PdeCase
from scibench_pde.equation import Equation
from scibench_pde.execution import Answer, Crash, ending, log_of, output_shapes, over_a_limit, time_of
from scibench_pde.failures import cpp_crash_class
from scibench_pde.libraries.base import Release, SolverLibrary
from scibench_pde.libraries.dealii import answers, baseline, installation
from scibench_pde.libraries.dealii.compiler import Compiler, Program, compiling_limits
from scibench_pde.libraries.dealii.toolchain import BINARY, SOURCE, Toolchain, configuring
from scibench_pde.oracle.settings import Discretisation
from scibench_pde.problem import Problem, Spec
from scibench_pde.resources import resource

_TYPES = (
    "biharmonic convection_diffusion heat helmholtz linear_elasticity mixed_poisson navier_stokes poisson "
    "reaction_diffusion stokes wave"
).split()
_BOXES = ("unit_square", "unit_cube", "periodic_square")
_SHOWN_SETTINGS = ("mesh", "fem", "oracle_solver", "reference_config")
_MOST_UNKNOWNS = {(2, True): 400_000, (2, False): 200_000, (3, True): 150_000, (3, False): 100_000}
"""By dimension, and by whether there is one field. UMFPACK, which is deal.II's own, needs more than MUMPS does."""
_MOST_UNKNOWN_STEPS = 8_000_000
_WRAPPING = re.compile(rb"\A(?:\xef\xbb\xbf)?\s*(?P<fence>```+[^\n]*\n)?\s*(?:(?:cpp|c\+\+|cc|cxx)[ \t\r]*\n)?", re.I)
_START = (
    f'mkdir {answers.FOLDER} && chmod +x {BINARY} && exec ./{BINARY} "$PWD/case_spec.json" "$PWD/{answers.FOLDER}" "$@"'
)
_REMEMBERED_BUILDS = 256
"""More than there are attempts under way, so that timing again and the twin cost no compile."""


@dataclass
class _Build:
    lock: threading.Lock = field(default_factory=threading.Lock)
    outcome: Program | Crash | None = None


class Dealii(SolverLibrary):
    name = "dealii"
    title = "deal.II"
    language = "cpp"
    filename = SOURCE
    entry_point = re.compile(r"\b(?:int|auto)\s+main\s*\(")

    def __init__(self, named: Path | None = None, image: str | None = None) -> None:
        super().__init__(named, image)
        self._toolchains: dict[str, Toolchain] = {}
        self._builds = lru_cache(_REMEMBERED_BUILDS)(lambda _key: _Build())
        self._builds_lock = threading.Lock()

    @classmethod
    def environment(cls) -> dict[str, str]:
        return {
            "DEAL_II_NUM_THREADS": "1",
            # Open MPI 4 otherwise starts a daemon for a lone process, and looks for networks.
            "OMPI_MCA_ess_singleton_isolated": "1",
            "OMPI_MCA_btl": "self",
            "OMPI_MCA_pml": "ob1",
            "UCX_TLS": "self",
            "UCX_LOG_LEVEL": "fatal",
        }

    @classmethod
    def locate(cls, named: str | None = None) -> Runtime:
        return installation.located(named)

    @classmethod
    def found(cls) -> str | None:
        try:
            tools = installation.toolchain(None)
        except InputError:
            return None
        made = (installation.header_folder(tools) / "checksum").exists()
        return f"{tools.version} at {tools.prefix}, {'with its' if made else 'with no'} precompiled header"

    @classmethod
    def install(cls) -> str:
        from scibench_core.testing import scripted_context  # a context with nothing but the default executor

        installation.with_header(None)
        cls()._built(scripted_context(), baseline.generic(), compiling_limits(0))
        return str(installation.toolchain(None).prefix)

    def probe(self, context: Context) -> Release:
        """A machine has asked CMake already, and an image is asked now."""
        with context.sandbox(self.runtime) as sandbox:
            known = sandbox.run(["sh", "-c", f'printf %s "${installation.TOOLCHAIN_VARIABLE}"'], Limits()).stdout
            if known:
                tools = Toolchain.model_validate_json(known)
            else:
                ran = sandbox.run(configuring(), Limits())
                tools = Toolchain.read(self.image or "The runtime", ran.ok, ran.stdout, ran.stderr)
        self._toolchains[context.machine] = tools
        return Release(tools.version, digest(tools.identity, self.environment())[:12])

    @classmethod
    def unsupported(cls, case: PdeCase) -> str | None:
        if case.type_name not in _TYPES or not case.equation_type.__module__.startswith("scibench_pde."):
            return f"There is no deal.II baseline for the type {case.type_name}."
        if (domain := case.spec["domain"]["type"]) not in _BOXES:
            return f"There is no deal.II baseline on the domain {domain}."
        return None

    @classmethod
    def most_unknowns(cls, problem: Problem, settings: Discretisation) -> int:
        steps = problem.duration / settings.time_step if settings.time_step else 1
        most = _MOST_UNKNOWNS[problem.domain.dimension, len(problem.equation.fields) == 1]
        return int(min(most, _MOST_UNKNOWN_STEPS / steps))

    @classmethod
    def guide(cls) -> str:
        """An agent is offered the baseline's way with formulae, since that sets the time limit."""
        return Template(super().guide()).substitute(formula=resource("dealii/formula.h").strip())

    @classmethod
    def output_name(cls, field: str) -> str:
        return answers.binary_name(field)

    def shown(self, case: PdeCase, spec: Spec) -> Spec:
        """As published: `oracle_config`, less the manufactured solution."""
        given = case.record.oracle_config.as_given()
        problem = {key: spec[key] for key in ("pde", "domain", "bc", "output")}
        return problem | {key: given[key] for key in _SHOWN_SETTINGS if key in given}

    def oracle(self, equation_type: type[Equation], settings: Discretisation, corrections: Spec | None = None) -> str:
        return baseline.solver(settings, corrections or {})

    def oracle_version(self, equation_type: type[Equation]) -> str:
        return digest(baseline.program())[:12]

    def run(self, context: Context, code: bytes, spec: Spec, problem: Problem, limits: Limits) -> Answer | Crash:
        """The program is built in a sandbox of its own, so the one that it runs in has nothing of the build."""
        code = unwrapped(code)
        setup = baseline.setup_of(code)
        program = self._built(context, baseline.generic() if setup else code, compiling_limits(limits.timeout_s))
        if isinstance(program, Crash):
            return program
        with context.sandbox(self.runtime) as sandbox:
            sandbox.write(BINARY, program.binary)
            sandbox.write("case_spec.json", json.dumps(spec).encode())
            if setup:
                sandbox.write("setup.json", setup)
            ran = sandbox.run(["sh", "-c", _START, "start", *(["setup.json"] if setup else [])], limits)
            time_s, log = time_of(ran), log_of(ran)
            if not ran.ok:
                message = f"The solver's process {ending(ran)}."
                return over_a_limit(ran, limits) or Crash(cpp_crash_class(log), message, time_s, log)
            try:
                fields = answers.read_fields(sandbox, output_shapes(problem))
            except answers.BrokenContractError as broken:
                return Crash(broken.args[0], broken.args[1], time_s, log)
            info = answers.read_solver_info(sandbox)
        return Answer(
            fields, time_s, ran.cpu_s, ran.peak_memory_bytes, info, program.calls_library, program.distributes_dofs, log
        )

    def _built(self, context: Context, code: bytes, limits: Limits) -> Program | Crash:
        self.release(context)
        tools = self._toolchains[context.machine]
        target = digest(tools.identity, "" if tools.portable else context.machine)

        def compiled() -> Program | Crash:
            locator = self.runtime.locator and (f"{installation.__name__}:with_header", *self.runtime.locator[1:])
            with context.sandbox(self.runtime.model_copy(update={"locator": locator})) as sandbox:
                return Compiler(sandbox, tools, limits).build(code)

        def baseline_binary() -> bytes:
            click.echo("Compiling the deal.II baseline. This happens once, in about a minute.", err=True)
            if isinstance(outcome := compiled(), Crash):
                raise HarnessError(f"The baseline cannot be built. {outcome.message}", code="compiler")
            return outcome.binary

        with self._builds_lock:
            build = self._builds(digest(code, target))
        with build.lock:
            if build.outcome is None:
                ours = code == baseline.generic()
                build.outcome = Program(baseline.cached_binary(target, baseline_binary)) if ours else compiled()
            return build.outcome


def unwrapped(code: bytes) -> bytes:
    """Without an enclosing fence, or a first line that only names the language. Each line keeps its number."""
    start = _WRAPPING.match(code)
    assert start
    body = code[start.end() :]
    if start["fence"] and body.rstrip().endswith(b"```"):
        body = body.rstrip().rstrip(b"`")
    return b"\n" * start[0].count(b"\n") + body
