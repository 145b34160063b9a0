"""What the listening benchmarks share: the recordings, rooms to put them in, and the real command."""

import asyncio
import bisect
import json
import os
import subprocess
import sys
import tempfile
import wave
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import jiwer
import numpy as np
import psutil
import soxr
from whisper_normalizer.english import EnglishTextNormalizer

from assistant.audio.files import SAMPLE_RATE, Samples, read_blocks
from assistant.config import load_settings
from assistant.listening.listener import Listener
from assistant.listening.utterances import Utterance

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from support.listening import EventLog

normalised = EnglishTextNormalizer()

# Commands in the recordings must not reach the network, the speakers or the desktop.
_HARMLESS = {
    "ASSISTANT_LLM_URL": "off",
    "ASSISTANT_SOUNDS": "false",
    "ASSISTANT_NOTIFICATIONS": "false",
    "ASSISTANT_DISABLED_TOOLS": "weather,media,volume",
}


@dataclass(frozen=True)
class Clip:
    name: str
    samples: Samples
    text: str
    phrases: list[str]


def clips(folder: Path) -> list[Clip]:
    rows = map(json.loads, (folder / "manifest.jsonl").read_text(encoding="utf-8").splitlines())
    return [
        Clip(
            row["audio"],
            np.concatenate(list(read_blocks(folder / row["audio"]))),
            row.get("text", ""),
            row.get("phrases", []),
        )
        for row in rows
    ]


def silence(seconds: float) -> Samples:
    return np.zeros(round(seconds * SAMPLE_RATE), np.float32)


def hiss(seconds: float, level_db: float = -60, seed: int = 0) -> Samples:
    """A quiet room, as a microphone gives it."""
    noise = np.random.default_rng(seed).standard_normal(round(seconds * SAMPLE_RATE), np.float32)
    return noise * np.float32(10 ** (level_db / 20))


def speech_span(samples: Samples) -> tuple[float, float]:
    """Where Silero, as faster-whisper runs it, hears speech start and end, without padding."""
    from faster_whisper.vad import get_speech_timestamps

    found = get_speech_timestamps(np.concatenate([samples, silence(1)]), speech_pad_ms=0, min_silence_duration_ms=100)
    return found[0]["start"] / SAMPLE_RATE, found[-1]["end"] / SAMPLE_RATE


def active_level(samples: Samples) -> float:
    """The root mean square of the frames within 25 dB of the loudest, so that silence does not lower it."""
    powers = np.square(samples[: len(samples) // 512 * 512]).reshape(-1, 512).mean(axis=1)
    return float(np.sqrt(powers[powers >= powers.max() * 10**-2.5].mean()))


def mixed(speech: Samples, other: Samples, below_db: float) -> Samples:
    """`other` runs through the whole of `speech`, repeated if it is shorter."""
    other = np.resize(other, len(speech))
    return speech + other * np.float32(active_level(speech) / active_level(other) * 10 ** (-below_db / 20))


def reverberant(samples: Samples, decay_seconds: float, direct_db: float) -> Samples:
    """The direct sound, and a diffuse tail `direct_db` weaker that falls by 60 dB in `decay_seconds`."""
    response = hiss(decay_seconds) * np.logspace(0, -3, round(decay_seconds * SAMPLE_RATE))
    response[:160] = 0
    response *= 10 ** (-direct_db / 20) / np.linalg.norm(response)
    response[0] = 1
    size = 1 << (len(samples) + len(response)).bit_length()
    wet = np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(response, size))[: len(samples)]
    return (wet * active_level(samples) / active_level(wet)).astype(np.float32)


def talker(talks: list[Clip], below_db: float) -> Callable[[Samples, int], Samples]:
    """A room in which someone reads on, at a distance and without pauses."""

    def room(speech: Samples, number: int) -> Samples:
        sentences = [talks[(number * 7 + step) % len(talks)].samples for step in range(6)]
        talk = np.concatenate([each[4000:-4000] / active_level(each) for each in sentences])
        return mixed(speech, reverberant(talk[: len(speech)], 0.5, 0), below_db)

    return room


def untuned_talks(data: Path) -> list[Clip]:
    """The speakers on whom no threshold was chosen."""
    return [clip for clip in clips(data / "read-en") if clip.name.startswith(("2033-", "367-"))]


def rooms(data: Path) -> dict[str, Callable[[Samples, int], Samples]]:
    """Each takes a command with silence around it and the command's number, which picks the noise or the talker."""
    noises, talks = clips(data / "noise"), clips(data / "read-en")

    def noise(below_db: float) -> Callable[[Samples, int], Samples]:
        return lambda speech, number: mixed(speech, noises[number * 7 % len(noises)].samples, below_db)

    def at_level(speech: Samples, level_db: float) -> Samples:
        return speech * np.float32(10 ** (level_db / 20) / active_level(speech))

    return {
        "as recorded": lambda speech, _: speech,
        **{f"noise at {db} dB": noise(db) for db in (10, 5)},
        "quiet (-50 dBFS)": lambda speech, _: at_level(speech, -50) + hiss(len(speech) / SAMPLE_RATE, -75),
        "clipped (20 dB over)": lambda speech, _: (speech * 10 / np.abs(speech).max()).clip(-1, 1),
        "8 kHz": lambda speech, _: soxr.resample(soxr.resample(speech, SAMPLE_RATE, 8000), 8000, SAMPLE_RATE),
        "reverberation (0.6 s)": lambda speech, _: reverberant(speech, 0.6, 3),
        "talker 12 dB weaker": talker(talks, 12),
        "other talkers, 12 dB weaker": talker(untuned_talks(data), 12),
    }


def write_wav(path: Path, parts: Iterable[Samples]) -> Path:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        for part in parts:
            file.writeframes((part.clip(-1, 1) * 32_767).astype("<i2").tobytes())
    return path


def heard_in(parts: list[Samples], gap_seconds: float = 3) -> list[list[Utterance]]:
    """What the fuse sends for each part, timed from that part's start, when they are played one after another."""
    log = EventLog()
    starts = np.cumsum([0] + [len(part) / SAMPLE_RATE + gap_seconds for part in parts])
    with tempfile.TemporaryDirectory() as folder:
        audio = write_wav(Path(folder, "all.wav"), (each for part in parts for each in (part, silence(gap_seconds))))
        settings = load_settings()
        asyncio.run(log.read(Listener(settings, audio=audio, fast=True)))
    heard: list[list[Utterance]] = [[] for _ in parts]
    for each in log.heard:
        index = bisect.bisect(starts, each.started_seconds + 0.1) - 1
        heard[index].append(
            Utterance(each.text, each.started_seconds - starts[index], each.ended_seconds - starts[index])
        )
    return heard


def text_of(utterances: list[Utterance]) -> str:
    return " ".join(each.text for each in utterances)


def word_errors(said: Iterable[str], heard: Iterable[str]) -> float:
    return jiwer.wer([normalised(text) for text in said], [normalised(text) for text in heard])


def phrases_heard(orders: list[Clip], heard: Iterable[str]) -> float:
    """Spaces and hyphens do not count: "light-roast" is "light roast"."""

    def plain(text: str) -> str:
        return "".join(normalised(text).split())

    found = [plain(phrase) in plain(text) for clip, text in zip(orders, heard, strict=True) for phrase in clip.phrases]
    return sum(found) / len(found)


@contextmanager
def listening(*arguments: object, **variables: str) -> Iterator[tuple[psutil.Process, Iterator[dict]]]:
    """`assistant listen --json` with default settings, and its events."""
    command = [sys.executable, "-m", "assistant", "listen", "--json", *map(str, arguments)]
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"ASSISTANT_HOME": home} | _HARMLESS | variables
        with subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
            try:
                yield psutil.Process(process.pid), map(json.loads, process.stdout)
            finally:
                process.terminate()


def table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    header = list(header)
    for row in (header, ["---"] * len(header)):
        print("| " + " | ".join(row) + " |", flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
