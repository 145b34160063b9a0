"""What a tool may use. A tool gets it by having a parameter annotated `Context`."""

import functools
import os
import threading
import time
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Any

from assistant.config import Settings
from assistant.desktop.recent_text import RecentText
from assistant.errors import AssistantError
from assistant.locales import Language, Message, say
from assistant.store.database import Database
from assistant.store.journal import Change, undoable
from assistant.threads import Progress, no_progress
from assistant.tools.definition import Injected, Result
from assistant.tools.registry import Registry

if TYPE_CHECKING:
    from assistant.documents.library import Documents
    from assistant.meetings.transcripts import Place
    from assistant.memory.facts import Memory
    from assistant.speech.transcription.formats import Transcript


def local_now() -> datetime:
    """Now, in the zone that the system is set to at this moment, with its daylight-saving rules."""
    named = os.environ.get("TZ", "")
    try:
        file = Path(named.lstrip(":") if named.lstrip(":").startswith("/") else "/etc/localtime").stat()
        version: object = file.st_ino, file.st_mtime_ns
    except OSError:  # Windows has no such file, so its zone is read again every few seconds.
        version = time.monotonic() // 5
    return datetime.now(_local_zone(named, version))


@functools.lru_cache(maxsize=1)
def _local_zone(*version: object) -> tzinfo:
    import tzlocal

    if hasattr(time, "tzset"):
        time.tzset()
    return tzlocal.reload_localzone()


async def _without_microphone(*_: object) -> Message:
    raise AssistantError(Message("meetings.not_listening"))


async def _without_chat_model() -> bool:
    return False


@dataclass(frozen=True)
class Context(Injected):
    """The settings, stores and language of the running step."""

    settings: Settings
    database: Database
    registry: Registry
    memory: "Memory"
    documents: "Documents"
    # Blocking: call it from a plain function, or through `in_thread`.
    transcribe: Callable[[Path, Progress], "Transcript"]
    # Whether an assistant that stays running will ring timers and reminders.
    will_ring: Callable[[], bool]
    set_dictation: Callable[[bool], Awaitable[None]]
    now: Callable[[], datetime] = local_now
    recent_text: RecentText = field(default_factory=RecentText)
    # Starts or stops taking down a meeting, and returns what to tell the user.
    set_meeting: Callable[[bool, "Place", Language], Awaitable[Message]] = _without_microphone
    has_chat_model: Callable[[], Awaitable[bool]] = _without_chat_model

    # The rest belongs to the step that is running.
    language: Language = "en"
    trace_id: str = ""
    # The result may go to a chat model: one chose the step, or a skill did.
    for_model: bool = False
    # False if the result may go to a chat model, and the request is not about a meeting.
    may_use_meetings: bool = True
    progress: Progress = no_progress
    # Set when the step is canceled or times out; a long blocking tool should look at it and give up.
    canceled: threading.Event = field(default_factory=threading.Event)
    run_step: Callable[[str, dict[str, Any]], Awaitable[Result]] | None = None

    def reply(self, key: str, /, **values: Any) -> str:
        """A reply from `locales/`, in the user's language."""
        return say(self.language, key, **values)

    def tell(self, message: Message) -> str:
        return message.in_language(self.language)

    def undoable(self, label: Message) -> AbstractContextManager[Change]:
        """A change that `undo` reverses, and then describes with this label, in the language of its values."""
        return undoable(self.database, Message(label.key, language=self.language, **label.values), self.trace_id)

    def say(self, en: str, zh: str) -> str:
        """The one of two wordings that is in the user's language, for packs, which have no place in `locales/`."""
        return zh if self.language == "zh" else en

    async def call(self, tool: str, /, **args: Any) -> Result:
        """Runs another tool as a step of this skill. Raises `AssistantError` unless it succeeds.

        After an approval or a crash the skill runs again from its start, and finished steps return their stored
        results. So a skill makes its calls in the same order each time, and changes things only through them.
        """
        assert self.run_step, "only a running step can call tools"
        return await self.run_step(tool, args)

    async def complete(self, prompt: str) -> str:
        """The chat model's reply to a prompt, as a step of this skill."""
        return (await self.call("chat_model", prompt=prompt)).text
