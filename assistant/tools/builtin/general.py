"""Undo, help and spelling."""

from assistant import wording
from assistant.locales import DEFAULT, Message, word_lists
from assistant.store.journal import undo_last
from assistant.tools.builtin.arguments import tidy
from assistant.tools.builtin.rewriting import undo_rewrite
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound, Result, tool
from assistant.tools.registry import BUILT_IN


@tool
def undo(context: Context) -> Result:
    """Reverse the last change to timers, reminders, events, lists, notes or memories."""
    if undone := undo_rewrite(context):
        return undone
    label = undo_last(context.database)
    if label is None:
        raise NothingFound(context.reply("general.nothing_to_undo"))
    if not isinstance(label, Message):
        return Result(context.reply("general.undone", label=label))
    told = label.in_language(label.values.get("language", context.language))
    return Result(context.reply("general.undone", label=told), {"label": label.key, "values": label.values})


@tool(effect="read")
def help(context: Context) -> Result:
    """What the assistant can do."""
    registry, examples = context.registry, word_lists(context.language, "help") or word_lists(DEFAULT, "help")
    lines = [context.reply("general.help"), *(line for name, line in examples.items() if registry.built_in(name))]
    if others := [each.name for each in registry if registry.origins[each.name] != BUILT_IN]:
        lines.append(context.reply("general.added_tools", names=wording.joined(others, context.language)))
    return Result("\n".join(lines))


@tool(effect="read")
def spell(context: Context, word: str) -> Result:
    """The letters of a word."""
    letters = ", ".join("-".join(each.upper()) for each in tidy(context, word).split())
    return Result(wording.capitalised(context.reply("general.spelled", word=tidy(context, word), letters=letters)))
