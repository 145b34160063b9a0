"""Reading and writing the clipboard, and giving its text to another tool."""

from typing import Any, Literal

from assistant.desktop import clipboard as desktop_clipboard
from assistant.desktop.programs import desktop_kind, no_screen
from assistant.errors import AssistantError
from assistant.locales import Message
from assistant.store.runs import Runs
from assistant.threads import in_thread
from assistant.tools.context import Context
from assistant.tools.definition import NeedsAnswer, NothingFound, Result, tool

PLACEHOLDER = "{clipboard}"
MAX_USED_CHARACTERS = 100_000
MAX_READ_CHARACTERS = 4_000

_RECENT_RUNS = 10
_MAY_TAKE_IT = (
    "note_add", "note_append", "list_add", "reminder_add", "event_add", "remember", "web_search", "open", "type_text",
    "calculate", "docs_search", "file_find", "transcribe",
)  # fmt: skip


def _why_a_model_must_ask(args: dict[str, Any]) -> str:
    return Message("desktop.clipboard_for_model") if args.get("action") in (None, "read", "use") else ""


@tool(outside_text=True, model_approval=_why_a_model_must_ask)
async def clipboard(
    context: Context,
    action: Literal["read", "copy", "copy_answer", "clear", "use"] = "read",
    text: str = "",
    tool: str = "",
    args: dict[str, Any] | None = None,
) -> Result:
    """Read the clipboard, copy `text` or the last answer, or use it: run `tool` with "{clipboard}" in `args`."""
    if action in ("read", "use"):
        if not (text := await in_thread(desktop_clipboard.paste)).strip():
            raise NothingFound(context.reply("desktop.clipboard_empty"))
        return await _use(context, text, tool, args or {}) if action == "use" else _read(context, text)
    if action == "copy_answer":
        text = await in_thread(_last_answer, context)
    elif action == "copy" and not text:
        raise NeedsAnswer(context.reply("desktop.copy_what"), "text")
    if not await in_thread(desktop_clipboard.copy, "" if action == "clear" else text):
        raise AssistantError(context.reply("desktop.not_copied")) if desktop_kind() else no_screen()
    return Result(context.reply("desktop.clipboard_cleared" if action == "clear" else "desktop.copied"))


def _read(context: Context, text: str) -> Result:
    shown = context.reply("desktop.clipboard", text=text[:MAX_READ_CHARACTERS])
    if more := len(text[MAX_READ_CHARACTERS:]):
        shown += context.reply("desktop.clipboard_more", more=more)
    return Result(shown, unchanged=True)


async def _use(context: Context, text: str, tool: str, args: dict[str, Any]) -> Result:
    def filled(value: Any) -> Any:
        if isinstance(value, list):
            # A list takes each line as an item.
            lines = [line.strip() for line in text.splitlines() if line.strip()]
            return [item for each in value for item in (lines if each == PLACEHOLDER else [each])]
        return text.strip("\n") if value == PLACEHOLDER else value

    if tool not in _MAY_TAKE_IT or (given := {name: filled(value) for name, value in args.items()}) == args:
        raise AssistantError(context.reply("desktop.cannot_use_clipboard", tools=", ".join(_MAY_TAKE_IT)))
    if len(text) > MAX_USED_CHARACTERS:
        raise AssistantError(context.reply("desktop.clipboard_too_long", limit=MAX_USED_CHARACTERS))
    return await context.call(tool, **given)


def _last_answer(context: Context) -> str:
    """Of this conversation, so that "copy that" never hands out something from hours ago."""
    runs = Runs(context.database)
    conversation = runs.get(context.trace_id).conversation
    for run in runs.recent(_RECENT_RUNS, conversation=conversation):
        is_about_copying = any(step.tool == "clipboard" for step in run.steps)
        if run.answer and run.outcome in ("done", "partial") and not is_about_copying:
            return run.answer
    raise NothingFound(context.reply("desktop.no_answer_to_copy"))
