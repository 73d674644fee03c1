"""How a borderline time is settled. The clock is scripted here: test_gates.py uses the real one."""

from types import SimpleNamespace

import numpy as np
import pytest

from scibench_pde.calibration import Gates
from scibench_pde.execution import Answer
from scibench_pde.scoring.gates import Candidate

RIGHT, WRONG, HOLED = ({"u": np.array(values)} for values in ([1.0, 1.0], [1.0, 2.0], [1.0, np.nan]))


@pytest.mark.parametrize(
    ("first", "repeats", "baselines", "expected"),
    [
        (3.9, [], [], (3.9, 4)),
        (9, [], [], (9, 4)),
        (5, [(RIGHT, 3)], [], (3, 4)),
        (5, [(RIGHT, 5.5)], [2], (5.5, 7)),
        (5, [(RIGHT, 6), (RIGHT, 4.5)], [0.5, 1], (4.5, 4)),
        (5, [(WRONG, 1), (HOLED, 1)], [], (5, 4)),
    ],
    ids=["within", "far past", "noise", "busy machine", "really slow", "quick only when wrong"],
)
def test_timing(first, repeats, baselines, expected):
    baseline = SimpleNamespace(spec={}, problem=None, fresh=lambda _: Answer(RIGHT, baselines.pop(0)))
    gates = Gates(baseline, RIGHT, baseline_error=0, baseline_time_s=1, target_error=0.01, time_multiplier=3)
    candidate = Candidate(b"code", SimpleNamespace(run=lambda *_: Answer(*repeats.pop(0))), None)
    assert candidate.timing(gates, Answer(RIGHT, first)) == expected
    assert (repeats, baselines) == ([], [])
