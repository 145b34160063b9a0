"""Plays conversations to the application, for a reader to judge: python scripts/benchmarks/conversations.py FILE

In the file, `> 2030-05-17T09:30 Europe/London` starts a conversation in an empty home, `+ 20` lets minutes pass, and
any other line is a turn: what is said, ` | `, and what should happen. The desktop and the weather are stand-ins.
"""

import argparse
import asyncio
import functools
import json
import os
import tempfile
import time
from collections.abc import AsyncIterator, Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from assistant.app import Assistant
from assistant.config import load_settings
from assistant.events import Event
from assistant.service.alerts import Alerts
from assistant.tools.definition import Result, Tool

OUTSIDE_TOOLS = (
    "clipboard", "dictation", "dictation_repeat", "event_join", "file_find", "media", "meeting", "microphone", "open",
    "screen", "selection_rewrite", "shell", "system_status", "transcribe", "type_text", "volume", "weather",
    "web_search", "window",
)  # fmt: skip
SECONDS_A_TURN = 10


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    for path in parser.parse_args().files:
        number = 0
        for start, lines in conversations(path):
            async for turn in played(start, lines):
                number += 1
                print(json.dumps({"id": f"{path.stem}.{number}"} | turn, ensure_ascii=False), flush=True)


def conversations(path: Path) -> Iterator[tuple[datetime, list[str]]]:
    for block in f"\n{path.read_text(encoding='utf-8')}".split("\n> ")[1:]:
        heading, *lines = block.splitlines()
        moment, zone = heading.split()
        yield datetime.fromisoformat(moment).replace(tzinfo=ZoneInfo(zone)), list(filter(str.strip, lines))


async def played(now: datetime, lines: list[str]) -> AsyncIterator[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(ASSISTANT_HOME=home, ASSISTANT_LLM_URL="off", TZ=str(now.tzinfo))
        time.tzset()
        events: list[Event] = []
        async with Assistant(load_settings(), lambda: now) as assistant:
            assistant.events.subscribe(events.append)
            alerts = Alerts(assistant.schedule, assistant.events, assistant.now)
            for name in OUTSIDE_TOOLS:
                stand_in(assistant.registry[name])
            for line in lines:
                if line.startswith("+ "):
                    now += timedelta(minutes=float(line[2:]))
                    continue
                now += timedelta(seconds=SECONDS_A_TURN)
                said, _, expected = line.partition(" | ")
                events.clear()
                await alerts.check()
                assistant.submit(said, "keyboard")
                await assistant.idle()
                yield {"now": f"{now:%a %Y-%m-%d %H:%M}", "said": said, "expected": expected} | outcome(events)


def stand_in(tool: Tool) -> None:
    """The tool keeps its arguments and does nothing, so a turn is judged by its call."""

    @functools.wraps(tool.function)
    def nothing(*_: object, **__: object) -> Result:
        return Result("(stand-in)")

    tool.function, tool.prepare = nothing, None


def outcome(events: list[Any]) -> dict[str, Any]:
    calls = [f"{each.tool} {json.dumps(each.args, ensure_ascii=False)}" for each in events if each.type == "tool_call"]
    told = [each.text for each in events if each.type in ("alert", "answer", "question", "error")]
    told += ["(waits for approval)" for each in events if each.type == "approval"]
    return {"calls": calls, "answer": " / ".join(told)}


if __name__ == "__main__":
    asyncio.run(main())
