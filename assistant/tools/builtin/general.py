"""Undo and help."""

from assistant import wording
from assistant.store.journal import undo_last
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound, Result, tool
from assistant.tools.registry import BUILT_IN

_EXAMPLES = {
    "timer_start": ("Timers: set a pasta timer for ten minutes", "计时器：定一个十分钟的计时器"),
    "reminder_add": ("Reminders and alarms: remind me to call Sam at 1 pm", "提醒和闹钟：明天下午一点提醒我开会"),
    "list_add": ("Lists: add milk to the shopping list", "清单：把牛奶加到购物清单"),
    "note_add": ("Notes: take a note, the meter reads 4821", "笔记：记个笔记，电表读数是4821"),
    "remember": ("Memory: remember that I live in Leeds", "记忆：记住我住在杭州"),
    "docs_search": ("Documents: search my documents for the warranty", "文档：在我的文档里搜索保修"),
    "clock": ("Time: what time is it in Tokyo?", "时间：东京现在几点？"),
    "calculate": ("Sums and units: how many kilometres is 5 miles?", "计算和换算：三斤是多少克？"),
    "weather": ("Weather: will it rain in Paris tomorrow?", "天气：明天上海会下雨吗？"),
    "volume": ("Volume: set the volume to 40", "音量：把音量调到40"),
    "media": ("Music: pause the music", "音乐：暂停音乐"),
    "open": ("Opening things: open Downloads", "打开：打开下载文件夹"),
    "dictation": ("Dictation: start dictation", "听写：开始听写"),
    "transcribe": ("Recordings: transcribe the last recording in Downloads", "录音：转写下载文件夹里最新的录音"),
    "undo": ("Taking a change back: undo", "撤销上一次更改：撤销"),
}


@tool
def undo(context: Context) -> Result:
    """Reverse the last change to timers, reminders, lists, notes or memories."""
    label = undo_last(context.database)
    if label is None:
        raise NothingFound(context.say("There is nothing to undo.", "没有可以撤销的更改。"))
    return Result(context.say(f"Undid this: {label}", f"已撤销这一步：{label}"))


@tool(effect="read")
def help(context: Context) -> Result:
    """What the assistant can do."""
    registry = context.registry
    lines = [context.say("Here is what I can do, and a way to ask for each.", "我能做这些事，每项附一个例句。")]
    lines += [context.say(*example) for name, example in _EXAMPLES.items() if registry.get(name)]
    if others := [each.name for each in registry if registry.origins[each.name] != BUILT_IN]:
        lines.append(context.say("Added tools: ", "另外添加的工具：") + wording.joined(others, context.language))
    return Result("\n".join(lines))
