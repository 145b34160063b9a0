"""Numbered events for those who follow them, and the recent ones for those who lost their connection.

Nothing stays here that the database does not keep: what was only overheard, and what is forgotten, is dropped.
"""

import asyncio
import contextlib
import secrets
import time
from collections import deque
from collections.abc import AsyncGenerator, Iterable
from dataclasses import dataclass

from assistant.api.history import events_after_verdict, latest_events
from assistant.errors import AssistantError
from assistant.events import Alert, Approval, Error, Event, Finished, Ignored, Notice, Resumed, RunEvent, ToolResult
from assistant.store.runs import Runs
from assistant.threads import in_thread
from assistant.tools.registry import Registry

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
class EventsMissed(Event):
    """Events were missed that can no longer be replayed."""

    type = "gap"


@dataclass(frozen=True)
class NumberedEvent:
    number: int
    event: Event
    json: str

    @property
    def trace_id(self) -> str:
        return self.event.trace_id if isinstance(self.event, RunEvent) else ""


class Feed:
    """Hands events to the API's followers, and keeps the recent ones in step with the database."""

    def __init__(self, runs: Runs, registry: Registry) -> None:
        self._runs = runs
        self._registry = registry
        # Tells this process's numbers from those of one before it.
        self._epoch = secrets.token_hex(4)
        self._count = 0
        self._kept: deque[NumberedEvent] = deque()
        self._kept_characters = 0
        self._last_evicted = 0
        # The runs that have ended or wait, and the latest runs that are known to have been stored.
        self._resting: set[str] = set()
        self._stored: dict[str, None] = {}
        # The run of each step that followers take to be waiting for approval.
        self._waiting: dict[str, str] = {}
        self._has_finished = asyncio.Event()
        self._followers: set[asyncio.Queue[NumberedEvent]] = set()

    def on_event(self, event: Event) -> None:
        if event.transient:
            return
        self._count += 1
        entry = NumberedEvent(self._count, event, event.to_json())
        for queue in tuple(self._followers):
            queue.put_nowait(entry)
            if queue.qsize() > MAX_EVENTS:
                self._followers.remove(queue)
        if isinstance(event, Ignored):
            self._drop({event.trace_id})
        elif isinstance(event, RunEvent | Alert | Notice | Error):
            self._keep(entry)

    def id_of(self, entry: NumberedEvent) -> str:
        return f"{self._epoch}-{entry.number}"

    async def follow(self, last_id: str = "") -> AsyncGenerator[list[NumberedEvent], None]:
        """All that came after `last_id`, then each event as it comes. It ends for a follower that falls far behind."""
        await self._sweep()
        epoch, _, number = last_id.partition("-")
        after = int(number) if epoch == self._epoch and number.isdecimal() and len(number) < 20 else 0
        missed = [entry for entry in self._kept if entry.number > after]
        if last_id and (epoch != self._epoch or after < self._last_evicted):
            missed.insert(0, NumberedEvent(self._last_evicted, EventsMissed(), EventsMissed().to_json()))
        queue: asyncio.Queue[NumberedEvent] = asyncio.Queue()
        self._followers.add(queue)
        try:
            yield missed
            del missed  # It may be forgotten while this follower stays.
            while queue in self._followers:
                yield [await queue.get()]
        finally:
            self._followers.discard(queue)

    async def history(self) -> list[RunEvent]:
        """The latest stored runs. Followers are told from now on if one of them is erased, or goes on elsewhere."""
        events = await in_thread(latest_events, self._runs, self._registry)
        self._note_stored(event.trace_id for event in events)
        self._waiting |= {event.id: event.trace_id for event in events if isinstance(event, Approval)}
        return events

    async def follow_database(self) -> None:
        """Polls, because another process may erase a run or answer its approval."""
        while True:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._has_finished.wait(), _SWEEP_SECONDS)
            self._has_finished.clear()
            with contextlib.suppress(AssistantError):
                await self._sweep()
                await self._catch_up()

    async def _sweep(self) -> None:
        self._resting &= {entry.trace_id for entry in self._kept}
        watched = self._resting | self._stored.keys()
        gone = watched - await in_thread(self._runs.existing, watched) if watched else set()
        self._note_stored(watched - gone)
        # A bare "yes" or "stop" was never stored, so its absence is no erasure.
        erased = gone & self._stored.keys()
        self._drop(gone)
        for trace_id in erased:
            del self._stored[trace_id]
            self.on_event(Erased(trace_id=trace_id))

    async def _catch_up(self) -> None:
        for step_id, trace_id in tuple(self._waiting.items()):
            events = await in_thread(events_after_verdict, self._runs, self._registry, trace_id, step_id)
            for event in events if step_id in self._waiting else ():
                self.on_event(event)

    def _note_stored(self, trace_ids: Iterable[str]) -> None:
        self._stored = dict.fromkeys([*(self._stored | dict.fromkeys(trace_ids))][-MAX_EVENTS:])

    def _keep(self, entry: NumberedEvent) -> None:
        match event := entry.event:
            # What follows an `Ignored` is the assistant's own stock reply.
            case Finished() if event.outcome != "ignored":
                self._resting.add(event.trace_id)
                self._has_finished.set()
            case Approval():
                self._note_stored([event.trace_id])
                self._waiting[event.id] = event.trace_id
            case Resumed() | ToolResult():
                self._waiting.pop(event.id, None)
        self._kept.append(entry)
        self._kept_characters += len(entry.json)
        while len(self._kept) > MAX_EVENTS or self._kept_characters > MAX_CHARACTERS:
            evicted = self._kept.popleft()
            self._kept_characters -= len(evicted.json)
            self._last_evicted = evicted.number

    def _drop(self, trace_ids: set[str]) -> None:
        """Drops these runs' words, and loose events past their age. That a run ended is no secret, and stays."""
        oldest = time.time() - LOOSE_EVENT_SECONDS

        def stays(entry: NumberedEvent) -> bool:
            if not entry.trace_id:
                return entry.event.time > oldest
            return entry.trace_id not in trace_ids or isinstance(entry.event, Finished | Erased)

        self._resting -= trace_ids
        self._waiting = {step: run for step, run in self._waiting.items() if run not in trace_ids}
        self._kept = deque(filter(stays, self._kept))
        self._kept_characters = sum(len(entry.json) for entry in self._kept)
