"""The wake word, the modes, and what may happen inside the pause. The tests play the listener."""

import asyncio
import threading

import pytest

from assistant.listening.utterances import FuseFired, SpeechPaused, SpeechRetracted, StopWord, Utterance
from assistant.listening.wake import after_wake_word
from support.chat_server import Raw, call
from support.driver import eventually

CHAT = "tell me a story about owls"
CALL_CHUNK = {"index": 0, "id": "a", "function": {"name": "timer_start", "arguments": '{"seconds": 5}'}}


@pytest.mark.parametrize(
    ("text", "rest"),
    [
        ("Assistant, open it.", "open it."),
        ("Hey assistant what now", "what now"),
        ("Assistance, open it", "open it"),
        ("A sistant open it", "open it"),
        ("Assistant.", ""),
        ("助手，打开 Chrome", "打开 Chrome"),
        ("嘿住手打开它", "打开它"),
        ("Assistance was needed", None),
        ("My assistant is late", None),
        ("Resistant strains", None),
        ("助理来了", None),
    ],
)
def test_the_wake_word_may_be_misheard_a_little(text, rest):
    assert after_wake_word(text, ["assistant", "助手"]) == rest


def test_a_chosen_wake_word():
    assert after_wake_word("Hey, Jarvus! Lights.", ["hey jarvis"]) == "Lights."
    assert after_wake_word("Assistant, lights.", ["hey jarvis"]) is None


@pytest.mark.parametrize(
    "text", [CHAT, "open firefox", "forget everything", "type hello there", "undo", "yes", "cancel the timer", "stop"]
)
async def test_overheard_speech_reaches_no_model_and_leaves_nothing(chat, room, text):
    driver = await room()
    assert await driver.speak(text) is None
    assert [each.text for each in driver.all("ignored")] == [text]
    assert (chat.paths, driver.assistant.runs.recent()) == ([], [])


@pytest.mark.parametrize(
    ("mode", "text", "pushed", "acts"),
    [
        ("open", "set a timer for 5 minutes", False, True),
        ("wake", "set a timer for 5 minutes", False, False),
        ("wake", "Assistant, set a timer for 5 minutes", False, True),
        ("open", f"Assistant, {CHAT}", False, True),
        ("always", CHAT, False, True),
        ("push", CHAT, True, True),
    ],
)
async def test_the_modes(chat, room, mode, text, pushed, acts):
    chat.will("Once upon a time.")
    driver = await room(mode=mode)
    assert bool(await driver.speak(text, pushed=pushed)) == acts == bool(driver.assistant.runs.recent())


@pytest.mark.parametrize("reply", [call("timer_start", seconds=5), "A story. The end."])
async def test_a_local_model_is_asked_inside_the_pause_and_dropped_without_trace(chat, room, reply):
    chat.will(reply)
    driver = await room(mode="always")
    driver.router.route(SpeechPaused(Utterance(CHAT, 0, 1)))
    await eventually(lambda: chat.requests)
    await asyncio.sleep(0.2)
    driver.router.route(SpeechRetracted())
    await asyncio.sleep(0.05)
    assistant = driver.assistant
    assert (driver.events, assistant.runs.recent(), assistant.schedule.timers(assistant.context.now())) == ([], [], [])


async def test_the_early_request_is_the_one_that_answers(chat, room):
    chat.will("A story.")
    driver = await room(mode="always")
    driver.router.route(SpeechPaused(utterance := Utterance(CHAT, 0, 1)))
    await eventually(lambda: chat.requests)
    driver.router.route(FuseFired(utterance))
    assert (await driver.reply(), len(chat.requests), driver.events[0].type) == ("A story.", 1, "instruction")


async def test_a_model_that_is_forwarded_hears_nothing_before_the_fuse(chat, room):
    chat.will("A story.")
    driver = await room(mode="always", llm_model="big:cloud")
    await driver.say(CHAT)
    driver.router.route(SpeechPaused(Utterance(CHAT, 0, 1)))
    await asyncio.sleep(0.5)
    assert (len(chat.requests), driver.all("chat_model")[0].remote) == (1, True)


async def test_a_command_changes_nothing_before_the_fuse(room):
    driver = await room()
    await driver.speak("what time is it")
    driver.events.clear()
    driver.router.route(SpeechPaused(Utterance("set a timer for 5 minutes", 0, 1)))
    await asyncio.sleep(0.3)
    assert (driver.events, driver.assistant.schedule.timers(driver.assistant.context.now())) == ([], [])


async def test_a_stop_word_holds_the_work_at_once_and_cancels_it_when_its_fuse_fires(chat, room):
    chat.will(Raw([replied := threading.Event(), {"tool_calls": [CALL_CHUNK]}], finish="tool_calls"))
    driver = await room()
    driver.assistant.submit(CHAT)
    await eventually(lambda: chat.requests)
    driver.router.route(StopWord())
    driver.router.route(SpeechPaused(stop := Utterance("Stop.", 0, 1)))
    replied.set()
    await asyncio.sleep(0.3)
    driver.router.route(FuseFired(stop))
    await driver.reply()
    assert sorted(each.outcome for each in driver.all("finished")) == ["canceled", "done"]
    assert (driver.all("tool_call"), driver.all("ignored")) == ([], [])


async def test_a_hesitation_after_cancel_stops_no_work(chat, room):
    chat.will(Raw([replied := threading.Event(), {"content": "A story."}]))
    driver = await room()
    await driver.speak("set a pasta timer for 5 minutes")
    story = driver.assistant.submit(CHAT)
    await eventually(lambda: chat.requests)
    for event in (StopWord(), SpeechPaused(Utterance("Cancel", 200, 201))):
        driver.router.route(event)
        await asyncio.sleep(0.05)
    driver.router.route(SpeechRetracted())
    replied.set()
    await driver.speak("Cancel the pasta timer.")
    assert (driver.results, driver.assistant.runs.get(story).outcome) == ([("timer_cancel", "success")], "done")


@pytest.mark.parametrize(("text", "outcome"), [("Never mind.", "done"), ("Assistant, never mind.", "canceled")])
async def test_in_wake_mode_only_addressed_speech_stops_work(chat, room, text, outcome):
    chat.will(Raw([replied := threading.Event(), {"content": "A story."}]))
    driver = await room(mode="wake")
    story = driver.assistant.submit(CHAT)
    await eventually(lambda: chat.requests)
    for event in (StopWord(over_own_voice=True), FuseFired(Utterance(text, 200, 201))):
        driver.router.route(event)
    await driver.until("finished")
    replied.set()
    await driver.reply()
    assert driver.assistant.runs.get(story).outcome == outcome
