"""The microphone, through a real PulseAudio and PortAudio."""

import asyncio
import os
import queue
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from assistant.audio import microphone
from assistant.audio.capture import Trouble, batched_while_steady, choose, open_stream
from assistant.audio.child import python_child
from assistant.errors import AssistantError
from assistant.listening.listener import Listener
from assistant.text import words
from support.listening import EventLog
from support.rigs import recording, wait_for


async def until(condition, what):
    return await asyncio.to_thread(wait_for, condition, what)


@asynccontextmanager
async def listening(settings, **changes):
    log = EventLog()
    listener = Listener(replace(settings, model="base", language="en", **changes))
    running = asyncio.create_task(log.read(listener))
    try:
        yield listener, log
    finally:
        running.cancel()
        with suppress(asyncio.CancelledError):
            await running
    assert not capturing_processes()


def capturing_processes():
    """Other children may end while they are looked at."""
    processes = psutil.process_iter(["ppid", "cmdline"])
    return [
        each for each in processes if each.info["ppid"] == os.getpid() and "capture.py" in str(each.info["cmdline"])
    ]


def state(log):
    return next((each.state for each in reversed(log.of_type("microphone"))), None)


def is_recorded(pulse):
    return bool(pulse.pactl("list", "short", "source-outputs").stdout.strip())


async def says(pulse, log, path, expected):
    count = len(log.heard)
    await asyncio.to_thread(pulse.play, recording(path / "speech.wav", expected, 0.3))
    await until(lambda: len(log.heard) > count, "the utterance")
    assert words(log.texts[-1]) == words(expected)


async def test_a_silent_microphone_is_reported_and_heard_once_it_has_sound(settings, pulse, tmp_path):
    async with listening(settings) as (_, log):
        [error] = await until(lambda: log.of_type("error"), "the message")
        assert "only silence" in error.text
        await says(pulse, log, tmp_path, "Put fresh bread on the list.")
        assert state(log) == "listening"
        assert max(event.level for event in log.of_type("level")) > 0.5


async def test_a_microphone_that_comes_late_or_is_unplugged_is_found(settings, pulse, tmp_path):
    pulse.stop()
    async with listening(settings) as (_, log):
        await until(lambda: state(log) == "unavailable", "the message")
        assert not log.of_type("ready")
        pulse.start()
        await until(lambda: log.of_type("ready"), "the microphone")
        pulse.stop()
        await until(lambda: any("stopped" in each.text for each in log.of_type("error")), "the message")
        pulse.start()
        await until(lambda: is_recorded(pulse), "the microphone")
        await says(pulse, log, tmp_path, "What time is it?")
    errors = [each.text for each in log.of_type("error")]
    assert len(errors) == len(set(errors))


async def test_a_headset_may_change_its_format(settings, pulse, tmp_path):
    async with listening(settings) as (_, log):
        await until(lambda: log.of_type("ready"), "the microphone")
        pulse.pactl("unload-module", "module-null-sink")
        pulse.pactl("load-module", "module-null-sink", "sink_name=mic", "rate=8000", "channels=1", "norewinds=1")
        await until(lambda: is_recorded(pulse), "the microphone")
        await says(pulse, log, tmp_path, "What time is it?")


async def test_mute_releases_the_device(settings, pulse, tmp_path):
    async with listening(settings) as (listener, log):
        await until(lambda: is_recorded(pulse), "the microphone")
        listener.set_open(False)
        await until(lambda: state(log) == "muted" and not is_recorded(pulse), "the release")
        await asyncio.to_thread(pulse.play, recording(tmp_path / "private.wav", "This is private."))
        listener.set_open(True)
        await until(lambda: is_recorded(pulse), "the microphone")
        await says(pulse, log, tmp_path, "What time is it?")
        assert len(log.heard) == 1


async def test_push_to_talk_starts_closed_and_the_key_ends_the_utterance(settings, pulse, tmp_path):
    # No pause can end this utterance.
    async with listening(settings, mode="push", pause_seconds=600) as (listener, log):
        await until(lambda: log.of_type("ready"), "the models")
        assert state(log) == "muted"
        assert not is_recorded(pulse)
        listener.set_open(True)
        await until(lambda: state(log) != "muted", "the microphone")
        await asyncio.to_thread(pulse.play, recording(tmp_path / "speech.wav", "What time is it?"))
        await until(lambda: log.of_type("countdown"), "the end of speech")
        listener.set_open(False)
        [utterance] = await until(lambda: log.heard, "the utterance")
        assert (words(utterance.text), utterance.pushed) == (words("what time is it"), True)


async def test_nothing_overflows_while_the_program_is_busy(settings, pulse, tmp_path):
    speech = recording(tmp_path / "speech.wav", "Put fresh bread on the list.", 3)
    async with listening(settings) as (_, log):
        await until(lambda: log.of_type("ready"), "the microphone")
        pulse.play(speech)  # Blocks the event loop throughout.
        await until(lambda: log.heard, "the utterance")
        assert words(log.texts[0]) == words("put fresh bread on the list")


async def test_a_wrong_name_lists_the_right_ones_and_can_be_corrected(settings, pulse):
    async with listening(settings, microphone="Studio") as (listener, log):
        [error] = await until(lambda: log.of_type("error"), "the message")
        assert "'Studio'" in error.text
        assert "pulse" in error.text
        listener.select("PULSE")
        await until(lambda: log.of_type("ready"), "the microphone")
        assert any(each.device == "pulse" for each in log.of_type("microphone"))


async def test_devices_are_listed(pulse):
    async with microphone.capture() as source:
        assert "pulse" in await source.device_names()


def test_the_level_is_measured(pulse):
    assert microphone.measure_level("", 0.2) == 0
    pulse.pactl("load-module", "module-sine", "sink=mic")
    assert wait_for(lambda: microphone.measure_level("", 0.2) > 0.7, "the tone")


def test_without_portaudio_the_remedy_is_named(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import ctypes.util\nctypes.util.find_library = lambda name: None\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(AssistantError, match="apt install libportaudio2"):
        microphone.measure_level("", 0.2)


async def test_a_child_that_ends_by_itself_causes_no_warning(tmp_path, caplog):
    (script := tmp_path / "brief.py").write_text("import os\nos._exit(3)\n")
    for _ in range(10):
        async with python_child(str(script)) as child:
            await child.stdout.read()
        assert child.returncode == 3
    assert caplog.messages == []


class PickyPortAudio:
    """PulseAudio converts any format, so a device that refuses some has to be made up."""

    PortAudioError = type("PortAudioError", (Exception,), {})

    def __init__(self, *accepted):
        self.accepted = accepted

    def RawInputStream(self, samplerate, channels, **_):
        if (samplerate, channels) != self.accepted:
            raise self.PortAudioError("Device unavailable")
        return SimpleNamespace(samplerate=samplerate, channels=channels, start=lambda: None)


INTERFACE = {"name": "Interface", "index": 0, "max_input_channels": 4, "default_samplerate": 44_100.0}


def test_a_device_may_refuse_16_khz_and_mono():
    stream = open_stream(PickyPortAudio(44_100, 4), INTERFACE, queue.SimpleQueue())
    assert (stream.samplerate, stream.channels) == (44_100, 4)


def test_a_busy_device_is_named():
    with pytest.raises(Trouble, match=r"'Interface'.*unavailable.*Close the program"):
        open_stream(PickyPortAudio(), INTERFACE, queue.SimpleQueue())


async def test_any_format_becomes_mono_at_16_khz():
    channels = np.zeros((44_100, 3), np.float32)
    channels[:, 2] = np.sin(2 * np.pi * 440 * np.arange(44_100) / 44_100)
    output = asyncio.StreamReader()
    output.feed_data(b'{"device": "Interface", "rate": 44100, "channels": 3}\n' + channels.tobytes() + b"\0")
    output.feed_eof()
    source = microphone.Capture(SimpleNamespace(stdin=SimpleNamespace(write=len), stdout=output))
    await source.open("", print)
    samples = np.concatenate([block async for block in source.blocks()])
    assert len(samples) == pytest.approx(16_000, abs=500)
    assert np.abs(np.fft.rfft(samples, 16_000)).argmax() == 440


def test_a_bluetooth_microphone_is_the_last_choice_unless_it_is_named():
    names = ("Stereo Mix", "AirPods Pro", "iPhone Microphone", "Built-in Microphone")
    devices = [{"name": name, "is_default": name == "AirPods Pro"} for name in names]
    assert choose(devices, "")["name"] == "Built-in Microphone"
    assert choose(devices, "airpods")["name"] == choose(devices[:2], "")["name"] == "AirPods Pro"


def test_a_quiet_room_comes_in_batches_and_a_sound_and_its_pause_at_once():
    samples = np.random.default_rng(0).normal(0, 0.002, (400, 512)).astype(np.float32)
    samples[201] *= 10
    batches = list(batched_while_steady(each.tobytes() for each in samples))
    ends = np.cumsum([len(each) // samples[0].nbytes for each in batches]).tolist()

    assert samples.tobytes().startswith(b"".join(batches)) and ends[-1] > 396
    assert {*range(1, 100), *range(202, 300)} <= set(ends) and len(ends) < 260
