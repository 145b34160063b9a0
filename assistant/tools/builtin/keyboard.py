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
        raise AssistantError(
            context.say(
                "The assistant's own window has the focus. Click the window to type into, and say it again.",
                "现在的焦点是助手自己的窗口。请点击要输入的窗口，再说一遍。",
            )
        )
    try:
        typed = typing.type_into(window, text)
    except AssistantError as error:
        raise clipboard.rescued(text, error) from None
    return Result(context.say(f"Typed: {typed}", f"已输入：{typed}"))


@tool
async def dictation(context: Context, on: bool) -> Result:
    """Start or stop typing what the user says into the focused window."""
    await context.set_dictation(on)
    if on:
        return Result(context.say("Dictation is on. 'Stop dictation' ends it.", "听写已开始，说“停止听写”结束。"))
    return Result(context.say("Dictation is off.", "听写已结束。"))
