"""Subtitles, and the JSON that `assistant transcribe` writes."""

import html
import json
import re
from collections.abc import Iterator
from typing import Any

# The second at which it starts, and what is said, on one or more lines.
Cue = tuple[int, str]

_CUE = re.compile(
    r"^[ \t]*(?:(\d+):)?(\d+):(\d+)(?:[.,]\d*)?[ \t]*-->.*\n+((?:(?!.*-->|[ \t]*\d+[ \t]*\n.*-->)[ \t]*\S.*\n?)*+)",
    re.M,
)
_VOICE = re.compile(r"<v(?:\.[\w.-]+)?\s([^<>]+)>")
_MARKUP = re.compile(r"</?[a-z\d][^<>]*>|\{\\[^{}]*\}", re.I)


def subtitle_cues(text: str) -> Iterator[Cue]:
    """Of SRT or WebVTT."""
    for cue in _CUE.finditer(text):
        hours, minutes, seconds, said = cue.groups()
        plain = html.unescape(_MARKUP.sub("", _VOICE.sub(r"\1: ", said)))
        yield int(hours or 0) * 3600 + int(minutes) * 60 + int(seconds), plain


def json_cues(text: str) -> list[Cue]:
    """Raises `ValueError` for JSON of any other shape."""
    try:
        return [(int(float(each["start"])), _said_in(each)) for each in json.loads(text)["segments"]]
    except json.JSONDecodeError:
        raise
    except (TypeError, ValueError, LookupError, AttributeError, OverflowError, RecursionError):
        raise ValueError('it needs "segments", each with "start" in seconds and "text"') from None


def _said_in(segment: dict[str, Any]) -> str:
    text = (segment["text"] or "").strip()
    return f"{segment['speaker']}: {text}" if segment.get("speaker") else text
