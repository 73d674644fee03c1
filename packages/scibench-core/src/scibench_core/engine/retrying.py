"""The one retry layer, shared by all calls to one model."""

import random
import threading
from collections.abc import Mapping, Sequence
from typing import Any

from scibench_core.errors import HarnessError, ModelError
from scibench_core.models import Message, Model, Reply
from scibench_core.tasks import Tool

_FIRST_PAUSE_S = 0.25
_LONGEST_PAUSE_S = 120
_FAILED_CALLS_BEFORE_STOP = 8
"""After this many calls in a row have used up their retries, the provider counts as down."""


class RetryingModel(Model):
    def __init__(self, model: Model, slots: threading.Semaphore, stopping: threading.Event) -> None:
        super().__init__(model.options)
        self._model, self._slots, self._stopping = model, slots, stopping
        self._failed_calls = 0
        self._down: ModelError | None = None

    def require_up(self) -> None:
        if self._stopping.is_set():
            raise HarnessError("The run was stopped.")
        if self._down:
            raise ModelError(f"Not sent, after an earlier failure: {self._down}")

    def complete(
        self,
        messages: Sequence[Message],
        tools: Sequence[Tool] = (),
        schema: Mapping[str, Any] | None = None,
    ) -> Reply:
        retries = 0
        while True:
            with self._slots:
                self.require_up()
                try:
                    reply = self._model.complete(messages, tools, schema)
                except ModelError as error:
                    pause_s = self._pause_after(error, retries)
                else:
                    self._failed_calls = 0
                    return reply
            self._stopping.wait(pause_s)
            retries += 1

    def _pause_after(self, error: ModelError, retries: int) -> float:
        """How long to wait before the next try. Raises `error` when there is to be none."""
        asked_s = error.retry_after_s or 0
        hopeless = error.fatal or asked_s > _LONGEST_PAUSE_S
        if error.retry and not hopeless and retries < self.options.max_retries:
            backoff_s = min(_FIRST_PAUSE_S * 2.0**retries, _LONGEST_PAUSE_S)
            return max(asked_s, backoff_s * random.uniform(0.5, 1))
        self._failed_calls += error.retry
        if hopeless or self._failed_calls >= _FAILED_CALLS_BEFORE_STOP:
            self._down = error
        raise error
