"""Records each model and tool call as it ends, and replays it to an attempt that is resumed."""

import threading
from collections import defaultdict, deque
from collections.abc import Callable
from time import perf_counter
from typing import Literal

from scibench_core.models import Reply, Usage
from scibench_core.store.log import Log
from scibench_core.values import Frozen, JsonObject, digest


class Call(Frozen):
    kind: Literal["model", "tool", "restart"]
    """Calls before a `restart` still count as spent, but are not replayed."""
    name: str = ""
    request: JsonObject = {}
    reply: Reply = Reply()
    latency_s: float = 0

    @property
    def usage(self) -> Usage:
        if self.kind != "model":
            return Usage(tool_calls={self.name: 1} if self.kind == "tool" else {})
        return Usage(
            model_calls=1,
            truncated_replies=self.reply.truncated,
            input_tokens=self.reply.input_tokens,
            output_tokens=self.reply.output_tokens,
            latency_s=self.latency_s,
            cost_usd=self.reply.cost_usd,
        )


class Transcript:
    def __init__(self, log: Log) -> None:
        self._log = log
        self._lock = threading.Lock()
        self._finished: defaultdict[str, deque[Reply]] = defaultdict(deque)
        self.usage = Usage()
        for call in log.read(Call):
            self.usage += call.usage
            if call.kind == "restart":
                self._finished.clear()
            else:
                self._finished[digest(call.kind, call.name, call.request)].append(call.reply)

    def call(self, kind: Literal["model", "tool"], name: str, request: JsonObject, make: Callable[[], Reply]) -> Reply:
        """The reply that an equal request got before the interruption, once each; else a new one."""
        call = Call(kind=kind, name=name, request=request)
        with self._lock:
            if self._finished and (replies := self._finished.get(digest(kind, name, call.request))):
                return replies.popleft()
        start = perf_counter()
        reply = make()
        call = call.model_copy(update={"reply": reply, "latency_s": perf_counter() - start})
        self._log.append(call)
        with self._lock:
            self.usage += call.usage
        return reply

    def restart(self) -> None:
        """Have the next try ask again, since these replies led to no verdict."""
        if self.usage.model_calls:
            self._log.append(Call(kind="restart"))
