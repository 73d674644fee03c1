"""Finds JSON that a model has set in prose or in a fence."""

import json
import re
from collections.abc import Iterator
from typing import Any

# Numbers stay as they were written, since their digits say how precise they are.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)
_OPENING = re.compile(r'\{\s*["}]|\[\s*[-\d"\[\]{tfn]')
_MAX_FAILURES = 200
_MAX_DEPTH = 50


def json_values(text: str) -> Iterator[Any]:
    """Every outermost object or array, in order. Nothing is taken from the part of a broken one that was read."""
    position = failures = 0
    while failures < _MAX_FAILURES and (opening := _OPENING.search(text, position)):
        try:
            value, position = _DECODER.raw_decode(text, opening.start())
        except json.JSONDecodeError as error:
            position, failures = max(error.pos, opening.start() + 1), failures + 1
        except RecursionError:
            return
        else:
            if not _is_too_deep(value, _MAX_DEPTH):
                yield value


def _is_too_deep(value: Any, depth: int) -> bool:
    members = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return depth < 0 or any(_is_too_deep(member, depth - 1) for member in members)
