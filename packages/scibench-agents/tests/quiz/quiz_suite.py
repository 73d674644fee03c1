"""A suite whose tasks and right answers each test sets in `POSED`. It also holds what the tests script replies with."""

import json

from scibench_core import Case, Component, Message, Score, Scorer, SuiteOptions, Task, TaskSource, digest, hookimpl
from scibench_core.testing import HttpResponse

POSED = []


class QuizOptions(SuiteOptions):
    judge: str | None = None


class Quiz(TaskSource):
    options: QuizOptions

    def cases(self):
        posed = POSED or [(Task(id="product", prompt="What is six times seven?"), "42")]
        return [Case(task=task, secret=right, digest=digest(task.prompt)) for task, right in posed]


class Exact(Scorer):
    def score(self, case, submission, context):
        if self.options.judge:
            judge = context.model(self.options.judge, temperature=0, max_retries=0)
            passed = judge.complete([Message(role="user", text="Right?")]).text == "yes"
        else:
            passed = case.secret(submission) if callable(case.secret) else submission.text.strip() == case.secret
        return Score(value=passed, passed=passed, failure=None if passed else "wrong", feedback="That is too small.")


@hookimpl
def scibench_task_sources():
    return [Component("quiz", "Set by each test", "quiz_suite:Quiz")]


@hookimpl
def scibench_scorers():
    return [Component("quiz/published", "Exact match", "quiz_suite:Exact")]


def completion(finish_reason="stop", usage=(100, 10), **message):
    counts = dict(zip(("prompt_tokens", "completion_tokens", "total_tokens"), usage, strict=False))
    return HttpResponse(200, {"choices": [{"message": message, "finish_reason": finish_reason}], "usage": counts})


def calling(tool, /, **arguments):
    call = {"id": "call_1", "type": "function", "function": {"name": tool, "arguments": json.dumps(arguments)}}
    return completion("tool_calls", content=None, tool_calls=[call])


def refusal(status, message, code=None, **headers):
    return HttpResponse(status, {"error": {"message": message, "code": code}}, headers)


def last(request):
    return request["messages"][-1]["content"]


def pdf(*pages):
    """A PDF with one line of text on each page."""
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for text in pages:
        font, stream = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>", f"BT/F 9 Tf({text})Tj ET"
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Resources{font}/Contents {len(objects) + 2} 0 R>>"
        )
        objects.append(f"<</Length {len(stream)}>>stream\n{stream}\nendstream")
    body, index = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, each in enumerate(objects, start=1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    return f"{body}{index}trailer<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF".encode()
