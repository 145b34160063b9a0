"""The volume, the microphone, and whatever is playing."""

from assistant import wording
from assistant.desktop import media as desktop_media
from assistant.desktop import microphone as system_microphone
from assistant.desktop.media import Action, Player
from assistant.desktop.programs import NotAvailable, desktop_kind
from assistant.desktop.volume import read_volume, set_level, set_muted
from assistant.errors import AssistantError
from assistant.store.schedule import Schedule
from assistant.tools.builtin.arguments import listed
from assistant.tools.builtin.scheduling import require_sensible
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound, Result, tool

# The players that the last action went to, so that "play" resumes what "pause" paused.
_last_addresses: set[str] = set()


@tool(effect="undoable")
def volume(
    context: Context, level: int | None = None, change: int | None = None, mute: bool | None = None, seconds: float = 0
) -> Result:
    """Set the volume to `level` percent, move it by `change`, or mute it [for `seconds`]. With no argument, tell it."""
    # Only an assistant that keeps running can bring the sound back.
    if is_timed := bool(mute and seconds and context.will_ring()):
        require_sensible(context, seconds)
    if level is not None and not 0 <= level <= 100:
        raise AssistantError(context.reply("desktop.volume_range"))
    if level is None and change:
        before, _ = read_volume()
        level = max(0, min(before + change, max(before, 100)))
    if level is not None:
        set_level(level)
        # Whoever turns it up wants to hear it.
        if mute is None and level and (change or 0) >= 0:
            mute = False
    if mute is not None:
        set_muted(mute)
        Schedule(context.database).end_mute_at(context.now().timestamp() + seconds if is_timed else None)
    percent, muted = read_volume()
    if is_timed:
        return Result(context.reply("desktop.muted_for", length=wording.duration(seconds, context.language)))
    text = context.reply("desktop.muted" if muted else "desktop.volume", percent=percent)
    return Result(text, unchanged=level is None and mute is None)


@tool
def microphone(context: Context, mute: bool | None = None) -> Result:
    """Mute or unmute the system's microphone, for calls too. With no argument, tell whether it is muted."""
    if desktop_kind() in ("macos", "windows"):
        raise NotAvailable("microphone")
    if mute is not None:
        system_microphone.set_muted(mute)
    state = "muted" if system_microphone.is_muted() else "on"
    return Result(context.reply(f"desktop.microphone_{state}"), {"muted": state == "muted"}, unchanged=mute is None)


@tool(effect="undoable")
def media(context: Context, action: Action) -> Result:
    """Control the music or video player that is open."""
    if desktop_kind() == "windows":
        desktop_media.press_media_key(action)
        return Result(context.reply("desktop.media_key", action=action))
    players = _meant(context, action)
    for player in players:
        if action in player.refuses:
            raise AssistantError(context.reply("desktop.media_refused", player=player.name, action=action))
        desktop_media.control(player, action)
    _last_addresses.clear()
    _last_addresses.update(player.address for player in players)
    return Result(
        context.reply(f"desktop.media_{action}", players=listed(context, [player.name for player in players]))
    )


def _meant(context: Context, action: Action) -> list[Player]:
    players = desktop_media.players()
    if not players:
        raise NothingFound(context.reply("desktop.no_player"))
    playing = [player for player in players if player.state == "playing"]
    if action in ("pause", "stop"):
        if not playing:
            raise NothingFound(context.reply("desktop.nothing_playing"))
        return playing
    last = [player for player in players if player.address in _last_addresses]
    meant = playing or last or [player for player in players if player.state == "paused"] or players
    if len(meant) > 1:
        names = listed(context, [player.name for player in meant], "or")
        raise AssistantError(context.reply("desktop.which_player", players=names))
    return meant
