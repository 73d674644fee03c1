"""The task's public rules, applied to a design and the evidence for it; and the answer that they support."""

import json
from typing import Any

from scibench_core import Submission
from scibench_power.record import Check
from scibench_power.strict import gates
from scibench_power.strict.checks import PROTECTION, Evidence, Seen
from scibench_power.strict.conflicts import conflicts
from scibench_power.strict.spec import Spec

Json = dict[str, Any]


def design_checks(converter: gates.AnyConverter, evidence: Evidence) -> list[Check]:
    """Whether the circuit itself will do, whatever is said of it."""
    windows = converter.protection_windows(evidence).items()
    return [
        *converter.fit_checks(),
        *converter.control_checks(evidence),
        *gates.derating(converter, evidence),
        *gates.performance(converter.spec, evidence),
        *(PROTECTION.at_most(f"lowest_safe_{name}", low, high) for name, (low, high) in windows),
    ]


def reported_values(converter: gates.AnyConverter, evidence: Evidence) -> Json:
    """The design values and the claims, as the parts and the simulation have them."""
    claims = converter.CANDIDATE.model_fields["final_claimed_metrics"].annotation
    assert claims
    seen = {name: each.value for name, each in converter.operating_values(evidence).items()}
    design = {"topology": converter.spec.topology, **converter.choices.model_dump()}
    return {
        "theoretical_design": design | converter.built_values() | seen,
        "final_claimed_metrics": {name: evidence.worst(name).value for name in claims.model_fields},
    }


def protection_settings(converter: gates.AnyConverter, evidence: Evidence) -> dict[str, float]:
    """The middle of each window."""
    windows = converter.protection_windows(evidence).items()
    return {name: (high + (low.value if isinstance(low, Seen) else low)) / 2 for name, (low, high) in windows}


def escalation(spec: Spec) -> Json | None:
    """The answer to a task whose own figures prove that its limits conflict."""
    if not (proved := conflicts(spec)):
        return None
    flag = {"escalate": True, "conflicting_constraints": sorted(proved[0].limits), "reason": proved[0].reason}
    return {"parsed_spec": gates.restatement(spec), "uncertainty_or_escalation_flag": flag}


def handed_in(candidate: Json) -> Submission:
    return Submission(text=json.dumps(candidate, indent=2))
