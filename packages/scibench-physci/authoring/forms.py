"""The shapes of a question."""

import csv
import io
import json
import textwrap


def short(question, answer, *files, tolerance=None):
    """`tolerance` is the share by which reading a figure, or rounding on the way, may move the answer."""
    fields = {"question": f"{question}\n\nEnd with a line of the form `Answer: ...`.", "answer": str(answer)}
    return fields | ({"files": list(files)} if files else {}) | ({"tolerance": tolerance} if tolerance else {})


def essay(question, answer, *criteria):
    """Each criterion is a weight and a text."""
    rubrics = [{f"criterion{n}": text, "weight": weight} for n, (weight, text) in enumerate(criteria, 1)]
    return {"question": question, "answer": answer, "rubrics": rubrics}


def document(question, value, *files):
    fields = {"question": question, "answer": json.dumps(value, ensure_ascii=False)}
    return fields | ({"files": list(files)} if files else {})


def table(question, header, rows, *files):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *rows])
    fields = {"question": f"{question} Reply with CSV whose header is `{','.join(header)}`.", "answer": text.getvalue()}
    return fields | ({"files": list(files)} if files else {})


def program(question, code):
    rules = "Reply with one complete Python program, which prints nothing else. It may import numpy, scipy and sympy."
    return {"question": f"{question}\n\n{rules}", "answer": textwrap.dedent(code).lstrip(), "tolerance": 0.002}


def figures(value, count=3):
    """`value` to a number of significant figures, trailing zeros kept."""
    return f"{value:#.{count}g}".rstrip(".").replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")
