"""The real application in a room whose talk and clock the test plays. Only the microphone is left out."""

import asyncio

import pytest

from assistant.listening.listener import Listener
from assistant.listening.utterances import FuseFired, SpeechPaused, Utterance
from assistant.routing import Router


class ScriptedListener(Listener):
    """Its clock is set by hand, and it yields what is emitted."""

    seconds = 100.0

    async def _hear(self):
        await asyncio.Future()


@pytest.fixture
async def room(start):
    """`await room(*tools, **settings)` gives a Driver that can `speak`."""
    running = []

    async def enter(*tools, **settings):
        driver = await start(*tools, **settings)
        assistant = driver.assistant
        driver.listener = listener = ScriptedListener(assistant.settings)
        driver.router = router = Router(listener, assistant.runner, assistant.feedback, assistant.events)
        running.append(asyncio.create_task(router.run()))
        await asyncio.sleep(0)

        async def speak(text, after_seconds=60, pushed=False):
            driver.events.clear()
            utterance = Utterance(text, listener.seconds + after_seconds, listener.seconds + after_seconds + 2, pushed)
            listener.seconds = utterance.ended_seconds + 1
            router.route(SpeechPaused(utterance))
            router.route(FuseFired(utterance))
            return await driver.reply()

        driver.speak = speak
        return driver

    yield enter
    for task in running:
        task.cancel()
        await asyncio.wait([task])
