"""Typing into the focused window."""

from assistant.errors import AssistantError
from assistant.tools.builtin.arguments import tidy
from assistant.tools.context import Context
from assistant.tools.definition import Result, tool

MAX_TYPED_CHARACTERS = 2000


@tool(timeout_seconds=120)
def type_text(context: Context, text: str) -> Result:
    """Type text into the focused window."""
    tidy(context, text, MAX_TYPED_CHARACTERS)
    return Result(context.reply("desktop.typed", text=_put(context, text)))


@tool(timeout_seconds=120)
def dictation_repeat(context: Context) -> Result:
    """Type the last dictation again, into the focused window."""
    if not context.recent_text.dictated:
        raise AssistantError(context.reply("dictation.nothing_to_repeat"))
    _put(context, context.recent_text.dictated, is_private=True)
    return Result(context.reply("dictation.repeated"))


@tool
async def dictation(context: Context, on: bool) -> Result:
    """Start or stop typing what the user says into the focused window."""
    await context.set_dictation(on)
    return Result(context.reply("desktop.dictation_on" if on else "desktop.dictation_off"))


def _put(context: Context, text: str, *, is_private: bool = False) -> str:
    from assistant.desktop import clipboard, focus, typing

    window = focus.focused_window()
    if focus.is_own(window):
        raise AssistantError(context.reply("desktop.own_window"))
    try:
        return typing.type_into(window, text, context.settings.insert_by)
    except AssistantError as error:
        raise clipboard.rescued(text, error, quote=not is_private) from None
