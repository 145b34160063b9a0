"""The assistant's own sounds in its microphone: in a simulated room, and looped back through PulseAudio."""

import asyncio
import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import soxr

from assistant.audio.echo_delay import echo_delay
from assistant.audio.speaker import Playback
from assistant.feedback.cues import RATE as CUE_RATE
from assistant.feedback.cues import pitches_of, sound_of
from assistant.speech.loading import load_recogniser
from assistant.text import words
from assistant.threads import in_thread
from support.loudspeaker import RATE, SimulatedSound, listen_over
from support.rigs import recording, spoken, wait_for

REPLY = ("Today in London it is cloudy with a high of twelve degrees.", "Tomorrow there will be rain in the morning.")


def user(text):
    """Deeper than the assistant's voice."""
    return 0.3 * soxr.resample(spoken(text), 0.88 * RATE, RATE)


def room_with(speech, at_seconds):
    room = np.random.default_rng(0).normal(0, 0.001, 10 * RATE).astype(np.float32)
    room[int(at_seconds * RATE) :][: len(speech)] += speech
    return room


def reply(echo_gain=0.3):
    """Each sentence comes back with a delay of its own, and with a reflection."""
    echoes = [echo_gain * (spoken(text) + np.roll(spoken(text), 700) / 3) for text in REPLY]
    return list(map(SimulatedSound, REPLY, map(spoken, REPLY), echoes, (0.2, 4.6), (0.08, 0.31)))


def level_db(samples):
    return 10 * np.log10(np.square(samples).mean() + 1e-12)


@pytest.fixture
def listen(settings):
    chosen = replace(settings, engine="parakeet", model="base")
    return lambda sounds, room: listen_over(sounds, room, load_recogniser(chosen), chosen)


@pytest.mark.parametrize("delay", [0, 777, 12_000])
def test_the_delay_is_found_under_a_louder_voice_and_only_if_there_is_an_echo(delay):
    reference, voice = spoken(REPLY[0])[: 2 * RATE], user(REPLY[1])[: 2 * RATE]
    assert echo_delay(voice + 0.1 * np.pad(reference, (delay, 0))[: 2 * RATE], reference) == delay
    assert echo_delay(voice, reference) is None


async def test_a_reply_alone_is_removed_and_stays_at_full_volume(listen):
    sounds = reply()
    log = await listen(sounds, room_with(np.zeros(1), 0))
    assert not log.calls
    assert level_db(log.cleaned[2 * RATE :]) < level_db(sounds[0].echo) - 15
    assert {gain for sound in sounds for _, gain in sound.gains} == {1}


@pytest.mark.parametrize("echo_gain", [0, 0.5])
async def test_stop_and_the_wake_word_are_heard_over_a_reply(listen, echo_gain):
    assert (await listen(reply(echo_gain), room_with(user("Stop."), 2.5))).calls == ["stop"]
    sounds = reply(echo_gain)
    log = await listen(sounds, room_with(user("Assistant, set a timer for five minutes."), 2.5))
    assert list(map(words, log.texts)) == [words("assistant set a timer for five minutes")]
    assert sounds[1].gains[0][1] < 0.2


async def test_a_command_is_heard_over_a_much_louder_alarm(listen):
    tones = soxr.resample(sound_of("alert"), CUE_RATE, RATE)
    ring = SimulatedSound("", tones, tones * 2, 0.2, 0.1)
    ring.pitches = pitches_of("alert")
    log = await listen([ring], room_with(user("Turn off the alarm.") / 3, 0.5))
    assert list(map(words, log.texts)) == [words("turn off the alarm")]
    assert level_db(log.cleaned[: RATE // 2]) < level_db(ring.echo) - 20


async def test_a_sound_is_lowered_while_it_plays_and_says_where(pulse, tmp_path):
    path = tmp_path / "sound.raw"
    playback = Playback(np.sin(2 * np.pi * 1000 * np.arange(60 * RATE) / RATE).astype(np.float32), RATE)

    def is_at(gain):
        return np.abs(np.fromfile(path, np.float32)[-1600:]).max(initial=0) == pytest.approx(gain, abs=0.02)

    record = "parec -d speaker.monitor --format=float32le --rate=16000 --channels=1 --latency-msec=20"
    with path.open("wb") as file, subprocess.Popen(record.split(), stdout=file) as recorder:  # noqa: ASYNC220
        playing = asyncio.create_task(playback.play())
        try:
            for gain in (1, 0.2):
                playback.set_gain(gain)
                await in_thread(wait_for, lambda gain=gain: is_at(gain), f"a gain of {gain}")
        finally:
            recorder.terminate()
            playing.cancel()
            await asyncio.wait([playing])
    assert [gain for _, gain in playback.gains] == [1, 1, 0.2]


def test_through_a_loudspeaker_it_hears_the_user_and_never_itself(pulse, chat, monkeypatch, tmp_path):
    """The reply is made of commands, and in this mode every sentence that got through would be carried out."""
    chat.will("Set a timer for ten minutes. What day is it today? " * 30)
    pulse.pactl("set-default-sink", "mic")
    for name, value in {"SPEAK": "true", "MODE": "always", "ENGINE": "parakeet", "MODEL": "base"}.items():
        monkeypatch.setenv(f"ASSISTANT_{name}", value)
    log, played = tmp_path / "events.jsonl", set()

    def events(kind):
        return [each for each in map(json.loads, log.read_text().split("\n")[:-1]) if each["type"] == kind]

    def sounds_played():
        played.update(line.split()[0] for line in pulse.pactl("list", "short", "sink-inputs").stdout.splitlines())
        return len(played)

    def say(text):
        pulse.play(recording(tmp_path / "speech.wav", 2 * user(text)))

    command = [sys.executable, "-m", "assistant", "listen", "--json"]
    with log.open("w") as output, subprocess.Popen(command, stdout=output) as process:
        try:
            wait_for(lambda: events("ready"), "the microphone")
            say("Tell me a story about a dragon.")
            wait_for(lambda: sounds_played() >= 4, "three sentences of the reply")
            assert len(events("instruction")) == 1
            # A busy machine makes the sound stumble, and a user would say it again too.
            times_said = 0
            while times_said < 3 and not events("tool_call"):
                say("Assistant, what time is it?")
                times_said += 1
                before = sounds_played()
                wait_for(lambda before=before: events("tool_call") or sounds_played() > before + 2, "a decision")
            wait_for(lambda: len(events("answer")) >= 2, "the answer")
            wait_for(lambda: not pulse.pactl("list", "short", "sink-inputs").stdout, "silence")
        finally:
            process.terminate()
    assert sounds_played() < 30
    # An attempt that was only slow to be decoded counts too. The reply's own question is about the day.
    calls, later = events("tool_call"), events("instruction")[1:]
    assert 1 <= len(calls) <= len(later) <= times_said
    assert all((call["tool"], call["args"]) == ("clock", {}) for call in calls)
    assert not any({"day", "timer"} & set(words(each["text"])) for each in later)
