"""Parakeet's network. At each step it picks a piece of a word, or none, and how many frames to move on."""

import functools
import json
import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from assistant.audio.files import Samples
from assistant.errors import AssistantError
from assistant.speech.engines.features import standardised_log_mel

STEP_SECONDS = 0.08
_MOST_PIECES_IN_A_FRAME = 10
_WATCH_SECONDS = 0.01


class Prediction(NamedTuple):
    """What the network expects after the text so far."""

    features: Samples
    state: Samples


class Emission(NamedTuple):
    """A piece of a word, the frames that it covers, and what was expected before it."""

    piece: int
    frame: int
    frame_count: int
    log_probability: float
    before: Prediction


class Transducer:
    """Calls may overlap. Each uses up to `threads` cores."""

    def __init__(self, folder: Path, threads: int) -> None:
        self.threads = threads
        self._folder = folder
        try:
            self.pieces: list[str] = json.loads((folder / "pieces.json").read_bytes())
            self._encoder = _session(folder / "encoder.onnx", threads)
            self._predictor, self._joint = _session(folder / "predictor.onnx", 1), _session(folder / "joint.onnx", 1)
        except Exception as error:  # ONNX Runtime's errors share no other base.
            raise AssistantError(
                f"Parakeet cannot be loaded ({error}). Run 'assistant models remove parakeet', and start again."
            ) from None
        self._blank = len(self.pieces)
        # Doubt about a capital letter is no doubt about what was said.
        self._in_any_case: dict[str, list[int]] = {}
        for piece, text in enumerate(self.pieces):
            self._in_any_case.setdefault(text.lower(), []).append(piece)
        empty = np.zeros(self._predictor.get_inputs()[1].shape, np.float32)
        self._start = self._predict(Prediction(empty, empty), self._blank)

    def encode(self, samples: Samples, canceled: threading.Event | None = None) -> Samples:
        """Up to 30 s, as frames by features. Raises `CancelledError` soon after `canceled` is set."""
        import onnxruntime

        run, done = onnxruntime.RunOptions(), threading.Event()
        run.log_severity_level = 4

        def watch(canceled: threading.Event) -> None:
            while not (canceled.is_set() or done.wait(_WATCH_SECONDS)):
                pass
            run.terminate = canceled.is_set()

        if canceled:
            threading.Thread(target=watch, args=(canceled,), daemon=True).start()
        try:
            frames: Samples = self._encoder.run(None, {"mel": standardised_log_mel(samples)[None, None]}, run)[0]
        except Exception:
            if run.terminate:
                raise CancelledError from None
            raise
        finally:
            done.set()
        return frames

    def search(self, frames: Samples) -> list[Emission]:
        """Takes the likeliest step each time."""
        emissions: list[Emission] = []
        prediction, frame, in_frame = self._start, 0, 0
        while frame < len(frames):
            (pieces,), (moves,) = self._chances(frames[frame] + prediction.features)
            piece, move = int(pieces.argmax()), int(moves.argmax())
            if piece != self._blank:
                log_probability = float(np.logaddexp.reduce(pieces[self._in_any_case[self.pieces[piece].lower()]]))
                emissions.append(Emission(piece, frame, move, log_probability, prediction))
                prediction = self._predict(prediction, piece)
            if not move and (piece == self._blank or in_frame >= _MOST_PIECES_IN_A_FRAME):
                move = 1
            frame, in_frame = frame + move, 0 if move else in_frame + 1
        return emissions

    def log_probability(self, frames: Samples, before: Prediction, pieces: Sequence[int]) -> float:
        """Of these pieces coming next within the frames, summed over every way to time them."""
        count = len(frames)
        reached = np.full(count + 5, -np.inf)
        reached[0] = 0
        for piece in pieces:
            chances, moves = self._chances(frames + before.features)
            following = np.full_like(reached, -np.inf)
            for frame in range(count):
                ahead, onward = slice(frame, frame + moves.shape[1]), reached[frame] + moves[frame]
                following[ahead] = np.logaddexp(following[ahead], onward + chances[frame, piece])
                onward[0] = -np.inf  # A step without a piece must move on.
                reached[ahead] = np.logaddexp(reached[ahead], onward + chances[frame, self._blank])
            reached, before = following, self._predict(before, piece)
        return float(np.logaddexp.reduce(reached))

    def pieces_of(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    @functools.cached_property
    def _tokenizer(self) -> Any:
        import tokenizers

        return tokenizers.Tokenizer.from_buffer((self._folder / "tokenizer.json").read_bytes())

    def _predict(self, before: Prediction, piece: int) -> Prediction:
        return Prediction(*self._predictor.run(None, {"token": np.array([piece], np.int64), "state": before.state}))

    def _chances(self, summed: Samples) -> tuple[Samples, Samples]:
        """For each row, the log probability of each piece, and of moving on by each number of frames."""
        scores = self._joint.run(None, {"summed": summed})[0]
        return _log_softmax(scores[:, : self._blank + 1]), _log_softmax(scores[:, self._blank + 1 :])


def _log_softmax(scores: Samples) -> Samples:
    shifted = scores - scores.max(axis=1, keepdims=True)
    result: Samples = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return result


def _session(path: Path, threads: int) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # An arena would keep, for good, the memory that the longest window took.
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    # Beside other work, such as a call, threads that spin for each other take half as much again of the processor.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
