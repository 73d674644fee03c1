import json
import random

import pytest

from scibench_core import Skip

EXTRACTION = "structured-information-extraction"
RECORD = '{"solvent": "THF", "yield_percent": 92, "mass_g": 1.250, "dry": true}'
TABLE = "sample,mass (g),phase\nS1,1.25,solid\nS2,0.40,liquid\n"


@pytest.fixture
def extract(grade):
    return lambda protocol, answer, response, **more: grade(protocol, answer, response, type=EXTRACTION, **more)


@pytest.mark.parametrize(
    ("answer", "response"),
    [
        (RECORD, RECORD),
        (RECORD, f"Here it is:\n```json\n{RECORD}\n```\nSee [1]."),
        (RECORD, f"```\n{RECORD}\n```"),
        (RECORD, f"The data are {RECORD}, as asked."),
        (RECORD, f'Draft:\n```json\n{{"solvent": "DMF"}}\n```\nFinal:\n```json\n{RECORD}\n```'),
        (RECORD, f'<think>{{"solvent": "DMF"}}</think>{{"result": {RECORD}}}'),
        (RECORD, '{"Dry": "yes", "Mass g": "1250 mg", "yield_percent": "92%", "solvent": "THF", "note": 1}'),
        (RECORD, '{"solvent": "THF", "yield_percent": 92.0, "mass_g": 1.2504, "dry": true}'),
        (TABLE, TABLE),
        (TABLE, f"```csv\n{TABLE}```"),
        (TABLE, f"\ufeff\n\n{TABLE}".replace("\n", "\r\n")),
        (TABLE, f"The table:\n\n{TABLE}\nThe masses are dry, I think, as stated."),
        (TABLE, "Phase, Sample, Mass (mg)\nLiquid, S2, 400\n\nSolid, S1, 1250"),
        (TABLE, "sample;mass (g);phase\nS1;1,25;solid\nS2;0,4;liquid"),
        (TABLE, "| sample | mass (g) | phase |\n|---|--:|---|\n| S2 | 0.4 | liquid |\n| S1 | 1.25 g | solid |"),
        ('[{"f": "H2O", "n": 1}, {"f": "CO", "n": null}]', '[{"f": "CO", "n": "N/A"}, {"f": "H₂O", "n": 1}]'),
        ('{"gases": ["argon", "neon"]}', '{"gases": ["neon", "argon"]}'),
        ('{"x": [1.0, 1.001]}', '{"x": [1.0, 1.001]}'),
        ("[]", "[]"),
        ("3.5", "The value is 3.50."),
    ],
)
def test_strict_accepts_the_same_content_in_any_form(extract, answer, response):
    score = extract("strict", answer, response)
    assert (score.passed, score.value) == (True, 1)


@pytest.mark.parametrize(
    ("answer", "response", "value"),
    [
        (RECORD, '{"solvent": "THF", "yield_percent": 29, "mass_g": 2.5, "dry": true}', 0.5),
        (RECORD, '{"solvent": "THF", "yield_percent": 92, "mass_g": "1.25 kg", "dry": true}', 0.75),
        (RECORD, '{"solvent": "THF", "yield_percent": 92, "mass_g": 1.26, "dry": 1}', 0.5),
        (RECORD, '{"solvent": "THF", "yield_percent": 92, "dry": true}', 0.75),
        (RECORD, '{"solvent": null, "yield_percent": null, "mass_g": null, "dry": null}', 0),
        (RECORD, f'```json\n{RECORD}\n```\nFixed:\n```json\n{{"yield_percent": 3}}\n```', 0),
        (RECORD, RECORD[:-5], 0),
        (RECORD, "THF, in 92% yield.", 0),
        (RECORD, '{"solvent":' * 5_000, 0),
        (TABLE, "sample,mass (g),phase\nS1,0.40,solid\nS2,1.25,liquid", 4 / 6),
        (TABLE, "sample,mass (g),phase\nS1,1.25,liquid\nS2,0.40,solid", 4 / 6),
        (TABLE, "sample,mass (mg),phase\nS1,1.25,solid\nS2,0.40,liquid", 4 / 6),
        (TABLE, "sample,mass (g),phase\nS1,1.25,solid", 0.5),
        (TABLE, TABLE + "S1,9.99,solid", 6 / 9),
        (TABLE, TABLE + "S1,1.25,solid", 6 / 9),
        ("x,x\n1,2", "x,x\n3,2", 0.5),
        ("id,x\nS1,2", "id,x\nS1,2,or 3", 0.5),
        ('{"year": 2019, "gas": "CO"}', '{"year": 2020, "gas": "Co"}', 0),
        ('{"T": 300, "t": 5}', '{"t": 300, "T": 5}', 0),
        ('{"h": 6.626e-34}', '{"h": 1.055e-34}', 0),
    ],
)
def test_strict_fails_any_wrong_missing_or_surplus_value(extract, answer, response, value):
    score = extract("strict", answer, response)
    assert (score.passed, score.value) == (False, pytest.approx(value))


@pytest.mark.parametrize(
    ("answer", "response"),
    [
        ('{"solvent": "ethanol", "n": 1}', '{"solvent": "EtOH", "n": 1}'),
        ('{"range": "2 - 3"}', '{"range": "1 - 2"}'),
        ('{"position": [1, 2, 3]}', '{"position": [3, 2, 1]}'),
        ('{"n": 1, "temperature": 300}', '{"n": 1, "temp": 300}'),
    ],
)
def test_what_may_mean_the_same_is_skipped_without_a_judge(extract, answer, response):
    with pytest.raises(Skip, match="Needs a judge"):
        extract("strict", answer, response)


@pytest.mark.parametrize("mark", [0, 1])
def test_the_judge_marks_only_the_undecided_values(extract, mark):
    reply = json.dumps({"evaluations": [{"criterion": "criterion1", "reasoning": "Same solvent?", "score": mark}]})
    score = extract("strict", '{"n": 1, "solvent": "ethanol"}', '{"n": 1, "solvent": "EtOH"}', judge=[reply])
    assert (score.passed, score.value) == (bool(mark), (1 + mark) / 2)
    assert "judge: Same solvent?" in [finding["reason"] for finding in score.details["findings"]]


def test_a_long_table_matches_in_any_order_and_notation_until_one_cell_changes(extract):
    rng = random.Random(3)
    rows = [(f"S{n}", rng.randint(1_000, 9_999) / 100, rng.randint(1, 500)) for n in range(60)]
    answer = "id,x,n\n" + "".join(f"{name},{x},{n}\n" for name, x, n in rows)
    rng.shuffle(rows)
    response = "n,id,x\n" + "".join(f"{n},{name},{x:.4e}\n" for name, x, n in rows)
    assert extract("strict", answer, response).passed
    assert extract("strict", answer, response.replace("e+01", "e+02", 1)).value == pytest.approx(179 / 180)


@pytest.mark.parametrize(
    ("answer", "response", "value"),
    [
        (RECORD, RECORD, 1),
        (RECORD, f"So:\n```json\n{RECORD}\n```", 1),
        (RECORD, f"```\n{RECORD}\n```", 0),
        (RECORD, f"It is {RECORD}", 0),
        (RECORD, '{"solvent": "THF", "yield_percent": 92.0, "mass_g": 1.25, "dry": 1, "more": 2}', 1),
        (RECORD, '{"solvent": "thf", "yield_percent": "92", "mass_g": 1.25, "dry": true}', 0.8),
        (RECORD, '{"solvent": 0, "yield_percent": 0, "mass_g": 0, "dry": 0}', 0.6),
        (RECORD, '{"solvent": "THF"}', 0.4),
        ('{"a": {"b": [1, 2]}, "c": []}', '{"a": {"b": [2, 1]}, "c": []}', 0.7333),
        ('{"a": NaN}', '{"a": NaN}', 1),
        ("{}", "{}", 1),
        ("{}", '{"a": 1}', 0),
        ("92", "92.0", 1),
        ("92", "93", 0.6),
        (TABLE, TABLE, 1),
        (TABLE, TABLE + "S3,1,gas\n", 1),
        (TABLE, "sample,mass (g),phase\nS2,0.40,liquid\nS1,1.25,solid", 0.6),
        (TABLE, "phase,sample\nsolid,S1\nliquid,S2", 0.7333),
        (TABLE, "sample,mass (g),phase\nS1,1.250,solid\nS2, 0.40,liquid", 0.8667),
        ("a,b", "a,b", 1),
        # Where the published scorer has an accident, and gives 0.2, 0.2, 0.2 and 0.
        (TABLE, f"```csv\n{TABLE}```", 1),
        (TABLE, f"\n{TABLE}", 1),
        (TABLE, "I could not find a table.", 0),
        ("a,b\n1\n\n2,3", "a,b\n1\n\n2,3", 1),
    ],
)
def test_published_weights(extract, answer, response, value):
    score = extract("published", answer, response)
    assert (score.value, score.passed) == (value, value >= 0.8)


def test_a_published_pass_with_wrong_values_carries_a_warning(extract):
    assert extract("published", '{"a": 1, "b": 2}', '{"a": 1, "b": 3}').warnings == ("values_differ",)
    assert extract("published", '{"a": 1, "b": 2}', '{"a": 1, "b": 2}').warnings == ()
