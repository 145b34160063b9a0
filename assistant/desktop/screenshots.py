"""Saves a picture of the whole screen."""

import os
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

from assistant.desktop import bus
from assistant.desktop.programs import linux_desktop, run
from assistant.errors import AssistantError
from assistant.files import replacing
from assistant.locales import Message

# The first time, the desktop asks the user whether to allow it.
CONSENT_SECONDS = 60
_PROGRAM_SECONDS = 20


def save_screenshot(target: Path) -> None:
    kind = linux_desktop("screenshots")
    with replacing(target, private=True) as draft:
        if kind == "x11":
            draft.write_bytes(_x11_png())
        elif "SWAYSOCK" in os.environ:
            run("grim", "-t", "png", str(draft), timeout_seconds=_PROGRAM_SECONDS)
        else:
            shutil.move(_through_spectacle(draft) if bus.is_running("org.kde.KWin") else _through_portal(), draft)
            draft.chmod(0o600)


def _x11_png() -> bytes:
    import av
    import numpy as np
    from Xlib import X

    from assistant.desktop.x11 import connected

    with connected() as display:
        size = display.screen().root.get_geometry()
        image = display.screen().root.get_image(0, 0, size.width, size.height, X.ZPixmap, 0xFFFFFFFF)
    if image.depth != 24:
        raise AssistantError(Message("desktop.odd_depth", depth=image.depth))
    pixels = np.frombuffer(image.data, np.uint8).reshape(size.height, size.width, 4)
    encoder = av.CodecContext.create("png", "w")
    assert isinstance(encoder, av.VideoCodecContext)
    encoder.width, encoder.height, encoder.pix_fmt = size.width, size.height, "rgb24"
    frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels[..., 2::-1]), format="rgb24")
    return b"".join(map(bytes, encoder.encode(frame) + encoder.encode(None)))


def _through_spectacle(draft: Path) -> Path:
    # It takes the format from the name, and does not fail when it saves nothing.
    named = draft.with_suffix(".png")
    options = ("--new-instance", "--background", "--nonotify", "--fullscreen")
    run(
        "spectacle",
        *options,
        "--output",
        str(named),
        variables={"XDG_SESSION_TYPE": "wayland"},
        timeout_seconds=_PROGRAM_SECONDS,
    )
    if not named.exists():
        raise AssistantError(Message("desktop.no_screenshot"))
    return named


def _through_portal() -> Path:
    with (
        bus.connected("org.freedesktop.portal.Desktop") as portal,
        portal.expecting("signal", "org.freedesktop.portal.Request", "Response", CONSENT_SECONDS) as next_response,
    ):
        portal.call("/org/freedesktop/portal/desktop", "org.freedesktop.portal.Screenshot.Screenshot", "sa{sv}", "", {})
        refused, results = next_response().body
    if refused:
        raise AssistantError(Message("desktop.no_screenshot"))
    return Path(unquote(urlsplit(results["uri"][1]).path))
