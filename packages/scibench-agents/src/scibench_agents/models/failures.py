"""Reads a provider's refusal: whose fault it is, and whether another try can help."""

import json
import math
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from types import ModuleType

from scibench_core import LimitError, ModelError

_SHOWN_CHARS = 400
_TOO_LONG = re.compile(
    r"context[_ ](length|size|window)|(prompt|input) is too long|range of input length|input token count"
    r"|string_above_max_length|array_above_max_length"
)
# Google answers a bad key with 400, as do Anthropic and DashScope an empty account.
_NO_ACCESS = re.compile(r"valid api key|api key not valid|api key expired|credit balance|usage limits|arrearage")
_WRONG_KEY = re.compile(r"invalid.(x.)?api.key|incorrect api key|valid api key|api key (not valid|expired)")
_UNSUPPORTED = re.compile(r"unsupported|not support|deprecated|not permitted|max_completion_tokens")


class SchemaRefusedError(ModelError):
    """The server cannot enforce this schema. The caller may try a simpler one, or ask in words."""


@contextmanager
def as_refusals(sdk: ModuleType) -> Iterator[None]:
    """Both SDKs name their errors alike."""
    try:
        yield
    except sdk.APIStatusError as error:
        raise RefusalError(error.status_code, error.response.text, error.response.headers) from None
    except sdk.APIConnectionError as error:
        raise RefusalError(0, f"{error} {error.__cause__ or ''}") from None


@dataclass
class RefusalError(Exception):
    """An answer that is no reply. Status 0 stands for no answer at all."""

    status: int
    body: str
    headers: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def inside(cls, body: str) -> "RefusalError":
        """Gateways send an error with status 200, and the real status as its code."""
        with suppress(ValueError, TypeError, KeyError, RecursionError):
            if 400 <= (status := int(json.loads(body)["error"]["code"])) < 600:
                return cls(status, body)
        return cls(0, f"the answer is not a completion: {body}")

    def mentions(self, *words: str) -> bool:
        return self.status in (400, 422) and any(word in self.body.lower() for word in words)

    def rejects(self, setting: str) -> bool:
        """Whether the model does not take the setting at all, which is other than a value out of range."""
        return self.mentions(setting) and bool(_UNSUPPORTED.search(self.body.lower())) and not self._too_long

    def as_error(self, model: str, key: str, spent_quota: str) -> ModelError:
        """Some servers echo the key, so it is taken out."""
        body, status = self.body.replace(key, "[key]") if len(key) > 3 else self.body, self.status
        message = f"{model}: {f'HTTP {status}: ' if status else ''}{' '.join(body.split())[:_SHOWN_CHARS]}"
        if self._too_long:
            return LimitError(f"The conversation does not fit the model. {message}")
        if self.mentions("schema", "response_format", "output_config", "output format", "mime type"):
            return SchemaRefusedError(message)
        text = self.body.lower()
        forbidden = status == 403 and "flagged" not in text  # a moderated prompt says nothing of the next
        return ModelError(
            message,
            retry=status in (0, 408, 409, 429) or status >= 500,
            retry_after_s=self._retry_after_s,
            fatal=status in (401, 402, 404) or forbidden or spent_quota in text or bool(_NO_ACCESS.search(text)),
            throttled=status in (429, 529),
        )

    @property
    def is_of_a_wrong_key(self) -> bool:
        return self.status in (400, 401) and bool(_WRONG_KEY.search(self.body.lower()))

    @property
    def _too_long(self) -> bool:
        return self.status in (400, 413, 422) and bool(_TOO_LONG.search(self.body.lower()))

    @property
    def _retry_after_s(self) -> float | None:
        """The header holds seconds or a date. OpenAI and Azure add a finer one."""
        for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
            with suppress(KeyError, ValueError):
                if math.isfinite(seconds := float(self.headers[name]) / per_second):
                    return max(0, seconds)
        with suppress(KeyError, ValueError, OverflowError):
            return max(0, parsedate_to_datetime(self.headers["retry-after"]).timestamp() - time.time())
        return None
