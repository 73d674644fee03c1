"""How E2B's failures are reported."""

from collections.abc import Iterator
from contextlib import contextmanager

import e2b

from scibench_core import InputError, MachineLostError, ScibenchError

UNUSABLE = (400, 403, 404)
"""The statuses that blame the template, and not the service."""


@contextmanager
def outages() -> Iterator[None]:
    try:
        yield
    except ScibenchError:
        raise
    except e2b.AuthenticationException as error:
        raise InputError(f"E2B refused the key in E2B_API_KEY: {error}") from None
    except Exception as error:  # the SDK's errors and those of its three HTTP libraries share no base class
        raise MachineLostError(f"E2B failed: {error}") from error
