"""What the trials of one command share: models, the executor, and the limits on using them at once."""

import importlib.util
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import importlib_metadata

from scibench_core.engine.aliases import USER_FILE, Aliases
from scibench_core.engine.retrying import RetryingModel, Traffic
from scibench_core.errors import HarnessError, InputError
from scibench_core.files import cache_folder
from scibench_core.machine import core_count
from scibench_core.models import Model, ModelOptions
from scibench_core.reading import parse
from scibench_core.registry import Kind, registry
from scibench_core.sandboxes import MIB, Execution, Executor, Limits, Runtime, Sandbox

DEFAULT_CONCURRENCY = 8


def build(kind: Kind, name: str, options: Mapping[str, object]) -> Any:
    """The named component, configured."""
    component = registry().find(kind, name).load()
    return component(parse(component.options_model(), dict(options), f"Options of the {kind} {name!r}"))


class Resources:
    def __init__(
        self, executor: str, concurrency: int | None, timeout_s: float | None, max_cost_usd: float | None = None
    ) -> None:
        self.timeout_s = timeout_s
        calls = concurrency or DEFAULT_CONCURRENCY
        cores = min(core_count(), concurrency or core_count())
        self.threads = 1 if concurrency == 1 else calls + cores
        self.stopping = threading.Event()
        self.private_paths = [Path.home(), Path(".env"), cache_folder(), *_plugin_folders()]
        self._traffic = Traffic(calls, max_cost_usd, self.stopping)
        self._core_slots = threading.Semaphore(cores)
        self._models: dict[str, RetryingModel] = {}
        self._lock = threading.Lock()
        registry().find("executor", executor)
        # An executor that cannot work here matters only to a suite that executes something.
        self._executor: Executor | InputError
        try:
            self._executor = build("executor", executor, {})
        except InputError as refusal:
            self._executor = refusal

    @property
    def executor(self) -> Executor:
        if isinstance(self._executor, InputError):
            raise self._executor
        return self._executor

    @property
    def isolation(self) -> str | None:
        return None if isinstance(self._executor, InputError) else self._executor.isolation

    @property
    def machine(self) -> str:
        return f"{self.executor.isolation} on {self.executor.machine}"

    @cached_property
    def aliases(self) -> Aliases:
        return Aliases()

    def model(self, name: str, options: Mapping[str, object]) -> RetryingModel:
        key = repr((name, sorted((option, _revealed(value)) for option, value in options.items())))
        with self._lock:
            if key not in self._models:
                self._models[key] = self._new_model(name, options)
            return self._models[key]

    def _new_model(self, name: str, options: Mapping[str, object]) -> RetryingModel:
        alias = self.aliases.resolve(name)
        if "/" not in alias.model and name not in registry().names("model"):
            hint = self.aliases.suggestion(name) or "Name it as PROVIDER/MODEL."
            raise InputError(f"There is no model alias {name!r}. {hint}")
        provider = registry().find("model", alias.provider).load()
        place = self.aliases.place(name) or f"Options of the model {alias.provider!r}"
        given = {**alias.options(), **options, "model": alias.model.partition("/")[2]}
        if alias.api_key_env and not given["api_key"]:
            raise InputError(f"{place}: set {alias.api_key_env}, in the environment or in .env.")
        model = self._connect(name, provider, parse(provider.options_model(), given, place))
        return RetryingModel(model, alias, self._traffic)

    def _connect(self, name: str, provider: type[Model], options: ModelOptions) -> Model:
        if self._traffic.cap.limit_usd is not None and not self.aliases.resolve(name).priced:
            raise InputError(f"--max-cost needs the price of {name}. Add it to {USER_FILE}.")
        return provider(options)

    @contextmanager
    def sandbox(self, runtime: Runtime) -> Iterator[Sandbox]:
        hidden = (*runtime.hidden, *self.private_paths)
        with self.executor.open(runtime.model_copy(update={"hidden": hidden})) as sandbox:
            yield _Queued(sandbox, self._core_slots, self.stopping)

    def close(self) -> None:
        self.stopping.set()
        with suppress(InputError):
            self.executor.close()


def _revealed(value: object) -> object:
    return getattr(value, "get_secret_value", lambda: value)()


def _plugin_folders() -> Iterator[Path]:
    """Installed suites hold references, and may lie inside a runtime that code can read."""
    for point in importlib_metadata.entry_points(group="scibench"):
        if spec := importlib.util.find_spec(point.module.partition(".")[0]):
            yield from map(Path, spec.submodule_search_locations or filter(None, [spec.origin]))


class _Queued(Sandbox):
    """No more commands run at once than there are cores, so that each has one to itself."""

    def __init__(self, sandbox: Sandbox, cores: threading.Semaphore, stopping: threading.Event) -> None:
        self._sandbox, self._cores, self._stopping = sandbox, cores, stopping

    def write(self, name: str, content: bytes) -> None:
        self._sandbox.write(name, content)

    def run(self, command: Sequence[str], limits: Limits) -> Execution:
        with self._cores:
            if self._stopping.is_set():
                raise HarnessError("The run was stopped.")
            return self._sandbox.run(command, limits)

    def read(self, name: str, max_bytes: int = 64 * MIB) -> bytes:
        return self._sandbox.read(name, max_bytes)
