"""Whisper on windows as short as the speech, where its usual 30 s would be mostly padding."""

import functools
import io
import math
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from assistant.audio.files import SAMPLE_RATE, Samples
from assistant.errors import AssistantError
from assistant.models.remembered import remember, remembered_path
from assistant.speech.engines.features import HOP_SAMPLES, log_mel
from assistant.speech.recogniser import TimedPhrase

# The encoder gives one frame, and the decoder one timestamp, for each 20 ms.
FRAMES_PER_SECOND = 50
FULL_WINDOW_SECONDS = 30

# The encoder does its own sums in frames that hold no speech, and fails when it has too few frames in all.
_SHORTEST_WINDOW_SECONDS = 8
_MARGIN_SECONDS = 0.9
# Short windows are sound up to the size "small". With them, large-v3-turbo says everything twice.
_MOST_FEATURES_FOR_SHORT_WINDOWS = 768
_TAIL_FRAMES = 100
_QUIETEST_LEVEL = 0.02
_MAX_PROMPT_TOKENS = 150
_MAX_POSITIONS = 448
# A byte-level vocabulary spells these scripts with up to three tokens a letter.
_MANY_TOKENS = frozenset("am as bn bo el gu hi hy ka km kn lo ml mr my ne pa sa sd si ta te th yi".split())  # noqa: SIM905


@dataclass(frozen=True)
class WhisperReading:
    phrases: list[TimedPhrase]
    mean_log_probability: float
    no_speech_probability: float
    # It was still writing when it had more tokens than anyone can say in the time.
    overran: bool

    @property
    def text(self) -> str:
        return "".join(phrase.text for phrase in self.phrases).strip()


def core_count(threads: int) -> int:
    """The setting, or else the cores that this process may use."""
    return threads or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


@functools.cache
def _tokenizer(definition: bytes) -> Any:
    """Several sizes have the same one, which is large and stalls every thread while it loads."""
    import tokenizers

    return tokenizers.Tokenizer.from_buffer(definition)


class Whisper:
    """Up to `workers` calls run at once, on shared weights, each with `threads` threads."""

    def __init__(self, folder: Path, device: str, *, threads: int, workers: int = 1) -> None:
        import ctranslate2

        if device == "cuda" and not ctranslate2.get_cuda_device_count():
            raise AssistantError("No CUDA device was found. Set device to cpu.")
        self._view = ctranslate2.StorageView.from_array
        try:
            # An old GPU has no 8-bit arithmetic.
            kind = "int8_float32" if "int8_float32" in ctranslate2.get_supported_compute_types(device) else "float32"
            self._model = ctranslate2.models.Whisper(
                str(folder), device, compute_type=kind, intra_threads=threads, inter_threads=workers
            )
            self._tokenizer = _tokenizer((folder / "tokenizer.json").read_bytes())
            if device == "cuda":
                self.encode(np.zeros(SAMPLE_RATE, np.float32), window_seconds=1)  # Only this loads cuBLAS.
        except Exception as error:  # The tokenizer raises nothing more exact.
            if device == "cuda":
                remedy = "It needs a current NVIDIA driver and cuBLAS for CUDA 12; or set device to cpu."
                raise AssistantError(f"Whisper cannot run on the GPU: {error}. {remedy}") from None
            raise AssistantError(f"The model in {folder} cannot be loaded: {error}. Download it again.") from None
        self._end_of_text = self._token("endoftext")
        self._first_timestamp = self._token("notimestamps") + 1
        self._padding = self._load_padding(folder)

    def decoder_frames(self, speech_seconds: float) -> int:
        """What the decoder attends to for a window."""
        return min(round(self._window_seconds(speech_seconds) * FRAMES_PER_SECOND) + _TAIL_FRAMES, len(self._padding))

    def encode(self, samples: Samples, window_seconds: float | None = None) -> Samples:
        """Frames by features. By default the window is as short as is safe."""
        seconds = window_seconds or self._window_seconds(len(samples) / SAMPLE_RATE)
        gain = max(1.0, _QUIETEST_LEVEL / (float(samples.std()) + 1e-5))
        features = log_mel(samples * gain, self._model.n_mels, round(seconds * SAMPLE_RATE / HOP_SAMPLES))
        encoded: Samples = np.array(self._model.encode(self._view(features[None]), to_cpu=True))[0]
        return encoded

    def languages(self, encoded: Samples) -> dict[str, float]:
        """The probability of each language code."""
        if not self._model.is_multilingual:
            return {"en": 1.0}
        # Every third frame tells the language as well as all do, in half the time.
        frames = np.ascontiguousarray(encoded[None, ::3])
        return {token[2:-2]: chance for token, chance in self._model.detect_language(self._view(frames))[0]}

    def decode(
        self,
        windows: Sequence[Samples],
        language: str,
        *,
        speech_seconds: float,
        prompt: str = "",
        timestamps: bool = False,
        beam_size: int = 1,
    ) -> list[WhisperReading]:
        """Reads encoded windows in one batch. `speech_seconds` is the most that any of them holds."""
        start = self._start_tokens(language, prompt, timestamps)
        tokens_per_second = 30 if language in _MANY_TOKENS else 7 if language == "en" else 11
        limit = min(12 + math.ceil(speech_seconds * tokens_per_second), _MAX_POSITIONS // 2)
        results = self._model.generate(
            self._view(self._with_tails(windows)),
            [start] * len(windows),
            beam_size=beam_size,
            # CTranslate2 writes no more than half of this, and counts the prompt against the whole.
            max_length=max(2 * limit, len(start) + limit),
            return_scores=True,
            return_no_speech_prob=True,
        )
        return [self._reading(result, limit, speech_seconds) for result in results]

    def knows(self, language: str) -> bool:
        return bool(self._tokenizer.token_to_id(f"<|{language}|>")) if self._model.is_multilingual else language == "en"

    def log_probabilities(self, encoded: Samples, language: str, texts: Sequence[str]) -> list[list[float]]:
        """Of each token of each text, if the window holds the texts one after another."""
        tokens = [self._tokens(text) for text in texts]
        frames, start = self._with_tails([encoded]), self._start_tokens(language, "", timestamps=True)
        (result,) = self._model.align(self._view(frames), start, [list(chain(*tokens))], 2 * frames.shape[1])
        chances = iter(result.text_token_probs)
        return [[math.log(max(next(chances), 1e-12)) for _ in each] for each in tokens]

    def _window_seconds(self, speech_seconds: float) -> float:
        if self._padding.shape[1] > _MOST_FEATURES_FOR_SHORT_WINDOWS:
            return FULL_WINDOW_SECONDS
        return min(max(speech_seconds + _MARGIN_SECONDS, _SHORTEST_WINDOW_SECONDS), FULL_WINDOW_SECONDS)

    def _with_tails(self, windows: Sequence[Samples]) -> Samples:
        """The decoder knows that speech has ended by the padding after it, and without any it loops.

        A few frames of padding, borrowed from a full window that was encoded once, serve as well as the real thing.
        """
        full = len(self._padding)
        length = min(max(map(len, windows)) + _TAIL_FRAMES, full)
        tails = (self._padding[np.linspace(len(each), full - 1, length - len(each), dtype=int)] for each in windows)
        return np.stack([np.concatenate(pair) for pair in zip(windows, tails, strict=True)], dtype=np.float32)

    def _load_padding(self, folder: Path) -> Any:
        path = remembered_path("padding.npy", folder / "model.bin")
        with suppress(OSError, ValueError, EOFError):
            return np.load(path)
        # Padding that follows a sound marks an end; a wholly silent window does not.
        sound = np.random.default_rng(0).standard_normal(4 * SAMPLE_RATE, np.float32) / np.float32(20)
        padding = self.encode(sound, FULL_WINDOW_SECONDS).astype(np.float16)
        np.save(content := io.BytesIO(), padding)
        remember(path, content.getvalue())
        return padding

    def _start_tokens(self, language: str, prompt: str, timestamps: bool) -> list[int]:
        if language != "en" and not self._model.is_multilingual:
            raise AssistantError(f"This model knows only English, not '{language}'. Choose another with --model.")
        names = ["startoftranscript"]
        names += [language, "transcribe"] if self._model.is_multilingual else []
        names += [] if timestamps else ["notimestamps"]
        before = [self._token("startofprev"), *self._tokens(f" {prompt}")[-_MAX_PROMPT_TOKENS:]] if prompt else []
        return before + [self._token(name) for name in names]

    def _reading(self, result: Any, limit: int, speech_seconds: float) -> WhisperReading:
        tokens = result.sequences_ids[0]
        phrases, start_seconds = [], 0.0
        pending: list[int] = []
        for token in [*tokens, self._first_timestamp + round(speech_seconds * FRAMES_PER_SECOND)]:
            if token < self._end_of_text:
                pending.append(token)
            elif token >= self._first_timestamp:
                seconds = (token - self._first_timestamp) / FRAMES_PER_SECOND
                if text := self._tokenizer.decode(pending).replace("\ufffd", "").rstrip():
                    phrases.append(TimedPhrase(start_seconds, max(seconds, start_seconds), text))
                pending, start_seconds = [], seconds
        return WhisperReading(phrases, result.scores[0], result.no_speech_prob, overran=len(tokens) >= limit)

    def _tokens(self, text: str) -> list[int]:
        ids = self._tokenizer.encode(text, add_special_tokens=False).ids
        return [token for token in ids if token < self._end_of_text]

    def _token(self, name: str) -> int:
        token: int | None = self._tokenizer.token_to_id(f"<|{name}|>")
        if token is None:
            raise AssistantError(f"This model does not know '{name}'. Choose a larger one with --model.")
        return token
