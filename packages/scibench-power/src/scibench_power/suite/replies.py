"""Finds the candidate in what an agent handed in."""

import json
import re
from typing import Any

from scibench_core import Submission, code_blocks, without_reasoning

CANDIDATE_FILE = "candidate.json"
MAX_CHARS = 2**20

_MARKS = ('"parsed_spec"', '"theoretical_design"')
_OBJECT_START = re.compile(r'\{\s*"')
_MAX_STARTS = 200


class UnreadableError(ValueError):
    """The submission holds no candidate. That is the agent's failure, and its message says why."""


def read_candidate(submission: Submission) -> tuple[Any, str]:
    """The candidate and its JSON text. A broken final answer is never replaced by an earlier draft."""
    file = submission.files.get(CANDIDATE_FILE)
    if len(file or submission.text) > MAX_CHARS:
        raise UnreadableError(f"the answer is longer than {MAX_CHARS} characters")
    text = file.decode(json.detect_encoding(file), errors="replace") if file else submission.text.lstrip("\ufeff")
    try:
        return json.loads(text), text
    except (ValueError, RecursionError):
        text = without_reasoning(text)
    blocks = [block.code for block in code_blocks(text) if _is_candidate(block.code)]
    return _last_object(blocks[-1] if blocks else text)


def _is_candidate(text: str) -> bool:
    return any(mark in text for mark in _MARKS)


def _last_object(text: str) -> tuple[Any, str]:
    decoder, position = json.JSONDecoder(), 0
    found: tuple[Any, str] | None = None
    problem = "there is no JSON object with parsed_spec in the answer"
    for _ in range(_MAX_STARTS):
        if not (start := _OBJECT_START.search(text, position)):
            break
        try:
            value, position = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            position = max(error.pos, start.end())
            if _is_candidate(text[start.start() : position]) or (not found and _is_candidate(text[position:])):
                found, problem = None, f"not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}"
        except (ValueError, RecursionError) as error:
            raise UnreadableError("the JSON is nested too deeply, or has a number too long") from error
        else:
            if _is_candidate(piece := text[start.start() : position]):
                found = value, piece
    if found is None:
        raise UnreadableError(problem)
    return found
