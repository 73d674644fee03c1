"""Anthropic's Messages API, at Anthropic or through Amazon Bedrock."""

import json
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

from scibench_agents.models import anthropic_wire
from scibench_agents.models.failures import RefusalError
from scibench_agents.models.sdk_model import Schema, SdkModel
from scibench_agents.models.services import NO_KEY, Service
from scibench_core import Diagnosis, InputError, Message, Reply, Tool

_MAX_TOKENS = 8000
"""The API requires a value. This is PDEAgent-Bench's."""


class AnthropicModel(SdkModel):
    SDK = "anthropic"
    SERVICE = Service("anthropic", "https://api.anthropic.com", (("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"),))

    def _connect(self, sdk: Any) -> Any:
        return sdk.Anthropic(api_key=self._key, base_url=self._url, max_retries=0)  # core retries

    def _send(self, messages: Sequence[Message], tools: Sequence[Tool], schema: Schema, **settings: Any) -> Reply:
        output = {"effort": settings.pop("reasoning_effort")} if "reasoning_effort" in settings else {}
        if schema:
            from anthropic import transform_schema

            with suppress(ValueError, TypeError, AssertionError):  # beyond what the API can enforce
                output["format"] = {"type": "json_schema", "schema": transform_schema(dict(schema))}
        text = self._client.messages.with_raw_response.create(
            model=self.options.model,
            max_tokens=settings.pop("max_tokens", _MAX_TOKENS),
            **anthropic_wire.request(messages, tools, schema),
            # The SDK has no parameters for temperature and top_p, which only older models take.
            extra_body=settings | ({"output_config": output} if output else {}),
            timeout=self.options.request_timeout_s,  # without one, the SDK refuses a large max_tokens
        ).http_response.text
        with suppress(ValueError, TypeError, KeyError):
            return anthropic_wire.Response.model_validate(json.loads(text)).reply()
        raise RefusalError.inside(text)


class BedrockModel(AnthropicModel):
    """With a Bedrock API key, or else with whatever credentials boto3 finds."""

    SERVICE = Service("bedrock", "", (("AWS_BEARER_TOKEN_BEDROCK", "ANTHROPIC_BEDROCK_BASE_URL"),))

    def _credentials(self) -> tuple[str, str]:
        key_variable, url_variable = self.SERVICE.variables[0]
        if self.options.api_key or os.environ.get(key_variable):
            return super()._credentials()
        if not find_spec("boto3"):
            raise InputError(f"Set {key_variable}, or install scibench-agents[bedrock] to use AWS credentials.")
        import boto3
        from botocore.exceptions import BotoCoreError

        with suppress(BotoCoreError):
            if boto3.Session().get_credentials():
                return NO_KEY, self.options.base_url or os.environ.get(url_variable, "")
        raise InputError(f"{self.options.model} has no credentials: set {key_variable}, or configure the AWS CLI.")

    def _connect(self, sdk: Any) -> Any:
        return sdk.AnthropicBedrock(
            api_key=None if self._key == NO_KEY else self._key,
            base_url=self._url or None,
            aws_region=os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION") or "us-west-2",
            max_retries=0,
        )

    @classmethod
    def diagnose(cls) -> Iterable[Diagnosis]:
        """Looking for AWS credentials can ask the network, which `doctor` should not."""
        return [found] if (found := cls.SERVICE.diagnosis()).ready else []
