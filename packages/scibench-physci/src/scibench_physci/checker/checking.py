"""From a reference and a whole response to a verdict."""

from scibench_physci.checker.budget import Budget, TooMuchWorkError
from scibench_physci.checker.claims import Reply
from scibench_physci.checker.examination import Examination
from scibench_physci.checker.notation.markup import plain, read_prose
from scibench_physci.checker.question import Question
from scibench_physci.checker.readings import Reader
from scibench_physci.checker.verdict import Verdict, right, undecided, wrong
from scibench_physci.reasoning import without_reasoning

_MAX_CHARACTERS = 10_000  # of a longer reply only the end is read, and only a declared answer counts
_MAX_OPERATIONS = 3_000


def check(reference: str, response: str, *, question: str = "", tolerance: float | None = None) -> Verdict:
    """Compare the final answer of `response` with `reference`.

    The question supplies what the reference leaves out, such as its unit or the text of the options.
    `tolerance` is a share of the reference; without it, the digits written set the margin.
    """
    answer = without_reasoning(response)
    if not answer:
        return wrong("no answer outside the reasoning" if response.strip() else "the response is empty")
    if answer == reference.strip():
        return right("identical to the reference")
    if len(reference) > _MAX_CHARACTERS or not reference.strip():
        return undecided("the reference is not a short answer")
    try:
        return _examine(reference, answer, Reader(Question(question), Budget(_MAX_OPERATIONS), tolerance))
    except TooMuchWorkError:
        return undecided("too long or too deeply nested to evaluate")


def _examine(reference: str, answer: str, reader: Reader) -> Verdict:
    expected = plain(reference)
    is_cut = len(answer) > _MAX_CHARACTERS
    reply = Reply(read_prose(answer[-_MAX_CHARACTERS:].partition("\n")[2] if is_cut else answer), reader.question)
    if is_cut and not reply.declarations:
        return undecided("a long reply that does not mark its answer")
    if not expected.strip(". "):
        return undecided("the reference is not a short answer")
    if reply.text.strip(" .") == expected.strip(" .") and not reply.text.startswith("."):
        return right("identical to the reference")
    verdicts = (Examination(reading, reply).verdict() for reading in reader.readings(expected))
    verdict = next(verdicts)
    if verdict.is_wrong and any(other.is_right for other in verdicts):
        return undecided("the reference can be read in two ways, and the answer matches one")
    return verdict
