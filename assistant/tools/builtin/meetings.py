"""Taking down a meeting, and what can be asked of its transcript."""

from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import Any, Literal

from assistant import wording
from assistant.errors import AssistantError
from assistant.meetings.overview import overview_of
from assistant.meetings.transcripts import (
    FOLDER,
    LONGEST_NAME,
    MeetingFile,
    Place,
    TranscriptLine,
    clock,
    is_speaker,
    meetings_in,
)
from assistant.store.runs import Runs
from assistant.text import printable
from assistant.threads import in_thread
from assistant.tools.builtin.memory import SLOW_SECONDS
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound, Result, Tool, tool

_MOST_QUOTED = 15
_RECENT_RUNS = 5
_LONGEST_ITEM_CHARACTERS = 200
_MINUTES_PACK, _MINUTES_TOOL = "writer", "meeting_minutes"


@tool(timeout_seconds=SLOW_SECONDS)
async def meeting(context: Context, action: Literal["start", "stop"] = "start", place: Place = "auto") -> Result:
    """Start or stop taking down a call or a meeting, with who said what. In a "room", people share the microphone."""
    if action == "start":
        _require_request(context)
    return Result(context.tell(await context.set_meeting(action == "start", place, context.language)))


@tool(effect="read", outside_text=True, timeout_seconds=SLOW_SECONDS)
async def meeting_search(context: Context, topic: str, speaker: str = "") -> Result:
    """Find what was said about a topic in the meetings that were taken down, with the speaker and the time."""
    _require_request(context)
    if found := await in_thread(_said_about, context, topic, speaker):
        return found
    # "We" may also be the user and the assistant.
    if not speaker and context.registry.get("history_search"):
        with suppress(AssistantError):
            return await context.call("history_search", query=topic)
    raise NothingFound(context.reply("meetings.nothing_said", topic=topic))


@tool(outside_text=True, background=True)
async def meeting_summary(context: Context, day: date | None = None) -> Result:
    """Summarise the last meeting that was taken down, or the last of that day."""
    held = await in_thread(_chosen, context, day)
    if not (await context.has_chat_model() and await in_thread(_has_minutes_tool, context)):
        return await in_thread(_overview, context, held)
    try:
        minutes = await context.call(_MINUTES_TOOL, file=str(held.path))
    except AssistantError as error:
        overview = await in_thread(_overview, context, held)
        failure = context.reply("meetings.no_minutes", cause=error.in_language(context.language))
        return replace(overview, text=f"{overview.text}\n{failure}", partial=True)
    offer = [context.reply("meetings.offer_actions")] if minutes.data["actions"] else []
    return replace(minutes, text="\n".join([*minutes.data["summary"], minutes.text, *offer]))


@tool(outside_text=True, background=True)
async def meeting_actions(context: Context) -> Result:
    """Put the actions of the meeting that was just summarised, or else of the last one, on the to-do list."""
    held = await in_thread(_chosen, context, None)
    summary = await in_thread(_summary_just_given, context) or (await context.call("meeting_summary")).data
    if not (items := [text[:_LONGEST_ITEM_CHARACTERS] for text in summary["actions"]]):
        raise NothingFound(context.reply("meetings.no_actions"))
    added = await context.call("list_add", items=items, list=context.reply("meetings.todo_list"))
    return replace(added, sources=[summary.get("transcript", str(held.path))])


@tool
def speaker_rename(context: Context, speaker: str, name: str, day: date | None = None) -> Result:
    """Give a speaker, such as "2", a name in the transcript of the last meeting, or of the last on that day."""
    held, name = _chosen(context, day), wording.capitalised(" ".join(name.split()).strip(" .。"))
    if not 0 < len(name) <= LONGEST_NAME or printable(name) != name or {":", "："} & set(name):
        raise AssistantError(context.reply("meetings.bad_name", limit=LONGEST_NAME))
    speakers = list(dict.fromkeys(line.speaker for line in held.lines()))
    if not (label := next((each for each in speakers if is_speaker(each, speaker)), None)):
        raise NothingFound(context.reply("meetings.no_speaker", speakers=wording.joined(speakers, context.language)))
    held.rename(label, name)
    return Result(context.reply("meetings.renamed", speaker=label, name=name, when=_when(context, held)))


def _require_request(context: Context) -> None:
    if not context.may_use_meetings:
        raise AssistantError(context.reply("meetings.not_asked"))


def _chosen(context: Context, day: date | None) -> MeetingFile:
    _require_request(context)
    for held in meetings_in(context.settings.home):
        if day in (None, held.started.date()) and held.lines():
            return held
    when = day and wording.on_day(day, context.now().date(), context.language)
    raise NothingFound(context.reply("meetings.none_that_day" if day else "meetings.none", day=when))


def _said_about(context: Context, topic: str, speaker: str) -> Result | None:
    if not meetings_in(home := context.settings.home):
        return None
    from assistant.meetings.search import said_about

    context.documents.folders.add(home / FOLDER)
    context.documents.folders.refresh(context.progress)
    found = said_about(context.documents, home, topic, speaker)
    rows, meetings = [], dict.fromkeys(each.meeting for each in found)
    for held in meetings:
        rows.append(context.reply("meetings.in_meeting", when=_when(context, held)))
        rows += [_quoted(context, each.line) for each in found if each.meeting == held]
    return Result("\n".join(rows), sources=[str(each.path) for each in meetings]) if found else None


def _overview(context: Context, held: MeetingFile) -> Result:
    language, seconds = context.language, held.length_seconds()
    overview = overview_of(held.lines(), context.settings.wake_words)
    length = wording.duration(max(seconds, 1) if seconds < 60 else round(seconds / 60) * 60, language)
    shares = wording.joined([f"{name} {share:.0%}" for name, share in overview.shares.items()], language)
    rows = [context.reply("meetings.overview", when=_when(context, held), length=length, shares=shares)]
    for key, lines in (("meetings.actions", overview.actions), ("meetings.dates", overview.dates)):
        rows += [context.reply(key)] if lines else []
        rows += [_quoted(context, line) for line in lines[:_MOST_QUOTED]]
        rows += [context.reply("meetings.more", count=len(lines) - _MOST_QUOTED)] if lines[_MOST_QUOTED:] else []
    actions = [f"{line.speaker}: {line.text}" for line in overview.actions[:_MOST_QUOTED]]
    data = {"transcript": str(held.path), "seconds": seconds, "shares": overview.shares, "actions": actions}
    return Result("\n".join(rows), data, [str(held.path)], unchanged=True)


def _has_minutes_tool(context: Context) -> bool:
    """Unless the user disabled the pack, it serves here even while it is off. Then no decider is offered its tools."""
    from assistant.tools.loading import find_packs

    registry = context.registry
    if _MINUTES_TOOL not in registry.origins and _MINUTES_PACK not in context.settings.disabled_tools:
        for each in vars(find_packs(context.settings)[_MINUTES_PACK].load()).values():
            if isinstance(each, Tool) and each.name not in registry.origins:
                registry.add(replace(each, internal=True, phrases=()), _MINUTES_PACK)
    return registry.get(_MINUTES_TOOL) is not None


def _summary_just_given(context: Context) -> Any:
    runs = Runs(context.database)
    recent = runs.recent(_RECENT_RUNS, conversation=runs.get(context.trace_id).conversation)
    steps = (step for run in recent if run.trace_id != context.trace_id for step in run.steps)
    return next((step.data for step in steps if step.tool == "meeting_summary" and step.status == "success"), None)


def _quoted(context: Context, line: TranscriptLine) -> str:
    return context.reply("meetings.quoted", time=clock(line.seconds), speaker=line.speaker, text=line.text)


def _when(context: Context, held: MeetingFile) -> str:
    now = context.now()
    return wording.moment(held.started.replace(tzinfo=now.tzinfo), now, context.language)
