"""OpenAI's chat completions, and the services that follow them."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import openai

from scibench_agents.models import openai_wire
from scibench_agents.models.failures import RefusalError
from scibench_agents.models.sdk_model import Schema, SdkModel
from scibench_agents.models.services import Service
from scibench_core import Message, ModelOptions, Reply, Tool


class ChatOptions(ModelOptions):
    pdf_as_text: bool | None = None
    """Whether a PDF is sent as its text, for a server that takes no files."""


class OpenAIModel(SdkModel):
    options: ChatOptions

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
        self._client = openai.OpenAI(
            api_key=self._key,
            base_url=self._url,
            timeout=options.request_timeout_s,
            max_retries=0,  # core retries
        )

    def _send(self, messages: Sequence[Message], tools: Sequence[Tool], schema: Schema, **settings: Any) -> Reply:
        request = openai_wire.request(messages, tools, schema, pdf_as_text=self._pdf_as_text)
        try:
            create = self._client.chat.completions.with_raw_response.create
            text = create(model=self.options.model, **request, **settings).http_response.text
        except openai.APIStatusError as error:
            raise RefusalError(error.status_code, error.response.text, error.response.headers) from None
        except openai.APIConnectionError as error:
            raise RefusalError(0, f"{error} {error.__cause__ or ''}") from None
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
