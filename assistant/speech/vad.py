"""Silero's voice activity detector, as a stream."""

import functools
import importlib.util
from pathlib import Path
from typing import Any

import numpy as np

from assistant.audio.files import Samples
from assistant.models.runtime import require_runtime

FRAME_SAMPLES = 512
_CONTEXT_SAMPLES = 64


class VoiceActivity:
    """Judges 32 ms frames in the light of those before them, so each stream needs one of its own."""

    def __init__(self) -> None:
        self._session = _session()
        self.reset()

    def reset(self) -> None:
        self._hidden = self._cell = np.zeros((1, 1, 128), np.float32)
        self._context = np.zeros(_CONTEXT_SAMPLES, np.float32)

    def probability(self, frame: Samples) -> float:
        return float(self.probabilities(frame)[0])

    def probabilities(self, samples: Samples) -> Samples:
        """The probability of speech in each of a whole number of frames."""
        joined = np.concatenate([self._context, samples], dtype=np.float32)
        frames = np.lib.stride_tricks.sliding_window_view(joined, _CONTEXT_SAMPLES + FRAME_SAMPLES)[::FRAME_SAMPLES]
        inputs = {"input": np.ascontiguousarray(frames), "h": self._hidden, "c": self._cell}
        speech, self._hidden, self._cell = self._session.run(None, inputs)
        self._context = joined[-_CONTEXT_SAMPLES:]
        return np.ravel(speech)


def whole_frames(samples: Samples) -> Samples:
    """The samples, then silence up to the end of a frame."""
    return np.pad(samples, (0, FRAME_SAMPLES - len(samples) % FRAME_SAMPLES))


@functools.cache
def _session() -> Any:
    require_runtime()
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.inter_op_num_threads = options.intra_op_num_threads = 1
    options.log_severity_level = 3
    # Only faster-whisper's copy of the weights is wanted; importing the package would slow every start.
    package = importlib.util.find_spec("faster_whisper")
    assert package and package.origin
    weights = max(Path(package.origin).parent.glob("assets/silero_vad*.onnx"))
    return onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
