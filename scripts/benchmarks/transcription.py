"""`assistant transcribe` against faster-whisper: whole processes, on the same weights, cores and recordings."""

import argparse
import itertools
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import cn2an
import jiwer
import numpy as np
from listening_rig import clips, silence, table, word_errors, write_wav

from assistant.audio.files import SAMPLE_RATE
from assistant.models.cache import ensure
from assistant.speech.engines.chinese import in_usual_script

_PEER = """
import json, sys, faster_whisper
model = faster_whisper.WhisperModel(sys.argv[1], compute_type="int8")
segments, _ = {call}
print(json.dumps({{"text": " ".join(segment.text for segment in segments)}}))
"""
_PEER_CALLS = {
    "default": "model.transcribe(sys.argv[2])",
    "tuned": "faster_whisper.BatchedInferencePipeline(model).transcribe(sys.argv[2], beam_size=1, batch_size=8)",
}


@dataclass(frozen=True)
class Run:
    seconds: float
    processor_seconds: float
    peak_mib: int
    text: str


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--minutes", nargs="+", type=float, default=[1, 6, 10, 60])
    parser.add_argument("--languages", nargs="+", default=["en", "zh"])
    parser.add_argument("--models", nargs="+", default=["base", "small"])
    parser.add_argument("--peers", nargs="*", choices=_PEER_CALLS, default=list(_PEER_CALLS))
    args = parser.parse_args()
    header = ["Recording", "Model", "Program", "Seconds", "CPU seconds", "Times as long", "Errors", "Peak MiB"]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ASSISTANT_HOME"] = scratch
        cells = itertools.product(args.minutes, args.languages, args.models)
        table(header, (row for cell in cells for row in _rows(args.data, Path(scratch), *cell, args.peers)))


def _rows(data: Path, scratch: Path, minutes: float, language: str, model: str, peers: list[str]):
    recording = scratch / "recording.wav"
    said = _record(data / f"read-{language}", recording, minutes)
    ours = [sys.executable, "-m", "assistant", "transcribe", "--format", "json", "--model", model]
    # The first use of a model downloads and prepares it.
    _measured([*ours, next((data / f"read-{language}").glob("*.flac"))])
    commands = {"assistant": ours} | {
        f"faster-whisper, {peer}": [sys.executable, "-c", _PEER.format(call=_PEER_CALLS[peer]), ensure(model)]
        for peer in peers
    }
    runs = {}
    for program, command in commands.items():
        run = runs[program] = _measured([*command, recording])
        yield (
            *(f"{minutes:g} min, {language}", model, program, f"{run.seconds:.1f}", f"{run.processor_seconds:.1f}"),
            *(f"{run.seconds / runs['assistant'].seconds:.2f}", f"{_errors(said, run.text, language):.1%}"),
            run.peak_mib,
        )


def _record(folder: Path, path: Path, minutes: float) -> str:
    """Joins the clips, in their order and then shuffled anew each time round, and returns what is said."""
    every, random = clips(folder), np.random.default_rng(0)
    order = itertools.chain(every, (every[at] for _ in itertools.count() for at in random.permutation(len(every))))
    said = []

    def parts():
        seconds = 0.0
        while seconds < minutes * 60:
            clip, gap_seconds = next(order), random.uniform(0.2, 0.6)
            said.append(clip.text)
            seconds += len(clip.samples) / SAMPLE_RATE + gap_seconds
            yield from (clip.samples, silence(gap_seconds))

    write_wav(path, parts())
    return " ".join(said)


def _measured(command: list) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        output = process.stdout.read()
        _, _, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024, json.loads(output)["text"])


def _errors(said: str, heard: str, language: str) -> float:
    if language != "zh":
        return word_errors([said], [heard])

    def plain(text: str) -> str:
        """The peer is not charged for Traditional characters, nor anybody for digits."""
        text = re.sub(r"\d{1,12}(?:\.\d+)?%?", lambda number: cn2an.transform(number[0], "an2cn"), text)
        return re.sub(r"[\W_]", "", in_usual_script(text, "zh")).lower().replace("两", "二")

    return jiwer.cer(plain(said), plain(heard))


if __name__ == "__main__":
    main()
