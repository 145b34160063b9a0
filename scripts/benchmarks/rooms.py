"""Commands in difficult rooms: python scripts/benchmarks/rooms.py DATA_FOLDER [PART [PART_OF_A_ROOM'S_NAME...]]"""

import asyncio
import sys
import tempfile
from pathlib import Path

import numpy as np
import soxr
from listening_rig import (
    SAMPLE_RATE,
    Samples,
    active_level,
    clips,
    heard_in,
    hiss,
    listening,
    phrases_heard,
    rooms,
    silence,
    speech_span,
    table,
    talker,
    text_of,
    untuned_talks,
    word_errors,
    write_wav,
)

from assistant.audio.echo_canceller import EchoCanceller
from assistant.config import load_settings
from assistant.speech.loading import load_recogniser
from support.loudspeaker import SimulatedSound, listen_over
from support.rigs import spoken

# The room is heard for this long before and after each command.
MARGIN_SECONDS = 4
LATE_SECONDS = 0.5
WAKE_COMMANDS = {
    "Assistant, start a timer for ten minutes.": "timer_start",
    "Assistant, what is the date?": "clock",
    "Assistant, put bread on my shopping list.": "list_add",
    "Assistant, remind me in an hour to stretch.": "reminder_add",
    "Assistant, what is fifteen plus eight?": "calculate",
    "Assistant, what is on my shopping list?": "list_show",
    "Hey assistant, what time is it in Paris?": "clock",
    "Assistant, how much time is left on the timer?": "timer_status",
    "Assistant, remember that my bike is blue.": "remember",
    "Assistant, cancel all timers.": "timer_cancel",
}
MENTIONS = (
    "My assistant will send you an invite.",
    "Ask the assistant what time it is.",
    "A shop assistant set a timer for five minutes.",
    "She works as assistant manager in Leeds.",
    "I told Google assistant to cancel all timers.",
)


def with_margins(speech: Samples) -> Samples:
    return np.concatenate([silence(MARGIN_SECONDS), speech, silence(MARGIN_SECONDS)])


def room_rows(data: Path, wanted: list[str]):
    commands, orders = clips(data / "spoken-commands"), clips(data / "spoken-orders")[-14:]
    speeches = [with_margins(clip.samples) for clip in commands + orders]
    spans = [speech_span(speech) for speech in speeches]
    said = [clip.text for clip in commands]
    for name, room in rooms(data).items():
        if wanted and not any(part in name for part in wanted):
            continue
        heard = heard_in([room(speech, number) for number, speech in enumerate(speeches)])
        # What is sent before or after a command is the room's talk, which open mode ignores.
        during = [
            [each for each in utterances if each.started_seconds < end - 0.1 and each.ended_seconds > start + 0.1]
            for utterances, (start, end) in zip(heard, spans, strict=True)
        ]
        on_time = sum(
            len(each) == 1 and each[0].ended_seconds < end + LATE_SECONDS
            for each, (_, end) in zip(during, spans, strict=True)
        )
        cut_short = sum(
            any(one.started_seconds > start + LATE_SECONDS or one.ended_seconds < end - LATE_SECONDS for one in each)
            for each, (start, end) in zip(during, spans, strict=True)
        )
        texts = [text_of(each) for each in during]
        yield (
            name,
            f"{on_time} of {len(speeches)}",
            cut_short,
            f"{word_errors(said, texts[: len(said)]):.0%}",
            f"{word_errors(said[::2], texts[: len(said) : 2]):.0%}",
            f"{phrases_heard(orders, texts[len(said) :]):.0%}",
        )


def commands(data: Path, *wanted: str) -> None:
    header = ["Room", "Sent once and on time", "Cut short", "Word errors", "In untuned commands", "Phrases heard"]
    table(header, room_rows(data, list(wanted)))


def tools_called(parts: list[Samples]) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        audio = write_wav(Path(folder, "talk.wav"), (each for part in parts for each in (part, silence(3))))
        with listening("--audio", audio, "--fast", "--mode", "wake") as (_, events):
            return [event["tool"] for event in events if event["type"] == "tool_call"]


def wake_word(data: Path) -> None:
    room = talker(untuned_talks(data), 9)
    parts = [room(with_margins(spoken(text) / 2), number) for number, text in enumerate([*WAKE_COMMANDS, *MENTIONS])]
    called, wanted = tools_called(parts[: len(WAKE_COMMANDS)]), list(WAKE_COMMANDS.values())
    right = sum(min(called.count(tool), wanted.count(tool)) for tool in set(wanted))
    table(
        ["Over a talker 9 dB weaker", "Result"],
        [
            ["Commands with the wake word that are carried out", f"{right} of {len(wanted)}"],
            ["Other tool calls", len(called) - right],
            [f"Tool calls from {len(MENTIONS)} mentions of an assistant", len(tools_called(parts[len(wanted) :]))],
        ],
    )


def at_level(samples: Samples, level_db: float) -> Samples:
    return samples * np.float32(10 ** (level_db / 20) / active_level(samples))


async def echo_rows(played: Samples, echo: Samples):
    settings = load_settings()
    recogniser = load_recogniser(settings)
    said = recogniser.decode(played).text

    async def listen(louder_db: float, text: str = "", at_seconds: float = 0):
        room = hiss(len(played) / SAMPLE_RATE + 2)
        if text:
            speech = at_level(soxr.resample(spoken(text), 0.92 * SAMPLE_RATE, SAMPLE_RATE), -26)
            room[round(at_seconds * SAMPLE_RATE) :][: len(speech)] += speech
        sound = SimulatedSound(said, played, at_level(echo, louder_db - 26), 0, 0.12)
        return await listen_over([sound], room, recogniser, settings)

    for louder_db in (0, 10):
        row = [f"{louder_db} dB louder than the user", len((await listen(louder_db)).calls)]
        for text, ending in (("Stop.", ""), ("Snooze.", "snooze"), ("Assistant, what is the date?", "the date")):
            logs = [await listen(louder_db, text, at_seconds) for at_seconds in (2.0, 3.5, 5.5, 7.0)]
            heard = [ending in " ".join(log.texts).lower() if ending else "stop" in log.calls for log in logs]
            row.append(f"{sum(heard)} of {len(heard)}")
        yield row


def own_voice(data: Path) -> None:
    found = {clip.name.partition("_")[2].removesuffix(".flac"): clip.samples for clip in clips(data / "echo")}
    rows = []
    for name in ("farend_singletalk", "nearend_singletalk"):
        count = min(len(found[f"{name}_mic"]), len(found[f"{name}_lpb"])) // 160 * 160
        microphone, played = found[f"{name}_mic"][:count], found[f"{name}_lpb"][:count]
        settled = slice(2 * SAMPLE_RATE, None)
        ratio = microphone[settled].std() / EchoCanceller().cancel(microphone, played)[settled].std()
        rows.append([name, f"{20 * np.log10(ratio):.0f} dB"])
    table(["Recording", "Removed after the first 2 s"], rows)

    async def collect():
        return [row async for row in echo_rows(found["farend_singletalk_lpb"], found["farend_singletalk_mic"])]

    table(
        ["The echo is", "Sent from the echo alone", "Stop", "Snooze", "Wake word and command"], asyncio.run(collect())
    )


PARTS = {part.__name__: part for part in (commands, wake_word, own_voice)}

if __name__ == "__main__":
    for name in sys.argv[2:3] or PARTS:
        PARTS[name](Path(sys.argv[1]), *sys.argv[3:])
