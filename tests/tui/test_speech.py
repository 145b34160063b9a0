"""What the screen shows of listening."""

import asyncio

import numpy as np
import pytest
from textual import events as ui

from assistant import events
from assistant.addressing import Addressing, Situation
from assistant.listening.utterances import Utterance
from support.rigs import recording
from support.screen import room_noise, screen

CHATTER = "the neighbours painted their fence number {}"


@pytest.fixture
def room(pulse):
    with room_noise(pulse):
        yield pulse


def overhear(user, text):
    request = Addressing().judge(Utterance(text, 0, 1), Situation(user.assistant.settings.mode))
    return user.assistant.runner.submit(request, "voice")


def capturing(pulse):
    return bool(pulse.pactl("list", "short", "source-outputs").stdout.strip())


async def test_a_spoken_timer_appears_and_typing_is_left_alone(room, tmp_path):
    speech = await asyncio.to_thread(recording, tmp_path / "timer.wav", 0.5, "Set a timer for five minutes.", 0.5)
    async with screen(listen=True, model="base") as user:
        await user.type("half a thought")
        await user.sees("● Listening", "base", "open mode")
        await asyncio.to_thread(room.play, speech)
        await user.sees("✓ Start a timer", "5 minutes", "◷ ", "spoken")
        assert user.of_type("level")
        assert user.home.prompt.value == "half a thought"


async def test_mute_push_to_talk_and_the_microphone_picker(room, home):
    async with screen(listen=True, model="tiny") as user:
        await user.sees("● Listening")
        assert capturing(room)
        await user.press("ctrl+t")
        await user.sees("⊘ Muted")
        await user.until(lambda: not capturing(room))
        await user.press("f5")
        await user.sees("No levels", "Choose automatically")
        assert not capturing(room)
        await user.press("escape")
        await user.click("Muted")
        await user.sees("● Listening")

        await user.click("open mode")
        await user.click("The microphone stays closed")
        await user.sees("^T to talk", "push mode")
        await user.until(lambda: not capturing(room))
        await user.press("ctrl+t")
        await user.sees("● Listening")
        await user.press("ctrl+t")
        await user.sees("^T to talk")

        tone = recording(home / "tone.wav", 0.5 * np.sin(np.arange(16_000) / 5))
        await user.press("f5")
        await user.sees("Speak to see", "Choose automatically")
        while "▁▂▃▄▅" not in user.text:
            playing = asyncio.create_task(asyncio.to_thread(room.play, tone))
            await user.until(lambda: "▁▂▃▄▅" in user.text or playing.done())  # noqa: B023
        await playing
        first = user.app.screen.names[0]
        await user.press("home", "enter")
        await user.until(lambda: user.assistant.listener.device_name == first)
        assert f'microphone = "{first}"' in (home / "config.toml").read_text()
        await user.until(lambda: not capturing(room))


async def test_without_a_microphone_it_says_so_and_takes_the_keyboard():
    async with screen(listen=True, model="tiny") as user:
        await user.sees("✗ Cannot listen")
        await user.send("what is 6 times 7")
        await user.sees("42")


async def test_the_preview_the_fuse_and_the_reason_for_holding():
    async with screen() as user:
        user.home.preview.display = True
        await user.pilot.pause()
        user.emit(events.Microphone("listening", recogniser="whisper small"), events.Level(1.0))
        user.emit(events.Partial("很长的话" * 30 + "最后"), events.Countdown(0.5, 1.0))
        await user.sees("whisper small", "▁▂▃▄▅▆▇█", "…", "话最后", "━━━━━━────── 0.5 s")
        user.emit(events.Partial(""), events.Held("uh", "too short"), events.Partial(""))
        await user.sees("Held: too short  “uh”")
        assert "0.5 s" not in user.text
        user.emit(events.Dictation("on", "Dear Ada"))
        await user.sees("✎ Dictating", "Dear Ada")


@pytest.mark.parametrize("mouse", [False, True])
async def test_ignored_talk_takes_one_line_and_one_key_sends_it(chat, mouse):
    chat.will("A fine colour.")
    async with screen() as user:
        await user.finish("what is 6 times 7")
        for number in range(30):
            overhear(user, CHATTER.format(number))
            await user.assistant.idle()
        await user.sees("Ignored “the neighbours", "42")
        assert user.text.count("neighbours") == len(user.home.feed.cards) == 1
        assert not chat.requests
        await (user.click("Send anyway") if mouse else user.press("ctrl+g"))
        await user.sees("A fine colour.", CHATTER.format(29))
        assert "Ignored “" not in user.text


async def test_earlier_or_misheard_ignored_speech_can_be_sent():
    async with screen(mode="wake") as user:
        for text in ("what is 6 times 7", "what is 2 plus 30"):
            overhear(user, text)
            await user.sees(f"Ignored “{text}”")
        await user.press("ctrl+f", "backspace", "enter")
        await user.sees("✓ Calculate")
        assert user.of_type("instruction")[-1].text == "what is 2 plus 3"
        await user.press("ctrl+g", "down", "enter")
        await user.sees("42")


async def test_the_terminals_focus_decides_what_is_in_sight():
    async with screen() as user:
        user.app.post_message(ui.AppBlur())
        await user.until(lambda: not user.assistant.feedback.in_sight)
        user.app.post_message(ui.AppFocus())
        await user.until(lambda: user.assistant.feedback.in_sight)
        await user.type("back")
        await user.sees("back")
