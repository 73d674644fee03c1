"""Both SDKs against a real server, which validates what they send and answers in its own way."""

import json

import pytest

import scibench_core
from scibench_agents.models.anthropic_model import AnthropicModel
from scibench_agents.models.openai_model import OpenAIModel
from scibench_core import LimitError, Message, Tool, ToolCall

pytestmark = pytest.mark.slow

QUESTION = [Message(role="user", text="What is the capital of France?")]


@pytest.fixture(params=["openai", "anthropic"])
def provider(request):
    return request.param


@pytest.fixture
def settings(provider, local_model):
    url = f"{local_model}/v1" if provider == "openai" else local_model
    return {"base_url": url, "api_key": "none-is-needed", "temperature": 0, "max_tokens": 24}


@pytest.fixture
def model(provider, settings):
    kind = {"openai": OpenAIModel, "anthropic": AnthropicModel}[provider]
    return lambda **more: kind(kind.options_model()(model="smol", **settings | more))


def test_it_answers_and_a_cut_reply_is_marked(model):
    whole, cut = model().complete(QUESTION), model(max_tokens=2).complete(QUESTION)
    assert "Paris" in whole.text
    assert (cut.truncated, cut.output_tokens, cut.input_tokens) == (True, 2, whole.input_tokens)
    assert whole.input_tokens > 10


def test_the_server_takes_a_history_of_tool_calls(model):
    tool = Tool(name="atlas", description="Finds a capital", parameters={"type": "object"}, function=str)
    history = [
        *QUESTION,
        Message(role="assistant", tool_calls=[ToolCall(id="a", name="atlas", arguments='{"garbled')]),
        Message(role="tool", text="Paris", tool_call_id="a"),
    ]
    assert model().complete(history, [tool]).input_tokens > model().complete(QUESTION).input_tokens


def test_a_schema_reaches_the_model(model, provider):
    schema = {"type": "object", "properties": {"city": {"enum": ["Paris", "Lyon"]}}, "required": ["city"]}
    reply = model().complete(QUESTION, schema=schema | {"additionalProperties": False})
    if provider == "openai":
        assert json.loads(reply.text)["city"] in ("Paris", "Lyon")
    else:  # this server ignores Anthropic's format, and the model is too small to follow the words
        assert reply.input_tokens > model().complete(QUESTION).input_tokens + 30


def test_a_conversation_that_does_not_fit_is_a_limit_and_no_outage(model):
    with pytest.raises(LimitError):
        model().complete([Message(role="user", text="far too long " * 5000)])


def test_a_run_is_saved_and_metered(provider, settings, tmp_path):
    options = {"limit": 1, "attach_files": False, "model_options": settings, "output": tmp_path}
    run = scibench_core.run("physci", f"{provider}/smol", **options)
    (result,) = run.results()
    assert result.status != "error"
    assert len(run.submission(result).text.split()) > 2
    assert (result.usage.model_calls, result.usage.cost_usd) == (1, None)
    assert 0 < result.usage.output_tokens <= 24
