"""Any audio or video file as a stream of mono samples at 16 kHz."""

import shutil
import tempfile
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import BufferedReader
from itertools import chain
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from assistant.errors import AssistantError

if TYPE_CHECKING:
    from av import AudioFrame, AudioResampler
    from av.container import InputContainer

Samples = NDArray[np.float32]
SAMPLE_RATE = 16_000

# A shorter gap between timestamps is rounding, and a longer one is a broken clock.
_SHORTEST_GAP_SECONDS = 0.1
_LONGEST_GAP_SECONDS = 3600.0
# Floating-point files may go somewhat past full scale, and damaged ones to infinity.
_LOUDEST = 4
# A track that is this far behind the others has ended.
_MOST_BLOCKS_AHEAD = 30


class UnreadableRecording(AssistantError):
    """The fault is in this one file, so a job with several can go on."""


class TrackBlock(NamedTuple):
    """About a second of one of a file's sound tracks."""

    track: int
    track_count: int
    samples: Samples


def read_tracks(source: Path | BinaryIO) -> Iterator[TrackBlock]:
    """Every sound track, in one pass. Gaps become silence, so a sample's index in its track is its time."""
    with _opened(source) as container:
        streams = container.streams.audio
        tracks = {stream.index: _Track((container.start_time or 0) / 1e6) for stream in streams}
        for index, frame in chain(_frames(container), ((index, None) for index in tracks)):
            for samples in tracks[index].blocks(frame):
                yield TrackBlock(list(tracks).index(index), len(tracks), samples)


def read_blocks(source: Path | BinaryIO) -> Iterator[Samples]:
    """All sound tracks played together, as a microphone would hear them."""
    unplayed: defaultdict[int, deque[Samples]] = defaultdict(deque)

    def played() -> Samples:
        blocks = [queue.popleft() for queue in unplayed.values() if queue]
        length = max(map(len, blocks))
        mix: Samples = np.sum([np.pad(block, (0, length - len(block))) for block in blocks], axis=0)
        return mix.clip(-_LOUDEST, _LOUDEST)

    for track, track_count, samples in read_tracks(source):
        unplayed[track].append(samples)
        if sum(map(bool, unplayed.values())) == track_count or len(unplayed[track]) > _MOST_BLOCKS_AHEAD:
            yield played()
    while any(unplayed.values()):
        yield played()


def duration_seconds(source: Path | BinaryIO) -> float:
    """The length that the file claims; 0 if it claims none, or is a pipe and can be read only once."""
    if source.is_fifo() if isinstance(source, Path) else not source.seekable():
        return 0
    with _opened(source) as container:
        seconds = max(container.duration or 0, 0) / 1e6
    if not isinstance(source, Path):
        source.seek(0)
    return seconds


@contextmanager
def _opened(source: Path | BinaryIO) -> Iterator["InputContainer"]:
    import av

    name = source if isinstance(source, Path) else "The input"
    with ExitStack() as stack:
        try:
            file: Any = stack.enter_context(source.open("rb")) if isinstance(source, Path) else source
            if isinstance(file, BufferedReader) and not file.seekable():
                file = stack.enter_context(_from_pipe(file))
            # With no protocol allowed, a playlist cannot make FFmpeg open other files or the network.
            container = av.open(file, "r", container_options={"protocol_whitelist": "none"}, metadata_errors="ignore")
            stack.enter_context(container)
            if not container.streams.audio:
                raise UnreadableRecording(f"{name} has no sound track. Choose a recording with sound.")
            yield container
        except av.FFmpegError as error:
            raise UnreadableRecording(f"{name} is not readable audio: {error.strerror}. Check that it plays.") from None
        except OSError as error:
            raise UnreadableRecording(f"{name} cannot be read: {error.strerror}. Check the path.") from None


@contextmanager
def _from_pipe(pipe: BufferedReader) -> Iterator[object]:
    if pipe.peek(8)[4:8] == b"ftyp":
        # MP4 often keeps its index at the end, where a pipe cannot reach it in time.
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(pipe, copy)
            copy.seek(0)
            yield copy
    else:
        # `read1` hands over what has come, where `read` would wait for a full buffer.
        yield SimpleNamespace(read=pipe.read1)


class _Track:
    def __init__(self, start_seconds: float) -> None:
        self._position_seconds = start_seconds
        self._format: tuple[int, str, str] | None = None
        self._resampler: AudioResampler | None = None

    def blocks(self, frame: "AudioFrame | None") -> Iterator[Samples]:
        """The blocks that this frame completes. None ends the track."""
        if frame is None:
            yield from self._resampled(None)
            return
        gap_seconds = 0 if frame.time is None else frame.time - self._position_seconds
        if abs(gap_seconds) > _SHORTEST_GAP_SECONDS:
            self._position_seconds += gap_seconds
            if gap_seconds < _LONGEST_GAP_SECONDS:
                for silence in _silence(round(gap_seconds * SAMPLE_RATE)):
                    yield from self._resampled(silence)
        self._position_seconds += frame.samples / frame.rate
        frame.pts = None
        yield from self._resampled(frame)

    def _resampled(self, frame: "AudioFrame | None") -> Iterator[Samples]:
        import av

        # A broadcast, or files joined end to end, can change format on the way.
        if frame and self._format != (format := (frame.rate, frame.format.name, frame.layout.name)):
            yield from self._resampled(None)
            self._format, self._resampler = format, av.AudioResampler("fltp", rate=SAMPLE_RATE, frame_size=SAMPLE_RATE)
        for block in self._resampler.resample(frame) if self._resampler else ():
            yield _mono(np.nan_to_num(block.to_ndarray()).clip(-_LOUDEST, _LOUDEST))


def _frames(container: "InputContainer") -> Iterator[tuple[int, "AudioFrame"]]:
    """Each with the index of its stream. Skips damaged packets, as a player does, unless there is nothing else."""
    import av

    damage, playable = None, False
    for packet in container.demux(list(container.streams.audio)):
        try:
            for frame in packet.decode():
                playable = True
                yield packet.stream.index, cast("AudioFrame", frame)
        except av.FFmpegError as error:
            damage = error
    if damage and not playable:
        raise damage


def _silence(sample_count: int) -> Iterator["AudioFrame"]:
    import av

    for left in range(sample_count, 0, -SAMPLE_RATE):
        frame = av.AudioFrame.from_ndarray(np.zeros((1, min(left, SAMPLE_RATE)), np.float32), "fltp", "mono")
        frame.sample_rate = SAMPLE_RATE
        yield frame


def _mono(channels: Samples) -> Samples:
    """The mean of the channels, unless they are wired in opposite phase and would cancel out."""
    mixed: Samples = channels.mean(axis=0)
    loudest: Samples = channels[channels.std(axis=1).argmax()]
    return mixed if mixed.std() * len(channels) >= loudest.std() / 2 else loudest
