"""The real SDK, against a scripted server on the loopback interface."""

import socket

import pytest
from scibench_agents.direct import DirectAgent
from scibench_agents.openai_model import OpenAIModel

from scibench_core import Attachment, InputError, Message, ModelError, ModelOptions, Reply, Tool, ToolCall
from scibench_core.testing import ChatServer, HttpResponse, check_agent

HELLO = [Message(role="user", text="Hello")]


def model(url, **options):
    return OpenAIModel(ModelOptions(model="any", base_url=url, api_key="sk-secret", **options))


def completion(finish_reason="stop", **message):
    return HttpResponse(200, {"choices": [{"message": message, "finish_reason": finish_reason}]})


def refusal(status, message, code=None, **headers):
    return HttpResponse(status, {"error": {"message": message, "code": code}}, headers)


def test_the_direct_agent_conforms():
    check_agent(DirectAgent())


def test_only_what_was_set_is_sent_and_tokens_are_counted():
    with ChatServer("Hi there") as server:
        reply = model(server.url).complete(HELLO)
    assert server.requests == [{"model": "any", "messages": [{"role": "user", "content": "Hello"}]}]
    assert (reply.text, reply.output_tokens, reply.cost_usd) == ("Hi there", 2, None)


def test_attachments_tools_and_a_schema(tmp_path):
    (tmp_path / "a").write_bytes(b"abc")
    attachments = [Attachment(path=tmp_path / "a", media_type=kind) for kind in ("image/png", "application/pdf")]
    tool = Tool(name="look", description="Looks", parameters={"type": "object"}, function=str)
    call = {"id": "1", "type": "function", "function": {"name": "look", "arguments": "{}"}}
    with ChatServer(completion(content=None, tool_calls=[call])) as server:
        reply = model(server.url).complete(
            [Message(role="user", text="?", attachments=attachments)], [tool], {"type": "object"}
        )
    (sent,) = server.requests
    assert sent["messages"][0]["content"][1:] == [
        {"type": "image_url", "image_url": {"url": "data:image/png;base64,YWJj"}},
        {"type": "file", "file": {"file_data": "data:application/pdf;base64,YWJj", "filename": "a"}},
    ]
    assert sent["tools"][0]["function"] == {"name": "look", "description": "Looks", "parameters": {"type": "object"}}
    assert sent["response_format"]["json_schema"]["schema"] == {"type": "object"}
    assert reply.tool_calls == (ToolCall(id="1", name="look", arguments="{}"),)


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        (completion("length", content=None), Reply(truncated=True)),
        (completion(content=[{"type": "thinking", "text": "hm"}, {"type": "text", "text": "4"}]), Reply(text="4")),
        (completion(content=None, refusal="No."), Reply(text="No.")),
    ],
)
def test_unusual_replies(answer, reply):
    with ChatServer(answer) as server:
        assert model(server.url).complete(HELLO) == reply


def test_settings_that_a_reasoning_model_refuses_are_replaced_once():
    def reasoning(request):
        refused = [name for name in ("max_tokens", "temperature") if name in request]
        return refusal(400, f"Unsupported parameter: '{refused[0]}'") if refused else "ok"

    with ChatServer(reasoning) as server:
        asked = model(server.url, max_tokens=50, temperature=0)
        assert [asked.complete(HELLO).text for _ in range(2)] == ["ok", "ok"]
    assert [request.get("max_completion_tokens") for request in server.requests] == [None, 50, 50, 50]


@pytest.mark.parametrize(
    ("answer", "retry", "fatal", "wait"),
    [
        (refusal(401, "Incorrect key sk-secret"), False, True, None),
        (refusal(400, "Too long"), False, False, None),
        (refusal(429, "Slow down", **{"Retry-After": "7"}), True, False, 7),
        (refusal(429, "Pay", "insufficient_quota"), True, True, None),
        (HttpResponse(504, "<html>"), True, False, None),
        (refusal(200, "Overloaded"), True, False, None),
        (HttpResponse(200, "<html>"), True, False, None),
        (completion("error", content="half"), True, False, None),
    ],
)
def test_failures_say_whether_to_try_again_and_never_show_the_key(answer, retry, fatal, wait):
    with ChatServer(answer) as server, pytest.raises(ModelError) as raised:
        model(server.url).complete(HELLO)
    assert (raised.value.retry, raised.value.fatal, raised.value.retry_after_s) == (retry, fatal, wait)
    assert len(server.requests) == 1
    assert "sk-secret" not in str(raised.value)


def test_a_server_that_is_down_is_worth_another_try():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(ModelError) as raised:
            model(f"http://127.0.0.1:{reserved.getsockname()[1]}/v1").complete(HELLO)
    assert raised.value.retry


def test_a_missing_key_is_found_before_any_call(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(InputError, match="OPENAI_API_KEY"):
        OpenAIModel(ModelOptions(model="any"))
