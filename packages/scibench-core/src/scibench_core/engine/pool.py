"""Runs jobs on threads that an interrupt does not have to wait for."""

import queue
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def as_finished(
    function: Callable[[Item], Outcome], waiting: deque[Item], threads: int, stopping: threading.Event
) -> Iterator[Outcome]:
    """Empties `waiting`, and gives each outcome as it comes.

    `concurrent.futures` would hold Ctrl-C until every model call had returned.
    """
    remaining = len(waiting)
    finished: queue.SimpleQueue[Outcome | BaseException] = queue.SimpleQueue()

    def worker() -> None:
        while not stopping.is_set():
            try:
                item = waiting.popleft()
            except IndexError:
                return
            try:
                finished.put(function(item))
            except BaseException as error:  # noqa: BLE001 - raised again in the caller's thread
                finished.put(error)
                return

    for _ in range(min(threads, remaining)):
        threading.Thread(target=worker, daemon=True).start()
    while remaining:
        with suppress(queue.Empty):  # a wait with no timeout cannot be interrupted on Windows
            outcome = finished.get(timeout=0.2)
            if isinstance(outcome, BaseException):
                raise outcome
            remaining -= 1
            yield outcome
