"""Cuts speech where the voice changes, with pyannote's segmenter, and takes a voice print of each piece.

A print is the mean of an early layer of Parakeet's encoder, which still hears the voice more than the words. It tells
speakers apart better than any of Whisper's layers, and only if each piece is standardised by itself.
"""

import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assistant.errors import AssistantError
from assistant.models.cache import ensure
from assistant.speech.choices import PARAKEET, SEGMENTER
from assistant.speech.engines.features import standardised_log_mel
from assistant.speech.speakers.clustering import Piece
from assistant.speech.vad import FRAME_SAMPLES
from assistant.speech.windows import FRAME_SECONDS, SpeechWindow
from assistant.threads import Progress

_PRINT_LAYERS = 4
# The segmenter chooses among nobody, each of three voices, and each two of them at once.
_VOICES_OF_CLASS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], np.float32)
_STEP_SAMPLES, _FIRST_STEP_MIDDLE = 270, 495
_LEVEL = 0.05
_LEAST_ACTIVITY = 0.4
_SMOOTHING_FRAMES = 9
_PAUSE_FRAMES = 12
_SHORTEST_FRAMES, _LONGEST_FRAMES = 8, 190


class PieceFinder:
    """Calls may overlap. Each uses one core."""

    def __init__(self, progress: Progress) -> None:
        from assistant.models.conversion.parakeet import first_layers

        segmenter, parakeet = ensure(SEGMENTER, progress), ensure(PARAKEET, progress)
        try:
            self._segmenter = _session((segmenter / "model.onnx").read_bytes(), segmenter)
            self._encoder = _session(first_layers(parakeet / "encoder.onnx", _PRINT_LAYERS), parakeet)
        except Exception as error:  # ONNX Runtime's errors share no other base.
            raise AssistantError(
                f"The models that tell voices apart cannot be loaded ({error}). "
                f"Remove '{SEGMENTER}' and '{PARAKEET}' with 'assistant models remove', and start again."
            ) from None

    def pieces(self, window: SpeechWindow) -> list[Piece]:
        """In order, timed in the recording."""
        if len(window.frames) < _SHORTEST_FRAMES:
            return []
        samples, numbers = window.samples, np.array([frame.number for frame in window.frames])
        activity = self._activity(window)
        pieces = []
        for run in _runs(activity, window.voiced, numbers):
            mel = standardised_log_mel(samples[run[0] * FRAME_SAMPLES : (run[-1] + 1) * FRAME_SAMPLES])
            features, shares = self._encoder.run(None, {"mel": mel[None, None]})[0], activity[run].sum(axis=0)
            start, end = float(numbers[run[0]] * FRAME_SECONDS), float((numbers[run[-1]] + 1) * FRAME_SECONDS)
            pieces.append(Piece(start, end, features.mean(axis=0), features.var(axis=0), shares / shares.sum()))
        return pieces

    def _activity(self, window: SpeechWindow) -> NDArray[np.float32]:
        """For each frame, the chance that each of three voices speaks."""
        samples = window.samples
        levelled = (samples * (_LEVEL / (samples.std() + 1e-9))).astype(np.float32)
        classes = np.exp(self._segmenter.run(None, {"input_values": levelled[None, None]})[0][0])
        steps = ((np.arange(len(window.frames)) + 0.5) * FRAME_SAMPLES - _FIRST_STEP_MIDDLE) / _STEP_SAMPLES
        activity: NDArray[np.float32] = classes.take(steps.round().astype(int), axis=0, mode="clip") @ _VOICES_OF_CLASS
        return activity


def _runs(
    activity: NDArray[np.float32], voiced: NDArray[np.bool_], numbers: NDArray[np.intp]
) -> list[NDArray[np.intp]]:
    """The indices of the frames of each piece."""
    speaking = np.flatnonzero(voiced & (activity.max(axis=1) > _LEAST_ACTIVITY))
    smooth = [np.convolve(voice, np.ones(_SMOOTHING_FRAMES), "same") for voice in activity.T]
    changes = (np.diff(np.argmax(smooth, axis=0)[speaking]) != 0) | (np.diff(numbers[speaking]) > _PAUSE_FRAMES)
    runs = [run for run in np.split(speaking, np.flatnonzero(changes) + 1) if len(run) >= _SHORTEST_FRAMES]
    return [part for run in runs for part in np.array_split(run, math.ceil(len(run) / _LONGEST_FRAMES))]


def _session(model: bytes, folder: Path) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", str(folder))
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
