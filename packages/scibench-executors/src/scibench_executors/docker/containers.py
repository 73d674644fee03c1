"""Locked-down containers that do not outlive the harness."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

import docker
from docker.errors import APIError
from docker.types import LogConfig

from scibench_core import HarnessError, InputError, RemoteSandbox
from scibench_executors.docker.engine import FAILURES, cause_of, outages
from scibench_executors.docker.images import Image
from scibench_executors.docker.streams import Streams

LABEL = "scibench.sandbox"
_SHARED_MEMORY = "/dev/shm"


class Containers:
    def __init__(self, engine: docker.APIClient, memory_bytes: int, processes: int) -> None:
        self._engine = engine
        self._confinement = engine.create_host_config(
            network_mode="none",
            read_only=True,
            cap_drop=["ALL"],
            security_opt=["no-new-privileges"],
            mem_limit=memory_bytes,
            memswap_limit=memory_bytes,
            pids_limit=processes,
            tmpfs={
                name: f"exec,mode=1777,size={memory_bytes}" for name in RemoteSandbox.FOLDERS if name != _SHARED_MEMORY
            },
            shm_size=memory_bytes,
            init=False,  # the supervisor must be the first process, which no other can signal
            auto_remove=True,
            log_config=LogConfig(type="none"),  # or every file that passes would be kept in the engine's log
        )
        self._alive: set[str] = set()
        self._closed = False
        self._lock = threading.Lock()

    def sweep(self) -> None:
        """A harness that is killed between creating a container and starting it leaves one that never ran."""
        with suppress(*FAILURES):
            self._engine.prune_containers({"label": LABEL, "until": "10m"})

    @contextmanager
    def start(self, image: Image, command: Sequence[str]) -> Iterator[Streams]:
        """The engine closes the command's input when the harness's connection drops, and removes it when it ends."""
        container = self._create(image, command)
        with ExitStack() as stack:
            stack.callback(self._remove, container)
            with outages():
                try:
                    streams = Streams(self._engine, container)
                    stack.callback(streams.hang_up)
                    self._engine.start(container)
                except APIError as error:
                    if "executable file not found" not in cause_of(error):
                        raise
                    raise InputError(f"The image {image.name} needs python3 on its PATH, to time commands.") from None
            yield streams

    def _create(self, image: Image, command: Sequence[str]) -> str:
        with self._lock, outages():
            if self._closed:
                raise HarnessError("The executor was closed.", code="sandbox")
            container: str = self._engine.create_container(
                image.id,
                entrypoint=list(command[:1]),
                command=list(command[1:]),
                environment=image.environment,
                user=image.user,
                working_dir="/",
                stdin_open=True,
                labels=[LABEL],
                healthcheck={"test": ["NONE"]},
                use_config_proxy=False,  # a proxy's address may hold a password
                host_config=self._confinement,
            )["Id"]
            self._alive.add(container)
            return container

    def _remove(self, container: str) -> None:
        with suppress(*FAILURES):  # it has removed itself, or is doing so
            self._engine.remove_container(container, v=True, force=True)
        self._alive.discard(container)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for container in list(self._alive):
            self._remove(container)
