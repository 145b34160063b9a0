"""Media players: any that speaks MPRIS on Linux, Music and Spotify on macOS, the media keys on Windows."""

import contextlib
from dataclasses import dataclass
from typing import Literal

from assistant.desktop import bus, win32
from assistant.desktop.programs import applescript, desktop_kind
from assistant.errors import AssistantError

Action = Literal["play", "pause", "next", "previous", "stop"]

_MPRIS = "org.mpris.MediaPlayer2"
_MPRIS_PATH = "/org/mpris/MediaPlayer2"
_ABILITIES = {"play": "CanPlay", "pause": "CanPause", "next": "CanGoNext", "previous": "CanGoPrevious"}
_MAC_VERBS = {"next": "next track", "previous": "previous track", "stop": "pause"}
_WINDOWS_KEYS = {"next": 0xB0, "previous": 0xB1, "stop": 0xB2, "play": 0xB3, "pause": 0xB3}


@dataclass(frozen=True)
class Player:
    """A media player that is open."""

    name: str
    address: str
    # "playing", "paused" or "stopped".
    state: str
    refuses: frozenset[str] = frozenset()
    title: str = ""
    artists: tuple[str, ...] = ()
    process_id: int = 0
    # KDE's browser integration is a second player for the browser with this process id.
    stands_for: int = 0


def players() -> list[Player]:
    if desktop_kind() == "macos":
        return _mac_players()
    (names,) = bus.ask_daemon("ListNames")
    found = []
    # playerctld only mirrors another player.
    for address in (name for name in names if name.startswith(f"{_MPRIS}.") and "playerctld" not in name):
        with contextlib.suppress(AssistantError):
            found.append(_mpris_player(address))
    doubled = {player.stands_for for player in found if player.stands_for != player.process_id}
    return [player for player in found if player.process_id not in doubled]


def control(player: Player, action: Action) -> None:
    if desktop_kind() == "macos":
        applescript(f'tell application "{player.address}" to {_MAC_VERBS.get(action, action)}')
    else:
        bus.call(player.address, _MPRIS_PATH, f"{_MPRIS}.Player.{action.capitalize()}")


def press_media_key(action: Action) -> None:
    win32.press_key(_WINDOWS_KEYS[action])


def _mpris_player(address: str) -> Player:
    (properties,) = bus.call(address, _MPRIS_PATH, "org.freedesktop.DBus.Properties.GetAll", "s", f"{_MPRIS}.Player")
    values = {name: value for name, (_, value) in properties.items()}
    refuses = frozenset(action for action, ability in _ABILITIES.items() if not values.get(ability, True))
    track = {name: value for name, (_, value) in values.get("Metadata", {}).items()}
    artists = track.get("xesam:artist", [])
    return Player(
        address.split(".")[3],
        address,
        values.get("PlaybackStatus", "Stopped").lower(),
        refuses,
        str(track.get("xesam:title", "")),
        # The standard asks for a list, and some players give one name.
        tuple(filter(None, [artists] if isinstance(artists, str) else artists)),
        bus.ask_daemon("GetConnectionUnixProcessID", "s", address)[0],
        track.get("kde:pid", 0),
    )


def _mac_players() -> list[Player]:
    import psutil

    # A script that names an application starts it, and does not even compile where that is not installed.
    running = {"Music", "Spotify"} & {process.info["name"] for process in psutil.process_iter(["name"])}
    return [
        Player(name, name, applescript(f'tell application "{name}" to player state as text'))
        for name in sorted(running)
    ]
