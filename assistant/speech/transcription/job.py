"""Turns a recording into text: reading, finding speech, encoding and decoding all overlap."""

import math
import os
from bisect import bisect
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from functools import cached_property, partial
from itertools import accumulate
from pathlib import Path
from typing import BinaryIO

from assistant.audio.files import SAMPLE_RATE, Samples, duration_seconds, read_blocks
from assistant.config import Settings, load_settings
from assistant.speech.choices import model_folder, model_name
from assistant.speech.engines.vosk import load_vosk
from assistant.speech.engines.whisper import Whisper, core_count
from assistant.speech.languages import language_code
from assistant.speech.transcription.batches import Begun, Results, VoskBatches, WhisperBatches
from assistant.speech.transcription.checkpoints import Checkpoint
from assistant.speech.transcription.formats import Transcript
from assistant.speech.transcription.segments import Segment
from assistant.speech.windows import speech_windows
from assistant.threads import Progress, no_progress

# Each worker holds a batch in memory; further cores become threads of a worker.
_MOST_WORKERS = 4
_ROUND_SECONDS_PER_WORKER = 70
_ONE_WINDOW_SECONDS = 20
_REPORT_SECONDS = 0.2


def transcribe(
    source: str | os.PathLike[str] | BinaryIO,
    *,
    settings: Settings | None = None,
    language: str | None = None,
    model: str | None = None,
    progress: Progress = no_progress,
) -> Transcript:
    """Transcribes an audio or video file. An exception from `progress` stops it; for a path, the next call resumes."""
    settings = settings or load_settings()
    settings = replace(
        settings, language=language or settings.language, transcribe_model=model or settings.transcribe_model
    )
    opened = Path(source).expanduser() if isinstance(source, str | os.PathLike) else source
    job = Job(Transcriber(settings, progress), opened)
    transcript = job.transcript()
    job.discard_checkpoint()
    return transcript


class Transcriber:
    """One model for any number of recordings. It is loaded when the first speech is found."""

    def __init__(self, settings: Settings, progress: Progress) -> None:
        self.settings = settings
        self.progress = progress
        self.language = language_code(settings.language)
        name = model_name(settings, settings.transcribe_model)
        self.model = Settings.transcribe_model if name == "auto" else name
        self._loaded: tuple[int, WhisperBatches | VoskBatches] | None = None

    def batches(self, workers: int) -> WhisperBatches | VoskBatches:
        """Loads it again only if a long recording follows short ones, which had all the cores in one worker."""
        if not self._loaded or self._loaded[0] < workers:
            self._loaded = None
            self._loaded = workers, self._load(workers)
        return self._loaded[1]

    def _load(self, workers: int) -> WhisperBatches | VoskBatches:
        settings = self.settings
        if settings.engine == "vosk":
            return VoskBatches(load_vosk(self.model, settings, self.progress))
        folder = model_folder(self.model, self.progress)
        whisper = Whisper(folder, settings.device, threads=core_count(settings.threads) // workers, workers=workers)
        return WhisperBatches(whisper, workers, self.language, settings.vocabulary)


class Job:
    """One recording. Its checkpoint stays until the caller has put the result somewhere safe."""

    def __init__(self, transcriber: Transcriber, source: Path | BinaryIO) -> None:
        self._transcriber = transcriber
        self._source = source
        self._label = f"Transcribing {source.name}" if isinstance(source, Path) else "Transcribing"
        self._read_seconds = self._done_seconds = 0.0
        self._claimed_seconds = duration_seconds(source)
        self._checkpoint: Checkpoint | None = None
        if isinstance(source, Path) and source.is_file():
            settings = transcriber.settings
            choices = transcriber.model, transcriber.language, settings.vocabulary
            self._checkpoint = Checkpoint(settings.home, source, *choices)

    def transcript(self) -> Transcript:
        return Transcript(list(self.segments()), self._read_seconds)

    def segments(self) -> Iterator[Segment]:
        if self._checkpoint:
            yield from self._checkpoint.load()
            self._done_seconds = self._checkpoint.done_seconds
        resume_seconds = self._done_seconds
        # Finding the speech again from the start is quick, and gives the same windows as before.
        windows = (each for each in speech_windows(self._blocks()) if each.end_seconds > resume_seconds)
        pool = ThreadPoolExecutor(self._workers)
        try:
            batches = partial(self._transcriber.batches, self._workers)
            begun = (batches().begin(window, pool) for window in windows)
            under_way: deque[tuple[list[Begun], Results]] = deque()
            for group in _rounds(begun, self._workers * _ROUND_SECONDS_PER_WORKER):
                under_way.append((group, batches().finish(group, pool)))
                # The second round keeps the workers busy while the first is finished and the third is read.
                if len(under_way) == 2:
                    yield from self._finished(*under_way.popleft())
            while under_way:
                yield from self._finished(*under_way.popleft())
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        self._transcriber.progress(self._label, self._read_seconds or 1, self._read_seconds or 1)

    def discard_checkpoint(self) -> None:
        if self._checkpoint:
            self._checkpoint.discard()

    @cached_property
    def _workers(self) -> int:
        """A thread a worker is fastest, as long as there are windows for them all."""
        cores = core_count(self._transcriber.settings.threads)
        if 0 < self._claimed_seconds < _ONE_WINDOW_SECONDS or self._transcriber.settings.device == "cuda":
            return 1
        return cores // math.ceil(cores / _MOST_WORKERS)

    def _blocks(self) -> Iterator[Samples]:
        for block in read_blocks(self._source):
            self._read_seconds += len(block) / SAMPLE_RATE
            self._report()
            yield block

    def _finished(self, group: list[Begun], results: Results) -> list[Segment]:
        start_seconds, end_seconds = self._done_seconds, group[-1].window.end_seconds
        steps = [*(each.step for each in group), *results]
        while wait(results, _REPORT_SECONDS).not_done:
            share = sum(step.done() for step in steps) / len(steps)
            self._done_seconds = start_seconds + share * (end_seconds - start_seconds)
            self._report()
        segments = sorted((segment for each in results for segment in each.result()), key=lambda each: each.start)
        if self._checkpoint:
            self._checkpoint.add(segments, end_seconds)
        self._done_seconds = end_seconds
        self._report()
        return segments

    def _report(self) -> None:
        total = self._claimed_seconds and max(self._claimed_seconds, self._read_seconds)
        self._transcriber.progress(self._label, self._done_seconds, total)


def _rounds(windows: Iterable[Begun], seconds: float) -> Iterator[list[Begun]]:
    """A few windows left over at the end join the last round, since a small batch is slow."""
    group: list[Begun] = []
    for window in windows:
        group.append(window)
        ends = list(accumulate(each.window.seconds for each in group))
        if ends[-1] >= 1.4 * seconds:
            count = bisect(ends, seconds) or 1
            yield group[:count]
            group = group[count:]
    if group:
        yield group
