"""Hold to talk, on frames whose samples spell their words."""

import asyncio
import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, given
from hypothesis import settings as trials
from hypothesis import strategies as st

from assistant.listening.controls import MicrophoneControls
from assistant.listening.frames import FRAME_SECONDS, Frame, frames_in
from assistant.listening.held_speech import HeldSpeech
from assistant.listening.own_voice import OwnVoice
from assistant.listening.pipeline import Pipeline
from assistant.speech.recogniser import Heard, TimedWord
from support.listening import EventLog

WORD_FRAMES = 9


class Counter:
    """Word number n is a run of samples of the value n. A word that is cut is misheard."""

    name = "counter"

    def __init__(self, has_times):
        self.has_times = has_times
        self.seconds = []

    def decode(self, samples, *, preview=False, canceled=None):
        self.seconds.append(len(samples) / 16_000)
        words, position = [], 0
        for value, run in itertools.groupby(samples[::512]):
            start, position = position, position + len(list(run))
            text = f" w{int(value)}" if position - start == WORD_FRAMES else " cut"
            if value:
                words.append(TimedWord(start * FRAME_SECONDS, position * FRAME_SECONDS, text))
        return replace(Heard.of(words, "en"), is_sure=preview and self.has_times)

    def stream(self):
        return None


class Desk(EventLog):
    def __init__(self, settings, has_times=True):
        super().__init__()
        self.seconds, self.count = 0.0, 0
        self.controls = MicrophoneControls(settings, self.add)
        self.controls.restart_clock(lambda: self.seconds)
        self.counter = Counter(has_times)
        self.pipeline = Pipeline(self.controls, self.counter, OwnVoice(lambda: self.seconds), True)
        self.held = HeldSpeech(self.controls, self.counter, self.pipeline)

    async def frames(self, value, count):
        for _ in range(count):
            self.seconds += FRAME_SECONDS
            frame = Frame(np.full(512, value, np.float32), self.seconds, bool(value))
            if not await self.held.takes(frame):
                await self.pipeline.take(frame)
            # Decoding keeps up with the speaker.
            await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()}, return_exceptions=True)

    async def say(self, count):
        for _ in range(count):
            self.count += 1
            await self.frames(self.count, WORD_FRAMES)
            await self.frames(0, 1)

    async def wait(self, seconds):
        await self.frames(0, frames_in(seconds))

    @property
    def all_said(self):
        return " ".join(f"w{number + 1}" for number in range(self.count))


@trials(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.integers(1, 30), st.floats(0.1, 4)), min_size=1, max_size=5), st.booleans())
def test_a_hold_is_one_utterance_with_every_word_once(settings, runs, has_times):
    async def hold():
        desk = Desk(settings, has_times)
        desk.controls.press("dictation")
        for count, pause_seconds in runs:
            await desk.say(count)
            await desk.wait(pause_seconds)
        assert not desk.calls
        desk.controls.release("dictation")
        await desk.wait(3)
        assert desk.texts == [desk.all_said]

    asyncio.run(hold())


async def test_little_is_left_to_decode_at_the_release_however_long_the_speech(settings):
    desk = Desk(settings)
    desk.controls.press("dictation")
    for _ in range(12):
        await desk.wait(0.2)
        await desk.say(25)
    desk.controls.release("dictation")
    await desk.wait(0.2)
    assert desk.texts == [desk.all_said]
    assert desk.counter.seconds[-1] < 4


async def test_a_word_that_began_before_the_press_and_one_still_on_its_way_are_kept(settings):
    desk = Desk(settings)
    await desk.wait(1)
    await desk.say(1)
    desk.controls.press("command")
    await desk.say(2)
    await desk.frames(4, WORD_FRAMES - 2)
    desk.controls.release("command")
    await desk.frames(4, 2)
    await desk.wait(3)
    assert desk.texts == ["w1 w2 w3 w4"]
    assert (desk.heard[0].pushed, desk.heard[0].key) == (True, "command")
    assert [event.held for event in desk.of_type("talk_key")] == [True, False]


async def test_a_closed_microphone_is_wanted_for_the_hold_alone(settings):
    desk = Desk(replace(settings, mode="push"))
    desk.controls.press("command")
    assert desk.controls.wants_audio
    await desk.say(2)
    await desk.wait(0.2)
    desk.controls.release("command")
    assert not desk.controls.wants_audio
    await desk.wait(0.03)
    await desk.say(2)
    await desk.held.closed()
    await desk.pipeline.finish()
    assert desk.texts == ["w1 w2"]


@pytest.mark.parametrize(("purpose", "texts"), [("command", []), ("dictation", ["w1 w2"])])
async def test_a_microphone_that_breaks_off_sends_no_half_command(settings, purpose, texts):
    desk = Desk(settings)
    desk.controls.press(purpose)
    await desk.say(2)
    desk.held.break_off("lost")
    desk.controls.release(purpose)
    await desk.wait(3)
    assert desk.texts == texts


async def test_a_release_that_never_comes(settings, monkeypatch):
    monkeypatch.setattr("assistant.listening.held_speech._LONGEST_HOLD_SECONDS", 5)
    desk = Desk(settings)
    desk.controls.press("dictation")
    await desk.say(2)
    await desk.wait(5)
    assert desk.texts == ["w1 w2"]
    assert not desk.controls.holds
