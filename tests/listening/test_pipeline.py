"""The pipeline's timing, on frames whose samples spell their words, so that every moment is under control."""

import asyncio
import itertools
import threading
import time
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from assistant.listening.controls import MicrophoneControls
from assistant.listening.frames import FRAME_SECONDS, Frame, frames_in
from assistant.listening.own_voice import OwnSound, OwnVoice
from assistant.listening.pipeline import Pipeline
from assistant.speech.recogniser import Heard
from support.listening import EventLog

WORD_FRAMES = 8


class Speller:
    """Each word is a run of samples of its own value."""

    name = "speller"

    def __init__(self, words, delay_seconds=0.0):
        self.words = words
        self.delay_seconds = delay_seconds
        self.longest_seconds = 0

    def decode(self, samples, *, preview=False, canceled=None):
        time.sleep(self.delay_seconds)
        self.longest_seconds = max(self.longest_seconds, len(samples) / 16_000)
        values = [int(value) for value, _ in itertools.groupby(samples[::512]) if value]
        return Heard(" ".join(self.words[value - 1] for value in values), "en")

    def stream(self):
        return None


class Room(EventLog):
    def __init__(self, settings, *, fast=False, delay_seconds=0.0):
        super().__init__()
        self.seconds = 0.0
        self.fired_at = []
        self.speller = Speller([], delay_seconds)
        self.controls = MicrophoneControls(settings, self.add)
        self.voice = OwnVoice(lambda: self.seconds)
        self.pipeline = Pipeline(self.controls, self.speller, self.voice, fast)

    def add(self, event):
        super().add(event)
        if event.type == "fuse_fired":
            self.fired_at.append(self.seconds)

    async def play(self, *parts):
        """Text is spoken, and a number is seconds of silence."""
        for part in parts:
            if isinstance(part, str):
                for word in part.split():
                    self.speller.words.append(word)
                    await self._frames(WORD_FRAMES - 1, len(self.speller.words), speech=True)
                    await self._frames(1, 0, speech=True)
            else:
                await self._frames(frames_in(part), 0, speech=False)
        return self

    @contextmanager
    def assistant_saying(self, text):
        """What is played meanwhile is what the canceller left: the user's words, or an echo."""
        sound = OwnSound(np.zeros(60 * 16_000, np.float32), 16_000)
        sound.text, sound.started_seconds = text, self.seconds
        self.voice.sounds.append(sound)
        yield sound
        sound.ended_seconds = self.seconds

    async def until_called(self, name):
        while name not in self.calls:  # noqa: ASYNC110
            await asyncio.sleep(0.01)

    async def _frames(self, count, value, speech):
        for _ in range(count):
            self.seconds += FRAME_SECONDS
            await self.pipeline.take(Frame(np.full(512, value, np.float32), self.seconds, speech))
            await asyncio.sleep(0)


async def test_text_is_ready_inside_the_pause_and_sent_only_after_it(settings):
    room = await Room(settings).play("what time is it", 0.3)
    await room.until_called("pause")
    await room.play(0.7)
    assert room.calls == ["pause"]
    await room.play(0.1)
    assert room.calls == ["pause", "fire"]
    assert 1.0 < room.fired_at[0] - room.heard[0].ended_seconds < 1.04
    assert room.of_type("countdown")[-1].total_seconds == 0


async def test_speech_inside_the_pause_retracts_and_continues(settings):
    room = await Room(settings).play("add milk", 0.9)
    await room.until_called("pause")
    await room.play("and eggs", 1.1)
    assert room.calls == ["pause", "retract", "pause", "fire"]
    assert room.texts == ["add milk and eggs"]


async def test_an_unfinished_sentence_waits_longer_but_not_for_ever(settings):
    room = await Room(settings).play("remind me to", 2.4, "call home", 1.1, "set a timer for", 2.6, "what time", 1.1)
    assert room.texts == ["remind me to call home", "set a timer for", "what time"]


async def test_the_minimum_length_and_its_waivers(settings):
    room = await Room(settings).play("no", 1.1, "um", 1.1, "停", 1.1)
    assert (room.texts, room.reasons_held) == (["停"], ["too short", "no words"])
    room.controls.reply_deadline_seconds = room.seconds + 8
    await room.play("no", 1.1, "um", 1.1)
    assert room.texts == ["停", "no"]


async def test_dictation_takes_any_words_after_the_usual_pause(settings):
    room = Room(settings)
    room.controls.dictating = True
    await room.play("I", 1.1, "went to", 1.1, "stop", 1.1)
    assert room.texts == ["I", "went to", "stop"]
    assert "stop" not in room.calls


async def test_stop_does_not_wait_for_the_fuse(settings):
    room = await Room(settings).play("stop", 0.25)
    await room.until_called("stop")
    assert not room.heard


@pytest.mark.parametrize("pauses", [True, False])
async def test_long_speech_loses_nothing(settings, pauses):
    phrases = [" ".join(f"w{phrase}x{word}" for word in range(10)) for phrase in range(35)]
    room = await Room(settings).play(*(part for phrase in phrases for part in (phrase, 0.4 * pauses)), 1.1)
    assert room.texts == [" ".join(phrases)]
    assert room.speller.longest_seconds < 28


@hypothesis_settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from(["hi", "add milk", "remind me to", "um"]), st.floats(0, 3)), max_size=6))
def test_pacing_and_load_change_no_decision(settings, script):
    async def outcome(**options):
        room = await Room(settings, **options).play(*itertools.chain(*script), 3)
        return room.heard, room.fired_at, room.of_type("held")

    assert asyncio.run(outcome()) == asyncio.run(outcome(fast=True)) == asyncio.run(outcome(delay_seconds=0.02))


async def test_a_preview_that_hangs_neither_delays_nor_replaces_the_text(settings):
    room, started, release = Room(settings), threading.Event(), threading.Event()

    class Stuck:
        def decode(self, samples, **_):
            started.set()
            release.wait()
            return Heard("a stale guess", "en")

    room.pipeline.previewer = Stuck()
    await room.play("set a timer for five minutes", 1.1)
    assert started.wait()
    release.set()
    await room.play(1)
    assert room.texts == [event.text for event in room.of_type("partial")] == ["set a timer for five minutes"]


async def test_closing_sends_only_what_was_spoken_with_push_to_talk(settings):
    room = await Room(settings).play("somebody else talks")
    room.controls.settings = replace(settings, mode="push")
    await room.pipeline.finish()
    await room.play("what time is it")
    await room.pipeline.finish()
    assert (room.texts, room.reasons_held) == (["what time is it"], ["muted"])


async def test_the_assistants_voice_is_held_and_the_reply_after_it_is_heard(settings):
    room = Room(settings)
    with room.assistant_saying("Stop the timer for how long?"):
        await room.play("stop the timer", 0.5, "for how")
    await room.play("long", 0.5, "five minutes", 1.1)
    assert room.texts == ["five minutes"]
    assert set(room.reasons_held) == {"heard while the assistant spoke"}
    assert "stop" not in room.calls


@pytest.mark.parametrize(
    ("then", "is_sent"),
    [("no make it four", True), ("ring the dentist", False), ("artist", False)],
    ids=["a correction", "a late echo", "a misheard echo"],
)
async def test_speech_straight_after_the_assistants_last_word_is_heard_unless_it_may_be_an_echo(
    settings, then, is_sent
):
    room = Room(settings)
    with room.assistant_saying("Reminder at three: ring the dentist"):
        await room.play(2)
    await room.play(0.03, then, 1.1)
    assert [(each.text, each.over_own_voice) for each in room.heard] == [(then, False)] * is_sent


async def test_the_assistants_last_word_is_not_put_before_a_quick_answer(settings):
    room = Room(settings)
    with room.assistant_saying("For what time?"):
        room.speller.words.append("time")
        await room._frames(WORD_FRAMES, 1, speech=False)
    await room.play(0.1, "at eight", 1.1)
    assert room.texts == ["at eight"]


async def test_stop_is_heard_through_the_assistants_voice(settings):
    room = Room(settings)
    with room.assistant_saying("It is dry today and wet tomorrow"):
        await room.play("it is stop dry today", 0.2)
        await room.until_called("stop")
    await room.play(2)
    assert not room.heard


async def test_the_assistant_speaking_up_spoils_a_sentence_but_not_a_pause(settings):
    room = await Room(settings).play("add milk", 0.5)
    with room.assistant_saying("Your tea is ready"):
        await room.play(1)
    await room.play(1, "remove everything")
    with room.assistant_saying("Your tea is ready"):
        await room.play("except the eggs")
    await room.play(3)
    await room.play("assistant remove everything", 0.2)
    with room.assistant_saying("Your tea is ready"):
        await room.play(2)
    assert room.texts == ["add milk"]
    assert room.reasons_held == ["heard while the assistant spoke"] * 2


async def test_the_wake_word_and_snooze_get_through_the_assistants_voice(settings):
    room = Room(settings)
    with room.assistant_saying("It is dry today"):
        await room.play("today assistant", 1.5, "add milk", 1.1, "add eggs", 1.1, "snooze", 1.1)
    assert [(each.text, each.over_own_voice) for each in room.heard] == [("assistant add milk", True), ("snooze", True)]


async def test_speech_lowers_a_sound_but_not_for_long_and_earlier_talk_does_not(settings):
    room, talk = Room(settings), "and so on " * 10
    with room.assistant_saying("It is dry today") as sound:
        gains = [(await room.play(part)) and sound.gain for part in (1, "well", 1, 0.5, "well", talk)]
    await room.play(4, "well")
    with room.assistant_saying("Your tea is ready") as sound:
        gains.append((await room.play("and so on")) and sound.gain)
    assert [gain < 1 for gain in gains] == [False, True, True, False, True, False, False]
