"""Turns a meeting's stretches of speech into labelled sentences in its transcript."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace

from assistant.audio.files import Samples
from assistant.listening.barge_in import is_echo
from assistant.locales import say
from assistant.meetings.echo import is_sounding, without_echo
from assistant.meetings.transcripts import Place
from assistant.meetings.writer import SpokenSentence, TranscriptWriter
from assistant.speech.recogniser import NOT_UNDERSTOOD, Heard, Recogniser, TimedWord, gap_mark, text_of
from assistant.speech.speakers.diarizer import Diarizer
from assistant.speech.speakers.pieces import PieceFinder
from assistant.speech.windows import LONGEST_SOUND_SECONDS, SpeechWindow, speech_windows
from assistant.text import ends_sentence, printable

# This much speech in the system's sound makes a meeting a call.
_CALL_SECONDS = 3.0


@dataclass(frozen=True)
class HeardStretch:
    """`played` is the system's sound around a stretch of the microphone's, and None for one of the system's own."""

    window: SpeechWindow
    # What the assistant itself said meanwhile.
    own_words: str
    played: Samples | None = None
    played_from_seconds: float = 0.0


class Scribe:
    """Blocking, and for one thread at a time. With no `finder`, voices are not told apart."""

    def __init__(
        self, recogniser: Recogniser, finder: PieceFinder | None, writer: TranscriptWriter, place: Place
    ) -> None:
        self._recogniser = recogniser
        self._finder = finder
        self._writer = writer
        self._place = place
        self._language = language = writer.language
        self._me, self._someone = say(language, "meetings.me"), say(language, "meetings.someone")
        self._diarizers = {is_from_system: Diarizer() for is_from_system in (False, True)}
        self._system_seconds = 0.0

    def take(self, stretch: HeardStretch) -> list[SpokenSentence]:
        """Returns what it wrote."""
        is_from_system, diarizer = stretch.played is None, self._diarizers[stretch.played is None]
        spoken = [each for each in _by_sentence(self._words(stretch)) if not _is_own(each, stretch.own_words)]
        if not spoken:
            return []
        if is_from_system and not stretch.own_words:
            self._system_seconds += stretch.window.voiced_seconds
        if self._place == "auto" and self._system_seconds > _CALL_SECONDS:
            self._place = "call"
        if self._finder and (is_from_system or self._place != "call"):
            diarizer.add(self._finder.pieces(stretch.window))
            diarizer.settle()
            spoken = [run for words in spoken for _, run in diarizer.by_voice(words)]
        sentences = [
            SpokenSentence(run[0].start, run[-1].end, printable(text_of(run)), is_from_system) for run in spoken
        ]
        self._writer.add(sentences, self._voice_of)
        return sentences

    def _words(self, stretch: HeardStretch) -> Sequence[TimedWord]:
        window = stretch.window
        may_echo = stretch.played is not None and is_sounding(stretch.played)
        heard = _read(self._recogniser, window, may_echo)
        if heard.rejected:
            is_lost = heard.rejected == NOT_UNDERSTOOD and window.longest_voiced_seconds > LONGEST_SOUND_SECONDS
            gap = TimedWord(window.start_seconds, window.end_seconds, gap_mark(self._language), 0)
            return [gap] if is_lost and not may_echo else []
        if not (may_echo and heard.words and stretch.played is not None):
            return heard.words
        played = (each.later_by(stretch.played_from_seconds) for each in read_played(self._recogniser, stretch.played))
        return without_echo(heard.words, [word for each in played for word in each.words])

    def _voice_of(self, sentence: SpokenSentence) -> Hashable:
        if self._place == "call" and not sentence.is_from_system:
            return self._me
        if not self._finder:
            return self._someone
        return sentence.is_from_system, self._diarizers[sentence.is_from_system].voice_in(sentence.start, sentence.end)


def holds_speech(samples: Samples) -> bool:
    return is_sounding(samples) and any(speech_windows([(0, samples)]))


def read_played(recogniser: Recogniser, samples: Samples) -> list[Heard]:
    """The speech in some of the system's sound, to compare the microphone's with."""
    return [_read(recogniser, window) for window in speech_windows([(0, samples)])]


def _read(recogniser: Recogniser, window: SpeechWindow, may_echo: bool = False) -> Heard:
    """Its words are timed in the window's source."""
    # A brief "yeah" would go to Whisper for a second opinion, at many times the cost, and so would a scrap of echo.
    heard = recogniser.decode(window.samples, preview=True) if window.voiced_seconds < LONGEST_SOUND_SECONDS else None
    if not heard or (heard.rejected and not may_echo):
        heard = recogniser.decode(window.samples)
    return replace(heard, words=tuple(word for _, inside in window.placed(heard.words) for word in inside))


def _by_sentence(words: Sequence[TimedWord]) -> Iterator[Sequence[TimedWord]]:
    start = 0
    for end, word in enumerate(words, 1):
        if end == len(words) or ends_sentence(word.text):
            yield words[start:end]
            start = end


def _is_own(words: Sequence[TimedWord], own_words: str) -> bool:
    return bool(own_words) and is_echo(text_of(words), own_words)
