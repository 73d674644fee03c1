"""The pieces that both wire formats have."""

import base64
import json
from contextlib import suppress
from typing import Any

from scibench_core import Attachment, ToolCall

NO_TEXT = "(no text)"
"""Servers refuse an empty message, and that must not turn a model's silence into an outage."""


def encoded(attachment: Attachment) -> str:
    return base64.b64encode(attachment.path.read_bytes()).decode()


def arguments(call: ToolCall) -> dict[str, Any]:
    """Servers parse the calls in a history, and would refuse the whole request for one that the model garbled."""
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(call.arguments), dict):
            json.dumps(parsed, allow_nan=False, ensure_ascii=False).encode()
            return parsed
    return {}
