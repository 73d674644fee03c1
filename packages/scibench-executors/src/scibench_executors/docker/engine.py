"""The connection to a container engine."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import docker
import urllib3
from docker.errors import DockerException

from scibench_core import InputError, MachineLostError

FAILURES = (DockerException, OSError, urllib3.exceptions.HTTPError)
"""What the SDK raises, or lets through."""
_GREETING_TIMEOUT_S, _TIMEOUT_S = 30, 300


def connect() -> tuple[docker.APIClient, dict[str, Any]]:
    """The engine, and what it says of its host."""
    try:
        engine = docker.from_env(timeout=_GREETING_TIMEOUT_S, max_pool_size=64).api
        host = engine.info()
    except FAILURES as error:
        raise InputError(
            f"No Docker engine answers ({cause_of(error)}). Start Docker or Podman, or set DOCKER_HOST to its address."
        ) from None
    if host.get("OSType", "linux") != "linux":
        raise InputError("The Docker engine runs Windows containers. Switch it to Linux containers.")
    engine.timeout = _TIMEOUT_S
    return engine, host


@contextmanager
def outages() -> Iterator[None]:
    try:
        yield
    except FAILURES as error:
        raise MachineLostError(f"The Docker engine failed: {cause_of(error)}") from error


def cause_of(error: BaseException) -> str:
    """The engine's own words, or else the failure under the SDK's layers of wrapping."""
    if explanation := getattr(error, "explanation", None):
        return str(explanation).strip()
    while inner := error.__cause__ or error.__context__:
        error = inner
    return getattr(error, "strerror", None) or str(error)
