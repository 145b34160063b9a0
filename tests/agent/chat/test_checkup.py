import pytest

from assistant.agent.chat.checkup import check_chat_model
from assistant.config import load_settings
from assistant.errors import AssistantError
from support.chat_server import ChatServer, Status, call


@pytest.mark.parametrize(
    ("script", "called_tool", "notices"),
    [
        ([call("timer_start", seconds=60)], True, 0),
        (["I have started it."], False, 0),
        ([Status(400, "tiny does not support tools"), "I cannot."], False, 1),
    ],
)
async def test_it_tries_a_tool_call_and_asks_for_the_context_size(chat, script, called_tool, notices):
    chat.will(*script)
    chat.pages["/props"] = {"default_generation_settings": {"n_ctx": 2048}}
    found = await check_chat_model(load_settings())
    assert (found.called_tool, len(found.notices), found.context_tokens) == (called_tool, notices, 2048)


async def test_an_answer_from_the_fallback_is_no_pass(chat):
    chat.will(Status(401))
    with ChatServer("Here.") as second, pytest.raises(AssistantError, match=r"refused the key.*fallback answered"):
        await check_chat_model(load_settings({"llm_fallback_url": second.url}))
