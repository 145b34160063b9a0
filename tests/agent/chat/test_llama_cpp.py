"""Against llama.cpp's real server."""

import json

import pytest

from assistant.agent.chat import embedded
from assistant.agent.chat.endpoints import Endpoint, context_size
from assistant.threads import no_progress
from support.tiny_llm import tiny_gguf

QUESTION = "What is the capital of France? Answer in one word."


@pytest.fixture(autouse=True)
def greedy(home, monkeypatch):
    """The tiny model rambles when it samples."""
    import xllamacpp

    defaults = xllamacpp.CommonParams

    def parameters():
        made = defaults()
        made.n_predict = 24
        return made

    monkeypatch.setenv("ASSISTANT_LLM_TEMPERATURE", "0")
    monkeypatch.setattr(xllamacpp, "CommonParams", parameters)


async def test_the_embedded_model_answers_and_its_tokens_are_counted(start):
    driver = await start(llm_url="local", llm_model=str(tiny_gguf()), llm_timeout_seconds=300)
    assert "Paris" in await driver.say(QUESTION)
    [request] = driver.assistant.runs.get(driver.trace_id).requests
    assert request["prompt_tokens"] > 100
    assert request["completion_tokens"] > 0


async def test_a_small_context_is_learnt_and_kept_to_and_a_wrong_key_is_named(start):
    url, _, key = embedded.start(str(tiny_gguf()), 512, no_progress)
    assert await context_size(Endpoint(url, "", False, key)) == (512, True)
    driver = await start(llm_url=url, llm_key=key, llm_timeout_seconds=300)
    for number in range(5):
        await driver.say(f"note that the {number} " + "quick brown foxes and " * 20 + "dogs are here")
    assert "Paris" in await driver.say(QUESTION)
    stranger = await start(llm_url=url, llm_key="wrong")
    await stranger.say(QUESTION)
    assert "refused the key" in stranger.all("error")[0].text


def test_its_log_stays_out_of_the_output(cli, monkeypatch):
    monkeypatch.setenv("ASSISTANT_LLM_URL", "local")
    monkeypatch.setenv("ASSISTANT_LLM_MODEL", str(tiny_gguf()))
    monkeypatch.setenv("ASSISTANT_CONTEXT_TOKENS", "512")
    result = cli("ask", QUESTION, "--json")
    assert json.loads(result.stdout.splitlines()[-1])["type"] == "finished"
    assert result.stderr == ""
