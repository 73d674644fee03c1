"""Core's messages and replies, to and from the JSON of chat completions."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, Field

from scibench_core import Attachment, Message, Reply, Tool, ToolCall


def request(messages: Sequence[Message], tools: Sequence[Tool], schema: Mapping[str, Any] | None) -> dict[str, Any]:
    body: dict[str, Any] = {"messages": [_message(message) for message in messages]}
    if tools:
        fields = {"name", "description", "parameters"}
        body["tools"] = [{"type": "function", "function": tool.model_dump(include=fields)} for tool in tools]
    if schema:
        body["response_format"] = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}
    return body


def _message(message: Message) -> dict[str, Any]:
    wire: dict[str, Any] = {"role": message.role, "content": message.text}
    if message.attachments:
        wire["content"] = [{"type": "text", "text": message.text}, *map(_part, message.attachments)]
    if message.tool_calls:
        wire["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in message.tool_calls
        ]
    if message.tool_call_id:
        wire["tool_call_id"] = message.tool_call_id
    return wire


def _part(attachment: Attachment) -> dict[str, Any]:
    url = f"data:{attachment.media_type};base64,{base64.b64encode(attachment.path.read_bytes()).decode()}"
    if attachment.media_type.startswith("image/"):
        return {"type": "image_url", "image_url": {"url": url}}
    return {"type": "file", "file": {"file_data": url, "filename": attachment.path.name}}


class _Function(BaseModel):
    name: str
    arguments: str | None = None


class _ToolCall(BaseModel):
    id: str | None = None
    function: _Function


class _Message(BaseModel):
    content: Any = None
    refusal: str | None = None
    tool_calls: list[_ToolCall] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):  # some servers answer in parts, with their reasoning among them
            return "".join(part.get("text") or "" for part in self.content if part.get("type", "text") == "text")
        return self.content or self.refusal or ""


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class Completion(BaseModel):
    """The part of a response that we read. The SDK does not validate it, and compatible servers stray."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None

    def reply(self) -> Reply:
        choice, usage = self.choices[0], self.usage or _Usage()
        return Reply(
            text=choice.message.text,
            tool_calls=tuple(
                ToolCall(
                    id=call.id or f"call_{n}",
                    name=call.function.name,
                    arguments=call.function.arguments or "{}",
                )
                for n, call in enumerate(choice.message.tool_calls or ())
            ),
            truncated=choice.finish_reason == "length",
            input_tokens=usage.prompt_tokens or 0,
            output_tokens=usage.completion_tokens or 0,
        )
