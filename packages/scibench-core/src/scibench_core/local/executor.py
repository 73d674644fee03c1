"""Sandboxes on this machine."""

import importlib.util
import marshal
import os
import platform
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Annotated, Any, Literal

import importlib_metadata

from scibench_core import machine
from scibench_core.components import Diagnosis, Flag, Options
from scibench_core.errors import HarnessError, InputError
from scibench_core.files import cache_folder
from scibench_core.local.folder import read_inside, remove, write_inside
from scibench_core.local.isolation import Isolation, Unconfined, working_bubblewrap, working_landlock
from scibench_core.sandboxes import MIB, Execution, Executor, Limits, Runtime, Sandbox

_SUPERVISOR = Path(__file__).with_name("supervisor.py")


class LocalOptions(Options):
    isolation: Annotated[Literal["bubblewrap", "landlock"] | None, Flag(env=("SCIBENCH_ISOLATION",))] = None


class LocalExecutor(Executor):
    """Isolates with bubblewrap where it works, else with Landlock, and otherwise refuses."""

    options: LocalOptions

    def __init__(self, options: LocalOptions | None = None) -> None:
        super().__init__(options)
        self._isolation = self._choose()
        self._private = (Path.home(), Path(".env"), cache_folder(), *_plugin_folders())
        self._lifelines: set[IO[bytes]] = set()
        self._closed = False
        self._lock = threading.Lock()

    def _choose(self) -> Isolation:
        ways: dict[str, Callable[[], Isolation | None]] = {
            "bubblewrap": working_bubblewrap,
            "landlock": working_landlock,
        }
        tried = [self.options.isolation] if self.options.isolation else list(ways)
        for name in tried:
            if isolation := ways[name]():
                return isolation
        raise InputError(
            f"Agent code cannot be isolated on this machine (tried: {', '.join(tried)}). Install bubblewrap, "
            "or choose --executor docker, or --executor unsafe to run it with your own rights."
        )

    @classmethod
    def diagnose(cls) -> Iterable[Diagnosis]:
        try:
            ready, detail = True, f"isolates with {cls().isolation}"
        except InputError as refusal:
            ready, detail = False, str(refusal)
        return [Diagnosis(subject="local executor", ready=ready, detail=detail, essential=True)]

    @property
    def isolation(self) -> str:
        return self._isolation.name

    @property
    def machine(self) -> str:
        return f"{platform.node()}, {machine.processor()}"

    @contextmanager
    def open(self, runtime: Runtime) -> Iterator[Sandbox]:
        if runtime.image and not (runtime.locator or runtime.paths):
            raise InputError(f"The image {runtime.image} needs an executor of containers, such as --executor docker.")
        runtime = runtime.located().model_copy(update={"hidden": (*runtime.hidden, *self._private)})
        root = Path(tempfile.mkdtemp(prefix="scibench-")).resolve()
        try:
            for name in ("job", "home", "tmp"):
                (root / name).mkdir()
            yield _LocalSandbox(self, runtime, root)
        finally:
            remove(root)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for lifeline in self._lifelines:
                lifeline.close()

    def _supervise(self, job: dict[str, Any]) -> dict[str, Any]:
        # In a session of its own, so that Ctrl-C does not end a solver and pass for its crash.
        with subprocess.Popen(
            [sys.executable, "-I", "-S", _SUPERVISOR],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"PATH": os.defpath},
            start_new_session=True,
        ) as supervisor:
            assert supervisor.stdin is not None
            assert supervisor.stdout is not None
            with self._lock, suppress(BrokenPipeError):
                if self._closed:
                    supervisor.kill()
                    raise HarnessError("The executor was closed.", code="sandbox")
                self._lifelines.add(supervisor.stdin)
                marshal.dump(job, supervisor.stdin)
                supervisor.stdin.flush()
            report = supervisor.stdout.read()
            with self._lock:
                self._lifelines.discard(supervisor.stdin)
        if supervisor.returncode or not report:
            raise HarnessError("The sandbox was stopped from outside.", code="sandbox")
        loaded: dict[str, Any] = marshal.loads(report)
        return loaded


class UnsafeExecutor(LocalExecutor):
    """The same limits, but the code can read and write whatever the user can."""

    def _choose(self) -> Isolation:
        if os.name != "posix":
            raise InputError("Executing on this machine needs Linux or macOS. Choose --executor docker.")
        return Unconfined()

    @classmethod
    def diagnose(cls) -> Iterable[Diagnosis]:
        return ()


def _plugin_folders() -> Iterator[Path]:
    """Installed suites hold references, and may lie inside a runtime that code can read."""
    for point in importlib_metadata.entry_points(group="scibench"):
        if spec := importlib.util.find_spec(point.module.partition(".")[0]):
            yield from map(Path, spec.submodule_search_locations or filter(None, [spec.origin]))


class _LocalSandbox(Sandbox):
    def __init__(self, executor: LocalExecutor, runtime: Runtime, root: Path) -> None:
        self._executor, self._runtime, self._root = executor, runtime, root
        self._folder = root / "job"

    def write(self, name: str, content: bytes) -> None:
        write_inside(self._folder, name, content)

    def read(self, name: str, max_bytes: int = 64 * MIB) -> bytes:
        return read_inside(self._folder, name, max_bytes)

    def run(self, command: Sequence[str], limits: Limits) -> Execution:
        job = self._executor._isolation.launch(command, self._runtime, self._root)
        job |= {**limits.model_dump(), "root": str(self._root), "folder": str(self._folder)}
        report = self._executor._supervise(job)
        failure, status = report.pop("failure"), report.pop("status")
        if job["reports_status"] and b'"exit-code"' not in status and not report["exceeded"]:
            failure = failure or report["stderr"][-500:] or b"bubblewrap was killed"
        if failure:
            cause = failure.decode(errors="replace").strip()
            raise HarnessError(f"The sandbox could not run {command[0]}: {cause}", code="sandbox")
        return Execution(**report | {name: report[name].decode(errors="replace") for name in ("stdout", "stderr")})
