"""Notices a call: another program that records a microphone, as PulseAudio or PipeWire reports it."""

import os
from typing import Any

from assistant.desktop import sound_server
from assistant.errors import AssistantError

# In place of an index: the server runs an echo canceller or a loopback itself, with no client.
_NONE = 0xFFFFFFFF


def other_recorders() -> list[str]:
    """The names of the other programs that record a microphone. Empty where that cannot be known."""
    try:
        return sorted({name for _, name in sound_server.ask(recordings)})
    except AssistantError:
        return []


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
    properties = stream.proplist
    is_meter = stream.resample_method == "peaks" or properties.get("stream.monitor") == "true"
    is_filter = stream.client == _NONE or properties.get("media.role") == "filter"
    return not (stream.corked or is_meter or is_filter)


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
