"""Live speech beside faster-whisper: python scripts/benchmarks/live.py DATA_FOLDER [PART...]"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from listening_rig import (
    SAMPLE_RATE,
    Samples,
    clips,
    heard_in,
    hiss,
    listening,
    phrases_heard,
    silence,
    speech_span,
    table,
    text_of,
    word_errors,
    write_wav,
)

from assistant.config import load_settings
from assistant.models.cache import ensure
from assistant.speech.loading import default_model
from support.rigs import PulseServer, spoken

PAUSE_SECONDS = load_settings().pause_seconds
# The recorded commands are short; these, in a synthetic voice, run from three to six seconds.
LONG_COMMANDS = (
    "Remind me tomorrow at half past nine to call the dentist.",
    "Add milk, eggs, butter and two loaves of bread to my shopping list.",
    "Remember that the spare key is in the blue box under the kitchen table.",
    "Set a timer for one hour and twenty five minutes called roast potatoes.",
    "Remind me on Friday at four in the afternoon to send the weekly report to the whole team.",
    "Remember that my sister lands at the airport on the first Sunday of next month.",
)


def peer(model: str):
    from faster_whisper import WhisperModel

    whisper = WhisperModel(str(ensure(model)), compute_type="int8", cpu_threads=psutil.cpu_count(logical=False))

    def transcribe(samples: Samples, tuned: bool = True) -> str:
        options = {"beam_size": 1, "without_timestamps": True, "condition_on_previous_text": False} if tuned else {}
        return "".join(segment.text for segment in whisper.transcribe(samples, language="en", **options)[0])

    transcribe(silence(1))
    return transcribe


def delays(speeches: list[Samples], lead_seconds: float = 2.048) -> dict[int, float]:
    """Seconds from each end of speech to its `tool_call`, or to its `instruction` if no tool takes it."""
    parts, ends = [silence(lead_seconds)], []
    for speech in speeches:
        end = speech_span(speech)[1]
        ends.append(sum(map(len, parts)) / SAMPLE_RATE + end)
        # Whole frames, so that Silero's frames are the same here as in the assistant.
        parts.append(np.concatenate([speech, silence(3)])[: int((end + 2.2) * SAMPLE_RATE) // 512 * 512])
    found: dict[int, float] = {}
    with tempfile.TemporaryDirectory() as folder:
        audio = write_wav(Path(folder, "paced.wav"), parts)
        with listening("--audio", audio) as (_, events):
            for event in events:
                if event["type"] == "ready":
                    started = event["time"]
                elif event["type"] in ("instruction", "tool_call"):
                    seconds = event["time"] - started
                    index = int(np.searchsorted(ends, seconds - 0.5)) - 1
                    found[index] = seconds - ends[index]
    return found


def delay(name: str, speeches: list[Samples]) -> None:
    ours = delays(speeches)
    model = default_model(load_settings())
    transcribe, theirs = peer(model), []
    for index in ours:
        started = time.perf_counter()
        transcribe(speeches[index])
        theirs.append(PAUSE_SECONDS + time.perf_counter() - started)
    rows = {"Assistant": list(ours.values()), "the pause, then faster-whisper, to text": theirs}
    table(
        [f"{name}: {len(ours)} of {len(speeches)}, `{model}`", "Median", "p95"],
        ([who, f"{statistics.median(each):.2f} s", f"{np.percentile(each, 95):.2f} s"] for who, each in rows.items()),
    )


def short_delay(data: Path) -> None:
    delay("spoken-commands", [clip.samples for clip in clips(data / "spoken-commands")])


def long_delay(_: Path) -> None:
    delay("Long commands", [np.concatenate([silence(0.3), spoken(text)]) for text in LONG_COMMANDS])


def first_delay(data: Path) -> None:
    """Each command is the first of a new process, and begins 0.3 s after `ready`."""
    found = []
    for clip in clips(data / "spoken-commands")[::3]:
        start_seconds = max(speech_span(clip.samples)[0] - 0.3, 0)
        found += delays([clip.samples[int(start_seconds * SAMPLE_RATE) :]], lead_seconds=0).values()
    table(
        ["First commands", "Median", "Slowest"],
        [[len(found), f"{statistics.median(found):.2f} s", f"{max(found):.2f} s"]],
    )


def order_delay(data: Path) -> None:
    delay("spoken-orders", [clip.samples for clip in clips(data / "spoken-orders")[:12]])


def words(data: Path) -> None:
    commands = clips(data / "spoken-commands")
    base = peer("base")
    rows = {
        "Assistant": [text_of(each) for each in heard_in([clip.samples for clip in commands])],
        "faster-whisper `base`, defaults": [base(clip.samples, tuned=False) for clip in commands],
        "faster-whisper `base`, tuned": [base(clip.samples) for clip in commands],
    }
    said = [clip.text for clip in commands]
    table(["spoken-commands", "Word errors"], ([who, f"{word_errors(said, text):.1%}"] for who, text in rows.items()))


def fuse(data: Path) -> None:
    noises, orders, hesitant = (clips(data / name) for name in ("noise", "spoken-orders", "hesitant"))
    from_noise, from_orders, from_hesitant = (
        heard_in([clip.samples for clip in each]) for each in (noises, orders, hesitant)
    )
    errors = word_errors([clip.text for clip in hesitant], map(text_of, from_hesitant))
    table(
        ["The fuse", "Result"],
        [
            [f"Instructions from {len(noises)} noises", sum(map(len, from_noise))],
            [f"Of {len(orders)} orders, sent as exactly one", sum(len(texts) == 1 for texts in from_orders)],
            ["Their phrases heard", f"{phrases_heard(orders, map(text_of, from_orders)):.1%}"],
            [f"Word errors in {len(hesitant)} hesitant recordings", f"{errors:.1%}"],
        ],
    )


def footprint(data: Path) -> None:
    """Through PulseAudio, with the capturing process counted in."""
    with tempfile.TemporaryDirectory() as folder, PulseServer() as pulse:
        starts = []
        for _ in range(3):
            started = time.time()
            with listening(PULSE_SERVER=pulse.address) as (_, events):
                starts.append(next(event["time"] for event in events if event["type"] == "ready") - started)
        commands = [clip.samples for clip in clips(data / "spoken-commands") if "timer" in clip.text][:3]
        room = write_wav(Path(folder, "room.wav"), [hiss(60, -55)])
        speech = write_wav(Path(folder, "speech.wav"), (part for each in commands for part in (each, silence(1.5))))
        with (
            listening(PULSE_SERVER=pulse.address) as (process, events),
            subprocess.Popen(["paplay", "-d", "mic", room], env=pulse.environment) as player,
        ):
            next(event for event in events if event["type"] == "ready")
            pulse.play(speech)
            time.sleep(3)
            family = [process, *process.children()]
            for each in family:
                each.cpu_percent()
            time.sleep(20)
            cpu_percent = sum(each.cpu_percent() for each in family)
            memory_mib = sum(each.memory_info().rss for each in family) / 2**20
            player.terminate()
    table(
        ["Footprint", "Result"],
        [
            ["Warm start to `ready`, median of 3", f"{statistics.median(starts):.2f} s"],
            ["One core, in a quiet room (noise at -55 dBFS)", f"{cpu_percent:.1f}%"],
            ["Resident memory after three commands", f"{memory_mib:.0f} MiB"],
        ],
    )


PARTS = {part.__name__: part for part in (short_delay, long_delay, first_delay, order_delay, words, fuse, footprint)}

if __name__ == "__main__":
    for name in sys.argv[2:] or PARTS:
        PARTS[name](Path(sys.argv[1]))
