"""Separates a model's answer from its reasoning."""

import re

_REASONING_TAG = re.compile(r"<(/?)(?:think|thinking|reasoning|thought|scratchpad)>", re.IGNORECASE)


def without_reasoning(reply: str) -> str:
    """Drop reasoning blocks. One never closed runs to the end; one never opened began at the start."""
    kept: list[str] = []
    position, is_inside = 0, False
    for tag in _REASONING_TAG.finditer(reply):
        is_closing = bool(tag[1])
        if not is_inside:
            kept = [] if is_closing else [*kept, reply[position : tag.start()]]
        position, is_inside = tag.end(), not is_closing
    return "\n".join(kept if is_inside else [*kept, reply[position:]]).strip()
