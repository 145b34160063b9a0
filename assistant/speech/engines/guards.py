"""Recognises the text that Whisper makes up: loops, descriptions of sounds, and the credits of its training videos."""

import re

from assistant.locales import pattern
from assistant.speech.engines.whisper import WhisperReading
from assistant.speech.windows import LONGEST_SOUND_SECONDS
from assistant.text import words

# People repeat a word ("no, no, no, no") more often than a phrase.
_LOOP = re.compile(r"(?<!\S)(?:(\S+ )\1{7,}|((?:\S+ ){2,4}?)\2{3,}|((?:\S+ ){5,60}?)\3{2,})")
_SOUNDS = re.compile(r"\[[^]]*]|\*[^*]+\*|[♪♫]+|^\s*[(（][^)）]*[)）]\s*$")
_CREDITS = re.compile(pattern("speech", "credits"), re.IGNORECASE)
_SIGN_OFFS = re.compile(rf"\W*{pattern('speech', 'sign_offs')}\W*", re.IGNORECASE)
# Even slow speech has about twice as many.
_LEAST_BYTES_PER_VOICED_SECOND = 6


def is_looping(reading: WhisperReading) -> bool:
    return reading.overran or bool(_LOOP.search(" ".join([*words(reading.text), ""])))


def is_doubled(text: str) -> bool:
    """Whether the text is one phrase twice. In noise, Whisper does that to a command."""
    said = words(text)
    return len(said) >= 6 and said == 2 * said[: len(said) // 2]


def without_loops(text: str) -> str:
    return re.sub(r"(.+?)\1{2,}", r"\1", text)


def is_too_short(text: str, voiced_seconds: float) -> bool:
    return voiced_seconds > 1 + len(text.encode()) / _LEAST_BYTES_PER_VOICED_SECOND


def is_noise(reading: WhisperReading, language_chances: dict[str, float], voiced_seconds: float) -> bool:
    """A bark or a sneeze is short, like no language, and read without conviction. No one sign is enough alone."""
    foreignness = 1 - sum(sorted(language_chances.values())[-2:])
    doubt = foreignness + reading.no_speech_probability - reading.mean_log_probability
    return doubt > (1.4 if voiced_seconds < LONGEST_SOUND_SECONDS else 2.2)


def repeats_prompt(reading: WhisperReading, prompt: str) -> bool:
    """Given a beep, Whisper copies from its prompt, and is sure of the text though not that there was speech."""
    copied = f" {' '.join(words(reading.text))} " in f" {' '.join(words(prompt))} "
    return copied and reading.no_speech_probability > 0.2


def spoken_part(text: str, reading: WhisperReading) -> str:
    """The text without what nobody said. People do say sign-offs, so those go only where Whisper doubts itself."""
    doubtful = reading.no_speech_probability > 0.3 or reading.mean_log_probability < -0.8
    if _CREDITS.search(text) or (doubtful and _SIGN_OFFS.fullmatch(text)):
        return ""
    text = _SOUNDS.sub("", text)
    return text if words(text) else ""
