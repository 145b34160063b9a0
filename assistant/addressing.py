"""Who is being spoken to: each utterance gets a standing, and one table says what that standing allows.

Like the fuse, this is pure. It is told what happened and when, in seconds of audio, and does nothing itself.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from enum import StrEnum
from typing import Any, Protocol

from assistant.config import Mode
from assistant.listening.utterances import Utterance
from assistant.listening.wake import after_wake_word
from assistant.locales import pattern
from assistant.store.runs import Standing
from assistant.text import sentences, spoken_words, words

WINDOW_SECONDS = 8.0
MAX_FOLLOW_UPS = 2
DO_IT_SECONDS = 15.0
TALK_SECONDS = 30.0
# A recogniser may leave out the full stops, and talk that was spoken over has no text. So this much is a sentence.
_SENTENCE_WORDS, _SENTENCE_SECONDS = 25, 10
# Two texts that share this much of their letters are attempts at the same thing.
_SAME_ATTEMPT = 0.55

# What each standing may call, besides all that a weaker one may. A tool with arguments is allowed with those only.
_MAY: dict[Standing, dict[str, dict[str, Sequence[Any]]]] = {
    Standing.OVERHEARD: {"alert_dismiss": {}, "reminder_snooze": {}, "media": {"action": ("pause", "stop")}},
    Standing.ALONE: {
        name: {}
        for name in (
            "timer_start", "timer_change", "timer_pause", "timer_resume", "timer_cancel", "timer_rename",
            "timer_status", "stopwatch", "clock", "calculate", "weather", "volume", "media",
            "reminder_add", "list_add", "list_show", "reminder_list", "agenda",
        )
    },
}  # fmt: skip
# A follow-up cannot reach these either, whatever the run before it did.
_ALWAYS_ADDRESSED = ("remember", "recall", "forget", "look_up", "docs_", "note_", "history_", "clipboard", "meeting")
# The arguments by which a call names the reminder or item that it changes.
_NAMING_ARGUMENTS = ("text", "item", "items", "title")
# A follow-up that brings free text of its own is a fragment, such as "and two lemons". Anything longer is talk.
_FRAGMENT_WORDS = 4
# The built-in tools take a time of day or a date as text, under these names.
_TIME_ARGUMENTS = ("at", "to", "until", "on", "day")


class ToolUse(Protocol):
    """A call or a step."""

    @property
    def tool(self) -> str: ...
    @property
    def args(self) -> Mapping[str, Any]: ...


class Awaited(StrEnum):
    """What the assistant has just said, and so what the next utterance may be."""

    INSTRUCTION = "instruction"  # It heard the wake word alone.
    REPLY = "reply"
    FOLLOW_UP = "follow-up"


@dataclass(frozen=True)
class Situation:
    """`call` names the other program that records the microphone."""

    mode: Mode
    wake_words: Sequence[str] = ()
    call: str = ""
    meeting: bool = False


@dataclass(frozen=True)
class Request:
    """Text for the agent, without its wake word, and how far it may be trusted to be meant for it."""

    text: str
    standing: Standing = Standing.ADDRESSED
    # Why the wake word is needed just now; empty if the speaker seems to be alone.
    needs_wake_word: str = ""
    # The run that a reply or a follow-up refers to.
    after: str = ""
    may_stop_work: bool = True
    # It was heard earlier without the wake word, so a deletion is read back first.
    read_back: bool = False

    @property
    def own_standing(self) -> Standing:
        """Its standing if it turns out to be neither a reply nor a follow-up."""
        if self.standing is Standing.ADDRESSED:
            return self.standing
        return Standing.OVERHEARD if self.needs_wake_word else Standing.ALONE


@dataclass(frozen=True)
class _Window:
    awaited: Awaited
    trace_id: str
    opened_seconds: float
    closes_seconds: float


class Addressing:
    """Remembers the last half minute of the room: the talk in it, and what the assistant said last."""

    def __init__(self) -> None:
        self._window: _Window | None = None
        self._follow_ups = 0
        self._talk: list[Utterance] = []
        self._refused: Utterance | None = None

    def judge(self, utterance: Utterance, situation: Situation) -> Request:
        """Changes nothing, so it may be asked inside the pause. `heard` follows once the fuse has fired."""
        rest = after_wake_word(utterance.text, situation.wake_words)
        text, window = utterance.text if rest is None else rest, self._window_for(utterance)
        if utterance.over_own_voice and rest is None and not utterance.pushed:
            return Request(text, Standing.OVERHEARD, "the assistant was speaking", may_stop_work=False)
        awaited = window.awaited if window else None
        takes_all = (situation.mode == "always" or awaited is Awaited.INSTRUCTION) and not situation.meeting
        if rest is not None or utterance.pushed or takes_all:
            refused = self._refused
            if refused and utterance.started_seconds - refused.ended_seconds <= DO_IT_SECONDS and _is_do_it(text):
                return Request(refused.text, read_back=True)
            return Request(text)
        reason = self.why_wake_word(situation, utterance.started_seconds, text)
        request = Request(text, Standing.OVERHEARD, reason, may_stop_work=situation.mode != "wake")
        takes_follow_ups = not (situation.mode == "wake" or situation.call or situation.meeting)
        if window and awaited is Awaited.REPLY:
            return replace(request, standing=Standing.REPLY, after=window.trace_id)
        if window and takes_follow_ups and self._follow_ups < MAX_FOLLOW_UPS:
            return replace(request, standing=Standing.FOLLOW_UP, after=window.trace_id)
        return replace(request, standing=request.own_standing)

    def why_wake_word(self, situation: Situation, seconds: float, text: str = "") -> str:
        """Empty while the speaker seems to be alone. Earlier attempts at `text` are not held against it."""
        if situation.meeting:
            return "a meeting is being taken down"
        if situation.mode != "open":
            return "" if situation.mode in ("always", "push") else "the mode is wake"
        if situation.call:
            return f"{situation.call} is using the microphone"
        talk: list[Utterance] = []
        for earlier in self._talk:
            is_repeat = earlier.text and _repeats(earlier.text, [text, *(each.text for each in talk)])
            if seconds - earlier.ended_seconds <= TALK_SECONDS and not is_repeat:
                talk.append(earlier)
        return "people are talking" if sum(map(_count_sentences, talk)) > 1 else ""

    @property
    def reply_deadline_seconds(self) -> float:
        """Until when a reply may start, which may be as short as "no"."""
        return self._window.closes_seconds if self._window and self._window.awaited is Awaited.REPLY else -1.0

    def heard(self, request: Request) -> None:
        """An instruction arrived, spoken or not. Only the first one after an answer can refer to it."""
        self._window = None
        self._follow_ups = self._follow_ups + 1 if request.standing is Standing.FOLLOW_UP else 0
        if request.standing is Standing.ADDRESSED:
            self._refused = None

    def awaits_answer(self, trace_id: str, utterance: Utterance) -> None:
        """A correction does not wait for a slow answer, such as the first one in a new home."""
        self.answered(Awaited.FOLLOW_UP, trace_id, utterance.ended_seconds)

    def was_new_request(self) -> None:
        """It came in time for a follow-up but needed none of its rights, so it starts a new row of them."""
        self._follow_ups = 0

    def was_talk(self, utterance: Utterance) -> None:
        recent = [each for each in self._talk if utterance.ended_seconds - each.ended_seconds <= TALK_SECONDS]
        self._talk = recent if utterance.over_own_voice else [*recent, utterance]

    def was_refused(self, utterance: Utterance) -> None:
        """It was a command that its standing did not allow. "Assistant, do it" runs it."""
        self._refused = utterance

    def answered(self, awaited: Awaited, trace_id: str, seconds: float) -> None:
        """The assistant has answered speech, or asked something back."""
        self._window = _Window(awaited, trace_id, seconds, seconds + WINDOW_SECONDS)

    def finished_speaking(self, seconds: float) -> None:
        """The seconds of a window count from the end of the spoken reply."""
        if self._window:
            self._window = replace(self._window, closes_seconds=seconds + WINDOW_SECONDS)

    def _window_for(self, utterance: Utterance) -> _Window | None:
        window = self._window
        if window and utterance.ended_seconds >= window.opened_seconds:
            return window if utterance.started_seconds <= window.closes_seconds else None
        return None


def may_call_users_tool(standing: Standing, *, is_harmless: bool) -> bool:
    """A harmless tool reads or is undoable, and asks no approval. Its name counts for nothing."""
    return standing is Standing.ADDRESSED or (standing is Standing.ALONE and is_harmless)


def may_call(standing: Standing, call: ToolUse) -> bool:
    """Whether a new request may make this call of a built-in tool."""
    if standing is Standing.ADDRESSED:
        return True
    if standing is Standing.ALONE and call.tool in _MAY[standing]:
        return True
    arguments = _MAY[Standing.OVERHEARD].get(call.tool)
    return arguments is not None and all(call.args.get(name) in values for name, values in arguments.items())


def may_follow_up(call: ToolUse, read: Sequence[ToolUse], made: Sequence[ToolUse]) -> bool:
    """Whether the call varies what the last run `read`, or changes what it `made`, and touches nothing else."""
    if call.tool.startswith(_ALWAYS_ADDRESSED):
        return False
    if any(call.tool == earlier.tool for earlier in read):
        return True
    is_kin = [earlier for earlier in made if _family(earlier) == _family(call)]
    if may_call(Standing.ALONE, call):
        return bool(read or made)
    # Of the tools that change things, only those of reminders, events and lists can name what they made.
    if not call.tool.startswith(("reminder_", "event_", "list_")) or call.args.get("all"):
        return False
    return bool(is_kin and _names(call)) and _names(call) <= _names_for(is_kin)


def could_be_any_talk(said: str, calls: Sequence[ToolUse], earlier: Sequence[ToolUse]) -> bool:
    """Almost any sentence reads as one more item or a new name. So new text must be a fragment, and only be added."""
    if any(call.tool.endswith(("_rename", "_edit")) for call in calls):
        return True
    brings_text = any(_names(call) - _names_for(earlier) for call in calls)
    return brings_text and (spoken_words(said) > _FRAGMENT_WORDS or any(map(is_deletion, calls)))


def may_ask_for(argument: str, takes_free_text: bool) -> bool:
    """Whether an unaddressed run may ask for it. Any talk in the room would answer a question for free text."""
    return not takes_free_text or argument in _TIME_ARGUMENTS


def is_deletion(call: ToolUse) -> bool:
    return call.tool == "undo" or call.tool.endswith(("_cancel", "_remove"))


def _family(call: ToolUse) -> str:
    """An event is moved and canceled by the tools of reminders."""
    family = call.tool.partition("_")[0]
    return "reminder" if family == "event" else family


def _names(call: ToolUse) -> set[str]:
    values = [value for name in _NAMING_ARGUMENTS if (value := call.args.get(name))]
    return {str(each).casefold() for value in values for each in (value if isinstance(value, list) else [value])}


def _names_for(earlier: Sequence[ToolUse]) -> set[str]:
    """The names that stand for what these calls touched. "last" is the newest one, which they made."""
    return {"last"}.union(*map(_names, earlier))


def _is_do_it(text: str) -> bool:
    polite = pattern("conversation", "polite")
    return bool(re.fullmatch(rf"(?:{polite} )*{pattern('conversation', 'do_it')}(?: {polite})*", " ".join(words(text))))


def _repeats(text: str, others: Sequence[str]) -> bool:
    said = "".join(words(text[:200]))
    return any(SequenceMatcher(None, said, "".join(words(other[:200]))).ratio() >= _SAME_ATTEMPT for other in others)


def _count_sentences(talk: Utterance) -> int:
    """Within one breath, a word such as "Right." is no sentence of its own."""
    counts = [spoken_words(each) for each in sentences(talk.text)]
    by_time = 1 + int((talk.ended_seconds - talk.started_seconds) // _SENTENCE_SECONDS)
    return max(by_time, sum(1 + int(count // _SENTENCE_WORDS) for count in counts if count > 2))
