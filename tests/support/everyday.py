"""The built-in tools on a real database, with a clock that the test moves."""

import asyncio
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from assistant.memory.facts import Memory
from assistant.service.alerts import alert_text
from assistant.store.schedule import Schedule
from assistant.tools.context import Context
from assistant.tools.loading import load_registry

BERLIN = ZoneInfo("Europe/Berlin")


class Tools:
    """`tools.timer_start(seconds=5)` is the answer's text. The clock starts on a Monday."""

    def __init__(self, settings, database):
        self.now = datetime(2030, 3, 4, 10, 0, tzinfo=BERLIN)
        self.context = Context(
            settings,
            database,
            load_registry(settings, print),
            Memory(database),
            documents=None,
            transcribe=None,
            will_ring=lambda: True,
            set_dictation=None,
            now=lambda: self.now,
        )

    def result(self, tool_name, /, **args):
        tool = self.context.registry[tool_name]
        return asyncio.run(tool.invoke(tool.function, self.context, args))

    def __getattr__(self, tool_name):
        return lambda **args: self.result(tool_name, **args).text

    def change(self, **fields):
        self.context = replace(self.context, **fields)
        return self

    def configure(self, **settings):
        return self.change(settings=replace(self.context.settings, **settings))

    def wait(self, seconds):
        self.now = datetime.fromtimestamp(self.now.timestamp() + seconds, self.now.tzinfo)

    def alerts(self):
        return [alert_text(due, self.now) for due in Schedule(self.context.database).claim_due(self.now)]
