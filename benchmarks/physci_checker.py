"""Accuracy and speed of the answer checker: `python benchmarks/physci_checker.py`.

Times are CPU time on one thread, after the unit tables are loaded. Exits with 1 if a target is missed.
"""

import json
import statistics
import sys
import time
import tomllib
from collections import Counter
from pathlib import Path

from scibench_physci.checker import check

PAIRS = Path(__file__).parents[1] / "packages" / "scibench-physci" / "tests" / "pairs"
REFERENCES = ["15 N", "8", r"2\pi\sqrt{L/g}", "F - m*a = 0", "H2SO4", "B", "1, 2, 3", "tetrahedral"]
HOSTILE = [
    *["(", "{", r"\frac{", "7^", "7^{", "9!*", "1+", "1,", "1 ", "9", "√", "|", "sin(", "x ", "(H", "A, ", "**1** "],
    *[r"\boxed{1} ", "answer is 1. ", "wait 1 N. ", "1 N or ", "not ", " ", "\n", "<think>", "(L/g)^(1/3)+"],
    "sqrt(1-v^2/c^2)*sin(i*v)*c^i+v=c\n",
]


def timed(reference, response, question=""):
    start = time.process_time()
    verdict = check(reference, response, question=question)
    return verdict, 1e3 * (time.process_time() - start)


def labelled():
    for line in (PAIRS / "answers.jsonl").read_text(encoding="utf-8").splitlines():
        pair = json.loads(line)
        yield pair["answer"], pair["response"], pair["question"], pair["correct"]


def our_own():
    for path in sorted(PAIRS.glob("*.toml")):
        for group in tomllib.loads(path.read_text(encoding="utf-8"))["pairs"]:
            for label in ("right", "hard_right", "wrong", "hard_wrong"):
                for response in group.get(label, []):
                    yield group["answer"], response, group["question"], label.endswith("right")


def report(name, pairs):
    counts, times_ms = Counter(), []
    for *texts, is_correct in pairs:
        verdict, elapsed_ms = timed(*texts)
        times_ms.append(elapsed_ms)
        is_decided = verdict.is_right or verdict.is_wrong
        counts["undecided" if not is_decided else "correct" if verdict.is_right == is_correct else "mistaken"] += 1
    median_ms = statistics.median(times_ms)
    print(
        f"{name}: {len(times_ms)} pairs, {counts['correct']} decided correctly, {counts['undecided']} undecided, "
        f"{counts['mistaken']} mistaken; median {median_ms:.2f} ms, slowest {max(times_ms):.0f} ms"
    )
    return not counts["mistaken"] and median_ms < 2


def main():
    print(f"first call, which loads the unit tables: {timed('1 m', '100 cm')[1]:.0f} ms")
    met = [report("answers.jsonl", labelled()), report("*.toml", our_own())]
    responses = [piece * (size // len(piece)) + "1" for piece in HOSTILE for size in (700, 9_900, 1_000_000)]
    slowest_ms = max(timed(reference, response)[1] for reference in REFERENCES for response in responses)
    print(f"hostile replies of up to 1 MB: {len(REFERENCES) * len(responses)} pairs, slowest {slowest_ms:.0f} ms")
    return 0 if all(met) and slowest_ms < 1_000 else 1


if __name__ == "__main__":
    sys.exit(main())
