"""The backlight of a built-in screen, through `brightnessctl`."""

from assistant.desktop.programs import linux_desktop, run
from assistant.errors import AssistantError
from assistant.locales import Message

# Without the class, a machine that has no backlight would get one of its keyboard's lights changed.
_BRIGHTNESSCTL = ("brightnessctl", "--class=backlight", "--machine-readable")


def read_brightness() -> int:
    """In percent."""
    linux_desktop("brightness")
    try:
        report = run(*_BRIGHTNESSCTL, "info")
    except AssistantError as error:
        raise AssistantError(Message("desktop.no_backlight", reason=error.args[0])) from None
    _device, _class, _steps, percent, _most_steps = report.split(",")
    return int(percent.removesuffix("%"))


def set_brightness(percent: int) -> None:
    # At step zero many screens go black, and nobody could see to turn them up again.
    run(*_BRIGHTNESSCTL, "--min-value=1", "set", f"{percent}%")
