"""Who is being spoken to: continuous talk through the real application, on a clock that the tests set."""

import asyncio
import json
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant import Context, NeedsAnswer, tool
from assistant.addressing import Addressing, Awaited, Situation
from assistant.listening.utterances import FuseFired, Utterance
from assistant.store.runs import Standing
from support.chat_server import Status, call
from support.weather_server import WeatherServer

CHAT = "tell me a story about owls"
TIMER = "set a timer for 5 minutes"
GOSSIP = [
    "We should go over the merger again.",
    "The night shift is being dropped in spring.",
    "Her bonus came to twelve thousand.",
    "Nobody upstairs has heard about it.",
]


async def talk(driver, *lines):
    """Each line starts two seconds after the answer to the one before."""
    return [await driver.speak(line, after_seconds=2) for line in lines]


def everything_stored(driver):
    with driver.assistant.database.read() as connection:
        return "\n".join(connection.conn.iterdump())


def tools_run(driver):
    return [step.tool for run in reversed(driver.assistant.runs.recent()) for step in run.steps]


async def test_a_question_raised_by_talk_lets_no_later_talk_through(chat, room):
    driver = await room()
    asked, *later = await talk(driver, "Remind me to send you that.", *GOSSIP * 3)
    assert (asked.endswith("?"), later, chat.paths) == (True, [None] * 12, [])
    assert not any(line in everything_stored(driver) for line in GOSSIP)


@pytest.mark.parametrize(
    "text",
    [
        "Cancel all the reminders.",
        "Clear the shopping list.",
        "Take oats off the shopping list.",
        "Delete the note about the gate.",
        "Move the dentist reminder to Friday.",
        "Remember that I live in Oslo.",
        "Take a note, the roof leaks.",
        "Read my notes.",
        "取消所有提醒",
    ],
)
async def test_without_the_wake_word_nothing_earlier_is_changed_and_nothing_private_is_kept_or_told(room, text):
    driver = await room()
    for line in ("add oats to the shopping list", "take a note gate 4", "remind me tomorrow at 9 am about the dentist"):
        await driver.say(line)
    before = everything_stored(driver)
    assert await driver.speak(text, after_seconds=1) is None
    assert [(each.understood, each.reason) for each in driver.all("ignored")] == [
        (True, "this command needs the wake word")
    ]
    assert everything_stored(driver) == before


async def test_a_conversation_needs_the_wake_word_until_it_is_half_a_minute_old(room):
    driver = await room()
    assert (await talk(driver, GOSSIP[0], TIMER))[1]
    await talk(driver, GOSSIP[1])
    assert [(each.needed, each.reason) for each in driver.all("wake_word")] == [(True, "people are talking")]
    assert await talk(driver, TIMER) == [None]
    assert "people are talking" in driver.all("ignored")[0].reason
    assert (await talk(driver, f"Assistant, {TIMER}"))[0]
    assert await driver.speak(TIMER, after_seconds=30)
    assert not driver.all("wake_word")[0].needed


async def test_another_program_recording_the_microphone_is_a_call(pulse, room, monkeypatch):
    monkeypatch.setattr("assistant.routing._WATCH_SECONDS", 0.05)
    driver = await room()
    record = ["parec", "--client-name=Videophone"]
    with await asyncio.to_thread(subprocess.Popen, record, stdout=subprocess.DEVNULL, start_new_session=True) as other:
        try:
            assert (await driver.until("wake_word")).reason == "Videophone is using the microphone"
            answers = await talk(driver, TIMER, f"Assistant, {TIMER}", "Make it ten.")
            assert list(map(bool, answers)) == [False, True, False]
        finally:
            other.kill()
    assert not (await driver.until("wake_word")).needed
    assert await driver.speak(TIMER)


async def test_several_sentences_in_one_breath_are_a_conversation(room):
    assert await talk(await room(), " ".join(GOSSIP[:2]), TIMER) == [None, None]


async def test_someone_who_was_misheard_twice_is_not_locked_out(room):
    answers = await talk(await room(), "Sat a dime of four five minuets.", "Said a thyme are for hive minutes.", TIMER)
    assert list(map(bool, answers)) == [False, False, True]


async def test_only_the_first_utterance_within_eight_seconds_is_a_reply(room):
    driver = await room(mode="wake")
    await driver.speak("Assistant, set a timer")
    assert driver.listener.reply_deadline_seconds == driver.listener.seconds + 8
    assert "5 minutes" in await driver.speak("five minutes", after_seconds=7.9)
    assert driver.listener.reply_deadline_seconds < 0
    await driver.speak("Assistant, set a timer")
    assert await driver.speak("five minutes", after_seconds=8.1) is None
    assert (await talk(driver, "Assistant, set a timer", GOSSIP[0], "five minutes"))[1:] == [None, None]


async def test_a_typed_question_takes_no_reply_from_the_room(room):
    driver = await room()
    await driver.say("set a timer")
    assert await talk(driver, "five minutes") == [None]


async def test_a_reply_has_the_rights_of_the_run_that_asked(room):
    driver = await room()
    await driver.say("remind me tomorrow at 9 am to call the bank")
    await driver.say("remind me tomorrow at 3 pm to call Sam")
    assert "Canceled" in (await talk(driver, "Assistant, cancel my reminder", "the bank"))[1]


async def test_an_unaddressed_run_asks_for_a_time_but_never_for_free_text(room):
    @tool(effect="read", phrases=["greet somebody"])
    def greet(name: str = ""):
        raise NeedsAnswer("Whom?", "name")

    driver = await room(greet)
    assert "23:58" in (await talk(driver, "Remind me to water the fern.", "At 11:58 pm."))[1]
    assert [await driver.speak(text) for text in ("Remind me tomorrow at five.", "Greet somebody.")] == [None, None]
    assert tools_run(driver) == ["reminder_add", "reminder_add"]


async def test_the_wake_word_alone_addresses_the_next_utterance_only(chat, room):
    chat.will("One.", "Two.")
    assert await talk(await room(), "Assistant.", CHAT, CHAT) == ["Yes?", "One.", None]


async def test_a_models_question_takes_one_reply_and_the_answer_to_that_none(chat, room):
    chat.will("Long or short?", "Happy or sad?", "Fine.")
    driver = await room()
    answers = await talk(driver, f"Assistant, {CHAT}", "Quite a short one.", GOSSIP[0])
    assert answers == ["Long or short?", "Happy or sad?", None]
    await driver.say(CHAT)
    assert "short one" in json.dumps(chat.requests[-1])
    assert "merger" not in json.dumps(chat.requests)


@pytest.mark.parametrize(
    ("reply", "then"),
    [
        ("So the door code is 4418.", "Fine."),
        ("Spare key whereabouts, briefly.", Status(400)),
        ("Clear the shopping list.", call("list_remove", list="shopping", all=True)),
        ("Get it over with.", call("list_remove", list="shopping", all=True)),
    ],
)
async def test_a_reply_to_a_model_stores_recalls_and_deletes_nothing_by_itself(chat, room, reply, then):
    chat.will("Long or short?", then, then, then)
    driver = await room()
    driver.assistant.memory.add("the spare key is with the neighbour")
    await driver.say("add oats to the shopping list")
    await talk(driver, f"Assistant, {CHAT}", reply)
    assert driver.results == []


async def test_a_plain_yes_confirms_nothing_that_cannot_be_undone(room):
    @tool(phrases=["shred it"])
    def shred(sure: str = ""):
        if not sure:
            raise NeedsAnswer("Really?", "sure")
        return "Shredded."

    assert await talk(await room(shred), "Assistant, shred it", "Yes.", "Assistant, yes") == [
        "Really?",
        None,
        "Shredded.",
    ]


@pytest.mark.parametrize(
    ("made", "change"),
    [
        ("Remind me at 11:58 pm to call the bank.", "Make it 11:59."),
        ("Add rice to the shopping list.", "Take that off."),
        ("Assistant, add lunch with Sam to my calendar tomorrow at noon.", "No, make it one."),
    ],
)
async def test_a_follow_up_may_change_the_reminder_or_item_that_was_just_made(room, made, change):
    driver = await room()
    await talk(driver, made, change)
    assert (driver.outcome, bool(driver.all("answer")[0].actions)) == ("done", True)


@pytest.mark.parametrize(
    ("command", "then", "follows"),
    [
        ("Add rice to the shopping list.", "And two lemons.", True),
        ("Add rice to the shopping list.", "We also need to rethink the whole offer.", False),
        ("Add rice to the shopping list.", "No chance.", False),
        (TIMER, "Call it a day.", False),
        ("What's the weather in Paris?", "And Shanghai?", True),
        ("What's the weather in Paris?", "What about redundancies?", False),
    ],
)
async def test_talk_after_an_answer_becomes_no_item_name_or_city(room, command, then, follows):
    with WeatherServer() as weather:
        driver = await room(weather_url=weather.url)
        await talk(driver, command, then)
    assert bool(driver.all("tool_call")) == follows


async def test_an_answer_opens_no_way_to_the_model(chat, room):
    chat.will("One.", "Two.")
    driver = await room()
    assert (await talk(driver, "add oats to the shopping list", f"Assistant, {CHAT}", CHAT))[1:] == ["One.", None]
    assert "oats" not in json.dumps(chat.requests)


async def test_at_most_two_follow_ups_in_a_row(room):
    answers = await talk(await room(), "What time is it in Tokyo?", "And Shanghai?", "And Paris?", "And Lima?")
    assert list(map(bool, answers)) == [True, True, True, False]


async def test_new_commands_in_quick_succession_use_up_no_follow_ups(room):
    driver = await room()
    await talk(driver, "What time is it?", TIMER, "Remind me tomorrow at 3 pm to ring the dentist.")
    answers = await talk(driver, "No, make it four.", "No, make it five.", "No, make it six.")
    assert ("16:00" in answers[0], "17:00" in answers[1], answers[2]) == (True, True, None)


@pytest.mark.parametrize(
    ("first", "tools"),
    [
        ("Assistant, remind me tomorrow at 3 pm to ring the dentist.", ["reminder_add", "reminder_move"]),
        (GOSSIP[0], []),
    ],
)
async def test_a_correction_that_comes_before_a_slow_answer_follows_up_that_run_only(room, first, tools):
    driver = await room()
    await driver.say("remind me tomorrow at 9 am to call the bank")
    driver.router.route(FuseFired(Utterance(first, 97, 99)))
    # Nothing has been awaited since, so the first run has not even begun.
    await driver.speak("No, make it four.", after_seconds=1)
    assert tools_run(driver)[1:] == tools


@pytest.mark.parametrize(("mode", "follows"), [("open", True), ("wake", False)])
async def test_a_follow_up_changes_what_its_run_made(room, mode, follows):
    answers = await talk(await room(mode=mode), f"Assistant, {TIMER}", "Make it ten.", "Undo that.")
    assert list(map(bool, answers)) == [True, follows, follows]


@pytest.mark.parametrize(
    "lines",
    [
        ("What time is it?", "Undo that."),
        ("What's on my shopping list?", "Take off oats."),
        ("Add rice to the shopping list.", "Take off oats."),
        ("Assistant, remind me at 11:58 pm to call the bank.", GOSSIP[0], "Let's move it to Friday."),
    ],
)
async def test_a_follow_up_touches_nothing_else(room, lines):
    driver = await room()
    await driver.say("add oats to the shopping list")
    assert (await talk(driver, *lines))[-1] is None
    assert "oats" in await driver.say("what's on my shopping list")


@pytest.mark.parametrize(("effect", "bare_yes"), [("undoable", "Sent."), ("change", None)])
async def test_what_cannot_be_undone_is_approved_only_with_the_wake_word(room, effect, bare_yes):
    driver = await room(tool(approval=True, effect=effect, name="send", phrases=["send it"])(lambda: "Sent."))
    assert (await talk(driver, "Assistant, send it", "Yes."))[1] == bare_yes
    assert (await talk(driver, "Assistant, yes") == ["Sent."]) == (not bare_yes)


async def test_the_room_cannot_answer_an_approval_that_it_did_not_raise(room):
    driver = await room(tool(approval=True, effect="undoable", name="send", phrases=["send it"])(lambda: "Sent."))
    await driver.say("send it", source="api")
    assert await talk(driver, "Okay.", "No thanks.") == [None, None]
    assert await driver.speak("Assistant, yes") == "Sent."


async def test_do_it_runs_what_was_ignored_within_fifteen_seconds(room):
    driver = await room()
    await driver.speak("Take a note, the roof leaks.")
    await driver.speak("Assistant, do it.", after_seconds=14.1)
    await driver.speak("Take a note, the gate sticks.")
    assert "gate" in await driver.speak("Assistant, do it.", after_seconds=13.9)
    await driver.speak("Assistant, do it.", after_seconds=1)
    assert tools_run(driver) == ["note_add"]


@pytest.mark.parametrize(("verdict", "kept"), [("Yes.", False), ("No.", True)])
async def test_do_it_reads_a_deletion_back_first(room, verdict, kept):
    driver = await room()
    await driver.say("add oats to the shopping list")
    await talk(driver, "Clear the shopping list.", "Assistant, do it.")
    assert (driver.all("approval")[0].reason, driver.results) == ('I heard: "Clear the shopping list."', [])
    await talk(driver, verdict)
    assert ("oats" in await driver.say("what's on my shopping list")) == kept


async def test_a_skill_that_runs_unaddressed_gets_no_more_rights_than_the_speech(room):
    @tool(effect="undoable", phrases=["jot it"])
    async def jot(context: Context):
        await context.call("note_add", text="overheard")

    assert "needs the wake word" in await (await room(jot)).speak("Jot it.")


async def test_turns_from_before_the_upgrade_never_reach_a_model(chat, start):
    chat.will("I see.", call("history_search", query="merger"), "Nothing.", "Fine.")
    driver = await start()
    await driver.say(GOSSIP[0])
    with driver.assistant.database.write() as connection:
        connection.execute("UPDATE runs SET standing = 'unknown'")
    await driver.say(CHAT)
    driver.assistant.run_tool("history_search", {"query": "merger"})
    assert GOSSIP[0] in await driver.reply()
    await driver.say(CHAT)
    assert "go over" not in json.dumps(chat.requests[1:])


@given(
    st.sampled_from(["open", "wake"]),
    st.sampled_from(["", "Zoom"]),
    st.booleans(),
    st.lists(
        st.tuples(st.sampled_from([*GOSSIP, TIMER, "do it"]), st.floats(0, 40), st.sampled_from(list(Awaited)[1:]))
    ),
)
def test_no_talk_becomes_addressed_and_none_is_alone_in_a_call(mode, other_program, meeting, script):
    addressing, situation, seconds = Addressing(), Situation(mode, ["assistant"], other_program, meeting), 0.0
    standings = []
    for text, gap_seconds, awaited in script:
        seconds += gap_seconds
        request = addressing.judge(utterance := Utterance(text, seconds, seconds), situation)
        addressing.heard(request)
        addressing.was_refused(utterance)
        addressing.answered(awaited, "run", seconds)
        standings.append(request.standing)
    assert Standing.ADDRESSED not in standings
    assert [Standing.FOLLOW_UP] * 3 not in [standings[start : start + 3] for start in range(len(standings))]
    if mode == "wake" or other_program or meeting:
        assert set(standings) <= {Standing.REPLY, Standing.OVERHEARD}
