"""Samples programs, debugs each from its own output, picks the one that the others agree with, and refines it."""

from contextlib import suppress
from dataclasses import dataclass, field

from pydantic import Field

from scibench_agents.codepde.trials import Bench, Trial, disagreement, distance, most_agreed
from scibench_agents.prompts import prompt
from scibench_agents.replies import program
from scibench_agents.settings_file import FileAgent, FileOptions
from scibench_agents.workspace import as_submission
from scibench_core import Context, Conversation, LimitError, Skip, Submission, Task

_REFINEMENT_REACH = 0.05
"""A refinement may move the result this far, or as far as the samples disagree. More is taken for a new bug."""


class CodePdeOptions(FileOptions):
    FILE = "codepde.json"

    num_repeated_samples: int = Field(default=3, ge=1, le=256)
    num_debugging_trials_per_sample: int = Field(default=1, ge=0, le=100)
    num_refinements: int = Field(default=1, ge=0, le=100)
    evaluate_candidates: bool = True
    """Without it nothing is run, so the first sample is the answer."""
    eval_timeout: float | None = Field(default=120, gt=0, allow_inf_nan=False)


class CodePdeAgent(FileAgent):
    options: CodePdeOptions

    @property
    def most_calls(self) -> int:
        options = self.options
        programs = options.num_repeated_samples + options.num_refinements
        return programs * (1 + options.num_debugging_trials_per_sample) if options.evaluate_candidates else 1

    def solve(self, task: Task, context: Context) -> Submission:
        if task.answer.language != "python" or task.runtime is None:
            raise Skip("codepde needs a task whose answer is a Python program, and a runtime for it.")
        if not self.options.evaluate_candidates:
            return as_submission(task, program(Conversation.about(task, context).ask()))
        bench = Bench(task, context, self.options.timeout, self.options.eval_timeout)
        search = _Search(task, context, self.options, bench)
        with suppress(LimitError):
            search.sample()
            search.refine()
        return as_submission(task, search.best.code)


@dataclass
class _Search:
    task: Task
    context: Context
    options: CodePdeOptions
    bench: Bench
    best: Trial = field(default=Trial(code=""))
    working: list[Trial] = field(default_factory=list)

    def sample(self) -> None:
        count = self.options.num_repeated_samples
        for number in range(1, count + 1):
            if self.bench.time_left_s <= 0:
                return
            trial = self._debugged(prompt("codepde/sample", number=number, count=count))
            if trial.works:
                self.working.append(trial)
                self.best = most_agreed(self.working)

    def refine(self) -> None:
        spread = disagreement(self.best, self.working)
        agreement = "No other program ran." if spread is None else f"Other programs differ from it by {spread:.2g}."
        for _ in range(self.options.num_refinements):
            if not self.working or self.bench.time_left_s <= 0:
                return
            request = prompt("codepde/refine", code=self.best.code, log=self.best.log, agreement=agreement)
            trial = self._debugged(request)
            if trial.works and distance(trial, self.best) <= max(_REFINEMENT_REACH, spread or 0):
                self.best = trial

    def _debugged(self, request: str) -> Trial:
        conversation = Conversation.about(self.task, self.context)
        trial = self._tried(conversation.ask(request))
        for _ in range(self.options.num_debugging_trials_per_sample):
            if trial.works or self.bench.time_left_s <= 0:
                break
            trial = self._tried(
                conversation.ask(prompt(f"codepde/{'nan' if trial.has_nan else 'crash'}", log=trial.log))
            )
        return trial

    def _tried(self, reply: str) -> Trial:
        code = program(reply)
        trial = self.bench.run(code) if code.strip() else Trial(code, "The reply held no code.")
        if not self.working and code.strip():  # until one works, the latest is all there is to hand in
            self.best = trial
        return trial
