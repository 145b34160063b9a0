"""`assistant meeting` on real sound servers."""

import json
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest

from assistant.meetings.transcripts import meetings_in
from support.rigs import recording, wait_for
from support.voices import echo_of, man, woman

COMMAND = "Assistant, set a timer for seven minutes."
WAV_HEADER_BYTES = 44


def pactl(*arguments):
    return subprocess.run(["pactl", *arguments], check=True, capture_output=True, text=True).stdout


@pytest.fixture(params=["pulse", "pipewire"])
def server(request, monkeypatch):
    """Its outputs are "speaker" and "headphones", and what is played into "mic" is heard by the microphone."""
    request.getfixturevalue(request.param)
    if request.param == "pipewire":
        pactl("load-module", "module-null-sink", "sink_name=mic")
        pactl("load-module", "module-remap-source", "master=mic.monitor", "source_name=microphone")
        pactl("set-default-source", "microphone")
        pactl("set-default-sink", "speaker")
    pactl("load-module", "module-null-sink", "sink_name=headphones")
    for name, value in {"ENGINE": "parakeet", "MODEL": "base", "SOUNDS": "false", "MODE": "always"}.items():
        monkeypatch.setenv(f"ASSISTANT_{name}", value)


@contextmanager
def taking_down(tmp_path, *flags):
    def events(kind):
        lines = (tmp_path / "events").read_text().split("\n")[:-1]
        return [event for event in map(json.loads, lines) if event["type"] == kind]

    command = [sys.executable, "-m", "assistant", "meeting", "--json", *flags]
    with (tmp_path / "events").open("w") as output, subprocess.Popen(command, stdout=output) as process:
        try:
            wait_for(lambda: events("ready") and is_heard("speaker"), "both sources")
            yield process, events
        finally:
            process.kill()


def play(tmp_path, **sounds):
    """At once, each on the output of its name. The players get their sound only when all of them are connected."""
    command = ["pacat", "--raw", "--format=s16le", "--rate=16000", "--channels=1", "--latency-msec=1000", "-d"]
    data = [recording(tmp_path / "sound.wav", *parts).read_bytes()[WAV_HEADER_BYTES:] for parts in sounds.values()]
    players = [subprocess.Popen([*command, sink], stdin=subprocess.PIPE) for sink in sounds]
    wait_for(lambda: all(f'process.id = "{each.pid}"' in pactl("list", "sink-inputs") for each in players), "players")
    with ThreadPoolExecutor() as pool:
        list(pool.map(subprocess.Popen.communicate, players, data))
    assert not any(each.returncode for each in players)


def is_heard(sink):
    """Whether the meeting records that output."""
    index = re.search(rf"^(\d+)\t{sink}\.monitor\t", pactl("list", "short", "sources"), re.MULTILINE)[1]
    streams = pactl("list", "source-outputs").split("Source Output #")
    return any("Meeting" in each and f"Source: {index}\n" in each for each in streams)


def said(home):
    return [(line.speaker, line.text.lower()) for meeting in meetings_in(home) for line in meeting.lines()]


def speakers_of(home, word):
    return [speaker for speaker, text in said(home) if word in text]


def test_a_call_on_loudspeakers_and_then_on_headphones(server, home, tmp_path):
    far = np.concatenate([woman("Good morning, and welcome to the weekly call."), np.zeros(32_000), woman(COMMAND)])
    with taking_down(tmp_path) as (process, events):
        near = man("We have moved the launch to the first of March.")
        play(tmp_path, speaker=[0.5, far, 1.0], mic=[0.5, echo_of(far), 2.0, near, 1.0])
        wait_for(lambda: speakers_of(home, "march"), "the user's sentence, while the meeting is on")
        assert not events("instruction")

        pactl("set-default-sink", "headphones")
        wait_for(lambda: is_heard("headphones"), "the change of output")
        play(tmp_path, headphones=[0.5, "The garden needs water every morning.", 1.0])
        play(tmp_path, mic=[1.0, "Set a timer for two minutes.", 2.5, "Assistant, end the meeting.", 1.0])
        wait_for(lambda: events("instruction"), "the command", seconds=60)
        assert process.wait() == 0

    assert len(events("instruction")) == 1 and [each["tool"] for each in events("tool_call")] == ["meeting"]
    for word in ("welcome", "seven", "garden"):
        assert speakers_of(home, word) == ["Speaker 1"]
    assert speakers_of(home, "march") == speakers_of(home, "two") == ["Me"]
    assert [each["state"] for each in events("meeting")] == ["on", "off"]
    assert events("wake_word")[0]["reason"] == "a meeting is being taken down"
    assert sum(path.stat().st_size for path in home.rglob("*") if "assistant.db" not in path.name) < 50_000


@pytest.mark.parametrize("server", ["pulse"], indirect=True)
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_what_was_said_survives_the_end_of_the_process(server, home, tmp_path, ending):
    with taking_down(tmp_path, "--call") as (process, events):
        play(tmp_path, mic=[0.5, "The garden needs water every morning.", 0.3])
        if ending == signal.SIGKILL:
            wait_for(lambda: events("meeting_line"), "the sentence")
        process.send_signal(ending)
        process.wait()

    assert speakers_of(home, "garden") == ["Me"]
