"""What a sentence claims, as far as rules can tell: enough to spot a repeat or a plain contradiction.

Embeddings cannot do this: Anna's birthday is nearer to Ben's than a key's old place is to its new one.
"""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import lru_cache

from assistant.locales import in_any_language, pattern
from assistant.memory.values import ONLY, expression, kinds_in_relation, kinds_of, may_recur
from assistant.retrieval.terms import content_words, stem

HOME = "i live"
UNITS = "my units"

_MAX_SENTENCE_CHARACTERS = 200
_SPELLINGS = dict(in_any_language("claims", "spellings"))
_SPELLING = re.compile(rf"\b(?:{'|'.join(map(re.escape, _SPELLINGS))})(?!\w)", re.I)
_VERB_ENDING = re.compile(rf"\b({pattern('claims', 'verbs_with_ending')})s\b")
_RELATIONS = [(name, re.compile(written, re.I)) for name, written in in_any_language("claims", "relations")]
_STATEMENTS = [re.compile(written, re.I) for written in in_any_language("claims", "statements")]
_USER = {"", *in_any_language("claims", "user")}


@dataclass(frozen=True)
class Claim:
    """Equal claims say the same."""

    topic: str
    value: str = ""
    negated: bool = False
    kinds: frozenset[str] = field(default=frozenset(), compare=False)
    # The value as it was written.
    wording: str = field(default="", compare=False)
    # Whether it says that something has changed.
    corrects: bool = field(default=False, compare=False)

    def contradicts(self, older: "Claim") -> bool:
        if self.topic != older.topic:
            return False
        if self.value == older.value:
            return self.negated != older.negated
        if may_recur(self.topic, self.wording) and not self.corrects:
            return False
        # "On Friday" must not replace "on Monday at three", nor "Portland" "Portland, Oregon": a part would be lost.
        covers = bool(older.kinds) and older.kinds <= self.kinds and f" {self.value} " not in f" {older.value} "
        return covers and not (self.negated or older.negated)


@lru_cache(maxsize=64)
def claim_of(text: str) -> Claim:
    written = " ".join(unicodedata.normalize("NFKC", text).replace("’", "'").split()).rstrip(".。")
    whole = _SPELLING.sub(lambda match: _SPELLINGS.get(match[0].lower(), match[0]), written)
    sentence = expression("now").sub("", whole).strip(" ,")
    if len(sentence) > _MAX_SENTENCE_CHARACTERS or expression("doubt").search(sentence):
        return Claim(_plain(whole)[:_MAX_SENTENCE_CHARACTERS], _plain(whole))
    sentence, negations = expression("negation").subn("", sentence)
    topic, value, kinds = _parts(re.sub(f"{pattern('claims', 'last_particle')}$", "", " ".join(sentence.split())))
    # A password's case and punctuation matter.
    exact = expression("exact").search(topic)
    corrects = bool(expression("now").search(whole) or expression("change").search(whole))
    return Claim(topic, value if exact else _plain(value), negations % 2 == 1, kinds, value, corrects)


def may_conflict(one: str, other: str) -> bool:
    """Whether they differ only in the attitude to a thing, as "I like olives" and "I hate olives" do."""
    attitudes = re.compile(pattern("retrieval", "attitudes"), re.I)
    first, second = ({*map(stem, content_words(attitudes.sub(" ", text)))} for text in (one, other))
    return bool(first) and first == second and bool(attitudes.search(one + " " + other))


def _parts(sentence: str) -> tuple[str, str, frozenset[str]]:
    """The topic, its value, and the value's kinds."""
    if expression("units").fullmatch(sentence):
        places = {
            each: found.start() for each in ("metric", "imperial") if (found := expression(each).search(sentence))
        }
        return UNITS, min(places, key=places.__getitem__), ONLY
    for relation, form in _RELATIONS:
        if match := form.fullmatch(sentence):
            who = "i" if match["who"].lower() in _USER else _subject(match["who"].removesuffix("'s"))
            return f"{who} {relation}", match["value"], kinds_in_relation(who, relation, match["value"])
    for form in _STATEMENTS:
        if match := form.fullmatch(sentence):
            subject, value = _subject(match["subject"]), match["value"]
            topic = f"{subject} {match.groupdict().get('verb', 'is')}"
            return topic, value.removeprefix("to "), kinds_of(subject, match["subject"], value)
    return _VERB_ENDING.sub(r"\1", _plain(sentence)), "", frozenset()


def _subject(text: str) -> str:
    """Spaces beside Chinese are a matter of taste."""
    return re.sub(r" (?=[^\x00-\x7f])|(?<=[^\x00-\x7f]) ", "", _plain(expression("owner").sub("", text))) or "i"


def _plain(text: str) -> str:
    return " ".join(re.sub(rf"{pattern('claims', 'ignored')}|,(?!\d)|!+$", " ", text.casefold()).split())
