"""A long day, a loaded machine and a talkative room: python scripts/benchmarks/endurance.py DATA_FOLDER [PART...]"""

import itertools
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from listening_rig import SAMPLE_RATE, clips, hiss, listening, silence, table, write_wav

from support.chat_server import ChatServer
from support.rigs import spoken

HOURS = 8
ROUND_SECONDS = 120
COMMANDS = {
    "What time is it?": "clock",
    "Add bread to my shopping list.": "list_add",
    "What is twelve times seven?": "calculate",
    "Set a timer for ten hours.": "timer_start",
    "Cancel the timer.": "timer_cancel",
}
ROUNDS = HOURS * 3600 // ROUND_SECONDS


def day(data: Path, rounds: int):
    """Each round has a noise, a quiet stretch and a command; every fourth has somebody talking too."""
    noises, talks = clips(data / "noise"), clips(data / "read-en")
    for number, command in zip(range(rounds), itertools.cycle(COMMANDS)):
        talk = talks[number // 4 % len(talks)].samples if number % 4 == 0 else silence(0)
        room = hiss(ROUND_SECONDS, seed=number)
        for at_seconds, sound in ((5, noises[number % len(noises)].samples), (30, talk), (100, spoken(command) / 2)):
            room[at_seconds * SAMPLE_RATE :][: len(sound)] += sound
        yield room


def hours(data: Path) -> None:
    rows, tools = [], []
    with tempfile.TemporaryDirectory() as folder:
        audio = write_wav(Path(folder, "day.wav"), day(data, ROUNDS))
        with listening("--audio", audio, "--fast") as (process, events):
            for event in events:
                if event["type"] == "tool_call":
                    tools.append(event["tool"])
                    # Just before the hour, since the process leaves after the last command.
                    if (len(tools) + 1) % (ROUNDS // HOURS) == 0:
                        memory = f"{process.memory_info().rss / 2**20:.0f} MiB"
                        rows.append([len(rows) + 1, memory, process.num_threads(), process.num_fds()])
    table(["Hour", "Memory", "Threads", "Open files"], rows)
    said = Counter(itertools.islice(itertools.cycle(COMMANDS.values()), ROUNDS))
    table(
        ["Commands", "Lost", "Other calls"],
        [[ROUNDS, (said - Counter(tools)).total(), (Counter(tools) - said).total()]],
    )


def load(data: Path) -> None:
    def decisions(*options: object) -> list[tuple]:
        with listening("--audio", audio, *options) as (_, events):
            kept = (event for event in events if event["type"] in ("instruction", "held", "ignored", "tool_call"))
            return [(event["type"], event.get("text"), event.get("tool")) for event in kept]

    speeches = [*clips(data / "spoken-commands")[:10], *clips(data / "hesitant")[3:6]]
    with tempfile.TemporaryDirectory() as folder:
        audio = write_wav(Path(folder, "all.wav"), (part for clip in speeches for part in (clip.samples, silence(0.5))))
        unpaced = decisions("--fast")
        burners = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(os.cpu_count() or 1)]
        try:
            loaded = decisions()
        finally:
            for burner in burners:
                burner.kill()
                burner.wait()
    table(["Decisions with `--fast`", "The same when paced under full load"], [[len(unpaced), unpaced == loaded]])


def overheard(data: Path) -> None:
    def row(name: str) -> list[object]:
        with tempfile.TemporaryDirectory() as folder, ChatServer() as chat:
            home = Path(folder, "home")
            parts = (part for clip in clips(data / name) for part in (clip.samples, silence(1.5)))
            audio = write_wav(Path(folder, "talk.wav"), parts)
            variables = {"ASSISTANT_HOME": str(home), "ASSISTANT_LLM_URL": chat.url}
            with listening("--audio", audio, "--fast", **variables) as (_, stream):
                events = list(stream)
            stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
            texts = [event["text"] for event in events if event["type"] == "instruction"]
            types = Counter(event["type"] for event in events)
            kept = sum(text[:20].encode() in stored for text in texts)
            return [name, len(texts), types["tool_call"], types["answer"] + types["question"], len(chat.paths), kept]

    header = ["Played", "Utterances", "Tool calls", "Replies", "Requests to the chat model", "Texts stored"]
    table(header, map(row, ("read-en", "read-zh")))


PARTS = {part.__name__: part for part in (hours, load, overheard)}

if __name__ == "__main__":
    for name in sys.argv[2:] or PARTS:
        PARTS[name](Path(sys.argv[1]))
