"""`assistant transcribe` against faster-whisper: whole processes, on the same cores and recordings."""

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
# The folders that each recording takes its clips from in turn, each with a gain in decibels.
_RECORDINGS = {
    "en": [("read-en", 0)],
    "zh": [("read-zh", 0)],
    "zh-in-en": [("read-en", 0), ("read-zh", 0)],
    "soft": [("read-en", 0), ("read-en", -30)],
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
    parser.add_argument("--minutes", nargs="+", type=float, default=[10])
    parser.add_argument("--recordings", nargs="+", choices=_RECORDINGS, default=list(_RECORDINGS))
    parser.add_argument("--models", nargs="+", default=["auto"])
    parser.add_argument("--peers", nargs="*", choices=_PEER_CALLS, default=["tuned"])
    args = parser.parse_args()
    header = ["Recording", "Model", "Program", "Seconds", "CPU seconds", "Times as long", "Errors", "Peak MiB"]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ASSISTANT_HOME"] = scratch
        cells = itertools.product(args.minutes, args.recordings, args.models)
        table(header, (row for cell in cells for row in _rows(args.data, Path(scratch), *cell, args.peers)))


def _rows(data: Path, scratch: Path, minutes: float, kind: str, model: str, peers: list[str]):
    recording = scratch / "recording.wav"
    said = _record(data, _RECORDINGS[kind], recording, minutes)
    ours = [sys.executable, "-m", "assistant", "transcribe", "--format", "json", "--model", model]
    # The first use of a model downloads and prepares it.
    _measured([*ours, next((data / _RECORDINGS[kind][-1][0]).glob("*.flac"))])
    theirs = ensure("small" if model in ("auto", "parakeet") else model)
    commands = {"assistant": ours} | {
        f"faster-whisper, {peer}": [sys.executable, "-c", _PEER.format(call=_PEER_CALLS[peer]), theirs]
        for peer in peers
    }
    runs = {}
    for program, command in commands.items():
        run = runs[program] = _measured([*command, recording])
        yield (
            *(f"{minutes:g} min, {kind}", model, program, f"{run.seconds:.1f}", f"{run.processor_seconds:.1f}"),
            *(f"{run.seconds / runs['assistant'].seconds:.2f}", f"{_errors(said, run.text, kind):.1%}"),
            run.peak_mib,
        )


def _record(data: Path, sources: list[tuple[str, int]], path: Path, minutes: float) -> str:
    """Joins the clips, in their order and then shuffled anew each time round, and returns what is said."""
    random, said = np.random.default_rng(0), []

    def endless(folder: str, gain_db: int):
        every = clips(data / folder)[:: -1 if gain_db else 1]
        for clip in itertools.chain(
            every, (every[at] for _ in itertools.count() for at in random.permutation(len(every)))
        ):
            yield clip.text, clip.samples * 10 ** (gain_db / 20)

    def parts():
        seconds, turns = 0.0, itertools.cycle([endless(*source) for source in sources])
        while seconds < minutes * 60:
            (text, samples), gap_seconds = next(next(turns)), random.uniform(0.2, 0.6)
            said.append(text)
            seconds += len(samples) / SAMPLE_RATE + gap_seconds
            yield from (samples, silence(gap_seconds))

    write_wav(path, parts())
    return " ".join(said)


def _measured(command: list) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        output = process.stdout.read()
        _, _, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024, json.loads(output)["text"])


def _errors(said: str, heard: str, kind: str) -> float:
    """Word errors; in a recording with Mandarin, the character errors of that part."""
    if "zh" not in kind:
        return word_errors([said], [heard])

    def plain(text: str) -> str:
        """The peer is not charged for Traditional characters, nor anybody for digits."""
        text = re.sub(r"\d{1,12}(?:\.\d+)?%?", lambda number: cn2an.transform(number[0], "an2cn"), text)
        return re.sub(r"[\W_a-zA-Z]", "", in_usual_script(text, "zh")).replace("两", "二")

    return jiwer.cer(plain(said), plain(heard))


if __name__ == "__main__":
    main()
