"""Which of a local server's models is used when the user names none."""

import pytest

from assistant.agent.chat.endpoints import find_endpoints
from assistant.config import load_settings

MODELS = {"data": [{"id": "first"}, {"id": "able"}, {"id": "last"}]}
ABLE = {"key": "able", "capabilities": {"trained_for_tool_use": True}, "loaded_instances": []}
ABILITIES = {"first": ["embedding"], "able": ["completion", "tools"], "last": ["completion"]}
SERVERS = {
    "LM Studio, idle": ({"/api/v1/models": {"models": [ABLE]}}, "able"),
    "LM Studio": (
        {"/api/v1/models": {"models": [ABLE, {"key": "last", "loaded_instances": [{"id": "last"}]}]}},
        "last",
    ),
    "llama.cpp": ({"/v1/models": {"data": [{"id": "first"}, {"id": "last", "status": {"value": "loaded"}}]}}, "last"),
    "Ollama": (
        {"/api/version": {"version": "0.24.0"}, "/api/show": lambda body: {"capabilities": ABILITIES[body["model"]]}},
        "able",
    ),
    "another": ({"/v1/models": {"data": [{"id": 7}, {"id": "first", "status": "ready"}, {"id": "last"}]}}, "first"),
}


@pytest.mark.parametrize(("pages", "chosen"), SERVERS.values(), ids=SERVERS)
async def test_a_loaded_model_comes_first_then_one_that_calls_tools(chat, monkeypatch, pages, chosen):
    monkeypatch.delenv("ASSISTANT_LLM_MODEL", raising=False)
    chat.pages = {"/v1/models": MODELS} | pages
    [endpoint] = await find_endpoints(load_settings())
    assert endpoint.model == chosen
