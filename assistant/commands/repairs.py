"""Slips that speakers correct ("five, no, ten"), and those of recognisers ("paws") and typists ("tiemr")."""

import functools

from assistant.commands.moments import aspects
from assistant.commands.sentence import Sentence
from assistant.commands.tokens import Token, joined

_MAX_CORRECTIONS = 4
# How far before a correction the words that it replaces may lie.
_REACH_WORDS = 24
_VALUE_KINDS = ("when", "duration", "number")


def corrected(sentence: Sentence) -> Sentence:
    """The sentence as it was meant. It is empty if the speaker took it all back."""
    if ends := sentence.match("ruled_out", 0):
        sentence = sentence.reworded(_from(sentence, min(ends)))
    for _ in range(_MAX_CORRECTIONS):
        first = sentence.starts[0] * (sentence.starts[0] < len(sentence))
        repairs = (_repair(sentence, start, end) for start, end in sentence.spans("correction") if start > first)
        text = next((each for each in repairs if each is not None), None)
        if text is None:
            break
        sentence = sentence.reworded(text)
    return sentence


def as_meant(sentence: Sentence) -> Sentence | None:
    """With the words that a recogniser mistakes for a command's put right; None if there are none."""
    tokens = list(sentence.tokens)
    for start, end in reversed(list(sentence.spans("misheard"))):
        whole = tokens[start]._replace(end=tokens[end - 1].end)
        meant = sentence.book.spelling.words(str(sentence.read("misheard", start)[end]))
        tokens[start:end] = [whole._replace(word=word) for word in meant]
    return _respelled(sentence, tokens)


def without_typos(sentence: Sentence, keywords: tuple[str, ...]) -> Sentence | None:
    """With each word that is one slip of the hand from a keyword read as that keyword; None if there is none."""
    tokens = list(sentence.tokens)
    for index, token in enumerate(tokens):
        keyword = len(token.word) > 2 and keywords and _slip_for(token.word, keywords)
        if keyword and not sentence.match("no_typo", index):
            tokens[index] = token._replace(word=keyword)
    return _respelled(sentence, tokens)


def _respelled(sentence: Sentence, tokens: list[Token]) -> Sentence | None:
    return None if tokens == sentence.tokens else sentence.reworded(sentence.text, tokens)


@functools.lru_cache(maxsize=4096)
def _slip_for(word: str, keywords: tuple[str, ...]) -> str:
    """The keyword that the word may be a slip for, if any."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    nearest = process.extractOne(word, keywords, scorer=OSA.distance, score_cutoff=1)
    return nearest[0] if nearest and nearest[0] != word and _may_be_slip(word, nearest[0]) else ""


def _may_be_slip(word: str, keyword: str) -> bool:
    """In a short word, one other letter usually makes another word: "last" is no slip for "list"."""
    if word in (f"{keyword}d", f"{keyword}s"):
        return False
    return len(keyword) > 4 or sorted(word) == sorted(keyword) or set(word) == set(keyword)


def _repair(sentence: Sentence, start: int, end: int) -> str | None:
    """The text with the correction between these positions applied; None if it is not one after all."""
    plain = end in sentence.match("plain_correction", start)
    if end in sentence.ends:
        return "" if end in sentence.match("withdrawal", start) else None
    if (text := _replace_value(sentence, start, end, plain)) is not None:
        return text
    if not plain:
        return None
    reach = range(start - 1, max(-1, start - _REACH_WORDS), -1)
    first = next((at for at in reach if sentence.words[at] == sentence.words[end]), None)
    if first is None and sentence.match("second_request", end):
        first = 0
    if first is None:
        if not (sentence.match("name", start - 1) and sentence.match("name", end)):
            return None
        first = next((at + 1 for at in reach if sentence.match("before_name", at)), start)
    return _before(sentence, first) + _from(sentence, end) if first < start else None


def _replace_value(sentence: Sentence, start: int, end: int, plain: bool) -> str | None:
    """A time, duration or number replaces the last one of its kind. A mere "no" must stand right after a value."""
    left = sentence.part(0, start)
    if left.has("unable"):  # "She can't do two, make it four" is no slip for "she can't do four".
        return None
    reach = range(max(0, start - _REACH_WORDS), start)
    if not plain and not any(start in left.match(kind, at) for kind in _VALUE_KINDS for at in reach):
        return None
    for kind in _VALUE_KINDS:
        new = sentence.read(kind, end)
        old = {(at, stop): value for at in reach for stop, value in left.read(kind, at).items()} if new else {}
        if not old:
            continue
        new_end = max(new)
        if kind == "when":  # In "tomorrow at five, no, at six", the day stays.
            old = {span: when for span, when in old.items() if aspects(when) <= aspects(new[new_end])} or old
        old_start, old_end = max(old, key=lambda span: (span[1], -span[0]))
        said_again = sentence.word(old_end) == sentence.word(new_end)
        kept = "" if said_again else sentence.said(old_end, start)
        return joined(_before(sentence, old_start) + sentence.said(end, new_end), kept, _from(sentence, new_end))
    return None


def _before(sentence: Sentence, position: int) -> str:
    return sentence.text[: sentence.tokens[position].start]


def _from(sentence: Sentence, position: int) -> str:
    return sentence.text[sentence.tokens[position].start :] if position < len(sentence) else ""
