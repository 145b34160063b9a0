"""What sets a turn of a conversation apart from a fact: a speaker, who says "I" where a question has a name."""

import math
import re
from collections import Counter
from collections.abc import Iterable

# "Name: words", perhaps with a date or a time in brackets before or after the name.
_ASIDE = r"(?:[\[(][^\])]{1,60}[\])]\W{0,3})?"
_TURN = re.compile(rf"{_ASIDE}([^\W\d][\w.'-]{{0,30}}(?: [\w.'-]{{1,30}}){{0,2}}) ?{_ASIDE}(?:: |：)")
_TALK = re.compile(r"\b(?:you|your|thanks|yes|yeah|ok|okay|hi|hey)\b|[?!？！你您吗呢]", re.I)
_TALK_WINDOW = 6
_FIRST_PERSON = re.compile(r"\b(?:i|me|my|we|our)\b|我", re.I)


def speakers_of(lines: list[str]) -> list[str]:
    """Who says each line; empty outside a conversation. Labels such as "Wifi:" or "To do:" do not make one."""
    labels = [match[1] if (match := _TURN.match(line)) else "" for line in lines]
    talk = [bool(label and _TALK.search(line)) for label, line in zip(labels, lines, strict=True)]
    counts = Counter(labels)
    speakers = []
    for place, label in enumerate(labels):
        around = slice(max(0, place - _TALK_WINDOW), place + _TALK_WINDOW + 1)
        is_turn = counts[label] > 1 and len(set(labels[around]) - {""}) > 1 and any(talk[around])
        speakers.append(label if is_turn else "")
    return speakers


def prior_of(turn: str) -> float:
    """How likely a turn is to state anything, in z-score units: "Thanks! And you?" is not."""
    length = 1.5 * math.log(min(max(len(turn.encode()), 30), 250) / 140)
    return length + 0.5 * bool(_FIRST_PERSON.search(turn)) - 0.5 * turn.endswith(("?", "？"))


def named_in(query: str, speakers: Iterable[str]) -> list[str]:
    folded = query.casefold()
    return [name for name in speakers if name and name.casefold() in folded and _mention(name).search(query)]


def in_first_person(query: str, speakers: list[str]) -> str:
    """The embedder weighs names heavily, and would otherwise match every "Hi Anna!" to a question about Anna."""
    for name in speakers:
        subject, owner = ("I", "my") if name.isascii() else ("我", "我")
        query = _mention(name, "['’]s").sub(owner, query)
        query = _mention(name).sub(subject, query)
    return query


def _mention(name: str, ending: str = "") -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z]){re.escape(name)}{ending}(?![a-z])", re.I)
