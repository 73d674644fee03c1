"""Our protocol: rules decide first, and the judge gets only what they cannot."""

from collections import Counter
from dataclasses import asdict, replace

from scibench_core import Case, Context, Score, Skip
from scibench_physci.checker import Outcome, Verdict, check
from scibench_physci.grading.outputs import compare_outputs
from scibench_physci.grading.routes import QuestionScorer, verdict
from scibench_physci.items import Criterion, Item
from scibench_physci.judge.judge import Exhibit
from scibench_physci.reasoning import without_reasoning
from scibench_physci.structured.comparison import Comparison, Finding
from scibench_physci.structured.documents import reference_document, response_document

_MAX_DOCUMENT = 1_000_000  # characters
_LISTED_FINDINGS = 200


class StrictScorer(QuestionScorer):
    def prepare(self, case: Case[Item], context: Context) -> Case[Item]:
        """A wrong answer to a question whose figure is missing would not be the agent's fault."""
        case = super().prepare(case, context)
        if missing := case.warnings.get("missing_attachment"):
            raise Skip(f"missing_attachment: {missing}")
        return case

    def prose(self, item: Item, response: str, context: Context) -> Score:
        exhibit = Exhibit(item.question, item.answer, without_reasoning(response))
        if not exhibit.response:
            return _only_reasoning()
        if item.rubrics:
            return self.by_rubric(exhibit, item.rubrics, context)
        checked = check(item.answer, exhibit.response, question=item.question, tolerance=item.tolerance)
        return self._settle(checked, exhibit, context)

    def output(self, item: Item, expected: str, printed: str, context: Context) -> Score:
        exhibit, checked = Exhibit(item.question, expected, printed), compare_outputs(expected, printed, item.tolerance)
        if item.rubrics and not checked.is_right:
            return self.by_rubric(exhibit, item.rubrics, context)
        return self._settle(checked, exhibit, context)

    def _settle(self, checked: Verdict, exhibit: Exhibit, context: Context) -> Score:
        if checked.outcome is Outcome.UNDECIDED:
            score = self.by_judge(exhibit, context, checked.reason)
            return score.model_copy(update={"details": score.details | {"undecided_because": checked.reason}})
        reason = (
            f"{checked.answer}: {checked.reason}."
            if checked.answer
            else f"{checked.reason[0].upper()}{checked.reason[1:]}."
        )
        return verdict(
            checked.is_right, reason, route="checker", extracted_final_answer=checked.answer, reasoning=checked.reason
        )

    def extraction(self, item: Item, response: str, context: Context) -> Score:
        """It passes only if every value is right and no row is surplus."""
        expected, answer = reference_document(item.answer), without_reasoning(response)
        if expected is None or not answer:
            return self.prose(item.model_copy(update={"rubrics": ()}), response, context)
        given = response_document(answer, expected) if len(answer) <= _MAX_DOCUMENT else None
        if given is None:
            return verdict(False, "No JSON or table with the expected keys.", failure="format", route="structured")
        findings = Comparison(item.question, item.tolerance).findings(expected, given)
        is_lost = any(finding.outcome is Outcome.WRONG for finding in findings)
        if self.judge.name or not is_lost:
            findings = self._judged(findings, Exhibit(item.question, item.answer, answer), context)
        return _by_findings(findings)

    def _judged(self, findings: list[Finding], exhibit: Exhibit, context: Context) -> list[Finding]:
        doubtful = {
            f"criterion{n}": each
            for n, each in enumerate((each for each in findings if each.outcome is Outcome.UNDECIDED), 1)
        }
        if not doubtful:
            return findings
        criteria = [
            Criterion(id=name, text=f"The response gives what the reference has at {each.path}: {each.expected}")
            for name, each in doubtful.items()
        ]
        need = f"{doubtful['criterion1'].path} is {doubtful['criterion1'].given!r}, which may mean the same"
        rulings = {
            doubtful[each.criterion]: (Outcome.RIGHT if each.score else Outcome.WRONG, f"judge: {each.reasoning}")
            for each in self.judge.on_rubric(exhibit, criteria, context, need)
        }
        return [
            replace(each, outcome=rulings[each][0], reason=rulings[each][1]) if each in rulings else each
            for each in findings
        ]


def _only_reasoning() -> Score:
    return verdict(False, "There is no answer outside the reasoning.", failure="no_answer", route="empty")


def _by_findings(findings: list[Finding]) -> Score:
    counts = Counter(finding.outcome for finding in findings)
    faults = sorted(
        (each for each in findings if each.outcome is not Outcome.RIGHT),
        key=lambda each: each.outcome is not Outcome.WRONG,
    )
    reason = f"{counts[Outcome.RIGHT]} of {len(findings)} values are right"
    return verdict(
        not faults,
        f"{reason}; {faults[0].path}: {faults[0].reason}." if faults else f"{reason}.",
        value=counts[Outcome.RIGHT] / len(findings),
        route="structured",
        values={outcome.value: counts[outcome] for outcome in Outcome},
        faults=[asdict(fault) for fault in faults[:_LISTED_FINDINGS]],
    )
