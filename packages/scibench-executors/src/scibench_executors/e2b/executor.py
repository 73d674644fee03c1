"""A virtual machine for each sandbox. Core's supervisor runs there as root, once for each request."""

import io
import os
import shlex
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO

import e2b
from pydantic import Field

from scibench_core import Diagnosis, Executor, HarnessError, InputError, Options, RemoteSandbox, Runtime, Sandbox
from scibench_executors.blueprints import Blueprint, Workshop
from scibench_executors.e2b import templates
from scibench_executors.e2b.service import outages
from scibench_executors.heartbeat import Heartbeat

_NO_KEY = "E2B needs a key: set E2B_API_KEY, in the environment or in .env."
_REQUEST, _ANSWER = "/root/scibench-request", "/root/scibench-answer"
_NOT_FOUND = 127


class E2bOptions(Options):
    template: str | None = Field(default=None, description="One template of yours for every runtime.")
    sandboxes: int = Field(default=8, ge=1, le=1024, description="Commands at once.")
    cores: int = Field(default=2, ge=1, description="Of a template that is built.")
    memory_gib: int = Field(default=8, ge=1, description="Of a template that is built.")
    lease_s: int = Field(default=120, ge=1, description="How long a machine outlives a killed harness.")


class E2bExecutor(Executor):
    options: E2bOptions

    def __init__(self, options: E2bOptions | None = None) -> None:
        super().__init__(options)
        if not os.environ.get("E2B_API_KEY"):
            raise InputError(_NO_KEY)
        cores, memory_mib = self.options.cores, self.options.memory_gib * 1024
        self._templates = Workshop(partial(templates.obtain, cores=cores, memory_mib=memory_mib))
        self._alive: set[e2b.Sandbox] = set()
        self._closed = threading.Event()

    @classmethod
    def diagnose(cls) -> Iterable[Diagnosis]:
        ready = bool(os.environ.get("E2B_API_KEY"))
        return [Diagnosis(subject="executor e2b", ready=ready, detail="E2B_API_KEY is set" if ready else _NO_KEY)]

    @property
    def isolation(self) -> str:
        return "e2b"

    @property
    def machine(self) -> str:
        return self.options.template or f"{self.options.cores} cores, {self.options.memory_gib} GiB"

    @property
    def slots(self) -> int:
        return self.options.sandboxes

    @contextmanager
    def open(self, runtime: Runtime) -> Iterator[Sandbox]:
        template = self.options.template or self._templates.get(Blueprint.of(runtime))
        machine = self._create(template)
        heartbeat = Heartbeat(partial(machine.set_timeout, self.options.lease_s), self.options.lease_s)
        try:
            yield RemoteSandbox(partial(_exchange, machine, template), runtime)
        finally:
            heartbeat.stop()
            self._kill(machine)

    def _create(self, template: str) -> e2b.Sandbox:
        if self._closed.is_set():
            raise HarnessError("The executor was closed.", code="sandbox")
        with outages():
            try:
                machine = e2b.Sandbox.create(template, self.options.lease_s, allow_internet_access=False)
            except e2b.SandboxException as error:
                if error.status_code in templates.UNUSABLE:
                    raise InputError(f"E2B cannot start the template {template}: {error}") from None
                raise
        self._alive.add(machine)
        return machine

    def _kill(self, machine: e2b.Sandbox) -> None:
        with suppress(HarnessError, InputError), outages():  # then its lease ends it
            machine.kill()
        self._alive.discard(machine)

    def close(self) -> None:
        self._closed.set()
        for machine in list(self._alive):
            self._kill(machine)


def _exchange(machine: e2b.Sandbox, template: str, request: bytes, timeout_s: float) -> IO[bytes]:
    """Through files that only root can reach, since E2B carries a command's own output as text."""
    script = f"chmod 700 /root && exec {shlex.join(RemoteSandbox.supervisor())} < {_REQUEST} > {_ANSWER}"
    with outages():
        machine.files.write(_REQUEST, request, user="root", request_timeout=timeout_s)
        try:
            machine.commands.run(script, user="root", timeout=timeout_s)
        except e2b.CommandExitException as error:
            if error.exit_code == _NOT_FOUND:
                raise InputError(f"The template {template} needs python3 on its PATH, to time commands.") from None
            raise
        return io.BytesIO(machine.files.read(_ANSWER, format="bytes", user="root", request_timeout=timeout_s))
