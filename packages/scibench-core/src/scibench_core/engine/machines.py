"""The command's executor, as attempts share it: a machine for each, and a core for each execution."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from scibench_core.errors import HarnessError, InputError
from scibench_core.registry import build, registry
from scibench_core.sandboxes import MIB, Execution, Executor, Limits, Runtime, Sandbox


class Machines:
    def __init__(self, names: Sequence[str], concurrency: int | None, stopping: threading.Event) -> None:
        """The executor is the first of `names` that works here, or else the last."""
        self.name, self._executor = _first_working(names)
        self.private_paths: list[Path] = []
        most = 1 if isinstance(self._executor, InputError) else self._executor.slots
        self.slots = min(most, concurrency or most)
        self._free_slots, self._stopping = threading.Semaphore(self.slots), stopping

    @property
    def executor(self) -> Executor:
        if isinstance(self._executor, InputError):
            raise self._executor
        return self._executor

    @property
    def isolation(self) -> str | None:
        return None if isinstance(self._executor, InputError) else self._executor.isolation

    @contextmanager
    def seat(self) -> Iterator["Seat"]:
        with ExitStack() as stack:
            yield Seat(self, stack)

    def close(self) -> None:
        with suppress(InputError):
            self.executor.close()


def _first_working(names: Sequence[str]) -> tuple[str, Executor | InputError]:
    """One that cannot work here matters only to a suite that executes something, so its refusal is kept for then."""
    for name in names[:-1]:
        with suppress(InputError):
            return name, build("executor", name, {})
    registry().find("executor", names[-1])
    try:
        return names[-1], build("executor", names[-1], {})
    except InputError as refusal:
        return names[-1], refusal


class Seat:
    """One attempt's machine. It is chosen when it is first needed."""

    def __init__(self, machines: Machines, stack: ExitStack) -> None:
        self._machines, self._stack = machines, stack
        self._pinned: Executor | None = None
        self._lock = threading.Lock()
        self.isolation: str | None = None
        """None until a sandbox is opened."""

    @property
    def _executor(self) -> Executor:
        with self._lock:
            self._pinned = self._pinned or self._stack.enter_context(self._machines.executor.pinned())
            return self._pinned

    @property
    def machine(self) -> str:
        return f"{self._executor.isolation} on {self._executor.machine}"

    @contextmanager
    def sandbox(self, runtime: Runtime) -> Iterator[Sandbox]:
        hidden = (*runtime.hidden, *self._machines.private_paths)
        self.isolation = self._executor.isolation
        with self._executor.open(runtime.model_copy(update={"hidden": hidden})) as sandbox:
            yield _Queued(sandbox, self._machines)


class _Queued(Sandbox):
    """No more commands run at once than there are cores, so that each has one to itself."""

    def __init__(self, sandbox: Sandbox, machines: Machines) -> None:
        self._sandbox, self._machines = sandbox, machines

    def write(self, name: str, content: bytes) -> None:
        self._sandbox.write(name, content)

    def run(self, command: Sequence[str], limits: Limits) -> Execution:
        with self._machines._free_slots:
            if self._machines._stopping.is_set():
                raise HarnessError("The run was stopped.")
            return self._sandbox.run(command, limits)

    def read(self, name: str, max_bytes: int = 64 * MIB) -> bytes:
        return self._sandbox.read(name, max_bytes)
