"""Segments as text, subtitles or JSON. Each format is written a paragraph or a cue at a time."""

import html
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, pairwise

from assistant.errors import AssistantError
from assistant.speech.engines.timing import UNSPACED, break_strength
from assistant.speech.transcription.segments import LINE_WIDTH, Segment, width

FORMATS = ("txt", "srt", "vtt", "json")

_UNSPACED_END = re.compile(f"[{UNSPACED}，。、；：？！]$")
_LINE_BREAK = re.compile(f" |(?<=[{UNSPACED}，。、；：？！])(?=[{UNSPACED}])")
_SHORTEST_CUE_SECONDS = 1.0
# A paragraph ends at the first of these that holds: its width, the pause that follows, and whether a sentence must end.
_PARAGRAPH_ENDS = ((0, 4.0, False), (120, 1.5, True), (500, 0.0, True), (700, 0.5, False), (1200, 0.0, False))


@dataclass(frozen=True)
class Transcript:
    segments: list[Segment]
    duration_seconds: float

    @property
    def text(self) -> str:
        return self.render("txt").rstrip()

    @property
    def language(self) -> str:
        """The one that is spoken longest; empty if nothing is said."""
        seconds: Counter[str] = Counter()
        for segment in self.segments:
            seconds[segment.language] += round((segment.end - segment.start) * 1000)
        return max(seconds, key=seconds.__getitem__, default="")

    def render(self, format: str = "txt", timestamps: bool = False) -> str:
        if format != "json":
            return "".join(pieces(self.segments, format, timestamps))
        whole = {"text": self.text, "language": self.language, "duration_seconds": round(self.duration_seconds, 3)}
        return json.dumps(whole | {"segments": list(map(_as_json, self.segments))}, ensure_ascii=False, indent=1) + "\n"


def pieces(segments: Iterable[Segment], format: str, timestamps: bool) -> Iterator[str]:
    """Any format but JSON, which needs the whole."""
    if format == "txt":
        for number, (start, speaker, text) in enumerate(_paragraphs(segments)):
            text = _after_speaker(speaker, text)
            yield ("\n" if number else "") + (f"[{_clock(start, '.')[:-4]}] " if timestamps else "") + text + "\n"
    elif format == "srt":
        for number, cue in enumerate(_cues(segments), 1):
            text = _in_two_lines(_after_speaker(cue.speaker, cue.text)).replace("-->", "→")
            yield f"{number}\n{_clock(cue.start, ',')} --> {_clock(cue.end, ',')}\n{text}\n\n"
    elif format == "vtt":
        yield "WEBVTT\n\n"
        for cue in _cues(segments):
            text = (cue.speaker and f"<v {cue.speaker}>") + html.escape(_in_two_lines(cue.text), quote=False)
            yield f"{_clock(cue.start, '.')} --> {_clock(cue.end, '.')}\n{text}\n\n"
    else:
        raise AssistantError(f"There is no format '{format}'. Choose one of {', '.join(FORMATS)}.")


def _as_json(segment: Segment) -> dict[str, object]:
    words = [
        {"start": round(word.start, 3), "end": round(word.end, 3), "text": word.text.strip()}
        | {"confidence": round(word.confidence, 2)}
        for word in segment.words
    ]
    return {name: value for name, value in vars(segment).items() if name != "speaker" or value} | {"words": words}


def _after_speaker(speaker: str, text: str) -> str:
    return f"{speaker}: {text}" if speaker else text


def _paragraphs(segments: Iterable[Segment]) -> Iterator[tuple[float, str, str]]:
    start, end, speaker, text = 0.0, 0.0, "", ""
    for segment in segments:
        if text and (segment.speaker != speaker or _ends_paragraph(text, max(segment.start - end, 0))):
            yield start, speaker, text
            text = ""
        if not text:
            start, speaker = segment.start, segment.speaker
        elif not (_UNSPACED_END.search(text[-1]) and (break_strength(text[-1]) or segment.start - end < 0.2)):
            text += " "
        text, end = text + segment.text, segment.end
    if text:
        yield start, speaker, text


def _ends_paragraph(text: str, pause_seconds: float) -> bool:
    text_width, ends_sentence = width(text), break_strength(text[-10:]) == 1
    return any(
        text_width >= least_width and pause_seconds >= least_pause and (ends_sentence or not needs_sentence)
        for least_width, least_pause, needs_sentence in _PARAGRAPH_ENDS
    )


def _cues(segments: Iterable[Segment]) -> Iterator[Segment]:
    """A brief cue stays on the screen long enough to be read, where the next one leaves room."""
    for cue, following in pairwise(chain(segments, [Segment(float("inf"), 0, "", "")])):
        end = max(cue.end, min(cue.start + _SHORTEST_CUE_SECONDS, following.start))
        yield replace(cue, end=max(end, cue.start + 0.001))


def _in_two_lines(text: str) -> str:
    halves = [(text[: at.start()], text[at.end() :]) for at in _LINE_BREAK.finditer(text)]
    if width(text) <= LINE_WIDTH or not halves:
        return text

    def ugliness(lines: tuple[str, str]) -> float:
        widest = max(map(width, lines))
        return widest - (10 * break_strength(lines[0]) if widest <= LINE_WIDTH else 0)

    return "\n".join(min(halves, key=ugliness))


def _clock(seconds: float, decimal_mark: str) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds // 1000:02}{decimal_mark}{milliseconds % 1000:03}"
