import subprocess
import sys

import pulsectl
import pytest

from assistant.audio.microphone import capture
from assistant.desktop.calls import other_recorders
from support.rigs import wait_for

METER = "import pulsectl; pulsectl.Pulse('Meter').get_peak_sample('headset', 600)"
# No ready program pauses its recording on request.
PAUSED = """
import ctypes, pulsectl
from pulsectl._pulsectl import PA_SAMPLE_SPEC, pa
server, start_corked = pulsectl.Pulse("Paused"), 1
speech = PA_SAMPLE_SPEC(format=3, rate=16000, channels=1)
stream = pa.stream_new_with_proplist(server._ctx, "speech", ctypes.byref(speech), None, None)
pa.stream_connect_record(stream, "headset", None, start_corked)
server.event_callback_set(print)
server.event_listen()
"""


def streams():
    with pulsectl.Pulse("test") as server:
        return [each for each in server.source_output_list() if each.source != 0xFFFFFFFF]


@pytest.fixture
def record(spawn):
    """Starts a program that is not one of the assistant's helpers, and waits until it records."""

    def start(*command, start_new_session=True):
        before = {each.index for each in streams()}
        process = spawn(*command, stdout=subprocess.DEVNULL, start_new_session=start_new_session)
        wait_for(lambda: {each.index for each in streams()} - before, "the recording")
        return process

    return start


@pytest.fixture(params=["pulse", "pipewire"])
def sound_server(request):
    """Either server, with a microphone called "headset" and an output called "speaker"."""
    server = request.getfixturevalue(request.param)
    if request.param == "pulse":
        server.pactl("load-module", "module-remap-source", "master=mic.monitor", "source_name=headset")
        server.pactl("set-default-source", "headset")


async def test_only_another_program_on_a_microphone_is_a_call(sound_server, record):
    canceller = ["module-echo-cancel", "source_master=headset", "sink_master=speaker", "aec_method=null"]
    subprocess.run(["pactl", "load-module", *canceller], check=True)  # noqa: ASYNC221
    record(sys.executable, "-c", METER)
    record("parec", "--device=speaker.monitor", "--client-name=Visualiser")
    record(sys.executable, "-c", PAUSED)
    wait_for(lambda: any(each.corked for each in streams()), "the pause")
    async with capture() as own:
        await own.open("", pytest.fail)
        await anext(own.blocks())
        assert other_recorders() == []
        call = record("parec", "--device=headset", "--client-name=腾讯会议")
        record("parec", "--device=headset", "--client-name=Zoom")
        wait_for(lambda: other_recorders() == ["Zoom", "腾讯会议"], "both calls")
        call.terminate()
        wait_for(lambda: other_recorders() == ["Zoom"], "the end of one")


def test_a_native_pipewire_client_is_told_from_our_own(pipewire, record):
    record("pw-loopback", "--capture=headset")
    record("pw-record", "--target=headset", "-", start_new_session=False)
    assert other_recorders() == []
    record("pw-record", "--target=headset", "-")
    wait_for(lambda: other_recorders() == ["pw-record"], "the call")


def test_a_virtual_microphone_counts_and_a_restart_is_survived(pulse, record):
    assert other_recorders() == []
    pulse.stop()
    pulse.start()
    record("parec", "--client-name=Meet")
    assert other_recorders() == ["Meet"]


def test_without_a_sound_server_nothing_is_known():
    assert other_recorders() == []


def test_muting_the_microphone_reaches_the_one_in_a_call_and_no_speaker(sound_server, record, tools):
    def muted():
        with pulsectl.Pulse("test") as server:
            return {each.name for each in server.source_list() + server.sink_list() if each.mute}

    subprocess.run(["pactl", "load-module", "module-remap-source", "master=headset", "source_name=webcam"], check=True)
    wait_for(lambda: not subprocess.run(["pactl", "set-default-source", "webcam"]).returncode, "the webcam")
    wait_for(lambda: "webcam" in subprocess.getoutput("pactl get-default-source"), "the new default")
    record("parec", "--device=headset")
    wait_for(other_recorders, "the call")
    assert "assistant ask unmute my microphone" in tools.microphone(mute=True)
    assert muted() == {"headset", "webcam"}
    assert tools.microphone(mute=False) == "The microphone is on."
    assert not muted()
