"""Turns a meeting's stretches of speech into labelled sentences in its transcript."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from assistant.listening.barge_in import is_echo
from assistant.locales import say
from assistant.meetings.echo import without_echo
from assistant.meetings.transcripts import Place
from assistant.meetings.writer import SpokenSentence, TranscriptWriter
from assistant.speech.recogniser import NOT_UNDERSTOOD, Heard, TimedWord, gap_mark, text_of
from assistant.speech.speakers.diarizer import Diarizer
from assistant.speech.speakers.pieces import PieceFinder
from assistant.speech.windows import LONGEST_SOUND_SECONDS, SpeechWindow
from assistant.text import ends_sentence, printable

# This much speech in the system's sound makes a meeting a call.
_CALL_SECONDS = 3.0


@dataclass(frozen=True)
class HeardStretch:
    """`echoes` are what the system said around a stretch of the microphone's, in each timing that it may have."""

    window: SpeechWindow
    heard: Heard
    # What the assistant itself said meanwhile.
    own_words: str
    is_from_system: bool
    echoes: Sequence[Sequence[TimedWord]]


class Scribe:
    """Blocking, and for one thread at a time. With no `finder`, voices are not told apart."""

    def __init__(self, finder: PieceFinder | None, writer: TranscriptWriter, place: Place) -> None:
        self._finder = finder
        self._writer = writer
        self._place = place
        self._language = language = writer.language
        self._me, self._someone = say(language, "meetings.me"), say(language, "meetings.someone")
        self._diarizers = {is_from_system: Diarizer() for is_from_system in (False, True)}
        self._system_seconds = 0.0

    def take(self, stretch: HeardStretch) -> list[SpokenSentence]:
        """Returns what it wrote."""
        is_from_system, diarizer = stretch.is_from_system, self._diarizers[stretch.is_from_system]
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
        window, heard = stretch.window, stretch.heard
        if heard.rejected:
            is_lost = heard.rejected == NOT_UNDERSTOOD and window.longest_voiced_seconds > LONGEST_SOUND_SECONDS
            gap = TimedWord(window.start_seconds, window.end_seconds, gap_mark(self._language), 0)
            return [gap] if is_lost and not stretch.echoes else []
        words: Sequence[TimedWord] = heard.words
        for played in stretch.echoes:
            words = words and without_echo(words, played)
        return words

    def _voice_of(self, sentence: SpokenSentence) -> Hashable:
        if self._place == "call" and not sentence.is_from_system:
            return self._me
        if not self._finder:
            return self._someone
        return sentence.is_from_system, self._diarizers[sentence.is_from_system].voice_in(sentence.start, sentence.end)


def _by_sentence(words: Sequence[TimedWord]) -> Iterator[Sequence[TimedWord]]:
    start = 0
    for end, word in enumerate(words, 1):
        if end == len(words) or ends_sentence(word.text):
            yield words[start:end]
            start = end


def _is_own(words: Sequence[TimedWord], own_words: str) -> bool:
    return bool(own_words) and is_echo(text_of(words), own_words)
