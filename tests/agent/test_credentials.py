"""Passwords, PINs and door codes reach neither a chat model nor a bundle."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant import Context, tool
from assistant.agent.credentials import Origin, fact_to_keep, holds_credential
from support.chat_server import call

TASK = "please sort out the usual business"
SECRET = "orchid77"
FACT = f"my password for the bank is {SECRET}"
WORDINGS = (Path(__file__).parents[2] / "scripts/benchmarks/credential_sets/1.txt").read_text("utf-8").splitlines()


def test_credentials_are_told_from_their_look_alikes():
    assert [line for line in WORDINGS if holds_credential(line[2:]) != (line[0] == "+")] == []


@pytest.mark.parametrize(
    ("text", "least"),
    [
        ("The garage opens with 4417.", Origin.OUTSIDE),
        ('{"text": "wifi\\npassword sunshine"}', Origin.OUTSIDE),
        ("netflix: Tiger42!", Origin.SAID),
        ("parental controls are 0420", Origin.STORED),
    ],
)
def test_less_is_needed_of_what_the_user_stored_than_of_a_document(text, least):
    assert [origin for origin in Origin if holds_credential(text, origin)][0] == least  # noqa: RUF015


@given(st.text(max_size=30), st.text(max_size=30), st.integers(1000, 999_999))
def test_no_text_around_a_credential_hides_it(before, after, code):
    assert holds_credential(f"{before}. The door code is {code} now. {after}", Origin.OUTSIDE)


@pytest.mark.parametrize(
    ("instruction", "kept"),
    [
        ("Could you hang on to this: my PIN is 0007!", "my PIN is 0007!"),
        ("帮我记一下，门禁密码是8520", "门禁密码是8520"),
        ("my wifi password is Tiger42!", "my wifi password is Tiger42!"),
        ("email Kim that the door code is 4417", ""),
        ("get the staging server going again for the team, password: hunter2", ""),
    ],
)
def test_what_an_instruction_wants_kept(instruction, kept):
    assert fact_to_keep(instruction) == kept


async def test_a_memory_and_its_turn_are_withheld_but_other_memories_are_not(chat, start):
    chat.will(*["Fine."] * 9)
    driver = await start()
    await driver.say(f"Remember that {FACT}")
    await driver.say("remember that my bank is in Leeds")
    # The turn is first among the recent ones, and then among those that are summarised.
    for _ in range(8):
        await driver.say("compose a limerick on my bank")
    assert SECRET not in json.dumps(chat.requests)
    assert "Leeds" in json.dumps(chat.requests[0])


@pytest.mark.parametrize(
    ("stored", "step"),
    [
        (("remember", {"text": FACT}), call("recall")),
        (("note_add", {"text": f"bank password\n\n{SECRET}"}), call("note_search", query="bank")),
        (("list_add", {"items": ["milk", FACT]}), call("list_show")),
        (("remember", {"text": FACT}), call("history_search", query="bank")),
    ],
)
async def test_a_result_goes_to_the_user_and_not_to_the_model(chat, start, stored, step):
    chat.will(step, "Here it is.", "Fine.")
    driver = await start()
    driver.assistant.run_tool(*stored)
    await driver.reply()
    assert SECRET in await driver.say(TASK)
    await driver.say(TASK)
    assert len(chat.requests) == 3
    assert SECRET not in json.dumps(chat.requests)


async def test_other_entries_of_a_result_still_reach_the_model(chat, start):
    chat.will(call("recall"), "Fine.")
    driver = await start()
    for text in (FACT, "the spare key is with the neighbour"):
        driver.assistant.memory.add(text)
    await driver.say(TASK)
    assert "neighbour" in chat.requests[1]["messages"][-1]["content"]
    assert SECRET not in json.dumps(chat.requests)


@pytest.mark.parametrize("position", [0, 50_000])
async def test_a_credential_cannot_be_read_in_pieces(chat, start, position):
    @tool(effect="read")
    def vault():
        return "." * position + "\nThe password is\n" + "la " * 100 + "sunshine"

    def read_on(_):
        return call("result_read", step=driver.all("tool_result")[0].id, offset=position + 50)

    chat.will(call("vault"), read_on, "Fine.")
    driver = await start(vault)
    await driver.say(TASK)
    assert driver.results[-1] == ("result_read", "success")
    assert "sunshine" not in json.dumps(chat.requests)


async def test_arguments_that_a_tool_filled_in_are_withheld(chat, start):
    chat.will(call("forget", query="bank password"), "I could not.")
    driver = await start()
    driver.assistant.memory.add(FACT)
    await driver.say(TASK)
    assert SECRET in str(driver.all("approval")[0].args)
    await driver.say("no")
    assert len(chat.requests) == 2
    assert SECRET not in json.dumps(chat.requests)


@pytest.mark.parametrize(
    ("before", "answer", "instruction"),
    [
        (TASK, "Fine.", "email Kim that the door code is 4417"),
        (TASK, "Which password do you use?", "sunshine4417"),
        ("how do I pick a good PIN", "At random.", "mine is 4417 at the moment"),
    ],
)
async def test_an_instruction_that_holds_one_is_not_sent(chat, start, before, answer, instruction):
    chat.will(answer, "Fine.")
    driver = await start()
    await driver.say(before)
    assert "no chat model" in await driver.say(instruction)
    await driver.say(TASK)
    assert len(chat.requests) == 2
    assert "4417" not in json.dumps(chat.requests)


async def test_a_skill_cannot_send_one(chat, start):
    @tool(effect="read", phrases=["digest"])
    async def digest(context: Context):
        return await context.complete(f"Summarise: {FACT}")

    assert "not sent to the chat model" in await (await start(digest)).say("digest")
    assert chat.requests == []


def test_a_bundle_has_only_the_outline_of_such_a_run_and_none_of_such_a_turn(cli):
    events = cli("ask", "-", "--json", input=f"Remember that {FACT}\nwhat time is it\n").stdout.splitlines()
    ids = [event["trace_id"] for event in map(json.loads, events) if event["type"] == "instruction"]
    first, second = (cli("trace", "export", each).stdout for each in ids)
    assert SECRET not in first + second
    assert [json.loads(each)["calls"][0]["tool"] for each in (first, second)] == ["remember", "clock"]


@pytest.mark.parametrize(
    ("told", "asked", "kept"),
    [
        (f"Remember that {FACT}", "what's my password for the bank?", FACT),
        ("my wifi password is Tiger42!", "which password does the wifi have", "my wifi password is Tiger42!"),
        ("could you hang on to my voicemail pin, it's 0007", "voicemail pin?", "my voicemail pin, it's 0007"),
        ("存一下：小区门禁密码是8520", "小区门禁密码是多少", "小区门禁密码是8520"),
    ],
)
@pytest.mark.parametrize("has_model", [True, False])
async def test_it_is_stored_and_recalled_exactly_without_a_model(chat, start, told, asked, kept, has_model):
    driver = await start(**({} if has_model else {"llm_url": "off"}))
    await driver.say(told)
    assert [fact.text for fact in driver.assistant.memory.recent(5)] == [kept]
    assert kept in await driver.say(asked)
    assert chat.requests == []


@pytest.mark.parametrize("text", ["how do I choose a strong password?", "my password isn't working, any ideas"])
async def test_talk_about_credentials_reaches_the_model(chat, start, text):
    chat.will("Fine.")
    driver = await start()
    driver.assistant.memory.add(FACT)
    assert await driver.say(text) == "Fine."
    assert SECRET not in json.dumps(chat.requests)


async def test_a_skill_cannot_pass_on_what_its_step_found(chat, start):
    @tool(effect="read")
    async def last_word(context: Context):
        return (await context.call("recall")).text.split()[-1]

    chat.will(call("last_word"), "Fine.")
    driver = await start(last_word)
    driver.assistant.memory.add(FACT)
    assert SECRET in await driver.say(TASK)
    assert SECRET not in json.dumps(chat.requests)
