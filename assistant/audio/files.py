"""Any audio or video file as a stream of mono samples at 16 kHz."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import BufferedReader
from itertools import chain, groupby
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from assistant.errors import AssistantError

if TYPE_CHECKING:
    from av import AudioFrame
    from av.container import InputContainer

Samples = NDArray[np.float32]
SAMPLE_RATE = 16_000

# A shorter gap between timestamps is rounding, and a longer one is a broken clock.
_SHORTEST_GAP_SECONDS = 0.1
_LONGEST_GAP_SECONDS = 3600.0
# Floating-point files may go somewhat past full scale, and damaged ones to infinity.
_LOUDEST = 4


class UnreadableRecording(AssistantError):
    """The fault is in this one file, so a job with several can go on."""


def read_blocks(source: Path | BinaryIO) -> Iterator[Samples]:
    """The first sound track, about a second at a time. Gaps become silence, so a sample's index is its time."""
    import av

    with _opened(source) as container:
        # A broadcast, or files joined end to end, can change format on the way.
        for _, frames in groupby(_gapless(container), lambda each: (each.rate, each.format.name, each.layout.name)):
            resampler = av.AudioResampler("fltp", rate=SAMPLE_RATE, frame_size=SAMPLE_RATE)
            for frame in chain(frames, [None]):
                for block in resampler.resample(frame):
                    yield _mono(np.nan_to_num(block.to_ndarray()).clip(-_LOUDEST, _LOUDEST))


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


def _gapless(container: "InputContainer") -> Iterator["AudioFrame"]:
    position_seconds = (container.start_time or 0) / 1e6
    for frame in _frames(container):
        gap_seconds = 0 if frame.time is None else frame.time - position_seconds
        if abs(gap_seconds) > _SHORTEST_GAP_SECONDS:
            position_seconds += gap_seconds
            if gap_seconds < _LONGEST_GAP_SECONDS:
                yield from _silence(round(gap_seconds * SAMPLE_RATE))
        position_seconds += frame.samples / frame.rate
        frame.pts = None
        yield frame


def _frames(container: "InputContainer") -> Iterator["AudioFrame"]:
    """Skips damaged packets, as a player does, unless there is nothing else."""
    import av

    damage, playable = None, False
    for packet in container.demux(container.streams.audio[0]):
        try:
            for frame in packet.decode():
                playable = True
                yield frame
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
