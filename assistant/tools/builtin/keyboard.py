"""Typing into the focused window."""

from assistant.errors import AssistantError
from assistant.tools.builtin.arguments import tidy
from assistant.tools.context import Context
from assistant.tools.definition import Result, tool

MAX_TYPED_CHARACTERS = 2000


@tool(timeout_seconds=120)
def type_text(context: Context, text: str) -> Result:
    """Type text into the focused window."""
    from assistant.desktop import clipboard, focus, typing

    tidy(context, text, MAX_TYPED_CHARACTERS)
    window = focus.focused_window()
    if focus.is_own(window):
        raise AssistantError(context.reply("desktop.own_window"))
    try:
        typed = typing.type_into(window, text, context.settings.insert_by)
    except AssistantError as error:
        raise clipboard.rescued(text, error) from None
    return Result(context.reply("desktop.typed", text=typed))


@tool
async def dictation(context: Context, on: bool) -> Result:
    """Start or stop typing what the user says into the focused window."""
    await context.set_dictation(on)
    return Result(context.reply("desktop.dictation_on" if on else "desktop.dictation_off"))
