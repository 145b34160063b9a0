"""What the classifier sees of a sentence, and the tagger of each word."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from assistant.commands.paraphrases.hashes import NOTHING, Flags, Hashes, Strip, feature, hashed
from assistant.commands.phrasebook import Phrasebook
from assistant.commands.templates import Wording
from assistant.commands.tokens import Token, Words

_STEM_LETTERS = 5
_EDGE = "|"
# The tagger takes the words within this reach for a clue to whether a text has begun, or will end.
_REACH_WORDS = 6


class Seen(NamedTuple):
    """For each word: itself, its class (a weekday, a unit) or else its stem, and whether a pause comes before it."""

    words: list[str]
    classes: list[str]
    pauses: list[bool]
    # Whether it is more than "the" or "to".
    is_telling: list[bool]
    word_length: int

    def without(self, positions: set[int]) -> "Seen":
        kept = [at not in positions for at in range(len(self.words))]
        words, classes = (list(compress(each, kept)) for each in (self.words, self.classes))
        pauses, is_telling = (list(compress(each, kept)) for each in (self.pauses, self.is_telling))
        return Seen(words, classes, pauses, is_telling, self.word_length)


class Lexicon:
    """Lets what was learned of one word hold for its synonyms, and for the others of its class."""

    def __init__(self, book: Phrasebook) -> None:
        self._word_length = book.word_length
        self._little = book.first_words("little_word")
        self._classes: dict[Words, str] = {}
        for kind in book.word_classes:
            for part in book.kind(kind).walk():
                if isinstance(part, Wording) and part.words and part.words[0] not in self._little:
                    self._classes.setdefault(part.words, f"<{kind}>")
        for usual, others in book.synonyms.items():
            for other in others.split("|"):
                self._classes.setdefault(book.spelling.words(other), usual)
        self._longest = {words[0]: len(words) for words in sorted(self._classes, key=len)}

    def see(self, tokens: Sequence[Token], stored: Sequence[str]) -> Seen:
        """`stored` has, for each word, the sort of the stored thing that it names, if any."""
        words = ["<numeral>" if token.word[-1].isdigit() else token.word for token in tokens]
        classes = [word if word[0] == "<" else word[:_STEM_LETTERS] for word in words]
        end = 0
        for start, word in enumerate(words):
            if start >= end and word in self._longest:
                for length in range(self._longest[word], 0, -1):
                    if (found := tuple(words[start : start + length])) in self._classes:
                        end = start + len(found)
                        classes[start:end] = [self._classes[found]] * len(found)
                        break
        classes = [f"<{sort}>" if sort else each for sort, each in zip(stored, classes, strict=True)]
        telling = [word not in self._little for word in words]
        return Seen(words, classes, [token.after_pause for token in tokens], telling, self._word_length)


def of_context(last_tool: str) -> Hashes:
    return hashed([f"after {last_tool}", f"after {last_tool.partition('_')[0]}*"])


def of_sentences(sentences: Sequence[Seen]) -> tuple[Hashes, NDArray[np.intp]]:
    """The distinct features of one sentence after another, and how many each has."""
    # With its sentence's number in the upper half, one sort brings a feature to its place and beside its repeats.
    pairs = np.concatenate([owners << 32 | features for owners, features in _of_sentences(sentences)])
    pairs.sort()
    pairs = pairs[np.append(True, pairs[1:] != pairs[:-1])]
    return pairs.astype(np.uint32), np.bincount(pairs >> 32)


def _of_sentences(sentences: Sequence[Seen]) -> Iterator[tuple[NDArray[np.int64], Hashes]]:
    """For each kind of feature: the numbers of the sentences, and beside each a feature that it has."""

    def where(strip: Strip, holds: Flags, name: str, *parts: Hashes) -> tuple[NDArray[np.int64], Hashes]:
        return strip.owners[holds], feature(name, *parts)[holds]

    length = sentences[0].word_length
    words, classes = Strip.of([seen.words for seen in sentences]), Strip.of([seen.classes for seen in sentences])
    yield where(words, words.before == 0, "length", np.minimum((words.after + 3) // length, 10))
    yield where(words, words.before < 3 * length, "early word", words.hashes)
    yield where(classes, classes.after < 3, "late class", classes.hashes)
    # Beside a remark, the request is a clause of its own, which its first words tell most about.
    opens = _joined(seen.pauses for seen in sentences) | (words.before == 0)
    for size in (length, 2 * length):
        yield where(words, opens, "opening", *map(words.at, range(size)))

    words = words.between(_EDGE)
    for size in range(1, length + 2):
        yield where(words, words.after >= size - 1, "words", *map(words.at, range(size)))

    runs = classes.without_repeats().between(_EDGE)
    for gap in (0, 1, 2):
        yield where(runs, runs.after >= gap, f"classes {gap} apart", runs.hashes, runs.at(gap))

    telling = classes.only(_joined(seen.is_telling for seen in sentences)).without_repeats()
    for gap in range(1, _REACH_WORDS - 1):
        pair = telling.hashes, telling.at(gap)
        yield where(telling, telling.after >= gap, "in any order", np.minimum(*pair), np.maximum(*pair))

    triples = Strip.of([[*chain(*map(_letter_triples, compress(seen.words, seen.is_telling)))] for seen in sentences])
    yield triples.owners, feature("letters", triples.hashes)


def _joined(flags: Iterable[list[bool]]) -> Flags:
    return np.fromiter(chain.from_iterable(flags), bool)


@functools.lru_cache(maxsize=8192)
def _letter_triples(word: str) -> list[str]:
    """They tie a word to its other forms and to its misspellings."""
    return [f"<{word}>"[at : at + 3] for at in range(len(word))] if word.isalpha() and len(word) > 1 else []


def of_words(sentences: Sequence[Seen], headings: Sequence[str], tools: Sequence[str]) -> Hashes:
    """A line of features for each word. Each sentence is seen under its own heading and tool."""
    words, classes = Strip.of([seen.words for seen in sentences]), Strip.of([seen.classes for seen in sentences])
    heading, tool = hashed(headings)[words.owners], hashed(tools)[words.owners]
    before, word, after = map(words.at, (-1, 0, 1))
    far_left, left, own, right, far_right = map(classes.at, range(-2, 3))
    pause = _joined(seen.pauses for seen in sentences)
    pauses = pause, np.roll(pause, -1) & (words.after > 0)
    clues: list[tuple[NDArray[Any], ...]] = [
        *((each,) for each in (heading, before, word, after, far_left, left, own, right, far_right)),
        *((heading, own), (tool, before), (tool, after), pauses, (*pauses, own)),
        *((before, word), (word, after), (far_left, left), (left, own), (own, right), (right, far_right)),
    ]
    # Two characters on either side show too little of a clause to tell a remark from a request.
    if sentences[0].word_length > 1:
        clues += _of_clauses(words, own, pause, tool)
    features = [feature(f"clue {number}", *parts) for number, parts in enumerate(clues)]
    # Further off, only the side counts. The sentence's end is a clue too.
    earlier = [feature("earlier", classes.at(-gap)) * (words.before >= gap) for gap in range(3, _REACH_WORDS + 1)]
    later = [feature("later", classes.at(gap)) * (words.after >= gap - 2) for gap in range(3, _REACH_WORDS)]
    distant = np.sort([*earlier, *later], axis=0)
    distant[1:][distant[1:] == distant[:-1]] = NOTHING
    return np.stack([*features, *distant], axis=1)


def _of_clauses(words: Strip, classes: Hashes, pauses: Flags, tool: Hashes) -> list[tuple[NDArray[Any], ...]]:
    """For each word: how its clause starts and ends, the clause's place, and the word's place in it."""
    opens, at = pauses | (words.before == 0), np.arange(len(pauses))
    bounds, clause = np.append(at[opens], len(at)), opens.cumsum() - 1
    first, last = bounds[clause], bounds[clause + 1] - 1
    place = words.before[first] == 0, words.after[last] == 0
    return [
        *(place, (*place, tool), (classes[first],), (classes[last],), (words.hashes[first], words.at(1)[first])),
        *((*place, np.minimum(distance, _REACH_WORDS)) for distance in (at - first, last + 1 - at)),
    ]
