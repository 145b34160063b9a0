"""A call without a sound server: the microphone is a recording, and the system's sound keeps to its clock."""

import asyncio
import math
from contextlib import contextmanager
from dataclasses import replace
from unittest import mock

import numpy as np

from assistant.listening.blocks import AudioBlock
from assistant.meetings import session

RATE = 16_000


@contextmanager
def system_playing(samples, *, stalls_at=math.inf, system_loses=0, microphone_loses=0, microphone_waits=0):
    """Meetings are calls in which the system plays `samples`, with the faults of a busy machine.

    The system's sound `stalls_at` that second, until a command has been waiting for it. After its first second, a
    source loses that many seconds, or the microphone `waits` that long and stays as far behind.
    """
    takers = []

    async def follow(take, _on_break):
        takers.append(take)
        await asyncio.Future()

    class Call(session.MeetingSession):
        def __init__(self, listener, emit, writer, *_):
            super().__init__(listener, emit, writer, "call", True)
            self.fed = self.due = 0
            self.backlog = []
            self.stall = stalls_at * RATE

        def feed(self):
            start, self.fed = self.fed, min(self.due, self.stall)
            if takers and self.fed > start and not RATE < start <= (1 + system_loses) * RATE:
                block = samples[start : self.fed]
                takers[-1](np.pad(block, (0, self.fed - start - len(block))).astype(np.float32))

        def resume(self):
            self.stall = math.inf
            self.feed()

        async def hear(self, audio):
            if isinstance(audio, AudioBlock):
                self.due = max(self.due, round(audio.ended_seconds * RATE))
                self.feed()
                if audio.ended_seconds > 1 and microphone_waits:
                    self.backlog.append(audio.samples)
                    is_due = audio.ended_seconds > 1 + microphone_waits
                    audio = replace(audio, samples=self.backlog.pop(0) if is_due else audio.samples[:0])
                if 1 < audio.ended_seconds <= 1 + microphone_loses:
                    return replace(audio, samples=audio.samples[:0])
            return await super().hear(audio)

        async def is_from_user(self, utterance):
            # The recording's clock stands still meanwhile, and a real system's sound would not.
            self.due += round(system_loses * RATE)
            asyncio.get_running_loop().call_later(0.05 * (self.stall < math.inf or system_loses > 0), self.resume)
            return await super().is_from_user(utterance)

    with mock.patch.object(session, "follow_system_sound", follow), mock.patch.object(session, "MeetingSession", Call):
        yield
