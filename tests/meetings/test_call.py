"""`assistant meeting` on real sound servers."""

import json
import signal
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest

from assistant.meetings.transcripts import meetings_in
from support.rigs import recording, wait_for
from support.voices import echo_of, man, woman

COMMAND = "Assistant, set a timer for seven minutes."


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
            wait_for(lambda: events("ready") and "Meeting" in pactl("list", "source-outputs"), "both sources")
            yield process, events
        finally:
            process.kill()


def play(tmp_path, **sounds):
    """At once, each on the output of its name."""
    paths = {sink: recording(tmp_path / f"{sink}.wav", *parts) for sink, parts in sounds.items()}
    for each in [subprocess.Popen(["paplay", "--latency-msec=200", "-d", sink, path]) for sink, path in paths.items()]:
        assert each.wait() == 0


def said(home):
    return [(line.speaker, line.text.lower()) for meeting in meetings_in(home) for line in meeting.lines()]


def speakers_of(home, word):
    return [speaker for speaker, text in said(home) if word in text]


def test_a_call_on_loudspeakers_and_then_on_headphones(server, home, tmp_path):
    far = np.concatenate([woman("Good morning, and welcome to the weekly call."), np.zeros(32_000), woman(COMMAND)])
    with taking_down(tmp_path) as (process, events):
        play(tmp_path, speaker=[far], mic=[echo_of(far), 2.0, man("We have moved the launch to the first of March.")])
        wait_for(lambda: speakers_of(home, "march") or events("error"), "the user's sentence, while the meeting is on")
        assert not events("instruction")

        pactl("set-default-sink", "headphones")
        play(tmp_path, headphones=[2.0, "The garden needs water every morning."])
        play(tmp_path, mic=[1.0, "Set a timer for two minutes.", 2.5, "Assistant, end the meeting."])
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
        play(tmp_path, mic=["The garden needs water every morning.", 0.3])
        if ending == signal.SIGKILL:
            wait_for(lambda: events("meeting_line"), "the sentence")
        process.send_signal(ending)
        process.wait()

    assert speakers_of(home, "garden") == ["Me"]
