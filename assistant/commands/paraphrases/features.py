"""What the classifier sees of a sentence, and the tagger of each word."""

import functools
from collections.abc import Iterator, Sequence
from itertools import compress, groupby, pairwise
from typing import NamedTuple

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
        start = 0
        while start < len(words):
            lengths = range(self._longest.get(words[start], 0), 0, -1)
            found = next((each for n in lengths if (each := tuple(words[start : start + n])) in self._classes), ())
            classes[start : start + len(found)] = [self._classes[found] for _ in found]
            start += len(found) or 1
        classes = [f"<{sort}>" if sort else each for sort, each in zip(stored, classes, strict=True)]
        telling = [word not in self._little for word in words]
        return Seen(words, classes, [token.after_pause for token in tokens], telling, self._word_length)


def of_context(last_tool: str) -> set[str]:
    return {f"after {last_tool}", f"after {last_tool.partition('_')[0]}*"}


def of_sentence(seen: Seen) -> set[str]:
    words, length = [_EDGE, *seen.words, _EDGE], seen.word_length
    classes = [_EDGE, *(each for each, _ in groupby(seen.classes)), _EDGE]
    telling = [each for each, _ in groupby(compress(seen.classes, seen.is_telling))]
    features = {f"{min(len(words) // length, 10)} words", *(f"${each}" for each in seen.classes[-3:])}
    # Beside a remark, the request is a clause of its own, which its first words tell most about.
    for start in (at for at, pause in enumerate(seen.pauses) if pause or not at):
        features.update(f"^^{' '.join(seen.words[start : start + size])}" for size in (length, 2 * length))
    features.update(words, (f"~{each}" for each in classes), (f"^{word}" for word in seen.words[: 3 * length]))
    for size in range(2, length + 2):
        features.update(map(" ".join, zip(*(words[at:] for at in range(size)), strict=False)))
    for gap in (1, 2):
        features.update(f"~{one} {gap} {other}" for one, other in zip(classes, classes[gap:], strict=False))
    for gap in range(1, _REACH_WORDS - 1):
        pairs = zip(telling, telling[gap:], strict=False)
        features.update(f"{one} & {other}" if one < other else f"{other} & {one}" for one, other in pairs)
    return features.union(*map(_letter_triples, compress(seen.words, seen.is_telling)))


@functools.lru_cache(maxsize=4096)
def _letter_triples(word: str) -> list[str]:
    """They tie a word to its other forms and to its misspellings."""
    return [f"#{f'<{word}>'[at : at + 3]}" for at in range(len(word))] if word.isalpha() and len(word) > 1 else []


def of_words(seen: Seen, heading: str, tool: str) -> list[list[str]]:
    words, classes = ([_EDGE, _EDGE, *each, _EDGE, _EDGE] for each in (seen.words, seen.classes))
    pauses = [False, False, *seen.pauses, False]
    found = []
    for at in range(2, len(words) - 2):
        word, before, after = words[at], words[at - 1], words[at + 1]
        own, left, right = classes[at], classes[at - 1], classes[at + 1]
        pause = f"{pauses[at]:d}{pauses[at + 1]:d}"
        found.append(
            [
                *(heading, f"{heading} {own}", f"{tool} -{before}", f"{tool} +{after}"),
                *(word, f"~{own}", f"-{before}", f"+{after}", f"-~{left}", f"+~{right}"),
                *(f"--{classes[at - 2]}", f"++{classes[at + 2]}", f",{pause}", f",{pause} {own}"),
                *(f"-{before} {word}", f"+{word} {after}", f"-~{left} {own}", f"+~{own} {right}"),
                *(f"--{classes[at - 2]} {left}", f"++{right} {classes[at + 2]}"),
                *(f"<{each}" for each in classes[max(2, at - _REACH_WORDS) : at - 2]),
                *(f">{each}" for each in classes[at + 3 : at + _REACH_WORDS]),
            ]
        )
    # Two characters on either side show too little of a clause to tell a remark from a request.
    for own_features, more in zip(found, _of_clauses(seen, tool) if seen.word_length > 1 else (), strict=False):
        own_features += more
    return found


def _of_clauses(seen: Seen, tool: str) -> Iterator[list[str]]:
    """For each word: how its clause starts and ends, the clause's place, and the word's place in it."""
    count = len(seen.words)
    for start, end in pairwise([0, *(at for at in range(1, count) if seen.pauses[at]), count]):
        place, opening = f"@{start == 0:d}{end == count:d}", " ".join(seen.words[start : start + 2])
        shared = [place, f"{place} {tool}", f"@^{seen.classes[start]}", f"@^^{opening}", f"@${seen.classes[end - 1]}"]
        for at in range(start, end):
            yield [*shared, f"{place}<{min(at - start, _REACH_WORDS)}", f"{place}>{min(end - at, _REACH_WORDS)}"]
