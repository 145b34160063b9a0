"""Whose speech can run during a call."""

import numpy as np
import pytest

from assistant.listening.controls import Hold
from assistant.meetings.transcripts import meetings_in
from assistant.speech.engines.transducer import Transducer
from support.calls import RATE, system_playing
from support.rigs import recording
from support.voices import DIALOGUE, echo_of, man, woman

COMMAND = "Assistant, set a timer for seven minutes."
BUSY_MACHINES = [{}, {"stalls_at": 5}, {"system_loses": 4}, {"microphone_loses": 4}]


def after(seconds, samples):
    return np.pad(samples, (round(seconds * RATE), 0))


@pytest.fixture
def call(start, tmp_path):
    async def call(microphone, system, **faults):
        user = await start(engine="parakeet", model="base", sounds=False, mode="always")
        with system_playing(system, **faults):
            await user.assistant.take_down("call", recording(tmp_path / "mic.wav", *microphone, 3), True)
        assert not user.all("error")
        return user

    return call


@pytest.mark.parametrize("faults", BUSY_MACHINES, ids=str)
async def test_no_echo_runs_and_the_user_is_obeyed_over_other_talk(call, faults):
    # In another voice, none of the echo can be cancelled.
    system = np.concatenate([after(6, man(COMMAND)), after(10, man(DIALOGUE[1][1]))])
    user = await call([6.1, COMMAND, 10.5, "Assistant, set a timer for five minutes."], system, **faults)

    assert [each.reason for each in user.all("held")] == ["it may have come from the loudspeakers"]
    assert len(user.all("instruction")) == 1 and [each.args["seconds"] for each in user.all("tool_call")] == [300]


async def test_an_echo_of_only_the_wake_word_does_not_run(call):
    user = await call([6.1, "Assistant."], after(6, man(COMMAND)), stalls_at=5)

    assert not user.all("instruction") and user.all("held")


async def test_a_pause_may_follow_the_wake_word_over_loudspeakers(call):
    far = after(1, np.concatenate([man(text) for _, text in DIALOGUE]))
    near = np.concatenate([after(5, woman("Assistant,")), after(0.9, woman("set a timer for five minutes."))])
    microphone = echo_of(far, gain=0.2)
    microphone[: len(near)] += near
    user = await call([microphone], far)

    assert [each.args["seconds"] for each in user.all("tool_call")] == [300]


async def test_a_talk_key_needs_no_wake_word(start, tmp_path):
    user = await start(engine="parakeet", model="base", sounds=False)

    def press(event):
        if event.type == "meeting_line" and not user.all("talk_key"):
            now = user.assistant.listener.seconds
            user.assistant.listener.holds.append(Hold("command", now, now + 5))

    user.assistant.events.subscribe(press)
    said = recording(tmp_path / "mic.wav", DIALOGUE[0][1], 2, "Set a timer for two minutes.", 4)
    await user.assistant.take_down("call", said, True)

    assert [each.args["seconds"] for each in user.all("tool_call")] == [120]


async def test_a_command_at_the_very_end_of_a_recording_runs(start, tmp_path):
    user = await start(engine="parakeet", model="base", sounds=False)
    await user.assistant.take_down("room", recording(tmp_path / "mic.wav", 1, COMMAND), True)

    assert [each.args["seconds"] for each in user.all("tool_call")] == [420]


async def test_the_wake_word_alone_opens_nothing(call):
    user = await call([1, "Assistant.", 3.5, "Set a timer for two minutes."], np.zeros(1))

    assert not user.all("instruction") and ["must follow" in each.reason for each in user.all("held")] == [True]


@pytest.mark.parametrize("faults", [*BUSY_MACHINES[2:], {"microphone_waits": 2.5}], ids=str)
async def test_an_echo_is_not_written_when_a_source_is_behind(call, home, faults):
    far = after(6, np.concatenate([woman(DIALOGUE[0][1]), after(1, woman(DIALOGUE[2][1]))]))
    await call([echo_of(far)], far, **faults)

    assert [line.speaker for line in meetings_in(home)[0].lines()] == ["Speaker 1"] * 2


async def test_talk_is_recognised_once(call, monkeypatch):
    read, encode = [], Transducer.encode
    monkeypatch.setattr(Transducer, "encode", lambda *args: read.append(len(args[1])) or encode(*args))
    near, far = man(DIALOGUE[1][1]), woman(DIALOGUE[0][1])
    user = await call([2, near], after(1, far))

    assert len(user.all("meeting_line")) == 2 and sum(read) < 1.25 * (len(near) + len(far))
