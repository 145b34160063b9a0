"""Reads windows of speech with Whisper, reads again those that went wrong, and marks what stays unread."""

import functools
import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from assistant.audio.files import Samples
from assistant.speech.engines.chinese import in_usual_script
from assistant.speech.engines.guards import is_looping, is_noise, is_too_short, spoken_part, without_loops
from assistant.speech.engines.timing import timed_words
from assistant.speech.engines.whisper import Whisper, WhisperReading
from assistant.speech.recogniser import Heard, TimedPhrase, gap_mark
from assistant.speech.vocabulary import Respelling, is_supported, prompted_terms, whisper_prompt, with_vocabulary
from assistant.speech.windows import FRAME_SECONDS, LONGEST_SOUND_SECONDS, SpeechWindow

_SURE_OF_LANGUAGE = 0.8
_SHORTEST_SECONDS_TO_HALVE = 4
# Each check is a pass of the decoder, so fewer are made than with Parakeet.
_LEAST_SIMILARITY = 65


class EncodedWindow(NamedTuple):
    window: SpeechWindow
    frames: Samples
    language_chances: dict[str, float]


class WhisperReader:
    """`languages` are those that may be spoken; none means any."""

    def __init__(self, whisper: Whisper, languages: Sequence[str], vocabulary: Sequence[str]) -> None:
        self.whisper = whisper
        self._languages = languages
        self._vocabulary = vocabulary

    def encode(self, window: SpeechWindow) -> EncodedWindow:
        frames = self.whisper.encode(window.samples)
        chances = {self._languages[0]: 1.0} if len(self._languages) == 1 else self.whisper.languages(frames)
        return EncodedWindow(window, frames, chances)

    def read(self, batch: Sequence[EncodedWindow], usual_language: str, beam_size: int = 1) -> list[Heard]:
        """Read in the wrong language, speech comes out translated; so a window that is sure of its own keeps it."""
        by_language: dict[str, list[EncodedWindow]] = {}
        for each in batch:
            chances = each.language_chances
            sure = (code for code in self._languages or chances if chances.get(code, 0) >= _SURE_OF_LANGUAGE)
            by_language.setdefault(next(sure, usual_language), []).append(each)
        passages = []
        for language, group in by_language.items():
            readings = self.whisper.decode(
                [each.frames for each in group],
                language,
                speech_seconds=max(each.window.seconds for each in group),
                prompt=whisper_prompt(prompted_terms(self._vocabulary, language), language),
                timestamps=True,
                beam_size=beam_size,
            )
            for each, reading in zip(group, readings, strict=True):
                passages += self._checked(each, reading, language)
        return sorted(passages, key=lambda each: each.words[0].start)

    def written(
        self, encoded: EncodedWindow, phrases: Sequence[TimedPhrase], reading: WhisperReading, language: str
    ) -> Heard:
        """The phrases as timed words, with the user's spellings."""
        words = timed_words(encoded.window, phrases, math.exp(reading.mean_log_probability))

        texts = [word.text for word in words]
        scores = functools.partial(self.whisper.log_probabilities, encoded.frames, language)
        as_heard = functools.cache(lambda: scores(texts))

        def supports(respelling: Respelling) -> bool:
            first, end = respelling.first, respelling.last + 1
            doubt = -min(chain([0], *as_heard()[first:end]))
            if not respelling.is_worth_scoring(doubt):
                return False
            # The next word is scored too, so that the term must account for all the sound.
            as_term = scores([*texts[:first], respelling.text, *texts[end : end + 1]])[first:]
            loss = sum(chain(*as_heard()[first : end + 1])) - sum(chain(*as_term))
            return is_supported(loss, doubt, len(as_term[0]))

        return Heard.of(with_vocabulary(words, self._vocabulary, _LEAST_SIMILARITY, supports), language)

    def _checked(self, encoded: EncodedWindow, reading: WhisperReading, language: str) -> list[Heard]:
        window = encoded.window
        reading = _within_speech(window, reading)
        phrases = reading.phrases
        if is_noise(reading, encoded.language_chances, window.longest_voiced_seconds):
            phrases = []
        elif reading.overran:
            phrases = [TimedPhrase(0, window.seconds, without_loops(reading.text))]
        phrases = [replace(each, text=spoken_part(in_usual_script(each.text, language), reading)) for each in phrases]
        if window.seconds >= _SHORTEST_SECONDS_TO_HALVE and (is_looping(reading) or _skips_speech(window, phrases)):
            return self.read([self.encode(half) for half in window.halves() if half.voiced.any()], language, 2)
        text = "".join(each.text for each in phrases)
        if window.longest_voiced_seconds > LONGEST_SOUND_SECONDS and is_too_short(text, window.voiced_seconds):
            gap = TimedPhrase(0, window.seconds, f" {gap_mark(language)}")
            phrases = [*phrases, gap]
        heard = self.written(encoded, phrases, reading, language)
        return [heard] if heard.words else []


def _within_speech(window: SpeechWindow, reading: WhisperReading) -> WhisperReading:
    """A loop mostly begins where the speech ends, and then all that comes before it is sound."""
    last_seconds = np.flatnonzero(window.voiced)[-1] * FRAME_SECONDS
    phrases = reading.phrases[:1] + [each for each in reading.phrases[1:] if each.start_seconds < last_seconds]
    return reading if phrases == reading.phrases else replace(reading, phrases=phrases, overran=False)


def _skips_speech(window: SpeechWindow, phrases: Sequence[TimedPhrase]) -> bool:
    """Whisper may stop early or jump a sentence, above all where the speaker changes."""
    unread = window.voiced
    for phrase in phrases:
        span = unread[round(phrase.start_seconds / FRAME_SECONDS) : round(phrase.end_seconds / FRAME_SECONDS)]
        if not is_too_short(phrase.text, span.sum() * FRAME_SECONDS):
            span[:] = False
    return bool(unread.sum() * FRAME_SECONDS > LONGEST_SOUND_SECONDS)
