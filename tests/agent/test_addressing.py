"""Who is being spoken to, and what may happen inside the pause. The tests play the listener."""

import asyncio
import json
import threading
from types import SimpleNamespace

import pytest

from assistant import tool
from assistant.listening.listener import Utterance
from assistant.listening.wake import after_wake_word
from assistant.presence.hearing import Hearing
from support.chat_server import Raw, call
from support.driver import eventually

CHAT = "tell me a story about owls"


@pytest.fixture
def room(start):
    async def enter(*tools, **settings):
        driver = await start(*tools, **settings)
        assistant = driver.assistant
        clock = SimpleNamespace(settings=assistant.settings, seconds=100.0, dictating=False)
        driver.hearing = hearing = Hearing(assistant.agent, assistant.intake, assistant.feedback, lambda _: clock)
        assistant.events.subscribe(hearing.on_event)

        async def speak(text, after_seconds=60, pushed=False):
            driver.events.clear()
            utterance = Utterance(text, clock.seconds + after_seconds, clock.seconds + after_seconds + 2, pushed)
            clock.seconds = utterance.ended_seconds + 1
            hearing.anticipate(utterance)
            hearing.hear(utterance)
            return await driver.reply()

        driver.speak = speak
        return driver

    return enter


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


async def test_eight_seconds_after_an_answer_to_addressed_text(chat, room):
    chat.will("One.", "Two.")
    driver = await room()
    await driver.speak("add oats to the shopping list")
    assert await driver.speak(CHAT, after_seconds=1) is None
    assert await driver.speak(f"Assistant, {CHAT}") == "One."
    assert await driver.speak(CHAT, after_seconds=7.9) == "Two."
    assert await driver.speak(CHAT, after_seconds=8.1) is None
    assert "oats" not in json.dumps(chat.requests)


async def test_a_question_awaits_its_reply(room):
    driver = await room()
    assert not driver.hearing.waives_minimum()
    await driver.speak("set a timer")
    assert driver.hearing.waives_minimum()
    assert "5 minutes" in await driver.speak("five minutes", after_seconds=2)


async def test_overheard_speech_never_approves(room):
    driver = await room(tool(approval=True, name="send")(lambda: "Sent."))
    driver.assistant.run_tool("send", {})
    await driver.reply()
    assert await driver.speak("yes", after_seconds=9) is None
    assert await driver.speak("Assistant, yes") == "Sent."


@pytest.mark.parametrize("reply", [call("timer_start", seconds=5), "A story. The end."])
async def test_a_local_model_is_asked_inside_the_pause_and_dropped_without_trace(chat, room, reply):
    chat.will(reply)
    driver = await room(mode="always")
    driver.hearing.anticipate(Utterance(CHAT, 0, 1))
    await eventually(lambda: chat.requests)
    await asyncio.sleep(0.2)
    driver.hearing.retract()
    await asyncio.sleep(0.05)
    assistant = driver.assistant
    assert (driver.events, assistant.runs.recent(), assistant.schedule.timers(assistant.context.now())) == ([], [], [])


async def test_the_early_request_is_the_one_that_answers(chat, room):
    chat.will("A story.")
    driver = await room(mode="always")
    driver.hearing.anticipate(utterance := Utterance(CHAT, 0, 1))
    await eventually(lambda: chat.requests)
    driver.hearing.hear(utterance)
    assert (await driver.reply(), len(chat.requests), driver.events[0].type) == ("A story.", 1, "instruction")


async def test_a_model_that_is_forwarded_hears_nothing_before_the_fuse(chat, room):
    chat.will("A story.")
    driver = await room(mode="always", llm_model="big:cloud")
    await driver.say(CHAT)
    driver.hearing.anticipate(Utterance(CHAT, 0, 1))
    await asyncio.sleep(0.5)
    assert (len(chat.requests), driver.all("chat_model")[0].remote) == (1, True)


async def test_a_command_changes_nothing_before_the_fuse(room):
    driver = await room()
    await driver.speak("what time is it")
    driver.events.clear()
    driver.hearing.anticipate(Utterance("set a timer for 5 minutes", 0, 1))
    await asyncio.sleep(0.3)
    assert (driver.events, driver.assistant.schedule.timers(driver.assistant.context.now())) == ([], [])


async def test_stop_does_not_wait_for_the_fuse(chat, room):
    chat.will(Raw([never := threading.Event()]))
    driver = await room()
    driver.assistant.submit(CHAT)
    await eventually(lambda: chat.requests)
    driver.hearing.stop()
    assert (await driver.until("finished")).outcome == "canceled"
    assert (await driver.speak("Stop."), driver.all("ignored")) == (None, [])
    never.set()
