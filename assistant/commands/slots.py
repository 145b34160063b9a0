"""The kinds of slot that code reads. All other kinds are defined in the phrase files, in terms of these."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from assistant.commands import numerals, references, times
from assistant.commands.sentence import Sentence

# Free text may be of any length at the end of a sentence, and this long before it.
MAX_INNER_WORDS = 40
_MAX_NAME_WORDS, _MAX_IDLE_WORDS = 4, 8
_ADDRESS = re.compile(
    r"(?:\w{2,9}://|[~.]{0,2}/|[A-Za-z]:\\|[\w/.-]{1,200}\.(?=[A-Za-z]\w))[^\s，。]*[^\s,.!?，。！？]", re.ASCII
)
_BASED_NUMBER = re.compile(r"0(?:x[0-9a-f]+|b[01]+|o[0-7]+)(?![0-9a-z])", re.IGNORECASE)
_HEX_DIGITS = re.compile(r"[0-9a-f]+(?![0-9a-z])", re.IGNORECASE)
_NOUN = re.compile(r"[a-z]{3,}(?:[^isu']s|[st]ion|[ae]nce|[ei]ty|ture|sure|ment|ism|ory|ogy)")
_COMMA = re.compile("[,;，、；\n]")
# Chinese has a comma that only ever parts the things of a list.
LISTING_COMMA = "、"
_FULL_STOP = re.compile(r"(?<=[^\W\dA-Z]{2})[.。]$")
_QUOTES = {'"': '"', "'": "'", "“": "”", "‘": "’", "「": "」", "《": "》", "`": "`"}


class Verbatim(str):
    """Text that holds no correction and no further command, whatever its words are."""


class Typed(str):
    """Text as the user typed it. Its "no, wait" is a part of it, and no correction."""


class Items(list[str]):
    """Things as a shopping list has them. `tasks` are the same words as a to-do list has them, cut only at verbs."""

    tasks: list[str]


def _text(sentence: Sentence, start: int) -> dict[int, str]:
    """The shortest reading first, so that what follows in the phrase gets all that it can."""
    last = sentence.text_end
    inner = range(start + 1, min(last, start + MAX_INNER_WORDS + 1))
    ends = [end for end in inner if end not in sentence.ends] + [last] * (last > start)
    return {end: _quoted(sentence, start, end) for end in ends if not sentence.breaks_off(end)}


def _clause_text(sentence: Sentence, start: int) -> dict[int, str]:
    """A name or a subject, which ends where a remark begins: "the key safe, I have my own key"."""
    remarks = (at for at in range(start + 1, len(sentence)) if sentence.match("paused_remark", at))
    last = next(remarks, len(sentence))
    return {end: text for end, text in sentence.read("text", start).items() if end <= last}


def _wording(sentence: Sentence, start: int) -> dict[int, str]:
    """Text to be stored. Typed, it is kept letter for letter, but for politeness that a comma sets off."""
    if not sentence.typed:
        return sentence.read("text", start)
    last = next(end for end in sentence.ends if end == len(sentence) or _is_closing(sentence, start, end))
    ends = [end for end in sentence.match("text", start) if end < sentence.text_end] + [last] * (last > start)
    return {end: Typed(sentence.written(start, end)) for end in ends if not sentence.breaks_off(end)}


def _is_closing(sentence: Sentence, start: int, end: int) -> bool:
    return end > start and end >= sentence.text_end and sentence.tokens[end].after_pause


def _quoted(sentence: Sentence, start: int, end: int) -> str:
    """The words, with any quotation mark that closes or opens one among them."""
    text = sentence.said(start, end)
    before = sentence.text[sentence.tokens[start].start - 1 : sentence.tokens[start].start]
    after = sentence.text[sentence.tokens[end - 1].end : sentence.tokens[end - 1].end + 1]
    opens = before in _QUOTES and _QUOTES[before] in text
    closes = any(after == closer and opener in text for opener, closer in _QUOTES.items())
    return before * opens + text + after * closes


def _verbatim(sentence: Sentence, start: int) -> dict[int, str]:
    """All the rest, exactly as written."""
    if start >= len(sentence):
        return {}
    text = sentence.text[sentence.tokens[start - 1].end if start else 0 :].lstrip(":：,， ").rstrip()
    return {len(sentence): Verbatim(unquoted(text))}


def unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 2 and _QUOTES.get(text[0]) == text[-1] and text[-1] not in text[1:-1] else text


def _label(sentence: Sentence, start: int, barred: str, most: int = _MAX_NAME_WORDS) -> dict[int, str]:
    """A few words in a row, none of which starts the barred kind."""
    found = {}
    for end in range(start + 1, min(len(sentence), start + most * sentence.book.word_length) + 1):
        if sentence.match(barred, end - 1) or (end > start + 1 and sentence.tokens[end - 1].after_pause):
            break
        found[end] = sentence.said(start, end)
    return found


def _remark(sentence: Sentence, start: int) -> dict[int, str]:
    """Words around the amounts of a request, with no amount, negation or command among them. Commas are allowed."""
    last = min(len(sentence), start + _MAX_IDLE_WORDS * sentence.book.word_length)
    stop = next((at for at in range(start, last) if sentence.match("not_in_remark", at)), last)
    return dict.fromkeys(range(start + 1, stop + 1), "")


def _known_place(sentence: Sentence, start: int) -> dict[int, str]:
    """A place whose time zone is known."""
    from assistant.tools.builtin.places import zones_of

    return {end: name for end, name in _label(sentence, start, "not_a_zone").items() if zones_of(name)}


def _items(sentence: Sentence, start: int) -> dict[int, Items]:
    """Things with commas or "and" between them. "This" and its like name nothing."""
    ends = list(sentence.match("text", start))
    limit = next(
        (at for at in range(start + 1, max(ends, default=0)) if sentence.match("after_items", at)), len(sentence)
    )
    last = min((end for end in sentence.ends if end > start), default=start)
    return {end: _split(sentence, start, min(end, last)) for end in ends if end <= limit}


def _split(sentence: Sentence, start: int, end: int) -> Items:
    spans = _pieces(sentence, start, end)
    tasks = spans[:1]
    has_commas = any(_COMMA.search(sentence.gap(at)) for at in range(start + 1, end))
    is_purchase = sentence.match("purchase", start)
    for low, high in spans[1:]:
        # "Wash and fold the laundry" and "email Ann and Bo" are one task each.
        has_object = tasks[-1][1] not in sentence.match("task_verb", tasks[-1][0])
        is_noun = not sentence.match("task_verb", tasks[-1][0]) and has_commas
        is_series = _COMMA.search(sentence.gap(low)) or len(tasks) > 1
        has_verb = sentence.match("task_start" if is_series else "task_verb", low)
        # After a comma, a few words that lean on nothing are a task, whatever their verb.
        stands_alone = high - low >= 2 * sentence.book.word_length and not sentence.match("goes_on", low)
        starts_task = has_verb or (_COMMA.search(sentence.gap(low)) and stands_alone and not is_purchase)
        if (starts_task and has_object) or is_noun or LISTING_COMMA in sentence.gap(low):
            tasks.append((low, high))
        else:
            tasks[-1] = (tasks[-1][0], high)
    is_errand = sentence.match("task_verb", start) and not is_purchase
    items = Items(_named(sentence, tasks if is_errand else spans))
    items.tasks = _named(sentence, tasks)
    return items


def _pieces(sentence: Sentence, start: int, end: int) -> list[tuple[int, int]]:
    spans, first, position = [], start, start
    commas = [at for at in range(start + 1, end) if _COMMA.search(sentence.gap(at))]
    while position < end:
        if position > first and position in commas:
            spans.append((first, position))
            first = position
        pair = max(sentence.match("inseparable", position), default=0)
        staple = [at for at in sentence.match("staple", position) if at < end and sentence.match("staple", at)]
        if pair and not any(position < at < pair for at in commas):
            position = pair
        elif staple and not commas:
            spans.append((first, staple[0]))  # A recogniser may write no comma in "milk eggs and bread".
            first = position = staple[0]
        elif (separator := sentence.match("and", position)) and _stands_alone(sentence, position):
            spans.append((first, position))
            first = position = max(separator)
        else:
            position += 1
    return [(low, high) for low, high in [*spans, (first, end)] if low < high]


def _stands_alone(sentence: Sentence, position: int) -> bool:
    """Unlike the signs in "C++"."""
    return sentence.word(position).isalpha() or not position or bool(sentence.gap(position))


def _named(sentence: Sentence, spans: list[tuple[int, int]]) -> list[str]:
    named = [(low, high) for low, high in spans if high not in sentence.match("unnamed", low)]
    trimmed = [(max(sentence.match("some", low), default=low), high) for low, high in named]
    items = [_item(sentence, low, high) for low, high in trimmed if low < high]
    # After several items, a full stop closes the sentence.
    return [*items[:-1], _FULL_STOP.sub("", items[-1])] if len(items) > 1 else items


def _item(sentence: Sentence, start: int, end: int) -> str:
    if not sentence.typed:
        return sentence.said(start, end)
    # A typed article with a capital belongs to a title.
    start -= bool(start and sentence.match("some", start - 1) and sentence.said(start - 1, start).istitle())
    return unquoted(sentence.written(start, end))


def _series(sentence: Sentence, start: int, kind: str) -> dict[int, list[str]]:
    """Names with commas or "and" between them, the longest series first."""
    found: dict[int, list[str]] = {}
    pending: list[tuple[int, list[str]]] = [(start, [])]
    for position, names in pending:
        for end, name in sentence.read(kind, position).items():
            if end not in found and end - start <= MAX_INNER_WORDS:
                found[end] = [*names, name]
                nexts = [*sentence.match("and", end), *sentence.match("pause", end)]
                pending += [(following, found[end]) for following in nexts]
    return dict(sorted(found.items(), reverse=True))


def _things(sentence: Sentence, start: int) -> dict[int, Items]:
    """Items that are plain names, where no verb or list says that they are items."""
    return {end: _split(sentence, start, end) for end in _series(sentence, start, "thing")}


def _places(sentence: Sentence, start: int) -> dict[int, list[str]]:
    """ "Paris, Texas" is one place; "Paris, Rome and Oslo" are three."""
    found = _series(sentence, start, "place")
    for end, names in found.items():
        if len(names) == 2 and sentence.said(start, end) == ", ".join(names):
            found[end] = [", ".join(names)]
    return found


def _as_written(sentence: Sentence, start: int, pattern: re.Pattern[str]) -> dict[int, str]:
    """What the pattern finds in the text, however that was cut into words."""
    found = pattern.match(sentence.text, sentence.tokens[start].start) if start < len(sentence) else None
    return {sentence.position_at(found.end()): found[0]} if found else {}


def _hyphen(sentence: Sentence, start: int) -> dict[int, str]:
    """Between letters it is no word, but "Mon-Fri" is not "Mon Fri"."""
    return _at(start, start < len(sentence) and sentence.gap(start).rstrip().endswith(("-", "–")))


def _noun(sentence: Sentence, start: int) -> dict[int, str]:
    """An English word that its ending marks as a plural or an abstract noun, and that is no name."""
    return _at(start + 1, bool(_NOUN.fullmatch(sentence.said(start, start + 1))))


def _if_has(sentence: Sentence, start: int, kind: str) -> dict[int, str]:
    return _at(start, sentence.has(kind))


def _if_inside(sentence: Sentence, start: int, kind: str) -> dict[int, str]:
    """Chinese has no spaces, so the second character of one word can look like the first of another."""
    return _at(start, start > 0 and start + 1 in sentence.match(kind, start - 1))


def _at(start: int, holds: bool) -> dict[int, str]:
    return {start: ""} if holds else {}


READERS: dict[str, Callable[[Sentence, int], dict[int, Any]]] = {
    "text": _text,
    "clause_text": _clause_text,
    "wording": _wording,
    "verbatim": _verbatim,
    "items": _items,
    "things": _things,
    "places": _places,
    "address": partial(_as_written, pattern=_ADDRESS),
    "name": partial(_label, barred="not_a_name"),
    "place_name": partial(_label, barred="not_a_place"),
    "idle_words": partial(_label, barred="not_idle", most=_MAX_IDLE_WORDS),
    "remark": _remark,
    "known_place": _known_place,
    **{f"stored_{sort}": partial(references.read_stored, sort=sort) for sort in references.SORTS},
    **{f"{sort}_name": partial(references.read_named, sort=sort) for sort in references.SORTS},
    # These take no words. They match where the sentence has that kind anywhere.
    **{
        f"has_{kind}": partial(_if_has, kind=kind)
        for kind in (
            "reminder_noun",
            "item_noun",
            "a_list",
            "until",
            "share_word",
            "average_word",
            "added_percent",
            "web_word",
            "wish",
            "sum_question",
            "complaint",
            "data_size",
            "repetition",
        )
    },
    "stored_items": partial(_series, kind="the_stored_item"),
    "integer": numerals.read_integer,
    "decimal": numerals.read_decimal,
    "fraction": numerals.read_fraction,
    "based_number": partial(_as_written, pattern=_BASED_NUMBER),
    "hex_digits": partial(_as_written, pattern=_HEX_DIGITS),
    "duration": times.read_duration,
    "digital_time": times.read_digital_time,
    "digital_date": times.read_digital_date,
    "holiday": times.read_holiday,
    "when": times.read_when,
    # Where a time is expected, a bare "seven" is one. Where a stretch of time is, "ten to eleven" is one.
    "hour_first": partial(times.read_when, first="expected_time"),
    "stretch": partial(times.read_when, first="stretch_part", further="stretch_part"),
    "end_time": partial(times.read_when, first="clock", further="meridiem"),
    "months_on": partial(times.read_when, first="months_ahead", further="months_ahead"),
    "last_day": partial(times.read_when, first="day", further="year"),
    "some_days": partial(times.read_when, first="day_or_stretch", further="year"),
    "date": times.read_date,
    "time": times.read_moment,
    "any": lambda sentence, start: dict.fromkeys(range(start, min(len(sentence), start + MAX_INNER_WORDS) + 1), ""),
    "word": lambda sentence, start: _at(start + 1, start < len(sentence)),
    "start": lambda sentence, start: _at(start, start in sentence.starts),
    "end": lambda sentence, start: _at(start, start in sentence.ends),
    "mid_word": partial(_if_inside, kind="fixed_word"),
    "hyphen": _hyphen,
    "noun": _noun,
    "past_form": lambda sentence, start: _at(start + 1, sentence.word(start).endswith("ed")),
    "contraction": lambda sentence, start: _at(start + 1, "'" in sentence.word(start)),
    "capital": lambda sentence, start: _at(start, start < len(sentence) and sentence.said(start, start + 1).istitle()),
    "pause": lambda sentence, start: _at(start, start < len(sentence) and sentence.tokens[start].after_pause),
}
# These take any words at all.
FREE_READERS = {
    "remark",
    "idle_words",
    "text",
    "clause_text",
    "wording",
    "verbatim",
    "items",
    "things",
    "name",
    "places",
    *(f"{sort}_name" for sort in references.SORTS),
}
# What a reader's first word can be, where that is known.
NUMERIC_READERS = {"integer", "decimal", "digital_time"}
DIGIT_READERS = {"digital_date", "based_number"}
STARTS_AS = {"fraction": "fraction_parts", "duration": "amount", "when": "when_part", "hour_first": "expected_time"}
STARTS_AS |= {"stretch": "stretch_part", "end_time": "clock", "last_day": "day", "months_on": "months_ahead"}
STARTS_AS |= {"some_days": "day_or_stretch"}
