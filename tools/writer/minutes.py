"""Meeting minutes. The model reads one part at a time and quotes; code finds each quote, and so its timestamp."""

from dataclasses import dataclass, field
from pathlib import Path

from assistant import AssistantError, Context, Result, tool
from assistant.meetings.transcripts import is_transcript
from assistant.text import count_tokens
from assistant.threads import in_thread
from assistant.tools.builtin.transcribe import find_recording
from assistant.tools.kit import UnusableReply, complete_as, save_new

from .saving import folder_of, inline, is_blank
from .transcript import SUFFIXES, Part, read_parts

_PROMPT = """Take minutes of this part of a meeting, in its language. Give {"summary": "a sentence or two", \
"decisions": [{"text", "quote"}], "actions": [{"text", "quote", "owner", "date"}]}. A quote is 3 to 12 words copied \
exactly from where it was said. Copy owner and date exactly too, or leave them "". Lists may be empty. Lines that \
start with ">" already have minutes.

"""
# The rest is for the reply, and for the reasons when one is sent back.
_PROMPT_SHARE = 0.5


@dataclass(frozen=True)
class Item:
    text: str
    quote: str
    owner: str | None = None
    date: str | None = None


@dataclass(frozen=True)
class Notes:
    summary: str
    decisions: list[Item]
    actions: list[Item]


@dataclass
class Minutes:
    context: Context
    summary: list[str] = field(default_factory=list)
    # Ordered sets, so that what two overlapping parts both report is listed once.
    decisions: dict[str, None] = field(default_factory=dict)
    actions: dict[str, None] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)
    # The actions again, as items for a to-do list.
    todos: dict[str, None] = field(default_factory=dict)

    def add(self, part: Part, notes: Notes) -> None:
        self.summary.append(f"- [{part.lines[0].place}] {inline(notes.summary)}")
        for item in notes.decisions:
            if place := self._place(part, item):
                self.decisions.setdefault(f"- [{place}] {inline(item.text)}")
        for item in notes.actions:
            if place := self._place(part, item):
                unstated = self.context.say("not stated", "未说明")
                owner, date = (
                    inline(each) if each and part.says(each) else unstated for each in (item.owner, item.date)
                )
                self.actions.setdefault(f"| {place} | {inline(item.text)} | {owner} | {date} |")
                stated = ", ".join(each for each in (item.owner, item.date) if each and part.says(each))
                self.todos.setdefault(f"{item.text} ({stated})" if stated else item.text)

    def sections(self) -> dict[str, str]:
        say = self.context.say
        none = say("None recorded.", "没有记录。")
        header = say("| Time | Action | Owner | Date |", "| 时间 | 事项 | 负责人 | 期限 |") + "\n|---|---|---|---|"
        doubts = ["", say("**To check against the transcript:**", "**请对照原文核实：**"), "", *self.doubts]
        return {
            "summary": "\n".join(self.summary + (doubts if self.doubts else [])),
            "decisions": "\n".join(self.decisions) or none,
            "actions": "\n".join([header, *self.actions]) if self.actions else none,
        }

    def _place(self, part: Part, item: Item) -> str | None:
        if not (place := part.place_of(item.quote)):
            self.doubts.append(f"- {self.context.say('Not found in it: ', '原文中找不到：')}{inline(item.text)}")
        return place


@tool(
    phrases=[
        "(write|make|take) [the] [meeting] minutes (of|for|from) {file:verbatim}",
        "[把|根据]{file}(整理成|写|生成)会议纪要",
    ],
    background=True,
    outside_text=True,
)
async def meeting_minutes(context: Context, file: str) -> Result:
    """Write the minutes of a meeting, given its transcript's path, or its recording's path or name."""
    source = transcript = await in_thread(find_recording, context, file, "")
    if not context.may_use_meetings and is_transcript(str(source.resolve()), context.settings.home):
        raise AssistantError(context.reply("meetings.not_asked"))
    if source.suffix.lower() not in SUFFIXES:
        transcript = Path((await context.call("meeting_transcript", file=str(source))).text)
    try:
        minutes = await _take_minutes(context, transcript)
    except AssistantError as error:
        kept = f" The transcript is in {transcript}: give that next time." if transcript != source else ""
        raise AssistantError(f"{error}{kept}") from None
    title = context.say(f"Minutes of {source.stem}", f"{source.stem} 会议纪要")
    path = (await context.call("writing_save", kind="minutes", title=title, sections=minutes.sections())).text
    decisions, actions, doubts = len(minutes.decisions), len(minutes.actions), len(minutes.doubts)
    text = context.say(
        f"The minutes, with {_counted(decisions, 'decision')} and {_counted(actions, 'action')}, are in {path}.",
        f"会议纪要已保存到 {path}，含 {decisions} 项决定和 {actions} 项待办。",
    )
    if doubts:
        text += context.say(f" They list {_counted(doubts, 'point')} to check.", f"其中 {doubts} 处需要核实。")
    data = {"transcript": str(transcript), "summary": minutes.summary, "actions": list(minutes.todos)}
    return Result(text, data, [path, str(transcript)], partial=bool(doubts))


@tool(internal=True, background=True)
def meeting_transcript(context: Context, file: str) -> str:
    """Transcribe a recording into the writer's folder, and give the transcript's path."""
    folder = folder_of(context)

    def progress(label: str, done: float, total: float) -> None:
        if context.canceled.is_set():
            raise AssistantError("Canceled.")
        context.progress(label, done, total)

    return str(save_new(folder, Path(file).stem, ".srt", context.transcribe(Path(file), progress).render("srt")))


async def _take_minutes(context: Context, transcript: Path) -> Minutes:
    part_tokens = int(context.settings.context_tokens * _PROMPT_SHARE) - count_tokens(_PROMPT)
    parts = await in_thread(read_parts, transcript, part_tokens)
    minutes = Minutes(context)
    for done, part in enumerate(parts):
        context.progress(context.say("Taking minutes", "正在整理纪要"), done, len(parts))
        try:
            minutes.add(part, await _notes_on(context, part))
        except UnusableReply:
            # A model that fails at the start will fail throughout; later, one bad part must not cost the rest.
            if not minutes.summary:
                raise
            span = f"{part.lines[0].place} – {part.lines[-1].place}"
            minutes.doubts.append(context.say(f"- No minutes could be taken of {span}.", f"- {span} 未能整理。"))
    return minutes


async def _notes_on(context: Context, part: Part) -> Notes:
    def faults(notes: Notes) -> list[str]:
        invented = [item.quote for item in notes.decisions + notes.actions if not part.place_of(item.quote)]
        empty = ["The summary is empty."] if is_blank(notes.summary) else []
        return empty + [f"“{quote}” is not 3 or more words of the transcript." for quote in invented]

    notes = await complete_as(context, _PROMPT + part.text, Notes, faults)
    if is_blank(notes.summary):
        raise UnusableReply("The chat model keeps leaving out the summary. Try a more capable one.")
    return notes


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
