"""Numbered events for those who follow them, and the recent ones for those who lost their connection.

Nothing stays here that the database does not keep: what was only overheard, and what is forgotten, is dropped.
"""

import asyncio
import contextlib
import secrets
import time
from collections import deque
from collections.abc import AsyncGenerator
from dataclasses import dataclass

from assistant.errors import AssistantError
from assistant.events import Alert, Delta, Error, Event, Finished, Ignored, Notice, RunEvent, ToolCall
from assistant.store.runs import Runs
from assistant.threads import in_thread

MAX_EVENTS = 2_000
MAX_CHARACTERS = 16_000_000
# For events that belong to no run, and so cannot be checked against the database.
LOOSE_EVENT_SECONDS = 300
_SWEEP_SECONDS = 2


@dataclass(frozen=True)
class Erased(RunEvent):
    """The run was forgotten: take it off the screen."""

    type = "erased"


@dataclass(frozen=True)
class Gap(Event):
    """Events were missed that can no longer be replayed."""

    type = "gap"


@dataclass(frozen=True)
class Entry:
    number: int
    event: Event
    json: str

    @property
    def trace_id(self) -> str:
        return self.event.trace_id if isinstance(self.event, RunEvent) else ""


class Feed:
    def __init__(self, runs: Runs) -> None:
        self._runs = runs
        # Tells this process's numbers from those of one before it.
        self._epoch = secrets.token_hex(4)
        self._count = 0
        self._kept: deque[Entry] = deque()
        self._kept_characters = 0
        self._last_evicted = 0
        self._resting: set[str] = set()
        self._followers: set[asyncio.Queue[Entry]] = set()

    def on_event(self, event: Event) -> None:
        if event.transient:
            return
        self._count += 1
        entry = Entry(self._count, event, event.to_json())
        for queue in tuple(self._followers):
            queue.put_nowait(entry)
            if queue.qsize() > MAX_EVENTS:
                self._followers.remove(queue)
        if isinstance(event, Ignored):
            self._drop({event.trace_id})
        elif isinstance(event, RunEvent | Alert | Notice | Error):
            self._keep(entry)

    def id_of(self, entry: Entry) -> str:
        return f"{self._epoch}-{entry.number}"

    async def follow(self, last_id: str = "") -> AsyncGenerator[list[Entry], None]:
        """All that came after `last_id`, then each event as it comes. It ends for a follower that falls far behind."""
        await self._sweep()
        epoch, _, number = last_id.partition("-")
        after = int(number) if epoch == self._epoch and number.isdecimal() and len(number) < 20 else 0
        missed = [entry for entry in self._kept if entry.number > after]
        if last_id and (epoch != self._epoch or after < self._last_evicted):
            missed.insert(0, Entry(self._last_evicted, Gap(), Gap().to_json()))
        queue: asyncio.Queue[Entry] = asyncio.Queue()
        self._followers.add(queue)
        try:
            yield missed
            del missed  # It may be forgotten while this follower stays.
            while queue in self._followers:
                yield [await queue.get()]
        finally:
            self._followers.discard(queue)

    async def keep_clean(self) -> None:
        """Polls, because another process may do the forgetting."""
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            with contextlib.suppress(AssistantError):
                await self._sweep()

    async def _sweep(self) -> None:
        self._resting &= {entry.trace_id for entry in self._kept}
        resting = set(self._resting)
        gone = resting - await in_thread(self._runs.existing, resting) if resting else set()
        gone &= self._resting
        # A bare "yes" or "stop" was never stored, so its absence is no erasure.
        erased = {each.trace_id for each in self._kept if isinstance(each.event, ToolCall | Delta)} & gone
        self._drop(gone)
        for trace_id in erased:
            self.on_event(Erased(trace_id=trace_id))

    def _keep(self, entry: Entry) -> None:
        # What follows an `Ignored` is the assistant's own stock reply.
        if isinstance(entry.event, Finished) and entry.event.outcome != "ignored":
            self._resting.add(entry.trace_id)
        self._kept.append(entry)
        self._kept_characters += len(entry.json)
        while len(self._kept) > MAX_EVENTS or self._kept_characters > MAX_CHARACTERS:
            evicted = self._kept.popleft()
            self._kept_characters -= len(evicted.json)
            self._last_evicted = evicted.number

    def _drop(self, trace_ids: set[str]) -> None:
        """Drops these runs' words, and loose events past their age. That a run ended is no secret, and stays."""
        oldest = time.time() - LOOSE_EVENT_SECONDS

        def stays(entry: Entry) -> bool:
            if not entry.trace_id:
                return entry.event.time > oldest
            return entry.trace_id not in trace_ids or isinstance(entry.event, Finished | Erased)

        self._resting -= trace_ids
        self._kept = deque(filter(stays, self._kept))
        self._kept_characters = sum(len(entry.json) for entry in self._kept)
