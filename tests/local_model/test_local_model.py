import pytest

import scibench_core

pytestmark = pytest.mark.slow


def test_a_real_models_reply_is_saved_metered_and_graded(local_model, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{local_model}/v1")
    settings = {"max_tokens": 96, "temperature": 0}
    run = scibench_core.run("pde", "openai/smol", limit=1, model_options=settings, output=tmp_path)
    (result,) = run.results()
    assert (result.status, result.failure) == ("fail", "exec")  # no solver fits in 96 tokens
    assert len(run.submission(result).text.split()) > 5
    assert result.usage.input_tokens > 1000
    assert 0 < result.usage.output_tokens <= 96
