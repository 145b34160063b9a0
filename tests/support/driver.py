"""A real assistant, with its events collected."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from assistant.app import Assistant
from assistant.config import load_settings


class Driver:
    def __init__(self, assistant):
        self.assistant = assistant
        self.events = []
        assistant.events.subscribe(self.events.append)

    async def say(self, text, source="keyboard"):
        """Returns the answer or the question, if there is one. Earlier events are dropped."""
        self.events.clear()
        self.trace_id = self.assistant.submit(text, source)
        return await self.reply()

    async def reply(self):
        await self.assistant.idle()
        return next((each.text for each in reversed(self.events) if each.type in ("answer", "question")), None)

    async def until(self, kind):
        await eventually(lambda: self.all(kind))
        return self.all(kind)[-1]

    def all(self, kind):
        return [each for each in self.events if each.type == kind]

    @property
    def results(self):
        return [(each.tool, each.status) for each in self.all("tool_result")]

    @property
    def outcome(self):
        return self.all("finished")[-1].outcome


async def eventually(condition):
    while not condition():  # noqa: ASYNC110 - the conditions are other threads' and servers' state
        await asyncio.sleep(0.005)


@pytest.fixture
async def start(home, midday):
    """`await start(*tools, **settings)` gives a Driver. Starting again is a restart with the same home."""
    async with AsyncExitStack() as stack:

        async def start_one(*tools, **settings):
            assistant = Assistant(load_settings(settings))
            for each in tools:
                assistant.registry.add(each, "test")
            driver = Driver(assistant)
            await stack.enter_async_context(assistant)
            return driver

        yield start_one
