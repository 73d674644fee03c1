"""The same work in Inspect AI, with its display off: `inspect_ai_eval.py QUESTIONS CONNECTIONS RIGHT LOGS`."""

import sys

import inspect_ai
from inspect_ai.dataset import Sample, json_dataset
from inspect_ai.scorer import match


def sample(item):
    return Sample(id=item["id"], input=item["question"], target=item["answer"].split()[0])


def main(path, connections, right, logs):
    task = inspect_ai.Task(dataset=json_dataset(path, sample), scorer=match(numeric=True))
    (log,) = inspect_ai.eval(
        task, model="openai-api/loopback/instant", max_connections=int(connections), log_dir=logs, display="none"
    )
    accuracy = log.results.scores[0].metrics["accuracy"].value
    assert round(accuracy * len(task.dataset)) == int(right), accuracy


if __name__ == "__main__":
    main(*sys.argv[1:])
