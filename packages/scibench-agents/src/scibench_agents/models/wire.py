"""The pieces that both wire formats have."""

import base64
import json
from contextlib import suppress
from typing import Any

from pydantic_core import from_json

from scibench_core import Attachment, ToolCall

NO_TEXT = "(no text)"
"""Servers refuse an empty message, and that must not turn a model's silence into an outage."""


def encoded(attachment: Attachment) -> str:
    return base64.b64encode(attachment.path.read_bytes()).decode()


def arguments(call: ToolCall) -> dict[str, Any]:
    """Servers parse the calls in a history, and would refuse the whole request for one that the model garbled."""
    with suppress(ValueError):
        if isinstance(parsed := from_json(call.arguments, allow_inf_nan=False), dict):
            json.dumps(parsed, allow_nan=False)  # 1e999 is read as infinity
            return parsed
    return {}
