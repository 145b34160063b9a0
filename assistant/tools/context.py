"""What a tool may use. A tool gets it by having a parameter annotated `Context`."""

import threading
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from assistant.config import Settings
from assistant.locales import Language, say
from assistant.store.database import Database
from assistant.threads import Progress, no_progress

if TYPE_CHECKING:
    from assistant.documents.library import Documents
    from assistant.memory.facts import Memory
    from assistant.speech.transcription.formats import Transcript
    from assistant.tools.definition import Result
    from assistant.tools.registry import Registry


def local_now() -> datetime:
    """Now, in a zone that knows its daylight-saving rules."""
    import tzlocal

    return datetime.now(tzlocal.get_localzone())


@dataclass(frozen=True)
class Context:
    settings: Settings
    database: Database
    registry: "Registry"
    memory: "Memory"
    documents: "Documents"
    # Blocking: call it from a plain function, or through `in_thread`.
    transcribe: Callable[[Path, Progress], "Transcript"]
    # Whether an assistant that stays running will ring timers and reminders.
    will_ring: Callable[[], bool]
    set_dictation: Callable[[bool], Awaitable[None]]
    now: Callable[[], datetime] = local_now

    # The rest belongs to the step that is running.
    language: Language = "en"
    trace_id: str = ""
    # The result may go to a chat model: one chose the step, or a skill did.
    for_model: bool = False
    progress: Progress = no_progress
    # Set when the step is canceled or times out; a long blocking tool should look at it and give up.
    canceled: threading.Event = field(default_factory=threading.Event)
    run_step: Callable[[str, dict[str, Any]], Awaitable["Result"]] | None = None

    def reply(self, key: str, /, **values: Any) -> str:
        """A reply from `locales/`, in the user's language."""
        return say(self.language, key, **values)

    def say(self, en: str, zh: str) -> str:
        """The one of two wordings that is in the user's language, for packs, which have no place in `locales/`."""
        return zh if self.language == "zh" else en

    async def call(self, tool: str, /, **args: Any) -> "Result":
        """Runs another tool as a step of this skill. Raises `AssistantError` unless it succeeds.

        After an approval or a crash the skill runs again from its start, and finished steps return their stored
        results. So a skill makes its calls in the same order each time, and changes things only through them.
        """
        assert self.run_step, "only a running step can call tools"
        return await self.run_step(tool, args)

    async def complete(self, prompt: str) -> str:
        """The chat model's reply to a prompt, as a step of this skill."""
        return (await self.call("chat_model", prompt=prompt)).text
