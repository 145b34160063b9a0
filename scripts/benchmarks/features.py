"""The processor time of calendars, to-dos, documents and backups through each interface, as usual and at ten times."""

import itertools
import os
import random
import sqlite3
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from pathlib import Path

import psutil
from command_line import cpu_seconds, fill
from listening_rig import table
from screen import ASSISTANT, running

from assistant.store.database import Database
from support.extending import served

EVENTS_A_DAY, OPEN_TODOS, DONE_TODOS, TRANSCRIPTS = 3, 30, 300, 20
REPEATS = 5
REQUESTS = [
    "what's on my agenda today",
    "what's on my calendar this week",
    "am I free at 3 pm tomorrow",
    "add call supplier {number} to my to-do list",
    "mark call supplier {number} as done",
    "what's on my to-do list",
    "at what pressure does valve 3 open?",
]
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


def furnish(home: Path, scale: int) -> None:
    fill(home, scale)
    with closing(Database(home / "assistant.db")) as database, database.write() as connection:
        connection.execute("INSERT INTO lists (id, name, used_at) VALUES (1, 'to-do', 0)")
        for number in range((OPEN_TODOS + DONE_TODOS) * scale):
            text = f"{' '.join(random.Random(number).sample(WORDS, 3))} {number}"
            done_at = number if number >= OPEN_TODOS * scale else None
            connection.execute("INSERT INTO list_items (list_id, text, done_at) VALUES (1, ?, ?)", [text, done_at])
    (home / "kept").mkdir()
    for number in range(TRANSCRIPTS * scale):
        (home / "kept" / f"{number}.md").write_text(" ".join(random.Random(number).choices(WORDS, k=9000)))


def commands(home: Path, folder: Path, scale: int) -> dict[str, float]:
    """What only the command line offers."""
    path, backup = folder / "work.ics", str(folder / "backup.zip")
    text = calendar_text(datetime.now(), EVENTS_A_DAY * scale)
    path.write_text(text, newline="")
    seconds = {"`calendar add`": cpu_seconds(home, "calendar", "add", str(path))}
    path.write_text(text.replace("Room 4", "Room 5", 1), newline="")
    seconds["`calendar refresh`, one event changed"] = cpu_seconds(home, "calendar", "refresh")
    seconds["`calendar list`"] = cpu_seconds(home, "calendar", "list")
    seconds["`backup`"] = cpu_seconds(home, "backup", backup)
    seconds["`restore`"] = cpu_seconds(folder / "restored", "restore", backup)
    sizes = (f"{each.name} {each.stat().st_size / 1e6:.1f} MB" for each in (path, home / "assistant.db", Path(backup)))
    print(f"At {scale}x:", ", ".join(sizes), flush=True)
    return seconds


def outcomes(home: Path) -> list[str]:
    with closing(sqlite3.connect(home / "assistant.db")) as connection:
        return [outcome for (outcome,) in connection.execute("SELECT outcome FROM runs WHERE source != 'voice'")]


# Sends a request, and returns the processor time that it took.
Interface = Callable[[str], float]


def timing(process: psutil.Process, send: Callable[[str], object]) -> Interface:
    def ask(text: str) -> float:
        before = sum(process.cpu_times()[:2])
        send(text)
        return sum(process.cpu_times()[:2]) - before

    return ask


@contextmanager
def command_line(home: Path) -> Iterator[Interface]:
    yield lambda text: cpu_seconds(home, "ask", text)


@contextmanager
def screen(home: Path) -> Iterator[Interface]:
    def send(text: str) -> None:
        before = len(outcomes(home))
        terminal.rest(0.05, f"\x1b[200~{text}\x1b[201~\r")
        while outcomes(home)[before:] in ([], ["running"]):
            terminal.rest(0.05)
        terminal.rest(0.2)

    with running(*ASSISTANT, "--no-mic", ASSISTANT_HOME=str(home)) as terminal:
        terminal.until("ype an instruction")
        while terminal.cpu_share(2) > 0.05:  # It is still loading models.
            pass
        yield timing(terminal.process, send)


@contextmanager
def api(home: Path) -> Iterator[Interface]:
    with served(env=os.environ | {"ASSISTANT_HOME": str(home), "ASSISTANT_LLM_URL": "off"}) as server:
        process = psutil.Process(server.process.pid)
        while process.cpu_percent(2) > 5:
            pass
        yield timing(process, lambda text: server.client.post("/v1/instructions", json={"text": text, "wait": True}))


def requests(home: Path) -> list[list[float]]:
    """A column for each interface. The system counts in hundredths of a second, so the figures are means."""
    columns, numbers = [], itertools.count(90_000)
    for interface, rounds in ((command_line, 1), (screen, REPEATS), (api, REPEATS)):
        with interface(home) as ask:
            times = [
                [ask(text.format(number=number)) for text in REQUESTS]
                for number in itertools.islice(numbers, 1 + rounds)
            ]
        columns.append([sum(each) / rounds for each in zip(*times[1:], strict=True)])
    assert set(outcomes(home)) == {"done"}, outcomes(home)
    return columns


def main(scales: list[int]) -> None:
    own, asked = [], []
    for scale in scales:
        with tempfile.TemporaryDirectory() as folder:
            (home := Path(folder, "home")).mkdir()
            furnish(home, scale)
            own.append(commands(home, Path(folder), scale))
            asked.append(requests(home))
    rows = ([name, *(f"{each[name]:.2f} s" for each in own)] for name in own[0])
    table(["", *(f"{scale}x" for scale in scales)], rows)
    rows = (
        [text, *(" / ".join(f"{1000 * each[column][row]:.0f}" for each in asked) for column in range(3))]
        for row, text in enumerate(REQUESTS)
    )
    table(["ms", "`assistant ask`", "The screen", "The API"], rows)


if __name__ == "__main__":
    main([int(each) for each in sys.argv[2:]] or [1, 10])
