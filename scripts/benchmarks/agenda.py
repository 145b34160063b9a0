"""The processor time that a calendar of ten years takes to read, and the agenda to answer from it."""

import argparse
import asyncio
import os
import random
import statistics
import tempfile
import time
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from assistant.app import Assistant
from assistant.calendars.subscriptions import subscribe
from assistant.config import load_settings
from assistant.events import Finished

WORDS = "budget design hiring launch roadmap security sales support review sync planning retro demo training".split()  # noqa: SIM905


def calendar_text(now: datetime, events_a_day: int) -> str:
    """Nine years back and one ahead, and five endless weekly meetings for each event a day."""
    chance, first = random.Random(0), now.replace(hour=0, minute=0, second=0) - timedelta(days=9 * 365)
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0"]
    days = [day for day in range(3650) for _ in range(events_a_day)]
    for number, day in enumerate([*days, *chance.sample(range(3650), 5 * events_a_day)]):
        start = first + timedelta(days=day, minutes=30 * chance.randrange(16, 36))
        lines += ["BEGIN:VEVENT", f"UID:{number}", f"SUMMARY:{' '.join(chance.sample(WORDS, 3))}", "DURATION:PT30M"]
        lines += [
            f"DTSTART;TZID=Europe/Berlin:{start:%Y%m%dT%H%M%S}",
            "LOCATION:Room 4",
            "DESCRIPTION:" + "x" * 60,
        ]
        lines += ["RRULE:FREQ=WEEKLY"] * (number >= len(days)) + ["END:VEVENT"]
    return "\r\n".join([*lines, "END:VCALENDAR", ""])


def cpu_seconds() -> float:
    """With those of the process that reads the calendar."""
    return time.process_time() + os.times().children_user + os.times().children_system


async def measure(home: Path, events_a_day: int) -> None:
    async with Assistant(replace(load_settings(), home=home)) as assistant:
        now, path = assistant.now(), home / "work.ics"
        path.write_text(calendar_text(now, events_a_day), newline="")
        started = cpu_seconds()
        added = subscribe(assistant.database, str(path), now)
        print(f"{path.stat().st_size / 1e6:.1f} MB, {added.events:,} events: {cpu_seconds() - started:.1f} s")
        outcomes: list[str] = []
        assistant.events.subscribe(
            lambda event: outcomes.append(event.outcome) if isinstance(event, Finished) else None
        )
        questions = {
            "today": {},
            "what is next": {"show": "next"},
            "free at 3": {"show": "free", "at": "15:00"},
            "this week": {"until": f"{now + timedelta(days=6):%Y-%m-%d}"},
            "a day eight years ago": {"day": f"{now.year - 8}-03-04"},
            "a title that is not there": {"query": "the dentist"},
        }
        for name, args in questions.items():
            times = []
            for _ in range(7):
                started = cpu_seconds()
                assistant.run_tool("agenda", args)
                await assistant.idle()
                times.append(1000 * (cpu_seconds() - started))
            print(f"  {name}: first {times[0]:.0f} ms, median {statistics.median(times):.0f} ms")
        assert set(outcomes) == {"done"}, outcomes


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", help="not used")
    parser.add_argument("--events-a-day", type=int, nargs="+", default=[3, 30])
    for count in parser.parse_args().events_a_day:
        with tempfile.TemporaryDirectory() as folder:
            asyncio.run(measure(Path(folder), count))
