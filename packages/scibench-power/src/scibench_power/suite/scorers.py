"""The two protocols as scibench scorers."""

import io
from abc import abstractmethod
from typing import NamedTuple

import numpy as np

from scibench_core import Case, Context, HarnessError, Score, Scorer, Skip, Submission
from scibench_power.library import Entry, OrphanRecord, PublishedTask, StrictTask
from scibench_power.published import evaluator as published
from scibench_power.published.cards import envelope
from scibench_power.record import Result
from scibench_power.simulators import Simulator
from scibench_power.simulators.modes import physical_simulator
from scibench_power.strict import evaluator as strict
from scibench_power.strict.checks import Evidence
from scibench_power.suite.options import PowerOptions
from scibench_power.suite.replies import CANDIDATE_FILE, UnreadableError, read_candidate

RESULT_FILE = "result.json"
_SHOWN_VIOLATIONS = 3


class Verdict(NamedTuple):
    result: Result
    evidence: Evidence | None = None


class PowerScorer(Scorer[Entry]):
    options: PowerOptions

    failure_classes = "failure_tags"

    @abstractmethod
    def require(self, entry: Entry) -> object:
        """Raise `Skip` or an error, before an agent is paid for, unless the task can be judged."""

    @abstractmethod
    def judge(self, entry: Entry, candidate: object, seed: int = 0) -> Verdict: ...

    @abstractmethod
    def reject(self, entry: Entry, problem: str) -> Result: ...

    @abstractmethod
    def feedback(self, result: Result) -> list[str]:
        """What an agent may learn of its failure."""

    def prepare(self, case: Case[Entry], context: Context) -> Case[Entry]:
        self.require(case.secret)
        return case

    def score(self, case: Case[Entry], submission: Submission, context: Context) -> Score:
        artifacts = {}
        try:
            candidate, text = read_candidate(submission)
        except UnreadableError as error:
            result, evidence = Verdict(self.reject(case.secret, str(error)))
        else:
            result, evidence = self.judge(case.secret, candidate, context.seed)
            artifacts[CANDIDATE_FILE] = text.encode(errors="replace")
        artifacts[RESULT_FILE] = result.model_dump_json(indent=2).encode()
        if evidence:
            artifacts["waveforms.npz"] = _nominal_waveforms(evidence)
        return Score(
            value=result.partial_score,
            passed=result.pass_fail,
            failure=result.failure,
            reason="" if result.pass_fail else _reason(result),
            feedback="" if result.pass_fail else "\n- ".join(["The design did not pass.", *self.feedback(result)]),
            warnings=tuple(result.warnings),
            details=result.model_dump(mode="json", exclude={"checks", "corners"}),
            artifacts=artifacts,
        )


def _reason(result: Result) -> str:
    violations = result.constraint_violations
    shown = [str(violation) for violation in violations[:_SHOWN_VIOLATIONS]]
    more = [f"and {len(violations) - len(shown)} more"] if len(violations) > len(shown) else []
    tags = [", ".join(result.failure_tags)] if result.protocol == "published" and result.failure_tags else []
    return "; ".join([*tags, *shown, *more]) or f"The {result.failure} gate failed."


def _nominal_waveforms(evidence: Evidence) -> bytes:
    waves, file = evidence.waveforms["nominal"], io.BytesIO()
    arrays = {name: signal.astype(np.float32) for name, signal in {"time_s": waves.time_s, **waves.signals}.items()}
    np.savez_compressed(file, allow_pickle=False, **arrays)
    return file.getvalue()


class PublishedScorer(PowerScorer):
    # Each family has some of these, in this order.
    gates = tuple(
        "schema topology requirements equations parts startup efficiency ripple stress performance claims".split()
    )

    def require(self, entry: Entry) -> PublishedTask:
        if isinstance(entry, OrphanRecord):
            raise Skip(
                "The normalised record lacks the limits, and its card was not found. Run `scibench fetch power`."
            )
        if isinstance(entry, StrictTask):
            raise Skip("The published formulas need a published card's expected metrics and catalog.")
        if self.options.simulator not in ("auto", "stub"):
            raise HarnessError(
                "The published protocol is defined by its formulas, and its cards describe no circuit that the "
                f"{self.options.simulator} simulator could run. Use --simulator-mode stub.",
                code="simulator",
            )
        return entry

    def judge(self, entry: Entry, candidate: object, seed: int = 0) -> Verdict:
        task = self.require(entry)
        # As in PE-Bench, a model gives only the design. A full record, which names its baseline, stands as it is.
        if isinstance(candidate, dict) and not {"baseline_name", "model_name", "seed"} & set(candidate):
            candidate = envelope(task.card, "scibench", seed) | candidate
        return Verdict(published.evaluate(task.card, task.catalog, candidate))

    def reject(self, entry: Entry, problem: str) -> Result:
        return published.rejected(self.require(entry).card, [problem])

    def feedback(self, result: Result) -> list[str]:
        """Names only: the formulas' figures would give the reference away."""
        violations = (str(v) if v.gate == "schema" else v.constraint for v in result.constraint_violations)
        return [*result.failure_tags, *violations]


class StrictScorer(PowerScorer):
    gates = tuple(strict.WEIGHTS)

    def require(self, entry: Entry) -> Simulator:
        simulator = self._simulator()
        simulator.probe(self._task(entry).card.topology)
        return simulator

    def judge(self, entry: Entry, candidate: object, seed: int = 0) -> Verdict:
        return Verdict(*strict.evaluate(self._task(entry).problem, candidate, self._simulator()))

    def reject(self, entry: Entry, problem: str) -> Result:
        return strict.rejected(self._task(entry).problem, [problem])

    def feedback(self, result: Result) -> list[str]:
        """All but the review gate, which would tell whether and where the task is infeasible."""
        told = [str(violation) for violation in result.constraint_violations if violation.gate != "review"]
        return told or ["The escalation was not accepted."]

    def _task(self, entry: Entry) -> StrictTask:
        if not isinstance(entry, StrictTask):
            raise Skip(
                "Published cards and catalogs lack a real circuit's data: quantities, turns, gap, clamp, filter."
            )
        return entry

    def _simulator(self) -> Simulator:
        return physical_simulator(self.options.simulator, self.options.plecs_models)
