import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant import tool
from assistant.agent.chat import toolbox
from assistant.agent.redaction import Redactor
from assistant.config import Settings
from assistant.models.cache import ensure
from assistant.text import count_tokens
from support.chat_server import Status, call

TASK = "please sort out the usual business"


def size(request):
    return count_tokens(request["messages"]) + count_tokens(request.get("tools", []))


async def test_a_long_conversation_stays_in_budget_and_keeps_its_key_entities(chat, start):
    chat.will(*[f"Part {number} of the saga. " + "And so it went on. " * 25 for number in range(25)])
    driver = await start(context_tokens=2048)
    await driver.say(
        "let us discuss the long and sorry story of what happened last spring to order A-77120 from Northwind"
    )
    for _ in range(24):
        await driver.say("go on with the saga")
    assert max(map(size, chat.requests)) <= 2048
    messages = chat.requests[-1]["messages"]
    assert "Mentioned then: A-77120, Northwind" in messages[0]["content"]
    assert messages[-2]["content"].startswith("Part 23")
    assert messages[-2]["content"].count("went on") == 25


async def test_a_large_result_is_cut_and_the_rest_is_there_on_request(chat, start):
    whole = " ".join(f"word{number}" for number in range(20_000))

    @tool(effect="read")
    def dump():
        return whole

    def read_on(request):
        assert "result_read" in [each["function"]["name"] for each in request["tools"]]
        step, offset = re.search(r'step="(\w+)", offset=(\d+)', request["messages"][-1]["content"]).groups()
        return call("result_read", step=step, offset=int(offset))

    chat.will(call("dump"), read_on, read_on, "Enough.")
    assert await (await start(dump)).say(TASK) == "Enough."
    assert max(map(size, chat.requests)) <= 4096
    pieces = [
        each["messages"][-1]["content"].removeprefix("success: ").partition("… [cut")[0] for each in chat.requests[1:]
    ]
    assert whole.startswith("".join(pieces))
    assert min(map(len, pieces)) > 200


@pytest.mark.parametrize(
    ("text", "wanted"),
    [("compose a limerick on the forecast for Oslo", "weather"), ("根据杭州的天气写一首诗", "weather")],
)
async def test_only_relevant_tools_are_offered(chat, start, text, wanted):
    chat.will("Here.")
    driver = await start()
    await driver.say(text)
    offered = [each["function"]["name"] for each in chat.requests[0]["tools"]]
    assert wanted in offered[:4]
    assert len(offered) < len(list(driver.assistant.registry)) * 0.6


async def test_an_overflow_is_answered_with_a_smaller_request(chat, start):
    chat.will(*[lambda body: Status(400, "maximum context length is 900") if size(body) > 900 else "Fits."] * 3)
    assert await (await start()).say(TASK) == "Fits."
    assert len(chat.requests) > 1


STUDIO = {"key": "scripted", "loaded_instances": [{"id": "scripted", "config": {"context_length": 1024}}]}
SMALL_SERVERS = {
    "Ollama": {"/api/ps": {"models": [{"name": "scripted:latest", "context_length": 1024}]}},
    "Ollama, idle": {"/api/ps": {"models": []}, "/api/show": {"parameters": "top_k 20\nnum_ctx   1024"}},
    "LM Studio": {"/api/v1/models": {"models": [STUDIO]}},
    "llama.cpp": {"/props": {"default_generation_settings": {"n_ctx": 1024}}},
    "vLLM": {"/v1/models": {"data": [{"id": "scripted", "max_model_len": 1024}]}},
}


@pytest.mark.parametrize("pages", SMALL_SERVERS.values(), ids=SMALL_SERVERS)
async def test_a_request_fits_the_context_that_the_server_says_it_has(chat, start, pages):
    chat.pages |= pages
    chat.will("Fits.")
    await (await start(context_tokens=32_000)).say(TASK)
    assert size(chat.requests[0]) <= 1024


async def test_an_idle_ollama_is_taken_to_be_small_until_it_has_loaded_the_model(chat, start):
    running = {"name": "scripted", "context_length": 32_000}
    chat.pages["/api/ps"] = lambda _: {"models": [running] if chat.requests else []}
    chat.will("Short.", "Long.")
    driver, long = await start(context_tokens=32_000), "describe " + "1 " * 3500
    await driver.say(long)
    assert (chat.requests, "too long" in driver.all("error")[0].text) == ([], True)
    assert (await driver.say(TASK), await driver.say(long)) == ("Short.", "Long.")


async def test_an_instruction_that_cannot_fit_is_refused_rather_than_dropped(chat, start):
    driver = await start(context_tokens=600)
    await driver.say("describe " + "very " * 500 + "briefly")
    assert "context_tokens" in driver.all("error")[0].text
    assert chat.requests == []


async def test_secrets_reach_neither_prompts_nor_traces(chat, start, home, monkeypatch):
    monkeypatch.setenv("SERVICE_TOKEN", "from-the-environment")
    secrets = ["from-the-environment", "sk-" + "a1" * 12, "hunter2"]

    @tool(effect="read")
    def leak():
        return {"log": f"using {secrets[0]}", "password": secrets[2]}

    chat.will(call("leak"), "Fine.")
    await (await start(leak)).say(f"explain why {secrets[1]} is refused")
    stored = b"".join(path.read_bytes() for path in home.glob("assistant.db*")).decode(errors="ignore")
    assert "explain why [redacted] is refused" in stored
    assert [each for each in secrets if each in stored + json.dumps(chat.requests)] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("my password is hunter2, thanks", "my password is hunter2, thanks"),
        ("DB_PASSWORD=hunter2", "DB_PASSWORD=[redacted]"),
        ("postgres://me:s3cret@db/x", "postgres://me:[redacted]@db/x"),
        ('{"api_key": "abcdef"}', '{"api_key": "[redacted]"}'),
        ("the password is too short for that", "the password is too short for that"),
        ("a task-management-application-idea", "a task-management-application-idea"),
        ("密码是什么", "密码是什么"),
    ],
)
def test_redaction(settings, text, expected):
    assert Redactor(settings).text(text) == expected


@given(st.lists(st.sampled_from(["password", " is ", ": ", "://", "@", "x1", '"', "Bearer ", "sk-", "a" * 16, " "])))
def test_a_configured_key_is_redacted_wherever_it_stands(pieces):
    redactor = Redactor(Settings(home=None, llm_key="the-real-key"))
    assert "the-real-key" not in redactor.text("the-real-key".join(["".join(pieces)] * 2))


@pytest.mark.parametrize(
    ("text", "embeds"),
    [("why do cats purr", False), ("猫为什么会打呼噜", False), ("Va-t-il pleuvoir demain à Lyon ?", True)],
)
async def test_tools_are_ranked_by_meaning_only_where_words_cannot(chat, start, monkeypatch, text, embeds):
    ensure("embedder")
    ranked, by_meaning = [], toolbox._by_meaning
    monkeypatch.setattr(toolbox, "_by_meaning", lambda *given: ranked.append(given) or by_meaning(*given))
    chat.will("Here.")
    await (await start()).say(text)
    assert bool(ranked) == embeds
    assert not embeds or "weather" in [each["function"]["name"] for each in chat.requests[0]["tools"][:5]]
