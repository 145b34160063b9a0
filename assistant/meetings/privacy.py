"""What counts as a request about a meeting, and which runs quote one. Only such a request lets a chat model see it."""

import re
from contextlib import suppress
from pathlib import Path

from assistant.errors import AssistantError
from assistant.locales import pattern
from assistant.meetings.transcripts import is_transcript, meetings_in
from assistant.store.runs import Run
from assistant.text import words

_RECENT_MEETINGS = 20


def quoted_transcripts(run: Run, home: Path) -> list[str]:
    return [source for step in run.steps for source in step.sources if is_transcript(source, home)]


def is_repetition(run: Run) -> bool:
    """A request to repeat gives the last answer without its sources, so it may quote anything."""
    return run.decider == "commands" and run.outcome == "done" and not run.steps


def is_about_meeting(run: Run, home: Path) -> bool:
    """It is a command for meetings, names a meeting, or asks what was said by someone who spoke in one.

    Only the user's own words count, never what a chat model chose.
    """
    if run.decider != "chat" and any(step.tool.startswith("meeting_") and not step.parent for step in run.steps):
        return True
    said = " ".join(words(run.text))
    if re.search(pattern("meetings", "mentions"), said):
        return True
    if not re.search(pattern("meetings", "reports_speech"), said):
        return False
    speakers: set[str] = set()
    for meeting in meetings_in(home)[:_RECENT_MEETINGS]:
        with suppress(AssistantError):
            speakers.update(line.speaker for line in meeting.lines())
    names = {" ".join(words(each)) for each in speakers if not re.fullmatch(pattern("meetings", "me"), each.casefold())}
    return any(f" {name} " in f" {said} " for name in names)
