"""What sets a turn of a conversation apart from a fact: a speaker, who says "I" where a question has a name."""

import calendar
import itertools
import math
import re
from collections import Counter
from collections.abc import Iterable
from datetime import datetime

from assistant.locales import DEFAULT, language_of, pattern, word_lists
from assistant.text import is_question

# The speaker of a turn that names none.
UNNAMED = "?"

_DATE_END, _SAID = pattern("speakers", "date_end"), pattern("speakers", "said")
# "Name: words" or 'Name said, "words"', perhaps behind a date, a time or an id, or with one in brackets after the name.
_LEAD = rf"(?:(?:[\[(][^\])]{{1,60}}[\])]|.{{0,60}}?\d{_DATE_END}?(?: ?[AaPp][Mm]\b)?)\W{{1,4}}?){{0,2}}?"
_NAME = r"[*]{0,2}([^\W\d][\w.'-]{0,30}(?: [^\W\d][\w.'-]{0,30}){0,2}?)[*]{0,2}"
_TURN = re.compile(rf"{_LEAD}{_NAME}(?: ?[\[(][^\])]{{1,60}}[\])])?(?:{_SAID}?:[*]{{0,2}}\s|：|{_SAID}, )")
_ISO_MONTH = re.compile(r"\b\d{4}[-/](0[1-9]|1[0-2])[-/]\d\d")
_TALK = re.compile(f"{pattern('speakers', 'talk')}|[?!？！]", re.I)
_ASKS = re.compile(r"[?？](?:\W*$|\s)")
_ADDRESSES = re.compile(pattern("speakers", "you"), re.I)
_EXCLAIMS = re.compile(r"[?!？！]")
# "Hi Anna!" or "That's great, Anna."
_CALLED = re.compile(rf"(?:{pattern('speakers', 'before_name')}|,) ([A-Z][a-z]+)(?=[,.!?])")
_OPENING_CALL = re.compile(r"^([A-Z][a-z]+)[,!]")
_GREETS = re.compile(pattern("speakers", "greeting"), re.I)
_PARTS = re.compile(pattern("speakers", "parting"), re.I)
_FIRST_PERSON = re.compile(pattern("speakers", "first_person"), re.I)
_TALK_WINDOW = 6


def speakers_of(lines: list[str]) -> list[str]:
    """Who says each line; empty outside a conversation. Labels such as "Wifi:" or "To do:" do not make one."""
    labels = [match[1] if (match := _TURN.match(line)) else "" for line in lines]
    counts = Counter(labels)
    if counts[""] > 0.9 * len(lines) and _is_unlabelled_talk(lines):
        return _taking_turns(lines)
    talk = [bool(label and _TALK.search(line)) for label, line in zip(labels, lines, strict=True)]
    speakers = []
    for place, label in enumerate(labels):
        around = slice(max(0, place - _TALK_WINDOW), place + _TALK_WINDOW + 1)
        is_turn = counts[label] > 1 and len(set(labels[around]) - {""}) > 1 and any(talk[around])
        speakers.append(label if is_turn else "")
    return speakers


def _is_unlabelled_talk(lines: list[str]) -> bool:
    """People who talk ask, exclaim and say "you", and also just tell. No list of facts or questions does all that."""

    def share(pattern: re.Pattern[str]) -> float:
        return sum(bool(pattern.search(line)) for line in lines) / len(lines)

    return len(lines) > _TALK_WINDOW and 0.1 < share(_ASKS) < 0.7 and share(_EXCLAIMS) > 0.3 and share(_ADDRESSES) > 0.2


def _taking_turns(lines: list[str]) -> list[str]:
    """Two people alternate, and whoever says one's name is the other."""
    called = [_CALLED.findall(line) for line in lines]
    pair = [name for name, count in Counter(itertools.chain(*called)).most_common(2) if count > 1]
    if len(pair) < 2:
        return [UNNAMED] * len(lines)
    other: dict[str, str] = dict(zip(pair, reversed(pair), strict=True))
    speakers: list[str] = []
    unsure_from = 0
    for place, line in enumerate(lines):
        expected = other.get(speakers[-1] if speakers else "", UNNAMED)
        listener = next((name for name in [*called[place], *_OPENING_CALL.findall(line)] if name in other), "")
        if _GREETS.match(line) or (place and _PARTS.search(lines[place - 1])):
            unsure_from = place
        speakers.append(other.get(listener, expected))
        # Someone spoke twice running, most likely where a new session began.
        if speakers[-1] != expected:
            for earlier in reversed(range(unsure_from, place)):
                speakers[earlier] = other[speakers[earlier + 1]]
        unsure_from = place + 1 if listener else unsure_from
    return speakers


def as_spoken(text: str, speaker: str) -> str:
    """A turn as "Name: words", however it was written: a date or an id in front blurs its meaning for the models."""
    if speaker in ("", UNNAMED):
        return text
    match = _TURN.match(text)
    return f"{speaker}: {text[match.end() :] if match and match[1] == speaker else text}"


def labels_of(text: str, speaker: str, said_at: float | None) -> str:
    """Words that a question may have for a turn, although its text lacks them: who spoke, and when."""
    months = [calendar.month_name[int(month)] for month in _ISO_MONTH.findall(text)]
    day = [f"{datetime.fromtimestamp(said_at):%d %B %Y}".lstrip("0")] if said_at else []
    return " ".join([*([] if speaker in text else [speaker]), *months, *day])


def prior_of(turn: str) -> float:
    """How likely a turn is to state anything, in z-score units: "Thanks! And you?" is not."""
    length = 1.5 * math.log(min(max(len(turn.encode()), 30), 250) / 140)
    about_self, about_other = len(_FIRST_PERSON.findall(turn)), len(_ADDRESSES.findall(turn))
    return length + 0.5 * bool(about_self) - (about_other > about_self) - 0.5 * is_question(turn)


def named_in(query: str, speakers: Iterable[str]) -> list[str]:
    folded = query.casefold()
    return [
        name
        for name in speakers
        if name not in ("", UNNAMED) and name.casefold() in folded and _mention(name).search(query)
    ]


def in_first_person(query: str, speakers: list[str]) -> str:
    """The embedder weighs names heavily, and would otherwise match every "Hi Anna!" to a question about Anna."""
    for name in speakers:
        words = word_lists(language_of(name), "speakers") or word_lists(DEFAULT, "speakers")
        subject, owner = words["subject"], words["owner"]
        query = _mention(name, "['’]s").sub(owner, query)
        query = _mention(name).sub(subject, query)
    return query


def _mention(name: str, ending: str = "") -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z]){re.escape(name)}{ending}(?![a-z])", re.I)
