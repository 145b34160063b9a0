import asyncio
import math
import subprocess
from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
import soxr

from assistant import events
from assistant.audio import speaker
from assistant.feedback.cues import RATE, Cue, sound_of
from assistant.feedback.feedback import Feedback
from assistant.speech.vad import FRAME_SAMPLES, VoiceActivity
from assistant.threads import in_thread
from support.rigs import wait_for


class Rig:
    """A Feedback, and what it spoke and reported."""

    def __init__(self, settings, in_sight=False, **changes):
        self.reported = []
        self.feedback = Feedback(replace(settings, **changes), self.reported.append)
        self.feedback.in_sight = in_sight

    @property
    def spoken(self):
        return [sound.text for sound in self.feedback.own_voice.sounds if sound.text]

    @property
    def is_speaking(self):
        return any(sound.ended_seconds == math.inf for sound in self.feedback.own_voice.sounds)

    def send(self, *sent):
        for event in sent:
            self.feedback.on_event(event)

    async def settle(self, *sent):
        self.send(*sent)
        await self.feedback.idle()


def heard(source="voice"):
    return events.Instruction("hello", source, trace_id="t")


def answer(text="All set.", outcome="done"):
    return events.Answer(text, trace_id="t"), events.Finished(outcome, trace_id="t")


@pytest.fixture
def outputs(monkeypatch):
    """The cues and notifications that were asked for. Speech counts as "speech"."""
    asked = []

    async def play(sound):
        asked.append(next((cue for cue in get_args(Cue) if np.array_equal(sound.samples, sound_of(cue))), "speech"))

    monkeypatch.setattr(speaker.Playback, "play", play)
    monkeypatch.setattr("assistant.desktop.notifications.notify", lambda title, text: asked.append(text))
    return asked


@pytest.mark.parametrize(("outcome", "cue"), [("done", "done"), ("failed", "failed"), ("partial", "failed")])
async def test_out_of_sight_an_answer_is_a_sound_and_a_notification(settings, outputs, outcome, cue):
    await Rig(settings).settle(heard(), *answer(outcome=outcome))
    assert sorted(outputs) == ["All set.", cue]


async def test_a_slow_run_is_acknowledged(settings, outputs):
    await Rig(settings).settle(heard(), events.ToolCall("1", "weather", {}, trace_id="t"))
    assert outputs == ["heard"]


async def test_an_approval_is_asked_for_and_its_outcome_told(settings, outputs):
    rig = Rig(settings, sounds=False)
    approval = events.Approval("1", "forget", {"memories": ["I like tea"]}, trace_id="t")
    await rig.settle(heard(), approval, events.Finished("approval", trace_id="t"))
    await rig.settle(*answer("Forgotten."))
    assert outputs == ["forget: I like tea. Do you approve?", "Forgotten."]


async def test_in_sight_only_alerts_sound(settings, outputs):
    await Rig(settings, in_sight=True).settle(heard(), *answer(), events.Error("Oh."), events.Alert("Tea is ready."))
    assert sorted(outputs) == ["Tea is ready.", "alert"]


async def test_sounds_and_notifications_can_be_switched_off(settings, outputs):
    await Rig(settings, sounds=False, notifications=False).settle(heard(), *answer(), events.Alert("Tea is ready."))
    assert outputs == ["alert"]


async def test_ignored_speech_and_api_requests_get_nothing(settings, outputs):
    rig = Rig(settings, speak=True)
    await rig.settle(heard())
    await rig.settle(events.Ignored("hello", "not addressed", trace_id="t"), events.Finished("ignored", trace_id="t"))
    await rig.settle(heard("api"), *answer())
    assert outputs == rig.spoken == []


async def test_speech_starts_with_the_first_streamed_sentence(settings, outputs):
    rig = Rig(settings, in_sight=True, speak=True)
    await rig.settle(heard(), events.Delta("It is **sunny**. And", trace_id="t"))
    assert rig.spoken == ["It is sunny."]
    await rig.settle(*answer("It is **sunny**. And warm."))
    assert rig.spoken == ["It is sunny.", "And warm."]


async def test_silence_ends_the_reply_but_not_the_next_one(settings, pulse):
    rig = Rig(settings, in_sight=True, speak=True)
    rig.send(heard(), events.Delta("This sentence takes a good while to say. " * 40, trace_id="t"))
    await in_thread(wait_for, lambda: rig.is_speaking and pulse.pactl("list", "short", "sink-inputs").stdout, "speech")
    assert rig.feedback.silence()
    await rig.settle(*answer("And there is more."))
    assert not rig.is_speaking
    assert len(rig.spoken) < 40
    assert "And there is more." not in rig.spoken
    assert not rig.feedback.silence()
    await rig.settle(heard(), *answer("Next."))
    assert rig.spoken[-1] == "Next."
    assert rig.reported == []


def test_a_sound_reaches_the_speaker_at_its_pitch(pulse, tmp_path):
    path = tmp_path / "sound.raw"
    record = "parec -d speaker.monitor --format=float32le --rate=16000 --channels=1 --latency-msec=20"
    with path.open("wb") as file, subprocess.Popen(record.split(), stdout=file) as recorder:
        try:
            wait_for(lambda: path.stat().st_size, "the recorder")
            tone = np.sin(2 * np.pi * 1000 * np.arange(22_050) / 22_050).astype(np.float32)
            asyncio.run(speaker.Playback(tone, 22_050).play())
            wait_for(lambda: np.square(np.fromfile(path, np.float32)).sum() > 4000, "the sound")
        finally:
            recorder.terminate()
    spectrum = np.abs(np.fft.rfft(np.fromfile(path, np.float32)))
    assert spectrum.argmax() / len(spectrum) * 8000 == pytest.approx(1000, abs=20)


async def test_without_portaudio_there_is_one_notice(settings, tmp_path, monkeypatch):
    (tmp_path / "sounddevice.py").write_text("raise OSError('PortAudio library not found')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    rig = Rig(settings, notifications=False, speak=True)
    await rig.settle(events.Alert("Tea is ready."), events.Alert("So are the eggs."))
    assert [event.text[:22] for event in rig.reported] == ["Sound cannot be played"]


async def test_leaving_cuts_everything_off(settings, pulse):
    rig = Rig(settings, in_sight=True, speak=True)
    running = asyncio.create_task(rig.feedback.run())
    rig.send(heard(), *answer("This sentence takes a good while to say. " * 40))
    await in_thread(wait_for, lambda: rig.is_speaking, "speech")
    running.cancel()
    await asyncio.wait([running])
    assert not rig.is_speaking
    assert len(rig.spoken) < 40


@pytest.mark.parametrize("cue", get_args(Cue))
@pytest.mark.parametrize("gain", [0.05, 1, 8])
def test_no_cue_sounds_like_speech(cue, gain):
    samples = np.pad(soxr.resample(sound_of(cue) * gain, RATE, 16_000).clip(-1, 1), 8000)
    activity = VoiceActivity()
    frames = samples[: len(samples) // FRAME_SAMPLES * FRAME_SAMPLES].reshape(-1, FRAME_SAMPLES)
    assert max(activity.probability(frame) for frame in frames) < 0.3
