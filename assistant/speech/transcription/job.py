"""Turns a recording into text: reading, finding speech and recognising it all overlap."""

import functools
import math
import os
from bisect import bisect
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from itertools import accumulate, chain, islice
from pathlib import Path
from typing import Any, BinaryIO

from assistant.audio.files import SAMPLE_RATE, Samples, TrackBlock, duration_seconds, read_tracks
from assistant.config import Settings, load_settings
from assistant.errors import AssistantError
from assistant.models.cache import is_cached
from assistant.speech.choices import AUTO, PARAKEET, WHISPER_FOR_RECORDINGS, choose_models, model_folder
from assistant.speech.engines.parakeet import Parakeet, load_transducer
from assistant.speech.engines.vosk import load_vosk
from assistant.speech.engines.whisper import Whisper, core_count
from assistant.speech.engines.whisper_reader import WhisperReader
from assistant.speech.languages import language_code, live_languages
from assistant.speech.speakers.pieces import PieceFinder
from assistant.speech.transcription.batches import (
    Batches,
    BegunWindow,
    ParakeetBatches,
    Results,
    VoskBatches,
    WhisperBatches,
)
from assistant.speech.transcription.checkpoints import Checkpoint
from assistant.speech.transcription.formats import Transcript
from assistant.speech.transcription.labelling import Labeller
from assistant.speech.transcription.segments import Segment, segments_of
from assistant.speech.transcription.tracks import merged_tracks
from assistant.speech.windows import SpeechWindow, speech_windows
from assistant.threads import Progress, no_progress

# Each worker holds a batch in memory; further cores become threads of a worker.
_MOST_WORKERS = 4
_ROUND_SECONDS_PER_WORKER = 70
_ONE_WINDOW_SECONDS = 20
_REPORT_SECONDS = 0.2
_FIRST_STEPS_SHARE = 0.9


def transcribe(
    source: str | os.PathLike[str] | BinaryIO,
    *,
    settings: Settings | None = None,
    language: str | None = None,
    model: str | None = None,
    speakers: bool | int = False,
    progress: Progress = no_progress,
) -> Transcript:
    """Transcribes an audio or video file. An exception from `progress` stops it; for a path, the next call resumes.

    `speakers` labels each segment with who spoke. It is their number, or True to have that found.
    """
    settings = settings or load_settings()
    settings = replace(
        settings, language=language or settings.language, transcribe_model=model or settings.transcribe_model
    )
    opened = Path(source).expanduser() if isinstance(source, str | os.PathLike) else source
    job = Job(Transcriber(settings, progress), opened, speakers)
    transcript = job.transcript()
    job.discard_checkpoint()
    return transcript


class Transcriber:
    """The models for any number of recordings. They are loaded when the first speech is found."""

    def __init__(self, settings: Settings, progress: Progress) -> None:
        self.settings = settings
        self.progress = progress
        self.language = language_code(settings.language)
        self.choice = choose_models(settings, settings.transcribe_model)
        self._loaded: tuple[int, Batches] | None = None

    def batches(self, workers: int) -> Batches:
        """Loads them again only if a long recording follows short ones, which had all the cores in one worker."""
        if not self._loaded or self._loaded[0] < workers:
            self._loaded = None
            self._loaded = workers, self._load(workers)
        return self._loaded[1]

    def release_second_reader(self) -> None:
        """The next recording may not need Whisper, and a server may wait long for it."""
        if self._loaded and isinstance(batches := self._loaded[1], ParakeetBatches):
            batches.release_whisper()

    @functools.cached_property
    def piece_finder(self) -> PieceFinder:
        return PieceFinder(self.progress)

    def _load(self, workers: int) -> Batches:
        settings, threads = self.settings, core_count(self.settings.threads) // workers
        if settings.engine == "vosk":
            return VoskBatches(load_vosk(self.choice.model, settings, self.progress))
        name = WHISPER_FOR_RECORDINGS if self.choice.model == AUTO else self.choice.model

        def whisper() -> WhisperBatches:
            model = Whisper(model_folder(name, self.progress), settings.device, threads=threads, workers=workers)
            languages = [self.language] if self.language else []
            return WhisperBatches(WhisperReader(model, languages, settings.vocabulary), workers)

        if not self.choice.parakeet:
            return whisper()
        try:
            transducer = load_transducer(threads, self.progress)
        except AssistantError:
            # With no network, what an earlier version downloaded is better than no transcript.
            if PARAKEET in (settings.engine, settings.transcribe_model) or not is_cached(name):
                raise
            return whisper()
        parakeet = Parakeet(transducer, live_languages(settings), settings.vocabulary, any_language=not self.language)
        return ParakeetBatches(parakeet, whisper)


class Job:
    """One recording. Its checkpoint stays until the caller has put the result somewhere safe."""

    def __init__(self, transcriber: Transcriber, source: Path | BinaryIO, speakers: bool | int = False) -> None:
        self._labeller = None if speakers is False else Labeller(lambda: transcriber.piece_finder, speakers)
        self._transcriber = transcriber
        self._source = source
        self._label = f"Transcribing {source.name}" if isinstance(source, Path) else "Transcribing"
        self._read_seconds = self._done_seconds = 0.0
        self._claimed_seconds = duration_seconds(source)
        self._checkpoint: Checkpoint | None = None
        if isinstance(source, Path) and source.is_file():
            settings = transcriber.settings
            choices = transcriber.choice, transcriber.language, settings.vocabulary
            self._checkpoint = Checkpoint(settings.home, source, *choices)

    def transcript(self) -> Transcript:
        return Transcript(list(self.segments()), self._read_seconds)

    def segments(self) -> Iterator[Segment]:
        """In order. They come as they are found, unless there are sound tracks to join or speakers to tell apart."""
        earlier = self._checkpoint.load() if self._checkpoint else []
        self._done_seconds = max((segment.end for segment in earlier), default=0)
        blocks = read_tracks(self._source)
        first = list(islice(blocks, 1))
        # Finding the speech again from the start is quick, and gives the same windows as before.
        windows = speech_windows(self._counted(chain(first, blocks)))
        pool = ThreadPoolExecutor(self._workers)
        # Voice prints are never stored, so a job that resumes hears the earlier voices again.
        windows = self._labeller.hearing(windows, pool) if self._labeller else windows
        unread = islice(windows, self._checkpoint.window_count if self._checkpoint else 0, None)
        try:
            segments: Iterable[Segment] = chain(earlier, self._recognised(unread, pool))
            segments = merged_tracks(segments) if first and first[0].track_count > 1 else segments
            yield from self._labeller.labelled(segments) if self._labeller else segments
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            self._transcriber.release_second_reader()
        self._transcriber.progress(self._label, self._read_seconds or 1, self._read_seconds or 1)

    def discard_checkpoint(self) -> None:
        if self._checkpoint:
            self._checkpoint.discard()

    @functools.cached_property
    def _workers(self) -> int:
        """A thread a worker is fastest, as long as there are windows for them all."""
        cores = core_count(self._transcriber.settings.threads)
        if 0 < self._claimed_seconds < _ONE_WINDOW_SECONDS or self._transcriber.settings.device == "cuda":
            return 1
        return cores // math.ceil(cores / _MOST_WORKERS)

    def _counted(self, blocks: Iterable[TrackBlock]) -> Iterator[tuple[int, Samples]]:
        sample_counts: Counter[int] = Counter()
        for track, _, samples in blocks:
            sample_counts[track] += len(samples)
            self._read_seconds = max(sample_counts.values()) / SAMPLE_RATE
            self._report()
            yield track, samples

    def _recognised(self, windows: Iterable[SpeechWindow], pool: Executor) -> Iterator[Segment]:
        batches = functools.partial(self._transcriber.batches, self._workers)
        begun = (batches().begin(window, pool) for window in windows)
        under_way: deque[tuple[list[BegunWindow], Results]] = deque()
        for group in _rounds(begun, self._workers * _ROUND_SECONDS_PER_WORKER):
            end_seconds = group[-1].window.end_seconds
            self._await([each.step for each in group], _FIRST_STEPS_SHARE * (end_seconds - self._done_seconds))
            under_way.append((group, batches().finish(group, pool)))
            # A round that still has work keeps the workers busy while the next is read.
            while len(under_way) == 2 or (under_way and all(each.done() for each in under_way[0][1])):
                yield from self._finished(*under_way.popleft())
        while under_way:
            yield from self._finished(*under_way.popleft())

    def _finished(self, group: list[BegunWindow], results: Results) -> list[Segment]:
        end_seconds = group[-1].window.end_seconds
        self._await(results, end_seconds - self._done_seconds)
        passages = (passage for each in results for passage in each.result())
        segments = [segment for each in passages for segment in segments_of(each.words, each.language)]
        segments.sort(key=lambda each: each.start)
        if self._checkpoint:
            self._checkpoint.add(segments, len(group))
        self._report()
        return segments

    def _await(self, futures: Sequence[Future[Any]], gain_seconds: float) -> None:
        """Reports progress meanwhile, up to `gain_seconds` further into the recording."""
        start_seconds, pending = self._done_seconds, True
        while pending:
            done, not_done = wait(futures, _REPORT_SECONDS)
            self._done_seconds = start_seconds + max(gain_seconds, 0) * len(done) / len(futures)
            pending = bool(not_done)
            self._report()

    def _report(self) -> None:
        total = self._claimed_seconds and max(self._claimed_seconds, self._read_seconds)
        self._transcriber.progress(self._label, min(self._done_seconds, total or math.inf), total)


def _rounds(windows: Iterable[BegunWindow], seconds: float) -> Iterator[list[BegunWindow]]:
    """A few windows left over at the end join the last round, since a small batch is slow."""
    group: list[BegunWindow] = []
    for window in windows:
        group.append(window)
        ends = list(accumulate(each.window.seconds for each in group))
        if ends[-1] >= 1.4 * seconds:
            count = bisect(ends, seconds) or 1
            yield group[:count]
            group = group[count:]
    if group:
        yield group
