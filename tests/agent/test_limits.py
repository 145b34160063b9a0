"""What is too large, what is arbitrary, and an assistant that stays for days."""

import asyncio
import gc
import tempfile
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from assistant import AssistantError, tool
from assistant.agent.chat.claims import is_claim, only_admits_failure
from assistant.agent.deciders.choices import picked
from assistant.agent.executor import MAX_RESULT_CHARACTERS
from assistant.agent.turn import MAX_INSTRUCTION_CHARACTERS, Turn
from assistant.config import FIELDS, _read_file, checked, save_setting
from assistant.service import upkeep
from assistant.store.runs import Run
from assistant.tools import mcp
from assistant.tools.builtin.arguments import Choice
from support.chat_server import call
from support.driver import eventually

TASK = "please sort out the usual business"


async def test_too_long_an_instruction_reaches_neither_model_nor_database(chat, start):
    driver = await start()
    await driver.say("a" * (MAX_INSTRUCTION_CHARACTERS + 1))
    assert "at most 8,000" in driver.all("error")[0].text
    assert (chat.paths, driver.assistant.runs.recent()) == ([], [])


async def test_too_long_a_result_is_cut_and_says_so(start):
    driver = await start(tool(name="flood", effect="read")(lambda: "x" * (MAX_RESULT_CHARACTERS + 1)))
    driver.assistant.run_tool("flood", {})
    assert (await driver.reply())[MAX_RESULT_CHARACTERS:] == " … (the rest was too long to keep)"
    assert driver.outcome == "partial"


async def test_without_a_chat_model_a_question_is_searched_for_once(start, monkeypatch):
    driver = await start()
    driver.assistant.memory.add("the spare key is with the neighbour")
    look_up, queries = driver.assistant.registry["look_up"], []
    invoke = look_up.invoke
    monkeypatch.setattr(look_up, "invoke", lambda *call: queries.append(call) or invoke(*call))
    assert "neighbour" in await driver.say("spare key whereabouts, briefly")
    assert len(queries) == 1


async def test_an_assistant_that_stays_keeps_nothing_of_old_runs(chat, start, monkeypatch):
    monkeypatch.setattr(upkeep, "_TIDY_SECONDS", 0.01)
    driver = await start(tool(name="send", approval=True)(lambda: "Sent."))
    assistant = driver.assistant
    staying = asyncio.create_task(assistant.run(listen=False))
    trace_ids = set()
    for text in ("what time is it", TASK, "yes") * 10:
        chat.script = [call("send")] if text == TASK else ["Fine."]
        await driver.say(text)
        trace_ids.add(driver.trace_id)
    assert len(assistant.runs.recent()) == 20
    with assistant.database.write() as connection:
        connection.execute("UPDATE runs SET started_at = started_at - 91 * 86400")
    await eventually(lambda: not assistant.runs.recent())
    gc.collect()
    kept = [each.run if type(each) is Turn else each for each in gc.get_objects() if type(each) in (Turn, Run)]
    assert not trace_ids & {run.trace_id for run in kept}
    staying.cancel()
    await asyncio.wait([staying])


async def test_a_tool_that_is_asked_for_by_name_waits_for_its_slow_server(chat, start, monkeypatch):
    connected = asyncio.Event()

    async def serve(settings, registry, report, ready):
        await connected.wait()
        registry.add(tool(name="far_echo", effect="read")(lambda: "Here."), "far")
        ready.set()

    monkeypatch.setattr(mcp, "serve_mcp_tools", serve)
    monkeypatch.setattr(mcp, "_WAIT_SECONDS", 0)
    chat.will("Fine.")
    driver = await start(mcp_servers={"far": {}})
    driver.assistant.run_tool("far_echo", {})
    driver.assistant.submit(TASK)
    assert (await driver.until("answer")).text == "Fine."
    connected.set()
    assert await driver.reply() == "Here."


def sentences(*pieces):
    return st.lists(st.sampled_from([*pieces, " ", ",", "."]) | st.text(max_size=2), max_size=8).map("".join)


@given(sentences("the", "first", "both", "tea", "one", "two", "2", "第", "二", "两", "十", "点", "个", "茶"))
def test_any_reply_picks_only_among_the_choices(reply):
    choices = [Choice("tea", {"name": "tea"}), Choice("绿茶", {"name": "绿茶"})]
    assert all(each in choices for each in picked(reply, choices) or [])


@given(sentences("I", "have", "not", "sent", "your", "timer", "is", "set", "已", "没", "发送", "了"))
def test_no_sentence_is_both_a_claim_and_a_mere_admission_and_no_question_is_a_claim(sentence):
    assert not (is_claim(sentence) and only_admits_failure(sentence))
    assert not is_claim(f"{sentence}? ")


@given(st.sampled_from(list(FIELDS)), sentences("1", "-", "e", "true", "wake", '{"a": {"b": ', "null", "}}", '"', "\\"))
def test_any_setting_is_refused_or_saved_as_it_was_read(key, text):
    with tempfile.TemporaryDirectory() as home:
        try:
            save_setting(Path(home), key, text)
        except AssistantError:
            return
        assert checked(key, _read_file(Path(home, "config.toml"))[key], "") == checked(key, text, "")
