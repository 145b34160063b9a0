"""Notices a call: another program that records a microphone, as PulseAudio or PipeWire reports it."""

import os
from typing import Any

from assistant.desktop import sound_server
from assistant.errors import AssistantError

# In place of an index: the server runs an echo canceller or a loopback itself, with no client.
_NONE = 0xFFFFFFFF
# What `audio/monitor.py` calls its stream.
_MEETING_STREAM = "Meeting"


def other_recorders() -> list[str]:
    """The names of the other programs that record a microphone. Empty where that cannot be known."""
    try:
        return sorted({name for _, name in sound_server.ask(recordings)})
    except AssistantError:
        return []


def monitor_of_call() -> str:
    """The source that hears the output on which a call plays; empty if there is no output."""
    return sound_server.ask(_monitor_of_call)


def _monitor_of_call(server: Any) -> str:
    """Best is where a program plays that also records, then where any other plays, and then the default output."""

    def process_of(stream: Any) -> str:
        return str((server.client_info(stream.client).proplist | stream.proplist).get("application.process.id", ""))

    playing = [(each.sink, process_of(each)) for each in server.sink_input_list() if _takes_speech(each)]
    playing = [(sink, process) for sink, process in playing if not _is_own(process)]
    recording = [each for each in server.source_output_list() if playing and not _is_meter(each)]
    callers = {process_of(each) for each in recording if _takes_speech(each)}
    # What plays into a virtual microphone is heard through that.
    feeding = {each.source for each in recording if each.name != _MEETING_STREAM}
    default = server.server_info().default_sink_name

    def merit(sink: Any) -> tuple[bool, bool, bool]:
        is_for_ears = sink.name == default or sink.monitor_source not in feeding
        processes = {process for index, process in playing if index == sink.index and is_for_ears}
        return bool(processes & callers), bool(processes), sink.name == default

    ranked = sorted(server.sink_list(), key=merit, reverse=True)
    return next((each.monitor_source_name for each in ranked if not is_microphone(server, each.monitor_source)), "")


def recordings(server: Any) -> list[tuple[int, str]]:
    """The index of the microphone and the name of the program, for each stream of a call."""
    others = []
    for stream in filter(_takes_speech, server.source_output_list()):
        # PipeWire's own clients, its ALSA plug-in among them, name their process only once, as a client.
        program = server.client_info(stream.client).proplist | stream.proplist
        if not _is_own(program.get("application.process.id", "")):
            others.append((stream.source, program.get("application.name") or stream.name))
    return [(source, name) for source, name in others if is_microphone(server, source)]


def _takes_speech(stream: Any) -> bool:
    """False for a stream that is paused, a level meter or a filter."""
    is_filter = stream.client == _NONE or stream.proplist.get("media.role") == "filter"
    return not (stream.corked or _is_meter(stream) or is_filter)


def _is_meter(stream: Any) -> bool:
    return bool(stream.resample_method == "peaks" or stream.proplist.get("stream.monitor") == "true")


def _is_own(process_id: str) -> bool:
    """This process or a child. A program opened for the user is a child too, but has a session of its own."""
    import psutil

    try:
        process = psutil.Process(int(process_id))
        return os.getpid() in (process.pid, process.ppid()) and os.getsid(process.pid) == os.getsid(0)
    except (ValueError, OSError, psutil.Error):
        return False


def is_microphone(server: Any, index: int) -> bool:
    """An output's monitor is one only if the user made it the default input, as is done with a virtual microphone."""
    # A PipeWire stream that is not linked yet has no source.
    if index == _NONE:
        return False
    source = server.source_info(index)
    if not source.monitor_of_sink_name:
        return True
    defaults = server.server_info()
    return bool(
        source.name == defaults.default_source_name and source.monitor_of_sink_name != defaults.default_sink_name
    )
