"""OpenAI's chat completions, and the services that follow them."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from scibench_agents.models import openai_wire
from scibench_agents.models.failures import RefusalError
from scibench_agents.models.sdk_model import Schema, SdkModel
from scibench_agents.models.services import Service
from scibench_core import Message, ModelOptions, Reply, Tool

_WITH_THE_KEY = {"security": {"bearer_auth": True}}
"""And never with OPENAI_ADMIN_KEY."""


class ChatOptions(ModelOptions):
    pdf_as_text: bool | None = None
    """Whether a PDF is sent as its text, for a server that takes no files."""


class OpenAIModel(SdkModel):
    options: ChatOptions

    SDK = "openai"
    SERVICE = Service(
        "openai",
        "https://api.openai.com/v1",
        tuple((f"{name}_API_KEY", f"{name}_BASE_URL") for name in ("OPENAI", "PEBENCH_LLM", "FLYBACKBENCH_LLM")),
    )
    REPLACEMENTS = {"max_tokens": "max_completion_tokens", **SdkModel.REPLACEMENTS}
    TAKES_PDF = True

    def __init__(self, options: ChatOptions) -> None:
        super().__init__(options)
        self._pdf_as_text = not self.TAKES_PDF if options.pdf_as_text is None else options.pdf_as_text

    def _connect(self, sdk: Any) -> Any:
        timeout_s = self.options.request_timeout_s
        return sdk.OpenAI(api_key=self._key, base_url=self._url, timeout=timeout_s, max_retries=0)  # core retries

    def _send(self, messages: Sequence[Message], tools: Sequence[Tool], schema: Schema, **settings: Any) -> Reply:
        request = openai_wire.request(messages, tools, schema, pdf_as_text=self._pdf_as_text)
        body = {"model": self.options.model, **request, **settings}
        # It is in wire format already, and `chat.completions.create` would walk all its types to convert it again.
        text = self._client.post("/chat/completions", body=body, cast_to=str, options=_WITH_THE_KEY)
        with suppress(ValueError, TypeError, AttributeError):
            completion = openai_wire.Completion.model_validate(json.loads(text))
            if completion.choices[0].finish_reason != "error":
                return completion.reply()
        raise RefusalError.inside(text)


class GoogleModel(OpenAIModel):
    SERVICE = Service(
        "google",
        "https://generativelanguage.googleapis.com/v1beta/openai/",
        (("GOOGLE_API_KEY", "GOOGLE_BASE_URL"), ("GEMINI_API_KEY", "GEMINI_BASE_URL")),
    )
    TAKES_PDF = False


class QwenModel(OpenAIModel):
    SERVICE = Service(
        "qwen", "https://dashscope.aliyuncs.com/compatible-mode/v1", (("DASHSCOPE_API_KEY", "DASHSCOPE_BASE_URL"),)
    )
    SPENT_QUOTA = "freetieronly"  # here `insufficient_quota` can be a limit per minute
    TAKES_PDF = False
