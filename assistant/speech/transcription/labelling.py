"""Labels a recording's segments with their speakers."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from dataclasses import replace

from assistant.errors import AssistantError
from assistant.locales import say
from assistant.speech.speakers.clustering import MOST_SPEAKERS, Piece
from assistant.speech.speakers.diarizer import Diarizer
from assistant.speech.speakers.pieces import PieceFinder
from assistant.speech.transcription.formats import Transcript
from assistant.speech.transcription.segments import Segment, segments_of
from assistant.speech.windows import SpeechWindow

_MOST_WINDOWS_WAITING = 48


class Labeller:
    """For one recording. `speakers` is their number, or True to have it found."""

    def __init__(self, finder: Callable[[], PieceFinder], speakers: bool | int) -> None:
        if not isinstance(speakers, int) or not 1 <= speakers <= MOST_SPEAKERS:
            raise AssistantError(f"The number of speakers must be from 1 to {MOST_SPEAKERS}, not {speakers!r}.")
        self._finder = finder
        self._count = 0 if speakers is True else speakers
        self._diarizer = Diarizer()
        self._waiting: deque[Future[list[Piece]]] = deque()

    def hearing(self, windows: Iterable[SpeechWindow], pool: Executor) -> Iterator[SpeechWindow]:
        """Passes the windows on, and has the workers listen to their voices."""
        for window in windows:
            self._waiting.append(pool.submit(self._finder().pieces, window))
            self._collect(_MOST_WINDOWS_WAITING)
            yield window

    def labelled(self, segments: Iterable[Segment]) -> Iterator[Segment]:
        """Only the whole recording tells who is who, so nothing comes before its end."""
        whole = Transcript(list(segments), 0)
        self._collect(0)
        self._diarizer.settle(self._count)
        language, numbers = whole.language, dict[int, int]()
        for segment in whole.segments:
            runs = self._diarizer.by_voice(segment.words)
            for voice, words in runs:
                speaker = say(language, "speech.speaker", number=numbers.setdefault(voice, len(numbers) + 1))
                parts = segments_of(words, segment.language) if len(runs) > 1 else [segment]
                yield from (replace(part, speaker=speaker) for part in parts)

    def _collect(self, most_left: int) -> None:
        while len(self._waiting) > most_left or (self._waiting and self._waiting[0].done()):
            self._diarizer.add(self._waiting.popleft().result())
