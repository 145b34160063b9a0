"""The loudness of the default output."""

import re
import shutil
from typing import Any

from assistant.desktop.programs import applescript, desktop_kind, run
from assistant.errors import AssistantError
from assistant.locales import Message


def read_volume() -> tuple[int, bool]:
    """The level in percent, and whether it is muted."""
    match _mixer():
        case "windows":
            return round(_endpoint().GetMasterVolumeLevelScalar() * 100), bool(_endpoint().GetMute())
        case "macos":
            report = applescript("get volume settings")
            return round(_number(r"output volume:(\d+)", report)), "output muted:true" in report
        case "wpctl":
            report = run("wpctl", "get-volume", "@DEFAULT_AUDIO_SINK@")
            return round(_number(r"Volume: ([\d.]+)", report) * 100), "MUTED" in report
    report = run("pactl", "get-sink-volume", "@DEFAULT_SINK@")
    muted = "yes" in run("pactl", "get-sink-mute", "@DEFAULT_SINK@")
    return round(_number(r"(\d+)%", report)), muted


def set_level(percent: int) -> None:
    match _mixer():
        case "windows":
            _endpoint().SetMasterVolumeLevelScalar(percent / 100, None)
        case "macos":
            applescript(f"set volume output volume {percent}")
        case "wpctl":
            run("wpctl", "set-volume", "@DEFAULT_AUDIO_SINK@", f"{percent}%")
        case "pactl":
            run("pactl", "set-sink-volume", "@DEFAULT_SINK@", f"{percent}%")


def set_muted(muted: bool) -> None:
    match _mixer():
        case "windows":
            _endpoint().SetMute(muted, None)
        case "macos":
            applescript(f"set volume output muted {str(muted).lower()}")
        case "wpctl":
            run("wpctl", "set-mute", "@DEFAULT_AUDIO_SINK@", str(int(muted)))
        case "pactl":
            run("pactl", "set-sink-mute", "@DEFAULT_SINK@", str(int(muted)))


def _mixer() -> str:
    if desktop_kind() in ("macos", "windows"):
        return desktop_kind()
    if program := next(filter(shutil.which, ("pactl", "wpctl")), None):
        return program
    raise AssistantError(Message("desktop.no_mixer"))


def _number(pattern: str, report: str) -> float:
    if found := re.search(pattern, report):
        return float(found[1])
    raise _no_control()


def _no_control() -> AssistantError:
    return AssistantError(Message("desktop.no_volume_control"))


def _endpoint() -> Any:
    import comtypes
    from pycaw.pycaw import AudioUtilities

    # COM is set up for each thread.
    comtypes.CoInitialize()
    try:
        return AudioUtilities.GetSpeakers().EndpointVolume
    except comtypes.COMError:
        raise _no_control() from None
