"""The screen as a whole: locking it, a picture of it, its brightness, and do not disturb."""

import itertools
from typing import Literal

from assistant import wording
from assistant.desktop import brightness, do_not_disturb, locking, screenshots
from assistant.desktop.names import user_folders
from assistant.errors import AssistantError
from assistant.store.quiet import end_quiet_at
from assistant.tools.builtin.scheduling import require_sensible
from assistant.tools.context import Context
from assistant.tools.definition import Result, tool


@tool(timeout_seconds=screenshots.CONSENT_SECONDS + 10)
def screen(
    context: Context,
    action: Literal["lock", "screenshot", "brightness", "do_not_disturb"],
    level: int | None = None,
    change: int | None = None,
    on: bool | None = None,
    seconds: float = 0,
) -> Result:
    """Lock the screen, take a screenshot, set the brightness (`level` or `change`, percent), or do not disturb."""
    match action:
        case "lock":
            locking.lock()
            return Result(context.reply("desktop.locked"))
        case "screenshot":
            return _screenshot(context)
        case "brightness":
            return _brightness(context, level, change)
    return _do_not_disturb(context, True if seconds and on is None else on, seconds)


def _screenshot(context: Context) -> Result:
    folder, name = user_folders()["pictures"] / "Screenshots", f"Screenshot {context.now():%Y-%m-%d %H-%M-%S}"
    paths = (folder / f"{name}{f' ({number})' * (number > 1)}.png" for number in itertools.count(1))
    try:
        path = next(path for path in paths if not path.exists())
        screenshots.save_screenshot(path)
    except OSError as error:
        raise AssistantError(context.reply("desktop.cannot_save", folder=folder, reason=error.strerror)) from None
    return Result(context.reply("desktop.screenshot", path=path), {"path": str(path)}, [str(path)])


def _brightness(context: Context, level: int | None, change: int | None) -> Result:
    if level is not None and not 0 <= level <= 100:
        raise AssistantError(context.reply("desktop.brightness_range"))
    before = brightness.read_brightness()
    if is_changing := level is not None or bool(change):
        brightness.set_brightness(max(1, min(100, before + (change or 0) if level is None else level)))
    percent = brightness.read_brightness() if is_changing else before
    return Result(context.reply("desktop.brightness", percent=percent), {"percent": percent}, unchanged=not is_changing)


def _do_not_disturb(context: Context, on: bool | None, seconds: float) -> Result:
    if on is None:
        return Result(context.reply(f"desktop.quiet_{'on' if do_not_disturb.is_on() else 'off'}"), unchanged=True)
    # Only an assistant that keeps running can end it.
    if is_timed := bool(on and seconds and context.will_ring()):
        require_sensible(context, seconds)
    do_not_disturb.turn(on)
    end_quiet_at(context.database, context.now().timestamp() + seconds if is_timed else None)
    if is_timed:
        return Result(context.reply("desktop.quiet_for", length=wording.duration(seconds, context.language)))
    return Result(context.reply("desktop.quiet_until_told" if on else "desktop.quiet_off"))
