"""One command's work on a run: plan the trials, check them against the store, and do the unfinished ones."""

from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from scibench_core import machine
from scibench_core.engine.context import unrecorded_context
from scibench_core.engine.entrants import REFERENCE, Entrant, Entry
from scibench_core.engine.loop import Job, work
from scibench_core.engine.machines import ExecutorChoice
from scibench_core.engine.pool import as_finished
from scibench_core.engine.regrading import earlier_work, is_run
from scibench_core.engine.resources import Resources
from scibench_core.engine.selection import Selection
from scibench_core.errors import InputError
from scibench_core.registry import registry
from scibench_core.store.records import Invocation, Manifest, Result, Trial
from scibench_core.store.run import Run
from scibench_core.store.writer import RunWriter
from scibench_core.tasks import Case
from scibench_core.values import Frozen, digest

Watcher = Callable[[Path, Sequence[Result], int, Iterable[Result]], None]
"""Gets the run's path, the results kept from before, the number to come, and must consume those."""


class Request(Frozen):
    """The shared options of `run`, `score` and `check`."""

    command: Literal["run", "score"]
    suite: str
    suite_options: dict[str, Any] = {}
    cases: tuple[str, ...] = ()
    limit: int | None = Field(default=None, ge=1)
    protocol: str | None = None
    output: Path | None = None
    executor: str | None = None
    executor_options: dict[str, Any] = {}
    concurrency: int | None = Field(default=None, ge=1, le=1024)
    timeout: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    agents: tuple[str, ...] = ()
    agent_options: dict[str, Any] = {}
    model: str | None = None
    model_options: dict[str, Any] = {}
    provider_options: dict[str, Any] = {}
    """Model options from the suite's own variables."""
    max_cost: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    max_steps: int | None = Field(default=None, ge=1)
    token_limit: int | None = Field(default=None, ge=1)
    seeds: int = Field(default=1, ge=1, le=10_000)
    max_attempts: int | None = Field(default=None, ge=1)
    submissions: Path | None = None

    def executors(self, selection: Selection) -> ExecutorChoice:
        return ExecutorChoice(
            self.executor, self.executor_options, () if self.executor else selection.source.executors()
        )


def _quietly(path: Path, kept: Sequence[Result], count: int, results: Iterable[Result]) -> None:
    for _ in results:
        pass


def perform(request: Request, watch: Watcher = _quietly) -> Run:
    selection = Selection(request.suite, request.suite_options, request.cases, request.limit)
    resources = Resources(request.executors(selection), request.concurrency, request.timeout, request.max_cost)
    try:
        jobs = plan(request, selection, resources)
        manifest = Manifest(
            suite=request.suite,
            settings={"timeout": request.timeout or "the default", **selection.source.settings()},
            agents={job.entrant.name: job.entrant.settings for job in jobs if job.entrant.settings},
        )
        output = request.output or _default_output(request, manifest, selection)
        resources.machines.private_paths += filter(None, [output, selection.source.options.data, request.submissions])
        with RunWriter.open(output, manifest) as store:
            trials = [job.trial for job in jobs]
            store.check(manifest, trials)
            pending = [job for job in jobs if store.unfinished(job.trial)]
            finished = {trial.key for trial in trials} - {job.trial.key for job in pending}
            kept = [result for result in store.results() if result.key in finished]
            _set_up(pending, resources)
            if pending:
                store.begin(manifest, trials, _invocation(request, selection, resources))
            results = as_finished(
                lambda job: work(job, store, resources), pending, resources.threads, resources.stopping
            )
            watch(output, kept, len(pending), results)
            selection.source.finish(store)
            return store
    finally:
        resources.close()


def _set_up(jobs: Sequence[Job], resources: Resources) -> None:
    """Models come first, so that a wrong key is found before a runtime is built."""
    for entrant in {job.entrant.name: job.entrant for job in jobs}.values():
        if entrant.model:
            resources.model(entrant.model, entrant.model_options).setup()
    for scorer in dict.fromkeys(job.scorer for job in jobs):
        with unrecorded_context(resources) as context:
            scorer.setup(context)


def plan(request: Request, selection: Selection, resources: Resources) -> list[Job]:
    def job(case: Case[Any], entrant: Entrant, seed: int, **inherited: Any) -> Job:
        protocol = request.protocol or case.protocol
        trial = Trial(
            agent=entrant.name,
            variant=case.variant,
            task_id=case.task.id,
            seed=seed,
            protocol=protocol,
            case_digest=case.digest,
            submission_digest=digest(entrant.saved) if entrant.saved else None,
            model=entrant.model,
            is_check=entrant.is_check,
            tags=case.task.tags,
        )
        return Job(
            trial.model_copy(update=inherited) if inherited else trial, case, entrant, selection.scorer(protocol)
        )

    names = list(dict.fromkeys(request.agents))
    if request.submissions and is_run(request.submissions):
        if request.seeds > 1 or (request.output and request.output.resolve() == request.submissions.resolve()):
            raise InputError("A run is graded again with its own seeds, and into another --output.")
        return [job(*each[:3], **each.trial_fields) for each in earlier_work(request.submissions, selection, names)]
    if saved := selection.saved_work(request.submissions, names, request.output):
        cases = {case.task.id: case for case in selection.cases}
        repeats = 1 if any(each.seed for each in saved) else request.seeds  # unless it has seeds of its own
        return [
            job(cases[each.task_id], Entrant(str(each.agent), saved=each.submission), each.seed + repeat)
            for repeat in range(repeats)
            for each in saved
        ]
    if request.command == "score":
        raise InputError("Name the work to grade with --submissions PATH.")
    if not names and not request.model:
        raise InputError(f"Name an agent: --agent PROVIDER/MODEL, or --agent {REFERENCE} to run offline.")
    entrants = _entry(request, selection).enter_all(names, resources)
    return [
        job(case, entrant, seed) for seed in range(request.seeds) for case in selection.cases for entrant in entrants
    ]


def _entry(request: Request, selection: Selection) -> Entry:
    source, model_options = selection.source, dict(request.model_options)
    if request.timeout and source.timeout_limits_model_calls:
        model_options.setdefault("request_timeout_s", request.timeout)
    return Entry(
        request.model,
        model_options,
        request.agent_options,
        request.max_attempts,
        request.model_dump(include={"max_steps", "token_limit"}, exclude_none=True),
        source.default_provider,
        request.provider_options,
    )


def _default_output(request: Request, manifest: Manifest, selection: Selection) -> Path:
    """The same command finds its run again, and a different one gets another."""
    identity = digest(manifest, request.protocol, selection.source.options.data, request.submissions)
    return Path("runs", f"{request.suite}-{identity[:8]}")


def _invocation(request: Request, selection: Selection, resources: Resources) -> Invocation:
    data = selection.source.options.data
    return Invocation(
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        data=data and str(data),
        data_digest=digest([case.digest for case in selection.cases]),
        tasks_in_data=selection.tasks_in_data,
        protocols=selection.protocols,
        executor=resources.machines.name,
        isolation=resources.machines.isolation,
        plugins={entry.package: entry.version for entry in registry().entries},
        machine=machine.describe(),
    )
