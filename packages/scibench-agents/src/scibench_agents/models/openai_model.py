"""OpenAI's chat completions, and any server that follows them."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import openai

from scibench_agents import openai_wire
from scibench_core import Diagnosis, InputError, Message, Model, ModelError, ModelOptions, Reply, Tool

_SETTINGS = {"temperature", "top_p", "max_tokens", "reasoning_effort"}
_REPLACEMENTS = {"max_tokens": "max_completion_tokens", "temperature": None, "top_p": None}
"""What to send in place of a setting that a reasoning model refuses."""
_SHOWN_CHARS = 400


class OpenAIModel(Model):
    def __init__(self, options: ModelOptions) -> None:
        super().__init__(options)
        if not options.model:
            raise InputError("Name the model too: openai/MODEL.")
        base_url = options.base_url or os.environ.get("OPENAI_BASE_URL")
        key = (options.api_key.get_secret_value() if options.api_key else os.environ.get("OPENAI_API_KEY", "")).strip()
        if not (key or base_url):
            raise InputError(
                "Set OPENAI_API_KEY, in the environment or in .env, or OPENAI_BASE_URL for your own server."
            )
        self._key = key or "no-key-was-set"
        self._client = openai.OpenAI(
            api_key=self._key,
            base_url=base_url or "https://api.openai.com/v1",
            timeout=options.request_timeout_s,
            max_retries=0,  # core retries
        )
        self._settings = options.model_dump(include=_SETTINGS, exclude_none=True)

    @classmethod
    def diagnose(cls) -> Iterable[Diagnosis]:
        found = [name for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL") if os.environ.get(name)]
        detail = f"uses {' and '.join(found)}" if found else "set OPENAI_API_KEY or OPENAI_BASE_URL"
        return [Diagnosis(subject="model openai", ready=bool(found), detail=detail)]

    def complete(
        self,
        messages: Sequence[Message],
        tools: Sequence[Tool] = (),
        schema: Mapping[str, Any] | None = None,
    ) -> Reply:
        text = self._send(openai_wire.request(messages, tools, schema))
        try:
            completion = openai_wire.Completion.model_validate(json.loads(text))
            if completion.choices[0].finish_reason != "error":
                return completion.reply()
        except (ValueError, TypeError, AttributeError):
            pass
        raise ModelError(self._described(f"the answer is not a completion: {text}"), retry=True)

    def _send(self, request: dict[str, Any]) -> str:
        while True:
            settings = self._settings
            try:
                create = self._client.chat.completions.with_raw_response.create
                return create(model=self.options.model, **request, **settings).text
            except openai.APIStatusError as error:
                refused = [name for name in _REPLACEMENTS if name in settings and _refuses(error, name)]
                if not refused:
                    raise self._failure(error) from None
                renamed = {_REPLACEMENTS[name] if name in refused else name: value for name, value in settings.items()}
                self._settings = {name: value for name, value in renamed.items() if name}
            except openai.APIConnectionError as error:
                raise ModelError(self._described(f"{error} {error.__cause__ or ''}"), retry=True) from None

    def _failure(self, error: openai.APIStatusError) -> ModelError:
        status, retry_after_s = error.status_code, None
        with suppress(KeyError, ValueError):
            retry_after_s = float(error.response.headers["retry-after"])
        return ModelError(
            self._described(f"HTTP {status}: {error.response.text}"),
            retry=status in (408, 409, 429) or status >= 500,
            retry_after_s=retry_after_s,
            fatal=status in (401, 402, 404) or error.code == "insufficient_quota",
        )

    def _described(self, cause: str) -> str:
        """Some servers echo the key."""
        return f"{self.options.model}: {' '.join(cause.replace(self._key, '[key]').split())[:_SHOWN_CHARS]}"


def _refuses(error: openai.APIStatusError, setting: str) -> bool:
    """Whether the model does not take the setting at all, which is other than a value out of range."""
    text = error.response.text.lower()
    refusal = any(words in text for words in ("unsupported", "not support", "max_completion_tokens"))
    return error.status_code == 400 and setting in text and refusal
