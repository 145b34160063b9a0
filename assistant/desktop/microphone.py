"""Mutes the system's microphone, for every program at once."""

from typing import Any

from assistant.desktop import sound_server
from assistant.desktop.calls import is_microphone, recordings
from assistant.errors import AssistantError
from assistant.locales import Message


def is_muted() -> bool:
    return sound_server.ask(lambda server: all(source.mute for source in _in_use(server)))


def set_muted(muted: bool) -> None:
    sound_server.ask(lambda server: [server.mute(source, muted) for source in _in_use(server)])


def _in_use(server: Any) -> list[Any]:
    """The default microphone and any that a call uses, which need not be the same."""
    default, in_calls = server.server_info().default_source_name, {source for source, _ in recordings(server)}
    sources = [each for each in server.source_list() if each.name == default or each.index in in_calls]
    if microphones := [each for each in sources if is_microphone(server, each.index)]:
        return microphones
    raise AssistantError(Message("desktop.no_microphone"))
