"""Language models, as agents and judges see them."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pydantic import Field, SecretStr

from scibench_core.components import Configurable, Options
from scibench_core.tasks import Attachment, Tool
from scibench_core.values import Frozen, JsonObject, Text


class ToolCall(Frozen):
    id: str
    name: Text
    arguments: Text
    """JSON as the model wrote it, which may be malformed."""
    provider_data: JsonObject = {}
    """What the provider wants back with the call, such as signed reasoning."""


class Message(Frozen):
    role: Literal["system", "user", "assistant", "tool"]
    text: Text = ""
    attachments: tuple[Attachment, ...] = ()
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str | None = None
    """The call that a `tool` message answers."""


class Reply(Frozen):
    text: Text = ""
    tool_calls: tuple[ToolCall, ...] = ()
    truncated: bool = False
    """Whether the token limit cut it short."""
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None
    """None when the price is unknown."""


class Usage(Frozen):
    """What some work consumed, as core counted it."""

    model_calls: int = 0
    truncated_replies: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    latency_s: float = 0
    cost_usd: float | None = 0
    """None when any price is unknown."""
    tool_calls: dict[str, int] = {}

    def __add__(self, other: "Usage") -> "Usage":
        unknown = self.cost_usd is None or other.cost_usd is None
        return Usage(
            model_calls=self.model_calls + other.model_calls,
            truncated_replies=self.truncated_replies + other.truncated_replies,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            latency_s=self.latency_s + other.latency_s,
            cost_usd=None if unknown else (self.cost_usd or 0) + (other.cost_usd or 0),
            tool_calls=Counter(self.tool_calls) + Counter(other.tool_calls),
        )


class ModelOptions(Options):
    """The settings of every provider. A field marked `exclude` is neither stored nor compared on resuming."""

    model: str = ""
    """The provider's own name for it: what follows the first slash of PROVIDER/MODEL."""
    temperature: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    top_p: float | None = Field(default=None, gt=0, le=1)
    max_tokens: int | None = Field(default=None, gt=0)
    reasoning_effort: str | None = None
    base_url: str | None = Field(default=None, exclude=True)
    api_key: SecretStr | None = Field(default=None, exclude=True)
    request_timeout_s: float = Field(default=600, gt=0, exclude=True)
    max_retries: int = Field(default=6, ge=0, exclude=True)


class Model(Configurable, ABC):
    """One call to a provider. Core adds the records and the retries; threads share one model."""

    options: ModelOptions

    @abstractmethod
    def complete(
        self,
        messages: Sequence[Message],
        tools: Sequence[Tool] = (),
        schema: Mapping[str, Any] | None = None,
    ) -> Reply:
        """The next reply, as JSON that follows `schema` if there is one; otherwise `ModelError`."""
