"""A deterministic check of a short answer: right, wrong or undecided, with a reason.

`notation` reads text, `kinds` compare values, and `claims` and `final_answer` find which value is meant, and
`examination` gives the verdict.
"""

from scibench_physci.checker.checking import check
from scibench_physci.checker.verdict import Outcome, Verdict

__all__ = ["Outcome", "Verdict", "check"]
